#include "base/cancel.h"
#include "cli/command.h"
#include "cli/interrupt.h"
#include "web/server.h"

#include <stdio.h>

#define STOP_CHECK_INTERVAL (100 * G_TIME_SPAN_MILLISECOND)

static void open_browser(char *address)
{
    g_autoptr(GError) error = NULL;
    char *command[] = {"xdg-open", address, NULL};
    if (!g_spawn_async(NULL, command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, NULL,
                       NULL, NULL, &error))
        print_notice("No browser could be started, so open that address in one.");
}

static ExitStatus run(const Invocation *invocation, GError **error)
{
    cancel_on_signals();
    g_autoptr(WebServer) server =
        web_server_start(json_get_int(invocation->options, "port", 0), error);
    if (!server)
        return EXIT_USAGE;
    g_autofree char *address = web_server_address(server);
    print_text(address);
    print_text("\n");
    fflush(stdout);
    if (!json_get_flag(invocation->options, "no_browser", false))
        open_browser(address);
    while (!cancel_requested())
        g_usleep(STOP_CHECK_INTERVAL);
    return EXIT_DONE;
}

const Command command_web = {
    .name = "web",
    .arguments = "",
    .summary = "Do the jobs on a page in your browser",
    .details = "The page is served on this computer only. Its address is the first line printed.",
    .examples = "xlmason web\n"
                "xlmason web --port 8400 --no-browser",
    .options = (const Option[]){{"port", "N", "The port to listen on (default: a free one)",
                                 .takes_zero = true},
                                {"no-browser", NULL, "Only print the address"},
                                {0}},
    .run = run,
};
