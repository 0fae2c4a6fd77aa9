#include "render/canvas.h"

#include "base/library.h"
#include "render/png.h"

#include <gdk-pixbuf/gdk-pixbuf.h>
#include <pango/pangocairo.h>

/* cairo's coordinates wrap around beyond eight million. */
#define FARTHEST 1e5
#define LONGEST_LINE_DRAWN 2000 /* Bytes; more than any picture is wide. */

// clang-format off
#define DRAWING_FUNCTIONS(X) \
    X(cairo_image_surface_create) X(cairo_image_surface_get_data) \
    X(cairo_image_surface_get_stride) X(cairo_surface_flush) X(cairo_surface_mark_dirty) \
    X(cairo_surface_destroy) X(cairo_create) X(cairo_destroy) X(cairo_save) X(cairo_restore) \
    X(cairo_scale) X(cairo_translate) X(cairo_rotate) X(cairo_paint) X(cairo_clip) \
    X(cairo_rectangle) X(cairo_move_to) X(cairo_line_to) X(cairo_curve_to) X(cairo_arc) \
    X(cairo_arc_negative) X(cairo_close_path) X(cairo_new_path) X(cairo_fill) \
    X(cairo_fill_preserve) X(cairo_stroke) X(cairo_set_source_rgba) X(cairo_set_source) \
    X(cairo_set_source_surface) X(cairo_get_source) X(cairo_pattern_set_extend) \
    X(cairo_set_line_width) X(cairo_set_line_join) X(cairo_set_dash) \
    X(cairo_pattern_create_linear) X(cairo_pattern_add_color_stop_rgb) X(cairo_pattern_destroy) \
    X(cairo_font_options_create) X(cairo_font_options_destroy) \
    X(cairo_font_options_set_antialias) X(cairo_font_options_set_hint_style) \
    X(cairo_font_options_set_hint_metrics) X(pango_cairo_font_map_get_default) \
    X(pango_font_map_create_context) X(pango_cairo_context_set_font_options) \
    X(pango_cairo_update_context) X(pango_context_set_round_glyph_positions) \
    X(pango_cairo_show_layout_line) X(pango_layout_new) X(pango_layout_set_text) \
    X(pango_layout_set_attributes) \
    X(pango_layout_get_line_readonly) X(pango_layout_line_get_extents) \
    X(pango_font_description_new) X(pango_font_description_free) \
    X(pango_font_description_set_family) X(pango_font_description_set_absolute_size) \
    X(pango_font_description_set_weight) X(pango_font_description_set_style) \
    X(pango_attr_list_new) X(pango_attr_list_unref) X(pango_attr_list_insert) \
    X(pango_attr_font_desc_new) X(pango_attr_foreground_new) X(pango_attr_underline_new) \
    X(pango_attr_strikethrough_new) X(pango_attr_rise_new) X(g_object_unref)

// clang-format off
#define IMAGE_FUNCTIONS(X) \
    X(gdk_pixbuf_loader_new) X(gdk_pixbuf_loader_write) X(gdk_pixbuf_loader_close) \
    X(gdk_pixbuf_loader_get_pixbuf) X(gdk_pixbuf_loader_set_size) X(gdk_pixbuf_get_width) \
    X(gdk_pixbuf_get_height) X(gdk_pixbuf_get_rowstride) X(gdk_pixbuf_get_n_channels) \
    X(gdk_pixbuf_read_pixels) X(g_signal_connect_data)
// clang-format on

static struct {
    DRAWING_FUNCTIONS(LIBRARY_POINTER)
} gfx;
static struct {
    IMAGE_FUNCTIONS(LIBRARY_POINTER)
} images;
// clang-format on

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

__attribute__((visibility("default"))) const char *__lsan_default_options(void)
{
    return "print_suppressions=0";
}
#endif

struct Canvas {
    cairo_surface_t *surface;
    cairo_t *cr;
    int width, height;
    double scale;
    PangoContext *context;
    PangoLayout *layout;
    Typeset label;
};

static void prepare_text(Canvas *canvas)
{
    cairo_font_options_t *options = gfx.cairo_font_options_create();
    gfx.cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    gfx.cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    gfx.cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    canvas->context = gfx.pango_font_map_create_context(gfx.pango_cairo_font_map_get_default());
    gfx.pango_cairo_context_set_font_options(canvas->context, options);
    gfx.pango_context_set_round_glyph_positions(canvas->context, false);
    gfx.pango_cairo_update_context(canvas->cr, canvas->context);
    gfx.cairo_font_options_destroy(options);
    canvas->layout = gfx.pango_layout_new(canvas->context);
}

static void use_color(Canvas *canvas, Color color, double transparency)
{
    gfx.cairo_set_source_rgba(canvas->cr, (color >> 16 & 255) / 255.0, (color >> 8 & 255) / 255.0,
                              (color & 255) / 255.0, 1 - transparency);
}

Canvas *canvas_new(double width, double height, double scale, GError **error)
{
    static const char *const names[] = {DRAWING_FUNCTIONS(LIBRARY_NAME) NULL};
    if (!library_load("pangocairo-1.0", 0, names, &gfx, error))
        return NULL;
    Canvas *canvas = g_new0(Canvas, 1);
    canvas->width = MAX((int)ceil(width * scale), 1);
    canvas->height = MAX((int)ceil(height * scale), 1);
    canvas->scale = scale;
    canvas->surface =
        gfx.cairo_image_surface_create(CAIRO_FORMAT_RGB24, canvas->width, canvas->height);
    canvas->cr = gfx.cairo_create(canvas->surface);
    gfx.cairo_scale(canvas->cr, scale, scale);
    gfx.cairo_set_line_join(canvas->cr, CAIRO_LINE_JOIN_ROUND);
    prepare_text(canvas);
    if (!gfx.cairo_image_surface_get_data(canvas->surface)) {
        canvas_free(canvas);
        return fail_null(error, FAIL_LIMIT,
                         "there is no memory for the picture; choose a smaller range");
    }
    use_color(canvas, COLOR_WHITE, 0);
    gfx.cairo_paint(canvas->cr);
    return canvas;
}

void canvas_free(Canvas *canvas)
{
    if (!canvas)
        return;
    gfx.g_object_unref(canvas->layout);
    gfx.g_object_unref(canvas->context);
    gfx.cairo_destroy(canvas->cr);
    gfx.cairo_surface_destroy(canvas->surface);
    typeset_clear(&canvas->label);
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

static double near(double coordinate)
{
    return fmin(fmax(coordinate, -FARTHEST), FARTHEST);
}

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

/* Text */

static PangoFontDescription *describe(const TextRun *run)
{
    g_autofree char *families = g_strconcat(run->font.name, ",", run->metrics.substitute, NULL);
    PangoFontDescription *font = gfx.pango_font_description_new();
    gfx.pango_font_description_set_family(font, families);
    gfx.pango_font_description_set_absolute_size(font, run->metrics.em * PANGO_SCALE);
    gfx.pango_font_description_set_weight(font,
                                          run->font.bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
    gfx.pango_font_description_set_style(font, run->font.italic ? PANGO_STYLE_ITALIC
                                                                : PANGO_STYLE_NORMAL);
    return font;
}

static void add_run(PangoAttrList *list, const TextRun *run, size_t start, size_t end)
{
    const Font *font = &run->font;
    bool twice =
        font->underline == UNDERLINE_DOUBLE || font->underline == UNDERLINE_DOUBLE_ACCOUNTING;
    double rise = font->script == SCRIPT_SUPER ? 0.5 : -0.2;
    PangoFontDescription *description = describe(run);
    PangoAttribute *attributes[] = {
        gfx.pango_attr_font_desc_new(description),
        gfx.pango_attr_foreground_new((font->color >> 16 & 255) * 257,
                                      (font->color >> 8 & 255) * 257, (font->color & 255) * 257),
        font->underline
            ? gfx.pango_attr_underline_new(twice ? PANGO_UNDERLINE_DOUBLE : PANGO_UNDERLINE_SINGLE)
            : NULL,
        font->strike ? gfx.pango_attr_strikethrough_new(true) : NULL,
        font->script ? gfx.pango_attr_rise_new((int)(rise * run->metrics.em * PANGO_SCALE)) : NULL,
    };
    gfx.pango_font_description_free(description);
    for (size_t i = 0; i < G_N_ELEMENTS(attributes); i++) {
        if (!attributes[i])
            continue;
        attributes[i]->start_index = (guint)start;
        attributes[i]->end_index = (guint)end;
        gfx.pango_attr_list_insert(list, attributes[i]);
    }
}

/* Gives pango the line, to shape it and order its directions. Returns its largest em. */
static double lay_out(Canvas *canvas, const Typeset *set, const TextLine *line)
{
    g_autofree char *text = g_utf8_make_valid(
        set->text->str + line->start, (gssize)MIN(line->end - line->start, LONGEST_LINE_DRAWN));
    for (char *c = text; *c; c++)
        if ((unsigned char)*c < ' ')
            *c = ' ';
    PangoAttrList *list = gfx.pango_attr_list_new();
    double em = 0;
    size_t start = line->start;
    for (guint i = 0; i < set->runs->len && start < line->end; i++) {
        const TextRun *run = &g_array_index(set->runs, TextRun, i);
        if (run->end <= start)
            continue;
        add_run(list, run, start - line->start, run->end - line->start);
        em = fmax(em, run->font.size * PIXELS_PER_POINT);
        start = run->end;
    }
    gfx.pango_layout_set_text(canvas->layout, text, -1);
    gfx.pango_layout_set_attributes(canvas->layout, list);
    gfx.pango_attr_list_unref(list);
    return em;
}

static void draw_line(Canvas *canvas, const Typeset *set, const TextLine *line, Placement placement,
                      double top)
{
    double em = lay_out(canvas, set, line);
    PangoLayoutLine *shaped = gfx.pango_layout_get_line_readonly(canvas->layout, 0);
    PangoRectangle extents;
    gfx.pango_layout_line_get_extents(shaped, NULL, &extents);
    double width = (double)extents.width / PANGO_SCALE, squeeze = 1;
    /* In steps, since each amount is a font of its own to cairo. */
    if (placement.room > 0 && width > placement.room)
        squeeze = fmax(floor(fmax(placement.room, line->width) / width * 25) / 25, 0.6);
    squeeze = fmin(squeeze, 1);
    gfx.cairo_save(canvas->cr);
    gfx.cairo_translate(canvas->cr,
                        (set->width - width * squeeze) * placement.align - set->width / 2,
                        top + line->height / 2 + em / 3);
    gfx.cairo_scale(canvas->cr, squeeze, 1);
    gfx.cairo_move_to(canvas->cr, 0, 0);
    gfx.pango_cairo_show_layout_line(canvas->cr, shaped);
    gfx.cairo_new_path(canvas->cr);
    gfx.cairo_restore(canvas->cr);
}

void canvas_text(Canvas *canvas, const Typeset *set, Placement placement)
{
    double angle = placement.degrees * G_PI / 180, across = fabs(cos(angle)), up = fabs(sin(angle));
    double x = placement.at.x + (0.5 - placement.across) * (set->width * across + set->height * up);
    double y = placement.at.y + (0.5 - placement.down) * (set->width * up + set->height * across);
    if (!isfinite(x + y))
        return;
    gfx.cairo_save(canvas->cr);
    gfx.cairo_translate(canvas->cr, near(x), near(y));
    if (angle != 0)
        gfx.cairo_rotate(canvas->cr, -angle);
    double top = -set->height / 2, bottom = canvas->height / canvas->scale;
    EACH_ITEM (const TextLine, line, set->lines) {
        if (line->end > line->start &&
            (angle != 0 || (y + top + line->height > 0 && y + top < bottom)))
            draw_line(canvas, set, line, placement, top);
        top += line->height;
    }
    gfx.cairo_restore(canvas->cr);
}

void canvas_label(Canvas *canvas, const Font *font, const char *text, Placement placement)
{
    typeset_text(&canvas->label, font, text);
    typeset_break(&canvas->label, false, INFINITY);
    placement.align = placement.across;
    canvas_text(canvas, &canvas->label, placement);
}

/* Images */

static void limit_size(GdkPixbufLoader *loader, int width, int height, void *data)
{
    const Point *wanted = data;
    /* A size of zero stops the loader. */
    if ((double)width * height > MAX_IMAGE_PIXELS)
        images.gdk_pixbuf_loader_set_size(loader, 0, 0);
    else if (width > 2 * wanted->x && height > 2 * wanted->y)
        images.gdk_pixbuf_loader_set_size(loader, (int)wanted->x + 1, (int)wanted->y + 1);
}

static cairo_surface_t *surface_from(const GdkPixbuf *image, int width, int height)
{
    cairo_surface_t *surface = gfx.cairo_image_surface_create(CAIRO_FORMAT_ARGB32, width, height);
    uint32_t *out = (uint32_t *)gfx.cairo_image_surface_get_data(surface);
    int channels = images.gdk_pixbuf_get_n_channels(image);
    for (int y = 0; out && y < height; y++) {
        const uint8_t *in = images.gdk_pixbuf_read_pixels(image) +
                            (size_t)y * (size_t)images.gdk_pixbuf_get_rowstride(image);
        for (int x = 0; x < width; x++, in += channels) {
            uint32_t alpha = channels == 4 ? in[3] : 255;
            *out++ = alpha << 24 | in[0] * alpha / 255 << 16 | in[1] * alpha / 255 << 8 |
                     in[2] * alpha / 255;
        }
    }
    gfx.cairo_surface_mark_dirty(surface);
    return surface;
}

static void paint_image(Canvas *canvas, const GdkPixbuf *image, Box whole)
{
    int width = images.gdk_pixbuf_get_width(image), height = images.gdk_pixbuf_get_height(image);
    cairo_surface_t *surface = surface_from(image, width, height);
    gfx.cairo_translate(canvas->cr, whole.x, whole.y);
    gfx.cairo_scale(canvas->cr, whole.width / width, whole.height / height);
    gfx.cairo_set_source_surface(canvas->cr, surface, 0, 0);
    gfx.cairo_pattern_set_extend(gfx.cairo_get_source(canvas->cr), CAIRO_EXTEND_PAD);
    gfx.cairo_rectangle(canvas->cr, 0, 0, width, height);
    gfx.cairo_fill(canvas->cr);
    gfx.cairo_surface_destroy(surface);
}

bool canvas_image(Canvas *canvas, GBytes *file, Box box, Box shown)
{
    static const char *const names[] = {IMAGE_FUNCTIONS(LIBRARY_NAME) NULL};
    Box whole = {0, 0, box.width / shown.width, box.height / shown.height};
    whole.x = box.x - shown.x * whole.width;
    whole.y = box.y - shown.y * whole.height;
    if (!(whole.width >= 1 && whole.height >= 1 && whole.width + whole.height < FARTHEST) ||
        !g_bytes_get_size(file) || !library_load("gdk_pixbuf-2.0", 0, names, &images, NULL))
        return false;
    Point wanted = {whole.width * canvas->scale, whole.height * canvas->scale};
    GdkPixbufLoader *loader = images.gdk_pixbuf_loader_new();
    images.g_signal_connect_data(loader, "size-prepared", G_CALLBACK(limit_size), &wanted, NULL, 0);
    bool written = images.gdk_pixbuf_loader_write(loader, g_bytes_get_data(file, NULL),
                                                  g_bytes_get_size(file), NULL);
    bool complete = images.gdk_pixbuf_loader_close(loader, NULL) && written;
    const GdkPixbuf *image = complete ? images.gdk_pixbuf_loader_get_pixbuf(loader) : NULL;
    if (image) {
        canvas_clip(canvas, box);
        paint_image(canvas, image, whole);
        canvas_unclip(canvas);
    }
    gfx.g_object_unref(loader);
    return image != NULL;
}
