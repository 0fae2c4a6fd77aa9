/* The plan that a fill leaves. It is made from the whole draft, and written once that is stored. */
#pragma once

#include "tools/comparison.h"

typedef struct {
    json_t *plan;     /* NULL when none is written. */
    GPtrArray *lines; /* For the report. */
} NextPlan;

typedef struct {
    const FreshDraft *draft;
    const json_t *calls; /* NULL when the draft has changed since its fills. */
    const Findings *findings;
    const GArray *accepted; /* An exact Acceptance for each warning that was let through. */
} PassedDraft;

bool next_plan_make(ToolContext *context, PassedDraft passed, NextPlan *next, GError **error);
/* The last two are as comparison_record takes them. A failure becomes one of its lines. */
void next_plan_write(ToolContext *context, NextPlan *next, const Comparison *comparison,
                     GHashTable *left_out);
void next_plan_clear(NextPlan *next);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NextPlan, next_plan_clear)

/* Before a first fill: refuses to save its plan over one whose mends it would forget. */
bool next_plan_check_place(const Job *job, GError **error);
