#include "book/chart.h"

#include "base/value/number.h"
#include "formula/token.h"

static const struct {
    const char *prefix; /* Of the element: "bar" for barChart and bar3DChart. */
    const char *name;
} plot_kinds[] = {
    [PLOT_COLUMN] = {"bar", "column"},
    [PLOT_BAR] = {"bar", "bar"},
    [PLOT_LINE] = {"line", "line"},
    [PLOT_AREA] = {"area", "area"},
    [PLOT_PIE] = {"pie", "pie"},
    [PLOT_DOUGHNUT] = {"doughnut", "doughnut"},
    [PLOT_SCATTER] = {"scatter", "scatter"},
    [PLOT_BUBBLE] = {"bubble", "bubble"},
    [PLOT_RADAR] = {"radar", "radar"},
    [PLOT_OTHER] = {"", "other"},
};

const char *plot_kind_name(PlotKind kind)
{
    return plot_kinds[kind].name;
}

PlotKind plot_kind_read(const XmlNode *plot)
{
    if (xml_is(xml_child(plot, "barDir"), "val", "bar"))
        return PLOT_BAR;
    if (g_str_equal(plot->name, "ofPieChart"))
        return PLOT_PIE;
    PlotKind kind = PLOT_COLUMN;
    while (!g_str_has_prefix(plot->name, plot_kinds[kind].prefix))
        kind++;
    return kind;
}

static ChartData read_data(const XmlNode *node)
{
    ChartData data = {0};
    XmlNode *source = xml_child(node, NULL);
    if (!source)
        return data;
    if (!g_str_has_suffix(source->name, "Ref")) {
        data.cache = source;
        return data;
    }
    data.formula = xml_child(source, "f");
    data.reference = data.formula ? data.formula->text : NULL;
    XML_EACH (child, source, NULL)
        if (g_str_has_suffix(child->name, "Cache"))
            data.cache = child;
    return data;
}

static const XmlNode *either_child(const XmlNode *parent, const char *name, const char *other)
{
    const XmlNode *child = xml_child(parent, name);
    return child ? child : xml_child(parent, other);
}

ChartSeries chart_series_read(XmlNode *node)
{
    int index = xml_get_int(xml_child(node, "idx"), "val", 0);
    return (ChartSeries){
        .node = node,
        .index = MAX(index, 0),
        .name = read_data(xml_child(node, "tx")),
        .categories = read_data(either_child(node, "cat", "xVal")),
        .values = read_data(either_child(node, "val", "yVal")),
        .sizes = read_data(xml_child(node, "bubbleSize")),
    };
}

static GArray *read_series(const XmlNode *plot)
{
    GArray *list = g_array_new(false, false, sizeof(ChartSeries));
    XML_EACH (node, plot, "ser") {
        ChartSeries series = chart_series_read(node);
        if (!xml_child(node, "idx"))
            series.index = (int)list->len;
        g_array_append_val(list, series);
    }
    return list;
}

static XmlNode *find_axis(const XmlNode *area, const XmlNode *link)
{
    const char *id = xml_get(link, "val", NULL);
    XML_EACH (axis, id ? area : NULL, NULL)
        if (g_str_has_suffix(axis->name, "Ax") && xml_is(xml_child(axis, "axId"), "val", id))
            return axis;
    return NULL;
}

static ChartPlot read_plot(XmlNode *node)
{
    ChartPlot plot = {.node = node, .kind = plot_kind_read(node), .series = read_series(node)};
    const XmlNode *grouping = xml_child(node, "grouping"), *link = xml_child(node, "axId");
    if (xml_is(grouping, "val", "stacked"))
        plot.stacking = STACKING_VALUES;
    else if (xml_is(grouping, "val", "percentStacked"))
        plot.stacking = STACKING_PERCENT;
    plot.category_axis = find_axis(node->parent, link);
    plot.value_axis = find_axis(node->parent, xml_next(link, "axId"));
    return plot;
}

static void plot_clear(void *plot)
{
    g_array_unref(((ChartPlot *)plot)->series);
}

Chart *chart_read(Book *book, const char *part, GError **error)
{
    XmlNode *xml = package_xml(book->package, part, error);
    Chart *chart = xml ? chart_of_xml(xml) : NULL;
    if (chart)
        chart->part = part;
    return chart;
}

Chart *chart_of_xml(XmlNode *xml)
{
    const XmlNode *title = xml_path(xml, "chart/title");
    Chart *chart = g_new(Chart, 1);
    *chart = (Chart){.xml = xml,
                     .title = chart_text(either_child(title, "tx", "txPr")),
                     .plots = g_array_new(false, false, sizeof(ChartPlot))};
    g_array_set_clear_func(chart->plots, plot_clear);
    const XmlNode *first_axis = NULL;
    XML_EACH (node, xml_path(xml, "chart/plotArea"), NULL) {
        if (!g_str_has_suffix(node->name, "Chart"))
            continue;
        ChartPlot plot = read_plot(node);
        if (!first_axis)
            first_axis = plot.value_axis;
        plot.secondary = plot.value_axis && plot.value_axis != first_axis;
        g_array_append_val(chart->plots, plot);
    }
    return chart;
}

void chart_free(Chart *chart)
{
    if (!chart)
        return;
    g_free(chart->title);
    g_array_unref(chart->plots);
    g_free(chart);
}

bool chart_is_extended(const Chart *chart)
{
    return xml_path(chart->xml, "chart/plotArea/plotAreaRegion");
}

ChartData chart_extended_data(const Chart *chart, const XmlNode *series, const char *kind)
{
    XmlNode *holder = g_str_equal(kind, "tx") ? xml_path(series, "tx/txData") : NULL;
    const char *id = xml_get(xml_child(series, "dataId"), "val", "");
    XML_EACH (data, xml_child(chart->xml, "chartData"), "data")
        XML_EACH (dimension, xml_is(data, "id", id) ? data : NULL, NULL)
            if (xml_is(dimension, "type", kind))
                holder = dimension;
    XmlNode *formula = xml_child(holder, "f"), *lone = xml_child(holder, "v");
    return (ChartData){.reference = formula ? formula->text : NULL,
                       .formula = formula,
                       .cache = lone ? lone : holder};
}

Area formula_first_area(Book *book, const char *formula)
{
    EACH_TOKEN (token, formula ? formula : "")
        if (token.kind == TOKEN_REFERENCE && token.sheet && !token.book &&
            !range_is_empty(token.reference.range))
            return (Area){book_find_sheet(book, token.sheet), token.reference.range};
    return (Area){0};
}

char *chart_text(const XmlNode *node)
{
    GString *out = g_string_new(NULL);
    XML_EACH_BELOW (inner, node, NULL) {
        if (g_str_equal(inner->name, "t") || g_str_equal(inner->name, "v"))
            g_string_append(out, inner->text);
        else if (out->len && (g_str_equal(inner->name, "p") || g_str_equal(inner->name, "br")))
            g_string_append_c(out, '\n');
    }
    while (out->len && out->str[out->len - 1] == '\n')
        g_string_truncate(out, out->len - 1);
    return g_string_free(out, out->len == 0);
}

static Value cached_value(const char *text, bool numeric)
{
    double number;
    if (!numeric)
        return value_text(text);
    return number_parse(text, strlen(text), &number) ? value_number(number) : value_empty();
}

GArray *chart_cached_values(const ChartData *data)
{
    GArray *values = g_array_new(false, true, sizeof(Value));
    const XmlNode *cache = data->cache;
    if (!cache)
        return values;
    if (g_str_equal(cache->name, "v")) {
        Value value = value_text(cache->text);
        return g_array_append_val(values, value);
    }
    /* The newer kinds of chart count in an attribute, and have no <v> in a point. */
    const XmlNode *level = xml_child(cache, "lvl");
    int count = xml_get_int(xml_child(cache, "ptCount"), "val",
                            xml_get_int(level, "ptCount", xml_count(cache, "pt")));
    g_array_set_size(values, CLAMP(count, 0, MAX_ROWS));
    XML_EACH (point, level ? level : cache, "pt") {
        guint index = (guint)xml_get_int(point, "idx", -1);
        if (index < values->len)
            g_array_index(values, Value, index) =
                cached_value(xml_text(point->first ? xml_child(point, "v") : point),
                             g_str_has_prefix(cache->name, "num"));
    }
    return values;
}
