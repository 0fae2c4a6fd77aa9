/* A template's columns as a model is shown them. */
#pragma once

#include "base/json.h"
#include "template/survey/survey.h"

typedef struct Describer Describer;

Describer *describer_new(const Survey *survey, GError **error);
void describer_free(Describer *describer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Describer, describer_free)

/* Only what the column has. Long texts are cut to `characters`. */
json_t *describe_column(Describer *describer, int column, size_t characters);
/* The columns, as ints, in the order of their interest: required, visible, hidden. */
GArray *describe_order(Describer *describer);
/* Whether the texts are the same, but for numbers that may be higher by one in the second. */
bool describe_counts_on(const char *first, const char *second);
/* Whether a described column only carries on the series of the one before it: "Image 3". */
bool describe_continues(const json_t *previous, const json_t *next);
/* The style of most labels, which describe_column leaves unsaid. */
const char *describe_usual_header(const Describer *describer);
/* The columns that seem required, grouped by the evidence: {"row 4 says 'Mandatory'": "A, C"}. */
json_t *describe_required(const Describer *describer);
