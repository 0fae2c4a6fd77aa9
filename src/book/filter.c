#include "book/filter.h"

#include "book/name.h"
#include "book/nodes.h"
#include "book/table.h"
#include "formula/rewrite.h"

XmlNode *filter_xml(const XmlNode *owner)
{
    return xml_child(owner, "autoFilter");
}

Range filter_range(const XmlNode *owner)
{
    Range range;
    return node_range(filter_xml(owner), "ref", &range) ? range : (Range){0};
}

bool filter_has_button(const XmlNode *owner, Address at)
{
    Range range = filter_range(owner);
    XML_EACH (column, filter_xml(owner), "filterColumn")
        if (xml_get_int(column, "colId", -1) == at.column - range.left &&
            xml_get_flag(column, "hiddenButton", false))
            return false;
    return at.row == range.top && range_contains(range, at);
}

static bool is_filtering(const XmlNode *owner)
{
    return xml_child(filter_xml(owner), "filterColumn") != NULL;
}

bool sheet_is_filtered(Sheet *sheet)
{
    EACH_TABLE (table, sheet)
        if (is_filtering(table->xml))
            return true;
    const XmlNode *root = sheet_xml(sheet);
    return is_filtering(root) || xml_get_flag(xml_child(root, "sheetPr"), "filterMode", false);
}

void sheet_add_filter(Sheet *sheet, Range range)
{
    sheet_remove_filter(sheet);
    node_set_range(sheet_ensure(sheet, "autoFilter"), "ref", range);
    g_autofree char *reference = formula_absolute_reference(sheet->name, range);
    xml_set_int(names_define(sheet->book, sheet, FILTER_NAME, reference), "hidden", 1);
}

void sheet_filter_by(Sheet *sheet, int column, const GPtrArray *texts)
{
    XmlNode *root = sheet_xml(sheet);
    XmlNode *list =
        xml_append(filter_xml(root), "<filterColumn colId=\"%d\"><filters/></filterColumn>",
                   column - filter_range(root).left)
            ->first;
    for (guint i = 0; i < texts->len; i++) {
        const char *text = texts->pdata[i];
        if (*text)
            xml_append(list, "<filter val=\"%s\"/>", text);
        else
            xml_set_int(list, "blank", 1);
    }
    xml_set_int(sheet_ensure(sheet, "sheetPr"), "filterMode", 1);
}

void sheet_show_row(Sheet *sheet, int row, bool shown)
{
    RowFormat format = sheet_row_format(sheet, row);
    if (format.hidden == shown) {
        format.hidden = !shown;
        sheet_set_row_format(sheet, row, format);
    }
}

bool sheet_remove_filter(Sheet *sheet)
{
    XmlNode *root = sheet_xml(sheet);
    if (!filter_xml(root))
        return false;
    Range range = filter_range(root);
    if (is_filtering(root))
        for (int row = range.top + 1; row <= MIN(range.bottom, sheet->row_count); row++)
            sheet_show_row(sheet, row, true);
    xml_remove(filter_xml(root));
    xml_set(xml_child(root, "sheetPr"), "filterMode", NULL);
    names_remove(sheet->book, sheet, FILTER_NAME);
    return true;
}

static void follow_filter(XmlNode *filter, const Move *move, Range before, Range after)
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
    node_set_range(filter, "ref", after);
}

static void follow_sort_states(XmlNode *top, const Move *move)
{
    g_autoptr(GPtrArray) states = nodes_below(top, "sortState");
    for (guint i = 0; i < states->len; i++) {
        XmlNode *state = states->pdata[i];
        Range range;
        bool whole = node_range(state, "ref", &range) && move_fate(move, range) != FATE_TORN &&
                     node_follow(state, "ref", move);
        XML_EACH (condition, state, "sortCondition")
            whole &= node_follow(condition, "ref", move);
        /* It only recalls the last sort. */
        if (!whole)
            xml_remove(state);
    }
}

void table_filter_add(XmlNode *owner, Range range)
{
    node_set_range(xml_insert(owner, owner->first, "<autoFilter/>"), "ref", range);
}

void table_filter_follow(XmlNode *owner, const Move *move, Range after)
{
    Range before = filter_range(owner);
    if (!range_is_empty(before))
        follow_filter(filter_xml(owner), move, before, after);
    follow_sort_states(owner, move);
}

/* Custom views have filters of their own. */
void sheet_filters_follow(Sheet *sheet, const Move *move)
{
    g_autoptr(GPtrArray) filters = nodes_below(sheet_xml(sheet), "autoFilter");
    Range before;
    for (guint i = 0; i < filters->len; i++) {
        if (!node_range(filters->pdata[i], "ref", &before))
            continue;
        Range after = move_range(move, before);
        if (move->kind == MOVE_GROWTH && sheet_table_overlapping(sheet, after))
            continue;
        if (range_is_empty(after))
            xml_remove(filters->pdata[i]);
        else
            follow_filter(filters->pdata[i], move, before, after);
    }
    follow_sort_states(sheet_xml(sheet), move);
}
