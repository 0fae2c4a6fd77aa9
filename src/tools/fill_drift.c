#include "tools/fill_drift.h"

#include "infer/spelling.h"
#include "infer/unit.h"
#include "template/acceptance.h"
#include "template/mapping/cell_rule.h"
#include "template/survey/requirements.h"

enum {
    SAMPLED_ROWS = 120,
    FEWEST_RECORDS = 4, /* That a few products all lack something is no news. */
    NEARLY_ALL_PERCENT = 90,
};

/* One column of the mapping. */
typedef struct {
    FillCall *call;
    const char *key;
    int column;
    const Meaning *meaning;
    json_t *rule; /* In the long form. */
    int field;    /* The one that it copies, or -1. */
} DriftColumn;

/* A unit or a currency; NULL for what is not stated. */
typedef struct {
    const char *source, *column;
} StatedUnits;

static bool is_priced(const DriftColumn *column)
{
    return meaning_is(column->meaning, MEANING_PRICE);
}

/* A renamed field goes by the plan's name for it. "" for one that is known to be gone. */
static const char *name_in_file(const Records *records, int field)
{
    const char *name = records_field_name(records, field);
    const char *now =
        json_get_text(json_object_get(records->settings->stated, "field_names"), name, name);
    return !*now || records_find(records, now) == field ? now : name;
}

static const char *unit_in_values(const Records *records, int field, bool is_money)
{
    for (int row = 0; row < MIN(records->count, SAMPLED_ROWS); row++) {
        Value value = records_value(records, row, field);
        SpelledNumber number;
        if (value.kind != VALUE_TEXT || !spelled_number(value.text, value.length, &number))
            continue;
        Substring part = is_money ? number.currency : number.unit;
        g_autofree char *text = part.length ? g_strndup(part.start, (size_t)part.length) : NULL;
        if (text)
            return is_money ? g_intern_string(text) : unit_symbol(text);
    }
    return NULL;
}

static const char *currency_in_own_field(const Records *records)
{
    for (int field = 0; records->count && field < records_field_count(records); field++) {
        Meaning meaning = meaning_of_name(records_field_name(records, field));
        Value value = records_value(records, 0, field);
        if (meaning_is(&meaning, MEANING_CURRENCY) && value.kind == VALUE_TEXT)
            return meaning_currency(value.text);
    }
    return NULL;
}

static const char *source_unit(const DriftColumn *column)
{
    const Records *records = column->call->mapped->records;
    if (column->field < 0)
        return NULL;
    Meaning named = meaning_of_name(name_in_file(records, column->field));
    if (is_priced(column)) {
        const char *shown = unit_in_values(records, column->field, true);
        return shown ? shown : named.currency ? named.currency : currency_in_own_field(records);
    }
    /* A rule that converts follows the unit that each value brings. */
    return named.unit || json_object_get(column->rule, "to")
               ? named.unit
               : unit_in_values(records, column->field, false);
}

static bool differ(const DriftColumn *column, const char *one, const char *other)
{
    return one && other &&
           !(is_priced(column) ? currency_can_be_same(one, other) : g_str_equal(one, other));
}

static bool is_exchanged(const DriftColumn *column)
{
    return is_priced(column) && json_get_number(column->rule, "times", 1) != 1;
}

static bool has_drifted(const DriftColumn *column, StatedUnits was, StatedUnits now)
{
    bool converts = json_object_get(column->rule, "to") || json_object_get(column->rule, "times");
    bool clashes_anew =
        !converts && !(was.source && was.column) && differ(column, now.source, now.column);
    const char *from = unit_symbol(json_get_text(column->rule, "from", ""));
    const char *to = unit_symbol(json_get_text(column->rule, "to", ""));
    return clashes_anew || (was.source && !now.source) ||
           differ(column, was.source ? was.source : from, now.source) ||
           differ(column, was.column ? was.column : to, now.column);
}

static void append_side(GString *out, const char *side, const char *was, const char *now)
{
    if (!now && !was)
        return;
    g_string_append_printf(out, "%s%s %s%s", out->len ? ", and " : "", side,
                           now ? "is in " : "names no currency", now ? now : "");
    if (g_strcmp0(was, now) != 0)
        g_string_append_printf(out, " now (it was %s%s)", was ? "in " : "not stated",
                               was ? was : "");
}

static void warn_of_units(const DriftColumn *column, StatedUnits was, StatedUnits now)
{
    g_autofree char *title = survey_column_title(column->call->survey, column->column);
    g_autoptr(GString) sides = g_string_new(NULL);
    append_side(sides, "your field", was.source, now.source);
    append_side(sides, "the column", was.column, now.column);
    Finding *finding =
        findings_add(column->call->mapped->findings, CODE_SOURCE_CONFLICT, NULL, (Range){0},
                     "%s: %s. The plan's rule was not made for that; give %s", title, sides->str,
                     is_priced(column) ? "the exchange rate" : "your field's unit");
    finding->cause = is_priced(column) ? CAUSE_OTHER_CURRENCY : CAUSE_OTHER_UNIT;
    finding->details = json_pack("{ss ss*}", "column", column->key, "unit", now.source);
}

static void check_units(const DriftColumn *column, bool is_answered, json_t *next)
{
    const Meaning *meaning = column->meaning;
    if (!is_priced(column) && !(meaning_is_measure(meaning->kind) && !meaning_aspect(meaning)))
        return;
    const json_t *kept =
        json_object_get(json_object_get(column->call->arguments, "units"), column->key);
    StatedUnits was = {.source = json_get_text(kept, "source", NULL),
                       .column = json_get_text(kept, "column", NULL)};
    StatedUnits now = {.source = source_unit(column),
                       .column = is_priced(column) ? meaning->currency : meaning->unit};
    /* A file that stops naming its unit has most likely kept it, unless that was a foreign
     * currency. */
    if (!now.source && !is_exchanged(column))
        now.source = was.source;
    now.column = now.column ? now.column : was.column;
    if (kept && !is_answered && has_drifted(column, was, now))
        warn_of_units(column, was, now);
    if (now.source || now.column)
        json_object_set_new(next, column->key,
                            json_pack("{ss* ss*}", "source", now.source, "column", now.column));
}

static bool was_always_filled(const DriftColumn *column)
{
    EACH_JSON (key, json_object_get(column->call->arguments, "always_filled"))
        if (!g_strcmp0(json_string_value(key), column->key))
            return true;
    return false;
}

/* A broken export may keep a field's name and lose its values, which an upload would then wipe. */
static void check_filled(const DriftColumn *column, bool is_answered, json_t *next)
{
    const Records *records = column->call->mapped->records;
    /* A sale ends for all products at once. */
    if (column->field < 0 || column->meaning->qualifiers & (QUALIFIER_SALE | QUALIFIER_LIST))
        return;
    int64_t filled = 0;
    for (int row = 0; row < records->count; row++)
        filled += value_is_blank(records_value(records, row, column->field)) ? 0 : 1;
    bool is_telling = records->count >= FEWEST_RECORDS;
    if (is_telling ? filled * 100 >= (int64_t)records->count * NEARLY_ALL_PERCENT
                   : was_always_filled(column))
        json_array_append_new(next, json_text(column->key));
    const char *name = name_in_file(records, column->field);
    if (filled || !is_telling || is_answered || !*name || !was_always_filled(column))
        return;
    g_autofree char *title = survey_column_title(column->call->survey, column->column);
    Finding *finding =
        findings_add(column->call->mapped->findings, CODE_SOURCE_GAP, NULL, (Range){0},
                     "%s: the field '%s' is empty in all %d records, where nearly all "
                     "had it in the last run; check that the source is whole",
                     title, name, records->count);
    finding->cause = CAUSE_EMPTIED;
    finding->details = json_pack("{ss}", "column", column->key);
}

static bool has_answer(const DriftColumn *column, const GArray *answers, AnswerKind kind)
{
    EACH_ITEM (const FillAnswer, answer, answers)
        if (answer->kind == kind &&
            survey_find_column(column->call->survey, answer->column, NULL) == column->column)
            return true;
    return false;
}

static void keep(json_t *arguments, const char *member, json_t *value)
{
    json_object_del(arguments, member);
    if (json_object_size(value) || json_array_size(value))
        json_object_set(arguments, member, value);
}

bool fill_check_drift(FillCall *call, const GArray *answers, GError **error)
{
    const Job *job = call->context->job;
    if (!job || !(job->save_as || job->replay) || call->extras.wanted)
        return true;
    g_autoptr(Requirements) requirements = requirements_new(call->survey, error);
    if (!requirements)
        return false;
    const Records *records = call->mapped->records;
    g_autoptr(json_t) units = json_object();
    g_autoptr(json_t) filled = json_array();
    EACH_MEMBER (key, given, json_object_get(call->arguments, "mapping")) {
        int number = survey_find_column(call->survey, key, NULL);
        g_autoptr(json_t) rule = rule_long_form(given, records);
        if (!number || number > call->survey->column_count || json_object_get(rule, "value"))
            continue;
        const char *field = json_get_text(rule, "field", NULL);
        DriftColumn column = {.call = call,
                              .key = key,
                              .column = number,
                              .meaning = requirements_meaning(requirements, number),
                              .rule = rule,
                              .field = field ? records_find(records, field) : -1};
        check_units(&column,
                    has_answer(&column, answers, is_priced(&column) ? ANSWER_RATE : ANSWER_UNIT),
                    units);
        /* A required column's gaps are asked about anyway. */
        if (!requirements_why_required(requirements, number))
            check_filled(&column, has_answer(&column, answers, ANSWER_DEFAULT), filled);
    }
    keep(call->arguments, "units", units);
    keep(call->arguments, "always_filled", filled);
    return true;
}
