/* How far what a sheet shows reaches. Load the sheet first. */
#pragma once

#include "book/drawing.h"

/* Whether the cell puts ink on the page: a value, a fill or a border. */
bool cell_shows(Sheet *sheet, const Cell *cell);

/*
 * The end of a row: its last cells within `bounds` that show, with their merges and the text that
 * runs on from them.
 */
Range row_end_extent(Sheet *sheet, int number, Range bounds);

/* Whether the object is seen on the screen, or on paper. */
bool drawing_shows(const Drawing *drawing, bool on_paper);

/*
 * The cells, sparklines and objects. Fills and borders count only near the values, since people
 * format whole rows and columns. For the screen, only the first rows' are looked at.
 */
Range shown_extent(Sheet *sheet, bool on_paper);
