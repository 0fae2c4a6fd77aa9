/* The values that a rule's table does not have. */
#pragma once

#include "base/json.h"

typedef struct TableMisses TableMisses;

/* `known` is the rule's list of those that may pass, or NULL when any may. */
TableMisses *table_misses_new(const json_t *known);
void table_misses_free(TableMisses *misses);

/* `folded` is the value as the table looked it up. */
void table_misses_add(TableMisses *misses, const char *value, const char *folded);
/* The first one since the last call that may not pass, interned; or NULL. */
const char *table_misses_take_new(TableMisses *misses);
/* The list of those that passed; NULL when they are too many to keep. */
json_t *table_misses_passed(const TableMisses *misses);
