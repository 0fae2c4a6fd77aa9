#include "agent/late_model.h"

#include "agent/guided_fill.h"
#include "base/text.h"
#include "model/question.h"
#include "template/decision/decision.h"

enum { MOST_IN_BATCH = 20 };

typedef struct {
    const LateModel *late;
    const ModelRound *round;
    ToolContext *context;
    Guide guide;       /* It has its model from the first question on. */
    GHashTable *asked; /* Texts that it owns, so that the model gets each question once. */
    const Answerer *person;
} ModelThenPerson;

/* One cause's questions, or one column's values, since their answers may change the next list. */
static bool go_together(const FillQuestion *first, const FillQuestion *question)
{
    if (first->cause)
        return question->cause == first->cause;
    return question->kind == first->kind && (question->kind != QUESTION_VALUE ||
                                             g_str_equal(question->column_key, first->column_key));
}

/* A question about a rejection counts the products that are left, so its text does not last. */
static char *name_of(const FillQuestion *question)
{
    return question->cause
               ? g_strdup_printf("%d %d %d", question->cause, question->row, question->column)
               : g_strjoin(" ", question->text, question->column_key, NULL);
}

static GPtrArray *next_batch(ModelThenPerson *both, const Interview *interview,
                             const GPtrArray *open)
{
    GPtrArray *batch = g_ptr_array_new();
    EACH (FillQuestion, question, open)
        if ((!batch->len || go_together(batch->pdata[0], question)) && batch->len < MOST_IN_BATCH &&
            both->round->suits_model(interview, question) &&
            g_hash_table_add(both->asked, name_of(question)))
            g_ptr_array_add(batch, question);
    return batch;
}

char *model_round_key(guint place)
{
    return g_strdup_printf("answer_%u", place + 1);
}

static bool fit_in_schema(const GPtrArray *options, guint room)
{
    EACH (const char, option, options)
        if (strpbrk(option, NOT_IN_OPTIONS))
            return false;
    return options && options->len < room;
}

/* Options that a schema cannot hold still stand in the text, and each reply is checked anyway. */
static json_t *wanted_answers(const ModelRound *round, const Interview *interview,
                              const GPtrArray *batch)
{
    json_t *properties = json_object();
    for (guint i = 0, room = MOST_OPTIONS; i < batch->len; i++) {
        g_autoptr(GPtrArray) options = round->options(interview, batch->pdata[i]);
        bool is_held = fit_in_schema(options, room);
        if (is_held) {
            g_ptr_array_add(options, DECISION_UNKNOWN);
            room -= options->len;
        }
        g_autofree char *key = model_round_key(i);
        json_object_set_new(properties, key,
                            is_held ? guide_one_of(options) : json_pack("{ss}", "type", "string"));
    }
    return properties;
}

/* Puts some of the open questions to the model. False when it has nothing more to do. */
static bool play_round(ModelThenPerson *both, Interview *interview)
{
    g_autoptr(GPtrArray) open = interview_questions(interview, QUESTIONS_ALL, NULL);
    g_autoptr(GPtrArray) batch = next_batch(both, interview, open);
    if (!batch->len)
        return false;
    Guide *guide = &both->guide;
    bool is_guided;
    guide->model = both->late->open(both->late->data, &is_guided, &guide->error);
    if (guide->model && is_guided)
        guided_fill_answer(guide, interview);
    if (!guide->model || is_guided)
        return false;
    g_autofree char *text = both->round->pose(guide, interview, batch);
    g_autoptr(json_t) reply = guide_ask(guide, text, wanted_answers(both->round, interview, batch));
    for (guint i = 0; i < batch->len; i++) {
        g_autofree char *key = model_round_key(i);
        const char *said = json_get_text(reply, key, "");
        if (*said && !text_equal_nocase(said, DECISION_UNKNOWN))
            both->round->take(guide, interview, batch->pdata[i], said);
    }
    return !guide->error;
}

/* Without the model the job may still end well: a person can answer, or nothing is needed. */
static bool let_model_answer(void *data, Interview *interview)
{
    ModelThenPerson *both = data;
    while (play_round(both, interview))
        continue;
    const GError *failure = both->guide.error;
    const ToolContext *context = both->context;
    if (!failure)
        return true;
    g_autofree char *notice = g_strdup_printf("the model did not answer: %s", failure->message);
    context->progress(context->callback_data, notice);
    return failure->code != FAIL_CANCELLED;
}

static bool let_person_answer(void *data, Interview *interview, const GPtrArray *open)
{
    const Answerer *person = ((ModelThenPerson *)data)->person;
    return person->answer(person->data, interview, open);
}

static void leave_to_person(void *data, const Interview *interview, const GPtrArray *open)
{
    const Answerer *person = ((ModelThenPerson *)data)->person;
    if (person->leave)
        person->leave(person->data, interview, open);
}

bool model_rounds_run(const LateModel *late, const ModelRound *round, ToolContext *context,
                      const Answerer *person, GError **error)
{
    g_autoptr(GHashTable) asked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    ModelThenPerson both = {.late = late,
                            .round = round,
                            .context = context,
                            .guide.spending = late->spending,
                            .asked = asked,
                            .person = person};
    Answerer answerer = {.begin = let_model_answer,
                         .answer = person->answer ? let_person_answer : NULL,
                         .leave = leave_to_person,
                         .data = &both};
    g_autoptr(GError) cause = NULL;
    bool stored = interview_run(context, &answerer, &cause);
    g_autoptr(GError) failure = both.guide.error;
    if (!stored)
        g_propagate_error(error, failure && cause->code == FAIL_REFUSED ? g_steal_pointer(&failure)
                                                                        : g_steal_pointer(&cause));
    return stored;
}
