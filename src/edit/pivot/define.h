/* A new pivot table's definition, from the arguments of the operation "pivot". */
#pragma once

#include "edit/pivot/private.h"

typedef struct {
    Area area;
    const char *name;   /* Of a table or a defined name; NULL for a plain range. */
    GPtrArray *headers; /* Text. */
} PivotSource;

/* The cells below the header of a column, which counts from 0. */
static inline Range pivot_source_cells(const PivotSource *source, int column)
{
    Range all = source->area.range;
    return (Range){.top = all.top + 1,
                   .left = all.left + column,
                   .bottom = all.bottom,
                   .right = all.left + column};
}

typedef enum { PLACE_ROWS, PLACE_COLUMNS, PLACE_FILTERS, PLACE_COUNT } FieldPlace;

/* One entry of "rows", "columns" or "filters". */
typedef struct {
    FieldPlace place;
    const json_t *options; /* NULL for years that were added above months. */
    int column;            /* Of the source, from 0. */
    const char *period;    /* "month", "quarter", "year", or NULL. */
    double step;           /* Of groups of numbers, or 0. */
    int field;             /* In the cache, once that is chosen. */
} FieldRequest;

/* new_cache.c */

/* Its column from 0, or -1 with an error. */
int pivot_source_column(const PivotSource *source, const char *name, GError **error);
/*
 * A cache of the source that groups its fields as requested: one that is there, so that a slicer
 * can filter several pivot tables, or a new one. Fills in each request's field.
 */
const char *pivot_cache_choose(Book *book, const PivotSource *source, GArray *requests,
                               GError **error);
/* Adds a calculated field to the cache and its pivot tables, unless it has that one. Gives its
 * index, or -1. */
int pivot_cache_calculate(const PivotSource *source, const char *cache_part, const char *name,
                          const char *formula, GError **error);
void pivot_field_mark_calculated(XmlNode *pivot_field);

/* define.c: fills in the empty table, and adds to `choices`. */
bool pivot_define(const OperationCall *call, const PivotSource *source, const GArray *requests,
                  const PivotTable *table, GArray *choices, GError **error);

/* new_slicer.c: the operation "slicer". */
bool pivot_run_slicer(OperationCall *call, GError **error);
/* A GArray of PivotUser: those of these names. Of two with one name, that on `home` is meant. */
GArray *pivots_named(Sheet *home, const json_t *names, GError **error);
