/* The protection of a sheet's cells, and of a workbook's list of sheets. A password may be "". */
#pragma once

#include "book/sheet.h"

bool sheet_is_protected(const Sheet *sheet);
void sheet_protect(Sheet *sheet, const char *password);
/* Lets users do one thing in a protected sheet, by the file's name for it: "sort", "formatCells".
 */
void sheet_allow(Sheet *sheet, const char *action);

bool book_is_protected(const Book *book);
void book_protect(Book *book, const char *password);

/* False when there was nothing to remove. */
bool sheet_unprotect(Sheet *sheet);
bool book_unprotect(Book *book);
