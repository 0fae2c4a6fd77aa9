#include "edit/sort_order.h"

#include "base/text.h"

SortOrder sort_order_named(const char *word)
{
    if (text_equal_nocase(word, "asc") || text_equal_nocase(word, "ascending"))
        return SORT_ASCENDING;
    bool descends = text_equal_nocase(word, "desc") || text_equal_nocase(word, "descending");
    return descends ? SORT_DESCENDING : SORT_UNSTATED;
}

SortOrder sort_order_take(char *key)
{
    char *space = strrchr(key, ' ');
    SortOrder order = space ? sort_order_named(space + 1) : SORT_UNSTATED;
    if (order)
        *space = '\0';
    return order;
}
