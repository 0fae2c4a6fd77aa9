#include "base/watch.h"
#include "cli/arguments.h"
#include "cli/meter.h"
#include "cli/password.h"
#include "cli/usage.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>

static ExitStatus status_of(const GError *error)
{
    if (error->domain != ERROR_DOMAIN)
        return EXIT_USAGE;
    switch (error->code) {
    case FAIL_REFUSED:
    case FAIL_WRITE:
    case FAIL_CANCELLED:
        return EXIT_FINDINGS;
    case FAIL_MODEL:
        return EXIT_MODEL;
    default:
        return EXIT_USAGE;
    }
}

static ExitStatus dispatch(int count, char **words, GError **error)
{
    g_autoptr(GString) help = g_string_new(NULL);
    if (count == 0 || g_str_equal(words[0], "--help") || g_str_equal(words[0], "-h")) {
        usage_overview(help);
        fputs(help->str, count ? stdout : stderr);
        return count ? EXIT_DONE : EXIT_USAGE;
    }
    if (g_str_equal(words[0], "--version")) {
        print_text("xlmason " XLMASON_VERSION "\n");
        return EXIT_DONE;
    }
    const Command *command = command_find(words[0], error);
    g_auto(Invocation) invocation = {0};
    if (!command || !invocation_parse(&invocation, command, count - 1, words + 1, error))
        return EXIT_USAGE;
    /* Jobs have their live view. */
    if (!command->is_job)
        meter_start();
    if (!json_get_flag(invocation.options, "help", false))
        return command->run(&invocation, error);
    usage_command(help, command);
    print_text(help->str);
    return EXIT_DONE;
}

int main(int argc, char **argv)
{
    /* A write past the file size limit then fails like any other, and is cleaned up. */
    signal(SIGXFSZ, SIG_IGN);
    static Watch command_watch = {.password = password_for};
    watch_enter(&command_watch);
    option_speller_use(spell_as_flag);
    g_autoptr(GError) error = NULL;
    ExitStatus status = dispatch(argc - 1, argv + 1, &error);
    progress_end();
    if (fflush(stdout) != 0 || ferror(stdout))
        fail(&error, FAIL_WRITE, "cannot write the output: %s", g_strerror(errno));
    if (!error)
        return (int)status;
    print_notice("xlmason: %s", error->message);
    return (int)status_of(error);
}
