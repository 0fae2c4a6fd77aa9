#include "tools/tool.h"

#include "source/page/fetch.h"
#include "source/summary.h"

/* An overview is read by every model, so it stays well below what an answer may take. */
enum { OVERVIEW_CHARACTERS = 9000 };

static char *local_path(ToolContext *context, const char *path, GError **error)
{
    if (!source_is_url(path))
        return g_strdup(path);
    if (context->allow_urls)
        return source_fetch(context->root, path, false, error);
    return fail_null(error, FAIL_REFUSED, "only URLs that the user gave are fetched%s",
                     context->job ? ", and those are already files in the folder"
                                  : "; save the page, and give its file");
}

static bool read_source(ToolContext *context, json_t *arguments, ToolAnswer *answer, GError **error)
{
    g_autoptr(SourceSettings) settings =
        source_settings(json_object_get(arguments, "source_options"),
                        context->job ? context->job->source_options : NULL, error);
    g_autofree char *path =
        settings ? local_path(context, json_get_text(arguments, "path", ""), error) : NULL;
    g_autoptr(Records) records = path ? records_open(context->root, path, settings, error) : NULL;
    if (!records)
        return false;
    const char *search = json_get_text(arguments, "search", "");
    SummaryRequest request = {.part = json_get_text(arguments, "part", NULL),
                              .search = *search ? search : NULL,
                              .offset = MAX(json_get_int(arguments, "offset", 0), 0)};
    request.characters =
        request.part || request.search ? MAX_ANSWER_CHARACTERS : OVERVIEW_CHARACTERS;
    answer->json = source_summary(records, &request, error);
    return answer->json != NULL;
}

static bool has_sources(const ToolContext *context)
{
    return !context->job || context->job->sources->len > 0;
}

const Tool read_source_tool = {
    .name = "read_source",
    .title = "Read a source",
    .description =
        "Show the fields and sample values of a CSV, JSON, XML, workbook, web page or folder.",
    .params =
        (const Param[]){
            {"path", PARAM_TEXT, "The source", .required = true},
            {"search", PARAM_TEXT},
            {"part", PARAM_TEXT, .choices = SUMMARY_PARTS},
            {"offset", PARAM_INTEGER, "From an answer's `more`"},
            {"source_options", PARAM_OBJECT, "How to read it", .fields = SOURCE_SETTINGS,
             .unlisted = true},
            {0},
        },
    .offered = IN_STORING_JOB | OVER_MCP,
    .available = has_sources,
    .read_only = true,
    .run = read_source,
};
