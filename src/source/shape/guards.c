/* What exports add to a value, for a spreadsheet's sake or by accident. */
#include "source/shape/shape.h"

#include "base/text.h"
#include "base/value/number.h"
#include "infer/meaning.h"

#include <float.h>
#include <math.h>

enum {
    EXACT_DIGITS = 15,   /* What a double always keeps, and all that a spreadsheet does. */
    PRINTED_DIGITS = 17, /* The most that a program needs to print one. */
    YEAR_DIGITS = 2,     /* '98 may be a year. */
};

typedef struct {
    int filled, marked; /* Values; those among them that have the form of a guarded one. */
    int guards, noisy;
} GuardCount;

static bool is_marked(Value value)
{
    char mark = value.kind == VALUE_TEXT && value.length > 1 ? *value.text : '\0';
    return (mark == '\'' || mark == '`') && value.text[value.length - 1] != mark;
}

static bool is_figures(const char *text)
{
    return !text[strspn(text, DIGITS ".,-/ ")];
}

/* What follows is something that a spreadsheet would change or run. */
static bool is_plain_guard(Value value)
{
    const char *rest = value.text + 1;
    return strchr("=+-@", *rest) || (is_figures(rest) && value.length > 1 + YEAR_DIGITS);
}

static Value without_mark(Records *records, Value value)
{
    return records_keep(records, value_text_sized(value.text + 1, value.length - 1));
}

static bool is_wrapped(Value value)
{
    return value.length >= 3 && g_str_has_prefix(value.text, "=\"") &&
           strchr(value.text + 2, '"') == value.text + value.length - 1;
}

/* The short number that single precision turned into this one: 19.99 for 19.989999771118164. */
static double before_single_precision(double number)
{
    char text[NUMBER_TEXT_SIZE];
    if (fabs(number) > FLT_MAX || (double)(float)number != number)
        return number;
    double brief = g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.6g", number), NULL);
    return (double)(float)brief == number ? brief : number;
}

/* 21.989999999999995, with either decimal mark, as 21.99. */
static bool round_text(Records *records, Value *value)
{
    const char *whole = *value->text == '-' ? value->text + 1 : value->text;
    const char *mark = whole + strspn(whole, DIGITS);
    if (value->length >= NUMBER_TEXT_SIZE || (*mark != '.' && *mark != ',') || mark == whole ||
        mark[1 + strspn(mark + 1, DIGITS)])
        return false;
    const char *first = whole + strspn(whole, "0.,");
    size_t digits = first < mark ? strlen(first) - 1 : strlen(first); /* Without the mark. */
    /* A long whole part makes it a code, such as two IDs with a comma between. */
    if (digits <= EXACT_DIGITS || digits > PRINTED_DIGITS || mark - whole >= EXACT_DIGITS / 2 + 1)
        return false;
    char text[NUMBER_TEXT_SIZE];
    g_strlcpy(text, value->text, sizeof text);
    double number = g_ascii_strtod(g_strdelimit(text, ",", '.'), NULL);
    g_ascii_formatd(text, sizeof text, "%.15g", before_single_precision(number));
    /* 1.234 would lose its proof of being a fraction. */
    const char *point = strchr(text, '.');
    if (point && strlen(point + 1) == 3 && fabs(number) >= 1)
        g_strlcat(text, "0", sizeof text);
    if (strchr(text, 'e'))
        return false;
    *value = records_keep(records, value_text(g_strdelimit(text, ".", *mark)));
    return true;
}

static bool round_number(Value *value)
{
    /* Halves, 64ths and the like are exact, and mean what they say. */
    const double exact_parts = 1 << 16;
    double parts = value->number * exact_parts, brief = value->number;
    if (parts != floor(parts))
        brief = before_single_precision(value->number);
    if (brief != value->number) {
        value->number = brief;
        return true;
    }
    const double millionths = 1e6, last_digits = 2e-15;
    double near = nearbyint(value->number * millionths) / millionths;
    bool is_noisy = near != value->number && fabs(near) < millionths * 100 &&
                    fabs(near - value->number) < fabs(near) * last_digits;
    if (is_noisy)
        value->number = near;
    return is_noisy;
}

/* Gives #NV or #ЗНАЧ! its English name, which every check knows. */
static void translate_error(Records *records, Value *value)
{
    CellError meant = value_error_meant(*value);
    if (meant == ERR_NONE || cell_error_parse(value->text, value->length) != ERR_NONE)
        return;
    records_note(records, "%s is a spreadsheet's error value, and is called %s here", value->text,
                 cell_error_name(meant));
    *value = value_text(cell_error_name(meant));
}

static void clean(Records *records, Value *value, bool is_exact, GuardCount *count)
{
    count->filled += value->kind != VALUE_EMPTY;
    if (value->kind == VALUE_NUMBER && round_number(value))
        count->noisy++;
    if (value->kind != VALUE_TEXT)
        return;
    if (is_marked(*value)) {
        if (is_plain_guard(*value) || !strchr(value->text, ' '))
            count->marked++;
        if (is_plain_guard(*value)) {
            *value = without_mark(records, *value);
            count->guards++;
        }
    } else if (*value->text == '=' && is_wrapped(*value)) {
        *value = records_keep(records, value_text_sized(value->text + 2, value->length - 3));
        count->guards++;
    } else if (*value->text == '#') {
        translate_error(records, value);
    } else if (value->length > EXACT_DIGITS && !is_exact && round_text(records, value)) {
        count->noisy++;
    }
}

/* The field's other values tell that '12 and 'AB-7 are guarded too. */
static void clean_by_example(Records *records, int field, GuardCount *count)
{
    bool has_example = count->guards > 0;
    bool is_throughout = count->marked == count->filled && count->filled > 1;
    for (int row = 0; (has_example || is_throughout) && row < records->count; row++) {
        Value value = records_value(records, row, field);
        if (!is_marked(value) || strchr(value.text, ' '))
            continue;
        if (is_figures(value.text + 1) ? has_example : is_throughout) {
            records_row(records, row)->values[field] = without_mark(records, value);
            count->guards++;
        }
    }
}

void shape_remove_guards(Records *records)
{
    if (!records->may_have_guards)
        return;
    int fields = records_field_count(records);
    g_autofree GuardCount *counts = g_new0(GuardCount, fields);
    g_autofree bool *is_exact = g_new0(bool, fields);
    for (const char **name = records->settings->text_fields; *name; name++)
        if (records_find(records, *name) >= 0)
            is_exact[records_find(records, *name)] = true;
    for (int row = 0; row < records->count; row++) {
        const Record *record = records_row(records, row);
        for (int field = 0; field < MIN(record->count, fields); field++)
            clean(records, &record->values[field], is_exact[field], &counts[field]);
    }
    for (int field = 0; field < fields; field++) {
        GuardCount *count = &counts[field];
        const char *name = records_field_name(records, field);
        if (count->marked > count->guards)
            clean_by_example(records, field, count);
        if (count->guards)
            records_note(records,
                         "field '%s': %d value(s) lose the ' or =\"\" that guarded them from "
                         "spreadsheets",
                         name, count->guards);
        if (count->noisy)
            records_note(records, "field '%s': %d number(s) lose the noise in their last digits",
                         name, count->noisy);
    }
}
