/* Leave for a warning to stand. It covers one column and one cause, and no other. */
#pragma once

#include "template/review/review.h"

/* Causes of warnings about what is not as in a plan's last run. Their acceptance does not last. */
#define CAUSE_OTHER_UNIT "other_unit"
#define CAUSE_OTHER_CURRENCY "other_currency"
#define CAUSE_EMPTIED "emptied"

/* Whether such a warning compares one run with the one before, so that the next is another case. */
bool warning_is_about_one_run(FindingCode code, const char *cause);

enum { ANY_COLUMN = -1 };

/*
 * What it leaves open must be plain from the warnings: one that names only a code covers nothing
 * when that code was met in two columns.
 */
typedef struct {
    FindingCode code;
    const char *sheet; /* NULL leaves it open, like the cause. */
    int column;        /* 0 for a warning that is about no one column; or ANY_COLUMN. */
    const char *cause;
    const char *reason;
    bool is_wide; /* It covers all that it fits. Outside a fill, and from a plan without causes. */
    bool once_shown; /* A model's: it holds only for what a refusal has shown. */
    /* In a plan it reaches only as far as what it was given for. With neither, it has no bound. */
    json_t *values; /* The list of the values at fault, or NULL. */
    double share;   /* Of the rows, or 0. */
} Acceptance;

/* A GArray of Acceptance that owns their texts. */
GArray *acceptances_new(void);
void acceptances_add(GArray *acceptances, Acceptance acceptance);

/* The one that covers just this warning. It borrows the texts. */
Acceptance acceptance_of(const Finding *finding, const char *reason);
bool acceptance_fits(const Acceptance *acceptance, const Finding *finding);
/* Whether it is about required cells that are empty. */
bool finding_is_gap(const Finding *finding);
/* Whether the two are covered by the same acceptance. */
bool finding_is_like(const Finding *a, const Finding *b);
/* Whether the warnings that it fits have more than one column or cause. */
bool acceptance_is_ambiguous(const Acceptance *acceptance, const Findings *findings);

/* Whether the value is one of those that it was given for. */
bool acceptance_names_value(const Acceptance *acceptance, const char *value);
/* Whether a warning that it fits has other values, or many more rows, than it was given for. */
bool acceptance_is_outgrown(const Acceptance *acceptance, const Findings *findings,
                            const Review *review);
/* Adds to a plan's acceptances one that was given now, bounded by these findings. */
void acceptances_keep(GArray *planned, const Acceptance *given, const Findings *findings,
                      const Review *review);

/* As an entry of a plan's "accept", and back. */
json_t *acceptance_to_json(const Acceptance *acceptance);
void acceptances_read(GArray *acceptances, const json_t *entry, const char *sheet);

/* The code of this name. */
bool acceptance_code(const char *name, FindingCode *code, GError **error);
