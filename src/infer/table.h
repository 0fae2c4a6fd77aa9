/*
 * The one reading of a table: where its header is, and which rows sum up the others. Sources,
 * outlines, edits, charts, checks, specs and templates all ask here. infer/block.h finds its
 * extent.
 */
#pragma once

#include "infer/row.h"

typedef struct {
    int row;
    const char *why; /* Completes "row 3 ...". */
    bool adds_up;    /* Of a total: its figures are the sums of those above. */
} RowVerdict;

enum { MOST_TOP_ROWS = 64 };

/* How full a grid's first rows are. Every search for a header walks the fullest of them. */
typedef struct {
    Range range;
    int filled[MOST_TOP_ROWS];
    int widest;
} TableTop;

TableTop table_top(const CellGrid *grid, int depth);
/* The row's filled cells; 0 outside the top. */
int table_top_filled(const TableTop *top, int row);
/* The first row from `row` on that fills this share of the widest one's cells, or 0. */
int table_top_full_row(const TableTop *top, int row, int percent);

/* The table's first row, below any title. `why` is NULL when that reads as a record. */
RowVerdict table_find_header(const CellGrid *grid);
/* Why this row reads as a header, or NULL. */
const char *table_header_reason(const CellGrid *grid, int row);

/* A RowVerdict for each subtotal and total of a grid that holds no header, from the top down. */
GArray *table_find_totals(const CellGrid *grid);
/* Why the grid's last row is its total, or NULL. `sums` are the records', by column from 0. */
const char *table_total_reason(const CellGrid *grid, const double *sums);
/* The cells of its own column that a formula takes as one range; empty when it takes none. */
Range formula_totalled_cells(const char *text, int column);

bool figure_is_year(double number);
