/* A fill job that follows a saved plan. */
#pragma once

#include "tools/tool.h"

/*
 * Fills and stores through the same tools that a model calls. When the gate stays shut, it fails
 * with FAIL_REFUSED and the blockers.
 */
bool replay_plan(ToolContext *context, GError **error);
