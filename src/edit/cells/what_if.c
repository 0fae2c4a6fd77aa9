/* Asking a model what if: data tables, which try inputs, and goal seek, which finds one. */
#include "base/cancel.h"
#include "base/value/coerce.h"
#include "book/layout.h"
#include "book/walk.h"
#include "calc/calc.h"
#include "calc/root_finding.h"
#include "edit/arguments.h"
#include "edit/follow/follow.h"
#include "render/measure/measure.h"

#include <math.h>

#define MOST_TRIED_CELLS 20000 /* Each calculates the model once more. */
#define GOAL_TOLERANCE 1e-9    /* Of the goal's size; Excel stops at 0.001 of a unit. */

/* One cell, by its address or its name. */
static bool find_cell(const OperationCall *call, const char *key, Area *out, GError **error)
{
    if (!area_parse(call->sheet, json_get_text(call->arguments, key, ""), out, error) ||
        !sheet_load(out->sheet, error))
        return fail_at(error, "%s", key);
    return range_is_cell(out->range) || fail(error, FAIL_USAGE, "%s must be one cell", key);
}

/* Data tables */

/* Leaves `out` alone when the argument is missing. */
static bool find_input(const OperationCall *call, const char *key, Range table, Address *out,
                       GError **error)
{
    Area input;
    if (!json_object_get(call->arguments, key))
        return true;
    if (!find_cell(call, key, &input, error))
        return false;
    *out = range_corner(input.range);
    return (input.sheet == call->sheet && !range_contains(table, *out)) ||
           fail(error, FAIL_USAGE,
                "%s must be on the table's sheet and outside it, as Excel requires", key);
}

/* The formulas stand in the corner, or along the edge that has no inputs. */
static bool check_formulas(Sheet *sheet, Range body, Address row_input, Address column_input,
                           GError **error)
{
    Range formulas = {
        column_input.row ? body.top - 1 : body.top, row_input.row ? body.left - 1 : body.left,
        column_input.row ? body.top - 1 : body.bottom, row_input.row ? body.left - 1 : body.right};
    EACH_ADDRESS (at, formulas)
        if (!sheet_formula_at(sheet, at))
            return fail(error, FAIL_USAGE,
                        "%s must hold a formula that gives the result to show; set that first",
                        address_name(at).text);
    return true;
}

static bool run_data_table(OperationCall *call, GError **error)
{
    Sheet *sheet = call->sheet;
    Range table;
    Address row_input = {0}, column_input = {0};
    if (!operation_range(call, "range", &table, error) ||
        !find_input(call, "row_input", table, &row_input, error) ||
        !find_input(call, "column_input", table, &column_input, error))
        return false;
    if (address_equal(row_input, column_input))
        return fail(error, FAIL_USAGE,
                    "give row_input, column_input, or two different cells for both");
    if (range_height(table) < 2 || range_width(table) < 2 || range_size(table) > MOST_TRIED_CELLS)
        return fail(error, FAIL_USAGE,
                    "range takes in the top row and the left column of inputs and formulas, and "
                    "has at most %d cells",
                    MOST_TRIED_CELLS);
    Range body = {table.top + 1, table.left + 1, table.bottom, table.right};
    if (!check_formulas(sheet, body, row_input, column_input, error) ||
        !follow_overwrite(sheet, body, SPILLS_STAY_WHOLE, error))
        return false;
    if (sheet_has_merge_in(sheet, body) || sheet_table_overlapping(sheet, body))
        return fail(error, FAIL_REFUSED, "%s has merged cells or is in a table",
                    range_name(body).text);
    EACH_ADDRESS (at, body)
        if (!sheet_set(sheet, at, value_empty(), error))
            return false;
    bool has_both = row_input.row && column_input.row;
    g_autoptr(GString) attributes = g_string_new(NULL);
    g_string_printf(attributes, " dt2D=\"%d\" dtr=\"%d\" r1=\"%s\"", has_both, row_input.row > 0,
                    address_name(row_input.row ? row_input : column_input).text);
    if (has_both)
        g_string_append_printf(attributes, " r2=\"%s\"", address_name(column_input).text);
    sheet_set_formula(
        sheet, range_corner(body),
        &(Formula){
            .text = "", .attributes = attributes->str, .kind = FORMULA_DATA_TABLE, .area = body});
    g_string_append_printf(call->effect, "made %s a data table", range_name(body).text);
    return true;
}

/* Goal seek */

typedef struct {
    Area input, result;
    double goal;
    GError **failure; /* The first, after which nothing more is tried. */
} Search;

static double miss_with(double tried, const void *data)
{
    const Search *search = data;
    Value result = value_empty();
    if (*search->failure || !isfinite(tried) || !keep_going(search->failure) ||
        !sheet_set(search->input.sheet, range_corner(search->input.range), value_number(tried),
                   search->failure) ||
        !calc_get(search->result.sheet, range_corner(search->result.range), &result,
                  search->failure))
        return NAN;
    return result.kind == VALUE_NUMBER ? result.number - search->goal : NAN;
}

/* 0.25 and not 0.24999999999997, when both reach the goal. */
static double roundest(const Search *search, double found, double tolerance)
{
    int magnitude = found == 0 ? 0 : (int)floor(log10(fabs(found)));
    double miss = fabs(miss_with(found, search));
    for (int digits = 0; digits < 12; digits++) {
        double rounded = coerce_round(found, digits - magnitude - 1, ROUND_NEAREST);
        if (fabs(miss_with(rounded, search)) <= fmax(miss, tolerance / 1000))
            return rounded;
    }
    return found;
}

static bool read_search(const OperationCall *call, Search *search, Value *start, GError **error)
{
    if (!find_cell(call, "cell", &search->result, error) ||
        !find_cell(call, "by", &search->input, error))
        return false;
    Address input = range_corner(search->input.range), result = range_corner(search->result.range);
    *start = sheet_value(search->input.sheet, input);
    if (!sheet_formula_at(search->result.sheet, result))
        return fail(error, FAIL_USAGE, "cell must hold a formula, and %s has none",
                    address_name(result).text);
    if (sheet_formula_at(search->input.sheet, input) ||
        (start->kind != VALUE_NUMBER && start->kind != VALUE_EMPTY))
        return fail(error, FAIL_USAGE,
                    "by must hold a typed number, and %s has a formula or text; choose the input "
                    "that it is worked out from",
                    address_name(input).text);
    return follow_overwrite(search->input.sheet, search->input.range, SPILLS_STAY_WHOLE, error);
}

static bool run_goal_seek(OperationCall *call, GError **error)
{
    g_autoptr(GError) failure = NULL;
    Search search = {.goal = json_get_number(call->arguments, "to", 0), .failure = &failure};
    Value start = value_empty();
    if (!read_search(call, &search, &start, error))
        return false;
    Sheet *sheet = search.input.sheet;
    Address input = range_corner(search.input.range), result = range_corner(search.result.range);
    g_autofree char *before = measure_cell_text(sheet, input);
    double guess = start.kind == VALUE_NUMBER ? start.number : 0, miss = miss_with(guess, &search);
    double size = fmax(fabs(search.goal), isfinite(miss) ? fabs(miss + search.goal) : 0);
    double tolerance = GOAL_TOLERANCE * (size > 0 ? size : 1);
    double found = root_near(miss_with, &search, guess, tolerance);
    if (!isnan(found))
        miss_with(roundest(&search, found, tolerance), &search);
    if (isnan(found) || failure) {
        sheet_set(sheet, input, start, NULL);
        if (!failure)
            return fail(error, FAIL_REFUSED,
                        "no value of %s was found that brings %s to %.12g; it may not depend on "
                        "that cell, jump past the goal, or never reach it",
                        address_name(input).text, address_name(result).text, search.goal);
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    g_autofree char *reached = measure_cell_text(search.result.sheet, result);
    g_string_append_printf(call->effect, "set %s to %.12g (it was %s), which brings %s to %s",
                           address_name(input).text, sheet_value(sheet, input).number,
                           *before ? before : "empty", address_name(result).text, reached);
    return true;
}

static const Param data_table_params[] = {
    {"range", PARAM_TEXT,
     "With its top row and left column, which hold the values to try. The result's formula is in "
     "the corner; with one input, formulas run along the other edge",
     true},
    {"row_input", PARAM_TEXT, "The cell that takes each value of the top row"},
    {"column_input", PARAM_TEXT, "The cell that takes each value of the left column"},
    {0},
};

static const Param goal_seek_params[] = {
    {"cell", PARAM_TEXT, "A formula's cell, by address or name", true},
    {"to", PARAM_NUMBER, "The result that it is to give", true},
    {"by", PARAM_TEXT, "The typed number to change; the search starts from it", true},
    {0},
};

const Operation what_if_operations[] = {
    {"data_table", "Make a sensitivity table: Excel's data table, which stays live", true,
     data_table_params, "{\"op\":\"data_table\",\"range\":\"C1:D4\",\"row_input\":\"B9\"}",
     run_data_table},
    {"goal_seek", "Change one input until a formula gives the wanted result", true,
     goal_seek_params, "{\"op\":\"goal_seek\",\"cell\":\"D2\",\"to\":100,\"by\":\"B2\"}",
     run_goal_seek},
    {0},
};
