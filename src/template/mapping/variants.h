/* What a listing says of all its variants at once, after it was expanded into a row for each. */
#pragma once

#include "template/mapping/cell_rule.h"

#define CAUSE_SHARED_STOCK "shared_stock"

/*
 * Where a listing has a list of SKUs, gives each row the one that names its options, as "CAP-XL"
 * does. `lists` has the names of the expanded fields. Order proves nothing: exports shuffle SKUs.
 */
void variants_pair_codes(Records *records, const json_t *lists);

/* Why the rule gives these rows what is their listing's and not their own, and the fix; or NULL.
 * CAUSE_SHARED_STOCK is given for any repeated number, and holds only in a column for stock. */
char *variants_doubt(Records *records, const CellRule *rule, const GArray *rows,
                     const char **cause);
