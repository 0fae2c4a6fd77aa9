#include "book/pivot.h"

#include "base/text.h"
#include "book/nodes.h"

GArray *sheet_pivots(const Sheet *sheet)
{
    Package *package = sheet->book->package;
    GArray *pivots = g_array_new(false, false, sizeof(PivotTable));
    g_autoptr(GArray) links = package_links(package, sheet->part);
    EACH_ITEM (const Link, link, links) {
        if (link->external || !g_str_equal(link->kind, "pivotTable"))
            continue;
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

GPtrArray *sheet_pivot_sources(const Sheet *sheet)
{
    return sources_with(sheet->book, "sheet", sheet->name);
}

bool pivots_read_name(Book *book, const char *name)
{
    g_autoptr(GPtrArray) sources = sources_with(book, "name", name);
    return sources->len > 0;
}

bool pivots_have_slicer(const Sheet *sheet)
{
    Book *book = sheet->book;
    g_autoptr(GPtrArray) caches = linked_roots(book, book->part, "slicerCache");
    g_ptr_array_extend_and_steal(caches, linked_roots(book, book->part, "timelineCache"));
    for (guint i = 0; i < caches->len; i++)
        XML_EACH_BELOW (pivot, caches->pdata[i], "pivotTable")
            if (xml_is(pivot, "tabId", xml_get(sheet->entry, "sheetId", "")))
                return true;
    return false;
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
