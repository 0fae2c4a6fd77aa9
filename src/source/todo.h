/*
 * A to-do workbook is a copy of a template with the products that were held back. It is read back
 * cell for cell: an empty cell there is a gap, and inherits nothing from the row above.
 */
#pragma once

#include "book/book.h"
#include "source/records.h"

#define TODO_KIND "to-do workbook"

/* Defined names, since they follow their cells when someone adds rows. */
#define TODO_BAND_NAME                                                                             \
    "xlmason_todo_band" /* From the labels to the last row above the products.                     \
                         */
#define TODO_FAMILY_NAME                                                                           \
    "xlmason_todo_family" /* Heads a column of numbers that variants share.                        \
                           */

bool todo_is_marked(Book *book);
bool todo_read(Records *records, Book *book, GError **error);
