/* Templates and their results as files: workbooks, or CSV and TSV as a book of one sheet of text.
 */
#pragma once

#include "book/sheet.h"

/* Whether a file of this name is delimited text. */
bool template_name_is_text(const char *name);
/* Whether the book was opened from such a file. */
bool template_is_text(Book *book);

/* `name` decides the format. */
Book *template_open_bytes(GBytes *file, const char *name, GError **error);
/* As book_copy, and a text template stays one. */
Book *template_copy(Book *book);

/* Rows 1 to `last_row` as delimited text, exactly; in the template's own dialect, if it has one. */
GBytes *template_export(Sheet *sheet, int last_row, const char *name, GError **error);

/* A workbook or a text template, by its name. */
Book *template_open(const char *path, GError **error);
