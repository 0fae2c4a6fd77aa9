#include "agent/guided_fill.h"

#include "agent/decider.h"
#include "agent/guided_note.h"
#include "base/array.h"
#include "base/text.h"
#include "template/decision/decision.h"

/* A small model reads slowly, and loses the question in a long text. */
enum { HELP_CHARACTERS = 160, SAMPLE_CHARACTERS = 60, LABEL_CHARACTERS = 50 };

static const char NONE[] = "none of these";

typedef struct {
    Guide guide;
    const Answerer *person;
    NoteReading note;
    bool spares_facts; /* It translates no value that is the seller's own to give. */
    /* The model gets each question once; it is the person's when it comes back. */
    GHashTable *asked;
} GuidedFill;

static void append_short(GString *out, const char *text, size_t characters)
{
    g_autofree char *cut = text_shorten(text ? text : "", characters);
    g_string_append(out, cut);
}

static GString *describe_column(const FillQuestion *question)
{
    GString *text = g_string_new("The template has the column ");
    append_short(text, question->title, LABEL_CHARACTERS);
    if (*question->help) {
        g_string_append(text, ", of which it says: ");
        append_short(text, question->help, HELP_CHARACTERS);
    }
    return g_string_append_c(text, '\n');
}

static bool give(GuidedFill *fill, Interview *interview, FillAnswer answer, const char *told)
{
    answer.by_model = true;
    if (!interview_answer(interview, answer, NULL))
        return false;
    if (told)
        listener_notice(fill->guide.model->listener, "%s", told);
    return true;
}

/* The question's choice of this kind that the model picks, or NULL for none. */
static const QuestionChoice *pick(GuidedFill *fill, const FillQuestion *question, AnswerKind kind,
                                  GString *text, const char *request)
{
    g_autoptr(GPtrArray) labels = g_ptr_array_new(), choices = g_ptr_array_new();
    EACH_ITEM (const QuestionChoice, choice, question->choices) {
        if (choice->answer.kind != kind || !*choice->answer.text ||
            (kind == ANSWER_ENTRY && !g_str_equal(choice->label, choice->answer.text)))
            continue;
        g_string_append_printf(text, "- %s%s", choice->label, choice->detail ? ", such as " : "");
        append_short(text, choice->detail, SAMPLE_CHARACTERS);
        g_string_append_c(text, '\n');
        g_ptr_array_add(labels, (char *)choice->label);
        g_ptr_array_add(choices, (void *)choice);
    }
    if (!choices->len)
        return NULL;
    g_ptr_array_add(labels, (char *)NONE);
    g_string_append_printf(text, "%s If there is none, choose \"%s\".", request, NONE);
    int place = guide_choose(&fill->guide, text->str, labels);
    return place >= 0 && (guint)place < choices->len ? choices->pdata[place] : NULL;
}

enum { SAME, DIFFERENT };

static int same_or_different(GuidedFill *fill, const char *text)
{
    g_autoptr(GPtrArray) options = g_ptr_array_new();
    g_ptr_array_add(options, "same thing");
    g_ptr_array_add(options, "different thing");
    return guide_choose(&fill->guide, text, options);
}

/* A small model seldom answers "none", so it is not offered what has a column already. */
static bool offers_unused_field(const Interview *interview, const FillQuestion *question)
{
    EACH_ITEM (const QuestionChoice, choice, question->choices)
        if (choice->answer.kind == ANSWER_FIELD && *choice->answer.text)
            return !feeds_use_field(interview_feeds(interview, question->source),
                                    choice->answer.text);
    return false;
}

static bool choose_field(GuidedFill *fill, Interview *interview, const FillQuestion *question)
{
    if (!offers_unused_field(interview, question))
        return false;
    g_autoptr(GString) text = describe_column(question);
    g_string_append(text, "The seller's file has these fields:\n");
    const QuestionChoice *choice =
        pick(fill, question, ANSWER_FIELD, text,
             "Say what the column means, and choose the field that holds just that.");
    g_autofree char *told = choice ? g_strdup_printf("the model chose '%s' for column %s",
                                                     choice->label, question->title)
                                   : NULL;
    return choice && give(fill, interview, choice->answer, told);
}

/* Asked apart from the list, from which a small model picks even when nothing fits. */
static bool means_the_same(GuidedFill *fill, const char *value, const char *entry)
{
    g_autofree char *cut = text_shorten(value, SAMPLE_CHARACTERS);
    g_autofree char *text = g_strdup_printf(
        "Say what \"%s\" means in English, and what \"%s\" means. Then choose whether they are two "
        "names for the same thing, or different things.",
        cut, entry);
    return same_or_different(fill, text) == SAME;
}

static bool choose_entry(GuidedFill *fill, Interview *interview, const FillQuestion *question)
{
    if (fill->spares_facts && decision_is_sellers_own(&question->meaning))
        return false;
    g_autoptr(GString) text = describe_column(question);
    g_string_append(text, "The seller's value for it is \"");
    append_short(text, question->typed.subject, SAMPLE_CHARACTERS);
    g_string_append(text, "\". The column takes only these:\n");
    const QuestionChoice *choice =
        pick(fill, question, ANSWER_ENTRY, text,
             "Say what the seller's value means, and choose the entry that means the same.");
    if (!choice || !means_the_same(fill, question->typed.subject, choice->label))
        return false;
    g_autofree char *told =
        g_strdup_printf("the model chose '%s' for '%s' in column %s", choice->label,
                        question->typed.subject, question->title);
    return give(fill, interview, choice->answer, told);
}

static bool choose_new_name(GuidedFill *fill, Interview *interview, const FillQuestion *question)
{
    const char *old = question->typed.subject;
    g_autoptr(GString) text = g_string_new("A column was called \"");
    append_short(text, old, LABEL_CHARACTERS);
    g_string_append(text, "\", and has a new name. These names are new:\n");
    const QuestionChoice *choice =
        pick(fill, question, question->typed.kind, text,
             "Say what the old name means, and choose the name that means the same.");
    if (!choice || !means_the_same(fill, old, choice->label))
        return false;
    g_autofree char *told = g_strdup_printf("the model chose '%s' for '%s'", choice->label, old);
    return give(fill, interview, choice->answer, told);
}

static char *describe_match(const Feeds *feeds, int column)
{
    const Proposal *proposal = feeds->columns[column].proposal;
    g_autofree char *label = survey_label(feeds->survey, column);
    GString *line = g_string_new(NULL);
    g_string_printf(line, "the field \"%s\" (such as \"", proposal->field);
    append_short(line, feeds_samples(feeds, proposal->field), SAMPLE_CHARACTERS / 2);
    g_string_append(line, "\") goes into the column \"");
    append_short(line, label, LABEL_CHARACTERS);
    return g_string_free(g_string_append_c(line, '"'), false);
}

/* The matcher is right far more often than a small model, so a match goes only if doubted twice. */
static bool is_still_doubted(GuidedFill *fill, const Feeds *feeds, int column)
{
    g_autofree char *match = describe_match(feeds, column);
    g_autofree char *text = g_strdup_printf(
        "It is proposed that %s. Say what the column's name means in English, and choose whether "
        "the field is about the same thing or a different thing.",
        match);
    return same_or_different(fill, text) == DIFFERENT;
}

/* False when the model gave no answer, and so has not seen them. */
static bool review_source(GuidedFill *fill, Interview *interview, const Feeds *feeds)
{
    g_autoptr(GString) text = g_string_new("These matches are proposed:\n");
    g_autoptr(GPtrArray) options = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(int));
    for (int column = 1; column <= feeds->survey->column_count; column++) {
        if (!feeds_await_confirming(feeds, column) || !feeds->columns[column].proposal->field)
            continue;
        g_autofree char *match = describe_match(feeds, column);
        g_string_append_printf(text, "%s: %s\n", column_name(column).text, match);
        g_ptr_array_add(options, g_strdup(column_name(column).text));
        g_array_append_val(columns, column);
    }
    if (!columns->len)
        return true;
    g_ptr_array_add(options, g_strdup("all are right"));
    g_string_append(text,
                    "Choose \"all are right\", or the letters of a match that is plainly wrong.");
    int place = guide_choose(&fill->guide, text->str, options);
    int column = place >= 0 && (guint)place < columns->len ? g_array_index(columns, int, place) : 0;
    if (!column || !is_still_doubted(fill, feeds, column))
        return place >= 0;
    g_autofree char *match = describe_match(feeds, column);
    g_autofree char *told = g_strdup_printf("the model turned down that %s", match);
    FillAnswer none = {.kind = ANSWER_FIELD, .column = options->pdata[place], .text = ""};
    return give(fill, interview, none, told) && review_source(fill, interview, feeds);
}

static bool review_proposals(GuidedFill *fill, Interview *interview)
{
    for (int source = 0; interview_feeds(interview, source); source++)
        if (!review_source(fill, interview, interview_feeds(interview, source)))
            return false;
    return give(fill, interview, (FillAnswer){.kind = ANSWER_CONFIRM}, NULL);
}

static bool take_usual(GuidedFill *fill, Interview *interview, const FillQuestion *question)
{
    return question->usual >= 0 &&
           give(fill, interview,
                g_array_index(question->choices, QuestionChoice, question->usual).answer, NULL);
}

static const FillAnswer *acceptance(const FillQuestion *question)
{
    EACH_ITEM (const QuestionChoice, choice, question->choices)
        if (choice->answer.kind == ANSWER_ACCEPT)
            return &choice->answer;
    return NULL;
}

static bool leave_empty(GuidedFill *fill, Interview *interview, const FillQuestion *question)
{
    return fill->note.allows_empty && acceptance(question) &&
           give(fill, interview, *acceptance(question), NULL);
}

/* Nobody has said that the template's own default is true of these products. */
static bool clear_default(GuidedFill *fill, Interview *interview, const FillQuestion *question)
{
    FillAnswer nothing = {.kind = ANSWER_CONSTANT, .column = question->column_key, .text = ""};
    return fill->note.allows_empty && give(fill, interview, nothing, NULL);
}

static bool model_answers(GuidedFill *fill, Interview *interview, const FillQuestion *question)
{
    switch (question->kind) {
    case QUESTION_PROPOSALS:
        return review_proposals(fill, interview);
    case QUESTION_FIELD:
        return choose_field(fill, interview, question) || take_usual(fill, interview, question);
    case QUESTION_REQUIRED:
        return choose_field(fill, interview, question) || leave_empty(fill, interview, question);
    case QUESTION_VALUE:
        return choose_entry(fill, interview, question);
    case QUESTION_RENAMED:
        return choose_new_name(fill, interview, question);
    case QUESTION_DEFAULT:
        return clear_default(fill, interview, question);
    case QUESTION_EXISTING:
    case QUESTION_UNIT:
        return take_usual(fill, interview, question);
    default:
        return false;
    }
}

static bool is_new_to_the_model(GuidedFill *fill, const FillQuestion *question)
{
    char *key = g_strdup_printf("%d %d %s", question->kind, question->column, question->text);
    return g_hash_table_add(fill->asked, key);
}

/* The model goes through all that is open, so that the person is left only with the rest. */
static bool model_answers_any(GuidedFill *fill, Interview *interview, const GPtrArray *open)
{
    for (guint i = 0; i < open->len && !fill->guide.error; i++)
        if (is_new_to_the_model(fill, open->pdata[i]) &&
            model_answers(fill, interview, open->pdata[i]))
            return true;
    return false;
}

static bool read_note(void *data, Interview *interview)
{
    GuidedFill *fill = data;
    return guided_note_read(&fill->guide, interview, &fill->note);
}

static bool answer(void *data, Interview *interview, const GPtrArray *open)
{
    GuidedFill *fill = data;
    if (model_answers_any(fill, interview, open))
        return true;
    const Answerer *person = fill->person;
    return !fill->guide.error && person->answer && person->answer(person->data, interview, open);
}

static void leave(void *data, const Interview *interview, const GPtrArray *open)
{
    const GuidedFill *fill = data;
    if (fill->person->leave && !fill->guide.error)
        fill->person->leave(fill->person->data, interview, open);
}

bool guided_fill_run(Model *model, ToolContext *context, const Answerer *person, Spending *spending,
                     GError **error)
{
    g_autoptr(GHashTable) asked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GuidedFill fill = {
        .guide = {.model = model, .spending = spending}, .person = person, .asked = asked};
    Answerer answerer = {.begin = read_note, .answer = answer, .leave = leave, .data = &fill};
    g_autoptr(GError) cause = NULL;
    if (interview_run(context, &answerer, &cause))
        return true;
    g_propagate_error(error, fill.guide.error ? fill.guide.error : g_steal_pointer(&cause));
    return false;
}

static bool give_model(void *data, Model **model, GError **error G_GNUC_UNUSED)
{
    *model = data;
    return true;
}

static bool answer_all_it_can(GuidedFill *fill, Interview *interview, GError **error)
{
    for (;;) {
        g_autoptr(GPtrArray) open = interview_questions(interview, QUESTIONS_ALL, error);
        if (!open || !model_answers_any(fill, interview, open))
            return open != NULL;
    }
}

void guided_fill_answer(Guide *guide, Interview *interview)
{
    g_autoptr(GHashTable) asked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GuidedFill fill = {.guide = *guide, .spares_facts = true, .asked = asked};
    answer_all_it_can(&fill, interview, NULL);
    *guide = fill.guide;
}

bool guided_fill_settle(Model *model, ToolContext *context, Interview *interview,
                        Spending *spending, GError **error)
{
    g_autoptr(GHashTable) asked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GuidedFill fill = {.guide = {.model = model, .spending = spending}, .asked = asked};
    DeciderSetup setup = {
        .open_model = give_model, .data = model, .spending = spending, .listener = model->listener};
    ModelDecider *decider = model_decider_new(context, setup);
    interview_reopen_decisions(interview);
    bool is_done = answer_all_it_can(&fill, interview, error);
    model_decider_finish(decider);
    if (fill.guide.error)
        g_propagate_error(error, fill.guide.error);
    return is_done && !fill.guide.error;
}
