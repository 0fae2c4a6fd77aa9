/* Lua states: a confined one for code that a model or a plan supplies, and the user's own. */
#pragma once

#include "base/error.h"
#include "base/json.h"

#include <lauxlib.h>
#include <lua.h>

/*
 * Has the base, string, table, math and utf8 libraries, without files, binary chunks, coroutines
 * or finalizers. `print` is collected. Its time counts from now; MAX_LUA_SECONDS and MAX_LUA_BYTES
 * are the usual limits. A request to stop ends it too.
 */
lua_State *lua_state_confined(int seconds, size_t bytes);
/* With every standard library, and no limits. */
lua_State *lua_state_unconfined(void);
void lua_state_close(lua_State *lua);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lua_State, lua_state_close)

/* Pushes source text as a function. `name` is what messages call it. */
bool lua_state_load(lua_State *lua, const char *text, size_t length, const char *name,
                    GError **error);
/* As lua_pcall, but pushes nothing when it fails: FAIL_INPUT, FAIL_LIMIT or FAIL_CANCELLED. */
bool lua_state_call(lua_State *lua, int arguments, int results, GError **error);

/* What a confined state has printed, cut to its ends. */
char *lua_state_output(lua_State *lua);

/* Whether its time is up, or its call was cancelled. */
bool lua_state_must_stop(lua_State *lua);
/* For a C function that loops: raises a Lua error once the state must stop. */
void lua_state_check_time(lua_State *lua);

/* A whole number is an integer, an error its name, and the empty value nil. */
void lua_state_push_value(lua_State *lua, Value value);
void lua_state_push_json(lua_State *lua, const json_t *json);
