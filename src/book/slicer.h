/* Slicers: panels of buttons that filter pivot tables. */
#pragma once

#include "book/drawing.h"
#include "book/pivot.h"

typedef struct {
    char *text;
    bool is_selected, has_data;
} SlicerButton;

typedef struct {
    char *caption;        /* NULL when it is hidden. */
    GArray *buttons;      /* SlicerButton, in the order shown. */
    int columns;          /* Of buttons; at least 1. */
    double button_height; /* EMU. */
    int accent;           /* The theme's accent colour that its style uses, from 0. */
} Slicer;

/* False when the drawing is no slicer of a pivot table, or one that cannot be read. */
bool slicer_read(Sheet *sheet, const Drawing *drawing, Slicer *out);
void slicer_clear(Slicer *slicer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Slicer, slicer_clear)

/* The root of each slicer's and timeline's cache that takes its items from this pivot cache. */
GPtrArray *slicers_of_cache(Book *book, const XmlNode *pivot_cache);
/* Whether one of those filters the pivot table. */
bool slicer_filters(const XmlNode *slicer_cache, const Sheet *sheet, const PivotTable *pivot);
/* The field of the pivot cache whose items it shows, or -1. */
int slicer_field(const XmlNode *slicer_cache, const XmlNode *pivot_cache);
/* The cache of the slicer that the drawing shows, or NULL. */
XmlNode *slicer_cache_of(Sheet *sheet, const Drawing *drawing);
/* Whether a timeline, or a slicer that also serves something elsewhere, needs the sheet. */
bool slicers_need_sheet(Sheet *sheet);

/* Changes, in slicer_write.c */

typedef struct {
    XmlNode *cache;       /* <pivotCacheDefinition> */
    const XmlNode *field; /* <cacheField> */
    const char *name;     /* NULL for the field's. */
    int columns;
    Anchor anchor;
} NewSlicer;

/* Returns its cache, which has no items until a refresh, and filters nothing yet. */
XmlNode *sheet_add_slicer(Sheet *sheet, const NewSlicer *slicer, GError **error);
void slicer_connect(XmlNode *slicer_cache, const Sheet *sheet, const PivotTable *pivot);
/* From every sheet that shows it. */
void slicer_remove(Book *book, const XmlNode *slicer_cache);
/* Slicers that then filter nothing are removed. */
void slicers_disconnect(const Sheet *sheet, const PivotTable *pivot);
