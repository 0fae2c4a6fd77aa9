/* Operations on rows and columns as such: sizes, hiding and outlines. */
#pragma once

#include "edit/operation.h"

/* The last column up to `last` that has the same format as `first`. */
int columns_alike_until(Sheet *sheet, int first, int last);

void column_set_width(Sheet *sheet, int column, double width);
void row_set_height(Sheet *sheet, int row, double height);
