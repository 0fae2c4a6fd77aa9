/*
 * Writes rows into a surveyed sheet, giving each value the type and spelling that its cell wants.
 * Nothing is judged here: template/review/review.h checks the result.
 */
#pragma once

#include "template/survey/survey.h"

typedef enum {
    EXISTING_OVERWRITE, /* Write from the first row down, whatever is there. */
    EXISTING_KEEP,      /* Write after the examples or earlier products. */
    EXISTING_REPLACE,   /* Clear them first. */
    EXISTING_UPDATE,    /* Write into the row with the same key; append only whole new products. */
} Existing;

/* "keep", "replace" or "update". EXISTING_OVERWRITE is what holds unsaid, and has no name. */
const char *existing_name(Existing existing);
Existing existing_parse(const char *name);

typedef struct {
    int first_row;
    const int *columns; /* Where each of a row's values goes. */
    int column_count;
    const bool *keep_text; /* For each of those: its text stays text. May be NULL. */
    Existing existing;
    int key_column; /* For EXISTING_UPDATE: one of `columns`. */
    /* By column, from 1: what parts several values in one cell, or NULL. May be NULL itself. */
    const char *const *separators;
} FillRequest;

typedef struct {
    int rows_written; /* The updated ones too. */
    int rows_updated, rows_cleared;
    int first_row, last_row;
} FillTotals;

typedef struct Fill Fill;

/* The survey and the request's arrays must outlive the fill. */
Fill *fill_begin(const Survey *survey, FillRequest request, GError **error);
/*
 * One value for each of the request's columns. Give text as the source has it, and dates as ISO
 * 8601: it becomes a number or a date only where that is wanted and loses nothing.
 */
bool fill_row(Fill *fill, const Value *values, GError **error);
/* One cell of a row that is otherwise whole, in any column. A blank value empties it. */
bool fill_cell(Fill *fill, Address at, Value value, GError **error);
/* The row that the last call wrote; 0 when its key matched nothing and it was left out. */
int fill_last_row(const Fill *fill);
/* Whether that was an earlier product's row. */
bool fill_last_was_update(const Fill *fill);
bool fill_finish(Fill *fill, FillTotals *totals, GError **error);
void fill_free(Fill *fill);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fill, fill_free)
