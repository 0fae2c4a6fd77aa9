/* A workbook that came in another format or with a password, and that goes out so again. */
#pragma once

#include "book/book.h"

/* For a report: a sentence on its conversion, or NULL. */
const char *book_conversion(const Book *book);
/* Whether converting it left macros behind. */
bool book_lost_macros(const Book *book);

/* What it is saved with; NULL for none. */
const char *book_password(const Book *book);
/* What is made from an encrypted workbook is encrypted too. An earlier password stays. */
void book_take_password(Book *book, const char *password);

/* Whether a workbook saved under this name is converted: to .xls or .ods. */
bool name_is_converted(const char *name);
