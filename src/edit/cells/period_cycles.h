/* Periods with totals among them, as in Jan, Feb, Mar, Q1, Apr, for add_periods.c. */
#pragma once

#include "edit/cells/period_blocks.h"

/* A column: a period's own has rank 0, and the totals that follow it count from 1. */
typedef struct {
    int period, rank;
} PeriodSlot;

typedef struct {
    PeriodBlock block; /* Its columns take in the totals, and its count is of columns. */
    GArray *slots;     /* PeriodSlot, for each column that it has or gains. */
    GArray *columns;   /* int, for each period that it has or gains. */
    int known;         /* The periods that it has. */
    int length;        /* The periods after which its totals recur; 0 when it has none. */
} PeriodCycle;

/*
 * A GArray of PeriodCycle, for the blocks that end as the first does, with `count` more periods.
 * With `repeats_lone_total`, the total after a first quarter or year recurs too.
 */
GArray *period_cycles_plan(const GArray *blocks, int count, bool repeats_lone_total,
                           GError **error);

/* The column of a period, or of one of its totals; 0 when there is none. */
int period_cycle_column(const PeriodCycle *cycle, PeriodSlot slot);

/* The slot of one of its columns. */
static inline PeriodSlot period_cycle_slot(const PeriodCycle *cycle, int column)
{
    return g_array_index(cycle->slots, PeriodSlot, column - cycle->block.header.columns.first);
}

/* Fills the new columns, for which room was made. */
bool period_cycles_fill(const GArray *cycles, Extension *extension, GError **error);
