/*
 * The one text layout, for fitting columns, finding clipped cells and drawing. It uses built-in
 * character widths of the usual fonts, so it is fast, loads no library, and gives the same answer
 * on every machine. Pixels are Excel's at 100%: 96 to the inch. Load the sheet first.
 */
#pragma once

#include "book/drawing.h"
#include "render/measure/metrics.h"

/* Text */

/* The value as its number format shows it in a column that is wide enough; "" when empty. */
char *measure_cell_text(Sheet *sheet, Address at);

/* The pixels that text needs in a cell of this style: its longest line, padding and indent. */
double measure_text_width(Book *book, int style, const char *text);
/* The same for a cell's displayed value. */
double measure_cell_width(Sheet *sheet, const Cell *cell);

/*
 * The column width, in digits as the file has it, that shows these rows whole; 0 when they are
 * empty. Cells merged across columns do not count, and wrapped ones only by their longest word.
 */
double measure_fit_column(Sheet *sheet, int column, int top, int bottom);
/* The row height, in points, that shows its cells whole at today's widths, merged ones too. */
double measure_fit_row(Sheet *sheet, int row);

/* Geometry */

typedef struct {
    double x, y, width, height; /* Pixels from the corner of A1. */
} Box;

/* Between a column width as the file has it and pixels. */
double measure_width_to_pixels(Book *book, double width);
double measure_pixels_to_width(Book *book, double pixels);

/* 0 when hidden. A row without a height of its own grows with its text, as in Excel. */
double measure_column_pixels(Sheet *sheet, int column);
double measure_row_pixels(Sheet *sheet, int row);
/* On paper, columns are wider or narrower by a few percent: this many times. */
double measure_print_stretch(Book *book);
double measure_printed_column_pixels(Sheet *sheet, int column);
/* Whether the row was given its height, rather than fitted to its text. */
bool measure_row_is_fixed(Sheet *sheet, int row);

/*
 * The last column that a cell's text reaches when it needs `pixels` more on one side (1 for later
 * columns, -1 for earlier ones). Text runs on only into empty, unmerged cells.
 */
int measure_overflow(Sheet *sheet, Address at, int side, double pixels);

/* These take time in proportion to the last row and column that they reach. */
Box measure_range_box(Sheet *sheet, Range range);
Box measure_anchor_box(Sheet *sheet, const Anchor *anchor);
/* From the corner of `origin` in place of A1's, in time that follows the distance. */
Box measure_anchor_box_from(Sheet *sheet, const Anchor *anchor, Address origin);
Anchor measure_anchor_on_two_cells(Sheet *sheet, const Anchor *anchor);
/* The cells that an anchor covers, wholly or in part. */
Range measure_anchor_cells(Sheet *sheet, const Anchor *anchor);
/* A two-cell anchor for an object of this size whose corner is that of `from`. */
Anchor measure_anchor_at(Sheet *sheet, Address from, double width_pixels, double height_pixels);
