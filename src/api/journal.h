/*
 * The way back from a list of operations that fails halfway. Copying the book before each list
 * would make a loop of them quadratic. So the journal keeps one earlier copy, and the changes since
 * then; after a failure it makes those changes again.
 */
#pragma once

#include "api/typed_cell.h"
#include "base/json.h"

typedef struct Journal Journal;

/* For a book that was just opened, and so costs next to nothing to copy. */
Journal *journal_new(Book *book);
void journal_free(Journal *journal);

/* These note a change that was made. */
void journal_note_cell(Journal *journal, const Sheet *sheet, Address at, const xm_cell *cell);
void journal_note_sheet(Journal *journal, const Sheet *sheet);
/* After a change that cannot be noted. The next list then starts with a copy. */
void journal_forget(Journal *journal);

/* Gives the effect of each operation. On failure, *book is another book, with the old content. */
json_t *journal_apply(Journal *journal, Book **book, json_t *operations, GError **error);
