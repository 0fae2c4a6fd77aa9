/* What the cells of one row look like, as counts: the raw evidence for finding a header band. */
#pragma once

#include "book/sheet.h"

typedef struct {
    int filled; /* Constants that are more than spaces. The counts below are among these. */
    int distinct;
    int numbers;    /* Also text that reads as one. */
    int tokens;     /* One word with a digit, or a link: an ID, a date, a picture. */
    int names;      /* One word without capitals, or as in the next. */
    int coded;      /* "item_name", "itemName", "item.size.unit". */
    int sentences;  /* Five words or more. */
    int emphasised; /* Bold, or on a coloured fill. */
    int tinted;     /* Those, and the ones in italics or a colour. */
    int asides;     /* Mere signs, or all in brackets: "*", "(kg)". */
    int counted;    /* The nth constant is the number n. */
    int formulas;
    unsigned content, look; /* Equal for rows with the same constants, or the same styles. */
    bool hidden;
} RowProfile;

RowProfile row_profile(Sheet *sheet, int row);
/* Whether a word near the text's start has this meaning in vocabulary/LANGUAGE/templates.txt. */
bool template_says(const char *text, const char *meaning);
/* Whether at least half of the row's cells say how to fill their columns. */
bool row_is_guidance(Sheet *sheet, int row);

/* Whether at least half of them do that, or have a word of their column's label. */
bool row_is_about(Sheet *sheet, int row, int label_row);
/* Whether the row's first constant is text with one of the words. */
bool row_opens_with(Sheet *sheet, int row, const char *meaning);

/* A cell's constant; nothing for a formula, or for text that is only spaces. */
Value cell_constant(const Sheet *sheet, const Cell *cell);
/* A cell's text on one line, without outer spaces. */
char *cell_line(const Sheet *sheet, Address at);
