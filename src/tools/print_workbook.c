#include "tools/print_workbook.h"

#include "base/file.h"
#include "render/pdf.h"
#include "render/picture.h"

void print_beside(ToolContext *context, Book *book, const char *stored_path,
                  const json_t *arguments, GPtrArray *lines)
{
    g_autofree char *stem =
        g_strndup(stored_path, (size_t)(file_extension(stored_path) - stored_path));
    /* A job replaces only the file that the user named. */
    g_autofree char *path =
        context->job ? file_unused_name(stem, ".pdf") : g_strconcat(stem, ".pdf", NULL);
    PdfOptions options = {.path = stored_path,
                          .locale = context->job ? context->job->locale : NULL};
    g_auto(Printout) printout = {0};
    g_autoptr(GError) error = NULL;
    if (!pdf_print(book, options, &printout, &error) ||
        !(context->job ? file_write(path, printout.pdf, &error)
                       : tool_save_bytes(context, printout.pdf, path, arguments, &error))) {
        g_ptr_array_add(lines, g_strdup_printf("No PDF was made: %s.", error->message));
        return;
    }
    g_ptr_array_add(lines, g_strdup_printf("PDF: %s, %d page(s).", path, printout.pages));
    EACH (const char, note, printout.notes)
        g_ptr_array_add(lines, g_strconcat(note, ".", NULL));
    if (context->job) {
        g_free(context->job->pdf_path);
        context->job->pdf_path = g_steal_pointer(&path);
    }
}

static bool run(ToolContext *context, json_t *arguments, ToolAnswer *answer, GError **error)
{
    const char *output = json_get_text(arguments, "output_path", "");
    const char *name = json_get_text(arguments, "sheet", NULL);
    PdfOptions options = {.path = json_get_text(arguments, "path", "")};
    if (!file_has_extension(output, ".pdf"))
        return fail(error, FAIL_USAGE, "output_path must end in .pdf");
    g_autoptr(Book) book = tool_open_book(context, options.path, error);
    g_auto(Printout) printout = {0};
    if (!book || (name && !(options.sheet = picture_choose_sheet(book, name, error))) ||
        !pdf_print(book, options, &printout, error) ||
        !tool_save_bytes(context, printout.pdf, output, arguments, error))
        return false;
    answer->json = json_pack("{so si so}", "path", json_text(output), "pages", printout.pages,
                             "notes", json_texts(printout.notes));
    answer->refused = printout.lacks_text;
    return true;
}

const Tool print_workbook_tool = {
    .name = "print_workbook",
    .title = "Print to a PDF",
    .description = "Writes a PDF by the print set-up.",
    .params =
        (const Param[]){
            {"path", PARAM_TEXT, .required = true},
            {"output_path", PARAM_TEXT, .required = true},
            {"sheet", PARAM_TEXT, "By default all"},
            OVERWRITE_PARAM,
            {0},
        },
    .offered = OVER_MCP,
    .run = run,
};
