/* A name as the set of its words' meanings. For meaning.c and naming.c. */
#pragma once

#include "infer/meaning.h"

/* A name with more is a sentence. */
enum { MOST_WORDS = 24 };

/* Interned strings, each once. */
typedef struct {
    const char *items[MOST_WORDS];
    int count;
} WordSet;

bool word_set_has(const WordSet *set, const char *word);
void word_set_add(WordSet *set, const char *word);
/* Whether it was there. */
bool word_set_remove(WordSet *set, const char *word);

typedef struct {
    WordSet known;   /* Meanings, as the vocabulary names them. */
    WordSet unknown; /* The other words, folded. */
    WordSet units;
    int ordinal;
    char letter; /* The first that stands alone, as in "Box W (cm)"; or 0. */
} NameWords;

/* Adds the text's words. Of the ways to read it, takes the one that explains most of it. */
void name_words_read(NameWords *words, const char *text, const char *language);
void name_words_add(NameWords *words, const NameWords *more);

Meaning meaning_of_words(NameWords words);
