/* What a workbook holds, in a size that does not grow with its rows. */
#pragma once

#include "base/json.h"
#include "book/sheet.h"

/*
 * {"sheets": [{"name", "range", "blocks": [...], "tables": [...], ...}], "names": [...],
 * "tolerated"}. `only` names one sheet, or is NULL. Lists are cut to fit `characters`; 0 is a
 * person's fill.
 */
json_t *outline_book(Book *book, const char *only, int first_sheet, size_t characters,
                     GError **error);
/* The same as lines for people. */
char *outline_to_text(const json_t *outline);

/* A workbook; or a CSV or TSV, as one sheet in which plain numbers are numbers. */
Book *outline_open(const char *path, GError **error);
