#include "base/cancel.h"

#include "base/memory.h"
#include "base/watch.h"

bool cancel_requested(void)
{
    Watch *watch = watch_current();
    if (watch && watch->should_stop && !watch->cancelled && watch->should_stop(watch->data))
        watch->cancelled = true;
    return watch && watch->cancelled;
}

bool keep_going(GError **error)
{
    return cancel_requested() ? fail(error, FAIL_CANCELLED, "stopped on request")
                              : memory_remains(error);
}
