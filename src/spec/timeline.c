/* A statement's periods: their labels, and the longer periods that they fall into. */
#include "spec/statement.h"

#define MOST_PERIODS 2400 /* Two centuries of months. */
#define FIRST_YEAR 1904   /* Both of Excel's date systems have it. */
#define LAST_YEAR 9999
#define START_FORMS "2026, \"2026 Q1\", \"2026-01\" or \"2026-01-05\""

const char *const PERIOD_NAMES[] = {"day", "week", "month", "quarter", "year", NULL};

static int months_in(PeriodLength length)
{
    return length == EVERY_YEAR ? 12 : length == EVERY_QUARTER ? 3 : 1;
}

/* Moved on by these, a date of the financial year lies in the calendar year that names it. */
static int months_ahead(const Timeline *timeline)
{
    return 12 - timeline->year_end;
}

static Date month_after(Date date, int months)
{
    int index = date.year * 12 + date.month - 1 + months;
    return (Date){.year = index / 12, .month = index % 12 + 1, .day = 1};
}

static Date first_day(const Timeline *timeline, int period)
{
    if (timeline->every >= EVERY_MONTH)
        return month_after(timeline->start, period * months_in(timeline->every));
    int days = period * (timeline->every == EVERY_WEEK ? 7 : 1);
    return date_from_serial((int)date_to_serial(timeline->start, false) + days, false);
}

/* How many of a timeline's periods a longer one has; 0 when that is no whole number. */
static int periods_in(const Timeline *timeline, PeriodLength longer)
{
    if (timeline->every == EVERY_WEEK)
        return longer == EVERY_YEAR ? 52 : longer == EVERY_QUARTER ? 13 : 0;
    return timeline->every == EVERY_DAY ? 0 : months_in(longer) / months_in(timeline->every);
}

/* The label of the period of this length that holds the date. */
static Value dated_label(Blueprint *blueprint, const Timeline *timeline, PeriodLength length,
                         Date date)
{
    Date fiscal = month_after(date, months_ahead(timeline));
    if (length == EVERY_YEAR)
        return value_number(fiscal.year);
    if (length == EVERY_QUARTER)
        return value_text(blueprint_text(blueprint, "%s%d Q%d", months_ahead(timeline) ? "FY" : "",
                                         fiscal.year, (fiscal.month + 2) / 3));
    date.day = length == EVERY_MONTH ? 1 : date.day;
    return value_number((double)date_to_serial(date, blueprint->book->date1904));
}

static Value label_of(Blueprint *blueprint, const Timeline *timeline, PeriodLength length,
                      int period)
{
    if (timeline->is_dated)
        return dated_label(blueprint, timeline, length, first_day(timeline, period));
    int number = timeline->first_number + period;
    int size = length == timeline->every ? 1 : periods_in(timeline, length);
    int longer = (number + size - 1) / size;
    return value_number(longer);
}

/* Reads a year, a quarter, a month or a day, as its first day. */
static bool read_date(const Timeline *timeline, const char *text, Date *out, PeriodLength *length)
{
    g_auto(GStrv) parts = g_regex_split_simple(
        "^(?:FY ?)?(\\d{4})(?:[ -]?Q([1-4])|-(\\d\\d)(?:-(\\d\\d))?)?$", text, G_REGEX_CASELESS, 0);
    int numbers[4] = {0};
    /* The groups stand between two empty pieces. */
    for (guint i = 1; i + 1 < g_strv_length(parts); i++)
        numbers[i - 1] = (int)g_ascii_strtoll(parts[i], NULL, 10);
    int year = numbers[0], quarter = numbers[1], month = numbers[2], day = numbers[3];
    bool has_month = g_strv_length(parts) > 4, has_day = g_strv_length(parts) > 5;
    *length = has_day ? EVERY_DAY : has_month ? EVERY_MONTH : quarter ? EVERY_QUARTER : EVERY_YEAR;
    if (has_month)
        *out = (Date){.year = year, .month = month, .day = has_day ? day : 1};
    else
        *out = month_after((Date){.year = year, .month = 1, .day = 1},
                           MAX(quarter - 1, 0) * 3 - months_ahead(timeline));
    return year >= FIRST_YEAR && date_exists(*out, false);
}

static bool read_start(Timeline *timeline, GError **error)
{
    const json_t *given = json_object_get(timeline->spec, "start");
    g_autofree char *start = given ? json_scalar_text(given) : g_strdup("1");
    PeriodLength length = EVERY_MONTH;
    guint64 number = 0;
    timeline->is_dated = !g_ascii_string_to_unsigned(start, 10, 0, 999, &number, NULL);
    timeline->first_number = (int)number;
    if (timeline->is_dated && !read_date(timeline, start, &timeline->start, &length))
        return fail(error, FAIL_USAGE,
                    "start is '%s'; write it like " START_FORMS ", or as the first period's number",
                    start);
    const char *every = json_get_text(timeline->spec, "every", NULL);
    if (!every && length == EVERY_DAY && timeline->start.day > 1)
        return fail(error, FAIL_USAGE, "say how long a period is, as in \"every\":\"week\"");
    timeline->every =
        every ? (PeriodLength)style_word_index(PERIOD_NAMES, every) : MAX(length, EVERY_MONTH);
    if (!timeline->is_dated)
        return !json_object_get(timeline->spec, "year_end") ||
               fail(error, FAIL_USAGE, "year_end needs a start that is a date");
    Date date = timeline->start;
    /* A month may be named by its last day too. */
    bool names_month = date.day == 1 || (timeline->every == EVERY_MONTH &&
                                         date.day == date_days_in_month(date.year, date.month));
    int months_in_year = month_after(date, months_ahead(timeline)).month - 1;
    if (timeline->every >= EVERY_MONTH &&
        (!names_month || months_in_year % months_in(timeline->every)))
        return fail(error, FAIL_USAGE,
                    "no %s begins at %s; change start, or give year_end, the number of the "
                    "financial year's last month",
                    PERIOD_NAMES[timeline->every], start);
    return true;
}

static const json_t *periods_spec(const Blueprint *blueprint, const SpecTable *table)
{
    const json_t *owners[] = {table->spec, table->page->spec, blueprint->spec};
    for (size_t i = 0; i < G_N_ELEMENTS(owners); i++)
        if (json_object_get(owners[i], "periods"))
            return json_object_get(owners[i], "periods");
    if (blueprint->timelines->len)
        return ((const Timeline *)blueprint->timelines->pdata[0])->spec;
    EACH (const SpecSheet, page, blueprint->pages)
        if (json_object_get(page->spec, "periods"))
            return json_object_get(page->spec, "periods");
    return NULL;
}

Timeline *timeline_read(Blueprint *blueprint, const SpecTable *table, GError **error)
{
    const json_t *spec = periods_spec(blueprint, table);
    if (!spec)
        return fail_null(error, FAIL_USAGE,
                         "lines need periods, such as \"periods\":{\"start\":\"2026-01\","
                         "\"count\":12}");
    EACH (Timeline, known, blueprint->timelines)
        if (!known->base && json_equal(known->spec, spec))
            return known;
    Timeline *timeline = ARENA_NEW(&blueprint->arena, Timeline, 1);
    *timeline = (Timeline){.spec = spec,
                           .count = json_get_int(spec, "count", 0),
                           .actuals = json_get_int(spec, "actuals", 0),
                           .year_end = json_get_int(spec, "year_end", 12)};
    if (timeline->count < 1 || timeline->count > MOST_PERIODS)
        return fail_null(error, FAIL_USAGE, "periods: count must be 1 to %d", MOST_PERIODS);
    if (timeline->actuals < 0 || timeline->actuals > timeline->count)
        return fail_null(error, FAIL_USAGE, "periods: actuals must be 0 to %d", timeline->count);
    if (timeline->year_end < 1 || timeline->year_end > 12)
        return fail_null(error, FAIL_USAGE, "periods: year_end is a month's number, 1 to 12");
    if (!read_start(timeline, error))
        return fail_at_null(error, "periods");
    int most_months = timeline->count * months_in(timeline->every);
    if (timeline->is_dated && month_after(timeline->start, most_months).year >= LAST_YEAR)
        return fail_null(error, FAIL_USAGE, "periods: they must end before the year %d", LAST_YEAR);
    timeline->labels = ARENA_NEW(&blueprint->arena, Value, timeline->count);
    for (int i = 0; i < timeline->count; i++)
        timeline->labels[i] = label_of(blueprint, timeline, timeline->every, i);
    g_ptr_array_add(blueprint->timelines, timeline);
    return timeline;
}

/* How many of the base's periods share a longer one with this, also beyond its ends. */
static int count_whole(Blueprint *blueprint, const Timeline *rolled, int period)
{
    Value label = label_of(blueprint, rolled->base, rolled->every, period);
    int count = 1;
    for (int step = -1; step <= 1; step += 2)
        for (int i = period + step;
             value_identical(label_of(blueprint, rolled->base, rolled->every, i), label); i += step)
            count++;
    return count;
}

char *timeline_whole_formula(const Timeline *rolled, const char *key)
{
    const Timeline *base = rolled->base;
    int usual = periods_in(base, rolled->every);
    /* A period 0 stands by itself, before the first year. */
    if (!base->is_dated && base->first_number == 0)
        return g_strdup_printf("IF(%s=0,1,%d)", key, usual);
    if (!base->is_dated || base->every >= EVERY_MONTH)
        return g_strdup_printf("%d", usual);
    /* The numbers of days and weeks vary, and only the ends can lack some. */
    g_autofree char *first = value_to_string(rolled->labels[0]);
    g_autofree char *last = value_to_string(rolled->labels[rolled->count - 1]);
    return g_strdup_printf("IF(%s&\"\"=\"%s\",%d,IF(%s&\"\"=\"%s\",%d,0))", key, first,
                           rolled->whole_ends[0], key, last, rolled->whole_ends[1]);
}

/* A part of a year beside whole ones looks like a collapse. */
static void note_short_ends(Blueprint *blueprint, Timeline *rolled)
{
    const Timeline *base = rolled->base;
    int last = rolled->count - 1;
    bool starts_late =
        value_identical(label_of(blueprint, base, rolled->every, -1), rolled->labels[0]) &&
        (base->is_dated || base->first_number > 0);
    bool ends_early = value_identical(label_of(blueprint, base, rolled->every, base->count),
                                      rolled->labels[last]);
    rolled->is_partial = starts_late || ends_early;
    rolled->whole_ends[0] = count_whole(blueprint, rolled, 0);
    rolled->whole_ends[1] = count_whole(blueprint, rolled, base->count - 1);
    if (rolled->is_partial)
        blueprint_note(blueprint, "the periods cover only part of the %s %s",
                       !ends_early           ? "first"
                       : starts_late && last ? "first and the last"
                                             : "last",
                       PERIOD_NAMES[rolled->every]);
}

Timeline *timeline_rolled(Blueprint *blueprint, const Timeline *base, PeriodLength every,
                          GError **error)
{
    EACH (Timeline, known, blueprint->timelines)
        if (known->base == base && known->every == every)
            return known;
    if (every <= base->every || every < EVERY_MONTH)
        return fail_null(error, FAIL_USAGE,
                         "period must be month, quarter or year, and longer than a %s",
                         PERIOD_NAMES[base->every]);
    if (!base->is_dated && !periods_in(base, every))
        return fail_null(error, FAIL_USAGE,
                         "to tell which %s a %s is in, give periods a start date",
                         PERIOD_NAMES[every], PERIOD_NAMES[base->every]);
    Timeline *rolled = ARENA_NEW(&blueprint->arena, Timeline, 1);
    *rolled = (Timeline){.spec = base->spec,
                         .every = every,
                         .year_end = base->year_end,
                         .is_dated = base->is_dated,
                         .start = base->start,
                         .labels = ARENA_NEW(&blueprint->arena, Value, base->count),
                         .base = base,
                         .failed = caption(blueprint, CAPTION_FAILED)};
    for (int i = 0; i < base->count; i++) {
        Value label = label_of(blueprint, base, every, i);
        if (!i || !value_identical(label, rolled->labels[rolled->count - 1]))
            rolled->labels[rolled->count++] = label;
    }
    note_short_ends(blueprint, rolled);
    g_ptr_array_add(blueprint->timelines, rolled);
    return rolled;
}

int timeline_find(const Blueprint *blueprint, const Timeline *timeline, const char *name,
                  GError **error)
{
    Date date = {0};
    PeriodLength length = EVERY_DAY;
    bool is_date = timeline->is_dated && read_date(timeline, name, &date, &length);
    /* A year does not say which of its months is meant. */
    bool is_precise = is_date && length <= timeline->every && !timeline->base;
    Date end = is_precise ? first_day(timeline, timeline->count) : date;
    for (int i = timeline->count - 1; i >= 0; i--) {
        g_autofree char *label = value_to_string(timeline->labels[i]);
        int64_t serial = is_precise ? date_to_serial(date, blueprint->book->date1904) : 0;
        if (is_precise
                ? serial >= date_to_serial(first_day(timeline, i), blueprint->book->date1904) &&
                      serial < date_to_serial(end, blueprint->book->date1904)
                : names_alike(label, name))
            return i;
    }
    fail(error, FAIL_USAGE, "'%s' is not one of the %d %ss; write a period as start is written",
         name, timeline->count, PERIOD_NAMES[timeline->every]);
    return -1;
}

char *timeline_key_formula(const Timeline *timeline, PeriodLength longer, Address header)
{
    g_autofree char *cell = g_strdup_printf("%s$%d", column_name(header.column).text, header.row);
    bool is_fiscal = months_ahead(timeline) > 0;
    if (!timeline->is_dated)
        return g_strdup_printf("=ROUNDUP(%s/%d,0)", cell, periods_in(timeline, longer));
    if (timeline->every == EVERY_QUARTER)
        return g_strdup_printf("=VALUE(MID(%s,%d,4))", cell, is_fiscal ? 3 : 1);
    if (longer == EVERY_MONTH)
        return g_strdup_printf("=EOMONTH(%s,-1)+1", cell);
    g_autofree char *date =
        is_fiscal ? g_strdup_printf("EDATE(%s,%d)", cell, months_ahead(timeline)) : g_strdup(cell);
    if (longer == EVERY_YEAR)
        return g_strdup_printf("=YEAR(%s)", date);
    return g_strdup_printf("=%sYEAR(%s)&\" Q\"&ROUNDUP(MONTH(%s)/3,0)", is_fiscal ? "\"FY\"&" : "",
                           date, date);
}

const char *timeline_format(Blueprint *blueprint, const Timeline *timeline, PeriodLength length)
{
    if (!timeline->is_dated)
        return blueprint_text(blueprint, "\"%s \"0_)", caption(blueprint, (Caption)length));
    if (length == EVERY_YEAR)
        return months_ahead(timeline) ? "\"FY\"0_)" : "0_)";
    if (length == EVERY_QUARTER)
        return "General_);General_);General_);@_)";
    return length == EVERY_MONTH
               ? "mmm yyyy_)"
               : blueprint_text(blueprint, "%s_)", blueprint->look.locale.date_format);
}
