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
/* The elements with which a cache names its sources in this book: by "name", or "sheet" and "ref".
 */
GPtrArray *pivot_cache_sources(const XmlNode *cache);
/* Whether a cache reads the table or the defined name. */
bool pivots_read_name(Book *book, const char *name);
/* Whether its source lies on the sheet, be that a range, a table or a name. */
bool pivot_reads_sheet(const PivotTable *pivot, Sheet *sheet);
/* The root element of each slicer's and timeline's cache. */
GPtrArray *slicer_caches(Book *book);
/* Whether a slicer or a timeline filters one of the sheet's pivot tables. */
bool pivots_have_slicer(const Sheet *sheet);
void pivots_follow(Sheet *sheet, const Move *move);

/* Whether the workbook has the pivot table's cache, and lists it. */
bool pivot_is_listed(Book *book, const PivotTable *pivot);
/* The workbook's entries for the caches that no pivot table, slicer or CUBE formula uses. */
GPtrArray *pivot_caches_unused(Book *book);
/* Removes those, with their records. */
void pivot_caches_release(Book *book);
