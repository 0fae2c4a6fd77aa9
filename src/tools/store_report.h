/* What the user is told when a result is stored. */
#pragma once

#include "check/diff/diff.h"
#include "tools/draft.h"

typedef struct {
    size_t bytes;
    Book *book;
    const json_t *arguments;      /* Of the store. */
    const Review *review;         /* For a fill, with */
    const DraftNotes *notes;      /* its notes, unless the draft has changed since. */
    const Diff *diff;             /* For an edit. */
    const GPtrArray *rulings;     /* Lines about accepted warnings, and notes. */
    const GPtrArray *conversions; /* The job's, or NULL. */
    const GPtrArray *remarks;     /* The job's own, or NULL. */
} StoredResult;

JobReport store_report(const StoredResult *result);
/* As many of its lines as fit in a tool's answer; the last ones are never left out. */
json_t *store_report_lines(const JobReport *report);
