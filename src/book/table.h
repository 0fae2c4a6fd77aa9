/* Tables (Excel's ListObjects). After changing one's XML or links, call book_restructured. */
#pragma once

#include "book/sheet.h"
#include "formula/token.h"

#define MAX_TABLE_HEADER 255

typedef struct {
    const char *name;
    const char *formula; /* Of a calculated column, in the file's form; else NULL. */
    XmlNode *xml, *formula_xml;
    int model_row; /* Private to book/: where the formula was last seen in a cell. */
} TableColumn;

typedef struct {
    const char *name; /* As formulas spell it. */
    Sheet *sheet;
    int id;
    Range range; /* Header and totals included. */
    bool has_header, has_totals;
    bool has_wrong_width; /* It lists more or fewer columns than its range has. */
    int column_count;
    TableColumn *columns;
    const char *part;
    XmlNode *xml; /* <table> */
} Table;

/* A GArray of Table, without loading any sheet. All are borrowed until the book is restructured. */
const GArray *book_tables(Book *book);
#define EACH_TABLE(table, on_sheet)                                                                \
    EACH_ITEM (const Table, table, book_tables((on_sheet)->book))                                  \
        if ((table)->sheet == (on_sheet))

/* NULL when there is none. */
const Table *book_find_table(Book *book, const char *name);
const Table *sheet_table_at(const Sheet *sheet, Address at);
const Table *sheet_table_overlapping(const Sheet *sheet, Range range);

/* From 0, letter case aside; -1 when there is none. */
int table_find_column(const Table *table, const char *name);
/* Without header and totals. */
Range table_data(const Table *table);
/* What a table reference means, or the empty range. For [#This Row], all the rows of the data. */
Range table_part(const Table *table, const Token *token);

/*
 * Excel 2007 and XlsxWriter store [Net] for Sales[Net] in the table's own cells. This gives such a
 * formula with the table's name, so that it means the same anywhere; NULL when it needs none.
 */
char *table_qualify_formula(const Table *table, const char *formula);

/* Changes, in table_write.c */

/* The list in a sheet's XML that links to its tables, or NULL. */
XmlNode *sheet_table_links(const Sheet *sheet);
int book_unused_table_id(Book *book);

typedef struct {
    const char *name;
    const char *style; /* Or NULL. */
    bool has_filter, is_banded;
} TableLook;

/* Restructures the book. `headers` must be distinct texts, and be in the range's first row. */
void sheet_add_table(Sheet *sheet, Range range, const GPtrArray *headers, TableLook look);
/* Leaves its cells, and what refers to it. */
void table_remove(const Table *table);
/* Its filter follows. */
void table_set_range(const Table *table, Range range, bool has_totals);
/* `columns` has the element of each, or NULL for a new one, which is left without a name. */
void table_set_columns(const Table *table, XmlNode *const *columns, int count);

typedef enum {
    TOTAL_AGREES,
    TOTAL_IS_OTHER_FORMULA,
    TOTAL_IS_MISSING, /* The cell lacks the label that the column declares, or has no formula. */
} TotalAgreement;

TotalAgreement table_compare_total(const Table *table, int index);
/* Declares the label or the formula that the column's cell in the totals row holds. */
void table_declare_total(const Table *table, int index);
/* The element that holds the formula of such a total; NULL for one of Excel's own functions. */
XmlNode *table_total_formula(const TableColumn *column);
/* Makes it a calculated column if its first and last cells agree on a formula; else a plain one. */
void table_declare_formula(const Table *table, int index);
/* Whether any cell of a calculated column still has the column's formula. */
bool table_formula_is_used(const Table *table, int index);
/* Whether its cells agree on another formula than the one that Excel would give a new row. */
bool table_formula_is_stale(const Table *table, int index);
