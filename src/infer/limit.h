/*
 * Limits that a text states in words: "Max length 80", "Masukkan 5 s/d 255 karakter". The words
 * are in the vocabulary's topic `limits`. A false limit refuses a good product, so advice, examples
 * and conditions state none, and of two that disagree the wider holds.
 */
#pragma once

#include "base/arena.h"
#include "base/value/value.h"

typedef enum {
    /* What the value is. */
    LIMIT_NUMBER,
    LIMIT_WHOLE,
    LIMIT_MONEY, /* An amount with its currency code: "9.00 USD". */
    LIMIT_URL,
    LIMIT_DATE,   /* As `pattern` shows: "dd/mm/yyyy". */
    LIMIT_CHOICE, /* One of the lines of `pattern`. */
    LIMIT_HTTPS,
    LIMIT_NO_SPACES,
    LIMIT_NO_MARKUP,
    LIMIT_NO_EMOJI,
    LIMIT_NO_SIGNS, /* None of the characters of `pattern`. */
    LIMIT_ALPHABET, /* Only those of `pattern`, in which ANY_LETTER and ANY_DIGIT may stand. */
    /* What lies from `least` to `most`. */
    LIMIT_VALUE,
    LIMIT_COMPARISON, /* The value less that of the column which `pattern` names. */
    LIMIT_LENGTH,
    LIMIT_BYTES,
    LIMIT_DIGITS, /* Before the decimal mark. */
    LIMIT_DECIMALS,
    LIMIT_WORDS,
    LIMIT_COUNT, /* Of the images or other items in one cell. */
    LIMIT_KINDS,
} LimitKind;

/* As the vocabulary's meanings `sign a`, `sign 0` and `sign s` have them. */
enum { ANY_LETTER = 'a', ANY_DIGIT = '0', ANY_SIGN = 's' };

typedef struct {
    LimitKind kind;
    double least, most; /* Both allowed. Infinite when not stated. */
    bool per_item;      /* It holds for each of several values in the cell. */
    bool takes_comma;   /* "0,5" will do: the help shows a comma, or only implies a number. */
    const char *pattern;
    int other_column;  /* Of a comparison, once a template has settled it. */
    const char *quote; /* The sentence that states it. */
    const char *place; /* Where that stands: "row 3". */
} StatedLimit;

/* What a column holds. It decides what a bare "max 80" counts. */
typedef enum {
    HOLDS_UNKNOWN,
    HOLDS_TEXT,
    HOLDS_CODE,
    HOLDS_AMOUNT,
    HOLDS_DISTANCE, /* Its "length" is the product's, and not that of the text. */
    HOLDS_STOCK,
    HOLDS_PRICE,
    HOLDS_IMAGES,
} Holding;

/* Gathers the limits of one column. */
typedef struct {
    Holding holds;
    const char *label;
    bool is_declared; /* The text is a rule and nothing else, so its words need no hint. */
    GArray *limits;   /* StatedLimit, in the order of LimitKind and at most one of each. */
    Arena *arena;     /* For their strings. */
} LimitReader;

/* Adds what the text states. False when some of its words were not understood. */
bool limits_read(LimitReader *reader, const char *text, const char *place);
/* Whether the text offers the number as a special value: "or -1 for unlimited". */
bool limits_offer_number(const char *text, double number);
/* NULL when there is none of that kind. */
const StatedLimit *limits_find(const GArray *limits, LimitKind kind);

/* `decimal` is the mark that numbers kept as text may have beside the point, or 0. */
bool limit_allows(const StatedLimit *limit, Value value, char decimal);
/* For a comparison, with the other column's value. Only two amounts can break it. */
bool limit_allows_beside(const StatedLimit *limit, Value value, Value other);
/* A number, or text that is plainly one. */
bool limit_number_of(Value value, char decimal, double *number);
/* The amount in "9.00 USD". */
bool limit_money_of(Value value, char decimal, double *amount);

/* One word that never changes: "length", "range". */
const char *limit_name(LimitKind kind);
/* "at most 80 characters", "a whole number". */
char *limit_describe(const StatedLimit *limit);
