#include "source/field.h"

#include "base/option.h"
#include "base/watch.h"
#include "infer/meaning.h"
#include "infer/quantity.h"
#include "source/shape/family.h"

#define SHOWN_CHARACTERS 40

/* One pass along the rows serves all fields, and is far kinder to the cache than one for each. */
/* Below this many values, a second thread costs more than it saves. */
#define VALUES_FOR_THREAD 50000

typedef struct {
    const Records *records;
    int first, end; /* Fields. */
    Arena *text;
} Weighing;

/* Row by row, as the values lie in memory. */
static void *weigh_fields(void *data)
{
    const Weighing *work = data;
    const Records *records = work->records;
    for (int row = 0; row < records->count; row++) {
        const Record *record = records_row(records, row);
        for (int i = work->first; i < MIN(record->count, work->end); i++)
            column_weigh(&records->evidence[i], record->values[i], row, work->text);
    }
    return NULL;
}

const ColumnEvidence *field_evidence(Records *records, int field)
{
    if (records->evidence)
        return &records->evidence[field];
    int fields = records_field_count(records);
    records->evidence = g_new0(ColumnEvidence, fields);
    Weighing later = {
        .records = records, .first = fields / 2, .end = fields, .text = &records->evidence_text};
    bool is_large = (size_t)records->count * (size_t)fields >= VALUES_FOR_THREAD;
    GThread *helper = is_large ? watch_start_worker("fields", weigh_fields, &later) : NULL;
    weigh_fields(&(Weighing){
        .records = records, .end = helper ? later.first : fields, .text = &records->text});
    if (helper)
        g_thread_join(helper);
    return &records->evidence[field];
}

static bool is_listed(const Records *records, const char **names, int field)
{
    for (; *names; names++)
        if (records_find(records, *names) == field)
            return true;
    return false;
}

static bool refuse(const Records *records, int field, const FieldReading *reading, GError **error)
{
    static const char *const problems[] = {
        [DOUBT_NO_NUMBER] = "holds what is no number",
        [DOUBT_NO_DATE] = "holds what is no date",
        [DOUBT_CUT_DIGITS] =
            "is ambiguous, as a spreadsheet seems to have cut the digits of long IDs",
        [DOUBT_CURRENCIES] = "mixes currencies",
        [DOUBT_CODES] = "is ambiguous, as it could hold numbers or codes",
        [DOUBT_DECIMAL] = "is ambiguous, as its mark could part decimals or thousands",
        [DOUBT_ORDER] = "is ambiguous, as the day or the month could come first",
    };
    ColumnDoubt doubt = reading->doubt;
    g_autoptr(GString) fix = g_string_new(NULL);
    if (doubt == DOUBT_NO_NUMBER || doubt == DOUBT_NO_DATE)
        g_string_append(fix, "Mend it in the source, or leave such records out with \"where\"");
    else if (doubt == DOUBT_DECIMAL)
        g_string_printf(fix, "Name the decimal mark with %s or %s",
                        SOURCE_OPTION("decimal", "point"), SOURCE_OPTION("decimal", "comma"));
    else if (doubt == DOUBT_ORDER)
        g_string_printf(fix, "Name the order with %s or %s", SOURCE_OPTION("date_order", "dmy"),
                        SOURCE_OPTION("date_order", "mdy"));
    else
        g_string_printf(fix, "%s%s (\"as\": \"number\" in a mapping) %s",
                        doubt == DOUBT_CUT_DIGITS
                            ? "Export it again with that column as text. If these are amounts, "
                            : "",
                        SOURCE_OPTION("number_field", NULL),
                        doubt == DOUBT_CURRENCIES ? "drops the signs" : "takes numbers");
    if (doubt != DOUBT_NO_NUMBER && doubt != DOUBT_NO_DATE)
        g_string_append_printf(fix, "; %s (\"as\": \"text\" in a mapping) keeps it as it is",
                               SOURCE_OPTION("text_field", NULL));
    g_autofree char *shown =
        value_quote(records_value(records, reading->doubt_row, field), SHOWN_CHARACTERS);
    return fail(error, FAIL_REFUSED, "%s: field '%s' %s: %s in row %d. %s", records->name,
                records_field_name(records, field), problems[doubt], shown,
                records_row(records, reading->doubt_row)->line, fix->str);
}

/* What the file's other fields prove about this doubt, when they agree; said in a note. */
static char borrow_proof(Records *records, int field, ColumnDoubt doubt)
{
    char agreed = 0;
    int witness = -1;
    for (int other = 0; other < records_field_count(records); other++) {
        char proof = column_proof(field_evidence(records, other), doubt);
        if (!proof || records_traits(records, other)->origin)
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
                     doubt == DOUBT_ORDER ? SOURCE_OPTION("date_order", NULL)
                                          : SOURCE_OPTION("decimal", NULL));
    return agreed;
}

static char likely_order(Records *records, int field)
{
    const ColumnEvidence *evidence = field_evidence(records, field);
    char order = evidence->day_first ? 0 : borrow_proof(records, field, DOUBT_ORDER);
    if (order || evidence->month_first || evidence->dotted_dates != evidence->dates)
        return order;
    records_note(records,
                 "field '%s' is read with the day first, as dates with points are written; %s "
                 "overrules that",
                 records_field_name(records, field), SOURCE_OPTION("date_order", NULL));
    return 'd';
}

/* Only its name can tell whether a field of values such as 110 116 or PHP 7 holds amounts. */
static bool only_looks_numeric(Records *records, int field)
{
    const ColumnEvidence *evidence = field_evidence(records, field);
    const char *name = records_field_name(records, field);
    if (!evidence->pairs && !evidence->lettered)
        return false;
    FieldRole role = field_role(name, NULL);
    if (role == ROLE_OPTION || role == ROLE_TITLE || role == ROLE_SKU)
        return true;
    bool is_proven =
        evidence->priced || (evidence->pairs && (evidence->spaced || evidence->fractions));
    bool is_amount =
        role == ROLE_PRICE || role == ROLE_OWN || role == ROLE_MEASURE || quantity_is_money(name);
    if (is_proven || is_amount)
        return false;
    records_note(
        records,
        "field '%s' is kept as text, as its values need not be amounts; %s takes them as numbers",
        name, SOURCE_OPTION("number_field", NULL));
    return true;
}

/* Whether some value is such as 38,39 or 1.10. Half sizes have one digit after the mark. */
static bool lists_sizes(const Records *records, int field)
{
    for (int row = 0; row < records->count; row++) {
        Value value = records_value(records, row, field);
        const char *comma = value.kind == VALUE_TEXT ? strchr(value.text, ',') : NULL;
        if (comma && comma - value.text > 1 && strlen(comma + 1) > 1)
            return true;
        if (value.kind == VALUE_TEXT && typing_padded_decimals(value) > 1)
            return true;
    }
    return false;
}

/* The marks in the SKU 1.001, the categories 2,10 and the sizes 38,39 are part of the value. */
static bool marks_are_text(Records *records, int field)
{
    static const char *const CODES[] = {"mpn", "tariff", "tag", NULL};
    const ColumnEvidence *evidence = field_evidence(records, field);
    const char *name = records_field_name(records, field);
    bool has_marks = evidence->points || evidence->commas || evidence->first_doubtful_number;
    if (has_marks && !evidence->currency.length && quantity_is_version(name))
        return true;
    if (!has_marks || !evidence->numbers || evidence->floated == evidence->numbers ||
        evidence->first_damaged || evidence->currency.length || evidence->percentages ||
        quantity_is_money(name) || strchr(name, '%') || meaning_of_name(name).unit)
        return false;
    g_autofree char *stem = g_strndup(name, strcspn(name, "(["));
    Meaning meaning = meaning_of_name(stem);
    if (meaning_is(&meaning, MEANING_SKU) || meaning_is(&meaning, MEANING_ID) ||
        meaning_is(&meaning, MEANING_BARCODE) ||
        (meaning.kind == MEANING_CATEGORY && !meaning.detail && !meaning.has_unknown_words &&
         !quantity_is_amount(name)) ||
        (meaning_is(&meaning, MEANING_OTHER) && g_strv_contains(CODES, meaning.noun)))
        return true;
    return field_role(name, NULL) == ROLE_OPTION && lists_sizes(records, field);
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

    const ColumnEvidence *evidence = field_evidence(records, field);
    if (wanted == FIELD_AUTO && evidence->numbers >= evidence->others &&
        (only_looks_numeric(records, field) || marks_are_text(records, field)))
        return true;
    char decimal = traits->machine_written ? '.' : records->settings->decimal;
    char order = records->settings->date_order;
    *out = column_reading(evidence, wanted, decimal, order, &records->text);
    if (out->doubt == DOUBT_DECIMAL && !evidence->points && !evidence->currency.length)
        decimal = borrow_proof(records, field, DOUBT_DECIMAL);
    else if (out->doubt == DOUBT_ORDER)
        order = likely_order(records, field);
    if (out->doubt)
        *out = column_reading(evidence, wanted, decimal, order, &records->text);
    /* A price of 5- may be 5.00, and a size of 5- is 5½. A count of 5- is below zero. */
    if (out->type == FIELD_NUMBER && evidence->dashed && !out->minus_follows &&
        (meaning_of_name(records_field_name(records, field)).kind == MEANING_STOCK ||
         quantity_has(records_field_name(records, field), "tally")))
        out->minus_follows = out->respelled = true;
    if (wanted == FIELD_AUTO && out->type == FIELD_NUMBER && evidence->serials == evidence->numbers)
        records_note(records,
                     "field '%s' is read as numbers; if they are a spreadsheet's serial dates, "
                     "\"as\": \"date\" in a mapping converts them",
                     records_field_name(records, field));
    return !out->doubt || refuse(records, field, out, error);
}
