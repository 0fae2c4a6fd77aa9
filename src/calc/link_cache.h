/* A link to another workbook stores a copy of the cells that formulas read there. */
#pragma once

#include "book/book.h"

/* Takes out the cells that something read in the file as it came, and that nothing reads now. */
bool link_caches_forget(Book *book, GError **error);
