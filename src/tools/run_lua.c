#include "base/text.h"
#include "script/script.h"
#include "tools/tool.h"

typedef struct {
    ToolContext *context;
    const json_t *arguments;
    json_t *saved;
} ScriptRun;

static Book *open_book(void *data, const char *path, GError **error)
{
    return tool_open_book(((ScriptRun *)data)->context, path, error);
}

static bool save_book(void *data, Book *book, const char *path, GError **error)
{
    const ScriptRun *run = data;
    if (!tool_save_book(run->context, book, path, run->arguments, error))
        return false;
    json_object_set_new(run->saved, path, json_true());
    return true;
}

static bool run_script(ToolContext *context, json_t *arguments, ToolAnswer *answer,
                       GError **error G_GNUC_UNUSED)
{
    g_autoptr(json_t) saved = json_object();
    ScriptRun run = {context, arguments, saved};
    ScriptHost host = {context->root, open_book, save_book, &run,
                       .allowance = MAX_SCRIPT_BOOK_BYTES};
    g_autoptr(lua_State) lua = lua_state_confined(MAX_LUA_SECONDS, MAX_LUA_BYTES);
    script_install(lua, &host);
    const json_t *script = json_object_get(arguments, "script");
    g_autoptr(GError) failure = NULL;
    answer->failed = !lua_state_load(lua, json_string_value(script), json_string_length(script),
                                     "script", &failure) ||
                     !lua_state_call(lua, 0, 0, &failure);
    answer->json = json_pack("{so s[]}", "output", json_take_text(lua_state_output(lua)), "saved");
    EACH_MEMBER (path, unused, saved)
        json_array_append_new(json_object_get(answer->json, "saved"), json_text(path));
    if (failure)
        json_object_set_new(answer->json, "error", json_short_text(failure->message, 4000));
    return true;
}

const Tool tool_run_lua = {
    .name = "run_lua",
    .title = "ScriptRun a Lua script",
    .description =
        "Run Lua 5.4 and get what it prints. b=xlmason.open(path) or xlmason.new(); "
        "s=b:sheet(name) or "
        "b:add_sheet(name); s:get('A1'); s:set('B1','=A1*2'); b:save(path). More: help topic lua.",
    .params = (const Param[]){{"script", PARAM_TEXT, .required = true}, OVERWRITE_PARAM, {0}},
    .offered = IN_STORING_JOB | OVER_MCP,
    .run = run_script,
};
