/* Values that were typed into the spec, which may be numbers and dates in any country's spelling.
 */
#include "spec/blueprint.h"

#include "base/value/coerce.h"
#include "base/value/date.h"
#include "base/value/number.h"
#include "infer/spelling.h"

#include <math.h>

#define LONGEST_NUMBER 11 /* Digits; anything longer is a code. */
#define LARGEST_BARE_SHARE 2

bool typed_is_formula(Value value)
{
    return value.kind == VALUE_TEXT && value.length > 1 && *value.text == '=';
}

/* Unambiguous spellings only: 2026-03-31, 2026-03, 31 March 2026. */
static bool read_date(const char *text, ValueType wanted, bool date1904, double *out)
{
    if (date_parse_iso(text, date1904, out))
        return strchr(text, '-') != NULL;
    if (wanted < TYPE_DATE)
        return false;
    g_autofree char *first_day = g_strconcat(text, "-01", NULL);
    return date_parse_iso(first_day, date1904, out) ||
           (text_matches("(?=.*[a-z]{3})(?=.*\\d{4})", text) &&
            coerce_text_to_moment(text, strlen(text), date1904, out, NULL));
}

static bool read_number(Value value, SpelledNumber *out)
{
    if (value.kind != VALUE_TEXT)
        return false;
    const char *start = value.text + strspn(value.text, " "), *end = value.text + value.length;
    while (end > start && end[-1] == ' ')
        end--;
    return spelled_number(start, (size_t)(end - start), out) &&
           (!out->unit.length || (out->unit.length == 1 && *out->unit.start == '%'));
}

/* 1,5 alone may be a list. It is a number where one is wanted, or where people write them so. */
static bool may_have_decimal_comma(const Blueprint *blueprint, ValueType wanted,
                                   const SpelledNumber *number)
{
    return wanted != TYPE_UNKNOWN || number->currency.length || number->unit.length ||
           number->groups || look_has_decimal_comma(&blueprint->look);
}

static bool has_decimal_commas(const json_t *spec)
{
    g_autoptr(GPtrArray) tables = spec_tables(spec);
    size_t i, j;
    const json_t *row, *item;
    SpelledNumber number;
    EACH (json_t, table, tables)
        json_array_foreach (json_object_get(table, "rows"), i, row)
            json_array_foreach (row, j, item)
                if (read_number(json_to_value(item), &number) && number.decimal == ',')
                    return true;
    return false;
}

/* The mark that settles 1.450 and 1,450: the one that their neighbours prove, or else the point. */
static bool find_decimal_mark(const Blueprint *blueprint, const SpecField *field,
                              const Value *values, int count, char *mark, GError **error)
{
    bool comma = false, point = false, is_money = field->type == TYPE_CURRENCY;
    bool is_continental =
        look_has_decimal_comma(&blueprint->look) || g_str_equal(blueprint->look.currency, "EUR");
    int doubtful = -1;
    SpelledNumber number;
    for (int i = 0; i < count; i++) {
        if (!read_number(values[i], &number))
            continue;
        comma |= number.decimal == ',' && may_have_decimal_comma(blueprint, field->type, &number);
        point |= number.decimal == '.';
        is_money |= number.currency.length > 0;
        is_continental |= g_str_has_suffix(values[i].text, "€");
        if (number.doubt && (doubtful < 0 || number.doubt == '.'))
            doubtful = i;
    }
    *mark = comma ? ',' : '.';
    if (doubtful < 0 || !read_number(values[doubtful], &number))
        return true;
    bool is_open = comma ? point : number.doubt == '.' && is_money && is_continental;
    if (is_open && !point && has_decimal_commas(blueprint->spec))
        *mark = ',';
    if (!is_open || (!point && *mark == ','))
        return true;
    char whole[SPELLED_NUMBER_SIZE], fraction[SPELLED_NUMBER_SIZE];
    spelled_number_write(whole, &number, number.doubt == '.' ? ',' : '.');
    spelled_number_write(fraction, &number, number.doubt);
    return fail(error, FAIL_USAGE, "'%s' can be read in two ways; write %s or %s0",
                values[doubtful].text, whole, fraction);
}

/* What the text is, with its number; TYPE_TEXT when it is just text. */
static ValueType read_text(Blueprint *blueprint, Value value, ValueType wanted, char mark,
                           double *out, const char **sign)
{
    const char *text = value.text;
    bool date1904 = blueprint->book->date1904;
    if (read_date(text, wanted, date1904, out))
        return TYPE_DATE;
    const char *digits = text + strspn(text, " ");
    bool is_code = (digits[0] == '0' && g_ascii_isdigit(digits[1])) ||
                   strspn(digits, "0123456789") > LONGEST_NUMBER ||
                   (*digits == '+' && !strchr(text, '%'));
    if (is_code && wanted == TYPE_UNKNOWN)
        return TYPE_TEXT;
    SpelledNumber number;
    if (!read_number(value, &number)) {
        /* As Excel reads them: (5), +3%, 1E5. */
        bool is_number = !strpbrk(text, "/:,") && *digits && !strchr(digits + 1, '-') &&
                         (wanted != TYPE_UNKNOWN || !strpbrk(text, "eE")) &&
                         !coerce_text_to_moment(text, value.length, date1904, out, NULL) &&
                         coerce_text_to_number(text, value.length, date1904, out);
        return !is_number ? TYPE_TEXT : strchr(text, '%') ? TYPE_PERCENT : TYPE_NUMBER;
    }
    bool is_spaced = memchr(number.digits.start, ' ', (size_t)number.digits.length);
    if ((number.decimal == ',' && !may_have_decimal_comma(blueprint, wanted, &number)) ||
        (wanted == TYPE_UNKNOWN && !number.currency.length && !number.has_fraction &&
         (is_spaced || number.decimal == ',')))
        return TYPE_TEXT; /* A list, a telephone number or an address. */
    *out = spelled_number_value(&number, mark);
    if (number.unit.length) {
        *out = coerce_to_15_digits(*out / 100);
        return TYPE_PERCENT;
    }
    if (!number.currency.length)
        return TYPE_NUMBER;
    *sign = blueprint_text(blueprint, "%.*s", number.currency.length, number.currency.start);
    return TYPE_CURRENCY;
}

static bool means_nothing(Value value)
{
    return value_is_blank(value) ||
           (value.kind == VALUE_TEXT &&
            g_strv_contains((const char *const[]){"-", "–", "—", "n/a", "N/A", "null", NULL},
                            value.text));
}

typedef struct {
    int counts[TYPE_MONTH + 1];
    int first_text, largest_bare; /* Rows, or -1. */
    const char *sign;
} Census;

/* Reads into `numbers` all that can be read as one. */
static Census take_census(Blueprint *blueprint, ValueType wanted, char mark, const Value *values,
                          Value *numbers, int count)
{
    Census census = {.first_text = -1, .largest_bare = -1};
    for (int i = 0; i < count; i++) {
        numbers[i] = means_nothing(values[i]) ? value_empty() : values[i];
        if (numbers[i].kind == VALUE_EMPTY || typed_is_formula(values[i]))
            continue;
        double number = values[i].kind == VALUE_NUMBER ? values[i].number : 0;
        ValueType type = values[i].kind == VALUE_NUMBER ? TYPE_NUMBER
                         : values[i].kind == VALUE_TEXT
                             ? read_text(blueprint, values[i], wanted, mark, &number, &census.sign)
                             : TYPE_TEXT;
        if (wanted != TYPE_UNKNOWN && (type == TYPE_DATE) != (wanted >= TYPE_DATE))
            type = TYPE_TEXT;
        census.counts[type]++;
        if (type == TYPE_TEXT) {
            census.first_text = census.first_text < 0 ? i : census.first_text;
            continue;
        }
        numbers[i] = value_number(number);
        if (type == TYPE_NUMBER &&
            (census.largest_bare < 0 || fabs(number) > fabs(numbers[census.largest_bare].number)))
            census.largest_bare = i;
    }
    return census;
}

static void make_text(Blueprint *blueprint, Value *values, int count)
{
    for (int i = 0; i < count; i++)
        if (values[i].kind == VALUE_NUMBER) {
            char text[NUMBER_TEXT_SIZE];
            number_write(text, values[i].number);
            values[i] = value_text(arena_strdup(&blueprint->arena, text));
        }
}

static bool fail_value(GError **error, Value value, ValueType type)
{
    g_autofree char *text = value_to_string(value);
    if (type == TYPE_PERCENT && value.kind == VALUE_NUMBER)
        return fail(error, FAIL_USAGE,
                    "%s would be %s00%%; write \"%s%%\" or a fraction, or use the type number",
                    text, text, text);
    return fail(error, FAIL_USAGE,
                "'%s' is not %s; correct it, leave it empty, or use the type text", text,
                type >= TYPE_DATE ? "a date like 2026-03-31" : "a number like 1234.5");
}

bool typed_convert(Blueprint *blueprint, SpecField *field, Value *values, int count, GError **error)
{
    if (field->type == TYPE_TEXT) {
        make_text(blueprint, values, count);
        return true;
    }
    char mark;
    if (!find_decimal_mark(blueprint, field, values, count, &mark, error))
        return false;
    g_autofree Value *numbers = g_new(Value, count);
    Census census = take_census(blueprint, field->type, mark, values, numbers, count);
    const int *counts = census.counts;
    int amounts = counts[TYPE_NUMBER] + counts[TYPE_CURRENCY] + counts[TYPE_PERCENT],
        dates = counts[TYPE_DATE];
    bool mixed = counts[TYPE_TEXT] || (amounts && dates);
    if (mixed && field->type != TYPE_UNKNOWN && (amounts || dates))
        return fail_value(error, values[census.first_text], field->type);
    if (mixed) {
        if (field->type != TYPE_UNKNOWN)
            blueprint_note(blueprint, "'%s' was left as text: it holds no %s", field->name,
                           field->type >= TYPE_DATE ? "dates like 2026-03-31" : "numbers");
        field->type = TYPE_TEXT;
        return true;
    }
    if (field->type == TYPE_UNKNOWN && (amounts || dates))
        field->type = dates                  ? TYPE_DATE
                      : counts[TYPE_PERCENT] ? TYPE_PERCENT
                      : counts[TYPE_CURRENCY]
                          ? TYPE_CURRENCY
                          : type_of_numbers(blueprint, field->name, numbers, count);
    if (field->type == TYPE_PERCENT && census.largest_bare >= 0 &&
        fabs(numbers[census.largest_bare].number) >= LARGEST_BARE_SHARE)
        return fail_value(error, numbers[census.largest_bare], TYPE_PERCENT);
    if (!field->currency && !blueprint->look.currency_given)
        field->currency = census.sign;
    memcpy(values, numbers, sizeof *values * (size_t)count);
    return true;
}
