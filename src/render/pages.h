/* Where a sheet's pages break: the one pagination, for printing and for checking. */
#pragma once

#include "book/page_setup.h"

/* The row numbers and column letters of a page that prints them, in pixels. */
#define PRINTED_HEADING_WIDTH 44
#define PRINTED_HEADING_HEIGHT 20

/* One print area, cut both ways. */
typedef struct {
    Range range;
    GArray *bands[2]; /* By Axis, Lines in order: the rows of each page down, the columns across. */
} PrintArea;

typedef struct {
    Sheet *sheet;
    PageSetup setup;
    double scale;  /* 1 for 100%. */
    GArray *areas; /* PrintArea; none when there is nothing to print, and for a chart sheet. */
} Pagination;

/* `range` prints in place of the sheet's own print areas, unless it is empty. Load the sheet. */
Pagination *pagination_new(Sheet *sheet, Range range);
void pagination_free(Pagination *pagination);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pagination, pagination_free)

/* The titles that a page repeats before this band: those that came before it. May be empty. */
Lines pagination_titles(const Pagination *pagination, Axis axis, Lines band);

/* The first row or column of a page that the cells run on to; 0 when one page holds them. */
int pagination_cut(const Pagination *pagination, Range cells, Axis axis);

/* The index of the first band that reaches the line; their number when none does. */
guint bands_seek(const GArray *bands, int line);
