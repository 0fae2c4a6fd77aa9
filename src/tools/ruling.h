/* Which findings keep the store shut: all errors, and warnings until they are accepted. */
#pragma once

#include "template/acceptance.h"

typedef struct {
    Findings *blockers;
    bool all_were_shown; /* An earlier refusal showed each of them, or at least counted it. */
    guint shown_before;  /* The length that `shown` had. */
    GPtrArray *lines;    /* For the user: each accepted warning with its reason, and the notes. */
    GArray *accepted;    /* An exact Acceptance for each warning that was let through. */
    const char *next;    /* What a model can do about the blockers. */
} Ruling;

void ruling_clear(Ruling *ruling);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ruling, ruling_clear)

/* Adds the entries of a call's `accept`. Outside a fill, one covers all that was shown of its code.
 */
bool acceptances_from_call(GArray *acceptances, const json_t *entries, bool is_fill,
                           const Findings *findings, GError **error);

/* Adds a plan's, unless its warnings have outgrown it: they then say so. `review` may be NULL. */
void acceptances_add_granted(GArray *acceptances, const Acceptance *granted, Findings *findings,
                             const Review *review);

/*
 * `shown` lists the fingerprints of the findings that earlier refusals showed, and gains those of
 * this one. A finding that has changed since is a new one.
 */
Ruling ruling_make(const Findings *findings, const GArray *acceptances, GPtrArray *shown);
/* A refusal that was cut short has not shown the blockers that its `entries` only count. */
void ruling_unshow_omitted(const Ruling *ruling, const json_t *entries, GPtrArray *shown);
