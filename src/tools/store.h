/* The store gate, for the jobs that need no model. */
#pragma once

#include "tools/tool.h"

/* What would keep this draft from being stored. The job's own acceptances count. */
Findings *store_blockers(ToolContext *context, const char *path, GError **error);

/* Stores the draft, or fails with FAIL_REFUSED, the blockers and how to get past them. */
bool store_or_refuse(ToolContext *context, const char *path, GError **error);
