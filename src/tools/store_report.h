/* What the user is told when a result is stored. */
#pragma once

#include "check/diff/diff.h"
#include "template/review/review.h"

typedef struct {
    const char *path;
    size_t bytes;
    Book *book;
    const json_t *arguments; /* Of the store. */
    const Review *review;    /* For a fill, with */
    const json_t *fills;     /* its notes, unless the draft has changed since. */
    const Diff *diff;        /* For an edit. */
    json_t *rulings;         /* Lines about accepted warnings, and notes. */
} StoredResult;

/*
 * {"path", "bytes", "sheets", "charts", "formulas", "checks", "lines"}. Formulas are counted in the
 * sheets that were read; checks are the validated cells, the expectations and the validator.
 */
json_t *store_report(const StoredResult *result);
/* As many of its lines as fit in a tool's answer; the last ones are never left out. */
json_t *store_report_lines(const json_t *report);
