/* Pictures that are the values of cells. */
#pragma once

#include "book/book.h"

/* Blanks those that no cell holds any more. Loads every sheet, if the book has any such picture. */
bool cell_pictures_forget(Book *book, GError **error);
