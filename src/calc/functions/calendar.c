/* Dates and times. */
#include "calc/functions/daycount.h"
#include "calc/functions/numeric.h"

#include "base/value/coerce.h"

#define MAX_TIME_PART 32767
#define MAX_MONTHS (12 * 10000)
#define ISO_WEEKS 21

enum { YEAR, MONTH, DAY, HOUR, MINUTE, SECOND };
enum { DATE_PART = 1, TIME_PART = 2 };
enum { SAME_DAY, MONTH_END };

static Date date_at(const Call *call, int index)
{
    return date_from_serial(call_int(call, index), call->date1904);
}

/* The last half second of a day counts as the next. */
static Date rounded_date_at(const Call *call, int index)
{
    TimeOfDay time;
    return date_from_serial(date_split(call_number(call, index), 0, &time), call->date1904);
}

static Value serial_result(const Call *call, int64_t serial)
{
    return number_if(date_is_valid((double)serial, call->date1904), (double)serial);
}

static Value fn_date(Call *call)
{
    double year = floor(call_number(call, 0) + NEARLY_WHOLE);
    double month = floor(call_number(call, 1) + NEARLY_WHOLE);
    double day = floor(call_number(call, 2) + NEARLY_WHOLE);
    if (year < 0 || year > 9999 || fabs(month) > MAX_MONTHS)
        return value_error(ERR_NUM);
    Date first = {(int)year + (year < 1900 ? 1900 : 0), (int)month, 1};
    int64_t start = date_to_serial(first, call->date1904);
    if (start > 0 && !date_is_valid((double)start, call->date1904))
        return value_error(ERR_NUM);
    return serial_result(call, start - 1 + (int64_t)CLAMP(day, -1e9, 1e9));
}

static Value fn_time(Call *call)
{
    double seconds = 0;
    for (int i = 0; i < 3; i++) {
        if (call_number(call, i) > MAX_TIME_PART)
            return value_error(ERR_NUM);
        seconds = seconds * 60 + call_number(call, i);
    }
    return number_if(seconds >= 0, fmod(seconds, SECONDS_PER_DAY) / SECONDS_PER_DAY);
}

static Value fn_part(Call *call)
{
    if (!numbers_are_dates(call, 1))
        return value_error(ERR_NUM);
    TimeOfDay time;
    Date date = date_from_serial(date_split(call_number(call, 0), 0, &time), call->date1904);
    int parts[] = {date.year, date.month, date.day, time.hour, time.minute, time.second};
    return value_number(parts[call->function->variant]);
}

static Value keep_parts(const Call *call, double serial)
{
    int parts = call->function->variant;
    return value_number(parts == DATE_PART   ? floor(serial)
                        : parts == TIME_PART ? serial - floor(serial)
                                             : serial);
}

static Value fn_now(Call *call)
{
    return keep_parts(call, date_now(call->date1904));
}

static Value fn_read_moment(Call *call)
{
    Value text = call_value(call, 0);
    double serial;
    if (text.kind != VALUE_TEXT ||
        !coerce_text_to_moment(text.text, text.length, call->date1904, &serial, NULL))
        return value_error(ERR_VALUE);
    return keep_parts(call, serial);
}

static Value fn_add_months(Call *call)
{
    if (!numbers_are_dates(call, 1) || fabs(call_number(call, 1)) > MAX_MONTHS)
        return value_error(ERR_NUM);
    return serial_result(call,
                         daycount_add_months(date_at(call, 0), call_int(call, 1),
                                             call->function->variant == MONTH_END, call->date1904));
}

/* The weekday that a return type starts its weeks on, or -1. */
static int first_weekday(int type)
{
    if (type == 1 || type == 2)
        return type - 1;
    return type >= 11 && type <= 17 ? (type - 10) % 7 : -1;
}

static int days_into_week(const Call *call, int serial, int first)
{
    return (date_weekday(serial, call->date1904) - first + 7) % 7;
}

static Value fn_weekday(Call *call)
{
    int type = call_int(call, 1), first = first_weekday(type == 3 ? 2 : type);
    if (!numbers_are_dates(call, 1) || first < 0)
        return value_error(ERR_NUM);
    TimeOfDay time;
    int day = date_split(call_number(call, 0), 0, &time);
    return value_number(days_into_week(call, day, first) + (type != 3));
}

static int start_of_year(const Call *call, int serial)
{
    int year = date_from_serial(serial, call->date1904).year;
    return (int)date_to_serial((Date){year, 1, 1}, call->date1904);
}

static Value fn_isoweeknum(Call *call)
{
    if (!numbers_are_dates(call, 1))
        return value_error(ERR_NUM);
    int thursday = call_int(call, 0) - days_into_week(call, call_int(call, 0), 1) + 3;
    int week = (thursday - start_of_year(call, MAX(thursday, 0))) / 7 + 1;
    return value_number(thursday >= 0 ? week : call->date1904 ? 53 : 52);
}

static Value fn_weeknum(Call *call)
{
    int serial = call_int(call, 0), first = first_weekday(call_int(call, 1));
    if (call_int(call, 1) == ISO_WEEKS)
        return fn_isoweeknum(call);
    if (!numbers_are_dates(call, 1) || first < 0)
        return value_error(ERR_NUM);
    int january = start_of_year(call, serial);
    int week = (serial - january + days_into_week(call, january, first) + 7) / 7;
    return value_number(week);
}

static Value fn_days(Call *call)
{
    return number_if(numbers_are_dates(call, 2),
                     floor(call_number(call, 0)) - floor(call_number(call, 1)));
}

static Value fn_days360(Call *call)
{
    if (!numbers_are_dates(call, 2))
        return value_error(ERR_NUM);
    Date start = rounded_date_at(call, 0), end = rounded_date_at(call, 1);
    bool european = call_flag(call, 2);
    if (european ? start.day == 31 : daycount_is_month_end(start))
        start.day = 30;
    if (end.day == 31 && (european || start.day == 30))
        end.day = 30;
    return value_number(daycount_30_day_months(start, end));
}

static Value fn_yearfrac(Call *call)
{
    if (!numbers_are_dates(call, 2) || !basis_is_valid(call_number(call, 2)))
        return value_error(ERR_NUM);
    int a = call_int(call, 0), b = call_int(call, 1);
    return value_number(
        daycount_years((DayCount){call_int(call, 2), call->date1904}, MIN(a, b), MAX(a, b)));
}

static Value fn_datedif(Call *call)
{
    if (!numbers_are_dates(call, 2) || call_int(call, 1) < call_int(call, 0))
        return value_error(ERR_NUM);
    Date start = date_at(call, 0), end = date_at(call, 1);
    int months = (end.year - start.year) * 12 + end.month - start.month - (end.day < start.day);
    int years = months / 12;
    Date last_monthly = {start.year, start.month + months, start.day};
    Date end_in_first_year = {end.year - years, end.month, end.day};
    const struct {
        const char *unit;
        int64_t amount;
    } results[] = {
        {"Y", years},
        {"M", months},
        {"D", call_int(call, 1) - call_int(call, 0)},
        {"YM", months % 12},
        {"MD", call_int(call, 1) - date_to_serial(last_monthly, call->date1904)},
        {"YD", date_to_serial(end_in_first_year, call->date1904) - call_int(call, 0)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(results); i++)
        if (g_ascii_strcasecmp(call_text(call, 2), results[i].unit) == 0)
            return value_number((double)results[i].amount);
    return value_error(ERR_NUM);
}

typedef struct {
    bool works[7]; /* By serial number modulo 7. */
    int per_week;
    Numbers holidays; /* Sorted, distinct, and only those on working days. */
} Schedule;

/* A weekend's number, or seven 0s and 1s from Monday. */
static CellError read_weekend(Call *call, Value weekend, Schedule *schedule)
{
    char resting[] = "0000000";
    if (weekend.kind == VALUE_TEXT) {
        if (weekend.length != 7 || strspn(weekend.text, "01") != 7)
            return ERR_VALUE;
        memcpy(resting, weekend.text, sizeof resting);
    } else {
        int code = (int)CLAMP(call_to_number(call, weekend).number, 0, 99);
        if (code >= 1 && code <= 7)
            resting[(code + 4) % 7] = resting[(code + 5) % 7] = '1';
        else if (code >= 11 && code <= 17)
            resting[(code + 2) % 7] = '1';
        else
            return ERR_NUM;
    }
    for (int serial = 0; serial < 7; serial++) {
        schedule->works[serial] = resting[days_into_week(call, serial, 1)] == '0';
        schedule->per_week += schedule->works[serial];
    }
    return ERR_NONE;
}

/* The table's variant is the place of the holidays, which a weekend may precede. */
static CellError read_schedule(Call *call, Schedule *schedule)
{
    int at = call->function->variant;
    Value weekend = at == 3 && call_given(call, 2) ? call_value(call, 2) : value_number(1);
    Numbers days;
    CellError error = read_weekend(call, weekend, schedule);
    if (!error)
        error = numbers_strict(call, at, at, &days);
    if (error)
        return error;
    numbers_sort(days);
    Numbers kept = {days.values, 0};
    for (size_t i = 0; i < days.count; i++) {
        if (!date_is_valid(days.values[i], call->date1904))
            return ERR_NUM;
        int day = (int)days.values[i];
        if (schedule->works[day % 7] && (kept.count == 0 || kept.values[kept.count - 1] != day))
            kept.values[kept.count++] = day;
    }
    schedule->holidays = kept;
    return ERR_NONE;
}

static int working_days_before(const Schedule *schedule, int serial)
{
    int count = serial / 7 * schedule->per_week;
    for (int day = 0; day < serial % 7; day++)
        count += schedule->works[day];
    return count - (int)numbers_below(schedule->holidays, serial, false);
}

static Value fn_networkdays(Call *call)
{
    Schedule schedule = {0};
    CellError error = numbers_are_dates(call, 2) ? read_schedule(call, &schedule) : ERR_NUM;
    if (error)
        return value_error(error);
    int start = call_int(call, 0), end = call_int(call, 1);
    int count = working_days_before(&schedule, MAX(start, end) + 1) -
                working_days_before(&schedule, MIN(start, end));
    return value_number(start <= end ? count : -count);
}

static Value fn_workday(Call *call)
{
    Schedule schedule = {0};
    CellError error = numbers_are_dates(call, 1) ? read_schedule(call, &schedule) : ERR_NUM;
    if (error || schedule.per_week == 0)
        return value_error(error ? error : ERR_VALUE);
    int start = call_int(call, 0), days = (int)floor(CLAMP(call_number(call, 1), -1e8, 1e8));
    if (days == 0)
        return value_number(start);
    /* Finds the first day by whose end this many working days have passed. */
    int wanted = working_days_before(&schedule, start + (days > 0)) + days + (days < 0);
    int low = 0, high = 1 << 22;
    while (low < high) {
        int middle = (low + high) / 2;
        if (working_days_before(&schedule, middle + 1) < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return serial_result(call, wanted > 0 ? low : -1);
}

#define SERIAL "serial_number:n"

const Function calendar_functions[] = {
    {"DATE", "year:n month:n day:n", fn_date,
     .examples = {{"DATE(2024,3,1)", "45352"},
                  {"DATE(2023,15,0)", "45351"},
                  {"DATE(10000,1,1)", "#NUM!"}}},
    {"TIME", "hour:i minute:i second:i", fn_time, .examples = {{"TIME(30,0,0)", "0.25"}}},
    {"YEAR", SERIAL, fn_part, .variant = YEAR,
     .examples = {{"YEAR(45352)", "2024"}, {"YEAR(-1)", "#NUM!"}}},
    {"MONTH", SERIAL, fn_part, .variant = MONTH, .examples = {{"MONTH(\"2024-03-01\")", "3"}}},
    {"DAY", SERIAL, fn_part, .variant = DAY, .examples = {{"DAY(60)", "29"}}},
    {"HOUR", SERIAL, fn_part, .variant = HOUR, .examples = {{"HOUR(0.75)", "18"}}},
    {"MINUTE", SERIAL, fn_part, .variant = MINUTE, .examples = {{"MINUTE(\"2:45 PM\")", "45"}}},
    {"SECOND", SERIAL, fn_part, .variant = SECOND, .examples = {{"SECOND(\"0:00:18\")", "18"}}},
    {"TODAY", "", fn_now, .flags = FUNCTION_VOLATILE, .variant = DATE_PART,
     .examples = {{"MOD(TODAY(),1)", "0"}}},
    {"NOW", "", fn_now, .flags = FUNCTION_VOLATILE, .variant = DATE_PART | TIME_PART,
     .examples = {{"NOW()>DATE(2020,1,1)", "TRUE"}}},
    {"DATEVALUE", "date_text:v", fn_read_moment, .variant = DATE_PART, .flags = FUNCTION_LOCAL,
     .examples = {{"DATEVALUE(\"1-Mar-2024 6:00\")", "45352"}}},
    {"TIMEVALUE", "time_text:v", fn_read_moment, .variant = TIME_PART, .flags = FUNCTION_LOCAL,
     .examples = {{"TIMEVALUE(\"1-Mar-2024 6:00\")", "0.25"}}},
    {"EDATE", "start_date:N months:I", fn_add_months, .variant = SAME_DAY,
     .examples = {{"EDATE(\"2024-01-31\",1)", "45351"}}},
    {"EOMONTH", "start_date:N months:I", fn_add_months, .variant = MONTH_END,
     .examples = {{"EOMONTH(\"2024-03-15\",-1)", "45351"}}},
    {"WEEKDAY", SERIAL " [return_type:i=1]", fn_weekday,
     .examples = {{"WEEKDAY(45352)", "6"}, {"WEEKDAY(45352,3)", "4"}}},
    {"WEEKNUM", "serial_number:N [return_type:I~1]", fn_weeknum,
     .examples = {{"WEEKNUM(\"2012-03-09\")", "10"}, {"WEEKNUM(\"2012-03-09\",2)", "11"}}},
    {"ISOWEEKNUM", "date:n", fn_isoweeknum, .flags = FUNCTION_NEWER,
     .examples = {{"ISOWEEKNUM(\"2021-01-01\")", "53"}}},
    {"DAYS", "end_date:n start_date:n", fn_days, .flags = FUNCTION_NEWER,
     .examples = {{"DAYS(\"2024-03-01\",\"2024-02-01\")", "29"}}},
    {"DAYS360", "start_date:n end_date:n [method:b]", fn_days360,
     .examples = {{"DAYS360(\"2011-01-30\",\"2011-12-31\")", "330"}}},
    {"YEARFRAC", "start_date:N end_date:N [basis:N]", fn_yearfrac,
     .examples = {{"YEARFRAC(\"2012-01-01\",\"2012-07-30\",1)", "0.57650273224"}}},
    {"DATEDIF", "start_date:n end_date:n unit:t", fn_datedif,
     .examples = {{"DATEDIF(\"2001-06-01\",\"2002-08-15\",\"M\")", "14"},
                  {"DATEDIF(\"2001-06-01\",\"2002-08-15\",\"YD\")", "75"}}},
    {"NETWORKDAYS", "start_date:N end_date:N [holidays:a]", fn_networkdays, .variant = 2,
     .examples = {{"NETWORKDAYS(\"2012-10-01\",\"2013-03-01\",\"2012-11-22\")", "109"}}},
    {"NETWORKDAYS.INTL", "start_date:N end_date:N [weekend:v] [holidays:a]", fn_networkdays,
     .variant = 3,
     .examples = {{"NETWORKDAYS.INTL(\"2024-03-01\",\"2024-03-14\",\"0000111\")", "8"},
                  {"NETWORKDAYS.INTL(\"2024-03-14\",\"2024-03-01\",11)", "-12"}}},
    {"WORKDAY", "start_date:N days:N [holidays:a]", fn_workday, .variant = 2,
     .examples = {{"WORKDAY(45352,1)", "45355"},
                  {"WORKDAY(45355,-1,45352)", "45351"},
                  {"WORKDAY(1,1E+300)", "#NUM!"}}},
    {"WORKDAY.INTL", "start_date:N days:N [weekend:v] [holidays:a]", fn_workday, .variant = 3,
     .examples = {{"WORKDAY.INTL(45352,1,7)", "45354"}}},
    {0},
};
