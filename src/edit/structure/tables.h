/* Making and removing Excel tables. */
#pragma once

#include "book/table.h"
#include "edit/operation.h"

/* Leaves its cells. Refuses while a formula, a slicer or a query needs the table. */
bool tables_remove(const Table *table, GError **error);
