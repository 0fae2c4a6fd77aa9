/* A pivot cache names its fields by the source's headers, and Excel's refresh finds them so. */
#pragma once

#include "book/book.h"

/*
 * Gives a field the new header of its column, so that it stays in its pivot tables, or a made-up
 * name if the column is gone. `before` is the source in the original, and `tables` has the Area of
 * each pivot table, whose labels follow.
 */
void pivot_fields_follow(const char *cache_part, Area before, Area after, const GArray *tables);
