/* The entries of a dropdown list, found by value with case and outer spaces aside. */
#pragma once

#include "calc/calc.h"

typedef struct {
    GArray *entries;   /* Value, in the list's order, without blanks and errors. */
    GHashTable *index; /* Private, like the rest. */
    struct ChoiceKey *keys;
    GHashTable *twins; /* By exact text: entries like an earlier one, as "MW" is like "mW". */
    GStringChunk *texts;
} Choices;

Choices *choices_from_texts(char *const *texts);
/* Text in cells is borrowed from the book; other text is copied. */
Choices *choices_from_outcome(const Outcome *outcome);
void choices_free(Choices *choices);

/* The entry as the list has it, or NULL. The number 10 and the text "10" find each other. */
const Value *choices_find(const Choices *choices, Value value);

/* Up to `count` entries that resemble the text, or else the first ones: "'Red', 'Rose'". */
char *choices_nearest(const Choices *choices, const char *text, int count);
/* The same, as pointers to the list's own Values. */
GPtrArray *choices_nearest_entries(const Choices *choices, const char *text, int count);
