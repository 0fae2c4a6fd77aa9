/* Pivot tables, and the caches that hold their source's data. No sheet need be loaded. */
#pragma once

#include "book/sheet.h"
#include "formula/move.h"

typedef struct {
    const char *name;
    Range range;
    const char *cache_part; /* NULL when it is missing. */
    XmlNode *xml, *location;
} PivotTable;

/* A GArray of PivotTable. */
GArray *sheet_pivots(const Sheet *sheet);
/* The elements of caches that read a range of this sheet: each has a "sheet" and a "ref". */
GPtrArray *sheet_pivot_sources(const Sheet *sheet);
/* Whether a cache reads the table or the defined name. */
bool pivots_read_name(Book *book, const char *name);
/* Whether a slicer or a timeline filters one of the sheet's pivot tables. */
bool pivots_have_slicer(const Sheet *sheet);
void pivots_follow(Sheet *sheet, const Move *move);
