/* A sheet's columns (layout.c) and merges (merge.c). Load or peek the sheet first. */
#pragma once

#include "book/view.h"

#define MAX_COLUMN_WIDTH 255
#define MAX_ROW_HEIGHT 409

typedef struct {
    double width; /* In digits, padding included, as the file has it; 0 when not given. */
    int style;
    int outline;
    bool hidden, collapsed;
} ColumnFormat;

ColumnFormat sheet_column_format(Sheet *sheet, int column);
void sheet_set_column_format(Sheet *sheet, int first, int last, ColumnFormat format);
/* The last column up to `last` that has the same format as `first`. */
int columns_alike_until(Sheet *sheet, int first, int last);
/* Why Excel would repair the columns' settings, or NULL. */
char *sheet_columns_problem(const Sheet *sheet);
void columns_follow(Sheet *sheet, const Move *move);

/* With the sheet's defaults applied; 0 when hidden. */
double sheet_column_width(Sheet *sheet, int column);
double sheet_row_height(Sheet *sheet, int row);
/* Both keep to Excel's limits. */
void column_set_width(Sheet *sheet, int column, double width);
void row_set_height(Sheet *sheet, int row, double height);

/* A GArray of Range, borrowed until the sheet's XML changes. */
const GArray *sheet_merges(Sheet *sheet);
/* The merge that holds the cell, or the cell alone. */
Range sheet_merge_at(Sheet *sheet, Address at);
/* A new GArray of those that reach into the range. */
GArray *sheet_merges_in(Sheet *sheet, Range range);
/* The first of them; empty when there is none. */
Range sheet_merge_overlapping(Sheet *sheet, Range range);
bool sheet_has_merge_in(Sheet *sheet, Range range);
bool sheet_has_unreadable_merge(Sheet *sheet);
/* Unchecked: cells_merge in edit/ refuses what Excel would repair. */
void sheet_add_merges(Sheet *sheet, const Range *ranges, unsigned count);
/* Removes those that reach into the range, and returns how many. */
int sheet_remove_merges(Sheet *sheet, Range range);
void merges_follow(Sheet *sheet, const Move *move);
