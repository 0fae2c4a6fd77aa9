/* What a column's name says of its numbers, by the words of vocabulary/LANGUAGE/quantities.txt. */
#pragma once

#include <stdbool.h>

/* Whether a term with this meaning stands anywhere in the name; whether it is all of the name. */
bool quantity_has(const char *name, const char *meaning);
bool quantity_is(const char *name, const char *meaning);

bool quantity_is_identifier(const char *name);
bool quantity_is_version(const char *name);
bool quantity_may_be_share(const char *name);
/* "Count", "Order count", "Number of orders". */
bool quantity_counts_rows(const char *name);
bool quantity_is_money(const char *name);
/* Money, a count, or a period such as "Q1" whose amounts the column holds. */
bool quantity_is_amount(const char *name);
/* Whether a sum of such values means something, as it does not for prices, scores or means. */
bool quantity_adds_up(const char *name);
