/* A sheet's columns (layout.c) and merges (merge.c). Load or peek the sheet first. */
#pragma once

#include "book/view.h"

typedef struct {
    double width; /* In digits, padding included, as the file has it; 0 when not given. */
    int style;
    int outline;
    bool hidden, collapsed;
} ColumnFormat;

ColumnFormat sheet_column_format(Sheet *sheet, int column);
void sheet_set_column_format(Sheet *sheet, int first, int last, ColumnFormat format);
/* Why Excel would repair the columns' settings, or NULL. */
char *sheet_columns_problem(const Sheet *sheet);
void columns_follow(Sheet *sheet, const Move *move);

/* With the sheet's defaults applied; 0 when hidden. */
double sheet_column_width(Sheet *sheet, int column);
double sheet_row_height(Sheet *sheet, int row);

/* A GArray of Range, borrowed until the sheet's XML changes. */
const GArray *sheet_merges(Sheet *sheet);
/* The merge that holds the cell, or the cell alone. */
Range sheet_merge_at(Sheet *sheet, Address at);
/* The first that reaches into the range, or NULL. Borrowed like the list. */
const Range *sheet_merge_overlapping(Sheet *sheet, Range range);
bool sheet_has_unreadable_merge(Sheet *sheet);
/* Unchecked: cells_merge in edit/ refuses what Excel would repair. */
void sheet_add_merges(Sheet *sheet, const Range *ranges, unsigned count);
/* Removes those that reach into the range, and returns how many. */
int sheet_remove_merges(Sheet *sheet, Range range);
void merges_follow(Sheet *sheet, const Move *move);
