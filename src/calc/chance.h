/* Whether calculating a book again may give other numbers. */
#pragma once

#include "book/book.h"

void calc_note_chance(Book *book);
/* Whether it has drawn a random number since it was opened or copied. */
bool calc_has_used_chance(Book *book);
