/* Long loops ask now and then whether their call was cancelled, through its watch (watch.h). */
#pragma once

#include "base/error.h"

bool cancel_requested(void);

/* False, with FAIL_CANCELLED, once a stop was requested; with FAIL_LIMIT when memory runs short. */
bool keep_going(GError **error);
