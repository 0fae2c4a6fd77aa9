/* The parts of a model that run along a header of periods, for add_periods.c. */
#pragma once

#include "base/json.h"
#include "infer/periods.h"

#define PERIOD_HEADER_ROWS 3 /* A row this near the header may describe its periods. */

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

static inline Range period_block_fresh_cells(const PeriodBlock *block)
{
    Range cells = period_block_cells(block);
    return (Range){cells.top, cells.right + 1, cells.bottom, cells.right + block->count};
}

static inline Range period_block_fresh_row(const PeriodBlock *block, int row)
{
    return range_with_span(period_block_fresh_cells(block), AXIS_ROWS, (Lines){row, row});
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

/* Pushes away what stands where the new periods will, and widens the bars that span the block. */
bool period_block_free_columns(const PeriodBlock *block, GError **error);
/* The same, and the new columns look like the last period. */
bool period_block_make_room(const PeriodBlock *block, bool widens_totals, GError **error);
/* Ranges over all of a block grow, but not those within the blocks, which are of a quarter or year.
 */
bool period_blocks_widen_outer_totals(const GArray *blocks, GError **error);

/* Whether a typed cell of the last period is an assumption, which goes on: a rate or a steady
 * amount. */
bool period_input_repeats(const PeriodBlock *block, Address last, Address before);

/* One call's wishes, and what its caller has to know of: each a GPtrArray of places, as texts. */
typedef struct {
    GPtrArray *repeated, *emptied, *left;
    const json_t *labels;
    bool widens_totals;
    Arena arena;
} Extension;

/* The heading that many periods after the last, by the labels if there are any. Empty on failure.
 */
Value extension_heading(Extension *extension, Sheet *sheet, const PeriodHeader *header, int steps,
                        GError **error);

/* Notes that a typed value was repeated in the cells, or that they were left empty. */
void extension_note_input(Extension *extension, const Sheet *sheet, Range cells, Value value,
                          bool repeats);
