#include "tools/manual_search.h"
#include "tools/reference.h"
#include "tools/tool.h"

/* Leaves room for JSON's escapes. */
enum { PAGE_BYTES = 12000 };

static const char *page_end(const char *start)
{
    size_t length = strlen(start);
    const char *line = length > PAGE_BYTES ? g_strrstr_len(start, PAGE_BYTES, "\n") : NULL;
    return line ? line + 1 : start + length;
}

static bool run(ToolContext *context, json_t *arguments, ToolAnswer *answer, GError **error)
{
    const char *topic = json_get_text(arguments, "topic", "");
    g_autoptr(GString) text = g_string_new(NULL);
    if (g_str_equal(topic, "operations"))
        reference_list_operations(text);
    else if (!reference_write(text, topic, error))
        return false;
    bool tells_user = context->job && context->job->kind != IN_ASK;
    if (tells_user && g_str_has_prefix(text->str, UNSUPPORTED_OPENING))
        g_string_append(text, "Tell the user so, in not_done of store_workbook.\n");
    int page = MAX(1, json_get_int(arguments, "page", 1));
    const char *start = text->str;
    for (int i = 1; i < page && *start; i++)
        start = page_end(start);
    const char *end = page_end(start);
    answer->json =
        json_pack("{so}", "help", json_take_text(g_strndup(start, (size_t)(end - start))));
    if (*end)
        json_object_set_new(answer->json, "more",
                            json_take_text(g_strdup_printf("call again with page: %d", page + 1)));
    return true;
}

const Tool tool_help = {
    .name = "help",
    .title = "Read the manual",
    .description =
        "Topics: lua, mappings, spec, operations, findings, or any operation, function or feature.",
    .params =
        (const Param[]){{"topic", PARAM_TEXT, .required = true}, {"page", PARAM_INTEGER}, {0}},
    .offered = IN_ANY_JOB | OVER_MCP,
    .read_only = true,
    .run = run,
};
