/* A saved plan, fitted to this job's template and sources. tools/interview/ fills by it. */
#pragma once

#include "source/records.h"
#include "template/mapping/plan.h"
#include "tools/tool.h"

/* A field that the plan reads and its source lacks. */
typedef struct {
    char *name;
    const char *source;
    GPtrArray *fields;  /* The source's that the plan does not know, the likeliest first, and */
    GPtrArray *samples; /* a few values of each. */
} GoneField;

typedef struct {
    GArray *steps;       /* FollowedStep */
    GArray *gone_fields; /* GoneField, of the steps that were opened. */

    json_t *known_fields; /* Private: for each step, the fields that each of its sources had. */
    GHashTable *renamed;  /* Likewise: the old names of the renamed fields that were met. */
} Replay;

/* Follows the job's plan, with its answers about renamed columns. It sets the context's `plan`. */
Replay *replay_new(ToolContext *context, Book *template, GError **error);
void replay_free(Replay *replay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Replay, replay_free)

static inline FollowedStep *replay_step(const Replay *replay, guint step)
{
    return &g_array_index(replay->steps, FollowedStep, step);
}

/* The step's main source. Its call learns the renamed fields, and those that are gone are noted. */
Records *replay_open_step(Replay *replay, ToolContext *context, guint step, GError **error);
/* Once all are opened: fails for an answer about a field that the plan does not miss. */
bool replay_check_renamed(const Replay *replay, const Job *job, GError **error);
/* Whether no column or field is gone unanswered. */
bool replay_is_whole(const Replay *replay);

/* A field or a column that may be one of the plan's under a new name. */
typedef struct {
    int place, score;
} NameGuess;

/* The same meaning counts most, then the same place, then the spelling. */
NameGuess name_guess(const char *old, const char *name, int place, bool is_same_place);
/* The likeliest first. */
int name_guess_compare(const void *a, const void *b);
