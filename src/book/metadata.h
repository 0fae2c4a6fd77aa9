/*
 * What a cell's cm and vm attributes point at. A dynamic formula is an array formula with a cm.
 * Errors from #SPILL! on are stored as #VALUE!, with a vm that leads to the true one.
 */
#pragma once

#include "base/value/value.h"
#include "book/book.h"

static inline bool error_needs_metadata(CellError error)
{
    return error >= ERR_SPILL;
}

/* The cm of dynamic formulas, added when it is missing. 0 on failure. */
int metadata_dynamic_link(Book *book, GError **error);
/* The vm of such an error, added when it is missing. 0 when the file's metadata is unreadable. */
int metadata_error_link(Book *book, CellError error);
/* The error behind a vm: ERR_NONE for a picture, and #VALUE! for other data, such as a stock. */
CellError metadata_linked_error(Book *book, int link);

/* The <rv> behind each vm, from 1; NULL where there is none. */
GPtrArray *metadata_linked_values(Book *book);
