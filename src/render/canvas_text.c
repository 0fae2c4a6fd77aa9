/* Text on a canvas, and the fonts that it lacked. */
#include "render/canvas_private.h"

#include "base/text.h"

#define LONGEST_LINE_DRAWN 2000 /* Bytes; more than any picture is wide. */
#define MOST_MISSING_NAMED 12

void canvas_prepare_text(Canvas *canvas)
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
    canvas->font_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    canvas->missing = g_string_new(NULL);
}

void canvas_release_text(Canvas *canvas)
{
    gfx.g_object_unref(canvas->layout);
    gfx.g_object_unref(canvas->context);
    typeset_clear(&canvas->label);
    g_hash_table_unref(canvas->font_names);
    g_string_free(canvas->missing, true);
}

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
        /* Excel joins no Latin letters, and joined ones are hard to search for in a PDF. */
        gfx.pango_attr_font_features_new("liga=0,dlig=0"),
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
        if (!g_hash_table_contains(canvas->font_names, run->font.name))
            g_hash_table_insert(canvas->font_names, g_strdup(run->font.name),
                                (char *)run->metrics.substitute);
        em = fmax(em, run->font.size * PIXELS_PER_POINT);
        start = run->end;
    }
    gfx.pango_layout_set_text(canvas->layout, text, -1);
    gfx.pango_layout_set_attributes(canvas->layout, list);
    gfx.pango_attr_list_unref(list);
    return em;
}

static void note_missing(Canvas *canvas, gunichar character)
{
    if (g_unichar_isgraph(character) &&
        g_utf8_strlen(canvas->missing->str, -1) < MOST_MISSING_NAMED &&
        !g_utf8_strchr(canvas->missing->str, -1, character))
        g_string_append_unichar(canvas->missing, character);
}

/* pango would draw a box for a character that no font has. */
static void drop_missing_glyphs(Canvas *canvas, PangoLayoutLine *line)
{
    for (const GSList *link = line->runs; link; link = link->next) {
        PangoGlyphString *glyphs = ((PangoGlyphItem *)link->data)->glyphs;
        for (int i = 0; i < glyphs->num_glyphs; i++) {
            PangoGlyph *glyph = &glyphs->glyphs[i].glyph;
            if (!(*glyph & PANGO_GLYPH_UNKNOWN_FLAG))
                continue;
            note_missing(canvas, *glyph & ~PANGO_GLYPH_UNKNOWN_FLAG);
            *glyph = PANGO_GLYPH_EMPTY;
        }
    }
}

static void draw_line(Canvas *canvas, const Typeset *set, const TextLine *line, Placement placement,
                      double top)
{
    double em = lay_out(canvas, set, line);
    PangoLayoutLine *shaped = gfx.pango_layout_get_line(canvas->layout, 0);
    drop_missing_glyphs(canvas, shaped);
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

/* What was lacking */

static const char *font_package(gunichar character)
{
    const gunichar first_emoji = 0x1F000, last_emoji = 0x1FAFF;
    if (character >= first_emoji && character <= last_emoji)
        return "fonts-noto-color-emoji";
    return g_unichar_iswide(character) ? "fonts-noto-cjk" : "fonts-noto-core";
}

bool canvas_note_missing_characters(const Canvas *canvas, GPtrArray *notes)
{
    const char *missing = canvas->missing->str;
    if (*missing)
        g_ptr_array_add(
            notes, g_strdup_printf("No installed font has some characters, such as %s, so they "
                                   "are left out; install one that does, such as the package %s",
                                   missing, font_package(g_utf8_get_char(missing))));
    return *missing;
}

static char *installed_family(const Canvas *canvas, const char *name, const char *substitute)
{
    TextRun run = {.font = {.name = name}, .metrics = {.em = 1, .substitute = substitute}};
    PangoFontDescription *wanted = describe(&run);
    PangoFont *font = gfx.pango_context_load_font(canvas->context, wanted);
    gfx.pango_font_description_free(wanted);
    if (!font)
        return g_strdup("no font");
    PangoFontDescription *found = gfx.pango_font_describe(font);
    char *family = g_strdup(gfx.pango_font_description_get_family(found));
    gfx.pango_font_description_free(found);
    gfx.g_object_unref(font);
    return family;
}

/* These were drawn to the same widths, so that one can take the other's place unnoticed. */
static bool is_twin(const char *name, const char *family)
{
    static const char *const twins[][2] = {
        {"Calibri", "Carlito"},
        {"Cambria", "Caladea"},
        {"Arial", "Liberation Sans"},
        {"Helvetica", "Liberation Sans"},
        {"Arial Narrow", "Liberation Sans Narrow"},
        {"Times New Roman", "Liberation Serif"},
        {"Courier New", "Liberation Mono"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(twins); i++)
        if (text_equal_nocase(name, twins[i][0]) && g_str_equal(family, twins[i][1]))
            return true;
    return text_equal_nocase(name, family);
}

void canvas_note_missing_fonts(const Canvas *canvas, GPtrArray *notes)
{
    g_autoptr(GList) names =
        g_list_sort(g_hash_table_get_keys(canvas->font_names), (GCompareFunc)strcmp);
    g_autoptr(GString) list = g_string_new(NULL);
    int count = 0;
    for (const GList *link = names; link && count < MOST_MISSING_NAMED; link = link->next) {
        const char *name = link->data;
        g_autofree char *family =
            installed_family(canvas, name, g_hash_table_lookup(canvas->font_names, name));
        if (!is_twin(name, family))
            g_string_append_printf(list, "%s%s for %s", count++ ? ", " : "", family, name);
    }
    if (count)
        g_ptr_array_add(
            notes, g_strdup_printf("Fonts that are not installed were replaced: %s", list->str));
}
