/* Rows of cells, wherever they come from, and what each looks like: the raw evidence for guesses.
 */
#pragma once

#include "book/sheet.h"
#include "book/style.h"

typedef struct {
    Value value;
    const Style *style; /* NULL where there are none, as in a CSV. */
} GridCell;

/* Stands for the value of a formula that has not been calculated. */
#define PENDING_VALUE value_error(ERR_GETTING_DATA)

/* A view of a sheet, of a source's records or of a spec's rows. Rows and columns count from 1. */
typedef struct {
    Range range;
    GridCell (*cell)(const void *data, Address at); /* Only asked within the range. */
    const void *data;
} CellGrid;

/* The sheet must be loaded. */
CellGrid grid_of_sheet(const Sheet *sheet, Range range);
/* Empty outside the grid's range. */
GridCell grid_cell(const CellGrid *grid, int row, int column);

typedef struct {
    int filled;      /* Cells with more than spaces. The counts below are among these. */
    int left, right; /* The columns that they span. */
    int distinct;
    int texts;
    int figures;   /* Whatever is no text, and text that spells a number or a date in any way. */
    int numbers;   /* The same, but of text only plain numbers. */
    int tokens;    /* One word with a digit, or a link: an ID, a date, a picture. */
    int names;     /* One word without capitals, or as in the next. */
    int coded;     /* "item_name", "itemName", "item.size.unit". */
    int phrases;   /* Three words or more. */
    int sentences; /* Five words or more. */
    int bold;
    int emphasised;   /* Those, and the ones on a coloured fill. */
    int tinted;       /* Those, and the ones in italics or a colour. */
    int asides;       /* Mere signs, or all in brackets: "*", "(kg)". */
    int counted;      /* The nth is the number n. */
    unsigned content; /* Equal for rows with the same texts. */
    /* Only from row_profile: */
    int formulas;
    unsigned look; /* Equal for rows with the same styles. */
    bool hidden;
} RowProfile;

RowProfile grid_profile(const CellGrid *grid, int row);
/* Its `filled` alone, which costs far less. */
int grid_count_filled(const CellGrid *grid, int row);
/* Of a loaded sheet's row, where only constants count as filled. */
RowProfile row_profile(Sheet *sheet, int row);

/* A cell's constant; nothing for a formula, or for text that is only spaces. */
Value cell_constant(const Sheet *sheet, const Cell *cell);
/* As RowProfile.figures counts them. */
bool value_is_figure(Value value);
/* Text of one word with a digit in it: "AB-17", but also "1,5". */
bool value_may_be_code(Value value);
/* The number that it is or spells, else NAN. "1.234" counts as thousands: this is only evidence. */
double value_figure(Value value);
