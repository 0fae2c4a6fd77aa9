/* The rich values behind cells: pictures, and linked data such as Stocks with all their details. */
#pragma once

#include "book/book.h"

/*
 * Blanks the texts and numbers of those that no cell leads to any more, and gives the set of their
 * <rv>. All is linked by position, so nothing is taken out of the lists. The sheets must be loaded.
 */
GHashTable *rich_values_forget(Book *book);
