/* Inside render/: the part of a sheet that is being drawn, and those who draw on it. */
#pragma once

#include "calc/conditional.h"
#include "render/canvas.h"
#include "render/separators.h"

/* The rows, or columns, that show. */
typedef struct {
    int count;
    int *numbers;
    double *edges; /* One more than `count`, from 0. */
    double (*size_of)(Sheet *, int);
} VisibleLines;

typedef struct {
    Drawing drawing;
    Range cells; /* Under it. */
} FloatingObject;

/* What lies over a sheet's cells, read once for all its pages. */
typedef struct {
    Conditions *conditions;
    GArray *sparklines; /* Sparkline */
    GArray *objects;    /* FloatingObject: those that show, from back to front. */
} SheetLayers;

bool sheet_layers_read(Sheet *sheet, bool on_paper, SheetLayers *layers, GError **error);
void sheet_layers_clear(SheetLayers *layers);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SheetLayers, sheet_layers_clear)

typedef struct {
    Sheet *sheet;
    const SheetLayers *layers;
    Canvas *canvas;
    VisibleLines rows, columns;
    Box area; /* Of the cells, on the canvas. */
    bool right_to_left, gridlines, on_paper;
    const char *error_text; /* Shown in place of any error value; or NULL. */
    Separators separators;
    GPtrArray *notes;
} Scene;

/* As the sheet's view has it. It has no canvas and no lines yet. */
Scene scene_new(Sheet *sheet, const SheetLayers *layers, GPtrArray *notes);

/* From `first`, until `last` or either limit is reached. */
VisibleLines lines_new(Sheet *sheet, double (*size_of)(Sheet *, int), int first, int last, int most,
                       double most_pixels);
void lines_clear(VisibleLines *lines);

Range scene_range(const Scene *scene);
/* On the canvas, which the cells may lie outside of. */
Box scene_box(const Scene *scene, Range cells);
/* The same for a box that is measured from the corner of the first cell that shows. */
Box scene_place(const Scene *scene, Box box);
/* Says, once, what the picture leaves out. */
void scene_note(Scene *scene, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* How a cell looks under its table's style and its conditional formats. */
typedef struct {
    Style style;
    ConditionalLook conditional;
} CellLook;

/* Lays the style of the cell's table, if any, beneath the cell's own. */
void table_style_apply(Sheet *sheet, Address at, Style *style);
/* For that: sets what the style of the cell's pivot table does. False when it has none. */
bool pivot_style_apply(Sheet *sheet, Address at, Style *style);

/* The cells, and all that lies over them. */
bool draw_scene(Scene *scene, GError **error);
/* These lie outside the area. */
void draw_column_headings(Scene *scene, double height);
void draw_row_headings(Scene *scene, double width);
void draw_chart_sheet(Scene *scene, Box box);

bool draw_cells(Scene *scene, GError **error);
/* `cells` is the cell or its merge. */
void draw_cell_text(Scene *scene, Typeset *set, const CellLook *look, Range cells);
void draw_icon(Canvas *canvas, Box box, const char *set, int icon);
void draw_sparklines(Scene *scene);
/* A chart, an image or a shape. */
void draw_object(Scene *scene, const Drawing *drawing, Box box);
/* False for any other drawing. */
bool draw_slicer(Scene *scene, const Drawing *drawing, Box box);
/* False for a kind of chart that cannot be drawn. */
bool draw_chart(Scene *scene, const char *part, Box box);

/* DrawingML. Each lays what the node says over the last argument. */

/* From <spPr>. */
Paint shape_paint(Book *book, const XmlNode *properties, Paint paint);
/* From <txPr>, <c:rich> or <txBody>. */
Font shape_font(Book *book, const XmlNode *body, Font font);
