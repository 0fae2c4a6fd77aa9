/* The values that a chart stores beside its references, for viewers that do not calculate. */
#pragma once

#include "book/book.h"

/*
 * Stores current values wherever a chart or its cells were changed since the last save, and in
 * text boxes that show a cell. What is right already keeps its bytes, and so does a reference that
 * cannot be calculated, such as one to another workbook. One whose cells were deleted is emptied.
 */
void chart_caches_refresh(Book *book);
/* The same for one chart, changed or not. */
void chart_cache_refresh(Book *book, const char *part);
