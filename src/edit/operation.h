/* The changes that can be made to a workbook. JSON, Lua and C all reach them through this table. */
#pragma once

#include "base/params.h"
#include "book/sheet.h"
#include "host/root.h"

typedef struct {
    Book *book;
    Sheet *sheet; /* For an operation `on_sheet`: the one that "sheet" names, loaded. */
    Root *root;   /* For pictures, themes and sources. */
    json_t *arguments;
    GString *effect; /* Append a few words on what was done: "inserted rows 4:5". */
} OperationCall;

/* A list of these ends with {0}. */
typedef struct {
    const char *name;
    const char *summary;
    /* It takes "sheet", which `params` leaves out, and is a method of sheets in Lua, not books. */
    bool on_sheet;
    const Param *params; /* In the order that Lua's positional arguments take. */
    const char *example; /* One JSON object, with its "op", for the docs. */
    /* The arguments are checked. It fails before it changes anything, wherever it can. */
    bool (*run)(OperationCall *call, GError **error);
    void (*mend)(json_t *arguments); /* Rewrites other spellings before the check; may be NULL. */
} Operation;

/* Every operation, borrowed. */
const GPtrArray *operations_all(void);
const Operation *operation_find(const char *name, GError **error);
/* Appends its summary, parameters and example, as Markdown. */
void operation_describe(GString *out, const Operation *operation);

/* Applies {"op": NAME, "sheet": NAME, ...}. `effect` may be NULL. */
bool operation_apply(Book *book, Root *root, json_t *operation, GString *effect, GError **error);

/* Applies a list to a copy, which takes the place of *book only when they all succeed. */
bool operations_apply_whole(Book **book, Root *root, json_t *operations, GError **error);

/* The argument of this name as a range of the call's sheet. */
bool operation_range(const OperationCall *call, const char *key, Range *out, GError **error);
