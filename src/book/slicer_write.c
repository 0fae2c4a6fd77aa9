/* A slicer is a drawing, a view in a list of its sheet, a cache of the workbook, and a name. */
#include "book/slicer.h"

#include "base/text.h"
#include "book/name.h"
#include "book/nodes.h"
#include "book/table.h"

#define LINK_TYPE(kind) "http://schemas.microsoft.com/office/2007/relationships/" kind
#define SLICER_NAMESPACE "http://schemas.microsoft.com/office/drawing/2010/slicer"
#define LONGEST_STEM 100

/* Adding */

/* The x14 element of this name in a part's <extLst>, added when it is missing. */
static XmlNode *extension_of(XmlNode *extensions, const char *name, const char *uri)
{
    XML_EACH (extension, extensions, "ext")
        if (g_ascii_strcasecmp(xml_get(extension, "uri", ""), uri) == 0 &&
            xml_child(extension, name))
            return xml_child(extension, name);
    g_autofree char *markup = g_strdup_printf(
        "<ext uri=\"%s\" xmlns:x14=\"" X14_NAMESPACE "\"><x14:%s/></ext>", uri, name);
    return xml_insert(extensions, extensions->first, markup)->first;
}

/* Slicers know a pivot cache by a number of its own. */
static int number_cache(Book *book, XmlNode *cache)
{
    XmlNode *extensions = xml_child(cache, "extLst");
    XmlNode *own = extension_of(extensions ? extensions : xml_append(cache, "<extLst/>"),
                                "pivotCacheDefinition", "{725AE2AE-9491-48be-B2B4-4EB974FC3084}");
    if (xml_get_int(own, "pivotCacheId", 0) > 0)
        return xml_get_int(own, "pivotCacheId", 0);
    g_autoptr(GPtrArray) caches = linked_roots(book, book->part, "pivotCacheDefinition");
    int number = 1;
    EACH (const XmlNode, other, caches) {
        const XmlNode *theirs = xml_find(xml_child(other, "extLst"), NULL, "pivotCacheDefinition");
        number = MAX(number, xml_get_int(theirs, "pivotCacheId", 0) % G_MAXINT + 1);
    }
    xml_set_int(own, "pivotCacheId", number);
    return number;
}

static char *unused_cache_name(Book *book, const char *field)
{
    g_autoptr(GString) stem = g_string_new("Slicer_");
    for (const char *at = field; *at && stem->len < LONGEST_STEM; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        g_string_append_unichar(stem, g_unichar_isalnum(c) ? c : '_');
    }
    for (int number = 0;; number++) {
        g_autofree char *name = g_strdup_printf(number ? "%s%d" : "%s", stem->str, number);
        if (!book_find_name(book, NULL, name) && !book_find_table(book, name))
            return g_steal_pointer(&name);
    }
}

static XmlNode *add_cache(Book *book, const NewSlicer *slicer)
{
    const char *field = xml_get(slicer->field, "name", "");
    g_autofree char *name = unused_cache_name(book, field);
    g_autoptr(GString) markup = g_string_new(NULL);
    xml_printf(markup,
               "<slicerCacheDefinition xmlns=\"" X14_NAMESPACE "\" name=\"%s\" sourceName=\"%s\">"
               "<pivotTables/><data><tabular pivotCacheId=\"%d\"><items count=\"0\"/></tabular>"
               "</data></slicerCacheDefinition>",
               name, field, number_cache(book, slicer->cache));
    const char *part = package_add_xml(book->package, "xl/slicerCaches/slicerCache#.xml",
                                       "application/vnd.ms-excel.slicerCache+xml", markup->str);
    XmlNode *list = extension_of(book_ensure(book, "extLst"), "slicerCaches",
                                 "{BBE1A952-AA13-448e-AADC-164F8A28A991}");
    package_set_link_id(
        book->package, xml_append(list, "<slicerCache/>"),
        package_link(book->package, book->part, LINK_TYPE("slicerCache"), part, false));
    names_define(book, NULL, name, "#N/A");
    return package_xml(book->package, part, NULL);
}

static XmlNode *ensure_views(Sheet *sheet)
{
    Package *package = sheet->book->package;
    XmlNode *list = extension_ensure(sheet, "slicerList", "{A8765BA9-456A-4dab-B4F3-ACF838C121DE}");
    /* The slicers of tables have a list of the same name, and a part of their own. */
    if (!g_str_has_prefix(xml_get(list->parent, "uri", ""), "{A8765BA9"))
        list = extension_of(list->parent->parent, "slicerList",
                            "{A8765BA9-456A-4dab-B4F3-ACF838C121DE}");
    const char *part = package_target(package, sheet->part, xml_get(list->first, "id", ""));
    XmlNode *views = part ? package_xml(package, part, NULL) : NULL;
    if (views)
        return views;
    part = package_add_xml(package, "xl/slicers/slicer#.xml", "application/vnd.ms-excel.slicer+xml",
                           "<slicers xmlns=\"" X14_NAMESPACE "\"/>");
    package_set_link_id(package, xml_append(list, "<slicer/>"),
                        package_link(package, sheet->part, LINK_TYPE("slicer"), part, false));
    return package_xml(package, part, NULL);
}

static bool is_view_name(Book *book, const char *name)
{
    EACH_SHEET (sheet, book) {
        g_autoptr(GPtrArray) lists = linked_roots(book, sheet->part, "slicer");
        EACH (const XmlNode, list, lists)
            XML_EACH (view, list, "slicer")
                if (text_equal_nocase(xml_get(view, "name", ""), name))
                    return true;
    }
    return false;
}

static char *frame_markup(const char *name, const char *field)
{
    GString *out = g_string_new(NULL);
    xml_printf(
        out,
        "<mc:AlternateContent "
        "xmlns:mc=\"http://schemas.openxmlformats.org/markup-compatibility/2006\" "
        "xmlns:a14=\"http://schemas.microsoft.com/office/drawing/2010/main\">"
        "<mc:Choice Requires=\"a14\"><graphicFrame macro=\"\"><nvGraphicFramePr>"
        "<cNvPr name=\"%s\" descr=\"Slicer for %s\"/><cNvGraphicFramePr/></nvGraphicFramePr>"
        "<xfrm><a:off x=\"0\" y=\"0\"/><a:ext cx=\"0\" cy=\"0\"/></xfrm><a:graphic>"
        "<a:graphicData uri=\"" SLICER_NAMESPACE "\"><sle:slicer xmlns:sle=\"" SLICER_NAMESPACE
        "\" name=\"%s\"/></a:graphicData></a:graphic></graphicFrame></mc:Choice><mc:Fallback>"
        "<sp macro=\"\" textlink=\"\"><nvSpPr><cNvPr id=\"0\" name=\"\"/><cNvSpPr>"
        "<a:spLocks noTextEdit=\"1\"/></cNvSpPr></nvSpPr><spPr><a:prstGeom prst=\"rect\"><a:avLst/>"
        "</a:prstGeom><a:ln w=\"9525\"><a:solidFill><a:srgbClr val=\"D9D9D9\"/></a:solidFill>"
        "</a:ln></spPr><txBody><a:bodyPr vertOverflow=\"clip\" horzOverflow=\"clip\"/><a:p><a:r>"
        "<a:rPr lang=\"en-US\" sz=\"900\"><a:latin typeface=\"+mn-lt\"/></a:rPr><a:t>%s: this "
        "slicer works in Excel.</a:t></a:r></a:p>"
        "</txBody></sp></mc:Fallback></mc:AlternateContent>",
        name, field, name, field);
    return g_string_free(out, false);
}

XmlNode *sheet_add_slicer(Sheet *sheet, const NewSlicer *slicer, GError **error)
{
    Book *book = sheet->book;
    const char *field = xml_get(slicer->field, "name", "");
    if (slicer->name && (!*slicer->name || is_view_name(book, slicer->name)))
        return fail_null(error, FAIL_USAGE, "a slicer needs a name that no other has");
    g_autofree char *name = g_strdup(slicer->name ? slicer->name : field);
    for (int number = 1; is_view_name(book, name); number++) {
        g_free(name);
        name = g_strdup_printf("%s %d", field, number);
    }
    g_autofree char *frame = frame_markup(name, field);
    if (!sheet_add_frame(sheet, &slicer->anchor, frame, error))
        return NULL;
    XmlNode *cache = add_cache(book, slicer);
    XmlNode *view =
        xml_append(ensure_views(sheet),
                   "<slicer name=\"%s\" cache=\"%s\" caption=\"%s\" rowHeight=\"241300\"/>", name,
                   xml_get(cache, "name", ""), field);
    if (slicer->columns > 1)
        xml_set_int(view, "columnCount", slicer->columns);
    book_restructured(book);
    return cache;
}

void slicer_connect(XmlNode *slicer_cache, const Sheet *sheet, const PivotTable *pivot)
{
    xml_append(xml_child(slicer_cache, "pivotTables"), "<pivotTable tabId=\"%s\" name=\"%s\"/>",
               xml_get(sheet->entry, "sheetId", ""), pivot->name);
}

/* Removing */

/* The part with this root, and the entry of that name with which `owner` lists it. */
static void remove_part(Book *book, const char *from, const XmlNode *owner, const char *entry_name,
                        const XmlNode *root)
{
    g_autoptr(GPtrArray) entries = nodes_below(xml_child(owner, "extLst"), entry_name);
    EACH (XmlNode, entry, entries) {
        const char *part = package_target(book->package, from, xml_get(entry, "id", ""));
        if (part && package_xml(book->package, part, NULL) == root) {
            remove_listed(entry);
            package_remove(book->package, part);
        }
    }
}

static void remove_view(Sheet *sheet, XmlNode *view)
{
    if (!sheet_load(sheet, NULL))
        return;
    g_autoptr(GArray) drawings = drawings_read(sheet);
    EACH_ITEM (const Drawing, drawing, drawings)
        if (xml_is(xml_path(drawing->node, "graphic/graphicData/slicer"), "name",
                   xml_get(view, "name", "")))
            drawings_remove(sheet, drawing);
    XmlNode *list = view->parent;
    xml_remove(view);
    if (!list->first)
        remove_part(sheet->book, sheet->part, sheet_xml(sheet), "slicer", list);
}

void slicer_remove(Book *book, const XmlNode *slicer_cache)
{
    const char *name = xml_get(slicer_cache, "name", "");
    EACH_SHEET (sheet, book) {
        g_autoptr(GPtrArray) lists = linked_roots(book, sheet->part, "slicer");
        EACH (const XmlNode, list, lists)
            XML_EACH (view, list, "slicer")
                if (xml_is(view, "cache", name))
                    remove_view(sheet, view);
    }
    names_remove(book, NULL, name);
    remove_part(book, book->part, book->xml, "slicerCache", slicer_cache);
    book_restructured(book);
}

void slicers_disconnect(const Sheet *sheet, const PivotTable *pivot)
{
    g_autoptr(GPtrArray) slicers = slicer_caches(sheet->book);
    EACH (const XmlNode, slicer, slicers) {
        if (!slicer_filters(slicer, sheet, pivot))
            continue;
        XML_EACH (user, xml_child(slicer, "pivotTables"), "pivotTable")
            if (xml_is(user, "tabId", xml_get(sheet->entry, "sheetId", "")) &&
                xml_is(user, "name", pivot->name))
                remove_listed(user);
        if (!xml_child(slicer, "pivotTables") && xml_child(slicer, "data"))
            slicer_remove(sheet->book, slicer);
    }
}
