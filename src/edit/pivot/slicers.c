/* Slicers and timelines follow their cache's items. */
#include "edit/pivot/private.h"

#include "base/value/date.h"
#include "book/slicer.h"

/* One of the pivot tables that it filters, all of which have the same ticks; or NULL. */
static const PivotView *view_filtered_by(const XmlNode *slicer, const GPtrArray *views, int field)
{
    EACH (const PivotView, view, views)
        if (slicer_filters(slicer, view->sheet, &view->table) && view->fields[field].items)
            return view;
    return NULL;
}

typedef struct {
    int key;
    bool is_selected, has_data;
} SlicerEntry;

static void read_view(const PivotView *view, const ViewField *field, SlicerEntry *entries)
{
    for (int place = 0; place < (int)field->items->len; place++) {
        SlicerEntry *entry = &entries[view_item(field, place)->key];
        entry->is_selected = view_item_shows(field, place);
        entry->has_data = false;
    }
    for (int record = 0; record < view->cache->record_count; record++)
        if (view_record_shows(view, record, field))
            entries[field->cached->items.of_record[record]].has_data = true;
}

static int compare_entries(const void *a, const void *b, void *data)
{
    const int *ranks = data;
    const SlicerEntry *first = a, *second = b;
    if (first->has_data != second->has_data)
        return first->has_data ? -1 : 1;
    return ranks[first->key] - ranks[second->key];
}

static void write_buttons(const PivotCache *cache, const GPtrArray *views, XmlNode *slicer,
                          int index)
{
    const PivotField *field = &cache->fields[index];
    XmlNode *data = xml_path(slicer, "data/tabular");
    int count = key_set_count(field->items.keys);
    g_autofree SlicerEntry *entries = g_new(SlicerEntry, count);
    for (int key = 0; key < count; key++)
        entries[key] = (SlicerEntry){.key = key, .is_selected = true, .has_data = true};
    const PivotView *view = view_filtered_by(slicer, views, index);
    if (view)
        read_view(view, &view->fields[index], entries);
    for (int key = 0; xml_is(data, "crossFilter", "none") && key < count; key++)
        entries[key].has_data = true;
    g_autofree int *ranks =
        pivot_rank_items(field, xml_is(data, "sortOrder", "descending") ? -1 : 1,
                         xml_get_flag(data, "customListSort", true));
    g_qsort_with_data(entries, count, sizeof(SlicerEntry), compare_entries, ranks);
    g_autoptr(GString) markup = g_string_new(NULL);
    for (const SlicerEntry *entry = entries; entry < entries + count; entry++)
        g_string_append_printf(markup, "<i x=\"%d\"%s%s/>", entry->key,
                               entry->is_selected ? " s=\"1\"" : "",
                               entry->has_data ? "" : " nd=\"1\"");
    children_replace(xml_ensure(data, "items extLst", "items"), markup->str);
}

/* A timeline spans whole years. */
static void write_bounds(const PivotCache *cache, XmlNode *bounds, const PivotField *field)
{
    double least, most;
    if (!bounds || !field->is_date || !pivot_field_extremes(cache, field, &least, &most))
        return;
    bool date1904 = cache->book->date1904;
    g_autofree char *start =
        g_strdup_printf("%d-01-01T00:00:00", date_from_serial((int)least, date1904).year);
    g_autofree char *end =
        g_strdup_printf("%d-01-01T00:00:00", date_from_serial((int)most, date1904).year + 1);
    xml_set(bounds, "startDate", start);
    xml_set(bounds, "endDate", end);
}

void pivot_slicers_write(const PivotCache *cache, const GPtrArray *views)
{
    EACH (XmlNode, slicer, cache->slicers) {
        int index = slicer_field(slicer, cache->xml);
        if (index < 0 || !cache->fields[index].items.keys)
            continue;
        if (xml_path(slicer, "data/tabular"))
            write_buttons(cache, views, slicer, index);
        else
            write_bounds(cache, xml_path(slicer, "state/bounds"), &cache->fields[index]);
    }
}
