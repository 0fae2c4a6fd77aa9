/* Pictures that are the values of cells. */
#pragma once

#include "book/book.h"

/* Blanks those, and other rich values, that no cell holds any more. It may load every sheet. */
bool cell_pictures_forget(Book *book, GError **error);
