/* One figure of an answer: a formula that the engine calculates, and shows in a number format. */
#pragma once

#include "base/json.h"
#include "book/book.h"

/*
 * {"text", "formula", "value"}. `format` may be NULL. Refuses what gives an error or an array, and
 * a number that does not come from the workbook.
 */
json_t *figure_calculate(Book *book, const char *formula, const char *format, GError **error);

/* Whether it only names a cell. */
bool figure_is_one_cell(const char *formula);
