/*
 * One pivot table as a refresh would leave it. It is worked out in this order:
 *
 *     items.c     each field's items, their order, and which are hidden
 *     filters.c   the records that count
 *     axes.c      a tree of groups for the rows and one for the columns, and their lines
 *     figures.c   a figure for each pair of groups; shares.c turns them into "% of" and the like
 *     labels.c    the cells
 */
#pragma once

#include "calc/pivot/cache.h"

typedef struct {
    int key;            /* Among its cache field's items. */
    const XmlNode *xml; /* Its <item> until now; NULL for a new one. */
    bool is_hidden, is_collapsed;
} ViewItem;

typedef struct {
    XmlNode *xml; /* <pivotField> */
    const PivotField *cached;
    GArray *items;  /* ViewItem, in order; NULL when it lists none. */
    GArray *moved;  /* int: for each place until now, the item's new one, or -1. */
    int *of_record; /* Each record's place among the items. */
    int chosen;     /* The place of the one item that a filter above the table shows, or -1. */
    bool filters;   /* Its hidden items count: it is on an axis, or has a slicer. */
} ViewField;

/* One way to summarise values. */
typedef struct {
    const char *word;        /* Ours. */
    const char *of_values;   /* The file's for a value field, */
    const char *of_subtotal; /* and for a field's own subtotal. */
    const char *caption;
} PivotSummary;

/* It ends with {0}. */
extern const PivotSummary pivot_summaries[];

typedef struct {
    const XmlNode *xml; /* <dataField> */
    const PivotField *cached;
    const char *name;
    const PivotSummary *summary;
} ViewValues;

/* A group of an axis. They are listed in the order shown, each before those inside it. */
typedef struct {
    int parent; /* -1 for the first, which holds all records. */
    int place;  /* Of its item. */
    int end;    /* The index past the last group inside it. */
} ViewNode;

typedef struct {
    PivotLine line;
    int node;
    const PivotSummary *summary; /* Of a subtotal that differs from the value fields'; else NULL. */
    bool has_figures;            /* A heading may have none. */
} ViewLine;

typedef struct {
    GArray *fields;   /* As pivot_axis_fields gives them. */
    GPtrArray *keys;  /* ViewField: the same without PIVOT_VALUES. */
    int values_level; /* Where that stands, or -1. */
    GArray *groups;   /* Group */
    GArray *nodes;    /* ViewNode, one for each of those. */
    GArray *lines;    /* ViewLine */
} ViewAxis;

typedef struct {
    PivotCache *cache;
    Sheet *sheet;
    PivotTable table;
    ViewField *fields; /* One for each of the cache's. */
    GArray *values;    /* ViewValues */
    Group records;     /* Those that pass all filters. */
    ViewAxis axes[2];  /* By Axis. */
    Value *figures;    /* See view_figure. */

    int header_rows, label_columns;
    int height, width;
    Value *cells;   /* Row by row. */
    Value *choices; /* What each filter above the table reads. */
} PivotView;

/* The view lives no longer than the cache, in whose arena it keeps most things. */
PivotView *pivot_view_new(PivotCache *cache, const PivotUser *user, GError **error);
void pivot_view_free(PivotView *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PivotView, pivot_view_free)

/* A view of each pivot table that uses the cache. */
GPtrArray *pivot_views_new(PivotCache *cache, GError **error);

/* NULL for an index that the cache lacks. */
static inline ViewField *view_field(const PivotView *view, int index)
{
    return index >= 0 && index < view->cache->field_count ? &view->fields[index] : NULL;
}

static inline ViewItem *view_item(const ViewField *field, int place)
{
    return &g_array_index(field->items, ViewItem, place);
}

/* Where the item is now that had this place; -1 if it is gone. */
static inline int view_item_moved(const ViewField *field, int old_place)
{
    bool is_known = field && field->moved && (guint)old_place < field->moved->len;
    return is_known ? g_array_index(field->moved, int, old_place) : -1;
}

/* Whether neither a choice above the table nor a tick leaves the item out. */
static inline bool view_item_shows(const ViewField *field, int place)
{
    return field->chosen >= 0 ? place == field->chosen : !view_item(field, place)->is_hidden;
}

static inline ViewNode *view_node(const ViewAxis *axis, int index)
{
    return &g_array_index(axis->nodes, ViewNode, index);
}

static inline Group *view_group(const ViewAxis *axis, int index)
{
    return &g_array_index(axis->groups, Group, index);
}

static inline ViewLine *view_line(const ViewAxis *axis, int index)
{
    return &g_array_index(axis->lines, ViewLine, index);
}

/* Of one value field, for a node of the rows and a node of the columns. */
static inline Value *view_figure(const PivotView *view, int values, int row, int column)
{
    size_t rows = view->axes[AXIS_ROWS].nodes->len, columns = view->axes[AXIS_COLUMNS].nodes->len;
    return &view->figures[((size_t)values * rows + (size_t)row) * columns + (size_t)column];
}

/* items.c */
bool view_read_items(PivotView *view, GError **error);
/* The item's own value, or the name that someone gave it. */
Value view_item_label(const PivotView *view, const ViewField *field, int place);
char *view_label_text(const PivotView *view, const ViewField *field, Value label);
/* For each item, a number that puts it in order. `uses_lists` knows months and weekdays. */
int *pivot_rank_items(const PivotField *cached, int direction, bool uses_lists);

/* filters.c */
bool view_filter_records(PivotView *view, GError **error);
/* Whether the record's items all show, those of one field aside. That may be NULL. */
bool view_record_shows(const PivotView *view, int record, const ViewField *aside);

/* axes.c */
bool view_build_axis(PivotView *view, Axis which, GError **error);
/* Whether the level of the rows has a heading line of its own, and whether the next one shares its
 * column. */
bool view_level_is_outline(const PivotView *view, int level);
bool view_level_is_compact(const PivotView *view, int level);

/* figures.c and shares.c */

/* By our word or that of a value field; NULL for an unknown one. */
const PivotSummary *pivot_summary_named(const char *name);
Value view_summarise(const PivotView *view, const ViewValues *values, const Group *records);
/* A field's name as a calculated field's formula spells it. */
char *pivot_formula_name(const char *field);
/* A calculated field's formula, with another name for one of the fields that it reads. */
char *pivot_formula_renamed(const char *formula, const char *old, const char *new);
bool view_calculate(PivotView *view, GError **error);
Value view_figure_shown(const PivotView *view, int values, const ViewLine *row,
                        const ViewLine *column);
bool view_apply_shares(PivotView *view, int values, GError **error);

/* labels.c */
bool view_fill_cells(PivotView *view, GError **error);
/* The column of the table, from 0, that holds the labels of this level of the rows. */
int view_label_column(const PivotView *view, int level);
