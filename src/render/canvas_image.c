/* Images on a canvas. */
#include "render/canvas_private.h"

#include "base/file.h"

#include <gdk-pixbuf/gdk-pixbuf.h>

// clang-format off
#define IMAGE_FUNCTIONS(X) \
    X(gdk_pixbuf_loader_new) X(gdk_pixbuf_loader_write) X(gdk_pixbuf_loader_close) \
    X(gdk_pixbuf_loader_get_pixbuf) X(gdk_pixbuf_loader_set_size) X(gdk_pixbuf_get_width) \
    X(gdk_pixbuf_get_height) X(gdk_pixbuf_get_rowstride) X(gdk_pixbuf_get_n_channels) \
    X(gdk_pixbuf_read_pixels) X(g_signal_connect_data)
// clang-format on

static struct {
    IMAGE_FUNCTIONS(LIBRARY_POINTER)
} images;

static void limit_size(GdkPixbufLoader *loader, int width, int height, void *data)
{
    const Point *wanted = data;
    /* A size of zero stops the loader. */
    if ((double)width * height > MAX_IMAGE_PIXELS)
        images.gdk_pixbuf_loader_set_size(loader, 0, 0);
    else if (width > 2 * wanted->x && height > 2 * wanted->y)
        images.gdk_pixbuf_loader_set_size(loader, (int)wanted->x + 1, (int)wanted->y + 1);
}

static cairo_surface_t *surface_from(const GdkPixbuf *image, int left, int top, int width,
                                     int height)
{
    cairo_surface_t *surface = gfx.cairo_image_surface_create(CAIRO_FORMAT_ARGB32, width, height);
    uint32_t *out = (uint32_t *)gfx.cairo_image_surface_get_data(surface);
    int channels = images.gdk_pixbuf_get_n_channels(image);
    for (int y = 0; out && y < height; y++) {
        const uint8_t *in = images.gdk_pixbuf_read_pixels(image) +
                            (size_t)(top + y) * (size_t)images.gdk_pixbuf_get_rowstride(image) +
                            (size_t)left * (size_t)channels;
        for (int x = 0; x < width; x++, in += channels) {
            uint32_t alpha = channels == 4 ? in[3] : 255;
            *out++ = alpha << 24 | in[0] * alpha / 255 << 16 | in[1] * alpha / 255 << 8 |
                     in[2] * alpha / 255;
        }
    }
    gfx.cairo_surface_mark_dirty(surface);
    return surface;
}

static bool is_jpeg(GBytes *file)
{
    return g_bytes_get_size(file) > 2 && memcmp(g_bytes_get_data(file, NULL), "\xFF\xD8", 2) == 0;
}

/* A PDF then stores a logo once for all its pages, and a photograph as the JPEG that it is. */
static void attach_source(cairo_surface_t *surface, GBytes *file, int width)
{
    char *id = g_strdup_printf("%" G_GUINT64_FORMAT " %d", file_fingerprint(file), width);
    gfx.cairo_surface_set_mime_data(surface, CAIRO_MIME_TYPE_UNIQUE_ID, (unsigned char *)id,
                                    strlen(id), g_free, id);
    if (is_jpeg(file))
        gfx.cairo_surface_set_mime_data(surface, CAIRO_MIME_TYPE_JPEG, g_bytes_get_data(file, NULL),
                                        g_bytes_get_size(file), (cairo_destroy_func_t)g_bytes_unref,
                                        g_bytes_ref(file));
}

/* What was cropped off must not travel with a PDF, so only the part that shows is painted. */
static void paint_image(Canvas *canvas, const GdkPixbuf *image, GBytes *file, Box whole, Box shown)
{
    int width = images.gdk_pixbuf_get_width(image), height = images.gdk_pixbuf_get_height(image);
    int left = (int)CLAMP(shown.x * width, 0, width - 1);
    int top = (int)CLAMP(shown.y * height, 0, height - 1);
    int across = (int)CLAMP(ceil((shown.x + shown.width) * width), left + 1, width) - left;
    int down = (int)CLAMP(ceil((shown.y + shown.height) * height), top + 1, height) - top;
    cairo_surface_t *surface = surface_from(image, left, top, across, down);
    if (canvas->pdf && across == width && down == height)
        attach_source(surface, file, width);
    gfx.cairo_translate(canvas->cr, whole.x, whole.y);
    gfx.cairo_scale(canvas->cr, whole.width / width, whole.height / height);
    gfx.cairo_set_source_surface(canvas->cr, surface, left, top);
    gfx.cairo_pattern_set_extend(gfx.cairo_get_source(canvas->cr), CAIRO_EXTEND_PAD);
    gfx.cairo_rectangle(canvas->cr, left, top, across, down);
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
        paint_image(canvas, image, file, whole, shown);
        canvas_unclip(canvas);
    }
    gfx.g_object_unref(loader);
    return image != NULL;
}
