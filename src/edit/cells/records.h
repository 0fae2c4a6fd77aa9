/* The records that an operation moves, deletes or adds to: all of them, and each one whole. */
#pragma once

#include "edit/edit.h"

/*
 * As listing_find, but refuses data that may go on past empty rows; and, when its rows are to
 * `move`, past empty columns. A range, a table or a filter settles that.
 */
bool listing_find_whole(const OperationCall *call, bool move, Listing *out, GError **error);

/* The numbers of the rows that total a group, as ascending ints. A last one becomes the totals. */
GArray *listing_subtotals(Listing *listing);
/* Fails when there are any. `action` completes "to ... one group". */
bool listing_require_no_subtotals(Listing *listing, const char *action, GError **error);
