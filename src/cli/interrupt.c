#include "cli/interrupt.h"

#include "base/watch.h"

#include <signal.h>

static Watch *command_watch; /* A handler may run on any thread. */

static void request_stop(G_GNUC_UNUSED int number)
{
    command_watch->cancelled = true;
}

void cancel_on_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    command_watch = watch_current();
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        struct sigaction before, action = {.sa_handler = request_stop};
        /* Under nohup, the job is meant to go on. */
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
}
