/*
 * A plan's sheets after the first. An answer names their columns as "Offers!Colour", and amends the
 * plan's own rule, since no feeds stand for it.
 */
#include "base/array.h"
#include "base/text.h"
#include "template/acceptance.h"
#include "tools/interview/asker.h"

static bool is_further(const Interview *interview, const FollowedStep *step)
{
    return step->survey->sheet != replay_step(interview->replay, 0)->survey->sheet;
}

/* What follows the step's sheet in an answer's column; NULL if that names no such sheet. */
static const char *name_within(const Interview *interview, const FollowedStep *step,
                               const char *column)
{
    const char *sheet = step->survey->sheet->name;
    bool is_named = column && is_further(interview, step) && g_str_has_prefix(column, sheet) &&
                    column[strlen(sheet)] == '!';
    return is_named ? column + strlen(sheet) + 1 : NULL;
}

bool answer_is_for_further_sheet(const Interview *interview, const FillAnswer *answer)
{
    EACH_ITEM (const FollowedStep, step, interview->replay ? interview->replay->steps : NULL)
        if (name_within(interview, step, answer->column))
            return true;
    return false;
}

/* Counts the call's rules that took the answer. */
static bool amend_call(const Interview *interview, const FollowedStep *step,
                       const FillAnswer *answer, json_t *call, int *amended, GError **error)
{
    const char *name = name_within(interview, step, answer->column);
    int column = name ? survey_find_column(step->survey, name, error) : 0;
    if (!column)
        return !name;
    g_autoptr(GPtrArray) mappings = plan_mappings(call);
    g_autoptr(Records) none = records_new("", "", NULL);
    EACH (json_t, mapping, mappings) {
        const json_t *rule = json_object_get(mapping, column_name(column).text);
        if (!rule || json_object_get(rule, "value"))
            continue;
        if (json_object_set_new(mapping, column_name(column).text,
                                answer_amend_rule(answer, rule, none, error)))
            return false;
        ++*amended;
    }
    return true;
}

bool further_sheet_check_answer(const Interview *interview, const FillAnswer *answer,
                                GError **error)
{
    if (answer->kind != ANSWER_ENTRY && answer->kind != ANSWER_DEFAULT &&
        answer->kind != ANSWER_SHORTEN)
        return fail(error, FAIL_USAGE,
                    "column '%s': beyond a plan's first sheet, a value can be translated, given a "
                    "default or shortened; for anything else, edit the plan",
                    answer->column);
    int amended = 0;
    EACH_ITEM (const FollowedStep, step, interview->replay->steps) {
        g_autoptr(json_t) call = json_deep_copy(step->call);
        if (!amend_call(interview, step, answer, call, &amended, error))
            return fail_at(error, "column '%s'", answer->column);
    }
    return amended ||
           fail(error, FAIL_USAGE, "column '%s': the plan feeds it from no field", answer->column);
}

void further_sheet_put_answers(const Interview *interview, const FollowedStep *step, json_t *call)
{
    int amended = 0;
    EACH_ITEM (const FillAnswer, answer, interview->job->answers)
        amend_call(interview, step, answer, call, &amended, NULL);
}

/* Asking */

typedef struct {
    const Interview *interview;
    const Finding *finding;
    const Survey *survey;
    int column;
    const json_t *rule; /* As the draft was made by it. */
    const Meaning *meaning;
    Rules *rules;
} FurtherColumn;

static const json_t *drafted_rule(const Interview *interview, const Finding *finding, int column,
                                  const Survey **survey)
{
    EACH_JSON_AT (place, call, interview->replay ? interview->drafted_calls : NULL) {
        const json_t *rule =
            json_object_get(json_object_get(call, "mapping"), column_name(column).text);
        *survey = replay_step(interview->replay, (guint)place)->survey;
        if (rule && g_str_equal((*survey)->sheet->name, finding->sheet))
            return rule;
    }
    return NULL;
}

/* The source's value that the rule's table turned into this one; else this one. */
static const char *source_value(const FurtherColumn *asked, const char *written)
{
    EACH_MEMBER (key, entry, json_object_get(asked->rule, "table"))
        if (asked->finding->code == CODE_NOT_IN_LIST &&
            !g_strcmp0(json_string_value(entry), written))
            return key;
    return written;
}

static void ask_for_value(const FurtherColumn *asked, const char *value, Address at,
                          GPtrArray *open)
{
    const Survey *survey = asked->survey;
    g_autofree char *shown = value_quote(value_text(value), SAMPLE_CHARACTERS);
    g_autofree char *title = survey_column_title(survey, asked->column);
    g_autofree char *key = survey_column_key(survey, asked->column);
    FillQuestion *question = question_add(
        open, asked->interview, QUESTION_VALUE, 0, "%s is %s. What should stand for it?", shown,
        asked->finding->code == CODE_NEW_VALUE ? "new to the plan" : "not in its list");
    question->column_key = g_strdup_printf("%s!%s", survey->sheet->name, key);
    question->title = g_strdup_printf("%s in sheet '%s'", title, survey->sheet->name);
    question->help = g_strdup("");
    question->meaning = *asked->meaning;
    question_take_text(question, (FillAnswer){.kind = ANSWER_ENTRY, .subject = value});
    question_list_entries(open, asked->rules, survey, at);
    g_autoptr(GPtrArray) offered = question->entries->len > ENTRIES_OFFERED
                                       ? question_search(question->entries, value, NEAREST_OFFERED)
                                       : g_ptr_array_ref(question->entries);
    question_offer_entries(question, offered);
    question_offer_text(question, "Leave those cells empty", "");
    if (!question->entries->len)
        question_offer_text(question, "Write it as it is", value);
}

/* False where the rule's table cannot settle the finding. */
static bool ask_for_values(const Asker *asker, const Finding *finding, int column)
{
    enum { MOST_ASKED = 10 }; /* At a time, since the list is searched for each. */
    FurtherColumn asked = {.interview = asker->interview, .finding = finding, .column = column};
    if (finding->code == CODE_NOT_IN_LIST || finding->code == CODE_NEW_VALUE)
        asked.rule = drafted_rule(asker->interview, finding, column, &asked.survey);
    if (!asked.rule || json_object_get(asked.rule, "value") ||
        json_object_get(asked.rule, "split") || json_object_get(asked.rule, "separator"))
        return false;
    g_autoptr(Requirements) requirements = requirements_new(asked.survey, NULL);
    if (!requirements || column > asked.survey->column_count)
        return false;
    asked.meaning = requirements_meaning(requirements, column);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH_ITEM (const ReviewedSheet, sheet, asker->fresh->review->sheets) {
        if (!g_str_equal(sheet->sheet->name, finding->sheet))
            continue;
        g_autoptr(Rules) rules = rules_new(sheet->sheet, sheet->data_start_row);
        asked.rules = rules;
        EACH_ITEM (const CellFault, fault, sheet->faults) {
            if (g_hash_table_size(seen) == MOST_ASKED || !finding_is_like(finding, fault->finding))
                continue;
            g_autofree char *value = cell_fault_value(sheet, fault);
            if (!planned_accepts_value(asker->interview, finding, value) &&
                g_hash_table_add(seen, g_utf8_casefold(value, -1)))
                ask_for_value(&asked, source_value(&asked, value), fault->at, asker->open);
        }
    }
    return g_hash_table_size(seen) > 0;
}

/* An acceptance names its column by letters alone, whatever the sheet. */
static void offer_to_accept(const Asker *asker, FillQuestion *question, const Finding *finding,
                            int column, const char *label)
{
    g_autofree char *letters = column ? g_strdup(column_name(column).text) : NULL;
    guint first = question->choices->len;
    asker_offer_ways_out(asker, question, &(Blocked){.finding = finding}, label);
    for (guint i = first; letters && i < question->choices->len; i++)
        g_array_index(question->choices, QuestionChoice, i).answer.column =
            g_string_chunk_insert(question->texts, letters);
}

void ask_about_further_sheet(const Asker *asker, const Finding *finding)
{
    int column = acceptance_of(finding, NULL).column;
    guint first = asker->open->len;
    bool has_values = column && ask_for_values(asker, finding, column);
    if (!has_values)
        question_add(asker->open, asker->interview, QUESTION_FINDING, 0, "In sheet '%s': %s",
                     finding->sheet, finding->message);
    for (guint i = first; i < asker->open->len; i++)
        offer_to_accept(asker, asker->open->pdata[i], finding, column,
                        has_values ? "Keep all of this column's values as they are"
                                   : "Store it as it is");
}
