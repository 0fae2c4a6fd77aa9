/* `xlmason render`. */
#include "base/file.h"
#include "cli/command.h"
#include "render/pdf.h"
#include "render/picture.h"

static void print_notes(const GPtrArray *notes)
{
    EACH (const char, note, notes)
        print_notice("%s", note);
}

static ExitStatus write_picture(const json_t *options, Sheet *sheet, Range range,
                                const char *output, GError **error)
{
    PictureOptions wanted = {.range = range,
                             .locale = json_get_text(options, "locale", NULL),
                             .scale = json_get_int(options, "zoom", 0) / 100.0,
                             .no_headings = json_get_flag(options, "no_headings", false)};
    g_auto(Picture) picture = {0};
    if (!picture_draw(sheet, wanted, &picture, error) || !file_write(output, picture.png, error))
        return EXIT_USAGE;
    print_notes(picture.notes);
    if (!g_str_equal(output, "-")) {
        g_autofree char *line = g_strdup_printf(
            "%s: %s%s%s, %d x %d pixels\n", output, sheet->name, sheet->is_worksheet ? "!" : "",
            sheet->is_worksheet ? range_name(picture.range).text : "", picture.width,
            picture.height);
        print_text(line);
    }
    return EXIT_DONE;
}

static ExitStatus write_pdf(Book *book, PdfOptions options, const char *output, GError **error)
{
    g_auto(Printout) printout = {0};
    if (!pdf_print(book, options, &printout, error) || !file_write(output, printout.pdf, error))
        return EXIT_USAGE;
    print_notes(printout.notes);
    g_autofree char *line =
        g_strdup_printf("%s: %d page%s\n", output, printout.pages, printout.pages == 1 ? "" : "s");
    print_text(line);
    return printout.lacks_text ? EXIT_FINDINGS : EXIT_DONE;
}

static bool check_output(const json_t *options, const char *output, GError **error)
{
    if (!file_has_extension(output, ".pdf"))
        return !*file_extension(output) || file_has_extension(output, ".png") ||
               fail(error, FAIL_USAGE, "%s: give it a name that ends in .png or .pdf", output);
    return (!json_object_get(options, "zoom") && !json_object_get(options, "no_headings")) ||
           fail(error, FAIL_USAGE,
                "--zoom and --no-headings are for a PNG; a PDF follows the print set-up");
}

static ExitStatus run_render(const Invocation *invocation, GError **error)
{
    const json_t *options = invocation->options;
    const char *path = invocation->arguments[0], *name = json_get_text(options, "sheet", NULL);
    const char *cells = json_get_text(options, "range", NULL);
    g_autofree char *output = output_path(invocation, path, "", ".png");
    Range range = {0};
    if ((cells && !range_parse(cells, &range, error)) || !check_output(options, output, error))
        return EXIT_USAGE;
    g_autoptr(Book) book = book_open(path, error);
    if (!book)
        return EXIT_USAGE;
    bool is_pdf = file_has_extension(output, ".pdf");
    Sheet *sheet = NULL;
    if ((name || cells || !is_pdf) && !(sheet = picture_choose_sheet(book, name, error)))
        return EXIT_USAGE;
    PdfOptions printing = {.sheet = sheet,
                           .range = range,
                           .path = path,
                           .locale = json_get_text(options, "locale", NULL)};
    return is_pdf ? write_pdf(book, printing, output, error)
                  : write_picture(options, sheet, range, output, error);
}

const Command command_render = {
    .name = "render",
    .arguments = "BOOK",
    .least = 1,
    .most = 1,
    .summary = "Draw a sheet as a PNG, or print a workbook as a PDF",
    .details = "A PNG shows one sheet; one that is too large is cut short, and a message says what "
               "it shows. A PDF has every visible sheet, on the pages that each one's print set-up "
               "gives. If no installed font has some of its characters, they are named, and the "
               "exit status is 1.",
    .examples = "xlmason render report.xlsx -o report.pdf\n"
                "xlmason render report.xlsx --sheet Sales --range A1:H30 --zoom 200 -o sales.png",
    .options =
        (const Option[]){
            {"output", "FILE", "The .png or .pdf to write", 'o'},
            {"sheet", "NAME", "The sheet; for a PNG, by default the first visible one"},
            {"range", "A1:D9", "The cells; by default all that the sheet shows or prints"},
            {"locale", "TAG",
             "Write numbers as in de-DE, say; by default as in the workbook's language"},
            {"zoom", "N", "A PNG's size in percent, from 25 to 400; by default what suits it"},
            {"no-headings", NULL, "Leave the row numbers and column letters out of a PNG"},
            {0},
        },
    .run = run_render,
};
