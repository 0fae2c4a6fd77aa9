/* Operations that restructure a workbook or rework its data, and what they share. */
#pragma once

#include "book/table.h"
#include "edit/operation.h"
#include "formula/move.h"

/* Rows of data under an optional header: a table, a block, or a range that was named. */
typedef struct {
    Sheet *sheet;
    Range rows;     /* Without header and totals; may be empty in height. */
    int header_row; /* 0 when there is none. */
    int totals_row; /* Likewise. */
    bool is_stated; /* A range, a table or a filter gives its extent, which is thus no guess. */
} Listing;

// clang-format off
#define LISTING_PARAMS \
    {"range", PARAM_TEXT, "The data: a range, a cell within it, or a table's name; else the sheet's main block"}, \
    {"has_header", PARAM_FLAG, "Whether its first row is a header; else that is detected"}
// clang-format on

/* From the arguments of LISTING_PARAMS. */
bool listing_find(const OperationCall *call, Listing *out, GError **error);
/* The data that holds the cell; false when there is none. */
bool listing_at(Sheet *sheet, Address at, Listing *out);
/*
 * The data that has a column "Header" or "[Header]", and that column. Gives 0 when none has, and -1
 * with an error when several have.
 */
int listing_with_header(Sheet *sheet, const char *header, Listing *out, GError **error);
/* Header and totals included. */
Range listing_range(const Listing *listing);
/* The sheet's column of this header, letter or number, which must be one of the listing's. */
bool listing_column(const Listing *listing, const char *name, int *out, GError **error);
/* One column's cells among the rows. */
Range listing_cells(const Listing *listing, int column);
/* The first column of this header, or 0. Only listing_column refuses a tie. */
int listing_header_column(const Listing *listing, const char *header);
/*
 * A typed formula for this row, with each [Header] made that row's cell, or its column where a
 * function takes a range: by address, or with `structured` as a table spells it. Refuses one that
 * was written for a row above.
 */
char *listing_formula(const Listing *listing, int row, const char *typed, bool structured,
                      GError **error);

/* Whether any of its columns has content in this row of the sheet. */
bool listing_row_is_filled(const Listing *listing, int row);
/* Whether no cell beside the listing has content in these rows, so that they can move whole. */
bool listing_stands_alone(const Listing *listing, Lines rows);

/*
 * Frees the lines, and one more beyond a block's end, pushing away what is there; then the ranges
 * that end with the block grow over them. A `formula` that was written beforehand follows.
 */
bool listing_make_room(Sheet *sheet, Axis axis, Range block, Lines fresh, char **formula,
                       GError **error);
/* Writes rows of values as the operation "set" does. */
bool listing_write(const OperationCall *call, Sheet *sheet, Address corner, json_t *rows,
                   GError **error);

/* Whether it is free of content, merges, tables and drawings. */
bool range_is_vacant(Sheet *sheet, Range range);
/* An argument that is a number, a text of items between commas, or a list: its items as texts. */
GPtrArray *argument_items(const json_t *value);
/* The part of a range that can hold cells. Whole columns and rows stop at the sheet's last. */
Range range_in_use(const Sheet *sheet, Range range);

/* Inserts within `band`. The lines take the look of line `like`, as addressed before, if it is not
 * 0. */
bool lines_insert(Sheet *sheet, Axis axis, Range band, Lines fresh, int like, SheetGroup group,
                  GError **error);
/* The line whose look suits new ones before `line`; 0 for none. */
int lines_model(Sheet *sheet, Axis axis, int line);
/* Gives the new rows the height and the merged cells of row `like`. */
void rows_take_shape(Sheet *sheet, Range fresh, int like);

/* As in Excel, a table's calculated columns run on through new rows that leave them empty. */
void rows_continue_calculated_columns(Sheet *sheet, Range fresh);

typedef enum { COPY_ALL, COPY_VALUES, COPY_FORMULAS, COPY_FORMATS } CopyPart;

/* `what` is "contents", "formats" or "all". `effect` may be NULL. */
bool cells_clear(Sheet *sheet, Range range, const char *what, GString *effect, GError **error);
/* Cuts the cells, and pastes them on another sheet. */
bool cells_transfer(Sheet *to, Address corner, Sheet *from, Range source, GError **error);
/* Gives the cells of `target` the notes of `source`, repeated. A thread becomes a plain note. */
bool notes_copy(Sheet *to, Range target, Sheet *from, Range source, GError **error);
/* The same for the pictures that lie wholly within `source`. */
bool pictures_copy(Sheet *to, Range target, Sheet *from, Range source, GError **error);
void pictures_remove(Sheet *sheet, Range range);
/* Says in `effect` how many other drawings lie within `source`. */
void drawings_report_left(Sheet *sheet, Range source, GString *effect);

/* Repeats the cells of `source` over `target`, unchecked, and without merges or rules. */
void cells_copy(Sheet *to, Range target, Sheet *from, Range source, CopyPart part);
