/* Declared arguments of tools and operations. Schemas, checking and docs all derive from these. */
#pragma once

#include "base/json.h"

typedef enum {
    PARAM_TEXT,
    PARAM_INTEGER,
    PARAM_NUMBER,
    PARAM_FLAG,
    PARAM_SCALAR, /* Text, a number, a boolean or null; a string in schemas, which allow no unions.
                   */
    PARAM_OBJECT, /* With `fields` when they are given, else any object. */
    PARAM_ANY,    /* Unchecked; a string in schemas. */
} ParamType;

/* A list of these ends with {0}. */
typedef struct Param {
    const char *name;
    ParamType type;
    const char *help;
    bool required;
    int list_depth;             /* 1 for a list of `type`, 2 for a list of such lists. */
    const char *choices;        /* "keep|replace": the only texts allowed. */
    const struct Param *fields; /* For PARAM_OBJECT. */
    bool opaque;   /* Its fields are checked and documented, but kept out of schemas. */
    bool unlisted; /* The same for the parameter itself. */
} Param;

/* A JSON Schema that every client takes. */
json_t *params_schema(const Param *params);

/*
 * Checks an object against `params`, and mends in place what small models get nearly right: "7"
 * for 7, 7 for "7", JSON inside a string, one item for a list, null for nothing. An unknown key is
 * an error that names the nearest one.
 */
bool params_check(const Param *params, json_t *arguments, GError **error);

/* Appends one Markdown bullet for each parameter, nested fields indented. */
void params_describe(GString *out, const Param *params);

bool params_have(const Param *params, const char *name);
