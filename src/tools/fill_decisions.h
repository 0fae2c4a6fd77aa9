/* The part of a fill that decides for each product, and what is left open for its caller. */
#pragma once

#include "template/decision/decision.h"
#include "tools/fill_account.h"

/* What a context keeps about decisions from one draft to the next. */
typedef struct Deciding {
    Decider decider;
    bool has_small_model;
    json_t *memory;     /* A model's answers, so that a second draft costs nothing. */
    GPtrArray *columns; /* The ColumnDecisions of the last draft. */
} Deciding;

Deciding *deciding_new(void);
void deciding_free(Deciding *deciding);

/* Makes the rows of call->mapped. `answers` are the user's, or NULL. */
bool fill_decisions_apply(FillCall *call, const GArray *answers, GError **error);

/* Adds "questions" to the tool's answer, if any decision is open. */
void fill_decisions_describe(const FillCall *call, json_t *result);

/* The entries to offer someone for a decision: all of a short list, else the likeliest. */
GPtrArray *decision_offers(const Decision *decision, guint most);
