/* Evaluates a sheet's validations. What does not depend on the row is evaluated once. */
#pragma once

#include "book/validation.h"
#include "template/choices.h"
#include "template/survey/survey.h"

typedef struct Rules Rules;

/* Valid while the sheet's XML stays as it is; its cells may change. */
Rules *rules_new(Sheet *sheet, int data_start_row);
void rules_free(Rules *rules);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rules, rules_free)

/*
 * The cell's validation, or NULL. Where a column's validations stop above the cell, the last of
 * them still says what the column wants. Quickest when each column is asked from the top down.
 */
const Validation *rules_at(Rules *rules, Address at);
/* The row where they stop, or 0 when the column's data has none. */
int rules_last_row(Rules *rules, int column);

/* Whether the list is the same whatever the row holds. */
bool rules_list_is_fixed(Rules *rules, const Validation *validation);
/* Whether a fixed list can be had without reading a large sheet. */
bool rules_list_is_small(Rules *rules, const Validation *validation);
/* The list at that cell, borrowed until the next call; or NULL, and why it cannot be had. */
const Choices *rules_choices(Rules *rules, const Validation *validation, Address at,
                             GError **error);

/* The same for whatever validation the cell has; NULL if that is no list. */
const Choices *rules_list_at(Rules *rules, Address at);
/* Its entries as someone would choose among them: as text, and without a "Choose one". */
GPtrArray *rules_entries_at(Rules *rules, const Survey *survey, Address at);

/* The columns that a dependent list's formula names in the cell's row: "A, C", or "the row". */
char *rules_list_inputs(const Validation *validation, Address at);

/* The most characters that a rule about lengths allows there; 0 for any other rule. */
int rules_longest(Rules *rules, const Validation *validation, Address at);

typedef enum { VERDICT_VALID, VERDICT_INVALID, VERDICT_UNCHECKED } Verdict;

typedef struct {
    Verdict verdict;
    Value offender;     /* The value, or the bad one of its parts; borrowed until the next call. */
    const char *reason; /* Why it is unchecked; borrowed likewise. */
} Judgement;

/* Judges the value that the cell holds. `separator` parts several list entries, or is NULL. */
Judgement rules_judge(Rules *rules, const Validation *validation, Address at, Value value,
                      const char *separator);
