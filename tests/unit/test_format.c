#include "unit.h"

#include "base/format/format.h"
#include "base/value/date.h"

#define AFTERNOON 45352.604224537 /* Friday 2024-03-01 14:30:05 */

static void check_shown(const char *code, Value value, int width, const char *expected)
{
    g_autoptr(Format) format = format_new(code);
    g_autoptr(GString) out = g_string_new(NULL);
    assert_null(format_problem(format));
    bool shown = format_display(out, format, value, false, width, NULL);
    assert_string_equal(shown ? out->str : "####", expected);
}

static void check(const char *code, double number, const char *expected)
{
    check_shown(code, value_number(number), GENERAL_WIDTH, expected);
}

TEST(places_digits)
{
    check("0.00", 2.675, "2.68");
    check("0", -0.3, "0");
    check("#", 0, "");
    check("#.##", 0.5, ".5");
    check(".00", 12.5, "12.50");
    check("#.##", 3, "3.");
    check("??0.0?", 5.5, "  5.5 ");
    check("#,##0.00", -1234567.891, "-1,234,567.89");
    check("0,000", 5, "0,005");
    check("#,##0.0,,\" M\"", 12345678, "12.3 M");
    check("0.0%", 0.9996, "100.0%");
    check("(000) 000-0000", 5551234567, "(555) 123-4567");
    check("$0", -5, "-$5");
    check("[$€-407] 0", 5, "€ 5");
    check("0", 1.2345678901234567e20, "123456789012346000000");
}

TEST(shows_powers_and_fractions)
{
    check("0.00E+00", 9999, "1.00E+04");
    check("0.0e-0", 0.00123, "1.2e-3");
    check("0.00E+00", 0, "0.00E+00");
    check("##0.0E+0", 12345, "12.3E+3");
    check("##0.0E+0", 0.00012, "120.0E-6");
    check("# ?/?", -1.25, "-1 1/4");
    check("# ?/?", 0.5, " 1/2");
    check("# ?/?", 2.999, "3    ");
    check("# ?\?/??", 3.14159, "3  1/7 ");
    check("?/?", 1.5, "3/2");
    check("?/8", -0.004, "0/8");
    check("0 0/0", 2, "2 0/1");
    check("# ?/10", 1.5, "1 5/10");
}

TEST(spells_east_asian_numerals)
{
    check("[DBNum1][$-804]General", 100010020, "一亿〇一万〇二十");
    check("[DBNum2]General元", 105.25, "壹佰零伍.贰伍元");
    check("[DBNum2]", 12, "壹拾贰");
    check("[DBNum2]0角0分", 25, "贰角伍分");
    check("[DBNum2][$-404]General", 20000, "貳萬");
    check("[DBNum1][$-411]General", 1101, "千百一");
    check("[DBNum1]yyyy年m月d日", 45651, "二〇二四年十二月二十五日");
    check("[DBNum3]0", 12, "１２");
}

TEST(chooses_sections)
{
    check_shown("0;0;0;s.000", value_text("a"), GENERAL_WIDTH, "s000");
    check("0;(0);\"nil\"", -5, "(5)");
    check("0;(0);\"nil\"", 0, "nil");
    check("0;", -5, "");
    check(";;;", 5, "");
    check("[>=1000]0.0,\"k\";0", 1500, "1.5k");
    check("[>=1000]0.0,\"k\";0", -5, "-5");
    check("[<0]\"owes \"0;0", -5, "owes 5");
    check(format_builtin_code(44), 0, " $-   ");
    check("@", 1.5, "1.5");
    check_shown("0;0;0;\"<\"@\">\"", value_text("a"), GENERAL_WIDTH, "<a>");
    check_shown("0.0", value_boolean(true), GENERAL_WIDTH, "TRUE");
}

TEST(fits_general_to_a_width)
{
    check("General", 1.0 / 3, "0.333333333");
    check("General", 123456789012, "1.23457E+11");
    check("General", 0.00001, "0.00001");
    check("General", 0.0000123456, "1.23456E-05");
    check("General\" kg\"", -2.5, "-2.5 kg");
    check_shown("General", value_number(1234.567), 6, "1234.6");
    check_shown("General", value_number(1234567), 5, "1E+06");
    check_shown("General", value_number(1234567), 4, "####");
}

TEST(shows_dates_and_times)
{
    check("dddd, mmmm d, yyyy", AFTERNOON, "Friday, March 1, 2024");
    check("ddd dd.mm.yy hh:mm:ss", AFTERNOON, "Fri 01.03.24 14:30:05");
    check("h:mm AM/PM mmmmm a/p", AFTERNOON, "2:30 PM M p");
    check("[$-40C]dddd d mmmm", AFTERNOON, "vendredi 1 mars");
    check("[$-ja-JP]ggge\"年\"m\"月\"", AFTERNOON, "令和6年3月");
    check("[$-F800]dd/mm", AFTERNOON, "Friday, March 1, 2024");
    check("[h]:mm", 1.5, "36:00");
    check("mm:ss.00", 61.239 / SECONDS_PER_DAY, "01:01.24");
    check("m/d/yyyy", 0, "1/0/1900");
    check("m/d/yyyy", 60, "2/29/1900");
    check("m/d/yyyy", -1, "####");
    check("m/d/yyyy", 1e10, "####");
}

TEST(gives_colour_and_fill)
{
    g_autoptr(Format) format = format_new("0;[Red]$*-0");
    g_autoptr(GString) out = g_string_new(NULL);
    FormatLook look;
    assert_true(format_display(out, format, value_number(-5), false, 8, &look));
    assert_string_equal(out->str, "$5");
    assert_int_equal(look.color, 0xFF0000);
    assert_int_equal(look.fill, '-');
    assert_int_equal(look.fill_at, 1);
}

TEST(classifies_codes)
{
    assert_int_equal(format_code_kind(NULL), FORMAT_GENERAL);
    assert_int_equal(format_code_kind("@"), FORMAT_TEXT);
    assert_int_equal(format_code_kind("0.0\" days\";[Red]0"), FORMAT_NUMERIC);
    assert_int_equal(format_code_kind("0%"), FORMAT_PERCENT);
    assert_int_equal(format_code_kind("[$-409]mmm\\-yy;@"), FORMAT_DATE);
    assert_int_equal(format_code_kind(format_builtin_code(57)), FORMAT_DATE);
    assert_int_equal(format_code_kind(format_builtin_code(22)), FORMAT_DATE_TIME);
    assert_int_equal(format_code_kind("mm:ss"), FORMAT_TIME);
    assert_int_equal(format_code_kind("[mm]:ss"), FORMAT_DURATION);
}

TEST(explains_codes_that_excel_refuses)
{
    const char *codes[] = {"0 days", "[Red", "[Pink]0", "0;0;0;0;0", "0\\", "[>x]0", "@0", "\xff"};
    for (size_t i = 0; i < G_N_ELEMENTS(codes); i++) {
        g_autoptr(Format) format = format_new(codes[i]);
        g_autoptr(GString) out = g_string_new(NULL);
        assert_non_null(format_problem(format));
        assert_true(format_append(out, format, value_number(1.5), false));
        assert_string_equal(out->str, "1.5");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(places_digits),
        cmocka_unit_test(shows_powers_and_fractions),
        cmocka_unit_test(spells_east_asian_numerals),
        cmocka_unit_test(chooses_sections),
        cmocka_unit_test(fits_general_to_a_width),
        cmocka_unit_test(shows_dates_and_times),
        cmocka_unit_test(gives_colour_and_fill),
        cmocka_unit_test(classifies_codes),
        cmocka_unit_test(explains_codes_that_excel_refuses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
