/* Reading a statement's lines, placing them, and writing them across its periods. */
#include "spec/statement.h"

#include "base/cancel.h"
#include "book/walk.h"
#include "calc/calc.h"
#include "formula/rewrite.h"

#define MOST_LINES 2000

/* Reading */

void statement_begin(Blueprint *blueprint, SpecTable *table, Timeline *timeline)
{
    table->timeline = timeline;
    table->count = timeline->count;
    SpecColumn *header = blueprint_add_column(blueprint, table, NULL, "Period");
    header->values = timeline->labels;
    header->field.format = timeline_format(blueprint, timeline, timeline->every);
    header->field.type = !timeline->is_dated || timeline->every == EVERY_YEAR ? TYPE_INTEGER
                         : timeline->every == EVERY_QUARTER                   ? TYPE_TEXT
                         : timeline->every == EVERY_MONTH                     ? TYPE_MONTH
                                                                              : TYPE_DATE;
}

SpecColumn *statement_add_line(Blueprint *blueprint, SpecTable *table, const json_t *spec)
{
    const SpecColumn *above = table_column(table, table_width(table) - 1);
    SpecColumn *column =
        blueprint_add_column(blueprint, table, spec, json_get_text(spec, "name", ""));
    column->group = json_get_text(spec, "section", above->group);
    column->line = ARENA_NEW(&blueprint->arena, StatementLine, 1);
    return column;
}

static bool has_actuals(const SpecColumn *column)
{
    return json_object_get(column->field.spec, "actuals");
}

static bool take_value(Value *out, const json_t *given, GError **error)
{
    *out = json_to_value(given);
    return (!json_is_array(given) && !json_is_object(given)) ||
           fail(error, FAIL_USAGE, "a period takes one value, and not a list or an object");
}

/* A list from the first period on, an object by period, or one value for them all. */
static bool take_values(const Blueprint *blueprint, const SpecTable *table,
                        const SpecColumn *column, const json_t *given, Value *values,
                        GError **error)
{
    int size = (int)json_array_size(given);
    bool is_one = given && !json_is_array(given) && !json_is_object(given);
    if (is_one && column->field.formula)
        return fail(error, FAIL_USAGE,
                    "one value would stand in every period, and the formula in none; for the "
                    "first period alone, put it in a list");
    if (size > table->count || (size && size < table->count && !column->field.formula))
        return fail(error, FAIL_USAGE,
                    "it has %d value(s) for %d periods; give one for each (null for none), a "
                    "formula for the rest, or one number without a list for them all",
                    size, table->count);
    for (int i = 0; i < (is_one ? table->count : size); i++)
        if (!take_value(&values[i], is_one ? given : json_array_get(given, (size_t)i), error))
            return false;
    EACH_MEMBER (name, value, given) {
        int period = timeline_find(blueprint, table->timeline, name, error);
        if (period >= 0 && values[period].kind != VALUE_EMPTY)
            return fail(error, FAIL_USAGE, "the period of '%s' is given two values", name);
        if (period < 0 || !take_value(&values[period], value, error))
            return false;
    }
    /* Amounts that fall in a few periods are 0 in the others. */
    Value first = json_to_value(json_object_iter_value(json_object_iter((json_t *)given)));
    int first_free = has_actuals(column) ? table->timeline->actuals : 0;
    for (int i = first_free; i < table->count; i++)
        if (first.kind == VALUE_NUMBER && !column->field.formula && values[i].kind == VALUE_EMPTY)
            values[i] = value_number(0);
    return true;
}

static bool take_actuals(Blueprint *blueprint, const SpecTable *table, SpecColumn *column,
                         Value *values, GError **error)
{
    const json_t *given = json_object_get(column->field.spec, "actuals");
    int count = table->timeline->actuals;
    if (!given)
        return true;
    if (table->timeline->base)
        return fail(error, FAIL_USAGE, "give actuals to the line that is rolled up");
    bool is_formula = typed_is_formula(json_to_value(given));
    if (is_formula ? !count : !count || (int)json_array_size(given) != count)
        return fail(error, FAIL_USAGE,
                    "%d period(s) are actual; its actuals must be a list of as many values, or a "
                    "formula beside \"actuals\": COUNT in periods",
                    count);
    if (is_formula)
        column->line->actuals_formula =
            wording_in_english(json_string_value(given), &blueprint->arena);
    for (int i = 0; i < count; i++) {
        if (values[i].kind != VALUE_EMPTY)
            return fail(error, FAIL_USAGE, "period %d has both an actual and a value", i + 1);
        if (!is_formula && !take_value(&values[i], json_array_get(given, (size_t)i), error))
            return false;
    }
    return true;
}

bool statement_read_line(Blueprint *blueprint, SpecTable *table, SpecColumn *column, GError **error)
{
    const json_t *spec = column->field.spec, *given = json_object_get(spec, "values");
    if (!given && !column->field.formula && !json_object_get(spec, "actuals"))
        return fail(error, FAIL_USAGE,
                    "give it a formula, as in \"%s = [Units]*[Price]\", or values; for a heading, "
                    "write \"# %s\"",
                    column->field.name, column->field.name);
    /* The opening balance is read with the others, in a place before them. */
    Value *values = ARENA_NEW(&blueprint->arena, Value, table->count + 1);
    values[0] = json_to_value(json_object_get(spec, "opening"));
    if (!take_values(blueprint, table, column, given, values + 1, error) ||
        !take_actuals(blueprint, table, column, values + 1, error))
        return false;
    bool has_constants = false;
    for (int i = 0; i <= table->count; i++)
        has_constants |= values[i].kind != VALUE_EMPTY && !typed_is_formula(values[i]);
    if (has_constants) {
        Records *records = values_as_records(blueprint, NULL, table->count + 1);
        int place = values_add_field(records, column->field.name, values);
        ValueType stated = column->field.type;
        if (!values_read(blueprint, &column->field, records, place, values, error))
            return false;
        /* Round numbers before a formula do not make it a count. */
        if (column->field.formula && column->field.type == TYPE_INTEGER)
            column->field.type = stated;
        if (column->field.type == TYPE_CURRENCY && !stated && json_object_get(table->spec, "unit"))
            column->field.type = TYPE_NUMBER;
    }
    column->values = values + 1;
    column->line->opening = values[0];
    column->line->has_opening = values[0].kind != VALUE_EMPTY;
    table->timeline->has_openings |= column->line->has_opening;
    return true;
}

/* Unless the periods say how many are actual, the first list of actuals does. */
static void count_actuals(const SpecTable *table)
{
    Timeline *timeline = table->timeline;
    EACH_JSON (line, json_object_get(table->spec, "lines"))
        if (!timeline->actuals && !json_object_get(timeline->spec, "actuals"))
            timeline->actuals =
                MIN((int)json_array_size(json_object_get(line, "actuals")), timeline->count);
}

static bool read_statement(Blueprint *blueprint, SpecTable *table, GError **error)
{
    Timeline *timeline = timeline_read(blueprint, table, error);
    if (!timeline)
        return false;
    statement_begin(blueprint, table, timeline);
    count_actuals(table);
    blueprint->has_own_unit |= json_object_get(table->spec, "unit") != NULL;
    EACH_JSON (spec, json_object_get(table->spec, "lines")) {
        SpecColumn *column = statement_add_line(blueprint, table, spec);
        if (!statement_read_line(blueprint, table, column, error))
            return fail_at(error, "line '%s'", column->field.name);
    }
    return true;
}

static bool check_keys(const SpecTable *table, GError **error)
{
    static const char *const of_rows[] = {"columns",         "rows",   "source",
                                          "source_settings", "count",  "sort",
                                          "other",           "filter", "gantt"};
    if (json_object_get(table->spec, "totals"))
        return fail(error, FAIL_USAGE,
                    "a statement takes no totals; for each year's, add a sheet with "
                    "\"from\":\"%s\" and \"period\":\"year\"",
                    table->name);
    for (size_t i = 0; i < G_N_ELEMENTS(of_rows); i++)
        if (json_object_get(table->spec, of_rows[i]))
            return fail(error, FAIL_USAGE,
                        "%s belongs to a table of rows; a statement has lines and periods",
                        of_rows[i]);
    return json_array_size(json_object_get(table->spec, "lines")) <= MOST_LINES ||
           fail(error, FAIL_LIMIT, "a statement has at most %d lines", MOST_LINES);
}

static bool asks_for_longer_periods(const SpecTable *table)
{
    return json_object_get(table->spec, "period") || json_object_get(table->spec, "group_by") ||
           json_object_get(table->spec, "from");
}

bool statements_read(Blueprint *blueprint, GError **error)
{
    EACH (SpecTable, table, blueprint->tables)
        if (json_object_get(table->spec, "lines") && !asks_for_longer_periods(table) &&
            !(check_keys(table, error) && read_statement(blueprint, table, error)))
            return fail_at(error, "table '%s'", table->name);
    EACH (SpecTable, table, blueprint->tables) {
        bool rolls_up = !table->timeline && (json_object_get(table->spec, "lines") ||
                                             rollup_named_source(blueprint, table));
        if (rolls_up && !(check_keys(table, error) && rollup_read(blueprint, table, error)))
            return fail_at(error, "table '%s'", table->name);
    }
    return true;
}

/* Placing */

/* A roll-up is forecast wherever its period ends in a forecast. */
static bool shows_actuals(const SpecTable *table)
{
    return (table->timeline->base ? table->timeline->base : table->timeline)->actuals > 0;
}

/* The row below the periods, which says whether each is actual, and whether it is whole. */
static bool has_status(const SpecTable *table)
{
    return shows_actuals(table) || table->timeline->is_partial;
}

int statement_key_row(const SpecTable *table, PeriodLength longer)
{
    int row = table->header_row + has_status(table);
    for (PeriodLength length = EVERY_MONTH; length <= longer; length++)
        row += table->rolled_lengths & (1U << length) ? 1 : 0;
    return row;
}

int statement_last_header_row(const SpecTable *table)
{
    return statement_key_row(table, EVERY_YEAR);
}

int statement_place(SpecTable *table, int row)
{
    table->first_column = statement_first_column(table);
    table->header_row = table_column(table, 0)->row = row;
    row = statement_last_header_row(table) + 1;
    const char *section = NULL;
    EACH_LINE (column, table) {
        column->line->section_row = column->group != section ? row++ : 0;
        section = column->group;
        column->row = row++;
    }
    return row;
}

/* Writing */

static bool write_status(Blueprint *blueprint, SpecTable *table, GError **error)
{
    Sheet *sheet = table->page->sheet;
    Range cells = column_cells(table, table_column(table, 0));
    cells.top = cells.bottom = table->header_row + 1;
    if (!table->timeline->base) {
        EACH_ADDRESS (at, cells) {
            bool is_actual = at.column - cells.left < table->timeline->actuals;
            const char *text = caption(blueprint, is_actual ? CAPTION_ACTUAL : CAPTION_FORECAST);
            if (!sheet_set(sheet, at, value_text(text), error))
                return false;
        }
        return true;
    }
    SpecColumn status = {.row = table->rolled->header_row + 1,
                         .line = &(StatementLine){.roll = ROLL_CLOSING}};
    g_autoptr(GString) formula = g_string_new("=");
    FormulaSite place = {.page = table->page, .table = table};
    const char *partial = caption(blueprint, CAPTION_PARTIAL);
    if (shows_actuals(table)) {
        if (!rollup_reference(formula, &place, (Target){table->rolled, &status}, error))
            return false;
        g_string_append_c(formula, '&');
        partial = blueprint_text(blueprint, ", %s", partial);
    }
    rollup_coverage(formula, &place, partial);
    return calc_set_formula(sheet, cells, formula->str, error);
}

static bool write_key_row(Blueprint *blueprint, SpecTable *table, PeriodLength longer,
                          GError **error)
{
    Range cells = column_cells(table, table_column(table, 0));
    g_autofree char *formula = timeline_key_formula(table->timeline, longer, range_corner(cells));
    cells.top = cells.bottom = statement_key_row(table, longer);
    return sheet_set(table->page->sheet, (Address){cells.top, 1},
                     value_text(caption(blueprint, (Caption)longer)), error) &&
           calc_set_formula(table->page->sheet, cells, formula, error);
}

/* The corner says what the figures are in, and which scenario they show. */
static bool write_corner(Blueprint *blueprint, SpecTable *table, GError **error)
{
    const SpecTable *source = table->rolled ? table->rolled : table;
    const char *usual = blueprint->look.currency_given
                            ? blueprint->look.currency
                            : caption(blueprint, (Caption)table->timeline->every);
    const char *unit =
        json_get_text(table->spec, "unit", json_get_text(source->spec, "unit", usual));
    Address corner = {table->header_row, 1};
    if (!blueprint->scenario)
        return sheet_set(table->page->sheet, corner, value_text(unit), error);
    g_autofree char *quoted = formula_quote_text(
        blueprint_text(blueprint, "%s  ·  %s: ", unit, caption(blueprint, CAPTION_SCENARIO)));
    return calc_set_formula(
        table->page->sheet, range_of(corner),
        blueprint_text(blueprint, "=%s&%s", quoted, blueprint->scenario->defined_name), error);
}

static bool write_header(Blueprint *blueprint, SpecTable *table, GError **error)
{
    Sheet *sheet = table->page->sheet;
    const SpecColumn *header = table_column(table, 0);
    for (int period = 0; period < table->count; period++)
        if (!sheet_set(sheet, table_address(table, header, period), header->values[period], error))
            return false;
    for (PeriodLength longer = EVERY_MONTH; longer <= EVERY_YEAR; longer++)
        if (table->rolled_lengths & (1U << longer) &&
            !write_key_row(blueprint, table, longer, error))
            return false;
    return write_corner(blueprint, table, error) &&
           (!has_status(table) || write_status(blueprint, table, error));
}

/* The spec's formula that this period takes; NULL for a typed value or none. -1 is the opening. */
static const char *formula_in(const SpecTable *table, const SpecColumn *column, int period)
{
    Value given = period < 0       ? column->line->opening
                  : column->values ? column->values[period]
                                   : value_empty();
    if (given.kind != VALUE_EMPTY)
        return typed_is_formula(given) ? given.text : NULL;
    if (period < 0)
        return column->line->has_opening ? column->field.formula : NULL;
    bool is_actual = period < table->timeline->actuals;
    if (is_actual && has_actuals(column))
        return column->line->actuals_formula;
    return column->field.formula;
}

/* Fills one formula over the periods from `*period` on that take it, and moves past them. */
static bool write_run(Blueprint *blueprint, SpecTable *table, SpecColumn *column, int *period,
                      GError **error)
{
    const char *formula = formula_in(table, column, *period);
    Traits traits;
    FormulaSite place = {table->page, table, column, *period, .traits = &traits};
    g_autofree char *text = formula_from_spec(blueprint, &place, formula, error);
    if (!text)
        return false;
    if (formula == column->field.formula)
        column->traits = traits;
    /* A period that looks back beyond the first has a formula of its own. */
    int first = (*period)++;
    while (first >= traits.looks_back && *period < table->count &&
           formula_in(table, column, *period) == formula)
        (*period)++;
    Range cells = range_union(range_of(table_address(table, column, first)),
                              range_of(table_address(table, column, *period - 1)));
    /* Growth has no meaning there, and stays empty. */
    return (traits.divides_by_nothing && first < traits.looks_back) ||
           calc_set_formula(table->page->sheet, cells, text, error);
}

static bool write_rolled(SpecTable *table, SpecColumn *column, GError **error)
{
    Target source = column->line->source;
    if (source.column->line->roll == ROLL_NONE)
        return true;
    g_autoptr(GString) formula = g_string_new("=");
    return rollup_reference(formula, &(FormulaSite){table->page, table, column}, source, error) &&
           calc_set_formula(table->page->sheet, column_cells(table, column), formula->str, error);
}

bool statement_write_line(Blueprint *blueprint, SpecTable *table, SpecColumn *column,
                          GError **error)
{
    if (column->line->source.column && !line_inherits_formula(column))
        return write_rolled(table, column, error);
    for (int period = column->line->has_opening ? -1 : 0; period < table->count;) {
        if (formula_in(table, column, period)) {
            if (!write_run(blueprint, table, column, &period, error))
                return false;
            continue;
        }
        if (!sheet_set(table->page->sheet, table_address(table, column, period),
                       period < 0 ? column->line->opening : column->values[period], error))
            return false;
        period++;
    }
    return true;
}

bool statement_write(Blueprint *blueprint, SpecTable *table, GError **error)
{
    Sheet *sheet = table->page->sheet;
    bool has_openings = false;
    EACH_LINE (column, table) {
        int section_row = column->line->section_row;
        has_openings |= column->line->has_opening;
        if (!keep_going(error) ||
            (section_row &&
             !sheet_set(sheet, (Address){section_row, 1}, value_text(column->group), error)) ||
            !sheet_set(sheet, (Address){column->row, 1}, value_text(column->field.name), error) ||
            !statement_write_line(blueprint, table, column, error))
            return fail_at(error, "line '%s'", column->field.name);
    }
    return write_header(blueprint, table, error) &&
           (!has_openings || sheet_set(sheet, (Address){table->header_row, 2},
                                       value_text(caption(blueprint, CAPTION_OPENING)), error));
}
