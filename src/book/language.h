/* The language that a workbook states among its properties, as a tag such as de-DE. */
#pragma once

#include "book/book.h"

/* "" when it states none. */
const char *book_language(Book *book);
/* Gives a book without properties this one. A book that has some keeps them. */
void book_add_language(Book *book, const char *tag);
