/* A client waits for ever on a request unless the answer has its id, even if it does not parse. */
#pragma once

#include "base/json.h"

/* The answer, as JSON text, to a line that json_parse refused for `cause`. */
char *mcp_answer_unreadable(const char *line, const char *cause);
