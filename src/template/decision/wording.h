/* The words of a product's text: for searching a list, and for telling what the text supports. */
#pragma once

#include "base/error.h"

/* Folded. A script without spaces gives each pair of neighbouring characters. */
GPtrArray *wording_words(const char *text);

/* Whether the text has each of the quote's words and numbers. */
bool wording_holds(const char *text, const char *quote);
/* Whether it states the value: in those words, or in others that the vocabulary knows for it. */
bool wording_states(const char *text, const char *value);
/* Whether each number in `written` is one of the text's. */
bool wording_keeps_numbers(const char *text, const char *written);
