/*
 * The column that a name means. The closest spelling wins: the same, then letter case aside, then
 * also spaces, accents and punctuation aside. Columns that are equally close tie, and a tie is
 * never settled by their order.
 */
#pragma once

#include "base/error.h"
#include "book/sheet.h"

typedef struct ColumnNames ColumnNames;

ColumnNames *column_names_new(void);
/* The headers that a row of the sheet has above these cells. */
ColumnNames *column_names_in_row(const Sheet *sheet, int row, Range cells);
void column_names_free(ColumnNames *names);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ColumnNames, column_names_free)

/* A column may have several names. Of two that are equally close, a `preferred` one wins. */
void column_names_add(ColumnNames *names, int column, const char *name, bool preferred);

/* The columns, as ints in the order added: none, the one meant, or those that tie. */
GArray *column_names_find(ColumnNames *names, const char *wanted);
/* All that fit in any spelling, for telling "Image" from a second "image" by their order. */
GArray *column_names_alike(ColumnNames *names, const char *wanted);
/* For a sheet's columns: the one meant, 0 for none, or -1 with an error that names the tie. */
int column_names_choose(ColumnNames *names, const char *wanted, GError **error);
