/* The one way from a workbook to its file. */
#pragma once

#include "book/book.h"

/* Calculates, refreshes the pivot tables whose source changed, and gives the file. */
GBytes *edit_to_bytes(Book *book, const char *name, GError **error);
