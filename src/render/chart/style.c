/* How a chart's series, points and labels look. */
#include "render/chart/view.h"

#define MOST_LABELLED_POINTS 200

double chart_number(const XmlNode *parent, const char *child, double fallback)
{
    return xml_get_number(xml_child(parent, child), "val", fallback);
}

bool chart_flag(const XmlNode *parent, const char *child, bool fallback)
{
    const XmlNode *node = xml_child(parent, child);
    return node ? xml_get_flag(node, "val", true) : fallback;
}

const char *chart_word(const XmlNode *parent, const char *child, const char *fallback)
{
    return xml_get(xml_child(parent, child), "val", fallback);
}

const char *chart_format(const XmlNode *node, const char *of_cells)
{
    const XmlNode *format = xml_child(node, "numFmt");
    if (of_cells && (!format || xml_get_flag(format, "sourceLinked", false)))
        return of_cells;
    return xml_get(format, "formatCode", "General");
}

char *chart_number_text(const ChartView *view, const char *format, double number)
{
    GString *text = g_string_new(NULL);
    if (isfinite(number))
        format_append(text, text_format(view->book, format), value_number(number),
                      view->book->date1904);
    separators_apply(&view->scene->separators, format, text, NULL);
    return g_strstrip(g_string_free(text, false));
}

char *trace_category(const ChartView *view, const Trace *trace, int index, const XmlNode *axis)
{
    const GArray *values = trace->categories.values;
    if (!values->len)
        return g_strdup_printf("%d", index + 1);
    Value value = (guint)index < values->len ? g_array_index(values, Value, index) : value_empty();
    if (value.kind == VALUE_NUMBER)
        return chart_number_text(view, chart_format(axis, trace->categories.format), value.number);
    return value_to_string(value);
}

Color chart_automatic_color(Book *book, int index)
{
    static const double tints[] = {0, -0.4, 0.3, -0.2, 0.5};
    return color_tint(book_theme(book)->colors[THEME_ACCENT1 + index % THEME_ACCENT_COUNT],
                      tints[(size_t)index / THEME_ACCENT_COUNT % G_N_ELEMENTS(tints)]);
}

bool trace_varies_colors(const Trace *trace)
{
    const ChartPlot *plot = trace->plot;
    if (plot_is_round(plot->kind))
        return chart_flag(plot->node, "varyColors", true);
    return plot->kind <= PLOT_BAR && plot->series->len == 1 &&
           chart_flag(plot->node, "varyColors", false) && !xml_path(trace->node, "spPr/solidFill");
}

static const XmlNode *entry_for(const XmlNode *parent, const char *name, int index)
{
    XML_EACH (entry, parent, name)
        if (chart_number(entry, "idx", -2) == index)
            return entry;
    return NULL;
}

Paint trace_paint(const ChartView *view, const Trace *trace, int index)
{
    const ChartPlot *plot = trace->plot;
    bool is_line = plot->kind == PLOT_LINE || plot->kind == PLOT_SCATTER ||
                   (plot->kind == PLOT_RADAR &&
                    !g_str_equal(chart_word(plot->node, "radarStyle", ""), "filled"));
    Color color = index >= 0 && trace_varies_colors(trace)
                      ? chart_automatic_color(view->book, index)
                      : trace->color;
    Paint paint = is_line ? paint_line(color, 3) : (Paint){color, COLOR_NONE, 1};
    paint = shape_paint(view->book, xml_child(trace->node, "spPr"), paint);
    paint = shape_paint(view->book, xml_child(entry_for(trace->node, "dPt", index), "spPr"), paint);
    if (is_line)
        paint.fill = COLOR_NONE;
    return paint;
}

void draw_marker(const ChartView *view, const Trace *trace, int index, Point at)
{
    static const char *const automatic[] = {"diamond", "square", "triangle", "circle"};
    const XmlNode *own = xml_child(entry_for(trace->node, "dPt", index), "marker");
    const XmlNode *marker = own ? own : xml_child(trace->node, "marker");
    const char *symbol = chart_word(marker, "symbol", "auto");
    if (g_str_equal(symbol, "none") || (!marker && !chart_flag(trace->plot->node, "marker", true)))
        return;
    if (g_str_equal(symbol, "auto"))
        symbol = automatic[(size_t)trace->place % G_N_ELEMENTS(automatic)];
    Color line = trace_paint(view, trace, -1).line,
          color = line == COLOR_NONE ? trace->color : line;
    Paint paint = shape_paint(view->book, xml_child(marker, "spPr"), (Paint){color, COLOR_NONE, 1});
    double size = fmin(fmax(chart_number(marker, "size", 6), 2), 72) * PIXELS_PER_POINT;
    Box box = {at.x - size / 2, at.y - size / 2, size, size};
    Point diamond[] = {box_point(box, 0.5, 0), box_point(box, 1, 0.5), box_point(box, 0.5, 1),
                       box_point(box, 0, 0.5)};
    Point triangle[] = {box_point(box, 0.5, 0), box_point(box, 1, 1), box_point(box, 0, 1)};
    if (g_str_equal(symbol, "square") || g_str_equal(symbol, "dash"))
        canvas_box(view->canvas, box_inset(box, 0, symbol[0] == 'd' ? size * 0.4 : 0), paint);
    else if (g_str_equal(symbol, "diamond"))
        canvas_polygon(view->canvas, diamond, G_N_ELEMENTS(diamond), paint);
    else if (g_str_equal(symbol, "triangle"))
        canvas_polygon(view->canvas, triangle, G_N_ELEMENTS(triangle), paint);
    else
        canvas_ellipse(view->canvas, box, paint);
}

static void add_part(GString *text, const char *separator, char *part)
{
    g_string_append_printf(text, "%s%s", text->len ? separator : "", part);
    g_free(part);
}

static char *label_cell_text(const ChartView *view, const Trace *trace, int index)
{
    Trace cells = {.categories = trace->label_cells};
    bool has_cells = cells.categories.values && cells.categories.values->len;
    return has_cells ? trace_category(view, &cells, index, NULL) : g_strdup("");
}

/* A field of a label's own text, such as [VALUE]. */
static char *field_text(const ChartView *view, const Trace *trace, int index, const XmlNode *field,
                        const char *format, double share)
{
    if (xml_is(field, "type", "CELLRANGE"))
        return label_cell_text(view, trace, index);
    if (xml_is(field, "type", "VALUE") || xml_is(field, "type", "YVALUE"))
        return chart_number_text(view, format, trace->values[index]);
    if (xml_is(field, "type", "CATEGORYNAME") || xml_is(field, "type", "XVALUE"))
        return trace_category(view, trace, index, NULL);
    if (xml_is(field, "type", "PERCENTAGE"))
        return chart_number_text(view, "0%", share);
    return g_strdup(xml_is(field, "type", "SERIESNAME") ? trace->name
                                                        : xml_text(xml_child(field, "t")));
}

static void write_own_text(const ChartView *view, const Trace *trace, int index, const XmlNode *own,
                           const char *format, double share, GString *text)
{
    g_string_truncate(text, 0);
    if (xml_child(own, "strRef"))
        add_part(text, "", g_strdup(xml_text(xml_find(own, NULL, "v"))));
    XML_EACH (paragraph, xml_child(own, "rich"), "p") {
        g_string_append(text, text->len ? "\n" : "");
        XML_EACH (part, paragraph, NULL)
            if (g_str_equal(part->name, "fld"))
                add_part(text, "", field_text(view, trace, index, part, format, share));
            else
                g_string_append(
                    text, g_str_equal(part->name, "br") ? "\n" : xml_text(xml_child(part, "t")));
    }
}

bool data_label_read(const ChartView *view, const Trace *trace, int index, double share,
                     DataLabel *label)
{
    const XmlNode *all = xml_child(trace->node, "dLbls");
    if (!all)
        all = xml_child(trace->plot->node, "dLbls");
    const XmlNode *own = entry_for(all, "dLbl", index), *options = own ? own : all;
    if (!options || chart_flag(options, "delete", false) || isnan(trace->values[index]) ||
        (!own && trace->count > MOST_LABELLED_POINTS))
        return false;
    bool round = plot_is_round(trace->plot->kind),
         percent = round && chart_flag(options, "showPercent", false);
    const XmlNode *between = xml_child(options, "separator");
    const XmlNode *formatted = xml_child(options, "numFmt") ? options : all;
    const char *separator = between ? between->text : percent ? "\n" : ", ";
    g_autoptr(GString) text = g_string_new(NULL);
    if (xml_get_flag(xml_find(xml_child(options, "extLst"), NULL, "showDataLabelsRange"), "val",
                     false))
        add_part(text, separator, label_cell_text(view, trace, index));
    if (chart_flag(options, "showSerName", false))
        add_part(text, separator, g_strdup(trace->name));
    if (chart_flag(options, "showCatName", false))
        add_part(text, separator, trace_category(view, trace, index, NULL));
    if (chart_flag(options, "showVal", false))
        add_part(text, separator,
                 chart_number_text(view, chart_format(percent ? NULL : formatted, trace->format),
                                   trace->values[index]));
    if (percent)
        add_part(text, separator,
                 chart_number_text(view,
                                   strchr(chart_format(formatted, "0%"), '%')
                                       ? chart_format(formatted, "0%")
                                       : "0%",
                                   share));
    const XmlNode *own_text = xml_child(own, "tx");
    if (xml_find(own_text, NULL, "t") || xml_find(own_text, NULL, "v"))
        write_own_text(view, trace, index, own_text, chart_format(formatted, trace->format), share,
                       text);
    Font font = shape_font(view->book, xml_child(all, "txPr"), view->font);
    font = shape_font(view->book, xml_child(own, "txPr"), font);
    font = shape_font(view->book, xml_child(own_text, "rich"), font);
    typeset_text(&label->set, &font, text->str);
    typeset_break(&label->set, true, 140);
    label->position = chart_word(options, "dLblPos", "");
    return text->len > 0;
}

bool chart_set_title(const ChartView *view, const XmlNode *title, const char *fallback, Font font,
                     double room, Typeset *set)
{
    g_autofree char *text = chart_text(xml_child(title, "tx"));
    if (!text && !fallback)
        return false;
    font = shape_font(view->book, xml_child(title, "txPr"), font);
    font = shape_font(view->book, xml_path(title, "tx/rich"), font);
    typeset_text(set, &font, text ? text : fallback);
    typeset_break(set, true, room);
    return true;
}

bool chart_fixed_plot(const ChartView *view, Box chart, Box *plot)
{
    const XmlNode *layout = xml_path(view->chart->xml, "chart/plotArea/layout/manualLayout");
    double x = chart_number(layout, "x", 0), y = chart_number(layout, "y", 0);
    double width = chart_number(layout, "w", 0), height = chart_number(layout, "h", 0);
    if (!g_str_equal(chart_word(layout, "layoutTarget", ""), "inner") || x < 0 || y < 0 ||
        width <= 0 || height <= 0 || x + width > 1.01 || y + height > 1.01)
        return false;
    *plot = box_between(box_point(chart, x, y), box_point(chart, x + width, y + height));
    return true;
}
