#include "tools/interview/interview.h"

#include "base/array.h"
#include "template/acceptance.h"
#include "tools/draft.h"
#include "tools/fill_mapping.h"
#include "tools/interview/rejected.h"

static void source_clear(void *data)
{
    InterviewSource *source = data;
    feeds_free(source->feeds);
    mapped_free(source->gathered);
    records_free(source->records);
}

/* Taking answers */

static bool answer_column(Interview *interview, const FillAnswer *answer, bool is_new,
                          GError **error)
{
    int column = survey_find_column(interview->survey, answer->column, error);
    if (!column)
        return false;
    /* A plan's rule may convert to a unit that the column no longer has. */
    FillAnswer whole = *answer;
    if (answer->kind == ANSWER_UNIT && !answer->subject && interview->replay &&
        column <= interview->survey->column_count)
        whole.subject = requirements_meaning(interview->requirements, column)->unit;
    /* With several sources, it is for those that it suits. */
    g_autoptr(GError) refusal = NULL;
    bool is_taken = false;
    EACH_ITEM (const InterviewSource, source, interview->sources) {
        bool was_answered = column <= interview->survey->column_count &&
                            source->feeds->columns[column].basis == FEED_ANSWERED;
        if (!feeds_answer(source->feeds, column, &whole, refusal ? NULL : &refusal))
            continue;
        if (was_answered && !is_new && answer_chooses_origin(answer) &&
            interview->sources->len == 1)
            return fail(error, FAIL_USAGE, "column '%s' is given twice; give each column once",
                        answer->column);
        is_taken = true;
    }
    if (is_taken)
        return true;
    g_propagate_error(error, g_steal_pointer(&refusal));
    return fail_at(error, "column '%s'", answer->column);
}

static bool take_answer(Interview *interview, const FillAnswer *answer, bool is_new, GError **error)
{
    FindingCode code;
    if (interview->returned && !repair_check_answer(interview->returned->repair, answer, error))
        return false;
    if (answer_is_for_further_sheet(interview, answer))
        return further_sheet_check_answer(interview, answer, error);
    if (!interview_check_amount(interview, answer, error))
        return false;
    /* A repair changes the upload's own values, and needs a feed only for another origin. */
    if (interview->returned && answer_is_about_column(answer) && !answer_chooses_origin(answer))
        return true;
    if (answer_is_about_column(answer))
        return answer_column(interview, answer, is_new, error);
    if (answer->column && !survey_find_column(interview->survey, answer->column, error))
        return false;
    if (answer_renames(answer) && !interview->replay)
        return fail(error, FAIL_USAGE, "only a plan knows fields and columns by earlier names");
    if (answer->kind == ANSWER_ACCEPT)
        return acceptance_code(answer->text, &code, error);
    if (answer->kind == ANSWER_CONFIRM)
        EACH_ITEM (const InterviewSource, source, interview->sources)
            source->feeds->confirmed = true;
    if (answer->kind == ANSWER_KEEP_WHOLE)
        return records_require(interview_source_feeds(interview, 0)->records, answer->text,
                               error) >= 0;
    if (answer->kind == ANSWER_KEY)
        interview->job->key = g_intern_string(answer->text);
    if (answer->kind == ANSWER_EXISTING) {
        Existing existing = existing_parse(answer->text);
        if (existing != EXISTING_KEEP && existing != EXISTING_REPLACE)
            return fail(error, FAIL_USAGE, "say keep or replace");
        interview->job->choices.existing = existing;
    }
    return true;
}

static bool changes_reading(const FillAnswer *answer)
{
    return answer->kind == ANSWER_DECIMAL || answer->kind == ANSWER_DATE_ORDER;
}

static bool open_sources(Interview *interview, GError **error)
{
    Job *job = interview->job;
    json_decref(interview->source_options);
    job->source_options = interview->source_options = json_object();
    json_object_update(job->source_options, interview->own_source_options);
    EACH_ITEM (const FillAnswer, answer, job->answers)
        if (changes_reading(answer))
            json_object_set_new(job->source_options,
                                answer->kind == ANSWER_DECIMAL ? "decimal" : "date_order",
                                json_text(answer->text));
    g_array_set_size(interview->sources, 0);
    if (interview->replay)
        return planned_open_sources(interview, error);
    for (guint i = 0; i < job->sources->len; i++) {
        InterviewSource source = {.name = job->sources->pdata[i]};
        source.records = job_open_source(interview->context, source.name, error);
        if (source.records)
            source.feeds =
                feeds_new(interview->survey, source.records, interview->remembered, error);
        g_array_append_val(interview->sources, source);
        if (!source.feeds)
            return false;
    }
    return true;
}

/* Builds the state afresh from the job's answers. */
static bool load(Interview *interview, GError **error)
{
    interview->job->choices.existing = interview->own_existing;
    interview->job->key = interview->own_key;
    g_clear_pointer(&interview->blockers, g_ptr_array_unref);
    g_clear_pointer(&interview->drafted_calls, json_decref);
    if (!open_sources(interview, error) ||
        (interview->returned && !rejected_prepare_sources(interview, error)))
        return false;
    EACH_ITEM (const FillAnswer, answer, interview->job->answers)
        if (answer_chooses_origin(answer) && !take_answer(interview, answer, false, error))
            return false;
    EACH_ITEM (const FillAnswer, answer, interview->job->answers)
        if (!answer_chooses_origin(answer) && !take_answer(interview, answer, false, error))
            return false;
    return true;
}

/* The same after an answer that may change how a plan fits, or without one. */
static bool reload(Interview *interview, GError **error)
{
    Replay *replay =
        interview->replay ? replay_new(interview->context, interview->template, error) : NULL;
    if (interview->replay && !replay)
        return false;
    g_array_set_size(interview->sources, 0);
    replay_free(interview->replay);
    interview->replay = replay;
    return load(interview, error);
}

Interview *interview_new(ToolContext *context, GError **error)
{
    g_autoptr(Interview) interview = g_new(Interview, 1);
    Job *job = context->job;
    *interview = (Interview){
        .context = context,
        .job = job,
        .sources = g_array_new(false, false, sizeof(InterviewSource)),
        .history = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
        .own_key = job->key,
        .own_source_options = job->source_options,
        .is_answerable = true,
    };
    g_array_set_clear_func(interview->sources, source_clear);
    interview->template = job_open_template(context, error);
    /* Without sources, a repair only teaches its plan. */
    bool replays = job->replay && (!job->rejected || job->sources->len);
    if (!interview->template ||
        (replays && !(interview->replay = replay_new(context, interview->template, error))))
        return NULL;
    interview->own_existing = job->choices.existing;
    const json_t *first = interview->replay ? replay_step(interview->replay, 0)->call : NULL;
    interview->survey = tool_survey(context, interview->template, first, error);
    if (!interview->survey)
        return NULL;
    if (!interview->survey->column_count) {
        fail(error, FAIL_INPUT, "%s: sheet '%s' is empty; a template has a row of labels",
             job->original, interview->survey->sheet->name);
        return NULL;
    }
    if (job->rejected && !rejected_open(interview, error))
        return NULL;
    interview->requirements = requirements_new(interview->survey, error);
    g_autoptr(GError) unreadable = NULL;
    interview->remembered = remembered_load(&unreadable);
    if (unreadable && context->progress)
        context->progress(context->callback_data, unreadable->message);
    return interview->requirements && load(interview, error) ? g_steal_pointer(&interview) : NULL;
}

void interview_free(Interview *interview)
{
    if (!interview)
        return;
    interview->job->source_options = interview->own_source_options;
    json_decref(interview->source_options);
    g_array_unref(interview->sources);
    replay_free(interview->replay);
    returned_upload_free(interview->returned);
    g_ptr_array_unref(interview->history);
    g_clear_pointer(&interview->remembered, g_ptr_array_unref);
    g_clear_pointer(&interview->requirements, requirements_free);
    survey_free(interview->survey);
    g_clear_pointer(&interview->template, book_free);
    g_free(interview->draft);
    json_decref(interview->drafted_calls);
    g_clear_pointer(&interview->blockers, g_ptr_array_unref);
    g_free(interview);
}

static void restore(Interview *interview)
{
    g_autoptr(GArray) earlier =
        g_ptr_array_steal_index(interview->history, interview->history->len - 1);
    g_array_set_size(interview->job->answers, 0);
    EACH_ITEM (const FillAnswer, answer, earlier)
        answers_add(interview->job->answers, *answer);
}

/* A new field or constant makes all that was said about its column moot. */
static void drop_overruled(Interview *interview, int column)
{
    GArray *answers = interview->job->answers;
    for (guint i = answers->len; interview->sources->len == 1 && i-- > 0;) {
        const FillAnswer *earlier = &g_array_index(answers, FillAnswer, i);
        if (earlier->column && earlier->kind != ANSWER_RULE && !answer_is_correction(earlier) &&
            survey_find_column(interview->survey, earlier->column, NULL) == column)
            g_array_remove_index(answers, i);
    }
}

static void note_history(Interview *interview)
{
    g_assert(interview->is_answerable);
    GArray *before = answers_new();
    EACH_ITEM (const FillAnswer, earlier, interview->job->answers)
        answers_add(before, *earlier);
    g_ptr_array_add(interview->history, before);
}

/* For one that has been taken. */
static bool add_answer(Interview *interview, FillAnswer answer, GError **error)
{
    int column = answer.column ? survey_find_column(interview->survey, answer.column, NULL) : 0;
    if (answer_chooses_origin(&answer))
        drop_overruled(interview, column);
    answers_add(interview->job->answers, answer);

    interview->proposals_seen |= answer.kind == ANSWER_CONFIRM;
    bool goes_on = answer.kind == ANSWER_ENTRY && column && interview->blockers &&
                   !interview->returned &&
                   (!interview->entry_column || interview->entry_column == column);
    interview->entry_column = goes_on ? column : 0;
    if (!goes_on)
        g_clear_pointer(&interview->blockers, g_ptr_array_unref);
    if (answer.kind == ANSWER_RULE || answer.kind == ANSWER_EXPAND || answer_is_correction(&answer))
        g_clear_pointer(&interview->drafted_calls, json_decref);
    bool refits = interview->replay &&
                  (answer_renames(&answer) ||
                   (answer_chooses_origin(&answer) && !replay_is_whole(interview->replay)));
    return !(changes_reading(&answer) || refits) || reload(interview, error);
}

static bool take_back(Interview *interview)
{
    restore(interview);
    reload(interview, NULL);
    return false;
}

bool interview_answer(Interview *interview, FillAnswer answer, GError **error)
{
    if (!take_answer(interview, &answer, true, error))
        return false;
    note_history(interview);
    return add_answer(interview, answer, error) || take_back(interview);
}

bool interview_answer_together(Interview *interview, const GArray *answers, GError **error)
{
    note_history(interview);
    EACH_ITEM (const FillAnswer, answer, answers)
        if (!take_answer(interview, answer, true, error) || !add_answer(interview, *answer, error))
            return take_back(interview);
    return true;
}

void interview_rename_products(Interview *interview, const json_t *names)
{
    GArray *answers = interview->job->answers;
    for (guint i = 0; i < answers->len; i++) {
        FillAnswer *answer = &g_array_index(answers, FillAnswer, i);
        const char *name =
            answer->kind == ANSWER_CORRECT ? json_get_text(names, answer->subject, NULL) : NULL;
        if (!name)
            continue;
        g_free((char *)answer->subject);
        answer->subject = g_strdup(name);
    }
    g_clear_pointer(&interview->blockers, g_ptr_array_unref);
    g_clear_pointer(&interview->drafted_calls, json_decref);
}

bool interview_go_back(Interview *interview, GError **error)
{
    if (!interview->history->len)
        return fail(error, FAIL_USAGE, "nothing has been answered yet");
    restore(interview);
    return reload(interview, error);
}

const Feeds *interview_feeds(const Interview *interview, int source)
{
    return (guint)source < interview->sources->len
               ? interview_source_feeds(interview, (guint)source)
               : NULL;
}

const char *interview_source_name(const Interview *interview, int source)
{
    return g_array_index(interview->sources, InterviewSource, source).name;
}

const char *interview_draft_name(const Interview *interview)
{
    return interview->draft;
}

const Job *interview_job(const Interview *interview)
{
    return interview->job;
}
