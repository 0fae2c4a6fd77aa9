/* Defined names. After changing them in the workbook's XML, call book_restructured. */
#pragma once

#include "book/sheet.h"

typedef struct {
    const char *name;
    const char *formula; /* In the file's form. Relative references are as seen from A1. */
    Sheet *scope;        /* NULL for the whole workbook. */
    bool hidden;
    XmlNode *xml; /* <definedName> */
} DefinedName;

/* A GArray of DefinedName. Like the next, it is borrowed until the workbook's XML changes. */
const GArray *book_names(Book *book);
/* The name as a formula on `sheet` sees it: the sheet's own, else the workbook's, else NULL. */
const DefinedName *book_find_name(Book *book, const Sheet *sheet, const char *name);

/* Adds or replaces the name, unchecked. `scope` is NULL for the workbook; `formula` has no "=". */
XmlNode *names_define(Book *book, Sheet *scope, const char *name, const char *formula);
/* Whether there was such a name in exactly this scope. */
bool names_remove(Book *book, Sheet *scope, const char *name);

/* A name that got another meaning, or lost it, is a changed input of the formulas that use it. */

bool book_was_redefined(Book *book, const char *name);

/* Whether the name is one plain range of this book. It does not load the sheet. */
bool name_range(Book *book, const DefinedName *name, Sheet **sheet, Range *range);
