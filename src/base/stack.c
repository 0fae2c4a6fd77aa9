#include "base/stack.h"

#include <pthread.h>

/* For the calls until the next look, and for the largest function that they may end in. */
enum { STACK_MARGIN = 64 << 10 };

static uintptr_t lowest_address(void)
{
    pthread_attr_t attributes;
    void *lowest = NULL;
    size_t size;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &lowest, &size);
        pthread_attr_destroy(&attributes);
    }
    return MAX((uintptr_t)lowest, 1);
}

bool stack_has_room(size_t bytes, GError **error)
{
    static _Thread_local uintptr_t lowest;
    if (!lowest)
        lowest = lowest_address();
    /* A coroutine's own stack lies anywhere. Below the thread's, this wraps around, and passes. */
    uintptr_t left = (uintptr_t)__builtin_frame_address(0) - lowest;
    return left >= bytes + STACK_MARGIN || fail(error, FAIL_LIMIT, STACK_TOO_SMALL);
}
