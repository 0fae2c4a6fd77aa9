/*
 * A pivot cache as a refresh would leave it: its definition's fields, with the source's present
 * values. Nothing in calc/pivot/ changes the workbook; edit/pivot/ writes what is worked out here.
 * A failure completes the sentence "It cannot be refreshed here, because ...".
 */
#pragma once

#include "base/json.h"
#include "book/pivot_layout.h"
#include "calc/grouping.h"

typedef struct {
    KeySet *keys;   /* NULL when the cache does not list them. */
    int *of_record; /* Each record's key. */
} PivotKeys;

typedef struct {
    XmlNode *xml; /* <cacheField> */
    const char *name;
    const char *formula; /* Of a calculated field; else NULL. */
    bool is_stored;      /* It is a column of the source. */
    const Value *values; /* By record. A field of groups has its base's, a calculated one none. */
    bool is_date;        /* Its numbers are. */
    const char *format;  /* Of its numbers in the source. */
    PivotKeys shared;    /* Its distinct values. */
    PivotKeys items;     /* What pivot tables show: the same, or groups of them. */

    GArray *old_items; /* Value: what they showed until now. */
    int *renumbered;   /* For each of those, its number among `items`, or -1 if it is gone. */

    XmlNode *bounds;   /* <rangePr> if it groups numbers or dates, */
    double start, end; /* and their new bounds. */
    int *group_of;     /* If it groups by hand: the group of each item of its base, */
    int base_count;    /* of which there are so many. */
} PivotField;

/* A pivot table that uses the cache. */
typedef struct {
    Sheet *sheet;
    PivotTable table;
} PivotUser;

/* The items that a field is to show from now on. */
typedef struct {
    const XmlNode *field; /* <pivotField> */
    const json_t *items;  /* Their labels. */
    bool is_single;       /* The one choice of a filter above the table, and not a tick. */
} PivotChoice;

typedef struct {
    Book *book;
    const char *part;
    XmlNode *xml;
    Area source;
    int record_count; /* At least 1, as in Excel. */
    int field_count;
    PivotField *fields;
    GArray *users;         /* PivotUser */
    GPtrArray *slicers;    /* As slicers_of_cache gives them. */
    const GArray *choices; /* PivotChoice, for its views to apply; may be NULL. */
    Arena arena;
} PivotCache;

/* A GArray of PivotUser. */
GArray *pivot_cache_users(Book *book, const char *part);

/* Calculate the book first. The definition's fields must be the source's columns. */
PivotCache *pivot_cache_read(Book *book, const char *part, GError **error);
void pivot_cache_free(PivotCache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PivotCache, pivot_cache_free)

/* The format of a source's column if its numbers are dates; else NULL. */
const char *pivot_column_date_format(Area source, int column);

/* In groups.c: makes the items of a field that has <rangePr> or <discretePr>. */
bool pivot_field_group(PivotCache *cache, PivotField *field, GError **error);
/* The least and the greatest number; false when it has none. */
bool pivot_field_extremes(const PivotCache *cache, const PivotField *field, double *least,
                          double *most);
