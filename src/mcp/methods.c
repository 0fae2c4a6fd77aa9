#include "mcp/methods.h"

#include "base/file.h"

#define META "io.modelcontextprotocol/"
#define MODERN_VERSION "2026-07-28"
#define LIST_LIFETIME_MS 3600000

static const char *const legacy_versions[] = {"2025-11-25", "2025-06-18", "2025-03-26",
                                              "2024-11-05", NULL};

static const char instructions[] = "Fills upload templates, builds workbooks and edits them "
                                   "without damage. Paths are relative to the "
                                   "server's root folder. Look before you write. Writing gives a "
                                   "draft; store_workbook checks it and, given "
                                   "output_path, makes it the result. The prompts fill, make and "
                                   "edit describe each job; the help tool has the reference.";

typedef struct {
    ToolContext *context;
    json_t *params;
    GError **error; /* Reported as invalid parameters. */
} Request;

static json_t *server_info(void)
{
    return json_pack("{ssss}", "name", "xlmason", "version", XLMASON_VERSION);
}

static json_t *introduction(void)
{
    return json_pack("{s{s{}s{}}ss}", "capabilities", "tools", "prompts", "instructions",
                     instructions);
}

static json_t *initialize(const Request *request)
{
    const char *wanted = json_get_text(request->params, "protocolVersion", "");
    json_t *result = introduction();
    json_object_set_new(
        result, "protocolVersion",
        json_string(g_strv_contains(legacy_versions, wanted) ? wanted : legacy_versions[0]));
    json_object_set_new(result, "serverInfo", server_info());
    return result;
}

static json_t *supported_versions(void)
{
    json_t *versions = json_pack("[s]", MODERN_VERSION);
    for (const char *const *version = legacy_versions; *version; version++)
        json_array_append_new(versions, json_string(*version));
    return versions;
}

static json_t *discover(const Request *request G_GNUC_UNUSED)
{
    json_t *result = introduction();
    json_object_set_new(result, "supportedVersions", supported_versions());
    json_object_set_new(result, "_meta", json_pack("{so}", META "serverInfo", server_info()));
    return result;
}

static json_t *ping(const Request *request G_GNUC_UNUSED)
{
    return json_object();
}

static json_t *list_tools(const Request *request)
{
    g_autoptr(GPtrArray) tools = tools_offered(request->context, OVER_MCP);
    json_t *list = json_array();
    EACH (const Tool, tool, tools) {
        json_t *hints = json_pack("{sbsb}", "readOnlyHint", tool->read_only, "openWorldHint",
                                  request->context->allow_urls);
        json_array_append_new(list, json_pack("{ss ss* ss so so}", "name", tool->name, "title",
                                              tool->title, "description", tool->description,
                                              "inputSchema", tool_schema(request->context, tool),
                                              "annotations", hints));
    }
    return json_pack("{so}", "tools", list);
}

/* There is no structuredContent: some clients would then hide the pictures from the model. */
static json_t *call_tool(const Request *request)
{
    const Tool *tool = tool_find(json_get_text(request->params, "name", ""), request->error);
    if (!tool || !(tool->offered & OVER_MCP))
        return fail_null(request->error, FAIL_USAGE, "that tool is offered only in jobs");
    json_t *given = json_object_get(request->params, "arguments");
    g_autoptr(json_t) arguments =
        given && !json_is_null(given) ? json_incref(given) : json_object();
    g_auto(ToolAnswer) answer = tool_call(request->context, tool, arguments);
    json_t *content =
        json_pack("[{ssso}]", "type", "text", "text", json_take_text(tool_answer_text(&answer)));
    if (answer.png) {
        char *encoded =
            g_base64_encode(g_bytes_get_data(answer.png, NULL), g_bytes_get_size(answer.png));
        json_array_append_new(content, json_pack("{ssssso}", "type", "image", "mimeType",
                                                 "image/png", "data", json_take_text(encoded)));
    }
    return json_pack("{sosb}", "content", content, "isError", answer.failed);
}

static const struct {
    const char *name, *description;
    const char *arguments[2][2]; /* Names and descriptions. */
} prompts[] = {
    {"fill",
     "Put products into an upload template",
     {{"template", "The template's path"}, {"source", "Where the products are"}}},
    {"make",
     "Build a workbook from a sentence",
     {{"request", "What to build"}, {"source", "A file with the data"}}},
    {"edit",
     "Change a workbook without damaging it",
     {{"workbook", "The workbook's path"}, {"request", "What to change"}}},
};

static json_t *list_prompts(const Request *request G_GNUC_UNUSED)
{
    json_t *list = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(prompts); i++) {
        json_t *arguments = json_array();
        for (size_t k = 0; k < G_N_ELEMENTS(prompts[i].arguments); k++)
            json_array_append_new(arguments, json_pack("{ssss}", "name", prompts[i].arguments[k][0],
                                                       "description", prompts[i].arguments[k][1]));
        json_array_append_new(list, json_pack("{ssssso}", "name", prompts[i].name, "description",
                                              prompts[i].description, "arguments", arguments));
    }
    return json_pack("{so}", "prompts", list);
}

static json_t *get_prompt(const Request *request)
{
    size_t i = 0;
    while (i < G_N_ELEMENTS(prompts) &&
           !g_str_equal(prompts[i].name, json_get_text(request->params, "name", "")))
        i++;
    if (i == G_N_ELEMENTS(prompts))
        return fail_null(request->error, FAIL_USAGE, "the prompts are fill, make and edit");
    g_autofree char *path = g_strdup_printf("prompts/%s.md", prompts[i].name);
    g_autoptr(GString) text = g_string_new(embedded_file(path));
    g_string_append(text, "\nHere, run_lua stands in for the shell and file tools, and "
                          "store_workbook needs an output_path.\n");
    for (size_t k = 0; k < G_N_ELEMENTS(prompts[i].arguments); k++) {
        const char *name = prompts[i].arguments[k][0];
        const char *given =
            json_get_text(json_object_get(request->params, "arguments"), name, NULL);
        if (given)
            g_string_append_printf(text, "\n%s: %s", name, given);
    }
    return json_pack("{ss s[{ss s{ss ss}}]}", "description", prompts[i].description, "messages",
                     "role", "user", "content", "type", "text", "text", text->str);
}

static const struct Method {
    const char *name;
    json_t *(*answer)(const Request *request);
    bool cacheable;
} methods[] = {
    {"initialize", initialize},
    {"server/discover", discover, true},
    {"ping", ping},
    {"tools/list", list_tools, true},
    {"tools/call", call_tool},
    {"prompts/list", list_prompts, true},
    {"prompts/get", get_prompt},
    {0},
};

json_t *mcp_failure(json_t *id, int code, const char *message)
{
    return json_pack("{ss sO? s{si so}}", "jsonrpc", "2.0", "id", id, "error", "code", code,
                     "message", json_text(message));
}

/* A modern request carries what `initialize` once settled. */
static json_t *refuse_modern_request(json_t *id, const json_t *meta)
{
    const char *version = json_get_text(meta, META "protocolVersion", NULL);
    if (version && !g_str_equal(version, MODERN_VERSION) &&
        !g_strv_contains(legacy_versions, version)) {
        json_t *refusal = mcp_failure(id, RPC_UNSUPPORTED_VERSION, "unsupported protocol version");
        json_object_set_new(
            json_object_get(refusal, "error"), "data",
            json_pack("{soss}", "supported", supported_versions(), "requested", version));
        return refusal;
    }
    if (!version || !json_is_object(json_object_get(meta, META "clientCapabilities")))
        return mcp_failure(id, RPC_INVALID_PARAMS,
                           "_meta needs " META "protocolVersion and " META "clientCapabilities");
    return NULL;
}

json_t *mcp_respond(ToolContext *context, json_t *message)
{
    json_t *id = json_object_get(message, "id"), *params = json_object_get(message, "params");
    const char *name = json_get_text(message, "method", NULL);
    if (name ? !id : json_object_get(message, "result") || json_object_get(message, "error"))
        return NULL;
    if (!name || !(json_is_string(id) || json_is_integer(id)))
        return mcp_failure(json_is_string(id) || json_is_number(id) ? id : NULL,
                           RPC_INVALID_REQUEST,
                           "a request needs a method, and a string or an integer as its id");
    const struct Method *method = methods;
    while (method->name && !g_str_equal(method->name, name))
        method++;
    if (!method->name)
        return mcp_failure(id, RPC_NO_SUCH_METHOD, "no such method");

    const json_t *meta = json_object_get(params, "_meta");
    bool modern = method->answer == discover || json_object_get(meta, META "protocolVersion") ||
                  json_object_get(meta, META "clientCapabilities");
    json_t *refusal = modern ? refuse_modern_request(id, meta) : NULL;
    if (refusal)
        return refusal;
    g_autoptr(GError) error = NULL;
    json_t *result = method->answer(&(Request){context, params, &error});
    if (!result)
        return mcp_failure(id, RPC_INVALID_PARAMS, error->message);
    if (modern)
        json_object_set_new(result, "resultType", json_string("complete"));
    if (modern && method->cacheable)
        json_object_update_new(
            result, json_pack("{siss}", "ttlMs", LIST_LIFETIME_MS, "cacheScope", "private"));
    return json_pack("{sssOso}", "jsonrpc", "2.0", "id", id, "result", result);
}
