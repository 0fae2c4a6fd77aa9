/* `xlmason check`. */
#include "check/check.h"
#include "cli/command.h"
#include "template/file.h"
#include "template/review/upload.h"

static bool read_role(const json_t *options, Against *role, GError **error)
{
    const char *name = json_get_text(options, "as", NULL);
    *role = AGAINST_EITHER;
    if (!name)
        return true;
    if (!json_object_get(options, "against"))
        return fail(error, FAIL_USAGE, "--as says what the file of --against is; give that too");
    *role = g_str_equal(name, "template") ? AGAINST_TEMPLATE : AGAINST_ORIGINAL;
    return *role == AGAINST_TEMPLATE || g_str_equal(name, "original") ||
           fail(error, FAIL_USAGE, "--as takes template or original, not '%s'", name);
}

static Findings *audit(const char *path, const char *against, Against *role, GError **error)
{
    if (*role == AGAINST_TEMPLATE) {
        fail(error, FAIL_USAGE, "--audit reviews a model, not an upload; leave out one of them");
        return NULL;
    }
    *role = against ? AGAINST_ORIGINAL : *role;
    g_autoptr(Book) book = book_open(path, error);
    g_autoptr(Book) original = book && against ? book_open(against, error) : NULL;
    return book && (original || !against)
               ? check_book(book, (CheckOptions){.original = original, .audit = true}, error)
               : NULL;
}

static Findings *check_against(const char *path, const char *against, Against *role, GError **error)
{
    g_autoptr(Book) book = against ? template_open(path, error) : book_open(path, error);
    if (book && !against)
        return check_book(book, (CheckOptions){0}, error);
    g_autoptr(Book) other = book ? template_open(against, error) : NULL;
    return other ? upload_check_against(book, other, role, error) : NULL;
}

static ExitStatus run_check(const Invocation *invocation, GError **error)
{
    const char *against = json_get_text(invocation->options, "against", NULL);
    Against role;
    if (!read_role(invocation->options, &role, error))
        return EXIT_USAGE;
    g_autoptr(Findings) findings =
        json_get_flag(invocation->options, "audit", false)
            ? audit(invocation->arguments[0], against, &role, error)
            : check_against(invocation->arguments[0], against, &role, error);
    if (!findings)
        return EXIT_USAGE;
    if (json_get_flag(invocation->options, "json", false)) {
        g_autoptr(json_t) answer = json_pack("{so}", "findings", findings_to_json(findings, 0));
        print_json(answer);
    } else if (findings->len) {
        print_findings(findings);
    } else {
        print_text(role == AGAINST_ORIGINAL ? "No new findings.\n" : "No findings.\n");
    }
    if (role == AGAINST_TEMPLATE && !json_object_get(invocation->options, "as"))
        print_notice(
            "Checked as an upload that fills %s. If it is an edit of that file, add --as original.",
            against);
    return findings_block(findings) ? EXIT_FINDINGS : EXIT_DONE;
}

const Command command_check = {
    "check",
    "BOOK",
    1,
    1,
    .summary = "Find broken formulas, clipped cells and what Excel would repair",
    .details =
        "Each finding names its cell and its fix. An error or a warning makes the exit status 1.",
    .examples = "xlmason check report.xlsx\n"
                "xlmason check model.xlsx --audit\n"
                "xlmason check edited.xlsx --against original.xlsx --json\n"
                "xlmason check upload.xlsx --against template.xlsx",
    .options =
        (const Option[]){
            {"against", "FILE",
             "An original, whose faults are left out; or a template, whose rules are checked"},
            {"as", "WHAT", "Take that file as a template or as an original"},
            {"audit", NULL,
             "Review a model strictly: typed constants, hidden figures, unused inputs, signs, "
             "units"},
            {"json", NULL, "Print JSON"},
            {0},
        },
    .run = run_check,
};
