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
/* The parts of all caches that can be read, borrowed. */
GPtrArray *pivot_cache_parts(Book *book);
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
void pivots_follow(Sheet *sheet, const Move *move);

/* Whether the workbook has the pivot table's cache, and lists it. */
bool pivot_is_listed(Book *book, const PivotTable *pivot);
/* The workbook's entries for the caches that no pivot table, slicer or CUBE formula uses. */
GPtrArray *pivot_caches_unused(Book *book);
/* Removes those, with their records. */
void pivot_caches_release(Book *book);

/* Whether its sources are ranges that Excel consolidates. */
bool pivot_cache_consolidates(const XmlNode *cache);
/* For a new cache. `name` is that of a table or a defined name, or NULL. */
void pivot_cache_set_source(XmlNode *cache, Area source, const char *name);

/* Changes, in pivot_write.c */

/* That of the parts, which differs in a Strict file. */
const char *pivot_namespace(const Book *book);
/* A cache without fields. Returns its part. */
const char *pivot_cache_add(Area source, const char *name);
/* One without fields or cells. */
PivotTable sheet_add_pivot(Sheet *sheet, const char *name, Address corner, const char *cache_part);
/* Leaves its cells. A cache or a slicer that served only it goes too. */
void sheet_remove_pivot(Sheet *sheet, const PivotTable *pivot);
