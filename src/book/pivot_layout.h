/* What a pivot table's definition says of its rows, columns and items. No sheet need be loaded. */
#pragma once

#include "base/arena.h"
#include "book/pivot.h"

#define PIVOT_VALUES (-2) /* Stands among an axis's fields for the list of value fields. */
#define MAX_PIVOT_LEVELS 32

/* A value field's "baseItem" may be one of these. */
enum { PIVOT_PREVIOUS_ITEM = 1048828, PIVOT_NEXT_ITEM = 1048829 };

typedef enum { PIVOT_ITEM, PIVOT_SUBTOTAL, PIVOT_GRAND_TOTAL, PIVOT_GAP } PivotLineKind;

/* A row or a column of figures. */
typedef struct {
    PivotLineKind kind;
    int depth;                  /* The levels of `path` that count; 0 in a grand total. */
    int repeated;               /* How many of those the line before it has labelled already. */
    int value_field;            /* From 0; it counts only on the axis that has PIVOT_VALUES. */
    int path[MAX_PIVOT_LEVELS]; /* At each level, a place among that field's items. */
} PivotLine;

/* A GArray of int: the fields of the rows or of the columns, outermost first. */
GArray *pivot_axis_fields(const XmlNode *table, Axis axis);
/* A GArray of PivotLine, as last refreshed. */
GArray *pivot_lines(const XmlNode *table, Axis axis);
/* The cells of those lines, without headings and labels. */
Range pivot_body(const PivotTable *pivot);
/* The name and the choice of the filter with this index, above the table; empty if off the sheet.
 */
Range pivot_filter_cells(const PivotTable *pivot, int index);
/* Its cells, with those of its filters. */
Range pivot_whole_range(const PivotTable *pivot);

/* <pivotCacheDefinition>, or NULL. */
XmlNode *pivot_cache_xml(Book *book, const PivotTable *pivot);
/* A cache's <cacheField> and a table's <pivotField> with this index, or NULL. */
XmlNode *pivot_cache_field(const XmlNode *cache, int index);
XmlNode *pivot_table_field(const XmlNode *table, int index);
/* The field of this name in a cache, letter case aside, or -1. */
int pivot_field_named(const XmlNode *cache, const char *name);
/* The list of a <cacheField>'s items that pivot tables show: its groups, if it has any. */
XmlNode *pivot_shown_items(const XmlNode *cache_field);

/* An item of a cache. Text is kept in the arena. */
Value pivot_item_read(Book *book, const XmlNode *item, Arena *arena);
void pivot_item_write(GString *out, Book *book, Value value, bool is_date);
/* As a label or a slicer's button reads. `format` is the field's number format. */
char *pivot_item_text(Book *book, Value value, const char *format);

/* A cache spells a date in ISO 8601, to the second. Writing takes DATE_ISO_SIZE bytes. */
bool pivot_date_parse(Book *book, const char *text, double *serial);
void pivot_date_write(char *out, Book *book, double serial);

/* The code of an element's numFmtId, and the id for a code. The second gives -1 on failure. */
const char *pivot_format_code(Book *book, const XmlNode *node);
int pivot_format_id(Book *book, const char *code, GError **error);

/* "of Data!A1:D41; rows Region, Rep; columns Year; values Sum of Amount" */
char *pivot_describe(Book *book, const PivotTable *pivot);
