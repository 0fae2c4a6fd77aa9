/* Defining names. */
#pragma once

#include "edit/operation.h"

/* Adds or replaces the name, unchecked. `scope` is NULL for the workbook; `formula` has no "=". */
XmlNode *names_define(Book *book, Sheet *scope, const char *name, const char *formula);
/* Whether there was such a name in exactly this scope. */
bool names_remove(Book *book, Sheet *scope, const char *name);
/* Whether a table, or a name in any scope, is called so. */
bool names_is_taken(Book *book, const char *name);
/* A valid name like `wanted` that no name or table has: "Tax rate (%)" gives "Tax_rate". */
char *names_unused(Book *book, const char *wanted);
/* Refuses a name that Excel would. */
bool names_check(const char *name, GError **error);
