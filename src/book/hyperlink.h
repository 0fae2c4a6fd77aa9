/* A sheet's links from cells. Load or peek the sheet first. */
#pragma once

#include "book/sheet.h"
#include "formula/move.h"

#define MAX_HYPERLINKS 65530

/* Texts are NULL when missing, and live as long as the book. */
typedef struct {
    Range cells;
    const char *url;
    const char *location; /* A place in this workbook; with a URL, what follows its "#". */
    const char *tooltip;  /* Still needs xstring_decode. */
    bool is_broken;       /* It has lost its cells or its URL. */
    XmlNode *xml;
} Hyperlink;

bool sheet_has_hyperlinks(const Sheet *sheet);
/* A GArray of Hyperlink. */
GArray *sheet_hyperlinks(const Sheet *sheet);
GArray *sheet_hyperlinks_in(const Sheet *sheet, Range range);
int sheet_hyperlink_count(const Sheet *sheet);
void sheet_add_hyperlink(Sheet *sheet, Hyperlink link);
/* Those that lie within the range. Their URLs go when the book is saved. */
void sheet_remove_hyperlinks(Sheet *sheet, Range range);
void hyperlinks_follow(Sheet *sheet, const Move *move);
