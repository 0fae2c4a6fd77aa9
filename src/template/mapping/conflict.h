/* Whether what a mapping takes from a page is what the page shows, and in the column's currency. */
#pragma once

#include "source/records.h"
#include "template/mapping/cell_rule.h"

/* Why the rule's price or currency is not the one shown, and the fix; or NULL. */
char *conflict_with_page(Records *records, const CellRule *rule);

/* The currencies that the source states for the price that the rule takes as it is, or NULL. */
json_t *conflict_source_currencies(Records *records, const CellRule *rule, const GArray *rows);
/* Why prices in these currencies do not belong under this label, and the fix; or NULL. */
char *conflict_with_label(const json_t *currencies, const char *label);
