/* What the questions about a draft's blockers share. */
#pragma once

#include "template/rules.h"
#include "tools/draft.h"
#include "tools/interview/state.h"

enum { SAMPLE_CHARACTERS = 60 };

typedef struct {
    const Interview *interview;
    const FreshDraft *fresh;
    const ReviewedSheet *reviewed;
    Rules *rules; /* Of the draft, where a dependent list has its inputs. */
    GPtrArray *open;
    Findings *set_aside; /* The blockers whose products go to the to-do workbook. Borrowed. */
} Asker;

/* The cells of one blocker. */
typedef struct {
    const Finding *finding;
    int column;
    GArray *cells; /* Address */
    guint empty;
} Blocked;

/* The feed of a column whose values come from a source; else NULL. */
const Feed *interview_field_feed(const Interview *interview, int column);
/* Whether an answer sends the products with this fault or value to the to-do workbook. */
bool interview_sets_aside(const Interview *interview, int column, const char *subject);
bool asker_can_set_aside(const Asker *asker, const Blocked *blocked);

/* Offers to set the products aside, and under the label `accepting` to let the warning through. */
void asker_offer_ways_out(const Asker *asker, FillQuestion *question, const Blocked *blocked,
                          const char *accepting);

/* One question for each value. False if there is none. */
bool ask_about_values(const Asker *asker, const Blocked *blocked, const Feed *feed);
/* For a blocker in a sheet after the first. */
void ask_about_further_sheet(const Asker *asker, const Finding *finding);
