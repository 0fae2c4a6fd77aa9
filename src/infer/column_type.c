#include "infer/column_type.h"

#include "base/value/coerce.h"
#include "base/value/number.h"
#include "infer/label.h"
#include "infer/quantity.h"

#include <math.h>

#define GENERAL_DIGITS                                                                             \
    11                  /* A General cell shows no more, and a longer number is mostly a code.     \
                         */
#define EXACT_DIGITS 15 /* A cell keeps no more. */
/* After this much other text only the last "n/a" is known again, as each look-up takes time. */
#define LOOKED_UP_TEXTS 64

enum { ARABIC_DECIMAL_MARK = 0x66B, ARABIC_THOUSANDS_MARK = 0x66C };

/* Weighing */

/* Full-width digits, and those of Arabic, Thai and other scripts, become plain ones. */
static Value with_plain_digits(Value value, Arena *arena)
{
    bool is_full_width = (unsigned char)value.text[0] == 0xEF;
    if (value.length > SPELLED_NUMBER_SIZE ||
        (!is_full_width && !g_unichar_isdigit(g_utf8_get_char(value.text))))
        return value;
    g_autofree char *narrow = g_utf8_normalize(value.text, value.length, G_NORMALIZE_NFKC);
    g_autoptr(GString) plain = g_string_new(NULL);
    for (const char *at = narrow; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (g_unichar_isdigit(c))
            c = '0' + (gunichar)g_unichar_digit_value(c);
        else if (c == ARABIC_DECIMAL_MARK || c == ARABIC_THOUSANDS_MARK)
            c = c == ARABIC_DECIMAL_MARK ? '.' : ',';
        g_string_append_unichar(plain, c);
    }
    return value_text(arena_strdup(arena, plain->str));
}

/* Every text of a column comes through here, and most begin in ASCII. */
static inline Value narrowed(Value value, Arena *arena)
{
    return (unsigned char)value.text[0] < 0x80 ? value : with_plain_digits(value, arena);
}

static bool is_percent(const SpelledNumber *number)
{
    return number->unit.length == 1 && *number->unit.start == '%';
}

/* A spreadsheet shows a number of 12 digits or more like this, and saves only what it shows. */
static bool has_lost_digits(const SpelledNumber *number)
{
    if (!number->exponent.length || number->exponent.start[1] != '+')
        return false;
    int power = (int)g_ascii_strtoll(number->exponent.start + 2, NULL, 10);
    return power >= GENERAL_DIGITS && number->digits.length - number->has_fraction <= power;
}

/* The day that an export wrote as its serial number, from 2000 to 2049; or 0. */
static int serial_of(Value value)
{
    double number = value.kind == VALUE_NUMBER ? value.number : 0;
    if (value.kind == VALUE_TEXT && value.length == 5 && g_ascii_isdigit(*value.text) &&
        !number_parse(value.text, value.length, &number))
        return 0;
    return number >= 36526 && number < 54789 && number == floor(number) ? (int)number : 0;
}

static void note_first(int *first, int row, bool holds)
{
    if (holds && !*first)
        *first = row + 1;
}

static bool read_minus_after(Value text, SpelledNumber *out)
{
    if (text.length < 2 || text.text[text.length - 1] != '-' ||
        !g_ascii_isdigit(text.text[text.length - 2]) ||
        !spelled_number(text.text, text.length - 1, out) || out->negative)
        return false;
    out->negative = true;
    out->plain = false;
    return true;
}

/* A plus or brackets make a number of +2.5 and +3%, but +4930123 and (3) are often none. */
static bool read_number(Value text, bool insisted, SpelledNumber *out)
{
    if (spelled_number(text.text, text.length, out))
        return true;
    if (read_minus_after(text, out))
        return out->has_fraction || out->groups || out->doubt;
    if (*text.text == '+')
        return spelled_number(text.text + 1, text.length - 1, out) && !out->negative &&
               (insisted || out->has_fraction || out->currency.length || is_percent(out));
    bool bracketed = insisted && *text.text == '(' && text.text[text.length - 1] == ')' &&
                     spelled_number(text.text + 1, text.length - 2, out);
    out->negative = bracketed;
    return bracketed;
}

/* 2026-03 or March 2026, as its first day. */
static bool read_month(Value text, SpelledDate *out)
{
    char day[DATE_ISO_SIZE];
    int length =
        g_snprintf(day, sizeof day, g_ascii_isdigit(*text.text) ? "%s-01" : "1 %s", text.text);
    return length < DATE_ISO_SIZE && spelled_date(day, (size_t)length, out) && !out->short_year;
}

/* Nobody means 4125 by 4.125%, nor 1.2 by $1,200: the point is the decimal mark of both. */
static bool is_doubtful(const SpelledNumber *number)
{
    Substring sign = number->currency;
    if (number->doubt == '.')
        return !is_percent(number) || number->unit.start[-1] == ' ';
    /* No one who writes these signs has a decimal comma. */
    static const char *const ASIAN[] = {"¥", "円", "元", "₩", "원", "₹", "฿"};
    for (size_t i = 0; sign.length && i < G_N_ELEMENTS(ASIAN); i++)
        if (g_str_has_prefix(sign.start, ASIAN[i]))
            return false;
    bool is_anglo = (sign.length == 1 && *sign.start == '$') ||
                    (sign.length && g_str_has_prefix(sign.start, "£"));
    return number->doubt && !(is_anglo && sign.start < number->digits.start);
}

static bool exceeds_one(const SpelledNumber *number)
{
    const char *digits = number->digits.start;
    if (*digits != '1')
        return *digits > '1';
    return g_ascii_isdigit(digits[1]) || 1 + (int)strspn(digits + 1, ".,0") < number->digits.length;
}

/* Keeps the first text that there is, and tells a later one that differs. */
static bool is_another(Substring *first, Substring text)
{
    if (!first->length)
        *first = text;
    return text.length && (text.length != first->length ||
                           g_ascii_strncasecmp(text.start, first->start, (size_t)text.length) != 0);
}

/* Two rising numbers, as double sizes are. A program would have put a no-break space between. */
static bool is_pair(const SpelledNumber *number)
{
    const char *digits = number->digits.start;
    const char *space = memchr(digits, ' ', (size_t)number->digits.length);
    return space && space - digits > 1 && number->groups == 1 && !number->has_fraction &&
           !number->currency.length && space[1] != '0' &&
           g_ascii_strtoll(space, NULL, 10) > g_ascii_strtoll(digits, NULL, 10);
}

/* Letters before a number that has neither thousands nor cents. */
static bool is_lettered(const SpelledNumber *number)
{
    Substring sign = number->currency, digits = number->digits;
    bool has_cents = number->has_fraction && digits.length > 2 &&
                     !g_ascii_isdigit(digits.start[digits.length - 3]);
    return sign.length && sign.start < digits.start &&
           g_ascii_isalpha(sign.start[sign.length - 1]) && !has_cents && !number->groups &&
           !number->doubt;
}

static void weigh_number(ColumnEvidence *evidence, const SpelledNumber *number, int row)
{
    evidence->points += number->decimal == '.';
    evidence->commas += number->decimal == ',';
    note_first(&evidence->first_doubtful_number, row, is_doubtful(number));
    if (number->unit.length && !is_percent(number)) {
        evidence->measures++;
        note_first(&evidence->first_measure, row, true);
        note_first(&evidence->first_second_unit, row, is_another(&evidence->unit, number->unit));
        return;
    }
    const char *digits = number->digits.start, *end = digits + number->digits.length;
    bool is_bare = number->plain && !number->has_fraction && !number->doubt;
    evidence->numbers++;
    evidence->percentages += is_percent(number);
    evidence->fractions += number->has_fraction;
    evidence->above_one += exceeds_one(number);
    evidence->padded += is_bare && *digits == '0' && number->digits.length > 1;
    evidence->long_numbers += is_bare && number->digits.length > GENERAL_DIGITS;
    if (number->plain && number->has_fraction && end[-2] == '.' && end[-1] == '0') {
        evidence->floated++;
        evidence->floated_long |= number->digits.length > 3;
    }
    if (number->plain)
        return;
    evidence->fancy_numbers = true;
    if (is_pair(number))
        evidence->pairs++;
    else if (number->groups)
        evidence->spaced++;
    if (is_lettered(number))
        evidence->lettered++;
    else if (number->currency.length)
        evidence->priced++;
    note_first(&evidence->first_damaged, row, has_lost_digits(number));
    /* 100,200,300 could be a list, but 1,200,000 could not. */
    bool is_millions = number->decimal == '.' && strcspn(digits, ",") < 3;
    bool code_like =
        number->groups >= 2 && !number->has_fraction && !number->currency.length && !is_millions;
    evidence->code_like += code_like;
    note_first(&evidence->first_code_like, row, code_like);
    note_first(&evidence->first_second_currency, row,
               is_another(&evidence->currency, number->currency) &&
                   !currency_signs_agree(evidence->currency, number->currency));
}

static void weigh_date(ColumnEvidence *evidence, const SpelledDate *date, int row)
{
    evidence->dates++;
    evidence->fancy_dates |= !date->is_iso;
    evidence->dotted_dates += date->dotted;
    evidence->day_first += date->by_numbers && date->order == 'd';
    evidence->month_first += date->by_numbers && date->order == 'm';
    note_first(&evidence->first_doubtful_date, row,
               !date->order && date->parts[0] != date->parts[1]);
    note_first(&evidence->first_no_number, row, true);
}

static void weigh_other(ColumnEvidence *evidence, Value text, int row)
{
    if (value_identical(text, evidence->blank) ||
        (evidence->others < LOOKED_UP_TEXTS && label_is_blank(text))) {
        evidence->blank = text;
        return;
    }
    evidence->others++;
    evidence->dashed += read_minus_after(text, &(SpelledNumber){0}) ? 1 : 0;
    evidence->has_lists |=
        g_ascii_isdigit(*text.text) && strspn(text.text, "0123456789., ") == text.length;
    if (!evidence->first_no_number && !read_number(text, true, &(SpelledNumber){0}))
        evidence->first_no_number = row + 1;
    if (!evidence->first_no_date && read_month(text, &(SpelledDate){0}))
        evidence->months++;
    else
        note_first(&evidence->first_no_date, row, true);
}

void column_weigh(ColumnEvidence *evidence, Value value, int row, Arena *arena)
{
    bool is_serial = serial_of(value) != 0;
    evidence->serials += is_serial;
    if (value.kind == VALUE_NUMBER) {
        evidence->numbers++;
        /* A result may miss a whole number by a rounding error. */
        evidence->fractions += fabs(value.number - round(value.number)) > 1e-6;
        evidence->above_one += fabs(value.number) > 1;
        note_first(&evidence->first_no_date, row, !is_serial);
    } else if (value.kind == VALUE_BOOLEAN) {
        evidence->others++;
        note_first(&evidence->first_no_number, row, true);
        note_first(&evidence->first_no_date, row, true);
    } else if (value.kind == VALUE_TEXT && value.length) {
        Value narrow = narrowed(value, arena);
        SpelledNumber number;
        SpelledDate date;
        evidence->has_separators = evidence->has_separators || strpbrk(value.text, ",;|\n");
        if (read_number(narrow, false, &number)) {
            weigh_number(evidence, &number, row);
            evidence->minus_after += number.negative && narrow.text[narrow.length - 1] == '-' &&
                                     g_ascii_isdigit(narrow.text[narrow.length - 2]);
            evidence->fancy_numbers |= narrow.text != value.text || *narrow.text == '+';
            note_first(&evidence->first_no_date, row, !is_serial);
        } else if (spelled_date(narrow.text, narrow.length, &date)) {
            weigh_date(evidence, &date, row);
        } else {
            weigh_other(evidence, narrow, row);
        }
    }
}

/* How it is read */

const char *field_type_name(FieldType type)
{
    return type == FIELD_NUMBER ? "number" : type == FIELD_DATE ? "date" : "text";
}

static FieldType natural_type(const ColumnEvidence *evidence)
{
    int rest = evidence->others + evidence->measures;
    if (evidence->dates && evidence->dates >= evidence->numbers + rest)
        return FIELD_DATE;
    if (evidence->numbers && evidence->numbers >= evidence->dates + rest && !evidence->has_lists)
        return FIELD_NUMBER;
    return FIELD_TEXT;
}

static char proven_decimal(const ColumnEvidence *evidence)
{
    return !evidence->points == !evidence->commas ? 0 : evidence->points ? '.' : ',';
}

static char proven_order(const ColumnEvidence *evidence)
{
    return !evidence->day_first == !evidence->month_first ? 0 : evidence->day_first ? 'd' : 'm';
}

static bool may_be_codes(const ColumnEvidence *evidence)
{
    return evidence->code_like && evidence->code_like == evidence->numbers;
}

char column_proof(const ColumnEvidence *evidence, ColumnDoubt doubt)
{
    if (doubt == DOUBT_ORDER)
        return natural_type(evidence) == FIELD_DATE ? proven_order(evidence) : 0;
    return natural_type(evidence) == FIELD_NUMBER && !may_be_codes(evidence)
               ? proven_decimal(evidence)
               : 0;
}

static FieldReading in_doubt(ColumnDoubt doubt, int first)
{
    return (FieldReading){.type = FIELD_TEXT, .doubt = doubt, .doubt_row = first - 1};
}

static FieldReading number_reading(const ColumnEvidence *evidence, FieldType wanted, char decimal,
                                   Arena *arena)
{
    bool insisted = wanted != FIELD_AUTO;
    decimal = decimal ? decimal : proven_decimal(evidence);
    if (insisted && evidence->first_no_number)
        return in_doubt(DOUBT_NO_NUMBER, evidence->first_no_number);
    if (!insisted && evidence->first_second_currency)
        return in_doubt(DOUBT_CURRENCIES, evidence->first_second_currency);
    if (!insisted && may_be_codes(evidence))
        return in_doubt(DOUBT_CODES, evidence->first_code_like);
    if (!decimal && evidence->first_doubtful_number)
        return in_doubt(DOUBT_DECIMAL, evidence->first_doubtful_number);
    FieldReading reading = {.type = FIELD_NUMBER,
                            .decimal = decimal ? decimal : '.',
                            .whole =
                                evidence->floated == evidence->numbers && evidence->floated_long,
                            .insisted = insisted,
                            .minus_follows = evidence->minus_after > 0,
                            .drops_units = wanted == FIELD_NUMBER && evidence->measures};
    reading.respelled = reading.whole || reading.drops_units || evidence->fancy_numbers ||
                        (insisted && evidence->others) ||
                        (evidence->first_doubtful_number && decimal == ',');
    if (evidence->currency.length)
        reading.currency =
            arena_strndup(arena, evidence->currency.start, (size_t)evidence->currency.length);
    return reading;
}

static FieldReading date_reading(const ColumnEvidence *evidence, bool insisted, char order)
{
    order = order ? order : proven_order(evidence);
    if (insisted && evidence->first_no_date)
        return in_doubt(DOUBT_NO_DATE, evidence->first_no_date);
    if (!order && evidence->first_doubtful_date)
        return in_doubt(DOUBT_ORDER, evidence->first_doubtful_date);
    return (FieldReading){.type = FIELD_DATE,
                          .decimal = '.',
                          .order = order,
                          .insisted = insisted,
                          .respelled =
                              evidence->fancy_dates || evidence->serials || evidence->months};
}

FieldReading column_reading(const ColumnEvidence *evidence, FieldType wanted, char decimal,
                            char order, Arena *arena)
{
    if (wanted == FIELD_AUTO && evidence->first_damaged)
        return in_doubt(DOUBT_CUT_DIGITS, evidence->first_damaged);
    FieldType type = wanted == FIELD_AUTO ? natural_type(evidence) : wanted;
    if (type == FIELD_TEXT)
        return (FieldReading){.type = FIELD_TEXT, .decimal = '.', .exact = wanted == FIELD_TEXT};
    return type == FIELD_DATE ? date_reading(evidence, wanted != FIELD_AUTO, order)
                              : number_reading(evidence, wanted, decimal, arena);
}

/* What it means */

ColumnKind column_kind(const ColumnEvidence *evidence, FieldType type, const char *name)
{
    if (type != FIELD_NUMBER)
        return type == FIELD_DATE ? COLUMN_DATE : COLUMN_TEXT;
    if (evidence->percentages)
        return COLUMN_SHARE;
    if (evidence->currency.length)
        return COLUMN_AMOUNT;
    if (!evidence->fractions && (evidence->padded || quantity_is_identifier(name)))
        return COLUMN_IDENTIFIER;
    if (evidence->fractions && !evidence->above_one && quantity_may_be_share(name))
        return COLUMN_SHARE;
    if (quantity_is_money(name))
        return COLUMN_AMOUNT;
    return evidence->long_numbers && !evidence->fractions ? COLUMN_IDENTIFIER : COLUMN_NUMBER;
}

/* Converting */

Value field_clean(const FieldReading *reading, Value value, Arena *arena)
{
    char text[SPELLED_NUMBER_SIZE + 1];
    if (reading->type == FIELD_DATE && serial_of(value) &&
        date_write_iso(text, serial_of(value), ISO_DATE, false))
        return value_text(arena_strdup(arena, text));
    if (!reading->respelled || value.kind != VALUE_TEXT)
        return value;
    Value narrow = narrowed(value, arena);
    if (reading->type == FIELD_DATE) {
        SpelledDate date;
        bool respelled = spelled_date(narrow.text, narrow.length, &date)
                             ? !date.is_iso
                             : reading->insisted && read_month(narrow, &date);
        respelled = respelled && spelled_date_write(text, &date, reading->order);
        return respelled ? value_text(arena_strdup(arena, text)) : value;
    }
    SpelledNumber number;
    bool is_number = read_number(narrow, reading->insisted, &number) ||
                     (reading->minus_follows && read_minus_after(narrow, &number));
    if (!is_number || (number.unit.length && !is_percent(&number) && !reading->drops_units))
        return value;
    char *end = spelled_number_write(text, &number, reading->decimal);
    if (reading->whole && g_str_has_suffix(text, ".0"))
        end -= 2;
    if (is_percent(&number))
        *end++ = '%';
    size_t length = (size_t)(end - text);
    return value_text_sized(arena_strndup(arena, text, length), length);
}

Value field_typed(const FieldReading *reading, Value value, Arena *arena)
{
    value = field_clean(reading, value, arena);
    if (reading->type != FIELD_NUMBER || value.kind != VALUE_TEXT)
        return value;
    double number;
    bool is_code = (value.text[0] == '0' && g_ascii_isdigit(value.text[1])) ||
                   strspn(value.text, "-.0123456789") != value.length;
    if (is_code || !number_parse(value.text, value.length, &number) ||
        (typing_is_long(number) && !strchr(value.text, '.')))
        return value;
    return value_number(number);
}

Value field_quantity(const FieldReading *reading, Value value, bool date1904, Arena *arena)
{
    value = field_clean(reading, value, arena);
    if (reading->type == FIELD_TEXT || value.kind != VALUE_TEXT)
        return value;
    double number;
    bool is_share = value.length && value.text[value.length - 1] == '%';
    if (reading->type == FIELD_DATE && date_parse_iso(value.text, date1904, &number))
        return value_number(number);
    if (reading->type == FIELD_NUMBER &&
        number_parse(value.text, is_share ? value.length - 1 : value.length, &number))
        return value_number(is_share ? coerce_to_15_digits(number / 100) : number);
    return label_is_blank(value) ? value_empty() : value;
}

/* The digits of "-12.50", or 0 for any other text, leading zeros included. */
static int count_plain_digits(const char *at, const char *end)
{
    if (at < end && *at == '-')
        at++;
    const char *first = at;
    while (at < end && g_ascii_isdigit(*at))
        at++;
    int whole = (int)(at - first);
    if (!whole || (whole > 1 && *first == '0'))
        return 0;
    if (at == end)
        return whole;
    if (*at++ != '.' || at == end)
        return 0;
    while (at < end && g_ascii_isdigit(*at))
        at++;
    return at == end ? (int)(end - first) - 1 : 0;
}

Value typing_general(Value value)
{
    if (value.kind != VALUE_TEXT)
        return value;
    const char *end = value.text + value.length;
    int digits = count_plain_digits(value.text, end);
    double number;
    if (!digits || digits > GENERAL_DIGITS ||
        (end[-1] == '0' && memchr(value.text, '.', value.length)) ||
        !number_parse(value.text, value.length, &number) || (number == 0 && value.length > 1))
        return value;
    return value_number(number);
}

int typing_padded_decimals(Value value)
{
    const char *end = value.text + value.length, *point = memchr(value.text, '.', value.length);
    int digits = point && end[-1] == '0' ? count_plain_digits(value.text, end) : 0;
    return digits && digits <= GENERAL_DIGITS ? (int)(end - point) - 1 : 0;
}

Value typing_numeric(Value value)
{
    if (value.kind != VALUE_TEXT)
        return value;
    const char *at = value.text, *end = at + value.length;
    while (at < end && *at == ' ')
        at++;
    while (at < end && end[-1] == ' ')
        end--;
    int digits = count_plain_digits(at, end);
    double number;
    if (!digits || digits > EXACT_DIGITS || !number_parse(at, (size_t)(end - at), &number))
        return value;
    return value_number(number + 0.0);
}

bool typing_is_long(double number)
{
    return fabs(number) >= 1e11;
}
