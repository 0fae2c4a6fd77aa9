/*
 * From rows as they were exported to the records that they stand for. Each step goes by a file's
 * shape and by the meaning of its names, says in a note what it did, and is skipped when the
 * settings ask for the rows as they are.
 */
#pragma once

#include "source/records.h"

/* Takes off what protects a value from spreadsheets ('0012, ="0012"), and float noise. */
void shape_remove_guards(Records *records);

/* `merges` is a GArray of Range, or NULL. This one comes before the header is looked for. */
void shape_drop_footnotes(Records *records, const GArray *merges);
/* So does this one: "Price" merged above "net" and "gross" gives "Price net" and "Price gross". */
void shape_join_header_rows(Records *records, const GArray *merges);
/* Gives each row the value of its merged cells, and turns headings into the field "section". */
void shape_spread_layout(Records *records, const GArray *merges);

/* Numbers the families, completes their variants, and drops parent rows and image rows. */
void shape_find_families(Records *records);
