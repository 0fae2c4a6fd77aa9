/* Values and formulas in a few characters, for summaries. */
#pragma once

#include "book/sheet.h"

/* Unformatted, but for dates and times, which are ISO 8601, and numbers, which have 15 digits. */
void brief_append_plain(GString *out, Book *book, Value value, int style);
/* The same on one line, with text in quotes and cut short. */
void brief_append_value(GString *out, Book *book, Value value, int style);
/* A formula in the file's form, as it is typed, with "=" and cut short. */
void brief_append_formula(GString *out, const char *text);
/* "Data!A1:C9", or the sheet alone for an empty range. */
void brief_append_place(GString *out, const char *sheet, Range cells);
