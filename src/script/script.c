/* The `xlmason` table, and the methods of a workbook. */
#include "script/script.h"

#include "base/value/date.h"
#include "check/check.h"
#include "edit/operation.h"
#include "script/binding.h"

/* Lua cannot see what a workbook weighs; this much (in KiB) keeps its collector going. */
#define BOOK_WEIGHT 1024

void script_settle(lua_State *lua, BookHandle *handle)
{
    GError *error = NULL;
    if (!deletions_make(&handle->deletions, &error))
        script_raise(lua, error);
}

BookHandle *script_book(lua_State *lua)
{
    BookHandle *handle = luaL_testudata(lua, 1, BOOK_TYPE);
    if (!handle || !handle->book)
        luaL_error(lua, "call a workbook's methods with a colon, as in book:save(path)");
    else
        script_settle(lua, handle);
    return handle;
}

static int free_book(lua_State *lua)
{
    BookHandle *handle = luaL_checkudata(lua, 1, BOOK_TYPE);
    deletions_clear(&handle->deletions);
    g_clear_pointer(&handle->book, book_free);
    handle->generation++;
    return 0;
}

static BookHandle *push_book(lua_State *lua)
{
    lua_gc(lua, LUA_GCSTEP, BOOK_WEIGHT);
    BookHandle *handle = lua_newuserdatauv(lua, sizeof *handle, 0);
    *handle = (BookHandle){0};
    luaL_setmetatable(lua, BOOK_TYPE);
    return handle;
}

static int new_book(lua_State *lua)
{
    push_book(lua)->book = book_new();
    return 1;
}

static int open_book(lua_State *lua)
{
    const char *path = luaL_checkstring(lua, 1);
    ScriptHost *host = script_host(lua);
    GError *error = NULL;
    BookHandle *handle = push_book(lua);
    handle->book = host->open(host->data, path, &error);
    return handle->book ? 1 : script_raise(lua, error);
}

static int save_book(lua_State *lua)
{
    Book *book = script_book(lua)->book;
    ScriptHost *host = script_host(lua);
    GError *error = NULL;
    return host->save(host->data, book, luaL_checkstring(lua, 2), &error)
               ? 0
               : script_raise(lua, error);
}

static int get_sheet(lua_State *lua)
{
    Book *book = script_book(lua)->book;
    const char *name;
    if (lua_type(lua, 2) == LUA_TNUMBER) {
        lua_Integer position = luaL_checkinteger(lua, 2);
        if (position < 1 || position > book_sheet_count(book))
            return luaL_error(lua, "there is no sheet %I; the workbook has %d", position,
                              book_sheet_count(book));
        name = book_sheet_at(book, (int)position - 1)->name;
    } else {
        name = luaL_optstring(lua, 2, NULL);
    }
    GError *error = NULL;
    Sheet *sheet = book_sheet(book, name, &error);
    if (!sheet)
        return script_raise(lua, error);
    script_push_sheet(lua, 1, sheet);
    return 1;
}

static int list_sheets(lua_State *lua)
{
    const Book *book = script_book(lua)->book;
    lua_newtable(lua);
    for (int i = 0, count = 0; i < book_sheet_count(book); i++)
        if (book_sheet_at(book, i)->is_worksheet) {
            lua_pushstring(lua, book_sheet_at(book, i)->name);
            lua_rawseti(lua, -2, ++count);
        }
    return 1;
}

static bool apply_whole(lua_State *lua, BookHandle *handle, GError **error)
{
    g_autoptr(json_t) operations = script_to_json(lua, 2, error);
    handle->generation++;
    return operations &&
           operations_apply_whole(&handle->book, script_host(lua)->root, operations, error);
}

static int apply_operations(lua_State *lua)
{
    GError *error = NULL;
    return apply_whole(lua, script_book(lua), &error) ? 0 : script_raise(lua, error);
}

static int check_whole_book(lua_State *lua)
{
    GError *error = NULL;
    Findings *findings = check_book(script_book(lua)->book, (CheckOptions){0}, &error);
    if (!findings)
        return script_raise(lua, error);
    g_autoptr(json_t) list = findings_to_json(findings, 0);
    g_ptr_array_unref(findings);
    lua_state_push_json(lua, list);
    return 1;
}

static int date_serial(lua_State *lua)
{
    const Book *book = script_book(lua)->book;
    double serial;
    if (!date_parse_iso(luaL_checkstring(lua, 2), book->date1904, &serial))
        return luaL_error(
            lua, "write a date as \"2024-03-01\", with any time as in \"2024-03-01T14:30\"");
    lua_state_push_value(lua, value_number(serial));
    return 1;
}

static int convert_column(lua_State *lua)
{
    bool numbered = lua_type(lua, 1) == LUA_TNUMBER;
    lua_Integer column =
        numbered ? luaL_checkinteger(lua, 1) : column_parse(luaL_checkstring(lua, 1));
    luaL_argcheck(lua, column >= 1 && column <= MAX_COLUMNS, 1,
                  "columns go from A (1) to XFD (16384)");
    if (numbered)
        lua_pushstring(lua, column_name((int)column).text);
    else
        lua_pushinteger(lua, column);
    return 1;
}

const luaL_Reg script_functions[] = {
    {"new", new_book}, {"open", open_book}, {"column", convert_column}, {0}};

const luaL_Reg script_book_methods[] = {
    {"sheet", get_sheet},
    {"sheets", list_sheets},
    {"save", save_book},
    {"apply", apply_operations},
    {"check", check_whole_book},
    {"date", date_serial},
    {0},
};

static void push_functions(lua_State *lua, ScriptHost *host, const luaL_Reg *functions)
{
    lua_newtable(lua);
    lua_pushlightuserdata(lua, host);
    luaL_setfuncs(lua, functions, 1);
}

/* Leaves the metatable on the stack. */
static void define_type(lua_State *lua, ScriptHost *host, const char *name, const luaL_Reg *methods)
{
    luaL_newmetatable(lua, name);
    lua_pushstring(lua, name);
    lua_setfield(lua, -2, "__metatable");
    push_functions(lua, host, methods);
    lua_newtable(lua);
    lua_pushlightuserdata(lua, host);
    lua_pushboolean(lua, methods == script_sheet_methods);
    lua_pushcclosure(lua, script_find_method, 2);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
    lua_setfield(lua, -2, "__index");
}

void script_install(lua_State *lua, ScriptHost *host)
{
    define_type(lua, host, SHEET_TYPE, script_sheet_methods);
    define_type(lua, host, BOOK_TYPE, script_book_methods);
    lua_pushcfunction(lua, free_book);
    lua_setfield(lua, -2, "__gc");
    lua_pop(lua, 2);
    push_functions(lua, host, script_functions);
    lua_setglobal(lua, "xlmason");
}
