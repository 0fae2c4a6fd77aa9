/* Styles from another workbook. */
#pragma once

#include "book/book.h"

/* The index in `book` of a style that looks like that one of `other`; -1 past MAX_CELL_STYLES. */
int book_import_style(Book *book, Book *other, int style, GError **error);
