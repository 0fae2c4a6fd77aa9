#include "base/file.h"
#include "base/limits.h"
#include "cli/command.h"
#include "host/undo.h"

static bool copy_earlier_version(const char *path, const char *output, GError **error)
{
    if (g_file_test(output, G_FILE_TEST_IS_REGULAR))
        return fail(error, FAIL_REFUSED, "%s exists; give a new name", output);
    g_autoptr(GBytes) before = undo_read(path, error);
    return before && file_write(output, before, error);
}

static ExitStatus run(const Invocation *invocation, GError **error)
{
    const char *output = json_get_text(invocation->options, "output", NULL);
    g_autofree char *path =
        invocation->count ? g_strdup(invocation->arguments[0]) : undo_last_path(error);
    if (!path || !(output ? copy_earlier_version(path, output, error) : undo_restore(path, error)))
        return EXIT_FINDINGS;
    if (g_strcmp0(output, "-") != 0) {
        g_autofree char *line = output
                                    ? g_strdup_printf("%s\n", output)
                                    : g_strdup_printf("Restored %s. Undo again to redo.\n", path);
        print_text(line);
    }
    return EXIT_DONE;
}

const Command command_undo = {
    .name = "undo",
    .arguments = "[BOOK]",
    .most = 1,
    .summary = "Bring back what the last edit in place replaced",
    .details =
        "Without a name, it takes the file that was edited last. One earlier version of "
        "each file is kept for " G_STRINGIFY(
            MAX_KEPT_DAYS) " days. A file that was saved again since the edit is left as it is.",
    .examples = "xlmason undo\n"
                "xlmason undo budget.xlsx -o budget-before.xlsx",
    .options =
        (const Option[]){
            {"output", "FILE", "Write the earlier version here, and leave the file as it is", 'o'},
            {0}},
    .run = run,
};
