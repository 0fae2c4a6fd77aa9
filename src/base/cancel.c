#include "base/cancel.h"

#include "base/memory.h"
#include "base/watch.h"

bool cancel_requested(void)
{
    const Watch *watch = watch_current();
    return watch && watch->cancelled;
}

bool keep_going(GError **error)
{
    return cancel_requested() ? fail(error, FAIL_CANCELLED, "stopped on request")
                              : memory_remains(error);
}
