/* A sheet, or part of one, as a PNG. */
#pragma once

#include "book/sheet.h"

typedef struct {
    Range range;        /* Empty for all that the sheet shows: cells, charts and images. */
    double scale;       /* Pixels for each of Excel's at 100%; 0 chooses one that suits the size. */
    bool no_headings;   /* Leaves out the row numbers and column letters. */
    int longest_side;   /* Pixels, to which the scale gives way; 0 for our own limit. */
    const char *locale; /* Whose separators numbers show; NULL for the workbook's language. */
} PictureOptions;

typedef struct {
    GBytes *png;
    int width, height;
    Range range;      /* What it shows; empty for a chart sheet. */
    GPtrArray *notes; /* Sentences about what was left out, and how to see it. */
} Picture;

/* As book_choose_sheet, but a chart sheet may be named too. */
Sheet *picture_choose_sheet(Book *book, const char *name, GError **error);

/* Calculates the formulas that lack a value. A sheet too large for one picture is cut short. */
bool picture_draw(Sheet *sheet, PictureOptions options, Picture *picture, GError **error);
/* A PNG that fits within `longest_side` pixels: the same one, if it does. NULL when it is
 * unreadable. */
GBytes *picture_shrink(GBytes *png, int longest_side);
void picture_clear(Picture *picture);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Picture, picture_clear)
