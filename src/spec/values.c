/* A field's values and type. A spec's own rows and figures are read exactly as a file's are. */
#include "spec/blueprint.h"

#include "base/cancel.h"
#include "infer/quantity.h"
#include "source/field.h"

#include <math.h>

#define LARGEST_BARE_SHARE 2 /* Who writes 20 for a percentage means 20%, and not 2000%. */
#define SHOWN_CHARACTERS 40

bool typed_is_formula(Value value)
{
    return value.kind == VALUE_TEXT && value.length > 1 && *value.text == '=';
}

static bool refuse(Value value, const char *problem, GError **error)
{
    g_autofree char *shown = value_quote(value, SHOWN_CHARACTERS);
    return fail(error, FAIL_USAGE, "%s %s", shown, problem);
}

/* A file's reader names its settings. In a spec, it is simpler to mend the value. */
static const char *const OWN_PROBLEMS[] = {
    [DOUBT_NO_NUMBER] =
        "is not a number like 1234.5; correct it, leave it empty, or use the type text",
    [DOUBT_NO_DATE] =
        "is not a date like 2026-03-31; correct it, leave it empty, or use the type text",
    [DOUBT_CUT_DIGITS] = "seems to have lost digits; write them all, or give the column a type",
    [DOUBT_CURRENCIES] =
        "is in another currency than the values before it; use one column for each",
    [DOUBT_DECIMAL] = "can be read in two ways; write it as a number without quotes, like 1234.5",
    [DOUBT_ORDER] = "can be read in two ways; write it like 2026-03-31",
};

static bool choose_reading(Blueprint *blueprint, SpecField *field, Records *records, int place,
                           FieldReading *reading, GError **error)
{
    FieldType wanted = field->type == TYPE_TEXT      ? FIELD_TEXT
                       : field->type >= TYPE_DATE    ? FIELD_DATE
                       : field->type != TYPE_UNKNOWN ? FIELD_NUMBER
                                                     : FIELD_AUTO;
    const ColumnEvidence *evidence = field_evidence(records, place);
    g_autoptr(GError) problem = NULL;
    if (field_read(records, place, wanted, reading, &problem))
        return true;
    if (reading->doubt == DOUBT_DECIMAL && g_str_equal(records->kind, "spec") &&
        !evidence->commas && blueprint_is_version_1(blueprint)) {
        blueprint_note(blueprint,
                       "'%s' is read with a decimal point: write its numbers without quotes",
                       field->name);
        *reading =
            column_reading(evidence, wanted, '.', records->settings->date_order, &blueprint->arena);
        if (!reading->doubt)
            return true;
    }
    bool has_none = reading->doubt == DOUBT_NO_DATE
                        ? !evidence->dates && !evidence->months
                        : reading->doubt == DOUBT_NO_NUMBER && !evidence->numbers;
    if (reading->doubt == DOUBT_ORDER && g_str_equal(records->kind, "spec") &&
        blueprint_is_version_1(blueprint)) {
        blueprint_note(blueprint, "'%s' was left as text: write its dates like 2026-03-31",
                       field->name);
        field->type = TYPE_TEXT;
        return true;
    }
    if (has_none || reading->doubt == DOUBT_CODES) {
        blueprint_note(blueprint, "'%s' was left as text: %s", field->name,
                       !has_none ? "it could hold codes; give it a type if they are numbers"
                       : wanted == FIELD_DATE ? "it holds no dates like 2026-03-31"
                                              : "it holds no numbers");
        field->type = TYPE_TEXT;
        return true;
    }
    if (g_str_equal(records->kind, "spec"))
        return refuse(records_value(records, reading->doubt_row, place),
                      OWN_PROBLEMS[reading->doubt], error);
    g_propagate_error(error, g_steal_pointer(&problem));
    return false;
}

/* Without their signs and units, 5k would be 5, and $5 and €5 would make 10. */
static bool require_one_scale(Blueprint *blueprint, SpecField *field, Records *records, int place,
                              GError **error)
{
    const ColumnEvidence *evidence = field_evidence(records, place);
    if (!type_is_amount(field->type))
        return true;
    if (evidence->first_second_currency)
        return refuse(records_value(records, evidence->first_second_currency - 1, place),
                      OWN_PROBLEMS[DOUBT_CURRENCIES], error);
    g_autofree char *unit = g_strndup(evidence->unit.start, (size_t)evidence->unit.length);
    bool scales = unit && (field->type == TYPE_CURRENCY || quantity_is(unit, "scale"));
    int first = scales ? evidence->first_measure : evidence->first_second_unit;
    bool was_asked = json_object_get(field->spec, "type");
    if (first && was_asked && !evidence->numbers && blueprint_is_version_1(blueprint)) {
        blueprint_note(blueprint, "'%s' was left as text: it holds no plain numbers", field->name);
        field->type = TYPE_TEXT;
        return true;
    }
    return !first || !was_asked ||
           refuse(records_value(records, first - 1, place), OWN_PROBLEMS[DOUBT_NO_NUMBER], error);
}

/* Sums pass over text and gaps, so the first value that became either is named. */
static void note_misfits(Blueprint *blueprint, const SpecField *field, const Records *records,
                         int place, const Value *values)
{
    int first = 0, count = 0;
    for (int row = 0; field->type > TYPE_TEXT && row < records->count; row++) {
        if (records_value(records, row, place).kind != VALUE_TEXT ||
            values[row].kind == VALUE_NUMBER)
            continue;
        first = count ? first : row;
        count++;
    }
    if (!count)
        return;
    g_autofree char *shown = value_quote(records_value(records, first, place), SHOWN_CHARACTERS);
    blueprint_note(blueprint, "'%s' has no %s in %d row(s), such as %s in row %d", field->name,
                   field->type >= TYPE_DATE ? "date" : "number", count, shown,
                   records_row(records, first)->line);
}

/* As when Excel opens a CSV: its formulas find TRUE only among booleans. */
static void read_flags(SpecField *field, Value *values, int count)
{
    if (field->type != TYPE_TEXT || json_object_get(field->spec, "type") ||
        json_object_get(field->spec, "choices"))
        return;
    for (int row = 0; row < count; row++)
        if (!value_is_blank(values[row]) &&
            (values[row].kind != VALUE_TEXT || !word_is_one_of(values[row].text, "TRUE FALSE")))
            return;
    for (int row = 0; row < count; row++)
        if (!value_is_blank(values[row]))
            values[row] = value_boolean(word_is_one_of(values[row].text, "TRUE"));
    field->has_flags = true;
}

bool values_read(Blueprint *blueprint, SpecField *field, Records *records, int place, Value *values,
                 GError **error)
{
    FieldReading reading;
    if (!keep_going(error) || !choose_reading(blueprint, field, records, place, &reading, error))
        return false;
    const ColumnEvidence *evidence = field_evidence(records, place);
    if (field->type == TYPE_UNKNOWN &&
        evidence->numbers + evidence->dates + evidence->others + evidence->measures)
        field->type = type_of_column(blueprint, field->name, evidence, reading.type);
    if (!require_one_scale(blueprint, field, records, place, error))
        return false;
    for (int row = 0; row < records->count; row++) {
        Value given = records_value(records, row, place);
        if (field->type == TYPE_TEXT && (reading.exact || reading.type != FIELD_TEXT) &&
            given.kind == VALUE_NUMBER) {
            g_autofree char *digits = value_to_string(given);
            values[row] = value_text(arena_strdup(&blueprint->arena, digits));
        } else if (field->type != TYPE_TEXT && given.kind != VALUE_EMPTY) {
            values[row] =
                field_quantity(&reading, given, blueprint->book->date1904, &blueprint->arena);
        }
        bool is_bare = given.kind != VALUE_TEXT || !strchr(given.text, '%');
        if (field->type == TYPE_PERCENT && is_bare && values[row].kind == VALUE_NUMBER &&
            fabs(values[row].number) >= LARGEST_BARE_SHARE)
            return fail(error, FAIL_USAGE,
                        "%g would be %g%%; write \"%g%%\" or a fraction, or use the type number",
                        values[row].number, values[row].number * 100, values[row].number);
    }
    read_flags(field, values, records->count);
    note_misfits(blueprint, field, records, place, values);
    if (!field->currency &&
        (!blueprint->look.currency_given || !g_str_equal(records->kind, "spec")))
        field->currency = reading.currency;
    return true;
}

Records *values_as_records(Blueprint *blueprint, const SourceSettings *settings, int count)
{
    Records *records = records_new("the rows", "spec", settings);
    g_ptr_array_add(blueprint->sources, records);
    for (int row = 0; row < count; row++)
        records_add_row(records, 0, row + 1);
    return records;
}

int values_add_field(Records *records, const char *name, const Value *values)
{
    int place = records_add_field(records, name);
    for (int row = 0; row < records->count; row++)
        if (!typed_is_formula(values[row]))
            records_set(records, (Record *)records_row(records, row), place,
                        records_keep(records, values[row]));
    return place;
}
