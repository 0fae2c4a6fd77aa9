/* Keeps Lua's pattern matching within a script's time limit. */
#pragma once

#include "host/lua_state.h"

/*
 * For a guard of string.find, match, gmatch or gsub (which `replaces`), whose upvalue is that
 * function. Returns once its search is known to end, and raises an error if time is up before.
 */
void lua_pattern_rehearse(lua_State *lua, bool replaces);
