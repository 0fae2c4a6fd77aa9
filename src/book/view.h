/* How a sheet is shown: its view, its frozen panes, and which sheet is active. Load it first. */
#pragma once

#include "book/sheet.h"
#include "formula/move.h"

/* Its first <sheetView>, whose attributes say what is shown; NULL when it has none. */
XmlNode *sheet_view(const Sheet *sheet);
XmlNode *sheet_ensure_view(Sheet *sheet);

/* How many rows and columns are frozen. */
Address sheet_frozen(const Sheet *sheet);
/* `at` is the first cell that scrolls. */
void sheet_freeze(Sheet *sheet, Address at);
/* Whether it had panes. */
bool sheet_remove_panes(Sheet *sheet);
void panes_follow(Sheet *sheet, const Move *move);
/* Notes with book_tolerate what is odd about them. */
void panes_inspect(Sheet *sheet);

/* The sheet that the workbook opens on. */
Sheet *book_active_sheet(const Book *book);
bool sheet_activate(Sheet *sheet, GError **error);
void sheet_deselect(Sheet *sheet);
