/* Findings in a tool's answer. A job's model reads each answer again in every later turn. */
#pragma once

#include "tools/tool.h"

/*
 * As findings_to_json. For a context that wants brief findings, those that say the same of several
 * columns are one entry, whose `column` is "A,E,AH", and what goes without saying is left out.
 */
json_t *findings_for_caller(const ToolContext *context, const Findings *findings,
                            size_t characters);
