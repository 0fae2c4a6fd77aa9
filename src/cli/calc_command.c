#include "calc/calc.h"
#include "cli/command.h"
#include "edit/save.h"
#include "formula/rewrite.h"
#include "host/versions.h"

#define PROBLEMS_SHOWN 20

static void print_problems(const GArray *problems)
{
    for (guint i = 0; i < MIN(problems->len, PROBLEMS_SHOWN); i++) {
        const CalcProblem *problem = &g_array_index(problems, CalcProblem, i);
        g_autofree char *sheet = sheet_name_quote(problem->sheet->name);
        print_notice("%s!%s %s", sheet, address_name(problem->at).text, problem->message);
    }
    if (problems->len > PROBLEMS_SHOWN)
        print_notice("and %u more", problems->len - PROBLEMS_SHOWN);
}

static ExitStatus run_calc(const Invocation *invocation, GError **error)
{
    const char *path = invocation->arguments[0];
    g_autoptr(Versions) versions = versions_new(NULL);
    versions_keep_undo(versions);
    g_autoptr(GBytes) file = versions_read(versions, path, error);
    g_autoptr(Book) book = file ? book_open_bytes(file, path, error) : NULL;
    if (!book || !calc_all(book, error))
        return EXIT_USAGE;
    g_autofree char *out = output_path(invocation, path, "-calculated", book_extension(book));
    g_autoptr(GBytes) bytes = edit_to_bytes(book, out, error);
    if (!bytes || !versions_write(versions, out, bytes, error))
        return EXIT_USAGE;
    const GArray *problems = calc_problems(book);
    print_problems(problems);
    if (!g_str_equal(out, "-")) {
        g_autofree char *line = g_strconcat(out, "\n", NULL);
        print_text(line);
    }
    return problems->len ? EXIT_FINDINGS : EXIT_DONE;
}

const Command command_calc = {
    .name = "calc",
    .arguments = "BOOK",
    .least = 1,
    .most = 1,
    .summary = "Calculate every formula, and store the results",
    .details = "Cells that cannot be calculated, such as calls to macros, are listed and make the "
               "exit status 1. They keep their stored values while their inputs are unchanged.",
    .examples = "xlmason calc budget.xlsx -o calculated.xlsx",
    .options = (const Option[]){{"output", "FILE", "Where to save the workbook", 'o'}, {0}},
    .run = run_calc,
};
