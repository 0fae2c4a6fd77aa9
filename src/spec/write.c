/* Writing a placed blueprint's values and formulas, and learning types from their results. */
#include "spec/statement.h"

#include "base/cancel.h"
#include "calc/calc.h"
#include "edit/arguments.h"
#include "edit/structure/names.h"

#define TYPE_ROUNDS 4
#define STATEMENT_TYPE_ROUNDS 5 /* One more for roll-ups, which take their sources' types. */

static bool set_formula(Blueprint *blueprint, const FormulaSite *place, const char *formula,
                        Range cells, GError **error)
{
    g_autofree char *text = formula_from_spec(blueprint, place, formula, error);
    return text && calc_set_formula(place->page->sheet, cells, text, error);
}

static bool write_values(Blueprint *blueprint, SpecTable *table, GError **error)
{
    Sheet *sheet = table->page->sheet;
    EACH (SpecColumn, column, table->columns)
        if (!sheet_set(sheet, (Address){table->header_row, column->index},
                       value_text(column->field.name), error))
            return false;
    for (int row = 0; row < table->count; row++) {
        if (!keep_going(error))
            return false;
        EACH (SpecColumn, column, table->columns) {
            Value value =
                column->values && !column->field.formula ? column->values[row] : value_empty();
            Address at = {table->header_row + 1 + row, column->index};
            bool is_formula = column->has_formula_cells && typed_is_formula(value);
            FormulaSite place = {table->page, table, column, row, .traits = &column->traits};
            if (!(is_formula ? set_formula(blueprint, &place, value.text, range_of(at), error)
                             : sheet_set(sheet, at, value, error)))
                return fail_at(error, "row %d, column '%s'", row + 1, column->field.name);
        }
    }
    return true;
}

static bool fill_column(Blueprint *blueprint, SpecTable *table, SpecColumn *column, GError **error)
{
    FormulaSite place = {table->page, table, column, 0, .traits = &column->traits};
    Range cells = column_cells(table, column);
    const char *formula = column->field.formula;
    g_autofree char *first = formula_from_spec(blueprint, &place, formula, error);
    if (!first)
        return false;
    if (!column->traits.carries || table->count == 1)
        return calc_set_formula(table->page->sheet, cells, first, error);
    /* The first row has none before it. What cannot be worked out there, such as growth, stays
     * empty. */
    if (!column->traits.divides_by_nothing &&
        !calc_set_formula(table->page->sheet, range_of(range_corner(cells)), first, error))
        return false;
    place.row = 1;
    cells.top++;
    return set_formula(blueprint, &place, formula, cells, error);
}

static bool write_column_formula(Blueprint *blueprint, SpecTable *table, SpecColumn *column,
                                 GError **error)
{
    if (column->line)
        return statement_write_line(blueprint, table, column, error);
    FormulaSite last = {table->page, table, column, table->count - 1};
    return fill_column(blueprint, table, column, error) &&
           (!table->has_other ||
            set_formula(blueprint, &last, column->field.formula,
                        range_of(table_address(table, column, last.row)), error));
}

/* What is worked out from an empty cell is empty too, and so on down the chain. */
static bool pass_on_gaps(Blueprint *blueprint, SpecTable *table, GError **error)
{
    for (bool has_spread = true; has_spread;) {
        has_spread = false;
        EACH (SpecColumn, column, table->columns) {
            if (column->field.formula && !write_column_formula(blueprint, table, column, error))
                return false;
            has_spread |= column->traits.reads_gaps && !column->has_gaps;
            column->has_gaps |= column->traits.reads_gaps;
        }
    }
    return calc_update(blueprint->book, error);
}

/* A ratio of nothing, such as the margin of a month without sales, is left empty. */
static bool guard_divisions(Blueprint *blueprint, SpecTable *table, GError **error)
{
    EACH (SpecColumn, column, table->columns) {
        /* A formula with conditions of its own may never reach its division. */
        const char *formula = column->field.formula;
        if (!formula || !strchr(formula, '/') || (table->from && !column_results(table->grouped)) ||
            formula_uses(formula, "IF IFS SWITCH CHOOSE LET LAMBDA SUMPRODUCT"))
            continue;
        int by_zero = 0;
        for (int row = 0; row < table->count; row++)
            by_zero += value_identical(column_value(table, column, row), value_error(ERR_DIV0));
        if (!by_zero || !column->traits.divisor)
            continue;
        blueprint_note(blueprint, "'%s' divides by zero in %d row(s), which are left empty",
                       column->field.name, by_zero);
        column->is_guarded = column->has_gaps = true;
        if (!pass_on_gaps(blueprint, table, error))
            return false;
    }
    return true;
}

static bool write_table(Blueprint *blueprint, SpecTable *table, GError **error)
{
    if (table->timeline)
        return statement_write(blueprint, table, error);
    if (!write_values(blueprint, table, error))
        return false;
    EACH (SpecColumn, column, table->columns)
        if (column->field.formula && !write_column_formula(blueprint, table, column, error))
            return fail_at(error, "column '%s'", column->field.name);
    return true;
}

static void define_figure(Blueprint *blueprint, const Figure *figure)
{
    g_autofree char *reference =
        area_reference((Area){figure->page->sheet, range_of(figure_cell(figure))});
    names_define(blueprint->book, NULL, figure->defined_name, reference);
}

bool write_figure(Blueprint *blueprint, Figure *figure, GError **error)
{
    FormulaSite place = {figure->page, .figure = figure, .traits = &figure->traits};
    define_figure(blueprint, figure);
    return (figure->cases ? scenarios_write(blueprint, figure, error)
            : figure->field.formula
                ? set_formula(blueprint, &place, figure->field.formula,
                              range_of(figure_cell(figure)), error)
                : sheet_set(figure->page->sheet, figure_cell(figure), figure->value, error)) ||
           fail_at(error, "'%s'", figure->field.name);
}

static bool write_figures(Blueprint *blueprint, GError **error)
{
    EACH (Figure, figure, blueprint->figures)
        if (!write_figure(blueprint, figure, error))
            return false;
    return true;
}

/* Types */

static void settle_type(Blueprint *blueprint, const FormulaSite *place, SpecField *field,
                        Range cells, bool may_wait)
{
    const SpecColumn *source =
        place->column && place->column->line ? place->column->line->source.column : NULL;
    if (source && field->type == TYPE_UNKNOWN)
        field->type = source->field.type;
    if (field->type != TYPE_UNKNOWN || source)
        return;
    /* Compiled again, now that more of its operands have types. */
    if (field->formula)
        g_free(formula_from_spec(blueprint, place, field->formula, NULL));
    const SpecField *operand = place->traits->operand;
    if (operand && operand->type == TYPE_UNKNOWN && operand != field && may_wait)
        return;
    field->type =
        type_of_results(blueprint, field, place->traits,
                        data_harvest(blueprint, place->page->sheet, cells), (int)range_size(cells));
    /* "€12" would be a wrong way to show 12 million. */
    bool is_made_of_money = operand && operand->type == TYPE_CURRENCY;
    if (field->type == TYPE_CURRENCY && blueprint->has_own_unit && !is_made_of_money)
        field->type = TYPE_NUMBER;
}

/* Where money is made from one assumption and percentages alone, that assumption is money too. */
static void find_money(Blueprint *blueprint, const SpecColumn *column)
{
    if (column->field.type != TYPE_CURRENCY || !column->field.formula ||
        column->traits.amounts != 1 || column->traits.scales)
        return;
    EACH (Figure, figure, blueprint->figures)
        if (&figure->field == column->traits.operand && type_is_amount(figure->field.type) &&
            !json_object_get(figure->field.spec, "type"))
            figure->field.type = TYPE_CURRENCY;
}

static void settle_types(Blueprint *blueprint)
{
    EACH (SpecTable, table, blueprint->tables)
        EACH (SpecColumn, column, table->columns)
            find_money(blueprint, column);
    /* Each round reaches formulas that build on the one before; the last stops waiting. */
    int rounds = blueprint->timelines->len ? STATEMENT_TYPE_ROUNDS : TYPE_ROUNDS;
    for (int round = 0; round < rounds; round++) {
        bool may_wait = round < TYPE_ROUNDS - 1;
        EACH (Figure, figure, blueprint->figures)
            settle_type(blueprint,
                        &(FormulaSite){figure->page, .figure = figure, .traits = &figure->traits},
                        &figure->field, range_of(figure_cell(figure)), may_wait);
        EACH (SpecTable, table, blueprint->tables)
            EACH (SpecColumn, column, table->columns)
                settle_type(blueprint,
                            &(FormulaSite){table->page, table, column, .traits = &column->traits},
                            &column->field, column_cells(table, column), may_wait);
    }
}

/* Totals */

/* Money that another column multiplies by a count is a price, whatever its name. */
static bool is_price(const SpecTable *table, const SpecColumn *column)
{
    bool multiplied = false;
    EACH (SpecColumn, other, table->columns)
        multiplied |= other->traits.operand == &column->field && other->traits.counts == 1 &&
                      other->traits.is_product;
    return multiplied && column->field.type == TYPE_CURRENCY;
}

static const char *usual_total(const SpecTable *table, const SpecColumn *column)
{
    const Traits *traits = &column->traits;
    if (column == table->key || (column->index == 1 && column->field.type != TYPE_CURRENCY) ||
        traits->carries || column->may_be_codes)
        return NULL;
    /* It would be of all the data, and not of the groups above it. */
    if (table->is_limited && traits->reads_groups && (traits->averages || traits->divisor))
        return NULL;
    if (column->field.formula && column->field.type != TYPE_TEXT &&
        column->field.type < TYPE_DATE &&
        (traits->divisor || traits->averages || column->field.type == TYPE_PERCENT))
        return "formula";
    return column->is_slice || (field_adds_up(&column->field) && !is_price(table, column)) ? "sum"
                                                                                           : NULL;
}

static char *total_formula(Blueprint *blueprint, SpecTable *table, SpecColumn *column,
                           GError **error)
{
    static const struct {
        const char *words, *function;
        int subtotal;
    } kinds[] = {{"sum", "SUM", 109},
                 {"average avg mean", "AVERAGE", 101},
                 {"min", "MIN", 105},
                 {"max", "MAX", 104},
                 {"count", "COUNTA", 103}};
    Range cells = column_cells(table, column);
    /* Excel leaves a row of SUBTOTAL out when it sorts and filters the rows above. */
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (word_is_one_of(column->total, kinds[i].words))
            return table->is_filtered
                       ? g_strdup_printf("=SUBTOTAL(%d,%s)", kinds[i].subtotal,
                                         range_name(cells).text)
                       : g_strdup_printf("=%s(%s)", kinds[i].function, range_name(cells).text);
    if (g_str_equal(column->total, "last"))
        return g_strconcat("=", address_name((Address){cells.bottom, cells.left}).text, NULL);
    const char *formula = g_str_equal(column->total, "formula") ? column->field.formula
                          : *column->total == '='               ? column->total
                                                                : NULL;
    if (formula)
        return formula_from_spec(
            blueprint, &(FormulaSite){table->page, table, column, table->count}, formula, error);
    return fail_null(
        error, FAIL_USAGE,
        "choose sum, average, min, max, count, last, none, or a formula that starts with =");
}

static bool write_totals(Blueprint *blueprint, SpecTable *table, GError **error)
{
    Sheet *sheet = table->page->sheet;
    EACH (SpecColumn, column, table->columns) {
        const char *total = json_get_text(column->field.spec, "total", usual_total(table, column));
        column->total = g_strcmp0(total, "none") == 0 ? NULL : total;
    }
    EACH (SpecColumn, column, table->columns) {
        bool is_asked = json_object_get(column->field.spec, "total");
        g_autofree char *formula =
            column->total ? total_formula(blueprint, table, column, is_asked ? error : NULL) : NULL;
        if (!formula && column->total && is_asked)
            return fail_at(error, "the total of '%s'", column->field.name);
        if (!formula)
            column->total = NULL;
        else if (!calc_set_formula(sheet,
                                   range_of((Address){table_total_row(table), column->index}),
                                   formula, error))
            return false;
    }
    return table_column(table, 0)->total || sheet_set(sheet, (Address){table_total_row(table), 1},
                                                      value_text(table->total_label), error);
}

static bool wants_filter(const SpecTable *table)
{
    /* Sorting would scramble rows that build on each other. */
    bool sortable = table->count > 1 && !json_object_get(table->spec, "summary") &&
                    !table->has_other && !json_object_get(table->spec, "gantt");
    EACH (SpecColumn, column, table->columns)
        sortable &=
            !column->traits.carries && !column->has_formula_cells && !column_is_narrow(column);
    bool is_alone = table->page->tables->len == 1;
    return table == table->page->tables->pdata[0] &&
           json_get_flag(table->spec, "filter", sortable && is_alone);
}

static bool add_sheets(Blueprint *blueprint, GError **error)
{
    look_install(&blueprint->look, blueprint->book);
    EACH (SpecSheet, page, blueprint->pages)
        if (!layout_rows(blueprint, page, error) ||
            !(page->sheet = book_add_sheet(blueprint->book, page->name, error)) ||
            !sheet_load(page->sheet, error))
            return false;
    EACH (Figure, figure, blueprint->figures) {
        g_autofree char *name = names_unused(blueprint->book, figure->field.name);
        figure->defined_name = arena_strdup(&blueprint->arena, name);
        define_figure(blueprint, figure);
    }
    return true;
}

static bool each_table(Blueprint *blueprint, bool (*work)(Blueprint *, SpecTable *, GError **),
                       GError **error)
{
    EACH (SpecSheet, page, blueprint->pages)
        EACH (SpecTable, table, page->tables)
            if (!work(blueprint, table, error))
                return fail_at(error, "table '%s'", table->name);
    return true;
}

/* Types may have changed how lines roll up. */
static bool complete_statement(Blueprint *blueprint, SpecTable *table, GError **error)
{
    if (!table->rolled)
        return true;
    rollup_settle(table);
    return statement_write(blueprint, table, error);
}

static bool complete_table(Blueprint *blueprint, SpecTable *table, GError **error)
{
    if (table->timeline)
        return complete_statement(blueprint, table, error);
    EACH (SpecColumn, column, table->columns)
        if (column->may_be_codes && table->count > 1 &&
            !json_is_false(json_object_get(table->spec, "totals")))
            blueprint_note(
                blueprint,
                "'%s' could hold codes, so it has no total; give it a type if they are amounts",
                column->field.name);
    table->is_filtered = wants_filter(table);
    return !table->has_totals || write_totals(blueprint, table, error);
}

static bool sort_table(Blueprint *blueprint, SpecTable *table, GError **error)
{
    if (table->has_other)
        return ranking_write_keys(blueprint, table, error);
    return !table->from || groups_sort(blueprint, table, error);
}

bool write_cells(Blueprint *blueprint, GError **error)
{
    if (!add_sheets(blueprint, error) || !each_table(blueprint, write_table, error) ||
        !write_figures(blueprint, error) || !calc_update(blueprint->book, error) ||
        !each_table(blueprint, guard_divisions, error))
        return false;
    settle_types(blueprint);
    EACH (SpecTable, table, blueprint->tables)
        EACH_LINE (column, table)
            line_settle_by_type(column);
    /* Figures may point at the totals, now that there are some. */
    return each_table(blueprint, complete_table, error) && write_figures(blueprint, error) &&
           calc_update(blueprint->book, error) && each_table(blueprint, sort_table, error) &&
           each_table(blueprint, groups_reconcile, error);
}
