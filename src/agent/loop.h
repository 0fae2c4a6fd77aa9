/* The loop that every job shares: ask the model, run its calls, until there is a result. */
#pragma once

#include "agent/briefing.h"
#include "agent/spending.h"
#include "model/model.h"

typedef enum {
    LOOP_DONE,
    LOOP_FAILED,      /* A model that does not get there is FAIL_REFUSED. */
    LOOP_NEEDS_GUIDE, /* With `may_guide`: the model makes no call that works. No error is set. */
} LoopEnd;

LoopEnd loop_run(Model *model, ToolContext *context, const Briefing *briefing, bool may_guide,
                 Spending *spending, GError **error);
