/* Changing the waterfalls, histograms and other newer charts that Excel made, in their own XML. */
#include "book/name.h"
#include "edit/objects/chart_xml.h"

static bool refuse_others(const json_t *given, const char *const *known, GError **error)
{
    const char *key;
    const json_t *value;
    json_object_foreach ((json_t *)given, key, value)
        if (!g_strv_contains(known, key))
            return fail(error, FAIL_REFUSED,
                        "%s cannot be changed in this kind of Excel's own charts; give a type too, "
                        "and the chart is made anew",
                        key);
    return true;
}

static void set_title(XmlNode *owner, const char *text)
{
    if (!*text) {
        chart_drop(owner, "title");
        return;
    }
    XmlNode *title = chart_ensure(owner, "title"), *rich = xml_path(title, "tx/rich");
    if (!rich)
        chart_put(title, "<tx><txData><v>%s</v></txData></tx>", text);
    if (rich || (rich = xml_child(title, "txPr")))
        chart_set_rich_text(rich, text);
}

static void set_bound(XmlNode *scaling, const char *attribute, const json_t *bound)
{
    if (json_is_number(bound))
        xml_set_number(scaling, attribute, json_number_value(bound));
    else if (bound)
        xml_set(scaling, attribute, NULL);
}

static bool set_axis(XmlNode *axis, const json_t *settings, GError **error)
{
    static const char *const for_values[] = {"title", "format", "hidden", "gridlines",
                                             "min",   "max",    "step",   NULL};
    static const char *const for_categories[] = {"title", "format", "hidden", "gridlines", NULL};
    XmlNode *scaling = xml_child(axis, "valScaling");
    if (!refuse_others(settings, scaling ? for_values : for_categories, error) ||
        !design_check_look(settings, error))
        return false;
    if (json_object_get(settings, "title"))
        set_title(axis, json_get_text(settings, "title", ""));
    if (json_object_get(settings, "format"))
        chart_put(axis, "<numFmt formatCode=\"%s\" sourceLinked=\"0\"/>",
                  json_get_text(settings, "format", ""));
    if (json_object_get(settings, "hidden"))
        xml_set_int(axis, "hidden", json_get_flag(settings, "hidden", false));
    if (json_is_true(json_object_get(settings, "gridlines")))
        chart_ensure(axis, "majorGridlines");
    else if (json_object_get(settings, "gridlines"))
        chart_drop(axis, "majorGridlines minorGridlines");
    set_bound(scaling, "min", json_object_get(settings, "min"));
    set_bound(scaling, "max", json_object_get(settings, "max"));
    set_bound(scaling, "majorUnit", json_object_get(settings, "step"));
    return true;
}

static bool set_frame(const ChartEdit *edit, const json_t *arguments, GError **error)
{
    static const char *const names[] = {"x_axis", "y_axis", "secondary_axis"};
    XmlNode *chart = xml_child(edit->space, "chart");
    const char *legend = json_get_text(arguments, "legend", NULL);
    if (json_object_get(arguments, "title"))
        set_title(chart, json_get_text(arguments, "title", ""));
    if (legend && legend_position(legend))
        xml_set(chart_ensure(chart, "legend"), "pos", legend_position(legend));
    else if (legend)
        chart_drop(chart, "legend");
    XmlNode *axis = xml_path(chart, "plotArea/axis");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++, axis = xml_next(axis, "axis")) {
        g_autoptr(json_t) settings = chart_axis_settings(arguments, names[i]);
        if (json_object_size(settings) && !axis)
            return fail(error, FAIL_USAGE, "this chart has no %s", names[i]);
        if (!set_axis(axis, settings, error))
            return fail_at(error, "%s", names[i]);
    }
    return true;
}

/* Excel gives each range of such a chart a hidden name. */
static void point_at(const ChartEdit *edit, XmlNode *holder, Area area)
{
    g_autoptr(GString) name = g_string_new(NULL);
    int number = 0;
    do
        g_string_printf(name, "_xlchart.v1.%d", number++);
    while (book_find_name(edit->book, NULL, name->str));
    g_autofree char *reference = area_reference(area);
    xml_set(names_define(edit->book, NULL, name->str, reference), "hidden", "1");
    chart_drop(holder, "f nf lvl v");
    XmlNode *formula = xml_append(holder, "<f>%s</f>", name->str);
    xml_set(formula, "dir", range_width(area.range) > 1 ? "row" : NULL);
}

static bool set_ranges(const ChartEdit *edit, const OperationCall *call, const Chart *chart,
                       XmlNode *series, GError **error)
{
    ChartData values = chart_extended_data(chart, series, "val");
    XmlNode *numbers =
        values.cache ? values.cache : chart_extended_data(chart, series, "size").cache;
    XmlNode *labels = chart_extended_data(chart, series, "cat").cache;
    g_auto(ChartDesign) design = design_new(edit->book);
    g_autoptr(json_t) arguments = json_copy(call->arguments);
    OperationCall reading = *call;
    reading.arguments = arguments;
    if (xml_is(series, "layoutId", "waterfall"))
        json_object_set_new(arguments, "type", json_string("waterfall"));
    bool has_data = json_object_get(arguments, "data");
    if (has_data ? !design_read_data(&reading, &design, error)
                 : !argument_line(edit->home, arguments, "categories", &design.categories, error))
        return false;
    if (!numbers || design.series->len > 1 || design.stretches)
        return fail(error, FAIL_USAGE, "give this chart one unbroken column or row of numbers");
    if (has_data)
        point_at(edit, numbers, design_series(&design, 0)->values);
    if (has_data && design_series(&design, 0)->header.sheet)
        point_at(edit, chart_put(series, "<tx><txData/></tx>")->first,
                 design_series(&design, 0)->header);
    if (design.categories.sheet && (labels || json_object_get(arguments, "categories")))
        point_at(edit, labels ? labels : chart_add(numbers->parent, "<strDim type=\"cat\"/>"),
                 design.categories);
    return true;
}

static GArray *find_points(const ChartEdit *edit, const Chart *chart, const XmlNode *series,
                           const json_t *which, GError **error)
{
    ChartData labels = chart_extended_data(chart, series, "cat");
    ChartData values = chart_extended_data(chart, series, "val");
    g_autoptr(GPtrArray) names = chart_point_names(edit, &labels, &values);
    return chart_find_points(names, which, error);
}

static bool set_totals(const ChartEdit *edit, const Chart *chart, XmlNode *series,
                       const json_t *totals, GError **error)
{
    if (!xml_is(series, "layoutId", "waterfall"))
        return fail(error, FAIL_USAGE, "totals is for a waterfall");
    XmlNode *list = chart_put(chart_ensure(series, "layoutPr"), "<subtotals/>");
    EACH_JSON (item, totals) {
        g_autoptr(GArray) points = find_points(edit, chart, series, item, error);
        if (!points)
            return fail_at(error, "totals");
        EACH_ITEM (const int, point, points)
            xml_append(list, "<idx val=\"%d\"/>", *point);
    }
    return true;
}

static bool set_bins(XmlNode *series, const json_t *arguments, GError **error)
{
    const int most_bins = 1000; /* Excel's. */
    const json_t *count = json_object_get(arguments, "bins");
    const json_t *width = json_object_get(arguments, "bin_width");
    XmlNode *binning = xml_path(series, "layoutPr/binning");
    if (!count && !width)
        return true;
    if (!binning || (count && width) || (width && json_number_value(width) <= 0))
        return fail(error, FAIL_USAGE, "Excel's histogram takes bins, or a bin_width above zero");
    chart_drop(binning, "binSize binCount");
    xml_set_number(xml_append(binning, "<%s/>", count ? "binCount" : "binSize"), "val",
                   json_number_value(count ? count : width));
    return argument_within(arguments, "bins", 1, most_bins, error);
}

static bool color_point(const ChartEdit *edit, const Chart *chart, XmlNode *series,
                        const json_t *item, GError **error)
{
    static const char *const known[] = {"point", "color", NULL};
    Color color = COLOR_NONE;
    if (!refuse_others(item, known, error) || !argument_color(item, "color", &color, error))
        return false;
    g_autoptr(GArray) points =
        find_points(edit, chart, series, json_object_get(item, "point"), error);
    if (!points)
        return false;
    EACH_ITEM (const int, point, points) {
        XmlNode *entry = xml_child(series, "dataPt");
        while (entry && xml_get_int(entry, "idx", -1) != *point)
            entry = xml_next(entry, "dataPt");
        if (!entry)
            entry = chart_add(series, "<dataPt idx=\"%d\"/>", *point);
        chart_set_fill(chart_ensure(entry, "spPr"), color);
    }
    return true;
}

static void set_labels(XmlNode *series, const json_t *arguments)
{
    const json_t *shown = json_object_get(arguments, "labels");
    if (json_is_false(shown))
        chart_drop(series, "dataLabels");
    else if (shown && !xml_child(series, "dataLabels"))
        chart_add(series, "<dataLabels><visibility seriesName=\"0\" categoryName=\"0\" "
                          "value=\"1\"/></dataLabels>");
    if (json_object_get(arguments, "format"))
        chart_put(xml_child(series, "dataLabels"), "<numFmt formatCode=\"%s\" sourceLinked=\"0\"/>",
                  json_get_text(arguments, "format", ""));
}

bool chart_change_extended(const ChartEdit *edit, const OperationCall *call, GError **error)
{
    static const char *const known[] = {"title",
                                        "x_title",
                                        "y_title",
                                        "secondary_title",
                                        "x_axis",
                                        "y_axis",
                                        "secondary_axis",
                                        "legend",
                                        "labels",
                                        "format",
                                        "min",
                                        "max",
                                        "data",
                                        "categories",
                                        "totals",
                                        "bins",
                                        "bin_width",
                                        "points",
                                        "by_rows",
                                        NULL};
    const json_t *arguments = call->arguments, *totals = json_object_get(arguments, "totals");
    g_autoptr(Chart) chart = chart_of_xml(edit->space);
    XmlNode *series = xml_path(edit->space, "chart/plotArea/plotAreaRegion/series");
    bool has_ranges =
        json_object_get(arguments, "data") || json_object_get(arguments, "categories");
    if (!refuse_others(arguments, known, error) || !set_frame(edit, arguments, error) ||
        (has_ranges && !set_ranges(edit, call, chart, series, error)) ||
        (totals && !set_totals(edit, chart, series, totals, error)) ||
        !set_bins(series, arguments, error))
        return false;
    set_labels(series, arguments);
    EACH_JSON_AT (i, item, json_object_get(arguments, "points"))
        if (!color_point(edit, chart, series, item, error))
            return fail_at(error, "point %zu", i + 1);
    return true;
}
