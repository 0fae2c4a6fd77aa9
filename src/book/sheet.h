/*
 * A sheet's cells: rows indexed by number, each with its cells sorted by column. Load a sheet
 * before using them, or stream them with sheet_scan. A Cell pointer is valid until a cell is added
 * to or removed from its row; text is valid as long as the book.
 */
#pragma once

#include "base/value/value.h"
#include "book/book.h"

typedef struct {
    uint32_t length;
    uint32_t shared; /* Its place among the file's shared strings plus one, or 0. */
    uint32_t flags;  /* Private to book/. */
    char text[];
} String;

typedef enum {
    FORMULA_NONE,
    FORMULA_PLAIN,      /* One value, with implicit intersection. */
    FORMULA_SHARED,     /* The same, one record for all the cells that share it. */
    FORMULA_ARRAY,      /* Fills `area`. Only its top left cell has the formula. */
    FORMULA_DYNAMIC,    /* The same, but it spills: `area` is where it spilled last. */
    FORMULA_DATA_TABLE, /* Fills `area`; `text` is empty and `attributes` has r1, r2, dt2D, dtr. */
} FormulaKind;

typedef struct {
    const char *text;       /* As in the file, without "=", and as seen from `origin`. */
    const char *attributes; /* The other attributes of <f>, as markup, or NULL. */
    void *compiled;         /* For calc/. NULL in a new or copied record. */
    Address origin;
    Range area;
    FormulaKind kind;
    signed shared_index : 30; /* Private to book/, like the rest. */
    unsigned listed : 1;      /* Among the sheet's area formulas. */
    unsigned doubled : 1;     /* The file spells an area of one cell as B6:B6. */
    const char *cell_markup;  /* Rare attributes of <c>. */
    const char *literal; /* The text of <v>, for an ISO date or an error that we do not know. */
} Formula;

/* Cell.mark: where calc/ stands with a cell. It moves and is copied with it. */
enum {
    MARK_STORED,     /* As read or set. */
    MARK_DIRTY,      /* To be calculated. */
    MARK_CALCULATED, /* In a cell without a formula: an array formula put the value there. */
    MARK_TROUBLED,   /* Calculated, with a problem. */
};

typedef struct {
    union {
        double number;
        const String *string;
        bool boolean;
        struct {
            CellError error;
            uint32_t picture; /* As in Value. */
        };
    };
    unsigned column_index : 14; /* From 0: use cell_column. */
    unsigned style : 18;        /* Index into cellXfs. */
    unsigned kind : 3;          /* ValueKind; empty in a formula that has no stored value. */
    unsigned mark : 2;          /* See above. */
    unsigned detail : 27;       /* Index into the sheet's formula records, or 0. */
} Cell;

typedef struct {
    double height; /* Points, or 0 when not given. */
    int style;     /* For the row's missing cells, or -1. */
    int outline;
    bool custom_height, hidden, collapsed;
    const char *markup; /* Private to book/. */
} RowFormat;

typedef struct {
    Cell *cells;
    const RowFormat *format; /* NULL when the file has no such row. */
    int count, capacity;
} Row;

typedef enum { SHEET_VISIBLE, SHEET_HIDDEN, SHEET_VERY_HIDDEN } Visibility;

#define FORMULAS_PER_PAGE 256

/* Read the fields freely; change them through functions. */
struct Sheet {
    Book *book;
    char *name;
    const char *part;
    XmlNode *entry; /* Its <sheet> in the workbook's list. */
    int id;         /* Stable while the book or a copy of it is open. */
    bool is_worksheet, loaded;

    Row *rows; /* rows[1] to rows[row_count]. */
    int row_count, row_capacity;
    /* Rows never touched, as above one styled row at the very bottom. Walking them takes 6 ms. */
    int untouched_first, untouched_count;
    int column_count; /* No cell lies to the right of this. */
    Formula **formula_pages;
    unsigned formula_count; /* Records, used or not; 0 means that it never had a formula. */
    GArray *changes;        /* Range: content set since calc/ last emptied this. */
    /* Bounds of where formulas, and any content, were put since edit/ last emptied these. */
    Range new_formulas, new_content;
    /* Since reading or saving, all content that changed lies in `edited`, and all that went in
     * `lost`. */
    Range edited, lost;

    bool cells_changed; /* Since reading or saving. Set it after changing a Cell by hand. */

    /* For edit/: the bounds of its tables and pivot tables, as of that structure_revision plus one.
     */
    Range table_bounds, pivot_bounds;
    unsigned bounds_revision;

    struct SheetPrivate *private;
};

/* Quick once it has succeeded. A chart sheet loads as empty. */
bool sheet_load(Sheet *sheet, GError **error);

/*
 * Visits each row in order without keeping any; `row` and its text are valid only in the call.
 * Returning false stops the scan, as a failure if *error is set. A loaded sheet is not parsed
 * again. The visitor must not load this sheet: stop the scan first.
 */
typedef bool (*RowVisitor)(void *data, Sheet *sheet, int number, const Row *row, GError **error);
bool sheet_scan(Sheet *sheet, RowVisitor visit, void *data, GError **error);

/* Makes sheet_xml and sheet_extent work without keeping the cells. Free after a whole scan. */
bool sheet_peek(Sheet *sheet, GError **error);

/* Whether it is worth loading for its formulas. Looking for their tag costs a fraction of that. */
bool sheet_may_have_formulas(Sheet *sheet);

/* <worksheet> with an empty <sheetData>. Changes to it are saved. Load or peek first. */
XmlNode *sheet_xml(const Sheet *sheet);
/* The child of <worksheet> with this name, added in its place when it is missing. */
XmlNode *sheet_ensure(Sheet *sheet, const char *name);
/* Adds a child of <worksheet> in its place, after others of its name. */
XmlNode *sheet_insert(Sheet *sheet, const char *markup);

/* The cells that have a value or a formula, whatever <dimension> claims. Load or peek first. */
Range sheet_extent(Sheet *sheet);

int sheet_index(const Sheet *sheet);
Visibility sheet_visibility(const Sheet *sheet);

/* Reading */

static inline int cell_column(const Cell *cell)
{
    return (int)cell->column_index + 1;
}

static inline Value cell_value(const Cell *cell)
{
    switch (cell ? cell->kind : VALUE_EMPTY) {
    case VALUE_NUMBER:
        return value_number(cell->number);
    case VALUE_TEXT:
        return value_text_sized(cell->string->text, cell->string->length);
    case VALUE_BOOLEAN:
        return value_boolean(cell->boolean);
    case VALUE_ERROR:
        return (Value){.kind = VALUE_ERROR, .error = cell->error, .picture = cell->picture};
    default:
        return value_empty();
    }
}

/* The record at a Cell's `detail`, which may be one without a formula. */
static inline Formula *formula_record(const Sheet *sheet, unsigned index)
{
    return &sheet->formula_pages[index / FORMULAS_PER_PAGE][index % FORMULAS_PER_PAGE];
}

/* The record's address is stable. NULL when the cell is missing or has no formula. */
static inline Formula *cell_formula(const Sheet *sheet, const Cell *cell)
{
    if (!cell || !cell->detail)
        return NULL;
    Formula *formula = formula_record(sheet, cell->detail);
    return formula->kind == FORMULA_NONE ? NULL : formula;
}

/* Whether the cell, which may be missing, has a value or a formula. */
static inline bool cell_is_filled(const Sheet *sheet, const Cell *cell)
{
    return cell && (cell->kind != VALUE_EMPTY || cell_formula(sheet, cell));
}

/* Never NULL: a row that the sheet lacks has no cells. */
static inline const Row *sheet_row(const Sheet *sheet, int number)
{
    static const Row missing;
    return number >= 1 && number <= sheet->row_count ? &sheet->rows[number] : &missing;
}

/* The next row that may hold cells or a format. */
static inline int sheet_next_row(const Sheet *sheet, int number)
{
    return number + 1 + (number + 1 == sheet->untouched_first ? sheet->untouched_count : 0);
}

/* The index of the row's first cell in `column` or right of it; row->count when there is none. */
static inline int row_seek(const Row *row, int column)
{
    int low = 0, high = MIN(row->count, column);
    if (high > 0 && cell_column(&row->cells[high - 1]) <= column)
        return cell_column(&row->cells[high - 1]) == column ? high - 1 : high;
    while (low < high) {
        int middle = (low + high) / 2;
        if (cell_column(&row->cells[middle]) < column)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static inline Cell *row_cell(const Row *row, int column)
{
    int index = row_seek(row, column);
    return index < row->count && cell_column(&row->cells[index]) == column ? &row->cells[index]
                                                                           : NULL;
}

static inline Cell *sheet_cell(const Sheet *sheet, Address at)
{
    return row_cell(sheet_row(sheet, at.row), at.column);
}

static inline Formula *sheet_formula_at(const Sheet *sheet, Address at)
{
    return cell_formula(sheet, sheet_cell(sheet, at));
}

/* As stored, without recalculating. */
static inline Value sheet_value(const Sheet *sheet, Address at)
{
    return cell_value(sheet_cell(sheet, at));
}

/* The cell's style; for a missing cell its row's, else its column's. */
int sheet_style(Sheet *sheet, Address at);

/* The <r> runs of rich text as markup, or NULL for plain text. */
const char *string_runs(const String *string);

/* Writing. A new cell takes the style that sheet_style gave for it. */

/* Replaces the value and any formula. Text is copied, made valid, and never taken for a formula. */
bool sheet_set(Sheet *sheet, Address at, Value value, GError **error);
/* `runs` is <r> markup, and `text` what it reads as. */
bool sheet_set_rich(Sheet *sheet, Address at, const char *text, const char *runs, GError **error);
/*
 * Gives the cell a copy of the record's text, attributes, kind and area, and no value. The text
 * must be in the file's form and seen from `at`; calc/calc.h takes formulas as people type them.
 */
void sheet_set_formula(Sheet *sheet, Address at, const Formula *formula);
/* Makes `at` one more user of the formula in `from`, shifted. Far cheaper than setting each. */
void sheet_share_formula(Sheet *sheet, Address from, Address at);
void sheet_set_style(Sheet *sheet, Address at, int style);
/* Removes the cells, styles too. */
void sheet_erase(Sheet *sheet, Range range);

/* For calc/: stores a result, keeping any formula. It is not noted in `changes`. */
void sheet_store_result(Sheet *sheet, Cell *cell, Value value);
/* The cell, added if it is missing. */
Cell *sheet_ensure_cell(Sheet *sheet, Address at);
void sheet_note_change(Sheet *sheet, Range range);
/* Text that lives as long as the book, for a Formula's fields. */
const char *sheet_keep_text(Sheet *sheet, const char *text);
/* The formula as it reads in this cell, in the file's form; NULL when it has none. */
char *sheet_formula_text(const Sheet *sheet, Address at);
/* Whether one is the other, filled into another cell. Either may be NULL. */
bool formulas_fill_alike(const Formula *a, const Formula *b);
char *formula_text_at(const Formula *formula, Address at);
/* Gives each cell of a shared formula its own plain one; values and marks stay. */
void sheet_unshare_formulas(Sheet *sheet, Range range);
/* For a spill that changes its size. */
void sheet_resize_formula(Sheet *sheet, Formula *formula, Range area);
/* The data tables, and the array formulas that fill more than one cell, or once did. */
GPtrArray *sheet_area_formulas(const Sheet *sheet);

RowFormat sheet_row_format(const Sheet *sheet, int row);
void sheet_set_row_format(Sheet *sheet, int row, RowFormat format);

/*
 * Raw moves of cells and row formats. A positive count opens a gap before `first`; a negative one
 * deletes from it. Formula records, and all that refers to cells, are the caller's to keep right,
 * as is checking that nothing is pushed off the sheet.
 */
void sheet_shift_rows(Sheet *sheet, int first, int count);
void sheet_shift_columns(Sheet *sheet, int first, int count);
/* Puts a Cell that was copied from this sheet at another address, whole. */
void sheet_put_cell(Sheet *sheet, Address at, Cell cell);
/* Gives a new, empty sheet of the same book a copy of the cells and the XML; not of the links. */
void sheet_copy_content(Sheet *to, Sheet *from);
