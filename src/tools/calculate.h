/* Formulas about a whole workbook, which stand in no cell of it. */
#pragma once

#include "calc/calc.h"

/* Where there are several sheets, a reference that names none is refused rather than guessed at. */
Expression *calculate_compile(Book *book, const char *formula, GError **error);
