#pragma once

#include "book/sheet.h"
#include "package/compare.h"

/*
 * Whether a sheet surely reads as it does in another version of its workbook, told without loading
 * it: its part is the same, and the strings and styles that it uses were at most added to.
 */
bool sheet_is_unchanged(Sheet *before, Sheet *after);

/* Appends a Range for each stretch of a row where two loaded sheets differ in value or formula. */
void sheets_find_differences(const Sheet *a, const Sheet *b, GArray *ranges);
