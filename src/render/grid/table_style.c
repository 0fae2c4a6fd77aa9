/* Table styles: Excel's sixty built-in ones, which files only name, and a workbook's own. */
#include "render/scene.h"

#include "book/related.h"
#include "book/table.h"

/* Where a cell lies in its table. */
typedef struct {
    bool header, totals, striped, emphasized;
    bool outer[SIDE_COUNT];
} TablePosition;

static void set_border(Style *style, Side side, LineStyle line, Color color)
{
    style->borders[side] = (Border){line, color};
}

static void set_grid(Style *style, Color color)
{
    for (Side side = 0; side < SIDE_COUNT; side++)
        set_border(style, side, LINE_THIN, color);
}

static void set_outline(Style *style, const TablePosition *place, Color color)
{
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (place->outer[side])
            set_border(style, side, LINE_THIN, color);
}

static void set_band(Style *style, Color fill)
{
    style->fill = fill;
    style->font.color = COLOR_WHITE;
}

/* Each family has seven styles: a grey one, then one for each accent colour. */

static void apply_light(Style *style, const TablePosition *place, int family, Color color)
{
    if (place->striped && family != 1)
        style->fill = color_tint(color, color == COLOR_BLACK ? 0.85 : 0.8);
    if (family == 0) {
        style->font.color = color_tint(color, -0.25);
        if (place->outer[SIDE_TOP] || place->totals)
            set_border(style, SIDE_TOP, LINE_THIN, color);
        if (place->outer[SIDE_BOTTOM] || place->header)
            set_border(style, SIDE_BOTTOM, LINE_THIN, color);
        return;
    }
    if (family == 1) {
        set_outline(style, place, color);
        set_border(style, SIDE_TOP, LINE_THIN, color);
        if (place->header)
            set_band(style, color);
    } else {
        set_grid(style, color);
    }
    if (place->totals)
        set_border(style, SIDE_TOP, LINE_DOUBLE, color);
}

static void apply_medium(Style *style, const TablePosition *place, int family, Color color)
{
    Color soft = color_tint(color, 0.4), pale = color_tint(color, 0.8);
    if (family == 0 || family == 2) {
        style->fill = !place->striped ? COLOR_NONE : family == 0 ? pale : 0xD9D9D9;
        if (family == 0) {
            set_outline(style, place, soft);
            set_border(style, SIDE_BOTTOM, LINE_THIN, soft);
        } else if (place->header || place->outer[SIDE_BOTTOM]) {
            set_border(style, SIDE_BOTTOM, LINE_MEDIUM, COLOR_BLACK);
        }
        if (place->totals)
            set_border(style, SIDE_TOP, LINE_DOUBLE, family == 0 ? color : COLOR_BLACK);
    } else {
        style->fill = place->striped ? color_tint(color, 0.6) : pale;
        set_grid(style, family == 1 ? COLOR_WHITE : soft);
    }
    if ((place->header && family != 3) || (family == 1 && (place->totals || place->emphasized)))
        set_band(style, color);
}

static void apply_dark(Style *style, const TablePosition *place, int number, Color color)
{
    if (number > 7) {
        style->fill = color_tint(color, place->striped ? 0.6 : 0.8);
    } else {
        Color body = color == COLOR_BLACK ? 0x737373 : color;
        set_band(style, color_tint(body, place->totals ? -0.5 : place->striped ? -0.25 : 0));
    }
    if (place->header)
        set_band(style, number > 8 ? color : COLOR_BLACK);
}

static bool apply_built_in(Book *book, const char *name, const TablePosition *place, Style *style)
{
    const char *digits = strpbrk(name, "123456789");
    if (!g_str_has_prefix(name, "TableStyle") || !digits)
        return false;
    int number = (int)MIN(g_ascii_strtoll(digits, NULL, 10), 28), accent = (number - 1) % 7;
    Color color = accent ? book_theme(book)->colors[THEME_ACCENT1 + accent - 1] : COLOR_BLACK;
    style->font.bold = place->header || place->totals || place->emphasized;
    if (strstr(name, "Light"))
        apply_light(style, place, (number - 1) / 7, color);
    else if (strstr(name, "Medium"))
        apply_medium(style, place, (number - 1) / 7, color);
    else
        apply_dark(style, place, number, color);
    return true;
}

static void apply_element(Book *book, const XmlNode *definition, const char *type,
                          const TablePosition *place, Style *style)
{
    XML_EACH (element, definition, "tableStyleElement") {
        if (!xml_is(element, "type", type))
            continue;
        StyleChange change = *book_differential_style(book, xml_get_int(element, "dxfId", -1));
        for (Side side = 0; side < SIDE_COUNT; side++)
            if (!place->outer[side] && (side <= SIDE_RIGHT || g_str_equal(type, "wholeTable")))
                change.properties &= ~((unsigned)STYLE_BORDER_LEFT << side);
        style_apply(style, &change);
    }
}

static void apply_custom(Book *book, const char *name, const TablePosition *place, Style *style)
{
    const XmlNode *styles = related_root(book, book->part, "styles");
    XML_EACH (definition, xml_child(styles, "tableStyles"), "tableStyle") {
        if (!xml_is(definition, "name", name))
            continue;
        apply_element(book, definition, "wholeTable", place, style);
        apply_element(book, definition,
                      place->header    ? "headerRow"
                      : place->totals  ? "totalRow"
                      : place->striped ? "firstRowStripe"
                                       : "secondRowStripe",
                      place, style);
    }
}

static TablePosition place_in(const Table *table, const XmlNode *options, Address at)
{
    Range range = table->range;
    TablePosition place = {
        .header = table->has_header && at.row == range.top,
        .totals = table->has_totals && at.row == range.bottom,
        .outer = {at.column == range.left, at.column == range.right, at.row == range.top,
                  at.row == range.bottom},
    };
    bool odd_row = (at.row - range.top - table->has_header) % 2 == 0;
    bool odd_column = (at.column - range.left) % 2 == 0;
    place.striped = !place.header && !place.totals &&
                    ((odd_row && xml_get_flag(options, "showRowStripes", false)) ||
                     (odd_column && xml_get_flag(options, "showColumnStripes", false)));
    place.emphasized =
        (place.outer[SIDE_LEFT] && xml_get_flag(options, "showFirstColumn", false)) ||
        (place.outer[SIDE_RIGHT] && xml_get_flag(options, "showLastColumn", false));
    return place;
}

static bool apply_table(Sheet *sheet, Address at, Style *style)
{
    const Table *table = sheet_table_at(sheet, at);
    const XmlNode *options = table ? xml_child(table->xml, "tableStyleInfo") : NULL;
    const char *name = xml_get(options, "name", NULL);
    if (!name)
        return false;
    TablePosition place = place_in(table, options, at);
    if (!apply_built_in(sheet->book, name, &place, style))
        apply_custom(sheet->book, name, &place, style);
    return true;
}

void table_style_apply(Sheet *sheet, Address at, Style *style)
{
    Color automatic = book_default_font(sheet->book)->color;
    Style beneath = {.font.color = automatic, .fill = COLOR_NONE};
    if (!apply_table(sheet, at, &beneath) && !pivot_style_apply(sheet, at, &beneath))
        return;
    style->font.bold |= beneath.font.bold;
    if (style->font.color == automatic)
        style->font.color = beneath.font.color;
    if (style->fill == COLOR_NONE)
        style->fill = beneath.fill;
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (style->borders[side].line == LINE_NONE)
            style->borders[side] = beneath.borders[side];
}
