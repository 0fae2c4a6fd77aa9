/* A fill job that needs no model: it replays a saved plan, or matches names. */
#pragma once

#include "tools/tool.h"

/*
 * Fills and stores through the same tools that a model calls. When the gate stays shut, it fails
 * with FAIL_REFUSED and the blockers.
 */
bool fill_without_model(ToolContext *context, GError **error);
