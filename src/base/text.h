/* Helpers for UTF-8 text that users wrote. */
#pragma once

#include "base/error.h"

#define DIGITS "0123456789"

/* As Excel compares names and text. */
bool text_equal_nocase(const char *a, const char *b);
/* A table whose keys, which it borrows, are compared like that. */
GHashTable *text_table_nocase(void);
/* Case-folded and without outer spaces, as a typed value is looked up. */
char *text_lookup_key(const char *text);

/* Lower case, without accents, spaces or punctuation: "Größe (cm)" gives "grossecm". */
char *text_match_key(const char *text);

/* What someone searches for, as the match key of each word. */
char **text_search_words(const char *terms, const char *separators);
/* How many of those a text's match key holds. */
unsigned text_count_found(const char *key, char *const *words);

/* The length as Excel counts it. */
size_t text_utf16_length(const char *text, size_t length);

/* At most `characters` long, ending in "…" when it was cut. */
char *text_shorten(const char *text, size_t characters);
/* The same on one line, for a message or a table. */
char *text_excerpt(const char *text, size_t characters);

/*
 * The bytes of the text's longest start that has at most so many characters, as Excel counts them,
 * and that ends with a whole word unless that would lose more than half.
 */
size_t text_fitting_words(const char *text, size_t characters);

/* Edits between two texts, letter case aside. */
int text_distance(const char *a, const char *b);

/* The candidate that `wanted` most likely meant, or NULL when none is near. */
const char *text_nearest(const char *wanted, const char *const *candidates, size_t count);

/* Fails with: no WHAT named 'x'; did you mean 'y'? Choose from: a, b, c. */
bool fail_unknown(GError **error, const char *what, const char *wanted,
                  const char *const *candidates, size_t count);

/* Appends text with its control characters, bar newline and tab, made harmless for a terminal. */
void text_append_printable(GString *out, const char *text);

/* Takes eight bytes at a step, where g_str_hash takes one: descriptions are long. */
uint32_t text_hash(const char *text, size_t length);
/* The same as a GHashFunc. */
guint text_hash_string(const void *text);
