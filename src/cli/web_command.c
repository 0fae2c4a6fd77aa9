#include "base/cancel.h"
#include "cli/command.h"
#include "cli/interrupt.h"
#include "web/instance.h"
#include "web/server.h"

#include <stdio.h>
#include <unistd.h>

#define STOP_CHECK_INTERVAL (100 * G_TIME_SPAN_MILLISECOND)

/* So that Ctrl-C here does not close the browser. */
static void leave_terminal(G_GNUC_UNUSED void *data)
{
    setsid();
}

static void open_browser(const char *address)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *once = web_ticket_issue(address, &error);
    char *command[] = {"xdg-open", once, NULL};
    if (!once ||
        !g_spawn_async(NULL, command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL,
                       leave_terminal, NULL, NULL, &error))
        print_notice("Open that address in a browser. None could be started: %s", error->message);
}

static void offer(const Invocation *invocation, const char *address)
{
    print_text(address);
    print_text("\n");
    fflush(stdout);
    if (!json_get_flag(invocation->options, "no_browser", false))
        open_browser(address);
}

static ExitStatus run(const Invocation *invocation, GError **error)
{
    int port = json_get_int(invocation->options, "port", 0);
    g_autofree char *address = NULL;
    if (!web_instance_claim(port, &address, error))
        return EXIT_USAGE;
    if (address) {
        offer(invocation, address);
        print_notice("The page was running already.");
        return EXIT_DONE;
    }
    cancel_on_signals();
    g_autoptr(WebServer) server = web_server_start(port, error);
    address = server ? web_server_address(server) : NULL;
    if (!server || !web_instance_publish(address, error))
        return EXIT_USAGE;
    offer(invocation, address);
    print_notice("The page is running. Stop it with Ctrl-C, or with Quit on the page.");
    while (!cancel_requested() && !web_instance_was_quit())
        g_usleep(STOP_CHECK_INTERVAL);
    web_instance_withdraw();
    return EXIT_DONE;
}

const Command command_web = {
    .name = "web",
    .arguments = "",
    .summary = "Do the jobs on a page in your browser",
    .details = "The page is served on this computer only, and its address is the first line "
               "printed. If it is running already, that one is opened.",
    .examples = "xlmason web\n"
                "xlmason web --port 8400 --no-browser",
    .options = (const Option[]){{"port", "N", "The port to listen on (default: a free one)",
                                 .takes_zero = true},
                                {"no-browser", NULL, "Only print the address"},
                                {0}},
    .run = run,
};
