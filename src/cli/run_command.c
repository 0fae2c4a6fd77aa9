#include "base/file.h"
#include "cli/command.h"
#include "edit/save.h"
#include "host/versions.h"
#include "script/script.h"

static Book *open_book(void *versions, const char *path, GError **error)
{
    g_autoptr(GBytes) file = versions_read(versions, path, error);
    return file ? book_open_bytes(file, path, error) : NULL;
}

static bool save_book(void *versions, Book *book, const char *path, GError **error)
{
    g_autoptr(GBytes) file = edit_to_bytes(book, path, error);
    return file && versions_write(versions, path, file, error);
}

/* A script may print a cell's text, which must not steer the terminal. */
static int print_values(lua_State *lua)
{
    for (int i = 1, count = lua_gettop(lua); i <= count; i++) {
        print_text(i > 1 ? "\t" : "");
        print_text(luaL_tolstring(lua, i, NULL));
        lua_pop(lua, 1);
    }
    print_text("\n");
    return 0;
}

static ExitStatus run(const Invocation *invocation, GError **error)
{
    const char *path = invocation->arguments[0];
    g_autoptr(GBytes) text = file_read(path, error);
    if (!text)
        return EXIT_USAGE;
    g_autoptr(Root) root = root_open_unconfined();
    g_autoptr(Versions) versions = versions_new(NULL);
    versions_keep_undo(versions);
    ScriptHost host = {root, open_book, save_book, versions};
    g_autoptr(lua_State) lua = lua_state_unconfined();
    script_install(lua, &host);
    lua_register(lua, "print", print_values);
    if (!lua_state_load(lua, g_bytes_get_data(text, NULL), g_bytes_get_size(text), path, error))
        return EXIT_USAGE;
    lua_newtable(lua);
    for (int i = 0; i < invocation->count; i++) {
        lua_pushstring(lua, invocation->arguments[i]);
        lua_rawseti(lua, -2, i);
    }
    lua_setglobal(lua, "arg");
    g_autoptr(GError) failure = NULL;
    if (lua_state_call(lua, 0, 0, &failure))
        return EXIT_DONE;
    print_notice("xlmason: %s", failure->message);
    return EXIT_FINDINGS;
}

const Command command_run = {
    .name = "run",
    .arguments = "SCRIPT.lua [ARG...]",
    .least = 1,
    .most = -1,
    .summary = "Run a Lua script with the workbook API",
    .details = "The script gets its arguments in `arg`, and has all of Lua's standard library. "
               "`xlmason help lua` shows the API.",
    .examples = "xlmason run report.lua sales.xlsx report.xlsx\n"
                "echo 'print(xlmason.open(\"a.xlsx\"):sheet(1):get(\"B2\"))' | xlmason run -",
    .run = run,
};
