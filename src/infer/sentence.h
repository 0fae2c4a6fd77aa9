/*
 * A template's help as sentences of lexemes, each a word, a phrase or a number with the cues that
 * it gives. vocabulary/en/limits.txt explains the cues.
 */
#pragma once

#include "base/error.h"

#include <stdint.h>

// clang-format off
#define VOCABULARY_CUES(X) \
    X(MOST) X(LEAST) X(BELOW) X(ABOVE) X(EXACTLY) X(FROM) X(TO) X(AND) X(OR) X(NOT) \
    X(MUST) X(ENTER) X(ONLY) X(FILLER) X(OTHER) X(ADVICE) X(CONDITION) X(EXAMPLE) X(EACH) \
    X(CHARACTERS) X(LENGTH) X(DIGITS) X(DECIMALS) X(WORDS) X(ITEMS) X(FOREIGN) X(VALUE) \
    X(NUMBER) X(WHOLE) X(POSITIVE) X(NONNEGATIVE) X(TEXT) X(URL) X(CURRENCY) X(CHOICES) X(SPACES) \
    X(YEAR) X(MONTH) X(DAY) X(REQUIRED) X(FIELD) X(YES) X(VARIANT) \
    X(BYTES) X(MARKUP) X(EMOJI) \
    X(RED) X(ORANGE) X(YELLOW) X(GREEN) X(BLUE) X(PURPLE) X(GREY) X(BOLD) X(BORDER) X(FONT)
// clang-format on

#define CUE_CONSTANT(name) CUE_##name,
typedef enum {
    VOCABULARY_CUES(CUE_CONSTANT) CUE_NUMERAL, /* In digits. */
    CUE_SPELLED,                               /* "two" */
    CUE_SIGN,                                  /* The name of some characters: "hyphens". */
    CUE_PAUSE,                                 /* A comma or a bracket. */
    CUE_COLON,
    CUE_COUNT,
} Cue;

typedef uint64_t Cues;
#define CUE(name) ((Cues)1 << CUE_##name)

typedef struct {
    Cues cues; /* CUE(OTHER) for a word that is not known. */
    double number;
    const char *signs; /* For CUE(SIGN), the characters that it names. */
    int start, end;    /* Bytes of the text. */
    bool taken;        /* For the reader: some number has this as its bound or unit. */
} Lexeme;

typedef struct {
    const char *text; /* The whole text. */
    Lexeme *lexemes;
    int count;
    Cues cues;       /* Of them all. */
    bool is_example; /* It goes on with the examples of the one before: "e.g. 10; 55-60". */
} Sentence;

typedef struct {
    GArray *sentences; /* Sentence; none is empty. */
    GArray *lexemes;
} Prose;

Prose prose_read(const char *text);
void prose_clear(Prose *prose);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Prose, prose_clear)

/* The cues of a lexeme; none outside the sentence. */
static inline Cues sentence_cues(const Sentence *sentence, int index)
{
    return index >= 0 && index < sentence->count ? sentence->lexemes[index].cues : 0;
}

/* The cues of the lexemes from `first` up to, but without, `end`. */
Cues sentence_cues_in(const Sentence *sentence, int first, int end);
/* The nearest lexeme after `index` (step 1) or before it (-1) that is more than `skipped`. */
int sentence_next(const Sentence *sentence, int index, int step, Cues skipped);
/* The sentence as written, on one line. A long one is cut to what stands around that lexeme. */
char *sentence_quote(const Sentence *sentence, int index);
