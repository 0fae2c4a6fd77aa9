#include "base/value/date.h"

#include "base/value/number.h"

#include <math.h>
#include <string.h>

#define FALSE_LEAP_DAY 60
#define DAYS_BEFORE_1904 1462
#define LAST_SERIAL 2958465 /* 9999-12-31 */

/* The calendar repeats every 400 years. Years start in March here, so that leap days come last. */
#define DAYS_PER_CYCLE 146097
#define DAYS_FROM_YEAR_0 693899 /* From 0000-03-01 to 1899-12-30. */

static int64_t floor_divide(int64_t a, int64_t b)
{
    return a / b - (a % b < 0);
}

bool date_is_valid(double serial, bool date1904)
{
    return serial >= 0 && serial < LAST_SERIAL + 1 - (date1904 ? DAYS_BEFORE_1904 : 0);
}

int64_t date_to_serial(Date date, bool date1904)
{
    int64_t months = (int64_t)date.year * 12 + date.month - 3;
    int64_t year = floor_divide(months, 12), month = months - year * 12;
    int64_t first = year * 365 + floor_divide(year, 4) - floor_divide(year, 100) +
                    floor_divide(year, 400) + (153 * month + 2) / 5 - DAYS_FROM_YEAR_0;
    if (date1904)
        first -= DAYS_BEFORE_1904;
    else if (first <= FALSE_LEAP_DAY)
        first--;
    return first + date.day - 1;
}

Date date_from_serial(int serial, bool date1904)
{
    if (date1904)
        serial += DAYS_BEFORE_1904;
    if (serial <= FALSE_LEAP_DAY)
        return serial <= 31 ? (Date){1900, 1, serial} : (Date){1900, 2, serial - 31};
    int days = serial + DAYS_FROM_YEAR_0, in_cycle = days % DAYS_PER_CYCLE;
    int year = (in_cycle - in_cycle / 1460 + in_cycle / 36524 - in_cycle / 146096) / 365;
    int in_year = in_cycle - (365 * year + year / 4 - year / 100);
    int month = (5 * in_year + 2) / 153;
    return (Date){days / DAYS_PER_CYCLE * 400 + year + (month >= 10), (month + 2) % 12 + 1,
                  in_year - (153 * month + 2) / 5 + 1};
}

int date_split(double serial, int second_decimals, TimeOfDay *time)
{
    static const int ticks_per_second[] = {1, 10, 100, 1000};
    int rate = ticks_per_second[second_decimals], day = (int)serial;
    /* The nudge rounds up a half that the double holds a shade too low. */
    int ticks = (int)floor((serial - day) * SECONDS_PER_DAY * rate + 0.50001);
    int seconds = ticks / rate;
    *time = (TimeOfDay){seconds / 3600 % 24, seconds / 60 % 60, seconds % 60,
                        ticks % rate * (1000 / rate)};
    return day + seconds / SECONDS_PER_DAY;
}

int date_weekday(int serial, bool date1904)
{
    return (serial + (date1904 ? 5 : 6)) % 7;
}

bool date_is_leap_year(int year)
{
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

int date_days_in_month(int year, int month)
{
    static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return days[month - 1] + (month == 2 && date_is_leap_year(year));
}

bool date_exists(Date date, bool date1904)
{
    if (date.year < (date1904 ? 1904 : 1900) || date.year > 9999 || date.month < 1 ||
        date.month > 12 || date.day < 1)
        return false;
    bool has_false_leap_day = date.year == 1900 && date.month == 2;
    return date.day <= date_days_in_month(date.year, date.month) + has_false_leap_day;
}

const char *date_month_name(int month)
{
    static const char *const names[] = {"January",   "February", "March",    "April",
                                        "May",       "June",     "July",     "August",
                                        "September", "October",  "November", "December"};
    return names[month - 1];
}

const char *date_weekday_name(int weekday)
{
    static const char *const names[] = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                        "Thursday", "Friday", "Saturday"};
    return names[weekday];
}

double date_now(bool date1904)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    Date date;
    g_date_time_get_ymd(now, &date.year, &date.month, &date.day);
    double seconds = g_date_time_get_hour(now) * 3600 + g_date_time_get_minute(now) * 60 +
                     g_date_time_get_seconds(now);
    return (double)date_to_serial(date, date1904) + seconds / SECONDS_PER_DAY;
}

static bool take(const char **at, char wanted)
{
    bool found = **at == wanted;
    *at += found;
    return found;
}

static bool take_digits(const char **at, int count, int *out)
{
    for (*out = 0; count > 0; count--, ++*at) {
        if (!g_ascii_isdigit(**at))
            return false;
        *out = *out * 10 + (**at - '0');
    }
    return true;
}

static bool take_decimal(const char **at, double *out)
{
    size_t length = strspn(*at, "0123456789.");
    *at += length;
    return length > 0 && number_parse(*at - length, length, out);
}

static bool is_time_zone(const char *at)
{
    int part;
    if (!take(&at, '+') && !take(&at, '-'))
        return !*at || strcmp(at, "Z") == 0;
    if (!take_digits(&at, 2, &part))
        return false;
    bool has_minutes = take(&at, ':') || *at;
    return (!has_minutes || take_digits(&at, 2, &part)) && !*at;
}

static bool parse_time(const char *at, double *days)
{
    int hour, minute;
    double second = 0;
    if (!take_digits(&at, 2, &hour) || !take(&at, ':') || !take_digits(&at, 2, &minute))
        return false;
    if (take(&at, ':') && !take_decimal(&at, &second))
        return false;
    *days = (hour * 3600 + minute * 60 + second) / SECONDS_PER_DAY;
    return *days <= 1 && minute < 60 && second < 61 && is_time_zone(at);
}

static bool parse_duration(const char *at, double *days)
{
    static const char units[] = "DHMS";
    static const int unit_seconds[] = {SECONDS_PER_DAY, 3600, 60, 1};
    bool negative = take(&at, '-'), in_time = false;
    double seconds = 0, amount;
    if (!take(&at, 'P'))
        return false;
    for (const char *unit = units; *at || unit == units; unit++, at++) {
        in_time = in_time || take(&at, 'T');
        unit = take_decimal(&at, &amount) && *at ? strchr(unit, *at) : NULL;
        if (!unit || in_time == (*unit == 'D'))
            return false;
        seconds += amount * unit_seconds[unit - units];
    }
    *days = (negative ? -seconds : seconds) / SECONDS_PER_DAY;
    return isfinite(seconds);
}

bool date_parse_iso(const char *text, bool date1904, double *serial)
{
    const char *at = text;
    Date date;
    if (!take_digits(&at, 4, &date.year) || !take(&at, '-'))
        return parse_duration(text, serial) || parse_time(text + (*text == 'T'), serial);
    if (!take_digits(&at, 2, &date.month) || !take(&at, '-') || !take_digits(&at, 2, &date.day))
        return false;
    double time = 0;
    if (!(take(&at, 'T') || take(&at, ' ') ? parse_time(at, &time) : is_time_zone(at)))
        return false;
    /* Writers put a bare time on one of these days. */
    bool is_day_0 = date.year == 1899 && date.month == 12 && (date.day == 30 || date.day == 31);
    if (!is_day_0 && !date_exists(date, date1904))
        return false;
    *serial = (is_day_0 ? 0 : (double)date_to_serial(date, date1904)) + time;
    return true;
}

static char *write_pair(char *out, int number)
{
    out[0] = (char)('0' + number / 10);
    out[1] = (char)('0' + number % 10);
    return out + 2;
}

static char *write_milliseconds(char *out, int milliseconds)
{
    if (!milliseconds)
        return out;
    out[0] = '.';
    out[1] = (char)('0' + milliseconds / 100);
    return write_pair(out + 2, milliseconds % 100);
}

static char *write_date(char *out, Date date)
{
    if (date.day == 0)
        date = (Date){1899, 12, 31};
    out = write_pair(write_pair(out, date.year / 100), date.year % 100);
    *out++ = '-';
    out = write_pair(out, date.month);
    *out++ = '-';
    return write_pair(out, date.day);
}

static char *write_time(char *out, TimeOfDay time)
{
    out = write_pair(out, time.hour);
    *out++ = ':';
    out = write_pair(out, time.minute);
    *out++ = ':';
    return write_milliseconds(write_pair(out, time.second), time.millisecond);
}

static char *write_duration(char *out, int days, TimeOfDay time)
{
    int hours = days * 24 + time.hour;
    if (hours)
        out = g_stpcpy(integer_write(out, hours), "H");
    if (time.minute)
        out = g_stpcpy(integer_write(out, time.minute), "M");
    if (time.second || time.millisecond || (!hours && !time.minute))
        out = g_stpcpy(write_milliseconds(integer_write(out, time.second), time.millisecond), "S");
    return out;
}

char *date_write_iso(char *out, double serial, IsoForm form, bool date1904)
{
    if (!date_is_valid(form == ISO_DURATION ? fabs(serial) : serial, date1904))
        return NULL;
    TimeOfDay time;
    int day = date_split(fabs(serial), 3, &time);
    if (form == ISO_DURATION)
        return write_duration(g_stpcpy(out, serial < 0 ? "-PT" : "PT"), day, time);
    if (!date_is_valid(day, date1904))
        return NULL;
    if (form != ISO_TIME)
        out = write_date(out, date_from_serial(day, date1904));
    if (form == ISO_DATE_TIME)
        *out++ = 'T';
    if (form != ISO_DATE)
        out = write_time(out, time);
    *out = '\0';
    return out;
}
