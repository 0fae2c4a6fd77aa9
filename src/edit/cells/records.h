/* The records that an operation moves, deletes or adds to: all of them, and each one whole. */
#pragma once

#include "edit/edit.h"

/*
 * As listing_find, but refuses data that may go on past empty rows; and, when its rows are to
 * `move`, past empty columns. A range, a table or a filter settles that.
 */
bool listing_find_whole(const OperationCall *call, bool move, Listing *out, GError **error);

/* Narrows it to its records. Fails when subtotals part them or, if it `sorts`, headings do. */
bool listing_require_one_group(Listing *listing, bool sorts, GError **error);

/* Takes in a total that empty rows set off from the records. */
void listing_reach_distant_total(Listing *listing);

/* The columns just before this one whose headers are periods like `header`; may be none. */
Lines listing_series_before(const Listing *listing, int column, const char *header);
/* The column that follows such a series and sums up each row of it, or 0. */
int listing_total_of_series(const Listing *listing, const char *header);
