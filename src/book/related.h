/* The single parts that a workbook or one of its sheets links to. */
#pragma once

#include "book/book.h"

/* The root of the part that `from` links to with this kind of link; NULL if none can be read. */
XmlNode *related_root(Book *book, const char *from, const char *kind);

/* A sheet of Excel 4 macros, whose formulas we do not read. */
bool book_has_macro_sheet(Book *book);
/* That or a VBA project: either may define functions of its own. */
bool book_has_macros(Book *book);
