#include "calc/conditional.h"

#include "base/value/coerce.h"
#include "base/value/date.h"
#include "book/style.h"
#include "book/walk.h"
#include "calc/calc.h"
#include "calc/functions/numeric.h"

#include <math.h>

#define MAX_THRESHOLDS 5

/* What a rule needs beyond its XML, worked out when it is first asked. */
typedef struct {
    const ConditionalRule *rule;
    bool ready;
    Expression *formulas[2];
    GArray *numbers;    /* Those in its ranges, sorted. */
    GHashTable *counts; /* How often each value occurs there. */
    double mean, deviation;
    const XmlNode *graphic; /* <colorScale>, <dataBar> or <iconSet>. */
    double thresholds[MAX_THRESHOLDS];
    int threshold_count;
} State;

struct Conditions {
    Sheet *sheet;
    GArray *rules;
    State *states;
    GHashTable *by_column; /* A GPtrArray of the states whose rules reach it, made on first use. */
};

Conditions *conditions_new(Sheet *sheet, GError **error)
{
    if (!sheet_load(sheet, error))
        return NULL;
    Conditions *conditions = g_new(Conditions, 1);
    GArray *rules = conditional_rules_read(sheet);
    *conditions =
        (Conditions){sheet, rules, g_new0(State, rules->len),
                     g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref)};
    for (guint i = 0; i < rules->len; i++)
        conditions->states[i].rule = &g_array_index(rules, ConditionalRule, i);
    return conditions;
}

void conditions_free(Conditions *conditions)
{
    if (!conditions)
        return;
    for (guint i = 0; i < conditions->rules->len; i++) {
        State *state = &conditions->states[i];
        g_clear_pointer(&state->formulas[0], expression_free);
        g_clear_pointer(&state->formulas[1], expression_free);
        g_clear_pointer(&state->numbers, g_array_unref);
        g_clear_pointer(&state->counts, g_hash_table_unref);
    }
    g_array_unref(conditions->rules);
    g_hash_table_unref(conditions->by_column);
    g_free(conditions->states);
    g_free(conditions);
}

const GArray *conditions_rules(const Conditions *conditions)
{
    return conditions->rules;
}

/* Preparing a rule */

static char *duplicate_key(Value value)
{
    g_autofree char *text = value_to_string(value);
    return g_utf8_casefold(text, -1);
}

static void tally(State *state, Value value)
{
    if (state->numbers && value.kind == VALUE_NUMBER)
        g_array_append_val(state->numbers, value.number);
    if (state->counts && !value_is_blank(value)) {
        char *key = duplicate_key(value);
        int count = GPOINTER_TO_INT(g_hash_table_lookup(state->counts, key));
        g_hash_table_insert(state->counts, key, GINT_TO_POINTER(count + 1));
    }
}

static void tally_ranges(Sheet *sheet, State *state)
{
    EACH_ITEM (const Range, range, state->rule->ranges)
        EACH_CELL_IN (cell, at, sheet, *range)
            tally(state, cell_value(cell));
}

static Numbers numbers_in(const GArray *array)
{
    return (Numbers){(double *)array->data, array->len};
}

static void gather_numbers(Sheet *sheet, State *state)
{
    state->numbers = g_array_new(false, false, sizeof(double));
    tally_ranges(sheet, state);
    Numbers numbers = numbers_in(state->numbers);
    if (!numbers.count)
        return;
    numbers_sort(numbers);
    state->mean = numbers_mean(numbers);
    if (numbers.count > 1)
        state->deviation = numbers_spread(numbers, SPREAD_OF_SAMPLE | SPREAD_ROOT).number;
}

static double percentile(const GArray *sorted, double share)
{
    return numbers_interpolate(numbers_in(sorted), CLAMP(share, 0, 1) * (sorted->len - 1));
}

static Value evaluate(Expression *expression, Address at)
{
    Value value;
    return expression && expression_value(expression, at, &value, NULL) ? value
                                                                        : value_error(ERR_VALUE);
}

static double read_threshold(Sheet *sheet, const State *state, const XmlNode *node)
{
    double least = percentile(state->numbers, 0), most = percentile(state->numbers, 1);
    if (xml_is(node, "type", "min") || xml_is(node, "type", "autoMin"))
        return xml_is(node, "type", "min") ? least : MIN(least, 0);
    if (xml_is(node, "type", "max") || xml_is(node, "type", "autoMax"))
        return xml_is(node, "type", "max") ? most : MAX(most, 0);
    Value value = calc_figure(sheet, state->rule->origin,
                              xml_get(node, "val", xml_text(xml_child(node, "f"))));
    double number = value.kind == VALUE_NUMBER ? value.number : 0;
    if (xml_is(node, "type", "percent"))
        return least + (most - least) * number / 100;
    return xml_is(node, "type", "percentile") ? percentile(state->numbers, number / 100) : number;
}

static void prepare(Sheet *sheet, State *state)
{
    const ConditionalRule *rule = state->rule;
    state->ready = true;
    if (rule->kind == CONDITION_DUPLICATE || rule->kind == CONDITION_UNIQUE) {
        state->counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        tally_ranges(sheet, state);
    } else if (rule->kind >= CONDITION_TOP && rule->kind <= CONDITION_ICON_SET) {
        gather_numbers(sheet, state);
        state->graphic = xml_child(rule->extension ? rule->extension : rule->node, rule->type);
        XML_EACH (node, state->numbers->len ? state->graphic : NULL, "cfvo")
            if (state->threshold_count < MAX_THRESHOLDS)
                state->thresholds[state->threshold_count++] = read_threshold(sheet, state, node);
    } else {
        for (int i = 0; i < 2 && rule->formulas[i]; i++)
            state->formulas[i] = expression_new(sheet, rule->origin, rule->formulas[i], NULL);
    }
}

/* Rules that fire or not */

static bool formula_holds(const State *state, Address at)
{
    return value_is_true(evaluate(state->formulas[0], at));
}

static bool comparison_holds(const State *state, Address at, Value value)
{
    const char *comparison = state->rule->comparison;
    Value first = evaluate(state->formulas[0], at);
    if (value.kind == VALUE_ERROR || first.kind == VALUE_ERROR)
        return false;
    int order = coerce_compare(value, first);
    if (g_str_has_suffix(comparison, "etween")) {
        Value second = evaluate(state->formulas[1], at);
        int other = coerce_compare(value, second);
        bool between = (order >= 0 && other <= 0) || (order <= 0 && other >= 0);
        return second.kind != VALUE_ERROR && between == g_str_equal(comparison, "between");
    }
    if (g_str_equal(comparison, "notEqual"))
        return order != 0;
    if (order == 0)
        return g_str_has_suffix(comparison, "qual");
    return g_str_has_prefix(comparison, order > 0 ? "greater" : "less");
}

static bool text_holds(const State *state, Address at, Value value)
{
    const char *wanted = xml_get(state->rule->node, "text", NULL);
    if (!wanted || state->rule->formulas[1])
        return formula_holds(state, at);
    g_autofree char *text = duplicate_key(value);
    g_autofree char *part = g_utf8_casefold(wanted, -1);
    if (state->rule->kind == CONDITION_BEGINS_WITH)
        return g_str_has_prefix(text, part);
    if (state->rule->kind == CONDITION_ENDS_WITH)
        return g_str_has_suffix(text, part);
    bool found = value.kind != VALUE_ERROR && wildcard_search(part, text);
    return found == (state->rule->kind == CONDITION_CONTAINS_TEXT);
}

static bool is_blank(Value value)
{
    return value.kind == VALUE_EMPTY ||
           (value.kind == VALUE_TEXT && strspn(value.text, " ") == value.length);
}

static bool period_holds(const char *period, double serial, bool date1904)
{
    if (!date_is_valid(serial, date1904))
        return false;
    int today = (int)date_now(date1904), day = (int)serial;
    int offset = g_str_has_prefix(period, "last") ? -1 : g_str_has_prefix(period, "next");
    if (g_str_has_suffix(period, "Month")) {
        Date now = date_from_serial(today, date1904), then = date_from_serial(day, date1904);
        return (then.year - now.year) * 12 + then.month - now.month == offset;
    }
    if (g_str_has_suffix(period, "Week"))
        return day - date_weekday(day, date1904) ==
               today - date_weekday(today, date1904) + 7 * offset;
    if (g_str_equal(period, "last7Days"))
        return day <= today && day > today - 7;
    return day == today + g_str_equal(period, "tomorrow") - g_str_equal(period, "yesterday");
}

static bool rank_holds(const State *state, double number)
{
    const XmlNode *node = state->rule->node;
    double count = state->numbers->len, rank = xml_get_int(node, "rank", 10);
    if (count == 0)
        return false;
    if (xml_get_flag(node, "percent", false))
        rank = floor(count * rank / 100);
    guint taken = (guint)CLAMP(rank, 1, count);
    if (xml_get_flag(node, "bottom", false))
        return number <= g_array_index(state->numbers, double, taken - 1);
    return number >= g_array_index(state->numbers, double, state->numbers->len - taken);
}

static bool average_holds(const State *state, double number)
{
    const XmlNode *node = state->rule->node;
    int side = xml_get_flag(node, "aboveAverage", true) ? 1 : -1;
    double bound = state->mean + side * state->deviation * xml_get_int(node, "stdDev", 0);
    int order = coerce_compare_numbers(number, bound);
    return order == 0 ? xml_get_flag(node, "equalAverage", false) : (order > 0) == (side > 0);
}

static int occurrences(const State *state, Value value)
{
    g_autofree char *key = duplicate_key(value);
    return GPOINTER_TO_INT(g_hash_table_lookup(state->counts, key));
}

static bool fires(const Sheet *sheet, const State *state, Address at, Value value)
{
    ConditionKind kind = state->rule->kind;
    bool numeric = value.kind == VALUE_NUMBER;
    switch (kind) {
    case CONDITION_FORMULA:
        return formula_holds(state, at);
    case CONDITION_CELL_IS:
        return comparison_holds(state, at, value);
    case CONDITION_CONTAINS_TEXT:
    case CONDITION_LACKS_TEXT:
    case CONDITION_BEGINS_WITH:
    case CONDITION_ENDS_WITH:
        return text_holds(state, at, value);
    case CONDITION_BLANK:
    case CONDITION_NOT_BLANK:
        return value.kind != VALUE_ERROR && is_blank(value) == (kind == CONDITION_BLANK);
    case CONDITION_ERROR:
    case CONDITION_NOT_ERROR:
        return (value.kind == VALUE_ERROR) == (kind == CONDITION_ERROR);
    case CONDITION_TIME_PERIOD:
        return numeric && period_holds(xml_get(state->rule->node, "timePeriod", "today"),
                                       value.number, sheet->book->date1904);
    case CONDITION_DUPLICATE:
        return occurrences(state, value) > 1;
    case CONDITION_UNIQUE:
        return occurrences(state, value) == 1;
    case CONDITION_TOP:
        return numeric && rank_holds(state, value.number);
    case CONDITION_AVERAGE:
        return numeric && average_holds(state, value.number);
    default:
        return false;
    }
}

/* Scales, bars and icons */

static double share_between(double low, double high, double number)
{
    if (high <= low)
        return number >= high;
    return fmin(fmax((number - low) / (high - low), 0), 1);
}

static void apply_scale(Book *book, const State *state, double number, ConditionalLook *look)
{
    const XmlNode *color = xml_child(state->graphic, "color");
    int step = 0;
    for (; step + 2 < state->threshold_count && number > state->thresholds[step + 1]; step++)
        color = xml_next(color, "color");
    look->has_scale = true;
    look->scale_color = (uint32_t)color_blend(
        color_from_xml(book, color, COLOR_WHITE),
        color_from_xml(book, xml_next(color, "color"), COLOR_WHITE),
        share_between(state->thresholds[step], state->thresholds[step + 1], number));
}

static void apply_bar(Book *book, const State *state, double number, ConditionalLook *look)
{
    const XmlNode *plain = xml_child(state->rule->node, "dataBar"), *bar = state->graphic;
    const XmlNode *color = xml_child(plain, "color"),
                  *negative = xml_child(bar, "negativeFillColor");
    double low = state->thresholds[0], high = state->thresholds[1];
    bool is_extended = state->rule->extension || !color;
    look->has_bar = true;
    look->hides_value |= !xml_get_flag(plain, "showValue", true);
    look->bar_gradient = xml_get_flag(bar, "gradient", true);
    look->bar_color = (uint32_t)color_from_xml(book,
                                               number < 0 && negative ? negative
                                               : color                ? color
                                                                      : xml_child(bar, "fillColor"),
                                               0x638EC6);
    if (xml_is(bar, "axisPosition", "middle")) {
        high = MAX(fabs(low), fabs(high));
        low = -high;
    }
    look->bar_end = share_between(low, high, number);
    if (is_extended && low < 0 && !xml_is(bar, "axisPosition", "none")) {
        look->bar_start = share_between(low, high, 0);
        return;
    }
    double shortest = xml_get_number(bar, "minLength", 10) / 100;
    double longest = xml_get_number(bar, "maxLength", 90) / 100;
    look->bar_end = fmin(fmax(shortest + (longest - shortest) * look->bar_end, 0), 1);
}

static void apply_icon(const State *state, double number, ConditionalLook *look)
{
    const XmlNode *set = state->graphic, *bound = xml_child(set, "cfvo");
    int icon = 0;
    for (int i = 1; i < state->threshold_count; i++) {
        bound = xml_next(bound, "cfvo");
        int order = coerce_compare_numbers(number, state->thresholds[i]);
        if (order > 0 || (order == 0 && xml_get_flag(bound, "gte", true)))
            icon = i;
    }
    if (xml_get_flag(set, "reverse", false))
        icon = state->threshold_count - 1 - icon;
    const XmlNode *custom = xml_child(set, "cfIcon");
    for (int i = 0; i < icon; i++)
        custom = xml_next(custom, "cfIcon");
    look->hides_value |= !xml_get_flag(set, "showValue", true);
    look->icon = xml_get_int(custom, "iconId", icon);
    if (!xml_is(custom, "iconSet", "NoIcons"))
        look->icon_set = xml_get(custom ? custom : set, "iconSet", "3TrafficLights1");
}

static void apply_graphic(Book *book, const State *state, double number, bool filled,
                          ConditionalLook *look)
{
    ConditionKind kind = state->rule->kind;
    if (kind == CONDITION_COLOR_SCALE && !look->has_scale && !filled)
        apply_scale(book, state, number, look);
    else if (kind == CONDITION_DATA_BAR && !look->has_bar)
        apply_bar(book, state, number, look);
    else if (kind == CONDITION_ICON_SET && !look->icon_set)
        apply_icon(state, number, look);
}

static const GPtrArray *states_of_column(Conditions *conditions, int column)
{
    GPtrArray *states = g_hash_table_lookup(conditions->by_column, GINT_TO_POINTER(column));
    if (states)
        return states;
    states = g_ptr_array_new();
    g_hash_table_insert(conditions->by_column, GINT_TO_POINTER(column), states);
    for (guint i = 0; i < conditions->rules->len; i++) {
        const GArray *ranges = conditions->states[i].rule->ranges;
        bool reaches = false;
        for (guint r = 0; r < ranges->len && !reaches; r++)
            reaches = range_overlaps(g_array_index(ranges, Range, r),
                                     (Range){1, column, MAX_ROWS, column});
        if (reaches)
            g_ptr_array_add(states, &conditions->states[i]);
    }
    return states;
}

bool conditions_reach(Conditions *conditions, int column)
{
    return states_of_column(conditions, column)->len > 0;
}

ConditionalLook conditions_at(Conditions *conditions, Address at)
{
    Sheet *sheet = conditions->sheet;
    ConditionalLook look = {0};
    bool filled = false;
    const GPtrArray *states = states_of_column(conditions, at.column);
    EACH (State, state, states) {
        const ConditionalRule *rule = state->rule;
        if (!conditional_rule_covers(rule, at))
            continue;
        if (!state->ready)
            prepare(sheet, state);
        Value value = sheet_value(sheet, at);
        if (state->threshold_count >= 2 && value.kind == VALUE_NUMBER)
            apply_graphic(sheet->book, state, value.number, filled, &look);
        if (!fires(sheet, state, at, value))
            continue;
        if (rule->format && look.fired_count < MAX_FIRED_RULES)
            look.fired[look.fired_count++] = rule;
        filled = filled || xml_child(rule->format, "fill");
        if (rule->stop_if_true)
            break;
    }
    return look;
}
