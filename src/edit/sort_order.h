/* The way to sort that ends a key such as "Amount desc", in operations and in specs. */
#pragma once

typedef enum { SORT_UNSTATED, SORT_ASCENDING, SORT_DESCENDING } SortOrder;

/* Of one word: "asc", "descending". */
SortOrder sort_order_named(const char *word);
/* Cuts such a word off the end of the key, if another stands before it. */
SortOrder sort_order_take(char *key);
