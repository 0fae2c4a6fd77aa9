/* Values between Lua and C. */
#include "script/binding.h"

#include <math.h>

enum { DEEPEST_TABLE = 64, MOST_ITEMS = 20000000 };

int script_raise(lua_State *lua, GError *error)
{
    /* Pushing can fail for lack of memory, so nothing may be left to free by then. */
    char message[2048];
    g_strlcpy(message, error->message, sizeof message);
    g_error_free(error);
    return luaL_error(lua, "%s", message);
}

typedef struct {
    lua_State *lua;
    GError **error;
    int depth;
    size_t items; /* A table that holds another many times over is far larger as JSON. */
} Converter;

static json_t *convert(Converter *converter, int index);

/* The highest index of a list, which may have holes; -1 when the table has other keys. */
static lua_Integer list_length(lua_State *lua, int index)
{
    lua_Integer length = 0;
    for (lua_pushnil(lua); lua_next(lua, index); lua_pop(lua, 1)) {
        lua_Integer key = lua_isinteger(lua, -2) ? lua_tointeger(lua, -2) : 0;
        if (key < 1 || key > MAX_ROWS) {
            lua_pop(lua, 2);
            return -1;
        }
        length = MAX(length, key);
    }
    return length;
}

static json_t *convert_object(Converter *converter, int index)
{
    lua_State *lua = converter->lua;
    g_autoptr(json_t) object = json_object();
    for (lua_pushnil(lua); lua_next(lua, index); lua_pop(lua, 1)) {
        json_t *member = convert(converter, lua_gettop(lua));
        if (!member || lua_type(lua, -2) != LUA_TSTRING) {
            json_decref(member);
            fail(converter->error, FAIL_USAGE,
                 "a table must be either a list or have names for all its keys");
            lua_pop(lua, 2);
            return NULL;
        }
        json_object_set_new(object, lua_tostring(lua, -2), member);
    }
    return g_steal_pointer(&object);
}

static json_t *convert_table(Converter *converter, int index)
{
    lua_Integer length = list_length(converter->lua, index);
    if (length < 0)
        return convert_object(converter, index);
    g_autoptr(json_t) list = json_array();
    for (lua_Integer i = 1; i <= length; i++) {
        lua_rawgeti(converter->lua, index, i);
        json_t *item = convert(converter, lua_gettop(converter->lua));
        lua_pop(converter->lua, 1);
        if (!item)
            return NULL;
        json_array_append_new(list, item);
    }
    return g_steal_pointer(&list);
}

static json_t *convert(Converter *converter, int index)
{
    lua_State *lua = converter->lua;
    int type = lua_type(lua, index);
    converter->items += 1 + (type == LUA_TSTRING ? lua_rawlen(lua, index) / 32 : 0);
    if (converter->items > MOST_ITEMS || converter->depth > DEEPEST_TABLE ||
        !lua_checkstack(lua, 4))
        return fail_null(converter->error, FAIL_LIMIT,
                         "a table is too large, too deep, or holds itself");
    if (type == LUA_TNIL || type == LUA_TNONE)
        return json_null();
    if (type == LUA_TBOOLEAN)
        return json_boolean(lua_toboolean(lua, index));
    if (type == LUA_TSTRING)
        return json_take_text(
            g_utf8_make_valid(lua_tostring(lua, index), (gssize)lua_rawlen(lua, index)));
    if (type == LUA_TNUMBER && isfinite(lua_tonumber(lua, index)))
        return json_from_value(value_number(lua_tonumber(lua, index)));
    if (type != LUA_TTABLE)
        return fail_null(converter->error, FAIL_USAGE, "this %s cannot be an argument",
                         lua_typename(lua, type));
    converter->depth++;
    json_t *json = convert_table(converter, index);
    converter->depth--;
    return json;
}

json_t *script_to_json(lua_State *lua, int index, GError **error)
{
    return convert(&(Converter){lua, error}, lua_absindex(lua, index));
}
