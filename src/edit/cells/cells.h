/* Operations on what cells hold and how they look. */
#pragma once

#include "book/style.h"
#include "edit/operation.h"

/* Makes the change in every cell. Whole rows and columns take it without gaining cells. */
bool cells_restyle(Sheet *sheet, Range range, const StyleChange *change, GError **error);
/* Refuses what Excel would repair, and what would hide a value. */
bool cells_merge(Sheet *sheet, Range range, GError **error);

/* Appends one <r> of rich text. */
void cells_write_run(GString *runs, const Font *font, const char *text);

/* Row 0 when the range has no value or formula. */
Address cells_first_filled(const Sheet *sheet, Range range);
/* The header and data of the largest block that reaches into `interest`; empty for none. */
Range cells_table_within(Sheet *sheet, Range interest);
/* Whether they hold numbers, and no text. */
bool cells_hold_only_numbers(const Sheet *sheet, Range cells);
/* One cell stands for its whole block, and one row for itself and the data below it. */
Range cells_extend(Sheet *sheet, Range range);
/* Refuses a range that reaches into an array formula or a pivot table. */
bool cells_check_plain(Sheet *sheet, Range range, GError **error);

/* Moves the range's rows as a sort does. `order` has their indexes from 0, in their new order. */
bool cells_rearrange(Sheet *sheet, Range rows, const int *order, GError **error);
