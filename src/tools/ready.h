/* Parts a fill into the products that pass and a to-do workbook with the others. */
#pragma once

#include "tools/draft.h"

/* Whether the blocker lies in some products, and would go if they did. */
bool ready_can_hold_back(const FreshDraft *fresh, const Finding *blocker);

/* Counts the rows that pass if those with these blockers are held back, with their families. */
void ready_count(const FreshDraft *fresh, const Findings *blockers, int *ready, int *held);

/* The same for each place in DraftNotes.placed. NULL for a draft that cannot be parted. */
bool *ready_held_rows(const FreshDraft *fresh, const Findings *blockers);

typedef struct {
    char *draft;     /* In the root: the products that pass. NULL when none does. */
    GBytes *todo;    /* NULL without blockers. */
    char *todo_path; /* An unused name beside the job's result. */
    int ready_rows, held_rows;
    int unchanged_rows; /* They pass, and are in neither file. */
    FreshDraft *whole;
    GHashTable *left_out; /* The set of its rows that `draft` lacks. */
    char *faults;         /* Where most lie: "C (Title) in 9 row(s), D (Price) in 2". */
} ReadySplit;

void ready_split_clear(ReadySplit *split);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ReadySplit, ready_split_clear)

/*
 * Splits the context's fresh draft, whose place the new one takes. Every blocker must suit it. With
 * a set of `changed` rows, only those and their families are ready.
 */
bool ready_split(ToolContext *context, const Findings *blockers, GHashTable *changed,
                 ReadySplit *split, GError **error);
/* For a split without a draft: writes any to-do workbook, and fails with the reason. */
bool ready_refuse_empty(const ReadySplit *split, const char *advice, GError **error);
