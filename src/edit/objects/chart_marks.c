/* A series' colour and trend line, and the colours and labels of its single points. */
#include "book/drawing.h"
#include "calc/series.h"
#include "edit/objects/chart_workings.h"
#include "edit/objects/chart_xml.h"

#define FILLS "noFill solidFill gradFill blipFill pattFill grpFill"
#define POINT_MARKER_SIZE 8
#define TREND_WIDTH (3 * EMU_PER_POINT / 2)
#define HIGHEST_DEGREE 6
#define LONGEST_AVERAGE 255

/* Colours */

static PlotKind kind_of(const XmlNode *series)
{
    return plot_kind_read(series->parent);
}

static bool is_drawn_as_line(const XmlNode *series)
{
    PlotKind kind = kind_of(series);
    return kind == PLOT_LINE || kind == PLOT_SCATTER ||
           (kind == PLOT_RADAR &&
            !xml_is(xml_child(series->parent, "radarStyle"), "val", "filled"));
}

Color chart_stated_color(Book *book, const XmlNode *owner, bool is_line)
{
    const XmlNode *fill = xml_path(owner, is_line ? "spPr/ln/solidFill" : "spPr/solidFill");
    if (!fill)
        fill = xml_path(owner, is_line ? "marker/spPr/solidFill" : "spPr/gradFill/gsLst/gs");
    return color_from_drawing(book, fill, COLOR_NONE);
}

Color chart_series_color(Book *book, const XmlNode *series)
{
    Color color = chart_stated_color(book, series, is_drawn_as_line(series));
    int accent = chart_series_read((XmlNode *)series).index % THEME_ACCENT_COUNT;
    return color != COLOR_NONE ? color : book_theme(book)->colors[THEME_ACCENT1 + accent];
}

void chart_set_fill(XmlNode *shape, Color color)
{
    chart_drop(shape, FILLS);
    if (color == COLOR_NONE)
        chart_add(shape, "<a:noFill/>");
    else
        chart_add(shape, "<a:solidFill><a:srgbClr val=\"%s\"/></a:solidFill>",
                  color_name(color).text);
}

static void color_marker(XmlNode *marker, Color color)
{
    XmlNode *shape = chart_ensure(marker, "spPr");
    chart_set_fill(shape, color);
    chart_set_fill(chart_ensure(shape, "a:ln"), color);
}

void chart_color_series(XmlNode *series, Color color)
{
    XmlNode *shape = chart_ensure(series, "spPr");
    if (!is_drawn_as_line(series)) {
        chart_set_fill(shape, color);
        return;
    }
    if (!xml_path(shape, "ln/noFill") || kind_of(series) != PLOT_SCATTER)
        chart_set_fill(chart_ensure(shape, "a:ln"), color);
    if (!xml_is(xml_path(series, "marker/symbol"), "val", "none"))
        color_marker(chart_ensure(series, "marker"), color);
}

/* The <c:dPt> or <c:dLbl> for a point, added in the order of the points if it is missing. */
static XmlNode *entry_for(XmlNode *parent, const char *name, int point)
{
    g_autofree char *markup = g_strdup_printf("<%s><idx val=\"%d\"/></%s>", name, point, name);
    XML_EACH (entry, parent, name) {
        int index = xml_get_int(xml_child(entry, "idx"), "val", -1);
        if (index >= point)
            return index == point ? entry : xml_insert(parent, entry, markup);
    }
    return chart_add(parent, "<%s><idx val=\"%d\"/></%s>", name, point, name);
}

void chart_color_point(XmlNode *series, int point, Color color)
{
    XmlNode *entry = entry_for(series, "dPt", point);
    if (!is_drawn_as_line(series)) {
        if (kind_of(series) <= PLOT_BAR)
            chart_put_value(entry, "invertIfNegative", "0");
        chart_set_fill(chart_ensure(entry, "spPr"), color);
        return;
    }
    XmlNode *marker = chart_ensure(entry, "marker");
    chart_put_value(marker, "symbol", "circle");
    chart_put_number(marker, "size", POINT_MARKER_SIZE);
    color_marker(marker, color);
    /* LibreOffice colours a marker by its point's shape, and Excel the line that leads to it. */
    XmlNode *shape = xml_child(entry, "spPr");
    if (!shape)
        shape = chart_put_copy(entry, xml_child(series, "spPr"));
    chart_set_fill(shape ? shape : chart_ensure(entry, "spPr"), color);
}

/* Labels */

static const char *const label_parts[] = {"showLegendKey", "showVal",     "showCatName",
                                          "showSerName",   "showPercent", "showBubbleSize"};

static bool shows_anything(const XmlNode *labels)
{
    bool shows = false;
    for (size_t i = 0; i < G_N_ELEMENTS(label_parts); i++)
        shows |= xml_get_flag(xml_child(labels, label_parts[i]), "val", false);
    return shows;
}

/* Excel takes a part that is not mentioned for one that shows. */
static void spell_out_parts(XmlNode *labels)
{
    chart_drop(labels, "delete");
    for (size_t i = 0; i < G_N_ELEMENTS(label_parts); i++)
        if (!xml_child(labels, label_parts[i]))
            chart_put_value(labels, label_parts[i], "0");
}

static XmlNode *series_labels(XmlNode *series)
{
    XmlNode *labels = xml_child(series, "dLbls");
    if (!labels)
        labels = chart_put_copy(series, xml_child(series->parent, "dLbls"));
    if (!labels)
        labels = chart_ensure(series, "dLbls");
    spell_out_parts(labels);
    return labels;
}

/* As a new chart of ours would show them, in any look that the labels already have. */
static void show_as_usual(const ChartEdit *edit, const XmlNode *series, XmlNode *labels)
{
    PlotChoice plot = chart_plot_of(edit, series);
    bool is_ours = plot.kind <= PLOT_SCATTER && !strstr(series->parent->name, "3D");
    SeriesDesign like = {.kind = is_ours ? plot.kind : PLOT_LINE,
                         .color = chart_series_color(edit->book, series)};
    g_autoptr(XmlDoc) sample = chart_sample(edit, like, is_ours ? plot.stacking : STACKING_NONE);
    XML_EACH (setting, xml_child(chart_sample_series(sample), "dLbls"), NULL) {
        bool is_position = g_str_equal(setting->name, "dLblPos");
        bool is_kept = xml_child(labels, setting->name) && !g_str_has_prefix(setting->name, "show");
        if (!is_kept && !g_str_equal(setting->name, "dLbl") && (is_ours || !is_position))
            chart_put_copy(labels, setting);
    }
    if (plot.stacking == STACKING_PERCENT)
        xml_set(xml_child(labels, "numFmt"), "sourceLinked", "1");
}

XmlNode *chart_point_label(const ChartEdit *edit, XmlNode *series, int point)
{
    XmlNode *all = series_labels(series), *label = entry_for(all, "dLbl", point);
    chart_drop(label, "delete");
    if (shows_anything(label))
        return label;
    XML_EACH (setting, all, NULL)
        if (!strstr("dLbl showLeaderLines leaderLines extLst", setting->name))
            chart_put_copy(label, setting);
    if (!shows_anything(label))
        show_as_usual(edit, series, label);
    return label;
}

void chart_show_labels(const ChartEdit *edit, XmlNode *series, bool shown)
{
    if (!shown) {
        chart_put(series, "<dLbls><delete val=\"1\"/></dLbls>");
        return;
    }
    XmlNode *labels = series_labels(series);
    if (!shows_anything(labels))
        show_as_usual(edit, series, labels);
}

static void label_point(const ChartEdit *edit, XmlNode *series, int point, const json_t *wanted)
{
    XmlNode *label = chart_point_label(edit, series, point);
    g_autofree char *text = json_scalar_text(wanted);
    if (json_is_false(wanted) || !*text) {
        while (label->last != label->first)
            xml_remove(label->last);
        chart_put_value(label, "delete", "1");
        return;
    }
    chart_drop(label, "tx");
    if (json_is_true(wanted))
        return;
    XmlNode *rich = chart_put(label, "<tx><rich><a:bodyPr/><a:lstStyle/><a:p/></rich></tx>")->first;
    const XmlNode *look = xml_path(label, "txPr/p/pPr");
    if (look)
        xml_insert_copy(rich->last, NULL, look);
    chart_set_rich_text(rich, text);
}

/* Points */

GPtrArray *chart_point_names(const ChartEdit *edit, const ChartData *categories,
                             const ChartData *points)
{
    g_auto(SeriesValues) values = series_values(edit->home, points, false);
    g_auto(SeriesValues) labels = series_values(edit->home, categories, false);
    g_autoptr(Format) format = format_new(labels.format ? labels.format : "General");
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < values.values->len; i++) {
        GString *name = g_string_new(NULL);
        if (i < labels.values->len)
            format_append(name, format, g_array_index(labels.values, Value, i),
                          edit->book->date1904);
        g_ptr_array_add(names, g_string_free(name, false));
    }
    return names;
}

static XmlNode *choose_series(const ChartEdit *edit, const json_t *item, GError **error)
{
    const json_t *which = json_object_get(item, "series");
    g_autoptr(GPtrArray) all = chart_series_nodes(edit->space);
    if (which && edit->workings.kind == DERIVED_WATERFALL)
        return fail_null(error, FAIL_USAGE, "a waterfall has one series; leave out series");
    if (which)
        return chart_find_series(edit, which, error);
    if (all->len == 1 || (all->len && edit->workings.kind))
        return all->pdata[0];
    return fail_null(error, FAIL_USAGE, "the chart has %u series; name one in series", all->len);
}

/* A step may lie in any of a waterfall's series, and its label has one of its own. */
static bool mark_step(const ChartEdit *edit, int point, const json_t *item, Color color,
                      GError **error)
{
    const json_t *label = json_object_get(item, "label");
    for (int i = WATERFALL_FIRST_BAR; i < WATERFALL_FIRST_LINK; i++) {
        XmlNode *bars = chart_series_numbered(edit->space, i);
        if (bars && json_object_get(item, "color"))
            chart_color_point(bars, point, color);
    }
    XmlNode *series = chart_series_numbered(edit->space, WATERFALL_FIRST_LABEL + point);
    if (label && !series)
        return fail(error, FAIL_USAGE, "this waterfall shows no labels; give labels: true too");
    if (json_is_true(label))
        waterfall_label_point(&edit->workings, series, point);
    if (label)
        label_point(edit, series, point, label);
    return true;
}

static bool mark_point(const ChartEdit *edit, const json_t *item, GError **error)
{
    const json_t *label = json_object_get(item, "label");
    bool has_color = json_object_get(item, "color");
    Color color = COLOR_NONE;
    XmlNode *series = choose_series(edit, item, error);
    if (!series || !argument_color(item, "color", &color, error) ||
        !argument_fits(item, "label", MAX_CHART_TITLE, error))
        return false;
    if (!label && !has_color)
        return fail(error, FAIL_USAGE, "give the point a color or a label");
    if (has_color && kind_of(series) == PLOT_AREA)
        return fail(error, FAIL_USAGE, "an area has one colour; use columns or a line");
    ChartSeries cells = chart_series_read(series);
    g_autoptr(GPtrArray) names = chart_point_names(edit, &cells.categories, &cells.values);
    g_autoptr(GArray) points = chart_find_points(names, json_object_get(item, "point"), error);
    if (!points)
        return false;
    EACH_ITEM (const int, point, points) {
        if (edit->workings.kind == DERIVED_WATERFALL) {
            if (!mark_step(edit, *point, item, color, error))
                return false;
            continue;
        }
        if (has_color)
            chart_color_point(series, *point, color);
        if (label)
            label_point(edit, series, *point, label);
    }
    return true;
}

bool chart_set_points(const ChartEdit *edit, const json_t *arguments, GError **error)
{
    EACH_JSON_AT (i, item, json_object_get(arguments, "points"))
        if (!mark_point(edit, item, error))
            return fail_at(error, "point %zu", i + 1);
    return true;
}

/* Trend lines */

static const char *trend_type(const char *choice)
{
    static const char *const types[][2] = {{"exponential", "exp"},
                                           {"logarithmic", "log"},
                                           {"polynomial", "poly"},
                                           {"moving_average", "movingAvg"}};
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (g_str_equal(types[i][0], choice))
            return types[i][1];
    return choice;
}

static bool all_positive(const ChartEdit *edit, const ChartData *data)
{
    g_auto(SeriesValues) values = series_values(edit->home, data, false);
    EACH_ITEM (const Value, value, values.values)
        if (value->kind == VALUE_NUMBER && value->number <= 0)
            return false;
    return true;
}

static bool check_trend(const ChartEdit *edit, XmlNode *node, const char *type,
                        const json_t *arguments, GError **error)
{
    PlotChoice plot = chart_plot_of(edit, node);
    ChartSeries series = chart_series_read(node);
    bool is_average = g_str_equal(type, "movingAvg"), is_power = g_str_equal(type, "power");
    if (!plot_takes_trends(plot) || strstr(node->parent->name, "3D"))
        return fail(error, FAIL_USAGE,
                    "a trend line needs columns, bars, a line, an area or a scatter chart that is "
                    "neither stacked nor 3-D");
    if (json_object_get(arguments, "trend_order") && !is_average && !g_str_equal(type, "poly"))
        return fail(error, FAIL_USAGE, "trend_order is for a polynomial or a moving_average");
    if (is_average && (json_get_number(arguments, "forecast", 0) != 0 ||
                       json_get_flag(arguments, "equation", false)))
        return fail(error, FAIL_USAGE, "a moving_average has no forecast and no equation");
    bool needs_x = plot.kind == PLOT_SCATTER && (is_power || g_str_equal(type, "log"));
    if (((is_power || g_str_equal(type, "exp")) && !all_positive(edit, &series.values)) ||
        (needs_x && !all_positive(edit, &series.categories)))
        return fail(error, FAIL_USAGE, "that trend needs numbers above zero; use linear");
    return argument_within(arguments, "trend_order", 2,
                           is_average ? LONGEST_AVERAGE : HIGHEST_DEGREE, error) &&
           argument_within(arguments, "forecast", 0, MAX_ROWS, error);
}

static void set_trend_type(XmlNode *trend, const char *type, const json_t *arguments)
{
    const char *order = g_str_equal(type, "poly")        ? "order"
                        : g_str_equal(type, "movingAvg") ? "period"
                                                         : NULL;
    int former = xml_get_int(order ? xml_child(trend, order) : NULL, "val", 2);
    chart_drop(trend, "order period");
    if (!xml_is(xml_child(trend, "trendlineType"), "val", type))
        chart_drop(trend, "intercept");
    chart_put_value(trend, "trendlineType", type);
    if (order)
        chart_put_number(trend, order, json_get_int(arguments, "trend_order", former));
    if (g_str_equal(type, "movingAvg")) {
        chart_drop(trend, "forward backward trendlineLbl");
        chart_put_value(trend, "dispRSqr", "0");
        chart_put_value(trend, "dispEq", "0");
    }
}

bool chart_set_trend(const ChartEdit *edit, XmlNode *series, const json_t *arguments,
                     GError **error)
{
    const char *choice = json_get_text(arguments, "trend", NULL);
    const json_t *equation = json_object_get(arguments, "equation");
    const json_t *forecast = json_object_get(arguments, "forecast");
    bool has_options = equation || forecast || json_object_get(arguments, "trend_order");
    XmlNode *trend = xml_child(series, "trendline");
    if (!choice && !has_options)
        return true;
    if (choice ? g_str_equal(choice, "none") : !trend) {
        chart_drop(series, "trendline");
        return !has_options || fail(error, FAIL_USAGE, "give the trend too, such as linear");
    }
    const char *type =
        choice ? trend_type(choice) : xml_get(xml_child(trend, "trendlineType"), "val", "linear");
    if (!check_trend(edit, series, type, arguments, error))
        return false;
    /* Over bars of its own colour, it would be lost. */
    Color color = chart_series_color(edit->book, series);
    if (!is_drawn_as_line(series))
        color = color_contrast(color, COLOR_BLACK) < 4 ? 0xD9822B : color_tint(color, -0.5);
    if (!trend)
        trend = chart_add(series,
                          "<trendline><spPr><a:ln w=\"%d\"><a:solidFill><a:srgbClr val=\"%s\"/>"
                          "</a:solidFill><a:prstDash val=\"dash\"/></a:ln></spPr>"
                          "<dispRSqr val=\"0\"/><dispEq val=\"0\"/></trendline>",
                          TREND_WIDTH, color_name(color).text);
    set_trend_type(trend, type, arguments);
    if (forecast)
        chart_put_number(trend, "forward", json_number_value(forecast));
    if (equation) {
        chart_put_number(trend, "dispRSqr", json_is_true(equation));
        chart_put_number(trend, "dispEq", json_is_true(equation));
    }
    return true;
}

bool chart_set_trends(const ChartEdit *edit, const json_t *arguments, GError **error)
{
    g_autoptr(GPtrArray) all = chart_series_nodes(edit->space);
    /* Options alone are for the trend lines that are there. */
    bool only_existing =
        !json_object_get(arguments, "trend") && xml_find(edit->space, NULL, "trendline");
    EACH (XmlNode, series, all)
        if ((!only_existing || xml_child(series, "trendline")) &&
            !chart_set_trend(edit, series, arguments, error))
            return false;
    return true;
}
