/* For a topic that names no page, operation, tool or function. */
#pragma once

#include "base/error.h"

#define UNSUPPORTED_OPENING "Not supported: "

/* Says that xlmason cannot do this, and what to do instead, if docs/unsupported.md has it. */
bool manual_write_unsupported(GString *out, const char *topic);

/* Names the operations, tools and pages that speak of it, if any do. */
bool manual_write_mentions(GString *out, const char *topic);
