/* Every operation of edit/ as a Lua method. */
#include "base/text.h"
#include "edit/operation.h"
#include "script/binding.h"

/* Whether a last argument {a = 1} names parameters, rather than being the value of the next one. */
static bool names_arguments(const Operation *operation, const Param *next, json_t *table)
{
    if (!json_is_object(table))
        return false;
    if (!next || !next->name || (next->type != PARAM_OBJECT && next->type != PARAM_ANY))
        return true;
    EACH_MEMBER (key, unused, table)
        if (!params_have(operation->params, key))
            return false;
    return true;
}

static bool collect_arguments(lua_State *lua, const Operation *operation, json_t *call,
                              GError **error)
{
    const Param *param = operation->params;
    for (int index = 2, last = lua_gettop(lua); index <= last; index++, param++) {
        g_autoptr(json_t) value = script_to_json(lua, index, error);
        if (!value)
            return false;
        if (index == last && names_arguments(operation, param, value))
            return json_object_update(call, value) == 0;
        if (!param || !param->name)
            return fail(error, FAIL_USAGE, "%s takes at most %d arguments", operation->name,
                        index - 2);
        if (!json_is_null(value) || (param->required && param->type >= PARAM_SCALAR))
            json_object_set(call, param->name, value);
    }
    return true;
}

static bool apply(lua_State *lua, const Operation *operation, Book *book, const Sheet *sheet,
                  GError **error)
{
    g_autoptr(json_t) call =
        json_pack("{ss ss*}", "op", operation->name, "sheet", sheet ? sheet->name : NULL);
    return collect_arguments(lua, operation, call, error) &&
           operation_apply(book, script_host(lua)->root, call, NULL, error);
}

static Sheet *newest_sheet(const Book *book)
{
    Sheet *newest = NULL;
    EACH_SHEET (sheet, book)
        if (!newest || sheet->id > newest->id)
            newest = sheet;
    return newest;
}

/* Returns the sheet that the operation added, or else what it was called on. */
int script_call_operation(lua_State *lua, const char *name)
{
    const Operation *operation = operation_find(name, NULL);
    Sheet *sheet = operation->on_sheet ? script_sheet(lua) : NULL;
    BookHandle *owner = sheet ? ((SheetHandle *)lua_touserdata(lua, 1))->owner : script_book(lua);
    int sheet_count = book_sheet_count(owner->book);
    GError *error = NULL;
    lua_state_check_time(lua);
    owner->generation++;
    if (!apply(lua, operation, owner->book, sheet, &error))
        return script_raise(lua, error);
    lua_settop(lua, 1);
    if (book_sheet_count(owner->book) > sheet_count) {
        if (sheet)
            lua_getiuservalue(lua, 1, 1);
        script_push_sheet(lua, lua_gettop(lua), newest_sheet(owner->book));
    }
    return 1;
}

static int call_named_operation(lua_State *lua)
{
    return script_call_operation(lua, lua_tostring(lua, lua_upvalueindex(2)));
}

static GError *unknown_method(const char *name, bool on_sheet)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const luaL_Reg *method = on_sheet ? script_sheet_methods : script_book_methods;
         method->name; method++)
        g_ptr_array_add(names, (char *)method->name);
    const GPtrArray *operations = operations_all();
    EACH (const Operation, operation, operations)
        if (operation->on_sheet == on_sheet)
            g_ptr_array_add(names, (char *)operation->name);
    GError *error = NULL;
    fail_unknown(&error, on_sheet ? "sheet method" : "workbook method", name,
                 (const char *const *)names->pdata, names->len);
    return error;
}

int script_find_method(lua_State *lua)
{
    const char *name = luaL_checkstring(lua, 2);
    bool on_sheet = lua_toboolean(lua, lua_upvalueindex(2));
    const Operation *operation = operation_find(name, NULL);
    if (!operation)
        return script_raise(lua, unknown_method(name, on_sheet));
    if (operation->on_sheet != on_sheet)
        return luaL_error(lua, "%s is a method of a %s", name, on_sheet ? "workbook" : "sheet");
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_pushvalue(lua, 2);
    lua_pushcclosure(lua, call_named_operation, 2);
    return 1;
}
