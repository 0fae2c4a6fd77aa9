#include "agent/late_model.h"

typedef struct {
    ModelRounds rounds;
    ModelRound round;
    const Answerer *person;
} ModelThenPerson;

bool model_rounds_open(ModelRounds *rounds)
{
    Guide *guide = &rounds->guide;
    guide->model = rounds->late->open(rounds->late->data, &rounds->is_guided, &guide->error);
    return guide->model != NULL;
}

/* Without the model the job may still end well: a person can answer, or nothing is needed. */
static bool let_model_answer(void *data, Interview *interview)
{
    ModelThenPerson *both = data;
    while (both->round(&both->rounds, interview))
        continue;
    const GError *failure = both->rounds.guide.error;
    const ToolContext *context = both->rounds.context;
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

bool model_rounds_run(const LateModel *late, ModelRound round, ToolContext *context,
                      const Answerer *person, GError **error)
{
    g_autoptr(GHashTable) asked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    ModelThenPerson both = {.rounds = {.late = late,
                                       .context = context,
                                       .guide.spending = late->spending,
                                       .asked = asked},
                            .round = round,
                            .person = person};
    Answerer answerer = {.begin = let_model_answer,
                         .answer = person->answer ? let_person_answer : NULL,
                         .leave = leave_to_person,
                         .data = &both};
    g_autoptr(GError) cause = NULL;
    bool stored = interview_run(context, &answerer, &cause);
    g_autoptr(GError) failure = both.rounds.guide.error;
    if (!stored)
        g_propagate_error(error, failure && cause->code == FAIL_REFUSED ? g_steal_pointer(&failure)
                                                                        : g_steal_pointer(&cause));
    return stored;
}
