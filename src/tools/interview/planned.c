/* An interview that starts from a plan, and so asks only about what is new. */
#include "base/array.h"
#include "base/text.h"
#include "tools/comparison.h"
#include "tools/interview/state.h"

enum { NAMES_OFFERED = 5 };

static bool is_on_first_sheet(const Replay *replay, guint step)
{
    return replay_step(replay, step)->survey->sheet == replay_step(replay, 0)->survey->sheet;
}

/* Rules may read the fields that a join or an expansion adds. */
static bool gather(Interview *interview, InterviewSource *source, GError **error)
{
    const json_t *call = source->step->call;
    bool adds_fields = json_array_size(json_object_get(call, "join")) ||
                       json_array_size(json_object_get(call, "expand"));
    if (!adds_fields || interview->replay->gone_fields->len)
        return true;
    source->gathered =
        mapping_gather(interview->context->root, call, interview->job->source_options,
                       records_share(source->records), error);
    return source->gathered != NULL;
}

bool planned_open_sources(Interview *interview, GError **error)
{
    Replay *replay = interview->replay;
    bool takes_sure = answers_have(interview->job->answers, ANSWER_CONFIRM);
    for (guint step = 0; step < replay->steps->len; step++) {
        g_autoptr(Records) records = replay_open_step(replay, interview->context, step, error);
        if (!records)
            return false;
        if (!is_on_first_sheet(replay, step))
            continue;
        const FollowedStep *followed = replay_step(replay, step);
        InterviewSource opened = {.name = json_get_text(followed->call, "source", ""),
                                  .records = g_steal_pointer(&records),
                                  .step = followed};
        g_array_append_val(interview->sources, opened);
        InterviewSource *source =
            &g_array_index(interview->sources, InterviewSource, interview->sources->len - 1);
        if (!gather(interview, source, error))
            return false;
        source->feeds = feeds_new(interview->survey,
                                  source->gathered ? source->gathered->records : source->records,
                                  interview->remembered, error);
        if (!source->feeds)
            return false;
        feeds_follow_plan(source->feeds, json_object_get(followed->call, "mapping"),
                          followed->added, takes_sure);
    }
    return replay_check_renamed(replay, interview->job, error);
}

/* A parent row that reads the same field has the same new values. */
static void share_entries(const Feeds *feeds, json_t *mapping)
{
    EACH_MEMBER (key, rule, mapping) {
        int column = column_parse(key);
        const Feed *feed = column <= feeds->survey->column_count ? &feeds->columns[column] : NULL;
        const char *field =
            json_is_string(rule) ? json_string_value(rule) : json_get_text(rule, "field", "");
        if (!feed || !feed->proposal || !feed->answered_entries ||
            g_strcmp0(feed->proposal->field, field))
            continue;
        json_t *whole = json_is_object(rule) ? json_incref(rule) : json_pack("{sO}", "field", rule);
        g_autoptr(json_t) added = json_pack("{sO}", "table", feed->answered_entries);
        g_autoptr(json_t) copy = json_deep_copy(added);
        json_object_update_recursive(whole, copy);
        json_object_set_new(mapping, key, whole);
    }
}

static void put_answers(const InterviewSource *source, bool with_proposals, json_t *call)
{
    json_t *mapping = feeds_mapping(source->feeds, with_proposals);
    EACH_MEMBER (key, rule, json_object_get(call, "mapping"))
        if (column_parse(key) > source->feeds->survey->column_count)
            json_object_set(mapping, key, rule);
    json_object_set_new(call, "mapping", mapping);
    share_entries(source->feeds, json_object_get(json_object_get(call, "group"), "parent"));
    share_entries(source->feeds, json_object_get(json_object_get(call, "group"), "continuation"));
}

json_t *planned_calls(const Interview *interview, bool with_proposals, GError **error)
{
    if (!replay_is_whole(interview->replay))
        return fail_null(error, FAIL_REFUSED,
                         "the plan needs a field or a column that is gone; say what became of it");
    json_t *calls = json_array();
    EACH_ITEM (const FollowedStep, step, interview->replay->steps) {
        json_t *call = json_deep_copy(step->call);
        EACH_ITEM (const InterviewSource, source, interview->sources)
            if (source->step == step)
                put_answers(source, with_proposals, call);
        further_sheet_put_answers(interview, step, call);
        json_array_append_new(calls, call);
    }
    return calls;
}

bool planned_settles_existing(const Interview *interview)
{
    if (!interview->replay)
        return false;
    const json_t *call = replay_step(interview->replay, 0)->call;
    EACH_ITEM (const Acceptance, accepted, interview->context->plan.accepted)
        if (accepted->code == CODE_EXAMPLES_LEFT)
            return true;
    /* Earlier products are kept, and noted at the gate. */
    return json_object_get(call, "existing") || json_object_get(call, "key") ||
           json_object_get(call, "data_start_row") ||
           interview->survey->occupants == OCCUPANTS_PRODUCTS;
}

/* What is gone */

static void ask_about_gone_field(const Interview *interview, const GoneField *gone, GPtrArray *open)
{
    FillQuestion *question =
        question_add(open, interview, QUESTION_RENAMED, 0,
                     "The plan reads the field '%s', which %s does not have. Has it been renamed?",
                     gone->name, gone->source);
    FillAnswer answer = {.kind = ANSWER_RENAMED_FIELD, .subject = gone->name};
    question_take_text(question, answer);
    for (guint i = 0; i < gone->fields->len; i++) {
        g_ptr_array_add(question->entries, g_strdup(gone->fields->pdata[i]));
        answer.text = gone->fields->pdata[i];
        if (i < NAMES_OFFERED)
            question_offer(question, answer.text, gone->samples->pdata[i], answer);
    }
    answer.text = "";
    question_offer(question, "No, it is gone", "it counts as empty", answer);
}

/* That a column is new counts for more than any likeness of its name. */
static GArray *guess_columns(const FollowedStep *step, const GoneColumn *gone)
{
    enum { IS_NEW = 400 };
    GArray *guesses = g_array_new(false, false, sizeof(NameGuess));
    EACH_ITEM (const int, column, step->unclaimed) {
        g_autofree char *label = survey_label(step->survey, *column);
        NameGuess guess = name_guess(gone->name, label, *column, *column == gone->was_at);
        guess.score += ints_contain(step->added, *column) ? IS_NEW : 0;
        g_array_append_val(guesses, guess);
    }
    g_array_sort(guesses, name_guess_compare);
    return guesses;
}

static void ask_about_gone_column(const Interview *interview, const FollowedStep *step,
                                  const GoneColumn *gone, GPtrArray *open)
{
    EACH (const FillQuestion, earlier, open)
        if (earlier->typed.kind == ANSWER_RENAMED_COLUMN &&
            g_str_equal(earlier->typed.subject, gone->name))
            return;
    FillQuestion *question = question_add(
        open, interview, QUESTION_RENAMED, 0,
        "The plan fills the column '%s', which sheet '%s' no longer has. Has it been renamed?",
        gone->name, step->survey->sheet->name);
    FillAnswer answer = {.kind = ANSWER_RENAMED_COLUMN, .subject = gone->name};
    question_take_text(question, answer);
    g_autoptr(GArray) guesses = guess_columns(step, gone);
    EACH_ITEM (const NameGuess, guess, guesses) {
        g_autofree char *label = survey_label(step->survey, guess->place);
        bool is_handy = *label && survey_find_column(step->survey, label, NULL) == guess->place;
        char *name = g_strdup(is_handy ? label : column_name(guess->place).text);
        g_ptr_array_add(question->entries, name);
        g_autofree char *title = survey_column_title(step->survey, guess->place);
        answer.text = name;
        if (question->choices->len < NAMES_OFFERED)
            question_offer(question, title, NULL, answer);
    }
    answer.text = "";
    question_offer(question, "No, it is gone", "the plan no longer fills it", answer);
}

bool ask_about_gone(const Interview *interview, GPtrArray *open)
{
    const Replay *replay = interview->replay;
    if (!replay || replay_is_whole(replay))
        return false;
    EACH_ITEM (const FollowedStep, step, replay->steps)
        EACH_ITEM (const GoneColumn, gone, step->gone)
            ask_about_gone_column(interview, step, gone, open);
    EACH_ITEM (const GoneField, gone, replay->gone_fields)
        ask_about_gone_field(interview, gone, open);
    return true;
}

/* What is new */

void planned_introduce(const Interview *interview, GPtrArray *open)
{
    EACH (FillQuestion, question, interview->replay ? open : NULL) {
        bool is_about_column = question->kind == QUESTION_FIELD ||
                               question->kind == QUESTION_REQUIRED ||
                               question->kind == QUESTION_DEFAULT;
        if (!is_about_column ||
            !ints_contain(replay_step(interview->replay, 0)->added, question->column))
            continue;
        g_autofree char *text = question->text;
        question->text = g_strconcat("This column is new in the template. ", text, NULL);
    }
}

bool planned_accepts_value(const Interview *interview, const Finding *finding, const char *value)
{
    EACH_ITEM (const Acceptance, accepted, interview->context->plan.accepted)
        if (acceptance_fits(accepted, finding) && acceptance_names_value(accepted, value))
            return true;
    return false;
}

const char *planned_guess(const Interview *interview, int column, const char *value,
                          const GPtrArray **shortlist)
{
    EACH_ITEM (const InterviewSource, source, interview->sources) {
        const Proposal *proposed = feeds_proposed(source->feeds, column);
        const json_t *table = proposed ? json_object_get(proposed->rule, "table") : NULL;
        EACH_MEMBER (key, entry, table)
            if (json_string_length(entry) && text_equal_nocase(key, value))
                return json_string_value(entry);
        EACH (const OpenValue, open, proposed ? proposed->open_values : NULL)
            if (text_equal_nocase(open->value, value))
                *shortlist = open->shortlist;
    }
    return NULL;
}

void planned_note_undecided(Interview *interview)
{
    GArray *undecided = interview->context->plan.undecided;
    g_array_set_size(undecided, 0);
    EACH_ITEM (const int, column, replay_step(interview->replay, 0)->added) {
        const Feed *feed = &interview_source_feeds(interview, 0)->columns[*column];
        if (feed->basis == FEED_ANSWERED)
            continue;
        g_autofree char *title = survey_column_title(interview->survey, *column);
        const char *field = feed->basis == FEED_UNSURE ? feed->proposal->field : NULL;
        if (field)
            g_array_append_val(undecided, *column);
        g_ptr_array_add(
            interview->job->remarks,
            field
                ? g_strdup_printf("The template's new column %s is left empty, though the field "
                                  "'%s' may belong there.",
                                  title, field)
                : g_strdup_printf("The template's new column %s is %s.", title,
                                  interview_feeds_column(interview, *column) ? "filled as proposed"
                                                                             : "left empty"));
    }
}
