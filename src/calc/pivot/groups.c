/*
 * Grouped fields. Groups of numbers or dates are a whole series, used or not, between one item for
 * all that lies before the start and one for all that lies after the end.
 */
#include "calc/pivot/cache.h"

#include "base/value/coerce.h"
#include "base/value/date.h"

#include <math.h>

#define MOST_GROUPS 100000
#define LEAP_YEAR 2000 /* Days are listed with 29 February. */

typedef enum {
    BY_RANGE,
    BY_SECONDS,
    BY_MINUTES,
    BY_HOURS,
    BY_DAYS,
    BY_MONTHS,
    BY_QUARTERS,
    BY_YEARS,
    BY_COUNT,
} GroupUnit;

/* The file's word, and how many groups there always are, if that is fixed. */
static const struct {
    const char *name;
    int count;
} units[BY_COUNT] = {
    [BY_RANGE] = {"range", 0},       [BY_SECONDS] = {"seconds", 60}, [BY_MINUTES] = {"minutes", 60},
    [BY_HOURS] = {"hours", 24},      [BY_DAYS] = {"days", 366},      [BY_MONTHS] = {"months", 12},
    [BY_QUARTERS] = {"quarters", 4}, [BY_YEARS] = {"years", 0},
};

typedef struct {
    PivotCache *cache;
    PivotField *field;
    GroupUnit unit;
    double step;
    int count; /* Without the two at the ends. */
    bool start_moved, end_moved;
    bool is_whole; /* All its numbers are. */
    bool has_blank;
} GroupSeries;

static Date date_of(const GroupSeries *series, double serial)
{
    return date_from_serial((int)serial, series->cache->book->date1904);
}

/* Bounds */

static bool read_bound(const GroupSeries *series, const char *number, const char *date, double *out)
{
    const XmlNode *bounds = series->field->bounds;
    Book *book = series->cache->book;
    if (series->unit != BY_RANGE)
        return pivot_date_parse(book, xml_get(bounds, date, ""), out) &&
               date_is_valid(*out, book->date1904);
    *out = xml_get_number(bounds, number, 0);
    return isfinite(*out);
}

static void find_bounds(GroupSeries *series)
{
    PivotField *field = series->field;
    double least, most, old_start = 0, old_end = 0;
    if (!pivot_field_extremes(series->cache, field, &least, &most))
        least = most = 1;
    if (series->unit != BY_RANGE && most == floor(most) &&
        date_is_valid(most + 1, series->cache->book->date1904))
        most++;
    bool has_start = read_bound(series, "startNum", "startDate", &old_start);
    bool has_end = read_bound(series, "endNum", "endDate", &old_end);
    field->start = has_start && !xml_get_flag(field->bounds, "autoStart", true) ? old_start : least;
    field->end = has_end && !xml_get_flag(field->bounds, "autoEnd", true) ? old_end : most;
    field->end = MAX(field->end, field->start);
    series->start_moved = !has_start || field->start != old_start;
    series->end_moved = !has_end || field->end != old_end;
}

/* 0.3 is three steps of 0.1, though not in binary. */
static double steps_to(const GroupSeries *series, double number)
{
    return coerce_to_15_digits((number - series->field->start) / series->step);
}

static double count_groups(const GroupSeries *series)
{
    const PivotField *field = series->field;
    if (series->unit == BY_YEARS)
        return date_of(series, field->end).year - date_of(series, field->start).year + 1;
    if (series->unit != BY_RANGE)
        return units[series->unit].count;
    /* An end that falls on a boundary belongs to the last group. */
    return MAX(ceil(steps_to(series, field->end)), 1);
}

/* From 0, for a number between the bounds. */
static int place_of(const GroupSeries *series, double number)
{
    if (series->unit == BY_RANGE)
        return (int)MIN(floor(steps_to(series, number)), series->count - 1);
    TimeOfDay time;
    Date date = date_of(series, date_split(number, 0, &time));
    switch (series->unit) {
    case BY_SECONDS:
        return time.second;
    case BY_MINUTES:
        return time.minute;
    case BY_HOURS:
        return time.hour;
    case BY_DAYS:
        return (int)(date_to_serial((Date){LEAP_YEAR, date.month, MAX(date.day, 1)}, false) -
                     date_to_serial((Date){LEAP_YEAR, 1, 1}, false));
    case BY_MONTHS:
        return date.month - 1;
    case BY_QUARTERS:
        return (date.month - 1) / 3;
    default:
        return date.year - date_of(series, series->field->start).year;
    }
}

/* Labels */

static char *number_at(const GroupSeries *series, int place, double less)
{
    double number = series->field->start + place * series->step - less;
    return value_to_string(value_number(coerce_to_15_digits(number)));
}

static char *range_label(const GroupSeries *series, int place)
{
    bool holds_end = place == series->count - 1 && steps_to(series, series->field->end) > place &&
                     steps_to(series, series->field->end) == series->count;
    g_autofree char *from = number_at(series, place, 0);
    g_autofree char *to = number_at(series, place + 1, series->is_whole && !holds_end ? 1 : 0);
    return g_strdup_printf("%s-%s", from, to);
}

static char *usual_label(const GroupSeries *series, int place)
{
    switch (series->unit) {
    case BY_RANGE:
        return range_label(series, place);
    case BY_YEARS:
        return g_strdup_printf("%d", date_of(series, series->field->start).year + place);
    case BY_QUARTERS:
        return g_strdup_printf("Qtr%d", place + 1);
    case BY_MONTHS:
        return g_strndup(date_month_name(place + 1), 3);
    case BY_DAYS: {
        Date day = date_from_serial((int)date_to_serial((Date){LEAP_YEAR, 1, place + 1}, 0), 0);
        return g_strdup_printf("%d-%.3s", day.day, date_month_name(day.month));
    }
    default:
        return g_strdup_printf(series->unit == BY_HOURS ? "%02d" : ":%02d", place);
    }
}

static char *edge_label(const GroupSeries *series, bool is_end)
{
    char sign = is_end ? '>' : '<';
    if (series->has_blank && !is_end)
        return g_strdup("(blank)");
    if (series->unit == BY_RANGE) {
        g_autofree char *number = number_at(series, is_end ? series->count : 0, 0);
        return g_strdup_printf("%c%s", sign, number);
    }
    Date date = date_of(series, is_end ? series->field->end : series->field->start);
    return g_strdup_printf("%c%d/%d/%d", sign, date.month, date.day, date.year);
}

/* Labels are in the language of the Excel that wrote them, so they stay wherever they can. */
static Value label_at(const GroupSeries *series, int item)
{
    const GArray *old = series->field->old_items;
    bool is_end = item == series->count + 1, is_edge = is_end || item == 0;
    bool moved = series->start_moved || series->end_moved;
    bool is_fixed = units[series->unit].count && !is_edge;
    if ((int)old->len == series->count + 2 && (is_fixed || !moved))
        return g_array_index(old, Value, item);
    g_autofree char *label = is_edge ? edge_label(series, is_end) : usual_label(series, item - 1);
    return value_text(arena_strdup(&series->cache->arena, label));
}

/* Series */

static bool survey_values(GroupSeries *series, GError **error)
{
    const PivotField *field = series->field;
    series->is_whole = series->step == floor(series->step);
    for (int record = 0; record < series->cache->record_count; record++) {
        Value value = field->values[record];
        series->has_blank |= value.kind == VALUE_EMPTY;
        if (value.kind == VALUE_EMPTY)
            continue;
        if (value.kind != VALUE_NUMBER ||
            (series->unit != BY_RANGE &&
             !date_is_valid(value.number, series->cache->book->date1904)))
            return fail(error, FAIL_REFUSED, "'%s' is grouped, and row %d of '%s' has no %s for it",
                        field->name, series->cache->source.range.top + 1 + record,
                        series->cache->source.sheet->name,
                        series->unit == BY_RANGE ? "number" : "date");
        series->is_whole &= value.number == floor(value.number);
    }
    return true;
}

static void assign_records(const GroupSeries *series)
{
    PivotField *field = series->field;
    int *items = ARENA_NEW(&series->cache->arena, int, series->cache->record_count);
    for (int record = 0; record < series->cache->record_count; record++) {
        Value value = field->values[record];
        if (value.kind == VALUE_EMPTY || value.number < field->start)
            items[record] = 0;
        else if (value.number > field->end)
            items[record] = series->count + 1;
        else
            items[record] = CLAMP(place_of(series, value.number), 0, series->count - 1) + 1;
    }
    field->items.of_record = items;
    int last = (int)field->old_items->len - 1;
    for (int i = 1; i < last; i++)
        field->renumbered[i] =
            key_set_find(field->items.keys, g_array_index(field->old_items, Value, i));
    if (last > 0)
        field->renumbered[last] = series->count + 1;
}

static bool group_in_series(PivotCache *cache, PivotField *field, GError **error)
{
    GroupSeries series = {
        .cache = cache, .field = field, .step = xml_get_number(field->bounds, "groupInterval", 1)};
    while (series.unit < BY_COUNT &&
           !g_str_equal(xml_get(field->bounds, "groupBy", "range"), units[series.unit].name))
        series.unit++;
    if (series.unit == BY_COUNT || !(series.step > 0) ||
        (series.unit != BY_RANGE && series.step != 1))
        return fail(error, FAIL_REFUSED, "'%s' is grouped in periods of several days", field->name);
    if (!survey_values(&series, error))
        return false;
    find_bounds(&series);
    if (!(count_groups(&series) <= MOST_GROUPS))
        return fail(error, FAIL_LIMIT, "'%s' would have more than %d groups", field->name,
                    MOST_GROUPS);
    series.count = (int)count_groups(&series);
    field->items.keys = key_set_new();
    for (int item = 0; item < series.count + 2; item++)
        if (key_set_add(field->items.keys, label_at(&series, item)) != item)
            return fail(error, FAIL_REFUSED, "two groups of '%s' have one name", field->name);
    assign_records(&series);
    return true;
}

/* Groups that someone made by hand. An item that is in none stands for itself. */

static bool group_by_hand(PivotCache *cache, PivotField *field, const PivotField *base,
                          GError **error)
{
    const XmlNode *choices = xml_path(field->xml, "fieldGroup/discretePr");
    if (base == field || !base->items.keys || xml_count(choices, "x") != (int)base->old_items->len)
        return fail(error, FAIL_REFUSED, "the groups of '%s' cannot be read", field->name);
    field->base_count = key_set_count(base->items.keys);
    g_autofree Value *groups = g_new(Value, field->base_count + 1);
    for (int item = 0; item < field->base_count; item++)
        groups[item] = key_set_at(base->items.keys, item);
    const int *item_now = base->renumbered;
    XML_EACH (choice, choices, "x") {
        unsigned group = (unsigned)xml_get_int(choice, "v", 0);
        if (*item_now >= 0 && group < field->old_items->len)
            groups[*item_now] = g_array_index(field->old_items, Value, group);
        item_now++;
    }
    field->items.keys = key_set_new();
    field->group_of = ARENA_NEW(&cache->arena, int, field->base_count);
    for (int item = 0; item < field->base_count; item++)
        field->group_of[item] = key_set_add(field->items.keys, groups[item]);
    field->items.of_record = ARENA_NEW(&cache->arena, int, cache->record_count);
    for (int record = 0; record < cache->record_count; record++)
        field->items.of_record[record] = field->group_of[base->items.of_record[record]];
    for (guint i = 0; i < field->old_items->len; i++)
        field->renumbered[i] =
            key_set_find(field->items.keys, g_array_index(field->old_items, Value, i));
    return true;
}

bool pivot_field_group(PivotCache *cache, PivotField *field, GError **error)
{
    int own = (int)(field - cache->fields);
    int index = xml_get_int(xml_child(field->xml, "fieldGroup"), "base", own);
    if (index < 0 || index > own || !cache->fields[index].values)
        return fail(error, FAIL_REFUSED, "the groups of '%s' cannot be read", field->name);
    const PivotField *base = &cache->fields[index];
    field->values = base->values;
    field->is_date = base->is_date;
    field->format = base->format;
    field->bounds = xml_path(field->xml, "fieldGroup/rangePr");
    return field->bounds ? group_in_series(cache, field, error)
                         : group_by_hand(cache, field, base, error);
}
