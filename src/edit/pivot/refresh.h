/* Refreshing pivot tables. A new one is a definition without items, which is then refreshed. */
#pragma once

#include "calc/pivot/view.h"

typedef struct {
    const GArray *choices;    /* PivotChoice; may be NULL. */
    const XmlNode *new_table; /* One that has no cells yet, and for which nothing moves aside. */
} RefreshOptions;

/*
 * Brings a cache up to date with its source, and with it its pivot tables, slicers and charts. A
 * failure completes "It cannot be refreshed here, because ...".
 */
bool pivot_refresh(Book *book, const char *cache_part, RefreshOptions options, GError **error);
/* Leaves a cache that failed for Excel to refresh on opening. */
bool pivot_leave_to_excel(Book *book, const char *cache_part, GError **error);
/* One or the other, for each cache whose source has changed. Calculate first. */
bool pivots_follow_sources(Book *book, GError **error);
