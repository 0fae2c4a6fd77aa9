/* Which of a job's sources plays which part of a plan, when their names have changed. */
#pragma once

#include "tools/tool.h"

/* Puts the job's sources in the place of the plan's, in `steps`: a copy of its "sheets". */
bool sources_cast(ToolContext *context, const json_t *plan, json_t *steps, GError **error);
