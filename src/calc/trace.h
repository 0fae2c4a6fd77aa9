/* What a cell's formula reads, and which formulas read a cell. Each gives a GArray of Area. */
#pragma once

#include "calc/operand.h"

/* Through names and tables too; not what INDIRECT and OFFSET reach. Empty without a formula. */
GArray *calc_precedents(Sheet *sheet, Address at, GError **error);
/* The formula cells, on any sheet, that read the range directly. */
GArray *calc_dependents(Sheet *sheet, Range range, GError **error);

/* Calculates afresh the formulas in these Areas of loaded sheets, and all that depends on those. */
bool calc_afresh(Book *book, const GArray *areas, GError **error);
