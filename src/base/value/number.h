/* Doubles as plain decimal text, fast and independent of the locale. */
#pragma once

#include "base/error.h"

#define NUMBER_TEXT_SIZE 32

/* Writes a finite number so that it reads back exactly. Returns the end, which is terminated. */
char *number_write(char *out, double number);

/* Writes the digits without a terminator, and returns their end. */
char *integer_write(char *out, uint64_t number);

/* Whether all of the text is one finite number, such as -12.5 or 1E-3. */
bool number_parse(const char *text, size_t length, double *out);
