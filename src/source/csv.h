/* Delimited text, as people save it and as uploads want it back. */
#pragma once

#include "base/value/value.h"
#include "source/encoding.h"

typedef struct {
    char delimiter;                    /* 0 to have it detected. */
    char encoding[ENCODING_NAME_SIZE]; /* A name that iconv knows; empty to have it detected. */
    bool bom;                          /* These two are found by reading. */
    bool crlf;
    bool trim; /* Set to drop the spaces around cells that are not quoted. */
} CsvDialect;

/*
 * Gets each record, blank lines too (with no cells); `number` counts them from 1. A cell is text or
 * empty, and valid only in the call. Returning false stops, as a failure if *error is set.
 */
typedef bool (*CsvVisitor)(void *data, int number, const Value *cells, int count, GError **error);

/* Completes `dialect`, which may be zeroed, before the first visit. */
bool csv_scan(GBytes *file, CsvDialect *dialect, CsvVisitor visit, void *data, GError **error);

/* In decoded text: past the next line ending; and past a first line such as "sep=;". */
const char *csv_next_line(const char *at, const char *end);
const char *csv_first_record(const char *start, const char *end);

/* Exact, and quoted only where it must be. */
void csv_append_cell(GString *out, Value value, char delimiter);
/* UTF-8 text as a file in the dialect's encoding. A character that it lacks is an error. */
GBytes *csv_encode(const GString *text, const CsvDialect *dialect, GError **error);

/* Whether a spreadsheet would run this cell: "=1+1", "@SUM(A1)", but not "- 100% cotton" or "-5".
 */
bool csv_would_run(const char *text, size_t length);
