/* What a sheet ties to cells, apart from rules, tables and objects. */
#include "base/text.h"
#include "book/layout.h"
#include "edit/follow/private.h"

static void set_range(XmlNode *node, const char *attribute, Range before, Range after)
{
    if (!range_equal(before, after))
        xml_set(node, attribute, range_name(after).text);
}

/* An attribute with one range or a list of them. False when none is left. */
static bool follow_attribute(XmlNode *node, const char *attribute, const Move *move)
{
    g_autoptr(GArray) old = range_list_parse(xml_get(node, attribute, ""));
    g_autoptr(GArray) ranges =
        g_str_equal(attribute, "sqref") ? move_pieces(move, old) : g_array_ref(old);
    bool changed = false;
    for (guint i = ranges->len; i-- > 0;) {
        Range *range = &g_array_index(ranges, Range, i), after = move_range(move, *range);
        changed |= !range_equal(*range, after);
        *range = after;
        if (range_is_empty(after))
            g_array_remove_index(ranges, i);
    }
    if (changed && ranges->len) {
        g_autofree char *list = range_list_name(ranges);
        xml_set(node, attribute, list);
    }
    return !changed || ranges->len;
}

static void remove_link(Sheet *sheet, XmlNode *link)
{
    const char *id = xml_get(link, "id", NULL);
    int users = 0;
    if (id)
        XML_EACH (other, link->parent, "hyperlink")
            users += xml_is(other, "id", id);
    if (users == 1)
        package_unlink(sheet->book->package, sheet->part, id);
    remove_listed(link);
}

void follow_links(Sheet *sheet, const Move *move)
{
    XML_EACH (link, xml_child(sheet_xml(sheet), "hyperlinks"), "hyperlink")
        if (!follow_attribute(link, "ref", move))
            remove_link(sheet, link);
}

void erase_links(Sheet *sheet, Range range)
{
    Range cells;
    XML_EACH (link, xml_child(sheet_xml(sheet), "hyperlinks"), "hyperlink")
        if (node_range(link, "ref", &cells) && range_covers(range, cells))
            remove_link(sheet, link);
}

static void follow_merges(XmlNode *root, const Move *move)
{
    XmlNode *list = xml_child(root, "mergeCells");
    Range before;
    bool removed = false;
    XML_EACH (merge, list, "mergeCell") {
        if (!node_range(merge, "ref", &before) || !range_overlaps(before, move_reach(move)))
            continue;
        Range after = move_range(move, before);
        bool single = range_is_empty(after) || (range_equal(after, range_of(range_corner(after))) &&
                                                move_fate(move, before) != FATE_WHOLE);
        if (single)
            xml_remove(merge);
        else
            set_range(merge, "ref", before, after);
        removed |= single;
    }
    if (removed && list->first)
        recount(list);
    else if (removed)
        xml_remove(list);
}

void follow_filter(XmlNode *filter, const Move *move, Range before, Range after)
{
    XML_EACH (column, filter, "filterColumn") {
        Address at = {before.top, before.left + xml_get_int(column, "colId", 0)};
        if (move->kind == MOVE_BLOCK || move->axis == AXIS_ROWS)
            continue;
        if (move_cell(move, &at) && at.column >= after.left && at.column <= after.right)
            xml_set_int(column, "colId", at.column - after.left);
        else
            xml_remove(column);
    }
    set_range(filter, "ref", before, after);
}

void follow_sort_states(XmlNode *top, const Move *move)
{
    g_autoptr(GPtrArray) states = nodes_below(top, "sortState");
    for (guint i = 0; i < states->len; i++) {
        XmlNode *state = states->pdata[i];
        Range range;
        bool whole = node_range(state, "ref", &range) && move_fate(move, range) != FATE_TORN &&
                     follow_attribute(state, "ref", move);
        XML_EACH (condition, state, "sortCondition")
            whole &= follow_attribute(condition, "ref", move);
        /* It only recalls the last sort. */
        if (!whole)
            xml_remove(state);
    }
}

static void follow_sheet_filters(XmlNode *root, const Move *move)
{
    g_autoptr(GPtrArray) filters = nodes_below(root, "autoFilter");
    Range before;
    for (guint i = 0; i < filters->len; i++) {
        if (!node_range(filters->pdata[i], "ref", &before))
            continue;
        Range after = move_range(move, before);
        if (range_is_empty(after))
            xml_remove(filters->pdata[i]);
        else
            follow_filter(filters->pdata[i], move, before, after);
    }
    follow_sort_states(root, move);
}

static void follow_sparklines(XmlNode *root, const Move *move)
{
    g_autoptr(GPtrArray) sparklines = nodes_below(xml_child(root, "extLst"), "sparkline");
    Range range;
    for (guint i = 0; i < sparklines->len; i++) {
        XmlNode *place = xml_child(sparklines->pdata[i], "sqref"),
                *list = place ? place->parent->parent : NULL;
        if (!range_parse(xml_text(place), &range, NULL))
            continue;
        Address at = range_corner(range);
        if (move_cell(move, &at))
            xml_set_text(place, address_name(at).text);
        else if (list->first == list->last)
            remove_listed(list->parent);
        else
            xml_remove(place->parent);
    }
}

static void follow_lists(XmlNode *root, const Move *move)
{
    static const struct {
        const char *list, *element, *attribute;
    } places[] = {
        {"protectedRanges", "protectedRange", "sqref"},
        {"ignoredErrors", "ignoredError", "sqref"},
        {"cellWatches", "cellWatch", "r"},
        {"scenarios", "inputCells", "r"},
        {"smartTags", "cellSmartTags", "r"},
        {"webPublishItems", "webPublishItem", "sourceRef"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autoptr(GPtrArray) nodes =
            nodes_below(xml_child(root, places[i].list), places[i].element);
        for (guint k = 0; k < nodes->len; k++)
            if (!follow_attribute(nodes->pdata[k], places[i].attribute, move))
                remove_listed(nodes->pdata[k]);
    }
}

static void follow_pivots(Sheet *sheet, const Move *move)
{
    g_autoptr(GPtrArray) pivots = linked_roots(sheet->book, sheet->part, "pivotTable");
    for (guint i = 0; i < pivots->len && move->kind != MOVE_GROWTH; i++)
        follow_attribute(xml_child(pivots->pdata[i], "location"), "ref", move);
    g_autoptr(GPtrArray) sources = pivot_sources(sheet->book);
    for (guint i = 0; i < sources->len; i++)
        if (text_equal_nocase(xml_get(sources->pdata[i], "sheet", ""), sheet->name))
            follow_attribute(sources->pdata[i], "ref", move);
}

/* A break's id is the number of lines before it; it stays above the line that follows it. */
static void follow_breaks(XmlNode *list, const Move *move)
{
    int manual = 0, previous = 0;
    XML_EACH (brk, list, "brk") {
        int kept = move_next_kept_line(move, xml_get_int(brk, "id", 0) + 1);
        int id = kept ? move_line(move, kept) - 1 : 0;
        if (id <= previous) {
            xml_remove(brk);
            continue;
        }
        xml_set_int(brk, "id", previous = id);
        manual += xml_get_flag(brk, "man", false);
    }
    if (xml_get(list, "manualBreakCount", NULL))
        xml_set_int(list, "manualBreakCount", manual);
    if (list->first)
        recount(list);
    else
        xml_remove(list);
}

/* With one of its two splits gone, a pane has other quarters, and with both gone it has none. */
static void drop_split(XmlNode *pane, const char *attribute)
{
    xml_set(pane, attribute, NULL);
    XML_EACH (selection, pane->parent, "selection")
        xml_remove(selection);
    if (xml_get_int(pane, "ySplit", 0))
        xml_set(pane, "activePane", "bottomLeft");
    else if (xml_get_int(pane, "xSplit", 0))
        xml_set(pane, "activePane", "topRight");
    else
        xml_remove(pane);
}

static void follow_pane(XmlNode *pane, const Move *move)
{
    Axis axis = move->axis;
    const char *attribute = axis == AXIS_ROWS ? "ySplit" : "xSplit";
    int before = xml_get_int(pane, attribute, 0);
    if (!g_str_has_prefix(xml_get(pane, "state", ""), "frozen") || before < 1 ||
        before >= axis_length(axis))
        return;
    Range frozen = move_range(move, range_with_span(WHOLE_SHEET, axis, (Lines){1, before})), corner;
    int after = MIN(range_span(frozen, axis).last, axis_length(axis) - 1);
    if (node_range(pane, "topLeftCell", &corner)) {
        int line = CLAMP(range_span(corner, axis).first + after - before, 1, axis_length(axis));
        set_range(pane, "topLeftCell", corner, range_with_span(corner, axis, (Lines){line, line}));
    }
    if (after)
        xml_set_int(pane, attribute, after);
    else
        drop_split(pane, attribute);
}

typedef struct {
    XmlNode *node;
    Lines columns;
} ColumnSpan;

static int by_first_column(const void *a, const void *b)
{
    return ((const ColumnSpan *)a)->columns.first - ((const ColumnSpan *)b)->columns.first;
}

static void add_column_spans(GArray *spans, XmlNode *node, const Move *move)
{
    int first = CLAMP(xml_get_int(node, "min", 1), 1, MAX_COLUMNS);
    Range range = {1, first, MAX_ROWS, CLAMP(xml_get_int(node, "max", 1), first, MAX_COLUMNS)};
    g_autoptr(GArray) whole = g_array_new(false, false, sizeof(Range));
    g_array_append_val(whole, range);
    if (move->kind == MOVE_REORDER)
        ranges_cut(whole, range_with_span(WHOLE_SHEET, AXIS_COLUMNS, move->lifted));
    g_autoptr(GArray) pieces = move_pieces(move, whole);
    for (guint i = 0; i < pieces->len; i++) {
        Range after = move_range(move, g_array_index(pieces, Range, i));
        ColumnSpan span = {node, range_span(after, AXIS_COLUMNS)};
        if (!range_is_empty(after))
            g_array_append_val(spans, span);
    }
}

static void follow_columns(XmlNode *list, const Move *move)
{
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(ColumnSpan));
    XML_EACH (node, list, "col") {
        add_column_spans(spans, node, move);
        xml_remove(node);
    }
    g_array_sort(spans, by_first_column);
    for (guint i = 0; i < spans->len; i++) {
        const ColumnSpan *span = &g_array_index(spans, ColumnSpan, i);
        bool continues =
            i && span[-1].node == span->node && span[-1].columns.last + 1 == span->columns.first;
        if (!continues)
            xml_set_int(xml_insert_copy(list, NULL, span->node), "min", span->columns.first);
        xml_set_int(list->last, "max", span->columns.last);
    }
    if (!spans->len)
        xml_remove(list);
}

static void follow_whole_lines(XmlNode *root, const Move *move)
{
    if (move->axis == AXIS_COLUMNS)
        XML_EACH (list, root, "cols")
            follow_columns(list, move);
    if (move->kind != MOVE_LINES)
        return;
    g_autoptr(GPtrArray) breaks =
        nodes_below(root, move->axis == AXIS_ROWS ? "rowBreaks" : "colBreaks");
    for (guint i = 0; i < breaks->len; i++)
        follow_breaks(breaks->pdata[i], move);
    g_autoptr(GPtrArray) panes = nodes_below(root, "pane");
    for (guint i = 0; i < panes->len; i++)
        follow_pane(panes->pdata[i], move);
}

void follow_places(Sheet *sheet, const Move *move)
{
    XmlNode *root = sheet_xml(sheet);
    follow_sheet_filters(root, move);
    follow_pivots(sheet, move);
    if (move->kind == MOVE_GROWTH)
        return;
    follow_merges(root, move);
    follow_links(sheet, move);
    follow_sparklines(root, move);
    follow_lists(root, move);
    if (move_takes_whole_lines(move))
        follow_whole_lines(root, move);
}
