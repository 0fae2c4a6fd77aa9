/* GETPIVOTDATA reads the cell in which a pivot table shows the answer. */
#include "base/text.h"
#include "base/value/coerce.h"
#include "base/value/date.h"
#include "book/nodes.h"
#include "book/pivot_layout.h"
#include "calc/function.h"

#define ANY_ITEM (-1)

typedef struct {
    Call *call;
    const XmlNode *table, *cache_fields;
    Area body; /* Without the headings. */
    int data_field;
} Pivot;

static bool find_pivot(Pivot *pivot, const Area *area)
{
    g_autoptr(GArray) tables = sheet_pivots(area->sheet);
    EACH_ITEM (const PivotTable, table, tables) {
        if (!range_overlaps(pivot_whole_range(table), area->range) ||
            range_is_empty(pivot_body(table)))
            continue;
        pivot->table = table->xml;
        pivot->cache_fields = xml_child(pivot_cache_xml(area->sheet->book, table), "cacheFields");
        pivot->body = (Area){area->sheet, pivot_body(table)};
        return true;
    }
    return false;
}

static bool is_named(const XmlNode *node, const char *name)
{
    g_autofree char *own = g_strdup(xml_get(node, "name", "")), *wanted = g_strdup(name);
    return xml_get(node, "name", NULL) && text_equal_nocase(g_strstrip(own), g_strstrip(wanted));
}

static int find_data_field(const Pivot *pivot, const char *name)
{
    int index = 0;
    XML_EACH (field, xml_child(pivot->table, "dataFields"), "dataField") {
        if (is_named(field, name) ||
            is_named(xml_child_at(pivot->cache_fields, xml_get_int(field, "fld", -1)), name))
            return index;
        index++;
    }
    return -1;
}

/* `listed` has the cache's items of the field `source`. */
static bool item_is(const Pivot *pivot, const XmlNode *source, const GPtrArray *listed,
                    const XmlNode *item, Value wanted)
{
    guint index = (guint)xml_get_int(item, "x", -1);
    const XmlNode *shared = index < listed->len ? listed->pdata[index] : NULL;
    if (!shared)
        return false;
    const char *text = xml_get(item, "n", xml_get(shared, "v", "(blank)"));
    Value number = call_to_number(pivot->call, wanted),
          own = call_to_number(pivot->call, value_text(text));
    if (g_str_equal(shared->name, "d") && date_parse_iso(text, pivot->call->date1904, &own.number))
        own.kind = VALUE_NUMBER;
    if (number.kind == VALUE_NUMBER && own.kind == VALUE_NUMBER)
        return coerce_compare(number, own) == 0;
    /* Months and quarters are asked for by number; item 0 holds what comes before them. */
    if (number.kind == VALUE_NUMBER &&
        xml_get(xml_path(source, "fieldGroup/rangePr"), "groupBy", NULL))
        return xml_get_int(item, "x", -1) == number.number;
    return text_equal_nocase(text, call_to_text(pivot->call, wanted).text);
}

/* The argument that gives the field's item, or 0. */
static int item_argument(const Pivot *pivot, int field)
{
    for (int i = 2; i + 1 < pivot->call->count; i += 2) {
        const char *name = call_text(pivot->call, i);
        if (is_named(pivot_table_field(pivot->table, field), name) ||
            is_named(xml_child_at(pivot->cache_fields, field), name))
            return i + 1;
    }
    return 0;
}

/* An index past the field's items when it has no such item. */
static int wanted_item(const Pivot *pivot, int field, int *used)
{
    int argument = item_argument(pivot, field), index = 0;
    if (!argument)
        return ANY_ITEM;
    ++*used;
    const XmlNode *source = xml_child_at(pivot->cache_fields, field);
    g_autoptr(GPtrArray) listed = nodes_below(pivot_shown_items(source), NULL);
    XML_EACH (item, xml_child(pivot_table_field(pivot->table, field), "items"), "item") {
        if (item_is(pivot, source, listed, item, call_value(pivot->call, argument)))
            break;
        index++;
    }
    return index;
}

/* The rows or columns of the body that show the wanted items: a GArray of offsets. */
static GArray *matching_lines(const Pivot *pivot, Axis axis, int *used)
{
    g_autoptr(GArray) fields = pivot_axis_fields(pivot->table, axis);
    int wanted[MAX_PIVOT_LEVELS], levels = (int)MIN(fields->len, MAX_PIVOT_LEVELS);
    int values_level = -1, offset = 0;
    for (int level = 0; level < levels; level++) {
        int field = g_array_index(fields, int, level);
        values_level = field == PIVOT_VALUES ? level : values_level;
        wanted[level] = field == PIVOT_VALUES ? ANY_ITEM : wanted_item(pivot, field, used);
    }
    GArray *offsets = g_array_new(false, false, sizeof(int));
    if (!levels)
        return g_array_append_val(offsets, offset);
    g_autoptr(GArray) lines = pivot_lines(pivot->table, axis);
    EACH_ITEM (const PivotLine, line, lines) {
        bool matches = values_level < 0 || line->value_field == pivot->data_field;
        for (int level = 0; level < levels; level++)
            matches &= level == values_level ||
                       wanted[level] == (level < line->depth ? line->path[level] : ANY_ITEM);
        if (matches)
            g_array_append_val(offsets, offset);
        offset++;
    }
    return offsets;
}

static Value fn_getpivotdata(Call *call)
{
    const Operand *place = call_operand(call, 1);
    Pivot pivot = {call};
    if (call->count == 2 && place->kind == OPERAND_VALUE && place->value.kind == VALUE_TEXT)
        return call_give_up(call, "uses the form of GETPIVOTDATA that names the table first");
    if (place->kind != OPERAND_AREA || !find_pivot(&pivot, &place->area) ||
        (pivot.data_field = find_data_field(&pivot, call_text(call, 0))) < 0)
        return value_error(ERR_REF);
    int used = 0;
    XML_EACH (page, xml_child(pivot.table, "pageFields"), "pageField") {
        int item = wanted_item(&pivot, xml_get_int(page, "fld", -1), &used);
        if (item != ANY_ITEM && item != xml_get_int(page, "item", ANY_ITEM))
            return value_error(ERR_REF);
    }
    g_autoptr(GArray) rows = matching_lines(&pivot, AXIS_ROWS, &used);
    g_autoptr(GArray) columns = matching_lines(&pivot, AXIS_COLUMNS, &used);
    Operand body = operand_area(pivot.body.sheet, pivot.body.range);
    if (2 + 2 * used != call->count || !call_settle(call, &body))
        return value_error(ERR_REF);
    /* A group's heading may be empty, with its total further down. */
    for (guint i = 0; i < rows->len * columns->len; i++) {
        Value value = operand_at(&body, g_array_index(rows, int, i / columns->len),
                                 g_array_index(columns, int, i % columns->len));
        if (value.kind != VALUE_EMPTY)
            return value;
    }
    return rows->len && columns->len ? value_number(0) : value_error(ERR_REF);
}

const Function pivot_functions[] = {
    {"GETPIVOTDATA", "data_field:t pivot_table:p [field:t]... [item:v]...", fn_getpivotdata,
     .flags = FUNCTION_OFFSETS, .examples = {{"GETPIVOTDATA(\"Sales\",B3)", "#REF!"}}},
    {0},
};
