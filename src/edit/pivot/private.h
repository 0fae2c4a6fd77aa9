/* Inside edit/pivot/: the steps of a refresh, and what the operations share. */
#pragma once

#include "edit/operation.h"
#include "edit/pivot/refresh.h"

/* In a <reference>, PIVOT_VALUES is spelled without a sign. */
#define VALUES_REFERENCE "4294967294"

/*
 * renames.c: gives a field the new header of its column, so that it stays in its pivot tables, or a
 * made-up name if the column is gone. `before` is the source in the original.
 */
void pivot_fields_follow(const char *cache_part, Area before, Area after);
void pivot_field_rename(Book *book, const char *cache_part, int index, const char *name);
bool pivot_field_was_removed(const char *name);

/* fields.c: adds and removes fields until they are the source's columns, if that can be done. */
void pivot_fields_align(Book *book, const char *cache_part);
/* A <pivotField> in the table's own layout, before `before` or last. */
XmlNode *pivot_field_add(XmlNode *table, XmlNode *before);
/* Has the next refresh list the field's items. */
void pivot_field_list_items(XmlNode *pivot_field);
/* Removes the format or the sort that holds this <pivotArea> or <reference>. */
void pivot_area_remove(XmlNode *node);

/* cache_write.c */
void pivot_cache_write(const PivotCache *cache);
/* As when Excel is told not to save a pivot table's source data with the file. */
void pivot_cache_drop_records(Book *book, const char *cache_part);

/* table_write.c */
void pivot_table_write(const PivotView *view);
/* Adds markup to <pivotTableDefinition>, in its place. */
XmlNode *pivot_table_insert(XmlNode *table, const char *markup);
void children_replace(XmlNode *list, const char *markup);

/* room.c: moves aside what the views would grow over, or fails. */
bool pivots_make_room(const GPtrArray *views, const XmlNode *new_table, GError **error);
/* The cells that it will take. */
Range pivot_view_range(const PivotView *view);

/* cells.c: call it before pivot_table_write, as it reads the old lines. */
bool pivot_cells_write(const PivotView *view, bool is_new, bool *changed, GError **error);

/* slicers.c */
void pivot_slicers_write(const PivotCache *cache, const GPtrArray *views);

/* charts.c */
bool pivot_charts_follow(const PivotUser *user, GError **error);
/* `arguments` are those of the operation "chart", without its data. */
bool pivot_chart_add(const OperationCall *call, const PivotUser *user, const json_t *arguments,
                     GError **error);
void pivot_charts_remove(const PivotUser *user);

/* forget.c: takes what a source has lost out of a cache that cannot be refreshed. */
bool pivot_cache_forget(Book *book, const char *cache_part, GError **error);
