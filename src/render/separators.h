/*
 * Excel shows numbers with the separators of its reader's computer. A picture or a PDF cannot know
 * its reader, so it takes those of a language: 1,234.5 or 1.234,5.
 */
#pragma once

#include "book/book.h"

typedef struct {
    char decimal[8], thousands[8]; /* Both empty for English's. */
} Separators;

/* Of a tag such as de-DE, which must be known; or for NULL, of the book's own language. */
bool separators_choose(Book *book, const char *tag, Separators *out, GError **error);

/* Rewrites a number as the format of this code showed it. `mark` is a byte of it to keep track of.
 */
void separators_apply(const Separators *separators, const char *code, GString *text, size_t *mark);
