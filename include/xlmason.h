/*
 * libxlmason: open, change, calculate, check and save Excel workbooks without damaging them.
 *
 * Rows and columns count from 1. All text is UTF-8. The library never prints, and never exits on
 * bad input: a function that can fail returns false or NULL and, when `error` is not NULL, sets
 * *error, which must be NULL before the call and is freed with xm_error_free.
 *
 * Use a workbook and its sheets from one thread at a time. Different workbooks are independent.
 */
#ifndef XLMASON_H
#define XLMASON_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#define XM_API __attribute__((visibility("default")))

typedef struct xm_book xm_book;
typedef struct xm_sheet xm_sheet; /* Owned by its workbook, and valid as long as that is. */
typedef struct xm_error xm_error;

XM_API const char *xm_version(void);

/* Frees a `char *` that the library returned. */
XM_API void xm_free(char *text);

/* Errors */

typedef enum {
    XM_ERROR_USAGE,   /* A wrong argument, address, name or formula. */
    XM_ERROR_INPUT,   /* A file that cannot be read or understood. */
    XM_ERROR_LIMIT,   /* Input past one of Excel's limits, or ours. */
    XM_ERROR_REFUSED, /* It would lose or damage something. */
    XM_ERROR_WRITE    /* A file that cannot be written. */
} xm_error_kind;

XM_API xm_error_kind xm_error_get_kind(const xm_error *error);
XM_API const char *xm_error_message(const xm_error *error);
XM_API void xm_error_free(xm_error *error);

/* Workbooks */

/* It has no sheets. */
XM_API xm_book *xm_book_new(void);
XM_API xm_book *xm_book_open(const char *path, xm_error **error);
/*
 * Recalculates what the changes affect. `path` then holds the old file or all of the new one. The
 * file that was opened is not replaced if someone else has saved it since: XM_ERROR_REFUSED.
 */
XM_API bool xm_book_save(xm_book *book, const char *path, xm_error **error);
XM_API void xm_book_free(xm_book *book);

XM_API int xm_book_sheet_count(const xm_book *book);
/* From 1; NULL past the end. Valid until the workbook is next changed. */
XM_API const char *xm_book_sheet_name(const xm_book *book, int position);
/* NULL names the first visible sheet. */
XM_API xm_sheet *xm_book_sheet(xm_book *book, const char *name, xm_error **error);
XM_API xm_sheet *xm_book_add_sheet(xm_book *book, const char *name, xm_error **error);

/*
 * Applies a JSON list of operations, whole or not at all: styles, charts, inserted rows, designed
 * tables and all else that `xlmason help operations` lists.
 */
XM_API bool xm_book_apply(xm_book *book, const char *operations, xm_error **error);

/* The findings of `xlmason check`, as a JSON list. */
XM_API char *xm_book_check(xm_book *book, xm_error **error);

/* Cells */

typedef enum { XM_EMPTY, XM_NUMBER, XM_TEXT, XM_BOOLEAN, XM_CELL_ERROR } xm_value_kind;

typedef struct {
    xm_value_kind kind;
    double number;    /* A number or a date's serial number; 1 or 0 for a boolean. */
    const char *text; /* Text, or an error's name; else "". Valid until the workbook is changed. */
} xm_value;

/* Always the calculated value. */
XM_API bool xm_sheet_get(xm_sheet *sheet, int row, int column, xm_value *value, xm_error **error);
/* The last row and column that hold anything; 0 in an empty sheet. */
XM_API bool xm_sheet_size(xm_sheet *sheet, int *rows, int *columns, xm_error **error);

/*
 * These refuse a cell of a pivot table, or part of an array formula of fixed size. A table follows
 * what is written in its header or its totals row.
 */
XM_API bool xm_sheet_set_number(xm_sheet *sheet, int row, int column, double number,
                                xm_error **error);
XM_API bool xm_sheet_set_boolean(xm_sheet *sheet, int row, int column, bool boolean,
                                 xm_error **error);
/* It stays text, even when it starts with "=". NULL empties the cell. */
XM_API bool xm_sheet_set_text(xm_sheet *sheet, int row, int column, const char *text,
                              xm_error **error);
/* As typed in Excel. One that does not parse is refused. */
XM_API bool xm_sheet_set_formula(xm_sheet *sheet, int row, int column, const char *formula,
                                 xm_error **error);

/* Tools */

/*
 * Calls a tool of `xlmason help tools`, such as fill_xlsx_template, with a JSON object of
 * arguments, and returns its JSON answer. The tool touches nothing outside the folder `root`.
 * A call that fails gives NULL and sets *error. A refusal to store, with its blockers, is an
 * answer. The picture of render_workbook is in the answer's "png_base64".
 */
XM_API char *xm_tool_call(const char *root, const char *name, const char *arguments,
                          xm_error **error);

#ifdef __cplusplus
}
#endif

#endif
