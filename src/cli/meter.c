#include "cli/meter.h"

#include "base/watch.h"

#include <stdio.h>
#include <unistd.h>

#define QUIET_AT_FIRST (G_TIME_SPAN_SECOND / 2)
#define BETWEEN_UPDATES (G_TIME_SPAN_SECOND / 10)

static int64_t started, next_update;
static bool showing;

static void show(G_GNUC_UNUSED void *data, const char *activity, size_t done, size_t total)
{
    int64_t now = g_get_monotonic_time();
    if (activity ? now < next_update : !showing)
        return;
    fputs("\r\033[K", stderr);
    if (activity && total)
        fprintf(stderr, "%s: %zu%%", activity, done * 100 / total);
    else if (activity)
        fprintf(stderr, "%s: %d s", activity, (int)((now - started) / G_TIME_SPAN_SECOND));
    showing = activity != NULL;
    next_update = now + BETWEEN_UPDATES;
}

void meter_start(void)
{
    started = g_get_monotonic_time();
    next_update = started + QUIET_AT_FIRST;
    if (isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0)
        watch_current()->listener = show;
}
