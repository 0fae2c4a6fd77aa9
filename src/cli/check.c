/* `xlmason check` and `xlmason render`. */
#include "check/check.h"
#include "base/file.h"
#include "cli/command.h"
#include "render/picture.h"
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

static bool read_picture_options(const json_t *options, PictureOptions *out, GError **error)
{
    const char *range = json_get_text(options, "range", NULL);
    *out = (PictureOptions){.scale = json_get_int(options, "zoom", 0) / 100.0,
                            .no_headings = json_get_flag(options, "no_headings", false)};
    return !range || range_parse(range, &out->range, error);
}

static ExitStatus run_render(const Invocation *invocation, GError **error)
{
    g_autofree char *output = output_path(invocation, invocation->arguments[0], "", ".png");
    PictureOptions options;
    if (!read_picture_options(invocation->options, &options, error))
        return EXIT_USAGE;
    if (*file_extension(output) && !file_has_extension(output, ".png")) {
        fail(error, FAIL_USAGE, "%s: the picture is a PNG; give it a name that ends in .png",
             output);
        return EXIT_USAGE;
    }
    g_autoptr(Book) book = book_open(invocation->arguments[0], error);
    Sheet *sheet =
        book ? picture_choose_sheet(book, json_get_text(invocation->options, "sheet", NULL), error)
             : NULL;
    g_auto(Picture) picture = {0};
    if (!sheet || !picture_draw(sheet, options, &picture, error) ||
        !file_write(output, picture.png, error))
        return EXIT_USAGE;
    for (guint i = 0; i < picture.notes->len; i++)
        print_notice("%s", (const char *)picture.notes->pdata[i]);
    if (!g_str_equal(output, "-")) {
        g_autofree char *line = g_strdup_printf(
            "%s: %s%s%s, %d x %d pixels\n", output, sheet->name, sheet->is_worksheet ? "!" : "",
            sheet->is_worksheet ? range_name(picture.range).text : "", picture.width,
            picture.height);
        print_text(line);
    }
    return EXIT_DONE;
}

const Command command_render = {
    "render",
    "BOOK",
    1,
    1,
    .summary = "Draw a sheet or a range as a PNG",
    .details = "A sheet too large for one picture is cut short, and a message says what it shows.",
    .examples = "xlmason render report.xlsx -o report.png\n"
                "xlmason render report.xlsx --sheet Sales --range A1:H30 --zoom 200 -o sales.png",
    .options =
        (const Option[]){
            {"output", "FILE", "Where to write the PNG", 'o'},
            {"sheet", "NAME", "The sheet; by default the first visible one"},
            {"range", "A1:D9", "The cells to draw; by default all that the sheet shows"},
            {"zoom", "N", "Percent, from 25 to 400; by default what suits the size"},
            {"no-headings", NULL, "Leave out the row numbers and column letters"},
            {0},
        },
    .run = run_render,
};
