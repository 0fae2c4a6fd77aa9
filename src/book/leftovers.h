/*
 * A file holds copies of its cells' content in many places. No operation looks after those. Each
 * sheet only notes where it lost content (Sheet.lost), and saving takes out whatever that freed:
 *
 *     shared strings                           strings.c
 *     links, notes' authors, tasks, preview    leftovers.c
 *     the values that a filter lists           filter.c
 *     pictures in cells                        cell_pictures.c
 *     the caches of charts and pivot tables    calc/chart_cache.c, edit/pivot/
 *     other workbooks' values                  calc/link_cache.c
 *
 * A book that lost nothing pays nothing, and its parts keep their bytes.
 */
#pragma once

#include "book/sheet.h"

/* Whole rows or columns went, or the sheet itself. */
void sheet_note_deletion(Sheet *sheet);
/* Whether a sheet, or the content of any cell, was lost since the book was opened or saved. */
bool book_has_losses(const Book *book);
/* What this book loses is no data of the user's, such as a template's examples. */
void book_keep_preview(Book *book);

/* Links that only spelled their cell's old text go. Call it before cells move, and saving does. */
void book_drop_stale_links(Book *book);

/* Before and after the parts are written. */
bool book_remove_leftovers(Book *book, GError **error);
void book_forget_losses(Book *book);
