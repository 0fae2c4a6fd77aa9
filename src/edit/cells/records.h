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
