#include "book/slicer.h"

#include "book/nodes.h"
#include "book/pivot_layout.h"

#define USUAL_BUTTON_HEIGHT 241300

GPtrArray *slicers_of_cache(Book *book, const XmlNode *pivot_cache)
{
    const XmlNode *extension =
        xml_find(xml_child(pivot_cache, "extLst"), NULL, "pivotCacheDefinition");
    const char *id = xml_get(extension, "pivotCacheId", NULL);
    GPtrArray *found = g_ptr_array_new();
    g_autoptr(GPtrArray) slicers = slicer_caches(book);
    EACH (XmlNode, slicer, slicers) {
        const XmlNode *user = xml_path(slicer, "data/tabular");
        if (id && xml_is(user ? user : xml_child(slicer, "state"), "pivotCacheId", id))
            g_ptr_array_add(found, slicer);
    }
    return found;
}

bool slicer_filters(const XmlNode *slicer_cache, const Sheet *sheet, const PivotTable *pivot)
{
    XML_EACH (user, xml_child(slicer_cache, "pivotTables"), "pivotTable")
        if (xml_is(user, "tabId", xml_get(sheet->entry, "sheetId", "")) &&
            xml_is(user, "name", pivot->name))
            return true;
    return false;
}

int slicer_field(const XmlNode *slicer_cache, const XmlNode *pivot_cache)
{
    g_autofree char *name = xstring_decode(xml_get(slicer_cache, "sourceName", ""));
    return pivot_field_named(pivot_cache, name);
}

static const XmlNode *view_named(Sheet *sheet, const char *name)
{
    g_autoptr(GPtrArray) lists = linked_roots(sheet->book, sheet->part, "slicer");
    EACH (const XmlNode, list, lists)
        XML_EACH (view, list, "slicer")
            if (xml_is(view, "name", name))
                return view;
    return NULL;
}

static XmlNode *cache_of_view(Book *book, const XmlNode *view)
{
    g_autoptr(GPtrArray) caches = slicer_caches(book);
    EACH (XmlNode, cache, caches)
        if (view && xml_is(cache, "name", xml_get(view, "cache", "")))
            return cache;
    return NULL;
}

XmlNode *slicer_cache_of(Sheet *sheet, const Drawing *drawing)
{
    const XmlNode *frame = xml_path(drawing->node, "graphic/graphicData/slicer");
    return frame ? cache_of_view(sheet->book, view_named(sheet, xml_get(frame, "name", ""))) : NULL;
}

static int count_users_on(const XmlNode *slicer_cache, const Sheet *sheet)
{
    int count = 0;
    XML_EACH (user, xml_child(slicer_cache, "pivotTables"), "pivotTable")
        if (xml_is(user, "tabId", xml_get(sheet->entry, "sheetId", "")))
            count++;
    return count;
}

bool slicers_need_sheet(Sheet *sheet)
{
    Book *book = sheet->book;
    g_autoptr(GPtrArray) timelines = linked_roots(book, book->part, "timelineCache");
    EACH (const XmlNode, timeline, timelines)
        if (count_users_on(timeline, sheet))
            return true;
    g_autoptr(GPtrArray) lists = linked_roots(book, sheet->part, "slicer");
    EACH (const XmlNode, list, lists)
        XML_EACH (view, list, "slicer") {
            const XmlNode *cache = cache_of_view(book, view);
            int own = count_users_on(cache, sheet);
            if (!own || own < xml_count(xml_child(cache, "pivotTables"), "pivotTable"))
                return true;
        }
    return package_related(book->package, sheet->part, "timeline") != NULL;
}

static GArray *read_buttons(Book *book, const XmlNode *slicer_cache, const XmlNode *field)
{
    GArray *buttons = g_array_new(false, false, sizeof(SlicerButton));
    g_autoptr(GPtrArray) items = nodes_below(pivot_shown_items(field), NULL);
    g_auto(Arena) arena = {0};
    /* Those without data stand last. */
    for (int has_data = 1; has_data >= 0; has_data--)
        XML_EACH (entry, xml_path(slicer_cache, "data/tabular/items"), "i") {
            unsigned index = (unsigned)xml_get_int(entry, "x", -1);
            if (index >= items->len || xml_get_flag(entry, "nd", false) == has_data)
                continue;
            Value value = pivot_item_read(book, items->pdata[index], &arena);
            SlicerButton button = {.text =
                                       pivot_item_text(book, value, pivot_format_code(book, field)),
                                   .is_selected = xml_get_flag(entry, "s", false),
                                   .has_data = has_data};
            g_array_append_val(buttons, button);
        }
    return buttons;
}

static GArray *find_buttons(Book *book, const char *cache_name)
{
    g_autoptr(GPtrArray) caches = linked_roots(book, book->part, "pivotCacheDefinition");
    EACH (const XmlNode, cache, caches) {
        g_autoptr(GPtrArray) slicers = slicers_of_cache(book, cache);
        EACH (const XmlNode, slicer, slicers)
            if (xml_is(slicer, "name", cache_name))
                return read_buttons(book, slicer,
                                    pivot_cache_field(cache, slicer_field(slicer, cache)));
    }
    return NULL;
}

bool slicer_read(Sheet *sheet, const Drawing *drawing, Slicer *out)
{
    *out = (Slicer){0};
    const XmlNode *frame = xml_path(drawing->node, "graphic/graphicData/slicer");
    const XmlNode *view = frame ? view_named(sheet, xml_get(frame, "name", "")) : NULL;
    out->buttons = view ? find_buttons(sheet->book, xml_get(view, "cache", "")) : NULL;
    if (!out->buttons)
        return false;
    if (xml_get_flag(view, "showCaption", true))
        out->caption = xstring_decode(xml_get(view, "caption", ""));
    out->columns = MAX(xml_get_int(view, "columnCount", 1), 1);
    out->button_height = MAX(xml_get_number(view, "rowHeight", USUAL_BUTTON_HEIGHT), EMU_PER_PIXEL);
    const char *number = strpbrk(xml_get(view, "style", ""), "123456");
    out->accent = number ? *number - '1' : 0;
    return true;
}

void slicer_clear(Slicer *slicer)
{
    g_clear_pointer(&slicer->caption, g_free);
    if (!slicer->buttons)
        return;
    EACH_ITEM (SlicerButton, button, slicer->buttons)
        g_free(button->text);
    g_clear_pointer(&slicer->buttons, g_array_unref);
}
