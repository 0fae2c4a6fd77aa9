/* Raw help for moving cells. Keeping formulas, and all that refers to cells, right is the caller's.
 */
#pragma once

#include "book/sheet.h"
#include "formula/move.h"

/* Gives a new sheet a copy of the XML around the cells of `from`, which may be of another book. */
void sheet_copy_frame(Sheet *to, const Sheet *from);
/* Gives `to` its own copy of the record that a Cell of `from` has as its `detail`; 0 gives 0. */
unsigned sheet_copy_detail(Sheet *to, const Sheet *from, unsigned detail);
/*
 * Call after changing a shared formula's `origin` or `text`, or putting it in another cell. It is
 * then saved in full in each cell, unless `in_order`: its origin is still the first of them.
 */
void formula_reshare(Formula *formula, Address at, bool in_order);

/*
 * Row `first + i`, up to `last`, goes to row `targets[i]` with its format, or is deleted for 0.
 * Each target lies among those rows.
 */
void sheet_arrange_rows(Sheet *sheet, int first, int last, const int *targets);

/* A new record for cells to share, with the formula as seen from `origin`. */
unsigned sheet_add_shared_detail(Sheet *sheet, const char *text, Address origin);
/* Makes each of the sheet's `changes` also cover where its cells go. */
void sheet_follow_changes(Sheet *sheet, const Move *move);
