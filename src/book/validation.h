/* A sheet's data validations, those in <extLst> too. Load or peek the sheet first. */
#pragma once

#include "book/sheet.h"

typedef enum {
    VALIDATE_ANY, /* Only a prompt. */
    VALIDATE_WHOLE,
    VALIDATE_DECIMAL,
    VALIDATE_LIST,
    VALIDATE_DATE,
    VALIDATE_TIME,
    VALIDATE_LENGTH,
    VALIDATE_CUSTOM,
} ValidationKind;

typedef enum {
    BOUND_BETWEEN,
    BOUND_NOT_BETWEEN,
    BOUND_EQUAL,
    BOUND_NOT_EQUAL,
    BOUND_LESS,
    BOUND_AT_MOST,
    BOUND_GREATER,
    BOUND_AT_LEAST,
} ValidationBound;

typedef struct {
    ValidationKind kind;
    ValidationBound bound;
    const Range *ranges;
    int range_count;
    Address origin;          /* The formulas' relative references are as seen from here. */
    const char *formulas[2]; /* In the file's form, without "="; "" when missing. */
    /* These four are "" when missing, and still need xstring_decode. */
    const char *prompt_title, *prompt, *error_title, *error_text;
    bool allow_blank;
    bool enforced; /* Excel refuses a bad entry, rather than warning or keeping quiet. */
    XmlNode *node;
} Validation;

/* A GArray of Validation in the file's order, borrowed until the sheet's XML changes. */
const GArray *sheet_validations(Sheet *sheet);

/* Rows `top` to `bottom` of one column. */
typedef struct {
    int top, bottom;
    const Validation *validation;
} ValidatedRun;

/* A column's runs from the top down; they do not overlap. Borrowed like the validations. */
const ValidatedRun *sheet_validated_runs(Sheet *sheet, int column, int *count);
/* NULL when the cell has none. */
const Validation *sheet_validation_at(Sheet *sheet, Address at);

/* The entries of a list that is written out in the rule, or NULL. Free with g_strfreev. */
char **validation_inline_list(const Validation *validation);
/* For people: "whole number from 1 to 9", "list: Red, Green", "list from Sizes!$A$1:$A$9". */
char *validation_describe(const Validation *validation, bool date1904);

/* Their elements, to change their ranges or formulas. */
GPtrArray *validation_nodes(const Sheet *sheet);
GPtrArray *validation_nodes_in(const Sheet *sheet, Range range);
/* Returns the element, for its other attributes. `type` is as in the file; a formula may be NULL.
 */
XmlNode *sheet_add_validation(Sheet *sheet, Range range, const char *type, char *const formulas[2]);
