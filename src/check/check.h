/* The checks that apply to any workbook. */
#pragma once

#include "book/sheet.h"
#include "check/finding.h"

typedef struct {
    /*
     * When given, only findings that it does not have count, even if rows, columns or sheets have
     * moved or been renamed. Sheets that are as they were in it are neither loaded nor checked.
     */
    Book *original;
    /* A program has just written it, so what people do on purpose, as hiding text, is a slip. */
    bool strict;
    bool designed; /* It should follow the design system. */
    bool audit;    /* It is a model, to be reviewed strictly. */
    /* Our own writer put values into `original`, a form: its looks and drawings are not judged. */
    bool in_form;
} CheckOptions;

/*
 * Calculates the formulas that lack a value, so the books may change in memory. Cells with the same
 * fault are grouped: 50,000 bad cells make one finding. Fails only on unreadable input or a cancel.
 */
Findings *check_book(Book *book, CheckOptions options, GError **error);
