/*
 * What the Lua bindings share. A Lua error jumps past C's cleanup, so a binding does its work in a
 * function that returns a GError, and raises that afterwards.
 */
#pragma once

#include "base/json.h"
#include "book/sheet.h"
#include "formula/move.h"
#include "host/lua_state.h"
#include "script/script.h"

#define BOOK_TYPE "workbook"
#define SHEET_TYPE "sheet"

/* Rows that a script has deleted, but that are still in their sheet. */
typedef struct {
    Sheet *sheet; /* NULL when there are none. */
    GArray *rows; /* Lines of one row each, in order. */
    Lines safe;   /* No deletion among these rows can be refused. */
} Deletions;

/* False when this one cannot wait, or not along with the others. */
bool deletions_add(Deletions *deletions, Sheet *sheet, int row);
/* Where the row that the script calls so still is; 0 for one among the deleted rows. */
int deletions_stored_row(const Deletions *deletions, int row);
bool deletions_make(Deletions *deletions, GError **error);
void deletions_clear(Deletions *deletions);

typedef struct {
    Book *book;
    Deletions deletions; /* script_book and script_sheet make them. */
    unsigned generation; /* Grows when its sheets may have been replaced or removed. */
} BookHandle;

typedef struct SheetHandle {
    const void *tag; /* Tells it from other userdata, faster than looking up its metatable. */
    BookHandle *owner;
    Sheet *sheet; /* As of `generation`. */
    unsigned generation;
    int id;
} SheetHandle;

/* Every binding has the host as its upvalue. */
static inline ScriptHost *script_host(lua_State *lua)
{
    return lua_touserdata(lua, lua_upvalueindex(1));
}

/* Frees the error, and does not return. */
int script_raise(lua_State *lua, GError *error);

void script_settle(lua_State *lua, BookHandle *handle);
BookHandle *script_book(lua_State *lua);
/* Of the first argument. */
Sheet *script_sheet(lua_State *lua);
/* `owner` is the stack index of its book. */
void script_push_sheet(lua_State *lua, int owner, Sheet *sheet);

/* Raises nothing. */
json_t *script_to_json(lua_State *lua, int index, GError **error);

extern const luaL_Reg script_book_methods[], script_sheet_methods[], script_functions[];

/* __index for what the tables above lack: an operation, or an error that names the nearest. */
int script_find_method(lua_State *lua);
/* Calls an operation with the book or sheet and the arguments that are on the stack. */
int script_call_operation(lua_State *lua, const char *name);
