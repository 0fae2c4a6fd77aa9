#include "source/field.h"

#include "base/text.h"
#include "base/value/number.h"
#include "infer/spelling.h"

#include <math.h>

/* What all of a field's values say. Each `first_` is a row plus one, or 0 for none. */
typedef struct Evidence {
    int numbers, measures, dates, others;
    int points, commas;         /* Values that prove this decimal mark. */
    int day_first, month_first; /* Dates that prove this order. */
    int code_like;              /* Numbers such as 100.200.300, which could be codes. */
    int serials;                /* Numbers that a spreadsheet shows as a date of this century. */
    int dotted_dates;           /* Such as 03.04.2026. */
    int floated;                /* Whole numbers that a data frame wrote as 12.0, */
    bool floated_long;          /* and unlike version 2.0, not all of one digit. */
    bool has_lists;             /* Digits and marks that are no number: 3,4,5. */
    bool fancy_numbers, fancy_dates;
    Substring currency;
    int first_doubtful_number, first_doubtful_date, first_damaged, first_second_currency;
    int first_code_like;
} Evidence;

const char *field_type_name(FieldType type)
{
    return type == FIELD_NUMBER ? "number" : type == FIELD_DATE ? "date" : "text";
}

/* Full-width digits, as Chinese and Japanese keyboards type them, become plain ones. */
static Value narrowed(Value value, Arena *arena)
{
    if (value.length > SPELLED_NUMBER_SIZE || (unsigned char)value.text[0] != 0xEF)
        return value;
    g_autofree char *narrow = g_utf8_normalize(value.text, value.length, G_NORMALIZE_NFKC);
    return value_text(arena_strdup(arena, narrow));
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
    return power >= 11 && number->digits.length - number->has_fraction <= power;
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

static void weigh_number(Evidence *evidence, const SpelledNumber *number, int row)
{
    evidence->points += number->decimal == '.';
    evidence->commas += number->decimal == ',';
    note_first(&evidence->first_doubtful_number, row, number->doubt);
    if (number->unit.length && !is_percent(number)) {
        evidence->measures++;
        return;
    }
    evidence->numbers++;
    const char *end = number->digits.start + number->digits.length;
    if (number->plain && number->has_fraction && end[-2] == '.' && end[-1] == '0') {
        evidence->floated++;
        evidence->floated_long |= number->digits.length > 3;
    }
    if (number->plain)
        return;
    evidence->fancy_numbers = true;
    note_first(&evidence->first_damaged, row, has_lost_digits(number));
    bool code_like = number->groups >= 2 && !number->has_fraction && !number->currency.length;
    evidence->code_like += code_like;
    note_first(&evidence->first_code_like, row, code_like);
    Substring sign = number->currency, *known = &evidence->currency;
    if (!known->length)
        *known = sign;
    else if (sign.length)
        note_first(&evidence->first_second_currency, row,
                   sign.length != known->length ||
                       memcmp(sign.start, known->start, (size_t)sign.length) != 0);
}

/* These must not outvote a few numbers. */
static bool stands_for_none(Value value)
{
    static const char *const WORDS[] = {"-",   "–",   "—",    "?",    "n/a",
                                        "N/A", "NaN", "null", "NULL", NULL};
    return value.length <= 4 && strchr("-\xE2?nN", *value.text) &&
           g_strv_contains(WORDS, value.text);
}

static void weigh(Records *records, Evidence *evidence, Value value, int row)
{
    evidence->serials += serial_of(value) != 0;
    if (value.kind != VALUE_TEXT) {
        evidence->numbers += value.kind == VALUE_NUMBER;
        evidence->others += value.kind == VALUE_BOOLEAN;
        return;
    }
    Value narrow = narrowed(value, &records->text);
    SpelledNumber number;
    SpelledDate date;
    if (spelled_number(narrow.text, narrow.length, &number)) {
        weigh_number(evidence, &number, row);
        evidence->fancy_numbers |= narrow.text != value.text;
    } else if (spelled_date(narrow.text, narrow.length, &date)) {
        evidence->dates++;
        evidence->fancy_dates |= !date.is_iso;
        evidence->dotted_dates += date.dotted;
        evidence->day_first += date.by_numbers && date.order == 'd';
        evidence->month_first += date.by_numbers && date.order == 'm';
        note_first(&evidence->first_doubtful_date, row,
                   !date.order && date.parts[0] != date.parts[1]);
    } else {
        evidence->others += !stands_for_none(value);
        evidence->has_lists |=
            g_ascii_isdigit(*value.text) && strspn(value.text, "0123456789., ") == value.length;
    }
}

/* One pass along the rows serves all fields, and is far kinder to the cache than one for each. */
static const Evidence *evidence_of(Records *records, int field)
{
    if (!records->evidence) {
        int fields = records_field_count(records);
        records->evidence = g_new0(Evidence, fields);
        for (int row = 0; row < records->count; row++) {
            const Record *record = records_row(records, row);
            for (int i = 0; i < MIN(record->count, fields); i++)
                weigh(records, &records->evidence[i], record->values[i], row);
        }
    }
    return &records->evidence[field];
}

static FieldType natural_type(const Evidence *evidence)
{
    int rest = evidence->others + evidence->measures;
    if (evidence->dates && evidence->dates >= evidence->numbers + rest)
        return FIELD_DATE;
    if (evidence->numbers && evidence->numbers >= evidence->dates + rest && !evidence->has_lists)
        return FIELD_NUMBER;
    return FIELD_TEXT;
}

static bool is_listed(const Records *records, const char **names, int field)
{
    for (; *names; names++)
        if (records_find(records, *names) == field)
            return true;
    return false;
}

static bool refuse(const Records *records, int field, int first, const char *problem,
                   const char *fix, GError **error)
{
    g_autofree char *text = value_to_string(records_value(records, first - 1, field));
    g_autofree char *shown = text_shorten(text, 40);
    return fail(error, FAIL_REFUSED, "%s: field '%s' %s: '%s' in row %d. %s", records->name,
                records_field_name(records, field), problem, shown,
                records_row(records, first - 1)->line, fix);
}

static char proven_decimal(const Evidence *evidence)
{
    return !evidence->points == !evidence->commas ? 0 : evidence->points ? '.' : ',';
}

static char proven_order(const Evidence *evidence)
{
    return !evidence->day_first == !evidence->month_first ? 0 : evidence->day_first ? 'd' : 'm';
}

/* What the file's other fields of this type prove, when they agree; said in a note. */
static char borrow_proof(Records *records, int field, FieldType type)
{
    char agreed = 0;
    int witness = -1;
    for (int other = 0; other < records_field_count(records); other++) {
        const Evidence *evidence = evidence_of(records, other);
        char proof = type == FIELD_DATE ? proven_order(evidence) : proven_decimal(evidence);
        if (!proof || natural_type(evidence) != type || records_traits(records, other)->origin ||
            (evidence->code_like && evidence->code_like == evidence->numbers))
            continue;
        if (agreed && proof != agreed)
            return 0;
        agreed = proof;
        witness = other;
    }
    if (agreed)
        records_note(records, "field '%s' is read with %s, as field '%s' is; %s overrules that",
                     records_field_name(records, field),
                     agreed == '.'   ? "a decimal point"
                     : agreed == ',' ? "a decimal comma"
                     : agreed == 'd' ? "the day first"
                                     : "the month first",
                     records_field_name(records, witness),
                     type == FIELD_DATE ? "--date-order" : "--decimal");
    return agreed;
}

#define OR_AS_TEXT "--text-field (\"as\": \"text\" in a mapping) keeps it as it is"

static bool read_numbers(Records *records, int field, bool insisted, FieldReading *out,
                         GError **error)
{
    const Evidence *evidence = evidence_of(records, field);
    char setting = records->settings->decimal;
    if (!insisted && evidence->first_second_currency)
        return refuse(
            records, field, evidence->first_second_currency, "mixes currencies",
            "--number-field (\"as\": \"number\" in a mapping) drops the signs; " OR_AS_TEXT, error);
    if (!insisted && evidence->code_like && evidence->code_like == evidence->numbers)
        return refuse(records, field, evidence->first_code_like,
                      "is ambiguous, as it could hold numbers or codes",
                      "--number-field (\"as\": \"number\" in a mapping) takes numbers; " OR_AS_TEXT,
                      error);
    char decimal = setting ? setting : proven_decimal(evidence);
    if (records_traits(records, field)->machine_written)
        decimal = '.';
    bool in_doubt = evidence->first_doubtful_number;
    if (!decimal && in_doubt && !evidence->points && !evidence->currency.length)
        decimal = borrow_proof(records, field, FIELD_NUMBER);
    if (!decimal && in_doubt)
        return refuse(records, field, evidence->first_doubtful_number,
                      "is ambiguous, as its mark could part decimals or thousands",
                      "Name the decimal mark with --decimal point or --decimal comma "
                      "(source_options.decimal); " OR_AS_TEXT,
                      error);
    if (!insisted && evidence->serials && evidence->serials == evidence->numbers)
        records_note(records,
                     "field '%s' is read as numbers; if they are a spreadsheet's serial dates, "
                     "\"as\": \"date\" in a mapping converts them",
                     records_field_name(records, field));
    out->decimal = decimal ? decimal : '.';
    out->whole = evidence->floated == evidence->numbers && evidence->floated_long;
    out->respelled = out->whole || evidence->fancy_numbers || (in_doubt && decimal == ',');
    if (evidence->currency.length)
        out->currency = arena_strndup(&records->text, evidence->currency.start,
                                      (size_t)evidence->currency.length);
    return true;
}

static bool read_dates(Records *records, int field, FieldReading *out, GError **error)
{
    const Evidence *evidence = evidence_of(records, field);
    char setting = records->settings->date_order;
    out->order = setting ? setting : proven_order(evidence);
    out->respelled = evidence->fancy_dates || evidence->serials;
    if (!out->order && evidence->first_doubtful_date && !evidence->day_first)
        out->order = borrow_proof(records, field, FIELD_DATE);
    if (!out->order && evidence->first_doubtful_date && !evidence->month_first &&
        evidence->dotted_dates == evidence->dates) {
        out->order = 'd';
        records_note(records,
                     "field '%s' is read with the day first, as dates with points are written; "
                     "--date-order overrules that",
                     records_field_name(records, field));
    }
    if (!out->order && evidence->first_doubtful_date)
        return refuse(records, field, evidence->first_doubtful_date,
                      "is ambiguous, as the day or the month could come first",
                      "Name the order with --date-order dmy or --date-order mdy "
                      "(source_options.date_order); " OR_AS_TEXT,
                      error);
    return true;
}

static bool require_all(Records *records, int field, FieldType type, GError **error)
{
    for (int row = 0; row < records->count; row++) {
        Evidence one = {0};
        weigh(records, &one, records_value(records, row, field), row);
        bool fits = type == FIELD_DATE ? one.numbers == one.serials && !one.measures : !one.dates;
        if (one.others || !fits)
            return refuse(records, field, row + 1,
                          type == FIELD_DATE ? "holds what is no date" : "holds what is no number",
                          "Mend it in the source, or leave such records out with \"where\"", error);
    }
    return true;
}

bool field_read(Records *records, int field, FieldType wanted, FieldReading *out, GError **error)
{
    const FieldTraits *traits = records_traits(records, field);
    if (traits->origin)
        return field_read(traits->origin, traits->origin_field, wanted, out, error);
    if (wanted == FIELD_AUTO &&
        (traits->is_list || is_listed(records, records->settings->text_fields, field)))
        wanted = FIELD_TEXT;
    else if (wanted == FIELD_AUTO && is_listed(records, records->settings->number_fields, field))
        wanted = FIELD_NUMBER;
    *out = (FieldReading){.type = FIELD_TEXT, .decimal = '.', .exact = wanted == FIELD_TEXT};
    if (wanted == FIELD_TEXT)
        return true;
    if (traits->ambiguity)
        return fail(error, FAIL_REFUSED, "%s", traits->ambiguity);

    const Evidence *evidence = evidence_of(records, field);
    if (wanted == FIELD_AUTO && evidence->first_damaged)
        return refuse(records, field, evidence->first_damaged,
                      "is ambiguous, as a spreadsheet seems to have cut the digits of long IDs",
                      "Export it again with that column as text. If these are amounts, "
                      "--number-field (\"as\": \"number\" in a mapping) takes them; " OR_AS_TEXT,
                      error);
    if (wanted != FIELD_AUTO && !require_all(records, field, wanted, error))
        return false;
    FieldType type = wanted == FIELD_AUTO ? natural_type(evidence) : wanted;
    out->type = type == FIELD_MEASURE ? FIELD_NUMBER : type;
    if (type == FIELD_TEXT)
        return true;
    if (type == FIELD_DATE)
        return read_dates(records, field, out, error);
    out->drops_units = wanted == FIELD_NUMBER && evidence->measures;
    bool read = read_numbers(records, field, wanted != FIELD_AUTO, out, error);
    out->respelled |= out->drops_units;
    return read;
}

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
        bool respelled = spelled_date(narrow.text, narrow.length, &date) && !date.is_iso &&
                         spelled_date_write(text, &date, reading->order);
        return respelled ? value_text(arena_strdup(arena, text)) : value;
    }
    SpelledNumber number;
    if (!spelled_number(narrow.text, narrow.length, &number) ||
        (number.unit.length && !is_percent(&number) && !reading->drops_units))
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
    const double longest_amount = 1e11;
    value = field_clean(reading, value, arena);
    if (reading->type != FIELD_NUMBER || value.kind != VALUE_TEXT)
        return value;
    double number;
    bool is_code = (value.text[0] == '0' && g_ascii_isdigit(value.text[1])) ||
                   strspn(value.text, "-.0123456789") != value.length;
    if (is_code || !number_parse(value.text, value.length, &number) ||
        (fabs(number) >= longest_amount && !strchr(value.text, '.')))
        return value;
    return value_number(number);
}
