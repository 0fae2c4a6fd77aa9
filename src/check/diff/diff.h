/*
 * What differs between two workbooks, summarised by range. Rows and columns are aligned first, so
 * an inserted row is one change, and formulas that only followed it are none.
 */
#pragma once

#include "base/json.h"
#include "book/sheet.h"

typedef enum {
    CHANGE_STRUCTURE, /* Sheets, rows, columns, names, merges, tables, rules, charts, parts. */
    CHANGE_ADDED,     /* Empty cells got a value or a formula. */
    CHANGE_VALUE,     /* A constant became another. */
    CHANGE_FORMULA,   /* A formula became another or a constant, or a constant a formula. */
    CHANGE_CLEARED,   /* Cells lost their content. */
    CHANGE_FORMAT,
    CHANGE_RESULT, /* The same formula gives another value: an effect, not an edit. */
} ChangeKind;

typedef struct {
    ChangeKind kind;
    char *sheet;         /* Its name afterwards, if it still exists; NULL for the whole workbook. */
    Range cells;         /* As addressed afterwards; empty when the change has no place. */
    size_t count;        /* The cells that changed; 0 for structure. */
    char *message;       /* Without the place: "added =B2*C2, giving 12, 30, 8…". */
    const char *feature; /* The kind of check/diff/feature.h that it is about, or NULL. */
} Change;

typedef struct {
    GArray *changes;  /* Change, sheet by sheet. Empty when nothing differs. */
    GPtrArray *pairs; /* Private: how the sheets and their lines correspond. */
} Diff;

/* Compares values as they stand, so recalculate first. Loads only the sheets that differ. */
Diff *diff_books(Book *before, Book *after, GError **error);
/* The same without aligning: each cell is compared with the one at its own address. */
Diff *diff_books_in_place(Book *before, Book *after, GError **error);
void diff_free(Diff *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Diff, diff_free)

/* In each of these, the changes past `characters` (0 for no limit) are only counted. */

/* {"changes": [{"kind", "sheet", "range", "cells", "message"}, ...], "omitted": N} */
json_t *diff_to_json(const Diff *diff, size_t characters);
/* A JSON list of short lines: "Sales!E2:E40: added =C2*D2, giving 12, 30, 8…". */
json_t *diff_to_lines(const Diff *diff, size_t characters);
/* The same lines as text; "" when nothing differs. */
char *diff_to_text(const Diff *diff, size_t characters);
