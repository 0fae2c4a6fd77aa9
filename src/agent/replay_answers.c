#include "agent/replay_answers.h"

#include "agent/guided_fill.h"
#include "base/text.h"
#include "template/decision/decision.h"

enum {
    MOST_IN_BATCH = 25,
    LONGEST_WHOLE_LIST = 200, /* Of a longer one, the model sees the entries nearest the value. */
    NEAREST_SHOWN = 20,
    EXAMPLES_SHOWN = 8,
    TEXT_CHARACTERS = 200,
};

static const char UNKNOWN[] = "unknown";

/* Such values are the seller's to give, even through a table. */
static bool takes_facts(const Interview *interview, int column)
{
    g_autofree char *label = survey_label(interview_feeds(interview, 0)->survey, column);
    Meaning meaning = meaning_of_name(label);
    return decision_is_barred(&meaning) ||
           (meaning_is_measure(meaning.kind) && !meaning_aspect(&meaning));
}

static bool names_something(const QuestionChoice *choice)
{
    return (choice->answer.kind == ANSWER_FIELD || answer_renames(&choice->answer)) &&
           *choice->answer.text;
}

static bool suits_model(const Interview *interview, const FillQuestion *question)
{
    if (question->kind == QUESTION_VALUE)
        return question->column ? !takes_facts(interview, question->column)
                                : !question->is_sellers_own;
    bool is_about_origin = question->kind == QUESTION_RENAMED || question->kind == QUESTION_FIELD ||
                           question->kind == QUESTION_REQUIRED;
    EACH_ITEM (const QuestionChoice, choice, is_about_origin ? question->choices : NULL)
        if (names_something(choice))
            return true;
    return false;
}

/* The values of one column, since its answers may change the next one's list; or other questions.
 */
static GPtrArray *next_batch(ModelRounds *rounds, const Interview *interview, const GPtrArray *open)
{
    GPtrArray *batch = g_ptr_array_new();
    EACH (FillQuestion, question, open) {
        const FillQuestion *first = batch->len ? batch->pdata[0] : question;
        bool belongs =
            question->kind == first->kind && (question->kind != QUESTION_VALUE ||
                                              g_str_equal(question->column_key, first->column_key));
        if (belongs && batch->len < MOST_IN_BATCH && suits_model(interview, question) &&
            g_hash_table_add(rounds->asked,
                             g_strjoin(" ", question->text, question->column_key, NULL)))
            g_ptr_array_add(batch, question);
    }
    return batch;
}

/* What the model may answer, borrowed; NULL for any text. */
static GPtrArray *options_of(const FillQuestion *question)
{
    bool is_value = question->kind == QUESTION_VALUE;
    if (is_value && !question->entries->len)
        return NULL;
    GPtrArray *options =
        is_value && question->entries->len > LONGEST_WHOLE_LIST
            ? question_search(question->entries, question->typed.subject, NEAREST_SHOWN)
            : g_ptr_array_new();
    if (is_value && question->entries->len <= LONGEST_WHOLE_LIST)
        g_ptr_array_extend(options, question->entries, NULL, NULL);
    EACH_ITEM (const QuestionChoice, choice, question->choices) {
        const char *text = choice->answer.text;
        bool is_option =
            is_value ? choice->answer.kind == ANSWER_ENTRY && *text : names_something(choice);
        if (is_option && !g_ptr_array_find_with_equal_func(options, text, g_str_equal, NULL))
            g_ptr_array_add(options, (char *)text);
    }
    return options;
}

static void append_short(GString *out, const char *before, const char *text)
{
    g_autofree char *cut = text_excerpt(text ? text : "", TEXT_CHARACTERS);
    if (*cut)
        g_string_append_printf(out, "%s%s", before, cut);
}

static void append_column(GString *out, const Interview *interview, const FillQuestion *question)
{
    append_short(out, "\nColumn ", question->title);
    append_short(out, ", of which the template says: ", question->help);
    const json_t *rule =
        feeds_rule(interview_feeds(interview, question->source), question->column, true);
    int shown = 0;
    EACH_MEMBER (value, entry, json_object_get(rule, "table")) {
        if (!json_string_length(entry) || shown++ >= EXAMPLES_SHOWN)
            continue;
        append_short(out, shown == 1 ? "\nEarlier answers: " : "; ", value);
        append_short(out, " -> ", json_string_value(entry));
    }
}

static char *describe_options(const FillQuestion *question, const GPtrArray *options)
{
    GString *out = g_string_new(NULL);
    EACH (const char, option, question->kind == QUESTION_VALUE ? options : NULL)
        append_short(out, out->len ? " | " : "\nChoose from: ", option);
    EACH_ITEM (const QuestionChoice, choice, question->choices) {
        if (!names_something(choice))
            continue;
        append_short(out, "\n- ", choice->answer.text);
        append_short(out, ": ", choice->detail ? choice->detail : choice->label);
    }
    return g_string_free(out, false);
}

static json_t *put_batch(ModelRounds *rounds, const Interview *interview, const GPtrArray *batch)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text,
                    "A saved fill has met something new. Answer each numbered question, or say "
                    "\"%s\" if no answer is plainly right.\n",
                    UNKNOWN);
    json_t *properties = json_object();
    g_autofree char *listed = NULL;
    for (guint i = 0; i < batch->len; i++) {
        const FillQuestion *question = batch->pdata[i];
        if (question->title && (!i || question->kind != QUESTION_VALUE))
            append_column(text, interview, question);
        g_string_append_printf(text, "\n%u. %s", i + 1, question->text);
        g_autoptr(GPtrArray) options = options_of(question);
        g_autofree char *before = listed;
        listed = describe_options(question, options);
        g_string_append(text,
                        !*listed || g_strcmp0(listed, before) ? listed : " The same choices.");
        if (options)
            g_ptr_array_add(options, (char *)UNKNOWN);
        g_autofree char *key = g_strdup_printf("answer_%u", i + 1);
        json_object_set_new(properties, key,
                            options ? guide_one_of(options) : json_pack("{ss}", "type", "string"));
    }
    return guide_ask(&rounds->guide, text->str, properties);
}

static void take_reply(ModelRounds *rounds, Interview *interview, const FillQuestion *question,
                       const char *said)
{
    g_autoptr(GPtrArray) options = options_of(question);
    if (!*said || text_equal_nocase(said, UNKNOWN) ||
        (options && !g_ptr_array_find_with_equal_func(options, said, g_str_equal, NULL)))
        return;
    bool is_typed = question->kind == QUESTION_VALUE || question->kind == QUESTION_RENAMED;
    FillAnswer answer = is_typed
                            ? question->typed
                            : (FillAnswer){.kind = ANSWER_FIELD, .column = question->column_key};
    answer.text = said;
    answer.by_model = true;
    if (interview_answer(interview, answer, NULL))
        listener_notice(rounds->guide.model->listener, "the model chose '%s' for %s%s%s%s%s", said,
                        answer.subject ? "'" : "", answer.subject ? answer.subject : "",
                        !answer.subject   ? ""
                        : question->title ? "' in "
                                          : "'",
                        question->title ? "column " : "", question->title ? question->title : "");
}

bool replay_round(ModelRounds *rounds, Interview *interview)
{
    g_autoptr(GPtrArray) open = interview_questions(interview, QUESTIONS_ALL, NULL);
    g_autoptr(GPtrArray) batch = next_batch(rounds, interview, open);
    if (!batch->len)
        return false;
    Guide *guide = &rounds->guide;
    bool is_guided;
    guide->model = rounds->late->open(rounds->late->data, &is_guided, &guide->error);
    if (guide->model && is_guided)
        guided_fill_answer(guide, interview);
    if (!guide->model || is_guided)
        return false;
    g_autoptr(json_t) reply = put_batch(rounds, interview, batch);
    for (guint i = 0; i < batch->len; i++) {
        g_autofree char *key = g_strdup_printf("answer_%u", i + 1);
        take_reply(rounds, interview, batch->pdata[i], json_get_text(reply, key, ""));
    }
    return !rounds->guide.error;
}
