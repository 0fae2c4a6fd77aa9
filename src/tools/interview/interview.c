#include "tools/interview/interview.h"

#include "base/array.h"
#include "base/cancel.h"
#include "base/option.h"
#include "base/text.h"
#include "template/acceptance.h"
#include "tools/draft.h"
#include "tools/fill_mapping.h"
#include "tools/fill_template.h"
#include "tools/interview/rejected.h"
#include "tools/store.h"

enum { NAMES_SHOWN = 20, UNFED_SHOWN = 6, NAME_CHARACTERS = 40 };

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
    /* With several sources, it is for those that it suits. */
    g_autoptr(GError) refusal = NULL;
    bool is_taken = false;
    EACH_ITEM (const InterviewSource, source, interview->sources) {
        bool was_answered = column <= interview->survey->column_count &&
                            source->feeds->columns[column].basis == FEED_ANSWERED;
        if (!feeds_answer(source->feeds, column, answer, refusal ? NULL : &refusal))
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
    bool goes_on = answer.kind == ANSWER_ENTRY && interview->blockers && !interview->returned &&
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

/* Drafting */

Existing interview_usual_existing(const Interview *interview)
{
    Occupants occupants = interview->survey->occupants;
    return occupants == OCCUPANTS_EXAMPLES   ? EXISTING_REPLACE
           : occupants == OCCUPANTS_PRODUCTS ? EXISTING_KEEP
                                             : EXISTING_OVERWRITE;
}

static void append_names(GString *out, const GPtrArray *names, guint most)
{
    for (guint i = 0; i < MIN(names->len, most); i++) {
        g_autofree char *name = text_shorten(names->pdata[i], NAME_CHARACTERS);
        g_string_append_printf(out, "%s%s", i ? ", " : "", name);
    }
    if (names->len > most)
        g_string_append_printf(out, " and %u more", names->len - most);
}

static GPtrArray *unfed_columns(const Feeds *feeds, bool with_proposals)
{
    GPtrArray *titles = g_ptr_array_new_with_free_func(g_free);
    for (int column = 1; column <= feeds->survey->column_count; column++)
        if (*feeds->columns[column].header && !feeds_rule(feeds, column, with_proposals))
            g_ptr_array_add(titles, survey_column_title(feeds->survey, column));
    return titles;
}

static bool refuse_unmatched(const InterviewSource *source, GError **error)
{
    g_autoptr(GPtrArray) unfed = unfed_columns(source->feeds, false);
    g_autoptr(GString) fields = g_string_new(NULL);
    g_autoptr(GString) columns = g_string_new(NULL);
    append_names(fields, source->feeds->fields, NAMES_SHOWN);
    append_names(columns, unfed, NAMES_SHOWN);
    return fail(error, FAIL_REFUSED,
                "no field of %s is matched with a column of sheet '%s'. Match them with %s.\n  "
                "Fields: %s\n  Columns: %s",
                source->name, source->feeds->survey->sheet->name,
                option_name("map", "COLUMN=FIELD").text, fields->str, columns->str);
}

static json_t *plan_calls(const Interview *interview, bool with_proposals, GError **error)
{
    if (interview->replay)
        return planned_calls(interview, with_proposals, error);
    g_autoptr(json_t) calls = json_array();
    const Survey *survey = interview->survey;
    EACH_ITEM (const InterviewSource, source, interview->sources) {
        g_autoptr(json_t) mapping = feeds_mapping(source->feeds, with_proposals);
        if (!json_object_size(mapping)) {
            refuse_unmatched(source, error);
            return NULL;
        }
        const char *existing =
            json_array_size(calls) ? "keep" : existing_name(interview->job->choices.existing);
        json_array_append_new(
            calls, json_pack("{so si so sO ss*}", "sheet_name", json_text(survey->sheet->name),
                             "header_row", survey->header_row, "source", json_text(source->name),
                             "mapping", mapping, "existing", existing));
    }
    return g_steal_pointer(&calls);
}

/* With nobody to ask, the records are not needed again, and a large source is not held twice. */
static Records *records_for_draft(const Interview *interview, InterviewSource *source)
{
    if (interview->is_answerable)
        return records_share(source->records);
    feeds_forget_records(source->feeds);
    g_clear_pointer(&source->gathered, mapped_free);
    return g_steal_pointer(&source->records);
}

static bool write_draft(Interview *interview, bool with_proposals, GError **error)
{
    if (interview->returned)
        return rejected_write_draft(interview, error);
    g_autoptr(json_t) calls = plan_calls(interview, with_proposals, error);
    if (!calls || json_equal(calls, interview->drafted_calls))
        return calls != NULL;
    g_clear_pointer(&interview->blockers, g_ptr_array_unref);
    g_clear_pointer(&interview->drafted_calls, json_decref);
    g_clear_pointer(&interview->draft, g_free);
    for (guint i = 0, next = 0; i < json_array_size(calls); i++) {
        g_autoptr(json_t) call = json_deep_copy(json_array_get(calls, i));
        InterviewSource *source = next < interview->sources->len
                                      ? &g_array_index(interview->sources, InterviewSource, next)
                                      : NULL;
        /* A plan's steps for further sheets read their own sources. */
        FillExtras extras = {.has_answers = true};
        if (source && (!source->step || source->step == replay_step(interview->replay, i))) {
            extras.opened = records_for_draft(interview, source);
            next++;
        }
        if (!fill_next_draft(interview->context, &interview->draft, call, extras, error))
            return false;
    }
    interview->drafted_calls = g_steal_pointer(&calls);
    return true;
}

bool interview_draft(Interview *interview, bool with_proposals, GError **error)
{
    /* To see what else is open, it supposes an answer about the rows that are there. */
    UserChoices *choices = &interview->job->choices;
    Existing chosen = choices->existing;
    if (!chosen && !interview->job->key && interview->survey->occupied->len &&
        !interview->returned && !planned_settles_existing(interview))
        choices->existing =
            interview_usual_existing(interview) == EXISTING_KEEP ? EXISTING_KEEP : EXISTING_REPLACE;
    interview->entry_column = 0;
    bool is_written = write_draft(interview, with_proposals, error);
    if (is_written && !interview->blockers)
        interview->blockers = store_blockers(interview->context, interview->draft, error);
    choices->existing = chosen;
    return is_written && interview->blockers;
}

static GPtrArray *questions_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)question_free);
}

/* A column's further values can be asked for from the draft that showed the first. */
static GPtrArray *further_values(const Interview *interview)
{
    if (!interview->entry_column || !interview->blockers)
        return NULL;
    g_autoptr(GPtrArray) open = questions_new();
    ask_about_blockers(interview, open);
    const FillQuestion *first = open->len ? open->pdata[0] : NULL;
    bool goes_on =
        first && first->kind == QUESTION_VALUE && first->column == interview->entry_column;
    return goes_on ? g_steal_pointer(&open) : NULL;
}

GPtrArray *interview_questions(Interview *interview, QuestionExtent extent, GError **error)
{
    g_autoptr(GPtrArray) open = questions_new();
    ask_about_mapping(interview, open);
    bool lacks_something = interview->replay && !replay_is_whole(interview->replay);
    if ((extent == QUESTIONS_NEXT && open->len) || lacks_something)
        return g_steal_pointer(&open);
    GPtrArray *values = extent == QUESTIONS_NEXT ? further_values(interview) : NULL;
    if (values)
        return values;
    g_autoptr(GError) failure = NULL;
    if (interview_draft(interview, true, &failure)) {
        if (interview->returned)
            ask_about_rejections(interview, extent, open);
        else
            ask_about_blockers(interview, open);
        return g_steal_pointer(&open);
    }
    bool answer_may_help =
        failure->code == FAIL_REFUSED || failure->code == FAIL_USAGE || failure->code == FAIL_INPUT;
    if (!interview->is_answerable || !answer_may_help) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    ask_about_failure(interview, failure, open);
    return g_steal_pointer(&open);
}

/* Storing */

static void remark_on_source(const Interview *interview, const InterviewSource *source)
{
    const Feeds *feeds = source->feeds;
    g_autoptr(GPtrArray) unfed = unfed_columns(feeds, feeds->confirmed);
    g_autoptr(GPtrArray) unused = g_ptr_array_new_with_free_func(g_free);
    for (int column = 1; column <= interview->survey->column_count; column++) {
        const Feed *feed = &feeds->columns[column];
        if (feed->proposal && feed->proposal->field && !feeds_rule(feeds, column, feeds->confirmed))
            g_ptr_array_add(unused, g_strdup_printf("%s ← %s", column_name(column).text,
                                                    feed->proposal->field));
    }
    GString *line = g_string_new(NULL);
    g_string_printf(line, "Columns left unmapped from %s: ", source->name);
    append_names(line, unfed, UNFED_SHOWN);
    if (unused->len) {
        g_string_append_printf(line, ". Proposed, but not confirmed with %s%s%s: ",
                               feeds->confirmed ? "" : option_name("yes", NULL).text,
                               feeds->confirmed ? "" : " or ", option_name("map", NULL).text);
        append_names(line, unused, NAMES_SHOWN);
    }
    char *text = g_string_free(line, !unfed->len);
    if (text)
        g_ptr_array_add(interview->job->remarks, text);
}

/* The result is stored by now, so a failure here is only worth a notice. */
static void remember(const Interview *interview)
{
    /* Another fill may have ended while this one waited for answers. */
    g_autoptr(Remembered) remembered = remembered_load(NULL);
    bool changed = false;
    EACH_ITEM (const InterviewSource, source, interview->sources)
        changed |=
            remembered && feeds_remember(source->feeds, interview->proposals_seen, remembered);
    g_autoptr(GError) error = NULL;
    const ToolContext *context = interview->context;
    if (changed && !remembered_save(remembered, &error) && context->progress) {
        g_autofree char *notice =
            g_strdup_printf("the matches are not remembered: %s", error->message);
        context->progress(context->callback_data, notice);
    }
}

bool interview_store(Interview *interview, GError **error)
{
    if (interview->returned)
        return rejected_store(interview, error);
    if (!interview_draft(interview, interview_source_feeds(interview, 0)->confirmed, error))
        return false;
    g_ptr_array_set_size(interview->job->remarks, 0);
    if (interview->replay)
        planned_note_undecided(interview);
    else
        EACH_ITEM (const InterviewSource, source, interview->sources)
            remark_on_source(interview, source);
    if (!store_or_refuse(interview->context, interview->draft, error)) {
        /* Holding products back has put other drafts in this one's place. */
        g_clear_pointer(&interview->drafted_calls, json_decref);
        return false;
    }
    if (interview->job->mapped_by_user)
        remember(interview);
    return true;
}

/* The whole job */

static guint count_needed(const GPtrArray *open, bool proposals_aside)
{
    guint needed = 0;
    for (guint i = 0; i < open->len; i++) {
        const FillQuestion *question = open->pdata[i];
        if (!question->is_optional && !(proposals_aside && question->kind == QUESTION_PROPOSALS))
            needed++;
    }
    return needed;
}

/*
 * Whether a result without the proposals is what was asked for: they only refine columns that
 * identical names feed, or the user said to go by names.
 */
static bool names_suffice(const Interview *interview)
{
    EACH_ITEM (const InterviewSource, source, interview->sources)
        for (int column = 1; column <= interview->survey->column_count; column++) {
            const Feed *feed = &source->feeds->columns[column];
            if (feeds_await_confirming(source->feeds, column) && !feed->plain &&
                (feed->is_amended || !interview->job->by_names))
                return false;
        }
    return true;
}

static bool passes_unconfirmed(Interview *interview)
{
    g_autoptr(GPtrArray) open = questions_new();
    ask_about_mapping(interview, open);
    if (count_needed(open, true) || !count_needed(open, false) || !names_suffice(interview) ||
        !interview_draft(interview, false, NULL))
        return false;
    ask_about_blockers(interview, open);
    return !count_needed(open, true);
}

static bool leave(const Interview *interview, const Answerer *answerer, const GPtrArray *open,
                  GError **error)
{
    if (answerer->leave)
        answerer->leave(answerer->data, interview, open);
    return keep_going(error) &&
           fail(error, FAIL_REFUSED, "nothing was stored, since not all is answered");
}

static bool run_unattended(Interview *interview, const Answerer *answerer, GError **error)
{
    interview->is_answerable = false;
    if (passes_unconfirmed(interview))
        return interview_store(interview, error);
    g_autoptr(GError) failure = NULL;
    g_autoptr(GPtrArray) open = interview_questions(interview, QUESTIONS_ALL, &failure);
    if (open)
        return count_needed(open, false) ? leave(interview, answerer, open, error)
                                         : interview_store(interview, error);
    /* What stopped the draft may lie in a proposal, so those are shown all the same. */
    open = questions_new();
    ask_about_mapping(interview, open);
    if (open->len && failure->code != FAIL_CANCELLED)
        leave(interview, answerer, open, NULL);
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

/* The answers outlive a store that fails. */
static bool store_answered(Interview *interview, const Answerer *answerer, const GPtrArray *none,
                           GError **error)
{
    if (interview_store(interview, error))
        return true;
    if (interview->history->len && answerer->leave)
        answerer->leave(answerer->data, interview, none);
    return false;
}

/* In a replay, confirming the sure proposals covers the entries for new values. */
static void take_sure_entries(Interview *interview)
{
    for (bool has_taken = true; has_taken;) {
        has_taken = false;
        g_autoptr(GPtrArray) open = interview_questions(interview, QUESTIONS_ALL, NULL);
        EACH (const FillQuestion, question, open)
            if (question->kind == QUESTION_VALUE && question->usual >= 0)
                has_taken |= interview_answer(
                    interview,
                    g_array_index(question->choices, QuestionChoice, question->usual).answer, NULL);
    }
}

bool interview_run(ToolContext *context, const Answerer *answerer, GError **error)
{
    g_autoptr(Interview) interview = interview_new(context, error);
    if (!interview)
        return false;
    if (interview->replay && answers_have(interview->job->answers, ANSWER_CONFIRM))
        take_sure_entries(interview);
    if (answerer->begin && !answerer->begin(answerer->data, interview))
        return fail(error, FAIL_REFUSED, "nothing was stored");
    if (!answerer->answer)
        return run_unattended(interview, answerer, error);
    for (;;) {
        g_autoptr(GPtrArray) open = interview_questions(interview, QUESTIONS_NEXT, error);
        if (!open)
            return false;
        if (!open->len)
            return store_answered(interview, answerer, open, error);
        if (!answerer->answer(answerer->data, interview, open))
            return leave(interview, answerer, open, error);
    }
}
