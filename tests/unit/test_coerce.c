#include "unit.h"

#include "base/value/coerce.h"
#include "base/value/number.h"

TEST(reads_numbers_dates_and_times)
{
    static const struct {
        const char *text;
        double number;
    } cases[] = {
        {" 1,234.5 ", 1234.5},
        {"(5)", -5},
        {"2024年1月5日", 45296},
        {"2024년 1월 5일 12:00", 45296.5},
        {"2024年1月", 45292},
        {"-$3", -3},
        {"$-3", -3},
        {"12%", 0.12},
        {".05", 0.05},
        {"1e3", 1000},
        {"1 1/2", 1.5},
        {"5 €", 5},
        {"1234567890123456789", 1234567890123450000.0},
        {"3/1/2024", 45352},
        {"3-1-24", 45352},
        {"2024/03/01", 45352},
        {"1-Mar-24", 45352},
        {"March 1, 2024", 45352},
        {"1March2024", 45352},
        {"Mar 2024", 45352},
        {"3/2024", 45352},
        {"2024-03", 45352},
        {"3/1/2024 6:00 PM", 45352.75},
        {"1 Mar 2024 6 am", 45352.25},
        {"12:00 AM", 0},
        {"36:00", 1.5},
        {"1/1/30", 10959},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        double number = -1;
        coerce_text_to_number(cases[i].text, strlen(cases[i].text), false, &number);
        assert_true(number == cases[i].number);
    }
}

TEST(leaves_other_text_alone)
{
    const char *texts[] = {"",          " ",        "-",     ".",  "1,2",      "1 2",
                           "0x10",      "inf",      "1e999", "1e", "TRUE",     "13/13/2024",
                           "2/30/2024", "13:00 PM", "March", "(5", "1.2.2024", "5日",
                           "3月",       "2024年",   "1年2月"};
    double number;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_false(coerce_text_to_number(texts[i], strlen(texts[i]), false, &number));
}

static void check_text(double number, const char *expected)
{
    char text[NUMBER_TEXT_SIZE];
    coerce_number_to_text(text, number);
    assert_string_equal(text, expected);
}

TEST(writes_15_digits)
{
    check_text(-0.0, "0");
    check_text(0.1 + 0.2, "0.3");
    check_text(-2.0 / 3, "-0.666666666666667");
    check_text(0.9999999999999999, "1");
    check_text(1e19, "10000000000000000000");
    check_text(1e20, "1E+20");
    check_text(1.5e-7, "0.00000015");
    check_text(1e-5 / 3, "3.33333333333333E-06");
}

TEST(rounds_decimal_digits)
{
    assert_true(coerce_round(2.675, 2, ROUND_NEAREST) == 2.68);
    assert_true(coerce_round(-2.5, 0, ROUND_NEAREST) == -3);
    assert_true(coerce_round(999.5, -1, ROUND_NEAREST) == 1000);
    assert_true(coerce_round(0.1 + 0.2, 1, ROUND_AWAY_FROM_ZERO) == 0.3);
    assert_true(coerce_round(0.001, -2, ROUND_AWAY_FROM_ZERO) == 100);
    assert_true(coerce_round(4.35 * 100, 0, ROUND_TOWARD_ZERO) == 435);
}

TEST(orders_values)
{
    const char *sorted[] = {"", " ", "_", "1", "a", "a b", "ab", "a-b", "ac", "é", "F", "z"};
    for (size_t i = 1; i < G_N_ELEMENTS(sorted); i++) {
        assert_true(coerce_compare_text(sorted[i - 1], sorted[i]) < 0);
        assert_true(coerce_compare_text(sorted[i], sorted[i - 1]) > 0);
    }
    assert_int_equal(coerce_compare_text("Été", "éTÉ"), 0);
    assert_int_equal(coerce_compare_numbers(0.1 + 0.2, 0.3), 0);
    assert_int_equal(coerce_compare(value_empty(), value_text("")), 0);
    assert_true(coerce_compare(value_number(9), value_text("1")) < 0);
    assert_true(coerce_compare(value_boolean(false), value_text("z")) > 0);
}

TEST(matches_wildcards)
{
    assert_true(wildcard_match("a*C?", "abcbcé"));
    assert_true(wildcard_match("**", ""));
    assert_true(wildcard_match("~**", "*x"));
    assert_false(wildcard_match("~*", "x"));
    assert_false(wildcard_match("*a", "ab"));
    assert_false(wildcard_match("a?", "a"));
    assert_string_equal(wildcard_search("b*d", "abcde"), "bcde");
    assert_null(wildcard_search("b*x", "abcde"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_numbers_dates_and_times),
        cmocka_unit_test(leaves_other_text_alone),
        cmocka_unit_test(writes_15_digits),
        cmocka_unit_test(rounds_decimal_digits),
        cmocka_unit_test(orders_values),
        cmocka_unit_test(matches_wildcards),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
