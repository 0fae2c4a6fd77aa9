/* What a fill's first request shows: the engine's proposal, its findings, and what is open. */
#pragma once

#include "tools/tool.h"

/* In about `tokens` at most. NULL when there is nothing to propose. */
char *proposal_look(ToolContext *context, int tokens);
