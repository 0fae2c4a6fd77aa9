/*
 * A summary of the largest groups and "Other". Its keys are formulas that rank the data's groups,
 * so a new one takes its place by itself, and "Other" is the whole less those that are shown.
 */
#include "spec/statement.h"

#include "calc/calc.h"
#include "edit/sort_order.h"

bool ranking_keep_first(Blueprint *blueprint, SpecTable *table, GError **error)
{
    const json_t *given = json_object_get(table->spec, "other");
    if (!given || json_is_false(given))
        return true;
    if (table->period)
        return fail(error, FAIL_USAGE,
                    "other gathers the smallest groups, and dates stay in order; leave it out");
    int groups = MAX(table->count - table->has_blank_key, 1),
        wanted = json_get_int(table->spec, "count", 0);
    int shown = wanted > 0 ? MIN(wanted, groups) : groups;
    /* These keys stand in until it is known what ranks them. */
    Value *keys = ARENA_NEW(&blueprint->arena, Value, shown + 1);
    memcpy(keys, table->key->values, sizeof(Value) * (size_t)shown);
    const char *label = json_get_text(table->spec, "other", "true");
    keys[shown] =
        value_text(word_is_one_of(label, "true yes") ? caption(blueprint, CAPTION_OTHER) : label);
    table->key->values = keys;
    table->count = shown + 1;
    table->has_blank_key = false;
    table->has_other = true;
    /* A group that comes later may have a wildcard in its name. */
    table->has_odd_keys |= table->grouped->field.type == TYPE_TEXT;
    return true;
}

/* The column that ranks the groups: a sum or a count of the data. */
static SpecColumn *find_measure(const SpecTable *table, bool *ascends, GError **error)
{
    g_autofree char *name = g_strdup(json_get_text(table->spec, "sort", NULL));
    *ascends = name && sort_order_take(name) == SORT_ASCENDING;
    SpecColumn *column = name ? table_find(table, name, NULL, error) : table_main_measure(table);
    if (name && !column)
        return NULL;
    column = column ? column : table_column(table, table_width(table) - 1);
    const Traits *traits = &column->traits;
    if (traits->reads_groups && !traits->averages && !traits->reads_own_row)
        return column;
    return fail_null(
        error, FAIL_USAGE,
        "with other, sort must name a column that sums or counts the data, and '%s' does not",
        column->field.name);
}

static void clear_extremes(Blueprint *blueprint, const SpecTable *table)
{
    EACH (const SpecColumn, column, table->columns)
        if (column->traits.picks_row) {
            sheet_set(table->page->sheet, table_address(table, column, table->count - 1),
                      value_empty(), NULL);
            blueprint_note(
                blueprint,
                "'%s' cannot be worked out for the other groups, and is left empty there",
                column->field.name);
        }
}

bool ranking_write_keys(Blueprint *blueprint, SpecTable *table, GError **error)
{
    bool ascends = false;
    SpecColumn *measure = find_measure(table, &ascends, error);
    if (!measure)
        return false;
    FormulaSite place = {.page = table->page, .table = table, .column = measure, .key = "groups"};
    g_autofree char *sizes = formula_from_spec(blueprint, &place, measure->field.formula, error);
    if (!sizes)
        return false;
    g_autoptr(GString) data = g_string_new(NULL);
    reference_column(data, &place, (Target){table->from, table->grouped});
    Range keys = column_cells(table, table->key);
    Label other = range_name_absolute(range_of((Address){keys.bottom--, keys.left}));
    const char *formula = blueprint_text(
        blueprint,
        "=LET(data,%s,groups,UNIQUE(FILTER(data,(data<>\"\")*(data<>%s),\"\")),place,ROWS($A$%d:$A%"
        "d),"
        "IF(place>ROWS(groups),\"\",INDEX(SORTBY(groups,%s,%d),place)))",
        data->str, other.text, table->header_row, table->header_row, sizes + 1, ascends ? 1 : -1);
    clear_extremes(blueprint, table);
    return calc_set_formula(table->page->sheet, keys, formula, error) &&
           calc_update(blueprint->book, error);
}
