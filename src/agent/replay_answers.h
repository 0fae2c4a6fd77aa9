/*
 * A replay in which a model answers what is new, before the person is asked the rest. It says which
 * entry, field or column is meant, and never lets a warning through.
 */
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

bool replay_run(const LateModel *late, ToolContext *context, const Answerer *person,
                GError **error);
