/* Adding and removing the parts of a pivot table. edit/pivot/ fills them. */
#include "book/book_private.h"
#include "book/nodes.h"
#include "book/pivot.h"
#include "book/slicer.h"

const char *pivot_namespace(const Book *book)
{
    return book_namespace(book);
}

static XmlNode *entry_of(Book *book, const char *cache_part)
{
    XML_EACH (entry, xml_child(book->xml, "pivotCaches"), "pivotCache")
        if (g_strcmp0(package_target(book->package, book->part, xml_get(entry, "id", "")),
                      cache_part) == 0)
            return entry;
    return NULL;
}

static void list_cache(Book *book, const char *part)
{
    XmlNode *list = book_ensure(book, "pivotCaches");
    int id = 1;
    XML_EACH (entry, list, "pivotCache")
        id = MAX(id, xml_get_int(entry, "cacheId", 0) % G_MAXINT + 1);
    package_set_link_id(
        book->package, xml_append(list, "<pivotCache cacheId=\"%d\"/>", id),
        package_link(book->package, book->part, "pivotCacheDefinition", part, false));
}

const char *pivot_cache_add(Area source, const char *name)
{
    Book *book = source.sheet->book;
    const char *part = package_add_xml(
        book->package, "xl/pivotCache/pivotCacheDefinition#.xml",
        SPREADSHEET_TYPE("pivotCacheDefinition"),
        "<pivotCacheDefinition xmlns=\"" SPREADSHEET_NAMESPACE "\" createdVersion=\"6\" "
        "refreshedVersion=\"6\" minRefreshableVersion=\"3\" missingItemsLimit=\"0\">"
        "<cacheFields count=\"0\"/></pivotCacheDefinition>");
    pivot_cache_set_source(package_xml(book->package, part, NULL), source, name);
    list_cache(book, part);
    return part;
}

PivotTable sheet_add_pivot(Sheet *sheet, const char *name, Address corner, const char *cache_part)
{
    Book *book = sheet->book;
    if (!entry_of(book, cache_part))
        list_cache(book, cache_part);
    const char *part = package_add_xml(
        book->package, "xl/pivotTables/pivotTable#.xml", SPREADSHEET_TYPE("pivotTable"),
        "<pivotTableDefinition xmlns=\"" SPREADSHEET_NAMESPACE "\" name=\"\" cacheId=\"0\" "
        "applyNumberFormats=\"0\" applyBorderFormats=\"0\" applyFontFormats=\"0\" "
        "applyPatternFormats=\"0\" applyAlignmentFormats=\"0\" applyWidthHeightFormats=\"1\" "
        "dataCaption=\"Values\" updatedVersion=\"6\" minRefreshableVersion=\"3\" "
        "itemPrintTitles=\"1\" createdVersion=\"6\" indent=\"0\" multipleFieldFilters=\"0\">"
        "<location ref=\"A1\" firstHeaderRow=\"0\" firstDataRow=\"0\" firstDataCol=\"0\"/>"
        "<pivotFields count=\"0\"/><pivotTableStyleInfo showRowHeaders=\"1\" showColHeaders=\"1\" "
        "showRowStripes=\"0\" showColStripes=\"0\" showLastColumn=\"1\"/><extLst>"
        "<ext uri=\"{962EF5D1-5CA2-4c93-8EF4-DBF5C05439D2}\" xmlns:x14=\"" X14_NAMESPACE "\">"
        "<x14:pivotTableDefinition hideValuesRow=\"1\"/></ext></extLst></pivotTableDefinition>");
    package_link(book->package, sheet->part, "pivotTable", part, false);
    package_link(book->package, part, "pivotCacheDefinition", cache_part, false);
    XmlNode *xml = package_xml(book->package, part, NULL);
    xml_set(xml, "name", name);
    xml_set(xml, "cacheId", xml_get(entry_of(book, cache_part), "cacheId", "0"));
    PivotTable pivot = {.name = xml_get(xml, "name", ""),
                        .range = range_of(corner),
                        .cache_part = cache_part,
                        .xml = xml,
                        .location = xml_child(xml, "location")};
    node_set_range(pivot.location, "ref", pivot.range);
    book_restructured(book);
    return pivot;
}

void sheet_remove_pivot(Sheet *sheet, const PivotTable *pivot)
{
    Package *package = sheet->book->package;
    slicers_disconnect(sheet, pivot);
    g_autoptr(GArray) links = package_links(package, sheet->part);
    EACH_ITEM (const Link, link, links)
        if (!link->external && g_str_equal(link->kind, "pivotTable") &&
            package_xml(package, link->target, NULL) == pivot->xml)
            package_remove(package, link->target);
    pivot_caches_release(sheet->book);
    book_restructured(sheet->book);
}
