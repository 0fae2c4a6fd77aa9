/* What floats above a sheet's cells: charts, pictures and shapes. Load or peek the sheet first. */
#pragma once

#include "book/sheet.h"
#include "formula/move.h"

#define EMU_PER_PIXEL 9525
#define EMU_PER_POINT 12700

/* A point in a cell. */
typedef struct {
    Address cell;
    double x, y; /* From the cell's corner, in EMU. */
} Marker;

typedef enum {
    ANCHOR_TWO_CELLS, /* `from` and `to`. */
    ANCHOR_ONE_CELL,  /* `from`, `width` and `height`. */
    ANCHOR_ABSOLUTE,  /* The same, with `from` in A1. */
} AnchorKind;

/* render/measure/measure.h turns it into pixels and cells. */
typedef struct {
    AnchorKind kind;
    Marker from, to;
    double width, height; /* EMU. */
} Anchor;

typedef enum { DRAWING_CHART, DRAWING_PICTURE, DRAWING_SHAPE } DrawingKind;

typedef struct {
    DrawingKind kind;
    Anchor anchor;
    const char *name;        /* "Chart 1"; may be "". */
    const char *description; /* Its alternative text; may be "". */
    const char *part;        /* The chart's or the image's; NULL for a shape or a broken link. */
    const char *link_id;     /* That link's id in the drawing part, or NULL. */
    bool hidden;
    XmlNode *anchor_node; /* <xdr:twoCellAnchor> or the like; a group's members share it. */
    XmlNode *node;        /* <xdr:graphicFrame>, <xdr:pic>, <xdr:sp> or <xdr:cxnSp>. */
    /* Its place within the anchor, in fractions: 0, 0, 1, 1 unless it belongs to a group. */
    double left, top, right, bottom;
} Drawing;

/* The sheet's drawing part, or NULL. */
const char *drawing_part(Sheet *sheet);

/* A GArray of Drawing, from back to front. Empty when the drawing part cannot be read. */
GArray *drawings_read(Sheet *sheet);

/* Changes, in drawing_write.c and drawing_follow.c */

/* Shows the chart or image in `new->part`. A NULL name is made up. Returns the name, or NULL. */
const char *sheet_add_drawing(Sheet *sheet, const Drawing *new, GError **error);

/* Anchors an object that has no part, such as a slicer. Its first <cNvPr> gets an id. */
bool sheet_add_frame(Sheet *sheet, const Anchor *anchor, const char *markup, GError **error);

typedef struct {
    Sheet *to;
    const GArray *links; /* Of the drawing part that the pictures come from, if that is another. */
    int last_id;         /* Start with 0. */
} PicturePaste;

/* Adds a copy that many rows and columns away. */
bool picture_paste(PicturePaste *paste, const Drawing *picture, int rows, int columns,
                   GError **error);
/* `anchor` is on two cells. False for a member of a group, which cannot move alone. */
bool drawing_move(const Drawing *drawing, const Anchor *anchor);
void drawings_remove(Sheet *sheet, const Drawing *drawing);
/* Controls and notes follow too. */
void drawings_follow(Sheet *sheet, const Move *move);
