/* read_rejections: a marketplace's report as problems, each tied to its product and cell. */
#include "template/rejection/rejections.h"
#include "tools/draft.h"

enum { ANSWER_CHARACTERS = 15000, MESSAGE_CHARACTERS = 2000 };

static void add_page(json_t *result, const GArray *list, guint next)
{
    json_t *page = json_object_get(result, "problems");
    for (size_t used = 0; next < list->len; next++) {
        const Rejection *rejection = &g_array_index(list, Rejection, next);
        g_autoptr(json_t) problem = rejection_to_json(rejection);
        json_object_set_new(problem, "message",
                            json_short_text(rejection->message, MESSAGE_CHARACTERS));
        used += json_characters(problem) + 1;
        if (used > ANSWER_CHARACTERS && json_array_size(page))
            break;
        json_array_append(page, problem);
    }
    if (next < list->len)
        json_object_set_new(result, "more",
                            json_sprintf("%u more: give offset %u", list->len - next, next));
}

static bool run(ToolContext *context, json_t *arguments, ToolAnswer *answer, GError **error)
{
    const char *report_path = json_get_text(arguments, "report_path", "");
    const char *upload_path = json_get_text(arguments, "upload_path", NULL);
    bool names_sheet = json_object_get(arguments, "sheet_name");
    if (names_sheet && !upload_path)
        return fail(error, FAIL_USAGE, "sheet_name is a sheet of the upload; give upload_path too");
    g_autoptr(Book) upload = upload_path ? tool_open_template(context, upload_path, error) : NULL;
    g_autoptr(Survey) survey = upload ? tool_survey(context, upload, arguments, error) : NULL;
    g_autoptr(GBytes) report =
        survey || !upload_path ? root_read(context->root, report_path, error) : NULL;
    g_autoptr(Rejections) rejections =
        report ? rejections_read(report, report_path, survey, error) : NULL;
    if (!rejections)
        return false;
    if (survey && !names_sheet)
        rejections_tie_elsewhere(rejections, survey);
    answer->json = json_pack("{s[]}", "problems");
    add_page(answer->json, rejections->list, (guint)MAX(json_get_int(arguments, "offset", 0), 0));
    return true;
}

const Tool read_rejections_tool = {
    .name = "read_rejections",
    .title = "Read a marketplace's error report",
    .description = "List the messages of a marketplace's error report, each with its product and, "
                   "given the upload, its cell there.",
    .params =
        (const Param[]){
            {"report_path", PARAM_TEXT, .required = true},
            {"upload_path", PARAM_TEXT, "The file that was uploaded"},
            {"sheet_name", PARAM_TEXT, "Its sheet of products", .unlisted = true},
            {"offset", PARAM_INTEGER, "The problems to skip", .unlisted = true},
            {0},
        },
    .offered = OVER_MCP,
    .read_only = true,
    .run = run,
};
