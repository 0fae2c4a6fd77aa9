/* What a build tells its caller: where things landed, what they come to, and how to prove it. */
#include "spec/statement.h"

#include "base/text.h"
#include "base/value/coerce.h"
#include "book/walk.h"
#include "calc/calc.h"
#include "formula/rewrite.h"
#include "render/measure/measure.h"
#include "spec/pivots.h"

#include <math.h>

/* A model reads all of this, and copies the expectations. */
#define MOST_REPORTED_COLUMNS 40
#define MOST_REPORTED_LINES 60
#define MOST_REPORTED_FORMULAS 30
#define FORMULA_CHARACTERS 200
#define MOST_EXPECTATIONS 6
#define PINNED_DIGITS 11 /* Sums agree this far on every machine. */
#define PINNED_DECIMALS 4

static json_t *shown(Sheet *sheet, Address at)
{
    return json_take_text(measure_cell_text(sheet, at));
}

static json_t *report_table(const SpecTable *table)
{
    Sheet *sheet = table->page->sheet;
    g_autoptr(GString) columns = g_string_new(NULL);
    g_autoptr(json_t) totals = json_object();
    json_t *first = json_array();
    for (int i = 0; i < MIN(table_width(table), MOST_REPORTED_COLUMNS); i++) {
        const SpecColumn *column = table_column(table, i);
        g_string_append_printf(columns, "%s%s %s", i ? ", " : "", column_name(column->index).text,
                               column->field.name);
        g_autofree char *text =
            measure_cell_text(sheet, (Address){table->header_row + 1, column->index});
        json_array_append_new(first, json_short_text(text, 30));
        Address total = {table_total_row(table), column->index};
        if (column->total)
            json_object_set_new(totals, address_name(total).text, shown(sheet, total));
    }
    return json_pack("{ss so ss so sO*}", "columns", columns->str, "rows",
                     json_sprintf("%d:%d", table->header_row + 1, table->header_row + table->count),
                     "name", table->name, "first_row", first, "totals",
                     json_object_size(totals) ? totals : NULL);
}

/* One cell of each distinct formula: {"D4": "=B4*C4 gives $25.00"}. */
static json_t *report_formulas(Sheet *sheet)
{
    json_t *formulas = json_object();
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) patterns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH_FORMULA_CELL (cell, at, sheet, WHOLE_SHEET) {
        const Formula *formula = cell_formula(sheet, cell);
        if (!g_hash_table_add(met, (void *)formula) ||
            !g_hash_table_add(patterns, formula_pattern(formula->text, formula->origin)) ||
            g_hash_table_size(patterns) > MOST_REPORTED_FORMULAS)
            continue;
        g_autofree char *typed = formula_typed_form(formula->text);
        g_autofree char *text = text_shorten(typed, FORMULA_CHARACTERS);
        g_autofree char *result = measure_cell_text(sheet, formula->origin);
        json_object_set_new(formulas, address_name(formula->origin).text,
                            json_sprintf("=%s gives %s", text, *result ? result : "\"\""));
    }
    if (g_hash_table_size(patterns) > MOST_REPORTED_FORMULAS)
        json_object_set_new(formulas, "more",
                            json_integer(g_hash_table_size(patterns) - MOST_REPORTED_FORMULAS));
    return formulas;
}

/* Each line's row, with its first and last figure. */
static json_t *report_statement(const SpecTable *table)
{
    Sheet *sheet = table->page->sheet;
    json_t *lines = json_array();
    EACH (const SpecColumn, column, table->columns) {
        g_autofree char *first = measure_cell_text(sheet, table_address(table, column, 0));
        g_autofree char *last =
            measure_cell_text(sheet, table_address(table, column, table->count - 1));
        if (column->index <= MOST_REPORTED_LINES)
            json_array_append_new(lines,
                                  json_sprintf("%d %s: %s … %s", column->row, column->field.name,
                                               g_strstrip(first), g_strstrip(last)));
    }
    Range cells = table_cells(table);
    return json_pack(
        "{sssoso}", "name", table->name, "columns",
        json_sprintf("%s:%s", column_name(cells.left).text, column_name(cells.right).text), "lines",
        lines);
}

json_t *report_page(const SpecSheet *page)
{
    /* A statement's lines say more in fewer words. */
    g_autoptr(json_t) formulas = page_statement(page) ? NULL : report_formulas(page->sheet);
    g_autoptr(json_t) tables = json_array();
    g_autoptr(json_t) figures = json_object();
    EACH (SpecTable, table, page->tables)
        json_array_append_new(tables, (table->timeline ? report_statement : report_table)(table));
    EACH (Figure, figure, page->figures)
        if (figure->kind != FIGURE_DETAIL || figure->field.formula)
            json_object_set_new(figures, figure->defined_name,
                                shown(page->sheet, figure_cell(figure)));
    return json_pack("{ss sO* sO* sO* sO*}", "name", page->name, "tables",
                     json_array_size(tables) ? tables : NULL, "names",
                     json_object_size(figures) ? figures : NULL, "formulas",
                     json_object_size(formulas) ? formulas : NULL,
                     page_has_pivots(page) ? "objects" : "charts",
                     json_array_size(page->effects) ? page->effects : NULL);
}

/* Expectations */

static const char *applied(Blueprint *blueprint, const char *function, const char *sheet,
                           Range cells)
{
    g_autofree char *quoted = sheet_name_quote(sheet);
    return blueprint_text(blueprint, "%s(%s!%s)", function, quoted, range_name(cells).text);
}

/* That the table has all of its rows, and for a summary that it adds up to its data. */
static const char *table_expectation(Blueprint *blueprint, const SpecTable *table)
{
    EACH (SpecColumn, column, table->columns) {
        const SpecColumn *summed =
            table->is_limited || column->is_slice ? NULL : column->traits.summed;
        if (summed)
            return blueprint_text(
                blueprint, "ABS(%s-%s)<0.01",
                applied(blueprint, "SUM", table->sheet_name, column_cells(table, column)),
                applied(blueprint, "SUM", table->from->sheet_name,
                        column_cells(table->from, summed)));
    }
    const SpecColumn *first = table_column(table, 0);
    int given = 0;
    for (int row = 0; row < table->count; row++)
        given += first->field.formula || (first->values && !value_is_blank(first->values[row]));
    return given ? blueprint_text(
                       blueprint, "%s=%d",
                       applied(blueprint, "COUNTA", table->sheet_name, column_cells(table, first)),
                       given)
                 : NULL;
}

static bool is_volatile(Book *book)
{
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    EACH_SHEET (sheet, book)
        EACH_FORMULA_CELL (cell, at, sheet, WHOLE_SHEET) {
            const Formula *formula = cell_formula(sheet, cell);
            if (g_hash_table_add(met, (void *)formula) &&
                formula_uses(formula->text, "RAND RANDBETWEEN _xlfn.RANDARRAY NOW TODAY"))
                return true;
        }
    return false;
}

/* That all of a sheet's numbers are the ones which the answer reports on. */
static const char *sheet_expectation(Blueprint *blueprint, const Sheet *sheet)
{
    const char *sum = applied(blueprint, "SUM", sheet->name,
                              (Range){1, 1, MAX(sheet->row_count, 1), MAX(sheet->column_count, 1)});
    Value value = calc_figure(book_sheet_at(blueprint->book, 0), (Address){1, 1}, sum);
    if (value.kind != VALUE_NUMBER || value.number == 0)
        return NULL;
    int decimals = MIN(PINNED_DIGITS - 1 - (int)log10(fabs(value.number)), PINNED_DECIMALS);
    const char *rounded = blueprint_text(blueprint, "ROUND(%s,%d)", sum, decimals);
    g_autofree char *number =
        value_to_string(value_number(coerce_round(value.number, decimals, ROUND_NEAREST)));
    return blueprint_text(blueprint, "%s=%s", rounded, number);
}

json_t *report_expectations(Blueprint *blueprint)
{
    Book *book = blueprint->book;
    json_t *list = json_array();
    bool can_pin = !is_volatile(book);
    for (int i = 0; can_pin && i < book_sheet_count(book); i++)
        json_array_append_new(list,
                              json_string(sheet_expectation(blueprint, book_sheet_at(book, i))));
    size_t most = json_array_size(list) + MOST_EXPECTATIONS;
    EACH (SpecTable, table, blueprint->tables) {
        const char *formula = table->page && json_array_size(list) < most
                                  ? table_expectation(blueprint, table)
                                  : NULL;
        /* Operations may have moved or changed the table on purpose. */
        if (formula && value_is_true(calc_figure(book_sheet_at(book, 0), (Address){1, 1}, formula)))
            json_array_append_new(list, json_string(formula));
    }
    if (!json_array_size(list))
        json_array_append_new(
            list, json_sprintf("%s>0", applied(blueprint, "COUNTA", book_sheet_at(book, 0)->name,
                                               (Range){1, 1, 1, 1})));
    return list;
}
