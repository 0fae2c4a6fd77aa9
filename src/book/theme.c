#include "book/theme.h"

#include "base/format/palette.h"
#include "book/related.h"

#include <string.h>

#define PALETTE_SIZE 64
#define SYSTEM_BACKGROUND 65

typedef struct {
    Theme theme;
    Color palette[PALETTE_SIZE];
    bool palette_read;
} Colors;

static const Theme office_theme = {
    {0xFFFFFF, 0x000000, 0xE7E6E6, 0x44546A, 0x4472C4, 0xED7D31, 0xA5A5A5, 0xFFC000, 0x5B9BD5,
     0x70AD47, 0x0563C1, 0x954F72},
    "Calibri Light",
    "Calibri",
};

static const char *const scheme_names[THEME_COLOR_COUNT] = {
    "lt1",     "dk1",     "lt2",     "dk2",     "accent1", "accent2",
    "accent3", "accent4", "accent5", "accent6", "hlink",   "folHlink",
};

/* What drawings call the first four. */
static const char *const scheme_aliases[] = {"bg1", "tx1", "bg2", "tx2"};

static GQuark colors_key(void)
{
    return g_quark_from_static_string("colors");
}

static Color drawing_base_color(const Theme *theme, const XmlNode *node)
{
    const char *value = xml_get(node, "val", "");
    if (g_str_equal(node->name, "srgbClr"))
        return color_from_hex(value, COLOR_NONE);
    if (g_str_equal(node->name, "sysClr"))
        return color_from_hex(xml_get(node, "lastClr", ""),
                              g_str_equal(value, "window") ? COLOR_WHITE : COLOR_BLACK);
    Color color = COLOR_NONE;
    if (g_str_equal(node->name, "prstClr"))
        color_parse(value, &color, NULL);
    else if (g_str_equal(node->name, "schemeClr"))
        for (size_t i = 0; i < THEME_COLOR_COUNT; i++)
            if (g_str_equal(value, scheme_names[i]) ||
                (i < G_N_ELEMENTS(scheme_aliases) && g_str_equal(value, scheme_aliases[i])))
                color = theme->colors[i];
    return color;
}

static Color drawing_color(const Theme *theme, const XmlNode *parent, Color fallback)
{
    const XmlNode *node = xml_child(parent, NULL);
    Color color = node ? drawing_base_color(theme, node) : COLOR_NONE;
    if (color == COLOR_NONE)
        return fallback;
    color =
        color_scale_lightness(color, xml_get_number(xml_child(node, "lumMod"), "val", 1e5) / 1e5,
                              xml_get_number(xml_child(node, "lumOff"), "val", 0) / 1e5);
    color =
        color_blend(COLOR_BLACK, color, xml_get_number(xml_child(node, "shade"), "val", 1e5) / 1e5);
    return color_blend(COLOR_WHITE, color,
                       xml_get_number(xml_child(node, "tint"), "val", 1e5) / 1e5);
}

static void read_theme(Book *book, Theme *theme)
{
    const XmlNode *elements = xml_child(related_root(book, book->part, "theme"), "themeElements");
    const XmlNode *scheme = xml_child(elements, "clrScheme");
    for (int i = 0; i < THEME_COLOR_COUNT; i++)
        theme->colors[i] = drawing_color(&office_theme, xml_child(scheme, scheme_names[i]),
                                         office_theme.colors[i]);
    theme->heading_font = xml_get(xml_path(elements, "fontScheme/majorFont/latin"), "typeface",
                                  office_theme.heading_font);
    theme->body_font = xml_get(xml_path(elements, "fontScheme/minorFont/latin"), "typeface",
                               office_theme.body_font);
}

static Colors *book_colors(Book *book)
{
    Colors *colors = book_attachment(book, colors_key());
    if (!colors) {
        colors = g_new0(Colors, 1);
        read_theme(book, &colors->theme);
        book_attach(book, colors_key(), colors, g_free);
    }
    return colors;
}

const Theme *book_theme(Book *book)
{
    return &book_colors(book)->theme;
}

bool book_has_theme(Book *book)
{
    return package_related(book->package, book->part, "theme") != NULL;
}

static const Color *book_palette(Book *book)
{
    Colors *colors = book_colors(book);
    if (!colors->palette_read) {
        const XmlNode *entry =
            xml_path(related_root(book, book->part, "styles"), "colors/indexedColors/rgbColor");
        for (int i = 0; i < PALETTE_SIZE; i++, entry = xml_next(entry, "rgbColor"))
            colors->palette[i] =
                color_from_hex(xml_get(entry, "rgb", ""), palette_color(i < 8 ? i : i - 8));
        colors->palette_read = true;
    }
    return colors->palette;
}

Color color_from_xml(Book *book, const XmlNode *node, Color fallback)
{
    int slot = xml_get_int(node, "theme", -1), index = xml_get_int(node, "indexed", -1);
    Color color = color_from_hex(xml_get(node, "rgb", ""), COLOR_NONE);
    if (slot >= 0 && slot < THEME_COLOR_COUNT)
        color = book_theme(book)->colors[slot];
    else if (color == COLOR_NONE && index >= 0 && index < PALETTE_SIZE)
        color = book_palette(book)[index];
    else if (color == COLOR_NONE && index == SYSTEM_BACKGROUND)
        color = COLOR_WHITE;
    return color == COLOR_NONE ? fallback : color_tint(color, xml_get_number(node, "tint", 0));
}

Color color_from_drawing(Book *book, const XmlNode *parent, Color fallback)
{
    return drawing_color(book_theme(book), parent, fallback);
}

#define THRICE(markup) markup markup markup
#define OWN_COLOR "<a:solidFill><a:schemeClr val=\"phClr\"/></a:solidFill>"

/* The schema wants three of each. */
// clang-format off
static const char plain_formats[] =
    "<a:fmtScheme name=\"Plain\">"
    "<a:fillStyleLst>" THRICE(OWN_COLOR) "</a:fillStyleLst>"
    "<a:lnStyleLst>" THRICE("<a:ln w=\"9525\">" OWN_COLOR "</a:ln>") "</a:lnStyleLst>"
    "<a:effectStyleLst>" THRICE("<a:effectStyle><a:effectLst/></a:effectStyle>") "</a:effectStyleLst>"
    "<a:bgFillStyleLst>" THRICE(OWN_COLOR) "</a:bgFillStyleLst>"
    "</a:fmtScheme>";
// clang-format on

static void write_font(GString *out, const char *role, const char *name)
{
    xml_printf(out,
               "<a:%s><a:latin typeface=\"%s\"/><a:ea typeface=\"\"/><a:cs typeface=\"\"/></a:%s>",
               role, name, role);
}

void book_add_theme(Book *book, const char *name, const Theme *theme)
{
    if (book_has_theme(book))
        return;
    g_autoptr(GString) out = g_string_new(NULL);
    xml_printf(out,
               "<a:theme xmlns:a=\"http://schemas.openxmlformats.org/drawingml/2006/main\" "
               "name=\"%s\"><a:themeElements><a:clrScheme name=\"%s\">",
               name, name);
    for (int i = 0; i < THEME_COLOR_COUNT; i++) {
        int slot = i < THEME_ACCENT1 ? i ^ 1 : i; /* The part has each dark before its light. */
        xml_printf(out, "<a:%s><a:srgbClr val=\"%s\"/></a:%s>", scheme_names[slot],
                   color_name(theme->colors[slot]).text, scheme_names[slot]);
    }
    xml_printf(out, "</a:clrScheme><a:fontScheme name=\"%s\">", name);
    write_font(out, "majorFont", theme->heading_font);
    write_font(out, "minorFont", theme->body_font);
    g_string_append_printf(out, "</a:fontScheme>%s</a:themeElements></a:theme>", plain_formats);

    const char *part =
        package_add_xml(book->package, "xl/theme/theme#.xml",
                        "application/vnd.openxmlformats-officedocument.theme+xml", out->str);
    package_link(book->package, book->part, "theme", part, false);
    read_theme(book, &book_colors(book)->theme);
}
