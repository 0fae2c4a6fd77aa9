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

/* What differs between the jobs that put their open questions to a model, several at a time. */
typedef struct {
    bool (*suits_model)(const Interview *interview, const FillQuestion *question);
    /* What the model may answer, borrowed; NULL for any text. */
    GPtrArray *(*options)(const Interview *interview, const FillQuestion *question);
    /* The text that asks a batch of FillQuestions. It may set the guide's prompt. */
    char *(*pose)(Guide *guide, const Interview *interview, const GPtrArray *batch);
    /* Checks what the model said, unless that was that it does not know, and answers with it. */
    void (*take)(Guide *guide, Interview *interview, const FillQuestion *question,
                 const char *said);
} ModelRound;

/* By which the model answers the question at this place of a batch. */
char *model_round_key(guint place);

bool model_rounds_run(const LateModel *late, const ModelRound *round, ToolContext *context,
                      const Answerer *person, GError **error);
