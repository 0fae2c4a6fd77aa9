/*
 * libxlmason: open, change, calculate, check and save Excel workbooks without damaging them.
 *
 * Rows and columns count from 1. All text is UTF-8. The library never prints, and never exits on
 * bad input: a function that can fail returns false or NULL and, when `error` is not NULL, sets
 * *error, which must be NULL before the call and is freed with xm_error_free. NULL in place of an
 * argument that needs a value is XM_ERROR_USAGE; a function without `error` then gives 0 or NULL.
 *
 * Use a workbook and its sheets from one thread at a time. Different workbooks are independent.
 */
#ifndef XLMASON_H
#define XLMASON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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
    XM_ERROR_WRITE,   /* A file that cannot be written. */
    XM_ERROR_MODEL,   /* A job's model server failed. */
    XM_ERROR_CANCELLED
} xm_error_kind;

XM_API xm_error_kind xm_error_get_kind(const xm_error *error);
XM_API const char *xm_error_message(const xm_error *error);
XM_API void xm_error_free(xm_error *error);

/* Watching a long call */

/* Each may be NULL. A text that one returns is copied at once. */
typedef struct {
    /* Asked very often, on the thread that entered the watch. True cancels. */
    bool (*should_stop)(void *data);
    /* `total` is 0 when it is not known. A NULL activity says that the last one is over. */
    void (*progress)(void *data, const char *activity, size_t done, size_t total);
    /* A password to try, or NULL to give up. Attempts count from 0. The default tries
     * XLMASON_PASSWORD. */
    const char *(*password)(void *data, const char *file, int attempt);
    /* An event of a job, as the JSON that the command's --json prints. */
    void (*event)(void *data, const char *event);
    /* A job's question, as JSON. Returns the answer as JSON, or NULL for none: see docs/c-api.md.
     */
    const char *(*question)(void *data, const char *question);
} xm_callbacks;

typedef struct xm_watch xm_watch;

/* `callbacks` is copied, and may be NULL. */
XM_API xm_watch *xm_watch_new(const xm_callbacks *callbacks, void *data);
/* From now on this thread's calls report to `watch`, or to nobody. Returns the one to put back. */
XM_API xm_watch *xm_watch_enter(xm_watch *watch);
/* Safe on any thread, and in a signal handler. Its long calls fail with XM_ERROR_CANCELLED. */
XM_API void xm_watch_cancel(xm_watch *watch);
XM_API void xm_watch_free(xm_watch *watch);

/* Workbooks */

/* It has no sheets. */
XM_API xm_book *xm_book_new(void);
XM_API xm_book *xm_book_open(const char *path, xm_error **error);
/* The bytes are copied. */
XM_API xm_book *xm_book_from_bytes(const void *bytes, size_t size, xm_error **error);
/*
 * Recalculates what the changes affect. `path` then holds the old file or all of the new one. The
 * file that was opened is not replaced if someone else has saved it since: XM_ERROR_REFUSED.
 */
XM_API bool xm_book_save(xm_book *book, const char *path, xm_error **error);
/* What xm_book_save would write to a file called `name`. NULL keeps the kind that it has. */
XM_API char *xm_book_to_bytes(xm_book *book, const char *name, size_t *size, xm_error **error);
XM_API void xm_book_free(xm_book *book);

XM_API int xm_book_sheet_count(const xm_book *book);
/* From 1; NULL past the end. Valid until the workbook is next changed. */
XM_API const char *xm_book_sheet_name(const xm_book *book, int position);
/* NULL names the first visible sheet. */
XM_API xm_sheet *xm_book_sheet(xm_book *book, const char *name, xm_error **error);
XM_API xm_sheet *xm_book_add_sheet(xm_book *book, const char *name, xm_error **error);
/* NULL once the sheet is deleted. Valid until the workbook is next changed. */
XM_API const char *xm_sheet_name(const xm_sheet *sheet);

/*
 * Applies a JSON list of operations, whole or not at all: styles, charts, inserted rows, designed
 * tables and all else that `xlmason help operations` lists.
 */
XM_API bool xm_book_apply(xm_book *book, const char *operations, xm_error **error);
/* What each operation of the last xm_book_apply did, as a JSON list of texts. Valid until the next.
 */
XM_API const char *xm_book_effects(const xm_book *book);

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

/* With its "=", or "" when the cell has none. */
XM_API char *xm_sheet_formula(xm_sheet *sheet, int row, int column, xm_error **error);
/* The value as its number format shows it. */
XM_API char *xm_sheet_text(xm_sheet *sheet, int row, int column, xm_error **error);

/* Ranges */

typedef struct {
    int top, left, bottom, right; /* Inclusive. */
} xm_range;

enum { XM_MAX_ROWS = 1048576, XM_MAX_COLUMNS = 16384 };

/* "B2", "A1:C9", "A:C" or "1:9". */
XM_API bool xm_range_parse(const char *text, xm_range *range, xm_error **error);

/* Unlike xm_value_kind, these tell a date from a number, by the cell's format. */
typedef enum {
    XM_TYPE_EMPTY,
    XM_TYPE_NUMBER,    /* `number`. Writing NaN empties the cell. */
    XM_TYPE_BOOLEAN,   /* `number` is 1 or 0. */
    XM_TYPE_TEXT,      /* `text`, which is never taken for a formula. */
    XM_TYPE_ERROR,     /* `text` is its name, such as "#N/A". */
    XM_TYPE_DATE,      /* `microseconds` since 1970-01-01: whole days. */
    XM_TYPE_DATE_TIME, /* The same with a time of day. Excel has no time zones. */
    XM_TYPE_TIME,      /* `microseconds` since midnight. */
    XM_TYPE_DURATION,  /* `microseconds`. */
    XM_TYPE_TYPED      /* Only for writing: `text` as if typed, so that "=..." is a formula. */
} xm_type;

typedef struct {
    xm_type type;
    double number;
    int64_t microseconds; /* Read to the millisecond. */
    const char *text;     /* Terminated. When read, valid until the workbook is changed. */
} xm_cell;

/* Calculated values. `cells` has room for the whole range, row by row. */
XM_API bool xm_sheet_read(xm_sheet *sheet, xm_range range, xm_cell *cells, xm_error **error);
/* A date gets a date format if its cell has none. It stops at the first cell that is refused. */
XM_API bool xm_sheet_write(xm_sheet *sheet, xm_range range, const xm_cell *cells, xm_error **error);
/* Writes a row below the last that holds anything. Returns its number, or 0. */
XM_API int xm_sheet_append(xm_sheet *sheet, const xm_cell *cells, int count, xm_error **error);

/* Tables, through https://arrow.apache.org/docs/format/CStreamInterface.html */

struct ArrowArrayStream;
typedef struct xm_table xm_table; /* Typed columns. It does not depend on its workbook. */

/*
 * `where` is a range, or the name of one of the sheet's Excel tables. NULL means its Excel table if
 * it has just one, and otherwise all its cells. docs/c-api.md says how columns get their types.
 */
XM_API xm_table *xm_sheet_read_table(xm_sheet *sheet, const char *where, bool has_header,
                                     xm_error **error);
/* The cells that it holds, the header included; all 0 when there are none. */
XM_API xm_range xm_table_range(const xm_table *table);
/* May be called many times. The stream copies nothing, and outlives the table. */
XM_API bool xm_table_export(xm_table *table, struct ArrowArrayStream *stream, xm_error **error);
XM_API void xm_table_free(xm_table *table);

/* Reads and releases the stream, even on failure. Its text is never taken for a formula. */
XM_API bool xm_sheet_write_table(xm_sheet *sheet, int row, int column,
                                 struct ArrowArrayStream *stream, bool with_header,
                                 xm_error **error);

/* Streaming: a new workbook of plain values, whose rows are compressed as they come. */

typedef struct xm_writer xm_writer;

XM_API xm_writer *xm_writer_new(void);
/* Rows go to the sheet that was added last. Without one, they start "Sheet1". */
XM_API bool xm_writer_add_sheet(xm_writer *writer, const char *name, xm_error **error);
/* XM_TYPE_TYPED is refused. After any row has failed, the writer can only be freed. */
XM_API bool xm_writer_append(xm_writer *writer, const xm_cell *cells, int count, xm_error **error);
/* As xm_sheet_write_table. */
XM_API bool xm_writer_append_table(xm_writer *writer, struct ArrowArrayStream *stream,
                                   bool with_header, xm_error **error);
/* Writes the file in one step. After that, nothing can be added. */
XM_API bool xm_writer_save(xm_writer *writer, const char *path, xm_error **error);
XM_API void xm_writer_free(xm_writer *writer);

/* Pictures */

/*
 * A PNG of the range, or for NULL of all that the sheet shows. A `scale` of 0 suits the size. What
 * it leaves out, as for want of a font, comes to the watch in "notice" events.
 */
XM_API char *xm_sheet_draw(xm_sheet *sheet, const char *range, double scale, size_t *size,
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

/* For many calls in one folder: a file that has not changed is parsed only once. */
typedef struct xm_context xm_context;

XM_API xm_context *xm_context_new(const char *root, xm_error **error);
/* As xm_tool_call. */
XM_API char *xm_context_call(xm_context *context, const char *name, const char *arguments,
                             xm_error **error);
XM_API void xm_context_free(xm_context *context);

/* Jobs */

/*
 * Runs "fill", "fix", "make", "edit" or "ask" with a JSON object of the arguments in docs/c-api.md,
 * and returns its "done" event. A job that stores nothing fails. Events, questions and cancelling
 * go through the thread's watch.
 */
XM_API char *xm_job_run(const char *job, const char *arguments, xm_error **error);

/* The program that a model's shell commands run as `xlmason`. The default is the one on PATH. */
XM_API void xm_use_program(const char *path);

#ifdef __cplusplus
}
#endif

#endif
