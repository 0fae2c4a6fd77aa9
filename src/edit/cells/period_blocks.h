/* The parts of a model that run along a header of periods, for add_periods.c. */
#pragma once

#include "infer/periods.h"

typedef struct {
    Sheet *sheet;
    PeriodHeader header;
    Lines rows;    /* The header, the rows that describe its periods, and the lines below it. */
    int count;     /* Of the periods to add. */
    bool is_alike; /* It has the periods that were asked for, and not longer ones. */
} PeriodBlock;

static inline Range period_block_cells(const PeriodBlock *block)
{
    return (Range){block->rows.first, block->header.columns.first, block->rows.last,
                   block->header.columns.last};
}

/*
 * A GArray of PeriodBlock: those of the sheet, from the top down, and then those of the sheets that
 * formulas link it with. With `row`, the first has its header there. Every sheet is loaded.
 */
GArray *period_blocks_find(Sheet *sheet, int row);

/* Whether both end with the same period. */
bool period_blocks_end_alike(const PeriodBlock *a, const PeriodBlock *b);

/* After new columns may have pushed its header along. */
void period_block_find_again(PeriodBlock *block);

/* How many periods a block of longer ones lacks, now that `source` has gained its own. */
int period_block_lacks(const PeriodBlock *block, const PeriodBlock *source);

typedef enum {
    READER_OF_LAST, /* It reads the last period, or a range that ends there but lacks the first. */
    READER_YEAR_TOTAL, /* It sums all the periods, under a heading that names one year. */
} PeriodReader;

/* The places, as texts, of the formulas outside all `blocks` that read the block in this way. */
GPtrArray *period_block_readers(const PeriodBlock *block, const GArray *blocks, PeriodReader kind);
