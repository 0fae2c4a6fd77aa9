/* A picture or a PDF being drawn, in sheet pixels. The only user of cairo, pango and gdk-pixbuf. */
#pragma once

#include "render/measure/measure.h"
#include "render/measure/typeset.h"

typedef struct Canvas Canvas;

/* White, with `scale` pixels of its own to each one that is drawn. */
Canvas *canvas_new(double width, double height, double scale, GError **error);
void canvas_free(Canvas *canvas);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Canvas, canvas_free)

GBytes *canvas_png(Canvas *canvas, int *width, int *height);

/* Start a page before drawing. */
Canvas *canvas_new_pdf(GError **error);
/* The paper's size is in points, and `scale` is 1 for 100%. `bookmark` may be NULL. */
void canvas_start_page(Canvas *canvas, double width, double height, double scale,
                       const char *bookmark);
/* Nothing can be drawn afterwards. */
GBytes *canvas_pdf(Canvas *canvas, GError **error);

typedef struct {
    double x, y;
} Point;

typedef enum { DASH_NONE, DASH_DOTS, DASH_DASHES, DASH_MIXED } Dash;

/* Either colour may be COLOR_NONE. */
typedef struct {
    Color fill, line;
    double width; /* Of the line. */
    Dash dash;
    double transparency; /* Of the fill. */
} Paint;

static inline Paint paint_fill(Color color)
{
    return (Paint){color, COLOR_NONE};
}

static inline Paint paint_line(Color color, double width)
{
    return (Paint){COLOR_NONE, color, width};
}

static inline Box box_between(Point a, Point b)
{
    return (Box){fmin(a.x, b.x), fmin(a.y, b.y), fabs(a.x - b.x), fabs(a.y - b.y)};
}

static inline Box box_inset(Box box, double x, double y)
{
    return (Box){box.x + x, box.y + y, fmax(box.width - 2 * x, 0), fmax(box.height - 2 * y, 0)};
}

/* Fractions of the way across and down. */
static inline Point box_point(Box box, double across, double down)
{
    return (Point){box.x + box.width * across, box.y + box.height * down};
}

/* Boxes, and lines that are level or upright, snap to whole pixels so that they are sharp. */
void canvas_box(Canvas *canvas, Box box, Paint paint);
void canvas_line(Canvas *canvas, Point from, Point to, Paint paint);
/* Fades to white from `from` towards `to`, which are x positions. */
void canvas_fading_box(Canvas *canvas, Box box, Color color, double from, double to);
void canvas_rounded_box(Canvas *canvas, Box box, double radius, Paint paint);
void canvas_ellipse(Canvas *canvas, Box box, Paint paint);
void canvas_polygon(Canvas *canvas, const Point *points, size_t count, Paint paint);
void canvas_curve(Canvas *canvas, const Point *points, size_t count, bool smooth, Paint paint);
/* Angles are radians clockwise from the top. */
void canvas_sector(Canvas *canvas, Point centre, double inner, double outer, double from, double to,
                   Paint paint);

/* Clips nest. */
void canvas_clip(Canvas *canvas, Box box);
void canvas_unclip(Canvas *canvas);

typedef struct {
    Point at;
    double across, down; /* Which point of the text's outline lies there, in fractions. */
    double degrees;      /* Anticlockwise. */
    double align;        /* Of its lines: 0 left, 0.5 centred, 1 right. */
    double room; /* A line that the installed font makes wider is squeezed; 0 for no limit. */
} Placement;

/* The text must have been broken into lines. */
void canvas_text(Canvas *canvas, const Typeset *set, Placement placement);
/* One line. */
void canvas_label(Canvas *canvas, const Font *font, const char *text, Placement placement);

/* These add a sentence if the text so far had characters that no font has; or lacked its font. */
bool canvas_note_missing_characters(const Canvas *canvas, GPtrArray *notes);
void canvas_note_missing_fonts(const Canvas *canvas, GPtrArray *notes);

/* `shown` is the part of the image that fills the box, in fractions. False when it is unreadable.
 */
bool canvas_image(Canvas *canvas, GBytes *file, Box box, Box shown);
