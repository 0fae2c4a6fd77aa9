/* A draft beside the last run of its plan. */
#pragma once

#include "template/catalogue.h"
#include "tools/draft.h"

typedef struct Comparison Comparison;

/*
 * Sets the draft's `comparison`, and adds to its review what only a plan can tell: prices that
 * jumped, a catalogue that halved, and the cells that are new or undecided. `notes` are those of
 * its fills. A draft that is only a part of the catalogue is not compared.
 */
bool comparison_make(const ToolContext *context, FreshDraft *draft, const DraftNotes *notes,
                     bool is_part, GError **error);
void comparison_free(Comparison *comparison);

/* The rows of the first sheet whose products are new or changed, as a set. */
GHashTable *comparison_changed_rows(const Comparison *comparison);
/* Those of the first sheet, whole; NULL without a last run, or a column to tell products apart. */
const CatalogueChanges *comparison_changes(const Comparison *comparison);
void comparison_report(const Comparison *comparison, GPtrArray *lines);
/* A list with catalogue_changes_to_json for each sheet; NULL without a last run. */
json_t *comparison_to_json(const Comparison *comparison);
/* Enters the run in the plan. `left_out` is the set of the rows that were not stored, or NULL. */
void comparison_record(const Comparison *comparison, GHashTable *left_out, json_t *plan);
