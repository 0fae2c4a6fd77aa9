/* Runs the examples of the function tables, and gives the functions extreme arguments. */
#include "unit.h"

#include "base/value/number.h"
#include "calc/calc.h"
#include "calc/function.h"

#include <math.h>

#define EXTREME_TRIALS 60

static const Address corner = {1, 1};

static int open_sheet(void **state)
{
    *state = book_add_sheet(book_new(), "Sheet1", NULL);
    return *state ? 0 : 1;
}

static int close_sheet(void **state)
{
    book_free(((Sheet *)*state)->book);
    return 0;
}

static bool matches(Value value, const char *expected)
{
    double number;
    if (value.kind == VALUE_NUMBER)
        return number_parse(expected, strlen(expected), &number) &&
               fabs(value.number - number) <= 1e-9 * fabs(number) + 1e-15;
    g_autofree char *text = value_to_string(value);
    return strcmp(text, expected) == 0;
}

static Value outcome_at(const Outcome *outcome, int row, int column)
{
    Range range = outcome->range;
    return outcome->sheet
               ? sheet_value(outcome->sheet, (Address){range.top + row, range.left + column})
               : outcome->values[row * outcome->columns + column];
}

static bool outcome_matches(const Outcome *outcome, const char *expected)
{
    int height = outcome->sheet ? range_height(outcome->range) : outcome->rows;
    int width = outcome->sheet ? range_width(outcome->range) : outcome->columns;
    if (height * width == 1 && matches(outcome_at(outcome, 0, 0), expected))
        return true;
    if (*expected != '{')
        return false;
    g_autofree char *inside = g_strndup(expected + 1, strlen(expected) - 2);
    g_auto(GStrv) rows = g_strsplit(inside, ";", -1);
    bool same = (int)g_strv_length(rows) == height;
    for (int row = 0; same && row < height; row++) {
        g_auto(GStrv) cells = g_strsplit(rows[row], ",", -1);
        same = (int)g_strv_length(cells) == width;
        for (int column = 0; same && column < width; column++)
            same = matches(outcome_at(outcome, row, column), cells[column]);
    }
    return same;
}

static bool example_holds(Sheet *sheet, const Example *example)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Expression) expression = expression_new(sheet, corner, example->formula, &error);
    Outcome outcome;
    if (!expression || !expression_evaluate(expression, corner, &outcome, &error)) {
        print_error("%s: %s\n", example->formula, error->message);
        return false;
    }
    if (outcome_matches(&outcome, example->result))
        return true;
    g_autofree char *first = value_to_string(outcome_at(&outcome, 0, 0));
    print_error("%s starts with %s, but should be %s\n", example->formula, first, example->result);
    return false;
}

static void examples_hold(void **state)
{
    int failures = 0;
    for (const Family *family = function_families(); family->title; family++)
        for (const Function *function = family->functions; function->name; function++)
            for (size_t i = 0; i < G_N_ELEMENTS(function->examples); i++)
                if (function->examples[i].formula)
                    failures += !example_holds(*state, &function->examples[i]);
    assert_int_equal(failures, 0);
}

/* Half the arguments are ordinary, so that calls get past the first range check. */
static char *extreme_call(const Function *function, GRand *chance)
{
    static const char *const ordinary[] = {"1", "2", "0.5", "4", "45000", "46000"};
    static const char *const extreme[] = {"0",       "-1",       "1E+9",    "-1E+9",
                                          "1E+15",   "1E+300",   "-1E+300", "1E-300",
                                          "2958465", "\"\"",     "\"é😀\"",  "{1,2,4}",
                                          "TRUE",    "{-9;5;7}", "Z1:Z9",   "REPT(\"9\",32767)"};
    GString *formula = g_string_new(function->name);
    g_auto(GStrv) parameters = g_strsplit(function->signature, " ", -1);
    g_string_append_c(formula, '(');
    for (int i = 0; parameters[i]; i++) {
        const char *argument = g_rand_boolean(chance)
                                   ? ordinary[g_rand_int(chance) % G_N_ELEMENTS(ordinary)]
                                   : extreme[g_rand_int(chance) % G_N_ELEMENTS(extreme)];
        g_string_append_printf(formula, "%s%s", i ? "," : "", argument);
    }
    return g_string_free(g_string_append_c(formula, ')'), false);
}

static void check_extreme_call(Sheet *sheet, const char *formula)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Expression) expression = expression_new(sheet, corner, formula, &error);
    Value value;
    if (!expression || !expression_value(expression, corner, &value, &error))
        assert_non_null(error);
    else if (value.kind == VALUE_NUMBER)
        assert_true(isfinite(value.number));
    else if (value.kind == VALUE_TEXT)
        assert_true(g_utf8_validate(value.text, value.length, NULL) && !value.text[value.length]);
}

static void extreme_arguments_give_values_or_errors(void **state)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    for (const Family *family = function_families(); family->title; family++) {
        for (const Function *function = family->functions; function->name; function++) {
            for (int i = 0; i < EXTREME_TRIALS; i++) {
                g_autofree char *formula = extreme_call(function, chance);
                check_extreme_call(*state, formula);
            }
        }
    }
}

static void set_formula(Sheet *sheet, int row, int column, const char *formula)
{
    assert_true(calc_set_formula(sheet, (Range){row, column, row, column}, formula, NULL));
}

static void check_number(Sheet *sheet, Address at, double expected)
{
    Value value;
    assert_true(calc_get(sheet, at, &value, NULL));
    assert_int_equal(value.kind, VALUE_NUMBER);
    assert_true(value.number == expected);
}

static void a_criterion_may_be_a_formula_for_the_first_record(void **state)
{
    Sheet *sheet = book_add_sheet(((Sheet *)*state)->book, "Records", NULL);
    set_formula(sheet, 1, 1, "\"n\"");
    for (int row = 2; row <= 5; row++)
        set_formula(sheet, row, 1, "ROW()");
    set_formula(sheet, 2, 3, "A2>$D$1");
    set_formula(sheet, 1, 4, "3");
    set_formula(sheet, 1, 5, "DSUM(A:A,\"n\",C1:C2)");
    check_number(sheet, (Address){1, 5}, 9);
    set_formula(sheet, 1, 4, "4");
    check_number(sheet, (Address){1, 5}, 5);
}

static void remembered_results_follow_their_ranges(void **state)
{
    Sheet *sheet = book_add_sheet(((Sheet *)*state)->book, "Remembered", NULL);
    assert_true(calc_set_formula(sheet, (Range){1, 1, 100, 1}, "1", NULL));
    assert_true(calc_set_formula(sheet, (Range){1, 2, 5, 2}, "SUMSQ($A$1:$A$100)", NULL));
    assert_true(calc_set_formula(sheet, (Range){1, 3, 5, 3}, "SUMSQ($A$1:A60)", NULL));
    assert_true(calc_update(sheet->book, NULL));
    check_number(sheet, (Address){5, 2}, 100);
    check_number(sheet, (Address){5, 3}, 64);
    set_formula(sheet, 100, 1, "3");
    check_number(sheet, (Address){5, 2}, 108);
}

static void a_runaway_regular_expression_is_reported(void **state)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Expression) expression =
        expression_new(*state, corner, "REGEXTEST(REPT(\"a\",99)&\"!\",\"^(a+)+$\")", NULL);
    Value value;
    assert_false(expression_value(expression, corner, &value, &error));
    assert_non_null(strstr(error->message, "too long"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(examples_hold),
        cmocka_unit_test(a_runaway_regular_expression_is_reported),
        cmocka_unit_test(remembered_results_follow_their_ranges),
        cmocka_unit_test(a_criterion_may_be_a_formula_for_the_first_record),
        cmocka_unit_test(extreme_arguments_give_values_or_errors),
    };
    return cmocka_run_group_tests(tests, open_sheet, close_sheet);
}
