/* Formulas that parse, but that Excel does not take: typed, it refuses them; in a file, it repairs.
 */
#pragma once

#include "formula/parse.h"

/* Excel's limit on functions within functions. */
#define MAX_FUNCTION_NESTING 64

typedef struct {
    char *reason; /* With the fix. NULL when Excel takes the formula. */
    int offset;   /* Bytes into it. */
} Refusal;

Refusal formula_refusal(const Node *root);
/* Whether a formula that calls this function is worth asking about, however shallow it is. */
bool function_may_be_refused(const char *name);
