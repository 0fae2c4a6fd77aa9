/* suggest_mapping: which field feeds which column, and a fill that applies the sure proposals. */
#include "template/match/suggestion.h"
#include "tools/draft.h"

#define ANSWER_CHARACTERS 15000

/* Takes columns from `offset` on while they fit, and says how to get the rest. */
static void add_page(json_t *result, const json_t *columns, size_t offset)
{
    json_t *page = json_object_get(result, "columns");
    size_t used = json_characters(result), next = offset;
    /* A page has room for some columns, however long the tables in the arguments are. */
    size_t room = MAX(ANSWER_CHARACTERS, used + ANSWER_CHARACTERS / 3);
    for (; next < json_array_size(columns); next++) {
        used += json_characters(json_array_get(columns, next)) + 1;
        if (used > room && next > offset)
            break;
        json_array_append(page, json_array_get(columns, next));
    }
    if (next < json_array_size(columns))
        json_object_set_new(
            result, "more",
            json_sprintf("%zu more: give offset %zu", json_array_size(columns) - next, next));
}

/* The sure proposals first, so that paging never hides one behind a guess. */
static json_t *sure_first(const json_t *columns)
{
    json_t *ordered = json_array();
    for (int round = 0; round < 2; round++)
        EACH_JSON (column, columns)
            if (json_get_flag(column, "sure", false) == (round == 0))
                json_array_append(ordered, column);
    return ordered;
}

static json_t *fill_arguments(const json_t *arguments, const Survey *survey,
                              const Suggestion *suggestion)
{
    json_t *call = json_copy((json_t *)arguments);
    json_object_del(call, "offset");
    json_object_set_new(call, "sheet_name", json_text(survey->sheet->name));
    json_object_set_new(call, "mapping", suggestion_mapping(suggestion));
    return call;
}

static bool run(ToolContext *context, json_t *arguments, ToolAnswer *answer, GError **error)
{
    g_autoptr(Book) book =
        tool_open_template(context, json_get_text(arguments, "template_path", ""), error);
    g_autoptr(Survey) survey = book ? tool_survey(context, book, arguments, error) : NULL;
    if (!survey)
        return false;
    g_autoptr(SourceSettings) settings =
        source_settings(json_object_get(arguments, "source_options"),
                        context->job ? context->job->source_options : NULL, error);
    const char *source = json_get_text(arguments, "source", "");
    g_autoptr(Records) records =
        settings ? records_open(context->root, source, settings, error) : NULL;
    g_autoptr(Suggestion) suggestion = records ? suggestion_new(survey, records, error) : NULL;
    if (!suggestion)
        return false;

    size_t offset = (size_t)MAX(json_get_int(arguments, "offset", 0), 0);
    answer->json = json_pack("{s[]}", "columns");
    if (offset == 0)
        json_object_set_new(answer->json, "arguments",
                            fill_arguments(arguments, survey, suggestion));
    g_autoptr(json_t) columns = suggestion_columns(suggestion);
    g_autoptr(json_t) ordered = sure_first(columns);
    add_page(answer->json, ordered, offset);
    return true;
}

const Tool suggest_mapping_tool = {
    .name = "suggest_mapping",
    .title = "Propose a mapping",
    .description = "Propose which source field feeds which template column. Its arguments, with an "
                   "output_path, are a call of fill_xlsx_template with the sure proposals.",
    .params =
        (const Param[]){
            {"template_path", PARAM_TEXT, .required = true},
            {"source", PARAM_TEXT, .required = true},
            {"sheet_name", PARAM_TEXT},
            {"header_row", PARAM_INTEGER, "The row of the labels", .unlisted = true},

            {"source_options", PARAM_OBJECT, "How to read the source", .fields = SOURCE_SETTINGS,
             .unlisted = true},
            {"offset", PARAM_INTEGER, "The proposals to skip", .unlisted = true},
            {0},
        },
    .offered = OVER_MCP, /* In a job, the first request holds the proposal. */
    .read_only = true,
    .run = run,
};
