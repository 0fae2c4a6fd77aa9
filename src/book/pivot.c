#include "book/pivot.h"

#include "base/text.h"
#include "book/name.h"
#include "book/nodes.h"
#include "book/slicer.h"
#include "book/table.h"

GArray *sheet_pivots(const Sheet *sheet)
{
    Package *package = sheet->book->package;
    GArray *pivots = g_array_new(false, false, sizeof(PivotTable));
    g_autoptr(GArray) links = package_parts_linked(package, sheet->part, "pivotTable");
    EACH_ITEM (const Link, link, links) {
        XmlNode *xml = package_xml(package, link->target, NULL);
        PivotTable pivot = {.name = xml_get(xml, "name", ""),
                            .cache_part =
                                package_related(package, link->target, "pivotCacheDefinition"),
                            .xml = xml,
                            .location = xml_child(xml, "location")};
        if (node_range(pivot.location, "ref", &pivot.range))
            g_array_append_val(pivots, pivot);
    }
    return pivots;
}

GPtrArray *pivot_cache_parts(Book *book)
{
    GPtrArray *parts = g_ptr_array_new();
    g_autoptr(GArray) links = package_links(book->package, book->part);
    EACH_ITEM (const Link, link, links)
        if (!link->external && g_str_equal(link->kind, "pivotCacheDefinition") &&
            package_xml(book->package, link->target, NULL))
            g_ptr_array_add(parts, (char *)link->target);
    return parts;
}

/* The <worksheetSource> and <rangeSet> with this attribute. One with an id is in another file. */
static GPtrArray *sources_with(Book *book, const char *attribute, const char *value)
{
    g_autoptr(GPtrArray) caches = linked_roots(book, book->part, "pivotCacheDefinition");
    GPtrArray *sources = g_ptr_array_new();
    for (guint i = 0; i < caches->len; i++)
        XML_EACH_BELOW (node, xml_child(caches->pdata[i], "cacheSource"), NULL)
            if (text_equal_nocase(xml_get(node, attribute, ""), value) &&
                !xml_get(node, "id", NULL))
                g_ptr_array_add(sources, node);
    return sources;
}

GPtrArray *pivot_cache_sources(const XmlNode *cache)
{
    GPtrArray *sources = g_ptr_array_new();
    XML_EACH_BELOW (node, xml_child(cache, "cacheSource"), NULL) {
        bool is_source =
            g_str_equal(node->name, "worksheetSource") || g_str_equal(node->name, "rangeSet");
        if (is_source && !xml_get(node, "id", NULL))
            g_ptr_array_add(sources, node);
    }
    return sources;
}

bool pivot_cache_consolidates(const XmlNode *cache)
{
    return xml_path(cache, "cacheSource/consolidation") != NULL;
}

void pivot_cache_set_source(XmlNode *cache, Area source, const char *name)
{
    XmlNode *node = xml_insert(cache, cache->first,
                               "<cacheSource type=\"worksheet\"><worksheetSource/></cacheSource>")
                        ->first;
    xml_set(node, "name", name);
    if (name)
        return;
    xml_set(node, "ref", range_name(source.range).text);
    xml_set(node, "sheet", source.sheet->name);
}

GPtrArray *sheet_pivot_sources(const Sheet *sheet)
{
    return sources_with(sheet->book, "sheet", sheet->name);
}

bool pivots_read_name(Book *book, const char *name)
{
    g_autoptr(GPtrArray) sources = sources_with(book, "name", name);
    return sources->len > 0;
}

GPtrArray *slicer_caches(Book *book)
{
    GPtrArray *caches = linked_roots(book, book->part, "slicerCache");
    g_ptr_array_extend_and_steal(caches, linked_roots(book, book->part, "timelineCache"));
    return caches;
}

void pivots_follow(Sheet *sheet, const Move *move)
{
    g_autoptr(GArray) pivots = sheet_pivots(sheet);
    if (move->kind != MOVE_GROWTH)
        EACH_ITEM (const PivotTable, pivot, pivots)
            node_follow(pivot->location, "ref", move);
    g_autoptr(GPtrArray) sources = sheet_pivot_sources(sheet);
    for (guint i = 0; i < sources->len; i++)
        node_follow(sources->pdata[i], "ref", move);
}

/* Whether CUBE formulas, a slicer or a timeline take their items from the cache. */
static bool serves_others(Book *book, const char *cache_part)
{
    const XmlNode *cache = package_xml(book->package, cache_part, NULL);
    if (xml_child(cache, "tupleCache"))
        return true;
    g_autoptr(GPtrArray) slicers = slicers_of_cache(book, cache);
    return slicers->len > 0;
}

static const char *cache_part_of(Book *book, const XmlNode *entry)
{
    return package_target(book->package, book->part, xml_get(entry, "id", ""));
}

bool pivot_is_listed(Book *book, const PivotTable *pivot)
{
    XML_EACH_BELOW (entry, book->xml, "pivotCache")
        if (pivot->cache_part && g_strcmp0(cache_part_of(book, entry), pivot->cache_part) == 0)
            return package_has(book->package, pivot->cache_part);
    return false;
}

GPtrArray *pivot_caches_unused(Book *book)
{
    GPtrArray *unused = nodes_below(xml_child(book->xml, "pivotCaches"), "pivotCache");
    g_autoptr(GHashTable) used = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; unused->len && i < book_sheet_count(book); i++) {
        /* By links, so that a pivot table which cannot be read keeps its cache too. */
        g_autoptr(GArray) links = package_links(book->package, book_sheet_at(book, i)->part);
        EACH_ITEM (const Link, link, links) {
            const char *cache =
                g_str_equal(link->kind, "pivotTable")
                    ? package_related(book->package, link->target, "pivotCacheDefinition")
                    : NULL;
            if (cache)
                g_hash_table_add(used, (char *)cache);
        }
    }
    for (guint i = unused->len; i-- > 0;) {
        const char *part = cache_part_of(book, unused->pdata[i]);
        if (!part || g_hash_table_contains(used, part) || serves_others(book, part))
            g_ptr_array_remove_index(unused, i);
    }
    return unused;
}

void pivot_caches_release(Book *book)
{
    g_autoptr(GPtrArray) unused = pivot_caches_unused(book);
    for (guint i = 0; i < unused->len; i++) {
        const char *part = cache_part_of(book, unused->pdata[i]);
        remove_listed(unused->pdata[i]);
        if (part)
            package_remove(book->package, part);
    }
}

bool pivot_reads_sheet(const PivotTable *pivot, Sheet *sheet)
{
    Book *book = sheet->book;
    const XmlNode *cache =
        pivot->cache_part ? package_xml(book->package, pivot->cache_part, NULL) : NULL;
    XML_EACH_BELOW (source, xml_child(cache, "cacheSource"), NULL) {
        const Table *table = book_find_table(book, xml_get(source, "name", ""));
        const DefinedName *name = book_find_name(book, sheet, xml_get(source, "name", ""));
        Sheet *home = table ? table->sheet : book_find_sheet(book, xml_get(source, "sheet", ""));
        Range range;
        if (!home && name)
            name_range(book, name, &home, &range);
        if (home == sheet && !xml_get(source, "id", NULL))
            return true;
    }
    return false;
}
