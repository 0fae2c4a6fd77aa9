/* The limits on nesting suit a main thread's 8 MB of stack. A library's caller may have far less.
 */
#pragma once

#include "base/error.h"

#define STACK_TOO_SMALL "a formula nests too deep for this thread's stack; give the thread 8 MB"

/* Whether so many bytes are left, and a margin. */
bool stack_has_room(size_t bytes, GError **error);

/* For a recursion that is `depth` calls deep. It looks only every so often. */
static inline bool stack_remains(int depth, GError **error)
{
    return depth % 8 != 7 || stack_has_room(0, error);
}
