/* The design system's basic styles and strokes, for the files that paint a sheet's blocks. */
#pragma once

#include "spec/blueprint.h"

#define HEADER_HEIGHT 22
#define ROW_HEIGHT 18

/* Every designed cell starts from this. */
Style paint_plain(const Blueprint *blueprint);
Style paint_toned(const Blueprint *blueprint, Tone tone);
Style paint_small(const Blueprint *blueprint);
/* For right-aligned neighbours, which LibreOffice would otherwise draw without their indent. */
Style paint_set_apart(Style style, int position);

bool paint(Blueprint *blueprint, Sheet *sheet, Range range, Style style, GError **error);
/* Also writes the text, and merges the cells. */
bool paint_label(Blueprint *blueprint, Sheet *sheet, Range range, const char *text, Style style,
                 GError **error);
bool paint_heading(Blueprint *blueprint, SpecSheet *page, int row, const char *text,
                   GError **error);

/* Heights are those of an 11-point theme. */
void paint_height(const Blueprint *blueprint, Sheet *sheet, int row, double height);
/* More where the row's text needs it. */
void paint_fit_height(const Blueprint *blueprint, Sheet *sheet, int row, double least);

/* finish.c: a conditional format. The formula is Excel's, written for the first cell. */
bool paint_when(Blueprint *blueprint, SpecSheet *page, Range cells, const char *formula, Tone tone,
                GError **error);

static inline Range row_cells(int row, int left, int right)
{
    return (Range){row, left, row, right};
}
