#include "cli/command.h"
#include "tools/outline.h"

static ExitStatus run_inspect(const Invocation *invocation, GError **error)
{
    g_autoptr(Book) book = outline_open(invocation->arguments[0], error);
    const char *sheet = json_get_text(invocation->options, "sheet", NULL);
    g_autoptr(json_t) outline = book ? outline_book(book, sheet, 0, 0, error) : NULL;
    if (!outline)
        return EXIT_USAGE;
    if (json_get_flag(invocation->options, "json", false)) {
        print_json(outline);
    } else {
        g_autofree char *text = outline_to_text(outline);
        print_text(text);
    }
    return EXIT_DONE;
}

const Command command_inspect = {
    .name = "inspect",
    .arguments = "BOOK",
    .least = 1,
    .most = 1,
    .summary = "Outline a workbook or a CSV: sheets, data, formulas, charts and rules",
    .details =
        "Sizes are those of the cells that hold something. Faults in the file that were read "
        "all the same are listed under \"tolerated\".",
    .examples = "xlmason inspect budget.xlsx\nxlmason inspect budget.xlsx --sheet Costs --json",
    .options = (const Option[]){{"sheet", "NAME", "Only this sheet, in more detail"},
                                {"json", NULL, "Print JSON"},
                                {0}},
    .run = run_inspect,
};
