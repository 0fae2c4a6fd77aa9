/* The jobs, from the user's order to a stored result. Nothing here prints. */
#pragma once

#include "model/reply.h"
#include "model/settings.h"
#include "tools/interview/interview.h"

typedef enum { MODEL_ALWAYS, MODEL_IF_SET_UP, MODEL_NEVER } ModelUse;

typedef struct {
    Job job;
    ModelUse model_use;
    bool decides_with_model; /* Even under MODEL_NEVER, for a mapping's rules that ask. */
    ModelChoices model;
    Listener listener;
    /* NULL when nobody is there. Gets the listener's data, and returns NULL for no answer. */
    char *(*ask)(void *data, const char *question);
    Answerer answerer; /* For a fill without a model. */
    bool *is_needless; /* Is set if the job fails only for having nothing to write. May be NULL. */
} JobOrder;

/* True when the result was stored, or the question answered. Either way, the last event is "done".
 */
bool job_run(const JobOrder *order, GError **error);
