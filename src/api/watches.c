/* A caller's callbacks, as the engine's Watch. */
#include "api/handles.h"
#include "base/watch.h"

#include <pthread.h>

struct xm_watch {
    Watch watch; /* First, so that the engine's pointer is the handle. */
    xm_callbacks callbacks;
    void *data;
    pthread_t thread;
};

static bool should_stop(void *data)
{
    const xm_watch *watch = data;
    return pthread_equal(watch->thread, pthread_self()) &&
           watch->callbacks.should_stop(watch->data);
}

static void progress(void *data, const char *activity, size_t done, size_t total)
{
    const xm_watch *watch = data;
    watch->callbacks.progress(watch->data, activity, done, total);
}

static char *password(void *data, const char *file, int attempt)
{
    const xm_watch *watch = data;
    return g_strdup(watch->callbacks.password(watch->data, file, attempt));
}

xm_watch *xm_watch_new(const xm_callbacks *callbacks, void *data)
{
    xm_callbacks given = callbacks ? *callbacks : (xm_callbacks){0};
    xm_watch *watch = g_new(xm_watch, 1);
    *watch = (xm_watch){.watch = {.listener = given.progress ? progress : NULL,
                                  .data = watch,
                                  .password = given.password ? password : NULL,
                                  .should_stop = given.should_stop ? should_stop : NULL},
                        .callbacks = given,
                        .data = data};
    return watch;
}

xm_watch *xm_watch_enter(xm_watch *watch)
{
    if (watch && watch->callbacks.should_stop)
        watch->thread = pthread_self();
    return (xm_watch *)watch_enter((Watch *)watch);
}

void xm_watch_cancel(xm_watch *watch)
{
    if (watch)
        watch->watch.cancelled = true;
}

void xm_watch_free(xm_watch *watch)
{
    if (watch_current() == (Watch *)watch)
        watch_enter(NULL);
    g_free(watch);
}

const xm_callbacks *watch_callbacks(void **data)
{
    static const xm_watch nobody;
    const xm_watch *watch = watch_current() ? (const xm_watch *)watch_current() : &nobody;
    *data = watch->data;
    return &watch->callbacks;
}
