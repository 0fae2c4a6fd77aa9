/* Shared by the files that make up a Canvas. */
#pragma once

#include "base/library.h"
#include "render/canvas.h"

#include <cairo-pdf.h>
#include <pango/pangocairo.h>

/* cairo's coordinates wrap around beyond eight million. */
#define FARTHEST 1e5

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
    X(pango_layout_get_line) X(pango_layout_line_get_extents) \
    X(pango_font_description_new) X(pango_font_description_free) \
    X(pango_font_description_set_family) X(pango_font_description_set_absolute_size) \
    X(pango_font_description_set_weight) X(pango_font_description_set_style) \
    X(pango_attr_list_new) X(pango_attr_list_unref) X(pango_attr_list_insert) \
    X(pango_attr_font_desc_new) X(pango_attr_foreground_new) X(pango_attr_underline_new) \
    X(pango_attr_strikethrough_new) X(pango_attr_rise_new) X(g_object_unref) \
    X(cairo_pdf_surface_create_for_stream) X(cairo_pdf_surface_set_size) \
    X(cairo_pdf_surface_set_metadata) X(cairo_pdf_surface_add_outline) X(cairo_show_page) \
    X(cairo_identity_matrix) X(cairo_surface_finish) X(cairo_status) X(cairo_status_to_string) \
    X(cairo_surface_set_mime_data) X(pango_attr_font_features_new) X(pango_context_load_font) \
    X(cairo_surface_status) X(pango_font_describe) X(pango_font_description_get_family)
// clang-format on

typedef struct {
    DRAWING_FUNCTIONS(LIBRARY_POINTER)
} DrawingLibrary;

/* Loaded by the time that there is a canvas. */
extern DrawingLibrary gfx;

struct Canvas {
    cairo_surface_t *surface;
    cairo_t *cr;
    int width, height;
    double scale;
    GByteArray *pdf; /* What has been written so far; NULL for a picture. */
    int pages;
    PangoContext *context;
    PangoLayout *layout;
    Typeset label;
    GHashTable
        *font_names;  /* Of the text that was drawn, each to the family that we fall back on. */
    GString *missing; /* The first few characters that no font has, each once. */
};

static inline double near(double coordinate)
{
    return fmin(fmax(coordinate, -FARTHEST), FARTHEST);
}

void canvas_prepare_text(Canvas *canvas);
void canvas_release_text(Canvas *canvas);
