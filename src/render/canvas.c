/* A canvas's surface, and shapes on it. */
#include "render/canvas_private.h"

#include "render/png.h"

/* A PDF has no pixels. Its edges snap to so many steps in one, and its images keep as many dots. */
#define PDF_FINENESS 4

DrawingLibrary gfx;

#ifndef __has_feature
#define __has_feature(feature) 0 // NOLINT(bugprone-reserved-identifier)
#endif

#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#include <sanitizer/lsan_interface.h>

/* fontconfig keeps its settings behind offsets, which the leak checker cannot follow. */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void)
{
    return "leak:libfontconfig";
}

/* Now and then it misjudges the thread-local storage of a library that is loaded late, and crashes.
 */
__attribute__((visibility("default"))) const char *__lsan_default_options(void)
{
    return "print_suppressions=0:intercept_tls_get_addr=0";
}
#endif

static void use_color(Canvas *canvas, Color color, double transparency)
{
    gfx.cairo_set_source_rgba(canvas->cr, (color >> 16 & 255) / 255.0, (color >> 8 & 255) / 255.0,
                              (color & 255) / 255.0, 1 - transparency);
}

static Canvas *canvas_alloc(double scale, GError **error)
{
    static const char *const names[] = {DRAWING_FUNCTIONS(LIBRARY_NAME) NULL};
    if (!library_load("pangocairo-1.0", 0, names, &gfx, error))
        return NULL;
    Canvas *canvas = g_new0(Canvas, 1);
    canvas->scale = scale;
    return canvas;
}

static void start_drawing(Canvas *canvas, cairo_surface_t *surface, double scale)
{
    canvas->surface = surface;
    canvas->cr = gfx.cairo_create(surface);
    gfx.cairo_scale(canvas->cr, scale, scale);
    gfx.cairo_set_line_join(canvas->cr, CAIRO_LINE_JOIN_ROUND);
    canvas_prepare_text(canvas);
}

Canvas *canvas_new(double width, double height, double scale, GError **error)
{
    Canvas *canvas = canvas_alloc(scale, error);
    if (!canvas)
        return NULL;
    canvas->width = MAX((int)ceil(width * scale), 1);
    canvas->height = MAX((int)ceil(height * scale), 1);
    start_drawing(canvas,
                  gfx.cairo_image_surface_create(CAIRO_FORMAT_RGB24, canvas->width, canvas->height),
                  scale);
    if (!gfx.cairo_image_surface_get_data(canvas->surface)) {
        canvas_free(canvas);
        return fail_null(error, FAIL_LIMIT,
                         "there is no memory for the picture; choose a smaller range");
    }
    use_color(canvas, COLOR_WHITE, 0);
    gfx.cairo_paint(canvas->cr);
    return canvas;
}

static cairo_status_t collect(void *pdf, const unsigned char *data, unsigned length)
{
    if (((GByteArray *)pdf)->len + (size_t)length > MAX_FILE_BYTES)
        return CAIRO_STATUS_WRITE_ERROR;
    g_byte_array_append(pdf, data, length);
    return CAIRO_STATUS_SUCCESS;
}

Canvas *canvas_new_pdf(GError **error)
{
    Canvas *canvas = canvas_alloc(PDF_FINENESS, error);
    if (!canvas)
        return NULL;
    canvas->pdf = g_byte_array_new();
    start_drawing(canvas, gfx.cairo_pdf_surface_create_for_stream(collect, canvas->pdf, 1, 1), 1);
    gfx.cairo_pdf_surface_set_metadata(canvas->surface, CAIRO_PDF_METADATA_CREATOR, "xlmason");
    return canvas;
}

void canvas_start_page(Canvas *canvas, double width, double height, double scale,
                       const char *bookmark)
{
    g_assert(canvas->pdf);
    if (canvas->pages++)
        gfx.cairo_show_page(canvas->cr);
    gfx.cairo_pdf_surface_set_size(canvas->surface, width, height);
    gfx.cairo_identity_matrix(canvas->cr);
    gfx.cairo_scale(canvas->cr, scale / PIXELS_PER_POINT, scale / PIXELS_PER_POINT);
    canvas->height = (int)ceil(height * PIXELS_PER_POINT / scale * canvas->scale);
    if (!bookmark)
        return;
    g_autofree char *link = g_strdup_printf("page=%d", canvas->pages);
    gfx.cairo_pdf_surface_add_outline(canvas->surface, CAIRO_PDF_OUTLINE_ROOT, bookmark, link, 0);
}

GBytes *canvas_pdf(Canvas *canvas, GError **error)
{
    gfx.cairo_show_page(canvas->cr);
    cairo_status_t status = gfx.cairo_status(canvas->cr);
    gfx.cairo_surface_finish(canvas->surface);
    if (!status)
        status = gfx.cairo_surface_status(canvas->surface);
    if (status)
        return fail_null(error, FAIL_LIMIT,
                         "the PDF could not be made (%s); try one sheet or range",
                         gfx.cairo_status_to_string(status));
    return g_byte_array_free_to_bytes(g_steal_pointer(&canvas->pdf));
}

void canvas_free(Canvas *canvas)
{
    if (!canvas)
        return;
    canvas_release_text(canvas);
    gfx.cairo_destroy(canvas->cr);
    gfx.cairo_surface_destroy(canvas->surface);
    g_clear_pointer(&canvas->pdf, g_byte_array_unref);
    g_free(canvas);
}

GBytes *canvas_png(Canvas *canvas, int *width, int *height)
{
    gfx.cairo_surface_flush(canvas->surface);
    *width = canvas->width;
    *height = canvas->height;
    return png_encode((const uint32_t *)gfx.cairo_image_surface_get_data(canvas->surface), *width,
                      *height, gfx.cairo_image_surface_get_stride(canvas->surface) / 4);
}

/* Shapes */

static double snap(const Canvas *canvas, double coordinate)
{
    return round(near(coordinate) * canvas->scale) / canvas->scale;
}

static void paint_path(Canvas *canvas, Paint paint)
{
    static const double dashes[][4] = {{0}, {1, 1.5, 1, 1.5}, {4, 2.5, 4, 2.5}, {5, 2, 1.5, 2}};
    if (paint.fill != COLOR_NONE) {
        use_color(canvas, paint.fill, paint.transparency);
        gfx.cairo_fill_preserve(canvas->cr);
    }
    if (paint.line != COLOR_NONE && paint.width > 0) {
        double pattern[4];
        for (int i = 0; i < 4; i++)
            pattern[i] = dashes[paint.dash][i] * fmax(paint.width, 1);
        use_color(canvas, paint.line, 0);
        gfx.cairo_set_line_width(canvas->cr, paint.width);
        gfx.cairo_set_dash(canvas->cr, pattern, paint.dash ? 4 : 0, 0);
        gfx.cairo_stroke(canvas->cr);
    }
    gfx.cairo_new_path(canvas->cr);
}

static void box_path(Canvas *canvas, Box box)
{
    double left = snap(canvas, box.x), top = snap(canvas, box.y);
    gfx.cairo_rectangle(canvas->cr, left, top, snap(canvas, box.x + box.width) - left,
                        snap(canvas, box.y + box.height) - top);
}

void canvas_box(Canvas *canvas, Box box, Paint paint)
{
    /* An outline of the fill's colour only widens it, and one shape makes a smaller PDF than five.
     */
    if (canvas->pdf && paint.line == paint.fill && !paint.dash) {
        box = box_inset(box, -paint.width / 2, -paint.width / 2);
        paint.line = COLOR_NONE;
    }
    box_path(canvas, box);
    paint_path(canvas, (Paint){paint.fill, COLOR_NONE, .transparency = paint.transparency});
    for (int edge = 0; edge < 2 && paint.line != COLOR_NONE; edge++) {
        canvas_line(canvas, box_point(box, 0, edge), box_point(box, 1, edge), paint);
        canvas_line(canvas, box_point(box, edge, 0), box_point(box, edge, 1), paint);
    }
}

void canvas_line(Canvas *canvas, Point from, Point to, Paint paint)
{
    if (paint.line == COLOR_NONE)
        return;
    paint.fill = COLOR_NONE;
    if (from.x == to.x || from.y == to.y) {
        /* It covers the pixels before its place, as a cell's right and bottom edges do. */
        double pixels = fmax(floor(paint.width * canvas->scale + 0.25), 1);
        double width = pixels / canvas->scale, back = ceil(pixels / 2) / canvas->scale;
        Box span = box_between((Point){snap(canvas, from.x), snap(canvas, from.y)},
                               (Point){snap(canvas, to.x), snap(canvas, to.y)});
        Box band = {span.x - back, span.y - back, span.width + width, span.height + width};
        if (!paint.dash) {
            box_path(canvas, band);
            paint_path(canvas, paint_fill(paint.line));
            return;
        }
        bool upright = from.x == to.x;
        from = upright ? box_point(band, 0.5, 0) : box_point(band, 0, 0.5);
        to = upright ? box_point(band, 0.5, 1) : box_point(band, 1, 0.5);
        paint.width = width;
    }
    canvas_curve(canvas, (Point[]){from, to}, 2, false, paint);
}

void canvas_fading_box(Canvas *canvas, Box box, Color color, double from, double to)
{
    cairo_pattern_t *fade = gfx.cairo_pattern_create_linear(from, 0, to, 0);
    for (int stop = 0; stop < 2; stop++) {
        Color shade = color_blend(color, COLOR_WHITE, stop * 0.9);
        gfx.cairo_pattern_add_color_stop_rgb(fade, stop, (shade >> 16 & 255) / 255.0,
                                             (shade >> 8 & 255) / 255.0, (shade & 255) / 255.0);
    }
    gfx.cairo_set_source(canvas->cr, fade);
    box_path(canvas, box);
    gfx.cairo_fill(canvas->cr);
    gfx.cairo_pattern_destroy(fade);
}

void canvas_rounded_box(Canvas *canvas, Box box, double radius, Paint paint)
{
    Box centres = box_inset(box, radius, radius);
    for (int corner = 0; corner < 4; corner++) {
        Point centre = box_point(centres, corner == 0 || corner == 3, corner < 2);
        gfx.cairo_arc(canvas->cr, near(centre.x), near(centre.y), near(radius), corner * G_PI_2,
                      (corner + 1) * G_PI_2);
    }
    gfx.cairo_close_path(canvas->cr);
    paint_path(canvas, paint);
}

void canvas_ellipse(Canvas *canvas, Box box, Paint paint)
{
    if (!(box.width > 0.01 && box.height > 0.01))
        return;
    Point centre = box_point(box, 0.5, 0.5);
    gfx.cairo_save(canvas->cr);
    gfx.cairo_translate(canvas->cr, near(centre.x), near(centre.y));
    gfx.cairo_scale(canvas->cr, near(box.width) / 2, near(box.height) / 2);
    gfx.cairo_arc(canvas->cr, 0, 0, 1, 0, 2 * G_PI);
    gfx.cairo_restore(canvas->cr);
    paint_path(canvas, paint);
}

void canvas_polygon(Canvas *canvas, const Point *points, size_t count, Paint paint)
{
    for (size_t i = 0; i < count; i++)
        gfx.cairo_line_to(canvas->cr, near(points[i].x), near(points[i].y));
    gfx.cairo_close_path(canvas->cr);
    paint_path(canvas, paint);
}

void canvas_curve(Canvas *canvas, const Point *points, size_t count, bool smooth, Paint paint)
{
    for (size_t i = 0; i < count; i++) {
        Point to = points[i];
        if (!smooth || i == 0) {
            gfx.cairo_line_to(canvas->cr, near(to.x), near(to.y));
            continue;
        }
        /* A Catmull-Rom spline. */
        Point from = points[i - 1], before = points[i - (i > 1 ? 2 : 1)];
        Point after = points[MIN(i + 1, count - 1)];
        gfx.cairo_curve_to(canvas->cr, near(from.x + (to.x - before.x) / 6),
                           near(from.y + (to.y - before.y) / 6),
                           near(to.x - (after.x - from.x) / 6), near(to.y - (after.y - from.y) / 6),
                           near(to.x), near(to.y));
    }
    paint.fill = COLOR_NONE;
    paint_path(canvas, paint);
}

void canvas_sector(Canvas *canvas, Point centre, double inner, double outer, double from, double to,
                   Paint paint)
{
    if (!isfinite(from + to))
        return;
    gfx.cairo_arc(canvas->cr, centre.x, centre.y, outer, from - G_PI_2, to - G_PI_2);
    gfx.cairo_arc_negative(canvas->cr, centre.x, centre.y, inner, to - G_PI_2, from - G_PI_2);
    gfx.cairo_close_path(canvas->cr);
    paint_path(canvas, paint);
}

void canvas_clip(Canvas *canvas, Box box)
{
    gfx.cairo_save(canvas->cr);
    box_path(canvas, box);
    gfx.cairo_clip(canvas->cr);
}

void canvas_unclip(Canvas *canvas)
{
    gfx.cairo_restore(canvas->cr);
}
