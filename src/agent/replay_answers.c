#include "agent/replay_answers.h"

#include "base/text.h"
#include "template/decision/decision.h"

enum {
    LONGEST_WHOLE_LIST = 200, /* Of a longer one, the model sees the entries nearest the value. */
    NEAREST_SHOWN = 20,
    EXAMPLES_SHOWN = 8,
    TEXT_CHARACTERS = 200,
};

static bool names_something(const QuestionChoice *choice)
{
    return (choice->answer.kind == ANSWER_FIELD || answer_renames(&choice->answer)) &&
           *choice->answer.text;
}

static bool suits_model(const Interview *interview G_GNUC_UNUSED, const FillQuestion *question)
{
    /* Some values are the seller's to give, even through a table. */
    if (question->kind == QUESTION_VALUE)
        return !decision_is_sellers_own(&question->meaning);
    bool is_about_origin = question->kind == QUESTION_RENAMED || question->kind == QUESTION_FIELD ||
                           question->kind == QUESTION_REQUIRED;
    EACH_ITEM (const QuestionChoice, choice, is_about_origin ? question->choices : NULL)
        if (names_something(choice))
            return true;
    return false;
}

static GPtrArray *options_for(const Interview *interview G_GNUC_UNUSED,
                              const FillQuestion *question)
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

static char *pose(Guide *guide G_GNUC_UNUSED, const Interview *interview, const GPtrArray *batch)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text,
                    "A saved fill has met something new. Answer each numbered question, or say "
                    "\"%s\" if no answer is plainly right.\n",
                    DECISION_UNKNOWN);
    g_autofree char *listed = NULL;
    for (guint i = 0; i < batch->len; i++) {
        const FillQuestion *question = batch->pdata[i];
        if (question->title && (!i || question->kind != QUESTION_VALUE))
            append_column(text, interview, question);
        g_string_append_printf(text, "\n%u. %s", i + 1, question->text);
        g_autoptr(GPtrArray) options = options_for(interview, question);
        g_autofree char *before = listed;
        listed = describe_options(question, options);
        g_string_append(text,
                        !*listed || g_strcmp0(listed, before) ? listed : " The same choices.");
    }
    return g_string_free(text, false);
}

static void take_reply(Guide *guide, Interview *interview, const FillQuestion *question,
                       const char *said)
{
    g_autoptr(GPtrArray) options = options_for(interview, question);
    if (options && !g_ptr_array_find_with_equal_func(options, said, g_str_equal, NULL))
        return;
    bool is_typed = question->kind == QUESTION_VALUE || question->kind == QUESTION_RENAMED;
    FillAnswer answer = is_typed
                            ? question->typed
                            : (FillAnswer){.kind = ANSWER_FIELD, .column = question->column_key};
    answer.text = said;
    answer.by_model = true;
    if (interview_answer(interview, answer, NULL))
        listener_notice(guide->model->listener, "the model chose '%s' for %s%s%s%s%s", said,
                        answer.subject ? "'" : "", answer.subject ? answer.subject : "",
                        !answer.subject   ? ""
                        : question->title ? "' in "
                                          : "'",
                        question->title ? "column " : "", question->title ? question->title : "");
}

const ModelRound replay_round = {
    .suits_model = suits_model, .options = options_for, .pose = pose, .take = take_reply};
