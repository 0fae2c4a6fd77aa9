/* Copying a whole sheet, within its workbook or from another one. */
#pragma once

#include "book/name.h"
#include "book/sheet.h"

/* Refuses a sheet that only Excel can copy into this workbook. */
bool sheet_check_copyable(Sheet *original, const Book *destination, GError **error);
/* The sheet's own names, and those of the workbook that point into it. */
bool name_goes_with_sheet(const DefinedName *name, Sheet *sheet);
/* Fills a new, empty sheet of the same workbook. */
void sheet_duplicate(Sheet *copy, Sheet *original);
/* What lies beside the cells: the parts that the sheet links to, with ids and names of their own.
 */
void sheet_copy_parts(Sheet *copy, Sheet *original);

/* What becomes of formulas that read the other sheets of the workbook that a sheet comes from. */
typedef enum { OUTSIDE_REFUSED, OUTSIDE_VALUES, OUTSIDE_RELINKED } OutsideReads;

/* Adds a copy of another workbook's loaded sheet, which it may change, and says so in `effect`. */
Sheet *sheet_import(Book *book, const char *name, Sheet *original, OutsideReads outside,
                    GString *effect, GError **error);
