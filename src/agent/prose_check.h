/* Finds the numbers that a model typed into an answer, where it should have had them calculated. */
#pragma once

#include "book/book.h"

/*
 * Appends a sentence to `problems` for each such number, and for each cited cell that the workbook
 * lacks. A number may be typed when it is in the question, numbers a list's item, or is part of an
 * address, of a label or of a year that the workbook has. Returns how many places the prose cites.
 * The sheets must be loaded.
 */
int prose_check(Book *book, const char *prose, const char *question, GPtrArray *problems);
