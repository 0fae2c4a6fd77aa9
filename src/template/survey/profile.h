/* What the rows of a template say, by the words that templates use about themselves. */
#pragma once

#include "infer/row.h"

/* Whether a word near the text's start has this meaning in vocabulary/LANGUAGE/templates.txt. */
bool template_says(const char *text, const char *meaning);
/* Whether at least half of the row's cells say how to fill their columns. */
bool row_is_guidance(Sheet *sheet, int row);

/* Whether at least half of them do that, or have a word of their column's label. */
bool row_is_about(Sheet *sheet, int row, int label_row);
/* Whether the row's first constant is text with one of the words. */
bool row_opens_with(Sheet *sheet, int row, const char *meaning);

/* A cell's text on one line, without outer spaces. */
char *cell_line(const Sheet *sheet, Address at);
