/* The tools that look a workbook over: by its findings, and by its picture. */
#include "tools/check_workbook.h"

#include "render/picture.h"
#include "template/review/upload.h"
#include "tools/draft.h"

#define FINDINGS_CHARACTERS 6000

CheckOptions check_options_for(unsigned kind, Book *original)
{
    return (CheckOptions){.original = original,
                          .strict = kind != 0,
                          .designed = kind == IN_MAKE,
                          .in_form = kind == IN_FILL};
}

static Findings *check_against_either(ToolContext *context, const char *path, const char *against,
                                      GError **error)
{
    g_autoptr(Book) book = tool_open_template(context, path, error);
    g_autoptr(Book) other = book ? tool_open_template(context, against, error) : NULL;
    Against role = AGAINST_EITHER;
    return other ? upload_check_against(book, other, &role, error) : NULL;
}

static Findings *check_as_result(ToolContext *context, const char *path, const char *against,
                                 bool audit, GError **error)
{
    const Job *job = context->job;
    g_autoptr(Book) book = tool_open_book(context, path, error);
    g_autoptr(Book) original = NULL;
    if (!book)
        return NULL;
    /* An audit is of the model as it is, with the faults that it came with. */
    if (against || (job && job->original && !audit)) {
        original =
            against ? tool_open_book(context, against, error) : tool_open_original(context, error);
        if (!original)
            return NULL;
    }
    CheckOptions options = check_options_for(job ? job->kind : 0, original);
    options.audit = audit;
    return check_book(book, options, error);
}

static bool run_check(ToolContext *context, json_t *arguments, ToolAnswer *answer, GError **error)
{
    const char *against = json_get_text(arguments, "against", NULL);
    const Job *job = context->job;
    const char *path = json_get_text(arguments, "path", "");
    bool audit = json_get_flag(arguments, "audit", false);
    g_autoptr(Findings) findings = against && !job && !audit
                                       ? check_against_either(context, path, against, error)
                                       : check_as_result(context, path, against, audit, error);
    if (!findings)
        return false;
    answer->refused = findings_block(findings);
    answer->json = json_pack("{sbso}", "ok", !answer->refused, "findings",
                             findings_to_json(findings, FINDINGS_CHARACTERS));
    return true;
}

const Tool check_workbook_tool = {
    "check_workbook",
    "Check a workbook",
    "Finds broken formulas, short totals, clipped cells, chart faults and what Excel would repair, "
    "each with its cell and fix.",
    (const Param[]){
        {"path", PARAM_TEXT, "The workbook", .required = true},
        {"against", PARAM_TEXT, "An original, so only new findings count; or its upload template"},
        {"audit", PARAM_FLAG, "Also a model's typed constants, unused inputs, signs and units"},
        {0},
    },
    .offered = IN_EDIT | IN_ASK | OVER_MCP,
    .read_only = true,
    .run = run_check,
};

static bool run_render(ToolContext *context, json_t *arguments, ToolAnswer *answer, GError **error)
{
    const char *range = json_get_text(arguments, "range", NULL);
    PictureOptions options = {.longest_side = MAX_MODEL_PICTURE_SIDE};
    if (range && !range_parse(range, &options.range, error))
        return false;
    g_autoptr(Book) book = tool_open_book(context, json_get_text(arguments, "path", ""), error);
    Sheet *sheet =
        book ? picture_choose_sheet(book, json_get_text(arguments, "sheet", NULL), error) : NULL;
    g_auto(Picture) picture = {0};
    if (!sheet || !picture_draw(sheet, options, &picture, error))
        return false;
    answer->json = json_pack("{so}", "sheet", json_text(sheet->name));
    if (sheet->is_worksheet)
        json_object_set_new(answer->json, "range", json_text(range_name(picture.range).text));
    json_t *notes = json_array();
    for (guint i = 0; i < picture.notes->len; i++)
        json_array_append_new(notes, json_text(picture.notes->pdata[i]));
    json_object_set_new(answer->json, "notes", notes);
    answer->png = g_steal_pointer(&picture.png);
    return true;
}

static bool can_see(const ToolContext *context)
{
    return context->can_see;
}

const Tool render_workbook_tool = {
    "render_workbook",
    "See a sheet",
    "Show a sheet or range as a picture.",
    (const Param[]){
        {"path", PARAM_TEXT, "The workbook", .required = true},
        {"sheet", PARAM_TEXT, "Default: first"},
        {"range", PARAM_TEXT, "A1:H30"},
        {0},
    },
    .offered = IN_MAKE | IN_EDIT | OVER_MCP,
    .read_only = true,
    .available = can_see,
    .run = run_render,
};
