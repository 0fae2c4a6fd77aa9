/*
 * The blocks of data on a sheet: cells that touch, bounded by empty rows and columns. They are
 * found in one streaming pass, and what is kept of them does not grow with their rows.
 */
#pragma once

#include "infer/table.h"

#define BLOCK_HEAD_CELLS 12
#define BLOCK_FORMULA_RUNS 4
#define BLOCK_SUBTOTALS 8
#define BLOCKS_KEPT 40

typedef struct {
    int row, style;
    Value value; /* Long text is cut. */
} HeadCell;

/* Cells below each other that hold one filled formula. */
typedef struct {
    int top, bottom;
    char *text;  /* In the file's form, as seen from the top cell. */
    Value value; /* The top cell's. */
    int style;
} FormulaRun;

typedef struct {
    int count;
    double lowest, highest;
    int style; /* The highest's. */
} NumberSpread;

typedef struct {
    HeadCell head[BLOCK_HEAD_CELLS]; /* Its first cells that are not empty. */
    int head_count;
    /* Of the constants below the header: */
    int counts[VALUE_ERROR + 1];
    NumberSpread amounts, dates;         /* The numbers, by their formats. */
    FormulaRun runs[BLOCK_FORMULA_RUNS]; /* The first few, and the last. */
    int run_count;                       /* Of all. */
    int summing_rows[BLOCK_SUBTOTALS];   /* The first few whose formula sums up rows above it. */
    int summing_count, last_summing_row; /* Of all. */
} BlockColumn;

typedef struct {
    Range range;                         /* With any title above the header. */
    int header_row;                      /* 0 when it has none. */
    int totals_row;                      /* Likewise. */
    const char *header_why, *totals_why; /* As in RowVerdict. */
    BlockColumn *columns;
} Block;

typedef struct {
    GArray *blocks; /* Block: the BLOCKS_KEPT largest, from the largest down. */
    int count;      /* Of all. */
} Blocks;

/* Only the blocks that overlap `interest` count. */
Blocks *blocks_find(Sheet *sheet, Range interest, GError **error);
void blocks_free(Blocks *blocks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Blocks, blocks_free)

/* The nth largest, from 0; NULL when there are fewer. */
const Block *blocks_nth(const Blocks *blocks, guint index);
/* The rows between the header and the totals; empty when there are none. */
Range block_data(const Block *block);
/* NULL when the head has no cell in that row. */
const HeadCell *block_head_cell(const BlockColumn *column, int row);
