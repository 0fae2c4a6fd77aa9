/*
 * The one way to visit a range, row by row. Each macro declares its variables and acts as a single
 * loop, so `break` leaves the whole walk:
 *
 *     EACH_CELL_IN (cell, at, sheet, range)
 *         if (cell->kind == VALUE_ERROR)
 *             return at;
 *
 * The body may change the cell, but must not add or remove cells in the row that it is in.
 */
#pragma once

#include "book/sheet.h"

/* The cells that the sheet has: the cost follows their number, however large the range. */
#define EACH_CELL_IN(cell, at, sheet, range) WALK_CELLS(cell, at, sheet, range, false)
#define EACH_CELL(cell, at, sheet) WALK_CELLS(cell, at, sheet, WHOLE_SHEET, false)
/* Those of them that have a formula. Free on a sheet that has none. */
#define EACH_FORMULA_CELL(cell, at, sheet, range) WALK_CELLS(cell, at, sheet, range, true)

/* Every address of the range, with or without a cell. The body may add cells. */
#define EACH_ADDRESS(at, range)                                                                    \
    for (Address at = address_walk_start(range); (at).row; address_walk_next(range, &(at)))

/* The rest serves those macros. */

typedef struct {
    const Sheet *sheet;
    Range range;
    int row;   /* The one being walked; before the first step, the one above the range. */
    int index; /* Of the next cell in that row. */
    bool formulas_only, running;
} CellWalk;

static inline CellWalk cell_walk_start(const Sheet *sheet, Range range, bool formulas_only)
{
    return (CellWalk){.sheet = sheet,
                      .range = range,
                      .row = MAX(range.top, 1) - 1,
                      .index = -1,
                      .formulas_only = formulas_only,
                      .running = !formulas_only || sheet->formula_count};
}

__attribute__((always_inline)) static inline Cell *cell_walk_next(CellWalk *walk, Address *at)
{
    const Sheet *sheet = walk->sheet;
    for (;;) {
        while (walk->index >= 0 && walk->index < sheet->rows[walk->row].count) {
            Cell *cell = &sheet->rows[walk->row].cells[walk->index++];
            if (cell_column(cell) > walk->range.right)
                break;
            if (walk->formulas_only && !cell_formula(sheet, cell))
                continue;
            *at = (Address){walk->row, cell_column(cell)};
            return cell;
        }
        walk->row = sheet_next_row(sheet, walk->row);
        if (walk->row > MIN(walk->range.bottom, sheet->row_count))
            return NULL;
        walk->index =
            walk->range.left > 1 ? row_seek(&sheet->rows[walk->row], walk->range.left) : 0;
    }
}

/* C declares one type to a loop, so the outer two only declare, and run once. */
#define WALK_CELLS(cell, at, sheet, range, formulas_only)                                          \
    for (CellWalk cell##_walk = cell_walk_start(sheet, range, formulas_only); cell##_walk.running; \
         cell##_walk.running = false)                                                              \
        for (Address at; cell##_walk.running; cell##_walk.running = false)                         \
            for (Cell * (cell); ((cell) = cell_walk_next(&cell##_walk, &(at)));)

static inline Address address_walk_start(Range range)
{
    return range_is_empty(range) ? (Address){0} : range_corner(range);
}

/* Row 0 marks the end. */
static inline void address_walk_next(Range range, Address *at)
{
    if (at->column++ == range.right)
        *at = (Address){at->row < range.bottom ? at->row + 1 : 0, range.left};
}

/* Whether any cell of the range has a value or a formula. */
static inline bool sheet_has_content(const Sheet *sheet, Range range)
{
    EACH_CELL_IN (cell, at, sheet, range)
        if (cell_is_filled(sheet, cell))
            return true;
    return false;
}
