/* Defining names. */
#pragma once

#include "book/name.h"
#include "edit/operation.h"

/* Whether a table, or a name in any scope, is called so. */
bool names_is_taken(Book *book, const char *name);
/* A valid name like `wanted` that no name or table has: "Tax rate (%)" gives "Tax_rate". */
char *names_unused(Book *book, const char *wanted);
/* Refuses a name that Excel would. */
bool names_check(const char *name, GError **error);
