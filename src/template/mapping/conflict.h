/* Whether what a mapping takes from a page is what the page shows. */
#pragma once

#include "source/records.h"
#include "template/mapping/cell_rule.h"

/* Why the rule's price or currency is not the one shown, and the fix; or NULL. */
char *conflict_with_page(Records *records, const CellRule *rule);
