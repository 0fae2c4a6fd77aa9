/* Merged cells. */
#include "book/book_private.h"
#include "book/placed.h"

static const PlacedKind merge_kind = {.element = "mergeCell", .ranges = node_ref_ranges};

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

GArray *sheet_merges_in(Sheet *sheet, Range range)
{
    GArray *merges = g_array_new(false, false, sizeof(Range));
    g_autoptr(GPtrArray) nodes = nodes_placed_in(merge_list(sheet), &merge_kind, range);
    Range merge;
    EACH (const XmlNode, node, nodes)
        if (node_range(node, "ref", &merge))
            g_array_append_val(merges, merge);
    return merges;
}

Range sheet_merge_overlapping(Sheet *sheet, Range range)
{
    const XmlNode *node = node_placed_in(merge_list(sheet), &merge_kind, range);
    Range merge;
    return node && node_range(node, "ref", &merge) ? merge : (Range){0};
}

bool sheet_has_merge_in(Sheet *sheet, Range range)
{
    return !range_is_empty(sheet_merge_overlapping(sheet, range));
}

Range sheet_merge_at(Sheet *sheet, Address at)
{
    Range merge = sheet_merge_overlapping(sheet, range_of(at));
    return range_is_empty(merge) ? range_of(at) : merge;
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
    g_autoptr(GPtrArray) merges = nodes_placed_in(list, &merge_kind, range);
    EACH (XmlNode, merge, merges)
        remove_listed(merge);
    return (int)merges->len;
}

void merges_follow(Sheet *sheet, const Move *move)
{
    XmlNode *list = merge_list(sheet);
    Range before;
    bool removed = false;
    g_autoptr(GPtrArray) merges = nodes_placed_in(list, &merge_kind, move_reach(move));
    EACH (XmlNode, merge, merges) {
        node_range(merge, "ref", &before);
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
