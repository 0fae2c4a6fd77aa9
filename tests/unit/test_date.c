#include "unit.h"

#include "base/format/format.h"
#include "base/value/date.h"

TEST(agrees_with_glib_on_the_calendar)
{
    GDate day = {0};
    g_date_set_dmy(&day, 1, 3, 1900);
    for (int serial = 61; date_is_valid(serial, false); serial += 13, g_date_add_days(&day, 13)) {
        Date date = date_from_serial(serial, false);
        assert_int_equal(date.year, g_date_get_year(&day));
        assert_int_equal(date.month, g_date_get_month(&day));
        assert_int_equal(date.day, g_date_get_day(&day));
        assert_int_equal(date_weekday(serial, false), g_date_get_weekday(&day) % 7);
        assert_int_equal(date_to_serial(date, false), serial);
    }
}

TEST(knows_both_date_systems)
{
    assert_int_equal(date_to_serial((Date){1900, 1, 1}, false), 1);
    assert_int_equal(date_to_serial((Date){1900, 2, 29}, false), 60);
    assert_int_equal(date_to_serial((Date){1904, 1, 1}, true), 0);
    assert_int_equal(date_to_serial((Date){2023, 15, 1}, false), 45352);
    assert_int_equal(date_weekday(0, true), 5);
}

static void check_round_trip(const char *text, FormatKind kind, double expected)
{
    double serial;
    char written[DATE_ISO_SIZE];
    assert_true(date_parse_iso(text, false, &serial));
    assert_true(G_APPROX_VALUE(serial, expected, 1e-9));
    assert_non_null(format_write_iso(written, serial, kind, false));
    assert_string_equal(written, text);
}

TEST(reads_and_writes_iso_8601)
{
    check_round_trip("2024-03-01", FORMAT_DATE, 45352);
    check_round_trip("2024-03-01T12:00:00", FORMAT_DATE, 45352.5);
    check_round_trip("2024-03-01T00:00:00", FORMAT_TIME, 45352);
    check_round_trip("00:00:01.250", FORMAT_TIME, 1.25 / SECONDS_PER_DAY);
    check_round_trip("PT36H", FORMAT_DURATION, 1.5);
    check_round_trip("-PT1M30S", FORMAT_DURATION, -90.0 / SECONDS_PER_DAY);
    check_round_trip("PT0S", FORMAT_DURATION, 0);
}

TEST(refuses_what_is_no_date)
{
    const char *texts[] = {"",  "2023-02-29", "1850-01-01", "2024-3-1", "25:00", "2024-03-01x",
                           "P", "PT",         "P1M",        "PT5",      "2024"};
    double serial;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_false(date_parse_iso(texts[i], false, &serial));
    assert_true(date_parse_iso("2024-03-01 06:00+01:00", false, &serial));
    char written[DATE_ISO_SIZE];
    assert_null(date_write_iso(written, -1, ISO_DATE, false));
    assert_null(date_write_iso(written, 1e300, ISO_DURATION, false));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_glib_on_the_calendar),
        cmocka_unit_test(knows_both_date_systems),
        cmocka_unit_test(reads_and_writes_iso_8601),
        cmocka_unit_test(refuses_what_is_no_date),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
