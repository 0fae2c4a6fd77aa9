/* Which findings keep the store shut: all errors, and warnings until they are shown and accepted.
 */
#pragma once

#include "check/finding.h"

typedef struct {
    Findings *blockers;
    GPtrArray *lines; /* For the user: each accepted warning with its reason, and the notes. */
    json_t *accepted; /* The entries of `accept` that let something through. */
    const char *next; /* What to do about the blockers. */
} Ruling;

void ruling_clear(Ruling *ruling);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ruling, ruling_clear)

/*
 * `accept` lists {code, reason}. `shown` lists the fingerprints of the warnings that earlier
 * refusals showed, and gains those of this one. A warning that has changed since is a new one.
 */
Ruling acceptance_rule(const Findings *findings, const json_t *accept, GPtrArray *shown);
