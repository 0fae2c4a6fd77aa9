/* Has a job's model make a fill's decisions for each product, outside the job's conversation. */
#pragma once

#include "agent/spending.h"
#include "model/model.h"
#include "tools/tool.h"

typedef struct {
    /* Gives the model, which is NULL if the job has none. Called only when there is a question. */
    bool (*open_model)(void *data, Model **model, GError **error);
    void *data;
    Spending *spending;
    const Listener *listener;
} DeciderSetup;

typedef struct ModelDecider ModelDecider;

/* Until it is finished, the context's fills ask the model. The context must outlive it. */
ModelDecider *model_decider_new(ToolContext *context, DeciderSetup setup);
/*
 * Frees it. If the job has stored nothing, the answers that were paid for are kept for the next try
 * with that template, and this counts them.
 */
size_t model_decider_finish(ModelDecider *decider);
