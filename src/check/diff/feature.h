/* What a workbook has besides its cells, in one shape: for the outline, and for the diff. */
#pragma once

#include "book/sheet.h"

typedef struct {
    const char *kind; /* "table", "validation", "chart", "merge", "name" and so on. */
    Range cells;      /* Those that it covers, or its corner; empty when it has no place. */
    char *name;       /* "" when it has none. */
    char *text;       /* For people, with its place: "B2:B9 list: Red, Green". */
    char *formulas;   /* All that it refers to, as one text that formula_rewrite can follow. */
    guint digest;     /* Of all else about it. */
} Feature;

/* A GArray of Feature, kind by kind. Load or peek the sheet first. */
GArray *sheet_features(Sheet *sheet);
/* The defined names, and the workbook's settings. */
GArray *book_features(Book *book);
