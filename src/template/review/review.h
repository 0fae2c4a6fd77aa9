/*
 * Checks a filled sheet against its template. It compares the two books themselves, so a draft made
 * in any way meets the same checks; what a fill declared only adds to them.
 */
#pragma once

#include "check/finding.h"
#include "template/review/declaration.h"

typedef struct {
    const GPtrArray *fills; /* A FillDeclaration for each fill of the draft; may be empty. */
    UserChoices user;
    bool as_text;    /* The result is CSV or TSV. */
    bool calculated; /* The draft's formulas are known to have their current results. */
} ReviewOptions;

typedef struct {
    Sheet *sheet; /* The draft's. */
    int data_start_row;
    int rows;             /* That were written. */
    int first_row;        /* Of those. */
    int last_row;         /* Of those and the earlier products. */
    size_t cells, judged; /* Written, and of those checked against a validation. */
} ReviewedSheet;

typedef struct {
    Findings *findings;
    GArray *sheets; /* ReviewedSheet */
} Review;

/* For a draft that template/fill.h made of this template: looks at the declared sheets. */
Review *review_fills(Book *template, Book *draft, ReviewOptions options, GError **error);
/* For any draft: looks at every sheet that differs, and for damage to all else. */
Review *review_draft(Book *template, Book *draft, ReviewOptions options, GError **error);
/* Adjusts the findings of check/check.h about the draft to what a fill does on purpose. */
void review_temper(const Review *review, Findings *general);
void review_free(Review *review);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Review, review_free)
