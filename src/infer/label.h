/* What a table's cell says of itself or its row, by the words of vocabulary/LANGUAGE/tables.txt. */
#pragma once

#include "base/value/value.h"

/* Nothing but a word for a total: "Total:", "Summe", "合计". */
bool label_is_total(Value value);

/* "Subtotal", or a total's word beside a name. That fits "North total", but also "Total Eclipse",
 * so it needs other evidence. */
bool label_may_be_subtotal(Value value);

/* Text that stands for no value among numbers or dates: "-", "?", "n/a", "k. A.". */
bool label_is_blank(Value value);
/* "Page 1 of 2" */
bool label_is_page_mark(Value value);
/* "Unit", which opens a row of units. */
bool label_is_of_units(Value value);
