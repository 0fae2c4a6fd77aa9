/* An interview in which a model answers what it can, before the person is asked the rest. */
#pragma once

#include "agent/guide.h"
#include "tools/interview/interview.h"

/* A model that is started only when there is a question for it. */
typedef struct {
    /* Also says whether it is one that needs guided steps. */
    Model *(*open)(void *data, bool *is_guided, GError **error);
    void *data;
    Spending *spending;
} LateModel;

typedef struct {
    const LateModel *late;
    ToolContext *context;
    Guide guide;       /* It has its model after model_rounds_open. */
    bool is_guided;    /* Likewise. */
    GHashTable *asked; /* Texts that it owns, so that the model gets each question once. */
} ModelRounds;

/* Puts some of the open questions to the model. False when it has nothing more to do. */
typedef bool (*ModelRound)(ModelRounds *rounds, Interview *interview);

/* A failure is left in the guide. */
bool model_rounds_open(ModelRounds *rounds);
bool model_rounds_run(const LateModel *late, ModelRound round, ToolContext *context,
                      const Answerer *person, GError **error);
