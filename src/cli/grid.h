/* Rows of values on standard output, streamed. */
#pragma once

#include "base/value/value.h"

typedef enum { GRID_CSV, GRID_TSV, GRID_JSON, GRID_TABLE } GridFormat;

typedef struct {
    GridFormat format;
    bool raw;  /* Cells that a spreadsheet would run are not defused. */
    int width; /* Shorter rows are padded to this. */
    int rows, defused;
    GString *out;
    GPtrArray *table; /* For GRID_TABLE: the first rows, each a GPtrArray of texts. */
} Grid;

/* `name` is what JSON gives as "sheet". */
void grid_begin(Grid *grid, const char *name);
void grid_add_row(Grid *grid, const Value *cells, int count);
/* Prints what is left. */
void grid_end(Grid *grid);
void grid_clear(Grid *grid);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Grid, grid_clear)
