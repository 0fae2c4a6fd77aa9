/* What Excel allows in the formulas of validations and conditional formats ([MS-XLSX] 2.2.2). */
#pragma once

#include "book/book.h"

/* What the formula holds that no rule may, with the way round it; NULL when it is sound. */
const char *rule_formula_problem(Book *book, const char *text);
