/* What is made of a catalogue's changes: warnings for the gate, lines for the report, and JSON. */
#pragma once

#include "template/catalogue.h"

/* Adds a warning for prices that moved tenfold, and for a catalogue that has halved. */
void catalogue_warn(const CatalogueChanges *changes, Review *review, ReviewedSheet *sheet);
/* `sheet` is named in the lines, unless it is NULL. */
void catalogue_report(const CatalogueChanges *changes, const char *sheet, GPtrArray *lines);
/* docs/weekly.md has the format. */
json_t *catalogue_changes_to_json(const CatalogueChanges *changes, const char *sheet);
/* Whether an amount has moved about tenfold or more. */
bool price_has_jumped(const char *before, const char *after);
