/* The reading of one sentence, shared by limit_reading.c (numbers) and the other limit_*.c. */
#pragma once

#include "infer/limit.h"
#include "infer/sentence.h"

#define BOUNDS (CUE(MOST) | CUE(LEAST) | CUE(BELOW) | CUE(ABOVE) | CUE(EXACTLY))
#define UNITS (CUE(CHARACTERS) | CUE(DIGITS) | CUE(DECIMALS) | CUE(WORDS) | CUE(ITEMS))
#define NUMBER_TYPES (CUE(NUMBER) | CUE(WHOLE))
#define SIGNS (CUE(POSITIVE) | CUE(NONNEGATIVE))
#define ORDERS (CUE(MUST) | CUE(ENTER) | CUE(ONLY))
#define DOUBTS (CUE(ADVICE) | CUE(CONDITION) | CUE(EXAMPLE))
#define MARKS (CUE(PAUSE) | CUE(COLON))

/* Words between "not" and what it denies: "must not be longer than". */
enum { NEGATION = 3 };

typedef struct {
    LimitReader *reader;
    Sentence *sentence;
    const char *place;
    bool opens_help; /* Nothing but markers stands before it, so it is about the column itself. */
    bool denies_bounds;
    LimitKind last_unit; /* "min 5 characters, max 100" says it once. */
    /* What this sentence states, so that its two bounds are one limit. No quote means none. */
    StatedLimit found[LIMIT_KINDS];
} SentenceReading;

static inline Cues cues_at(const SentenceReading *reading, int index)
{
    return sentence_cues(reading->sentence, index);
}

/* The sentence's limit of that kind, begun if need be with a quote around the lexeme. */
StatedLimit *reading_state(SentenceReading *reading, LimitKind kind, int index);
/* Where both have a bound, the wider holds. */
void limit_widen(StatedLimit *limit, double least, double most);
/* Whether the lexeme is only advice, an example, or true under some condition. */
bool reading_doubts(const SentenceReading *reading, int index);
/* Whether a "not" stands shortly after the lexeme (step 1) or before it (-1). */
bool reading_denies(const SentenceReading *reading, int index, int step);

/* Each states the limit that begins at the lexeme, if one does. */
void reading_type(SentenceReading *reading, int index);
void reading_format(SentenceReading *reading, int index);
void reading_characters(SentenceReading *reading, int index);
void reading_comparison(SentenceReading *reading, int index);
