#include "check/diff/diff.h"
#include "cli/command.h"

static ExitStatus run_diff(const Invocation *invocation, GError **error)
{
    g_autoptr(Book) before = book_open(invocation->arguments[0], error);
    g_autoptr(Book) after = before ? book_open(invocation->arguments[1], error) : NULL;
    g_autoptr(Diff) diff = after ? diff_books(before, after, error) : NULL;
    if (!diff)
        return EXIT_USAGE;
    if (json_get_flag(invocation->options, "json", false)) {
        g_autoptr(json_t) json = diff_to_json(diff, 0);
        print_json(json);
    } else {
        g_autofree char *text = diff_to_text(diff, 0);
        print_text(*text ? text : "no differences\n");
    }
    return diff->changes->len && json_get_flag(invocation->options, "exit_code", false)
               ? EXIT_FINDINGS
               : EXIT_DONE;
}

const Command command_diff = {
    .name = "diff",
    .arguments = "BEFORE AFTER",
    .least = 2,
    .most = 2,
    .summary = "Show changed values, formulas, formats and structure",
    .details =
        "Inserted, deleted and reordered rows and columns show as such, and formulas that only "
        "followed them do not show at all.",
    .examples = "xlmason diff budget.xlsx budget-edited.xlsx",
    .options = (const Option[]){{"json", NULL, "Print JSON"},
                                {"exit-code", NULL, "Exit with status 1 when they differ"},
                                {0}},
    .run = run_diff,
};
