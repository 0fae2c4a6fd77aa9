/*
 * A hook ends a script whose time is up. Lua calls no hook inside a finalizer, inside the message
 * handler of a hook's error, or during a library function, so each of those is guarded here.
 */
#include "host/lua_state.h"

#include "base/cancel.h"
#include "host/ends.h"
#include "host/lua_pattern.h"

#include <lualib.h>
#include <math.h>
#include <stdlib.h>

#define HOOK_INSTRUCTIONS 250
#define LONGEST_SEQUENCE (1 << 25)

typedef struct {
    int seconds;
    int64_t deadline;
    size_t most_bytes, bytes;
    bool in_script; /* Memory is refused only where Lua can report it. */
    Ends *output;
} Confinement;

/* NULL for an unconfined state. */
static Confinement *confinement_of(lua_State *lua)
{
    return *(Confinement **)lua_getextraspace(lua);
}

static void *allocate(void *data, void *block, size_t old_size, size_t size)
{
    Confinement *confinement = data;
    size_t others = confinement->bytes - (block ? old_size : 0);
    if (size == 0) {
        free(block);
        confinement->bytes = others;
        return NULL;
    }
    bool too_much = size > confinement->most_bytes || others + size > confinement->most_bytes;
    bool grows = !block || size > old_size;
    void *moved = confinement->in_script && grows && too_much ? NULL : realloc(block, size);
    if (moved)
        confinement->bytes = others + size;
    return moved;
}

bool lua_state_must_stop(lua_State *lua)
{
    const Confinement *confinement = confinement_of(lua);
    return cancel_requested() || (confinement && g_get_monotonic_time() > confinement->deadline);
}

static void on_instructions(lua_State *lua, G_GNUC_UNUSED lua_Debug *where)
{
    lua_state_check_time(lua);
}

void lua_state_check_time(lua_State *lua)
{
    if (!lua_state_must_stop(lua))
        return;
    /* From now on every instruction fails, so pcall gains nothing. */
    lua_sethook(lua, on_instructions, LUA_MASKCOUNT, 1);
    luaL_error(lua, "stopped");
}

/* A guard shares its stack with the function that it stands before, which keeps its messages. */
static int run_original(lua_State *lua)
{
    return lua_tocfunction(lua, lua_upvalueindex(1))(lua);
}

static int call_upvalue(lua_State *lua)
{
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_insert(lua, 1);
    lua_call(lua, lua_gettop(lua) - 1, 1);
    return 1;
}

static int collect_print(lua_State *lua)
{
    Ends *output = confinement_of(lua)->output;
    for (int i = 1, count = lua_gettop(lua); i <= count; i++) {
        size_t length;
        const char *text = luaL_tolstring(lua, i, &length);
        ends_append(output, "\t", i > 1);
        ends_append(output, text, length);
        lua_pop(lua, 1);
    }
    ends_append(output, "\n", 1);
    return 0;
}

static int guard_load(lua_State *lua)
{
    luaL_checkstring(lua, 1);
    lua_settop(lua, MAX(lua_gettop(lua), 3));
    lua_pushliteral(lua, "t");
    lua_replace(lua, 3);
    return run_original(lua);
}

static int handle_message(lua_State *lua)
{
    return lua_state_must_stop(lua) ? 1 : call_upvalue(lua);
}

static int guard_xpcall(lua_State *lua)
{
    luaL_checktype(lua, 2, LUA_TFUNCTION);
    lua_pushvalue(lua, 2);
    lua_pushcclosure(lua, handle_message, 1);
    lua_replace(lua, 2);
    return run_original(lua);
}

static int guard_setmetatable(lua_State *lua)
{
    if (lua_istable(lua, 2)) {
        lua_pushliteral(lua, "__gc");
        luaL_argcheck(lua, lua_rawget(lua, 2) == LUA_TNIL, 2, "__gc is not available here");
        lua_pop(lua, 1);
    }
    return run_original(lua);
}

/* A userdata's metatable holds its finalizer. */
static int guard_getmetatable(lua_State *lua)
{
    if (!lua_isuserdata(lua, 1))
        return run_original(lua);
    lua_pushnil(lua);
    return 1;
}

static int guard_rep(lua_State *lua)
{
    if (lua_isstring(lua, 1) && lua_tonumber(lua, 2) > LONGEST_SEQUENCE)
        return luaL_argerror(lua, 2, "too many repeats");
    lua_state_check_time(lua);
    return run_original(lua);
}

static void check_sequence(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    luaL_argcheck(lua, luaL_getmetafield(lua, 1, "__len") == LUA_TNIL, 1,
                  "__len is not available here");
    luaL_argcheck(lua, lua_rawlen(lua, 1) <= LONGEST_SEQUENCE, 1, "too long");
}

static int guard_shift(lua_State *lua)
{
    check_sequence(lua);
    return run_original(lua);
}

/* For table.move and table.concat, which loop between the numbers that they are given. */
static int guard_range(lua_State *lua)
{
    check_sequence(lua);
    for (int i = 2; i <= 4; i++)
        luaL_argcheck(lua, ABS(lua_tonumber(lua, i)) <= LONGEST_SEQUENCE, i, "out of range");
    return run_original(lua);
}

static int compare_in_time(lua_State *lua)
{
    lua_state_check_time(lua);
    if (!lua_isnil(lua, lua_upvalueindex(1)))
        return call_upvalue(lua);
    lua_pushboolean(lua, lua_compare(lua, 1, 2, LUA_OPLT));
    return 1;
}

static int guard_sort(lua_State *lua)
{
    lua_settop(lua, 2);
    lua_pushcclosure(lua, compare_in_time, 1);
    return run_original(lua);
}

static int guard_search(lua_State *lua)
{
    lua_pattern_rehearse(lua, false);
    return run_original(lua);
}

static int guard_gsub(lua_State *lua)
{
    lua_pattern_rehearse(lua, true);
    return run_original(lua);
}

/* Puts each guard before the function of its name; a NULL guard removes the function. */
static void open_guarded(lua_State *lua, const char *name, lua_CFunction open,
                         const luaL_Reg *guards)
{
    luaL_requiref(lua, name, open, true);
    for (const luaL_Reg *guard = guards; guard && guard->name; guard++) {
        if (guard->func) {
            lua_getfield(lua, -1, guard->name);
            lua_pushcclosure(lua, guard->func, 1);
        } else {
            lua_pushnil(lua);
        }
        lua_setfield(lua, -2, guard->name);
    }
    lua_pop(lua, 1);
}

static void open_confined_libraries(lua_State *lua)
{
    static const luaL_Reg base[] = {
        {"dofile", NULL},
        {"loadfile", NULL},
        {"warn", NULL},
        {"print", collect_print},
        {"load", guard_load},
        {"xpcall", guard_xpcall},
        {"setmetatable", guard_setmetatable},
        {"getmetatable", guard_getmetatable},
        {0},
    };
    static const luaL_Reg string[] = {
        {"dump", NULL},
        {"rep", guard_rep},
        {"find", guard_search},
        {"match", guard_search},
        {"gmatch", guard_search},
        {"gsub", guard_gsub},
        {0},
    };
    static const luaL_Reg table[] = {
        {"insert", guard_shift}, {"remove", guard_shift}, {"move", guard_range},
        {"concat", guard_range}, {"sort", guard_sort},    {0},
    };
    open_guarded(lua, LUA_GNAME, luaopen_base, base);
    open_guarded(lua, LUA_STRLIBNAME, luaopen_string, string);
    open_guarded(lua, LUA_TABLIBNAME, luaopen_table, table);
    open_guarded(lua, LUA_MATHLIBNAME, luaopen_math, NULL);
    open_guarded(lua, LUA_UTF8LIBNAME, luaopen_utf8, NULL);
}

lua_State *lua_state_confined(int seconds, size_t bytes)
{
    Confinement *confinement = g_new(Confinement, 1);
    *confinement =
        (Confinement){seconds, g_get_monotonic_time() + (int64_t)seconds * G_USEC_PER_SEC, bytes,
                      .output = ends_new()};
    lua_State *lua = lua_newstate(allocate, confinement);
    *(Confinement **)lua_getextraspace(lua) = confinement;
    open_confined_libraries(lua);
    lua_sethook(lua, on_instructions, LUA_MASKCOUNT, HOOK_INSTRUCTIONS);
    return lua;
}

lua_State *lua_state_unconfined(void)
{
    lua_State *lua = luaL_newstate();
    *(Confinement **)lua_getextraspace(lua) = NULL;
    luaL_openlibs(lua);
    return lua;
}

void lua_state_close(lua_State *lua)
{
    if (!lua)
        return;
    Confinement *confinement = confinement_of(lua);
    lua_close(lua);
    if (confinement)
        ends_free(confinement->output);
    g_free(confinement);
}

static bool explain(lua_State *lua, int status, GError **error)
{
    const Confinement *confinement = confinement_of(lua);
    if (cancel_requested())
        keep_going(error);
    else if (confinement && lua_state_must_stop(lua))
        fail(error, FAIL_LIMIT, "the script ran past its limit of %d s; look for an endless loop",
             confinement->seconds);
    else if (confinement && status == LUA_ERRMEM)
        fail(error, FAIL_LIMIT, "the script needs more than its limit of %zu MiB of memory",
             confinement->most_bytes >> 20);
    else if (lua_type(lua, -1) == LUA_TSTRING) {
        g_autofree char *message = ends_of(lua_tostring(lua, -1), lua_rawlen(lua, -1));
        fail(error, FAIL_INPUT, "%s", message);
    } else
        fail(error, FAIL_INPUT, "the script raised a %s as its error", luaL_typename(lua, -1));
    lua_pop(lua, 1);
    return false;
}

bool lua_state_load(lua_State *lua, const char *text, size_t length, const char *name,
                    GError **error)
{
    g_autofree char *chunk_name = g_strconcat("@", name, NULL);
    int status = luaL_loadbufferx(lua, text, length, chunk_name, "t");
    return status == LUA_OK || explain(lua, status, error);
}

bool lua_state_call(lua_State *lua, int arguments, int results, GError **error)
{
    Confinement *confinement = confinement_of(lua);
    bool outermost = confinement && !confinement->in_script;
    if (outermost)
        confinement->in_script = true;
    int status = lua_pcall(lua, arguments, results, 0);
    if (outermost)
        confinement->in_script = false;
    return status == LUA_OK || explain(lua, status, error);
}

char *lua_state_output(lua_State *lua)
{
    return ends_text(confinement_of(lua)->output);
}

void lua_state_push_value(lua_State *lua, Value value)
{
    if (value.kind == VALUE_NUMBER && fabs(value.number) < 1e15 &&
        value.number == (double)(lua_Integer)value.number)
        lua_pushinteger(lua, (lua_Integer)value.number);
    else if (value.kind == VALUE_NUMBER)
        lua_pushnumber(lua, value.number);
    else if (value.kind == VALUE_TEXT)
        lua_pushlstring(lua, value.text, value.length);
    else if (value.kind == VALUE_BOOLEAN)
        lua_pushboolean(lua, value.boolean);
    else if (value.kind == VALUE_ERROR)
        lua_pushstring(lua, value_error_name(value));
    else
        lua_pushnil(lua);
}

void lua_state_push_json(lua_State *lua, const json_t *json)
{
    luaL_checkstack(lua, 3, NULL);
    if (!json_is_object(json) && !json_is_array(json)) {
        lua_state_push_value(lua, json_to_value(json));
        return;
    }
    lua_newtable(lua);
    for (size_t i = 0; i < json_array_size(json); i++) {
        lua_state_push_json(lua, json_array_get(json, i));
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    EACH_MEMBER (key, member, json) {
        lua_state_push_json(lua, member);
        lua_setfield(lua, -2, key);
    }
}
