/* Merged cells. */
#include "book/book_private.h"
#include "book/nodes.h"

/* The merges by top row. `reach` lets a search stop once no earlier one comes down so far. */
struct MergeIndex {
    Range range;
    int reach;
};

static XmlNode *merge_list(const Sheet *sheet)
{
    return xml_child(sheet_xml(sheet), "mergeCells");
}

const GArray *sheet_merges(Sheet *sheet)
{
    struct SheetPrivate *layout = sheet_layout(sheet);
    if (layout->merges)
        return layout->merges;
    layout->merges = g_array_new(false, false, sizeof(Range));
    Range range;
    XML_EACH (node, merge_list(sheet), "mergeCell")
        if (node_range(node, "ref", &range))
            g_array_append_val(layout->merges, range);
    return layout->merges;
}

bool sheet_has_unreadable_merge(Sheet *sheet)
{
    return xml_count(merge_list(sheet), "mergeCell") != (int)sheet_merges(sheet)->len;
}

static int by_top(const void *a, const void *b)
{
    return ((const struct MergeIndex *)a)->range.top - ((const struct MergeIndex *)b)->range.top;
}

static struct MergeIndex *index_merges(const GArray *merges)
{
    struct MergeIndex *index = g_new(struct MergeIndex, merges->len);
    for (unsigned i = 0; i < merges->len; i++)
        index[i].range = g_array_index(merges, Range, i);
    qsort(index, merges->len, sizeof *index, by_top);
    for (unsigned i = 0; i < merges->len; i++)
        index[i].reach = MAX(index[i].range.bottom, i ? index[i - 1].reach : 0);
    return index;
}

Range sheet_merge_at(Sheet *sheet, Address at)
{
    const GArray *merges = sheet_merges(sheet);
    if (merges->len && !sheet->private->merge_index)
        sheet->private->merge_index = index_merges(merges);
    const struct MergeIndex *index = sheet->private->merge_index;
    int low = 0, high = (int)merges->len;
    while (low < high) {
        int middle = (low + high) / 2;
        if (index[middle].range.top <= at.row)
            low = middle + 1;
        else
            high = middle;
    }
    for (int i = low - 1; i >= 0 && index[i].reach >= at.row; i--)
        if (range_contains(index[i].range, at))
            return index[i].range;
    return range_of(at);
}

const Range *sheet_merge_overlapping(Sheet *sheet, Range range)
{
    EACH_ITEM (const Range, merge, sheet_merges(sheet))
        if (range_overlaps(*merge, range))
            return merge;
    return NULL;
}

void sheet_add_merges(Sheet *sheet, const Range *ranges, unsigned count)
{
    if (!count)
        return;
    XmlNode *list = sheet_ensure(sheet, "mergeCells");
    for (unsigned i = 0; i < count; i++)
        xml_append(list, "<mergeCell ref=\"%s\"/>", range_name(ranges[i]).text);
    xml_set_int(list, "count", xml_count(list, NULL));
}

int sheet_remove_merges(Sheet *sheet, Range range)
{
    XmlNode *list = merge_list(sheet);
    int removed = 0;
    XML_EACH (merge, list, "mergeCell")
        if (node_overlaps(merge, range)) {
            xml_remove(merge);
            removed++;
        }
    if (removed)
        settle_list(list);
    return removed;
}

void merges_follow(Sheet *sheet, const Move *move)
{
    XmlNode *list = merge_list(sheet);
    Range before;
    bool removed = false;
    XML_EACH (merge, list, "mergeCell") {
        if (!node_range(merge, "ref", &before) || !range_overlaps(before, move_reach(move)))
            continue;
        Range after = move_range(move, before);
        bool has_shrunk = range_is_cell(after) && move_fate(move, before) != FATE_WHOLE;
        if (range_is_empty(after) || has_shrunk) {
            xml_remove(merge);
            removed = true;
        } else {
            node_set_range(merge, "ref", after);
        }
    }
    if (removed)
        settle_list(list);
}
