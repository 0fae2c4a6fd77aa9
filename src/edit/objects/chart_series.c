/* Changing a chart's series: their cells, names, kinds and colours, and which there are. */
#include "calc/series.h"
#include "edit/objects/chart_xml.h"

static bool has_x(const XmlNode *series)
{
    PlotKind kind = plot_kind_read(series->parent);
    return kind == PLOT_SCATTER || kind == PLOT_BUBBLE;
}

static void put_reference(XmlNode *series, const char *element, const char *reference, bool numeric)
{
    const char *kind = numeric ? "num" : "str";
    chart_put(series, "<%s><%sRef><f>%s</f><%sCache/></%sRef></%s>", element, kind, reference, kind,
              kind, element);
}

static void put_categories(const ChartDesign *design, XmlNode *series)
{
    g_autofree char *reference = design_reference(design, design->categories);
    put_reference(series, has_x(series) ? "xVal" : "cat", reference,
                  area_is_numeric(design->categories));
}

static void put_values(const ChartDesign *design, XmlNode *series, const SeriesDesign *source)
{
    g_autofree char *values = design_reference(design, source->values);
    g_autofree char *header = source->header.sheet ? area_reference(source->header) : NULL;
    put_reference(series, has_x(series) ? "yVal" : "val", values, true);
    if (header)
        put_reference(series, "tx", header, false);
}

/* Like the last one of the first plot, in a colour of its own. */
static XmlNode *add_series(const ChartEdit *edit, GError **error)
{
    g_autoptr(GPtrArray) all = chart_series_nodes(edit->space);
    g_autoptr(Chart) chart = chart_of_xml(edit->space);
    if (all->len >= MAX_CHART_SERIES || !chart->plots->len)
        return fail_null(error, FAIL_LIMIT, "this chart can take no more series");
    const ChartPlot *plot = &g_array_index(chart->plots, ChartPlot, 0);
    const GArray *others = plot->series;
    XmlNode *series =
        others->len
            ? chart_add_copy(plot->node, g_array_index(others, ChartSeries, others->len - 1).node)
            : chart_add(plot->node, "<ser/>");
    chart_drop(series, "tx trendline errBars extLst");
    chart_drop(xml_child(series, "dLbls"), "dLbl extLst");
    int index = chart_number_series(series, all);
    if (!plot_is_round(plot->kind)) {
        g_auto(ChartDesign) design = design_new(edit->book);
        chart_drop(series, "dPt");
        chart_color_series(series, design_color(&design, index));
    }
    return series;
}

/* A legend hides entries by their places, which a removal shifts. */
static void remove_series(const ChartEdit *edit, XmlNode *series)
{
    g_autoptr(GPtrArray) all = chart_series_nodes(edit->space);
    guint place = 0;
    g_ptr_array_find(all, series, &place);
    bool lists_series = !plot_is_round(plot_kind_read(series->parent));
    XML_EACH (entry, lists_series ? xml_path(edit->space, "chart/legend") : NULL, "legendEntry") {
        int index = xml_get_int(xml_child(entry, "idx"), "val", 0);
        if (index == (int)place)
            xml_remove(entry);
        else if (index > (int)place)
            xml_set_int(xml_child(entry, "idx"), "val", index - 1);
    }
    xml_remove(series);
}

/* The series that are there keep their looks, in order. */
static bool replace_data(const ChartEdit *edit, const OperationCall *call, GError **error)
{
    g_auto(ChartDesign) design = design_new(edit->book);
    g_autoptr(GPtrArray) all = chart_series_nodes(edit->space);
    g_autoptr(json_t) arguments = json_copy(call->arguments);
    OperationCall reading = *call;
    reading.arguments = arguments;
    json_object_del(arguments, "series");
    if (!json_object_get(arguments, "type") && all->len) {
        const XmlNode *first = all->pdata[0];
        PlotKind kind = has_x(first) ? PLOT_SCATTER : plot_kind_read(first->parent);
        json_object_set_new(arguments, "type", json_string(plot_kind_name(kind)));
    }
    if (!design_read_data(&reading, &design, error))
        return false;
    for (guint i = 0; i < design.series->len; i++) {
        XmlNode *series = i < all->len ? all->pdata[i] : add_series(edit, error);
        if (!series)
            return false;
        put_values(&design, series, design_series(&design, i));
        if (design.categories.sheet)
            put_categories(&design, series);
        else
            chart_drop(series, "cat xVal");
    }
    for (guint i = design.series->len; i < all->len; i++)
        remove_series(edit, all->pdata[i]);
    return true;
}

static bool replace_categories(const ChartEdit *edit, const json_t *arguments, GError **error)
{
    g_auto(ChartDesign) design = design_new(edit->book);
    g_autoptr(GPtrArray) all = chart_series_nodes(edit->space);
    if (!argument_line(edit->home, arguments, "categories", &design.categories, error))
        return false;
    EACH (XmlNode, series, all)
        put_categories(&design, series);
    return true;
}

static PlotChoice choose_plot(PlotChoice choice, const json_t *arguments)
{
    if (argument_plot_kind(arguments) != PLOT_OTHER &&
        argument_plot_kind(arguments) != choice.kind) {
        bool keeps_stacking = choice.kind <= PLOT_AREA && choice.kind != PLOT_LINE;
        choice.kind = argument_plot_kind(arguments);
        if (!keeps_stacking || choice.kind == PLOT_LINE || choice.kind > PLOT_AREA)
            choice.stacking = STACKING_NONE;
        choice.secondary &= choice.kind != PLOT_BAR && !plot_is_round(choice.kind);
    }
    if (json_object_get(arguments, "stacked") || json_object_get(arguments, "percent"))
        choice.stacking = json_get_flag(arguments, "percent", false)             ? STACKING_PERCENT
                          : json_get_flag(arguments, "stacked", choice.stacking) ? STACKING_VALUES
                                                                                 : STACKING_NONE;
    choice.secondary = json_get_flag(arguments, "secondary", choice.secondary);
    return choice;
}

static XmlNode *move(const ChartEdit *edit, XmlNode *series, PlotChoice choice, GError **error)
{
    if (choice.kind > PLOT_SCATTER)
        return fail_null(error, FAIL_USAGE,
                         "a chart of this kind cannot be changed so; give a type too");
    if (choice.stacking && choice.kind > PLOT_AREA)
        return fail_null(error, FAIL_USAGE, "only columns, bars, lines and areas are stacked");
    if (choice.secondary && (choice.kind == PLOT_BAR || plot_is_round(choice.kind)))
        return fail_null(error, FAIL_USAGE, "a %s has no second axis", plot_kind_name(choice.kind));
    return chart_move_series(edit, series, choice);
}

/* A series that joins a plot is stacked as that is, and restacks no others. */
static XmlNode *move_alone(const ChartEdit *edit, XmlNode *series, const json_t *item,
                           GError **error)
{
    PlotChoice choice = choose_plot(chart_plot_of(edit, series), item);
    g_autoptr(Chart) chart = chart_of_xml(edit->space);
    choice.stacking = STACKING_NONE;
    EACH_ITEM (const ChartPlot, plot, chart->plots)
        if (plot->kind == choice.kind && plot->secondary == choice.secondary)
            choice.stacking = plot->stacking;
    return move(edit, series, choice, error);
}

static bool change_one(const ChartEdit *edit, XmlNode *series, const json_t *item, GError **error)
{
    g_auto(ChartDesign) design = design_new(edit->book);
    SeriesDesign source;
    Color color = COLOR_NONE;
    if (!argument_color(item, "color", &color, error) ||
        !argument_fits(item, "name", MAX_CHART_TITLE, error))
        return false;
    if (json_object_get(item, "values")) {
        if (!design_read_series(edit->home, item, &source, error))
            return false;
        /* A name that was typed into the chart is no heading of the old cells. */
        if (xml_path(series, "tx/v"))
            source.header.sheet = NULL;
        put_values(&design, series, &source);
    }
    if (json_object_get(item, "name"))
        chart_put(series, "<tx><v>%s</v></tx>", json_get_text(item, "name", ""));
    if ((json_object_get(item, "type") || json_object_get(item, "secondary")) &&
        !(series = move_alone(edit, series, item, error)))
        return false;
    if (json_object_get(item, "color") && plot_is_round(plot_kind_read(series->parent)))
        return fail(error, FAIL_USAGE, "each slice has its own colour; give colors or points");
    if (json_object_get(item, "color"))
        chart_color_series(series, color);
    if (json_object_get(item, "labels"))
        chart_show_labels(edit, series, json_get_flag(item, "labels", false));
    return chart_set_trend(edit, series, item, error);
}

static bool change_listed(const ChartEdit *edit, const json_t *list, GError **error)
{
    /* By their numbers, since a series is copied when it moves, and places shift. */
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(int));
    EACH_JSON_AT (i, item, list) {
        const json_t *which = json_object_get(item, "series");
        if (!which && (!json_object_get(item, "values") || json_object_get(item, "remove")))
            return fail(error, FAIL_USAGE,
                        "series %zu: say which one in series, or give the values of a new one",
                        i + 1);
        XmlNode *series = which ? chart_find_series(edit, which, error) : add_series(edit, error);
        if (!series)
            return false;
        int number = xml_get_int(xml_child(series, "idx"), "val", -1);
        g_array_append_val(numbers, number);
    }
    EACH_JSON_AT (i, item, list) {
        XmlNode *series = chart_series_numbered(edit->space, g_array_index(numbers, int, i));
        if (!series)
            return fail(error, FAIL_USAGE, "series %zu was removed before", i + 1);
        if (json_get_flag(item, "remove", false))
            remove_series(edit, series);
        else if (!change_one(edit, series, item, error))
            return fail_at(error, "series %zu", i + 1);
    }
    return true;
}

static bool change_kinds(const ChartEdit *edit, const json_t *arguments, GError **error)
{
    bool has_type = argument_plot_kind(arguments) != PLOT_OTHER;
    if (!has_type && !json_object_get(arguments, "stacked") &&
        !json_object_get(arguments, "percent"))
        return true;
    g_autoptr(GPtrArray) all = chart_series_nodes(edit->space);
    g_autoptr(GArray) choices = g_array_new(false, false, sizeof(PlotChoice));
    EACH (const XmlNode, series, all) {
        PlotChoice choice = choose_plot(chart_plot_of(edit, series), arguments);
        g_array_append_val(choices, choice);
    }
    /* Stacking alone is for the first plot, and leaves a line over its columns be. */
    const XmlNode *first = all->len ? ((XmlNode *)all->pdata[0])->parent : NULL;
    for (guint i = 0; i < all->len; i++) {
        XmlNode *series = all->pdata[i];
        if ((has_type || series->parent == first) &&
            !move(edit, series, g_array_index(choices, PlotChoice, i), error))
            return false;
    }
    return true;
}

static bool recolor(const ChartEdit *edit, const json_t *arguments, GError **error)
{
    g_auto(ChartDesign) design = design_new(edit->book);
    g_autoptr(GPtrArray) all = chart_series_nodes(edit->space);
    if (!design_read_palette(arguments, &design, error))
        return false;
    for (guint i = 0; design.states_colors && i < all->len; i++) {
        XmlNode *series = all->pdata[i];
        bool is_round = plot_is_round(plot_kind_read(series->parent));
        if (!is_round && i < design.palette->len)
            chart_color_series(series, design_color(&design, (int)i));
        for (int slice = 0; is_round && slice < (int)design.palette->len; slice++)
            chart_color_point(series, slice, design_color(&design, slice));
    }
    return true;
}

static guint count_points(const ChartEdit *edit, const ChartData *data)
{
    g_auto(SeriesValues) values = series_values(edit->home, data, false);
    return values.values->len;
}

/* Points without their labels, or under the wrong ones, would mislead. */
static bool check_lengths(const ChartEdit *edit, GError **error)
{
    g_autoptr(GPtrArray) all = chart_series_nodes(edit->space);
    guint longest = 0, labels = 0;
    EACH (XmlNode, node, all) {
        ChartSeries series = chart_series_read(node);
        longest = MAX(longest, count_points(edit, &series.values));
        labels = MAX(labels, count_points(edit, &series.categories));
    }
    return !labels || labels == longest ||
           fail(error, FAIL_USAGE,
                "there would be %u categories for %u values; change both, or give data", labels,
                longest);
}

bool chart_gets_new_cells(const json_t *arguments)
{
    bool gets = json_object_get(arguments, "data") || json_object_get(arguments, "categories") ||
                json_object_get(arguments, "by_rows");
    EACH_JSON (item, json_object_get(arguments, "series"))
        gets |= json_object_get(item, "values") || json_object_get(item, "remove");
    return gets;
}

/* So that each can be told by its number: some programs give them all the same. */
static void number_apart(const ChartEdit *edit)
{
    g_autoptr(GPtrArray) all = chart_series_nodes(edit->space);
    bool clash = false;
    EACH (XmlNode, series, all)
        clash |= !xml_child(series, "idx") ||
                 chart_series_numbered(edit->space, chart_series_read(series).index) != series;
    for (guint i = 0; clash && i < all->len; i++) {
        XmlNode *series = all->pdata[i];
        /* Some programs write these two out of order, or not at all. */
        double order = xml_get_number(xml_child(series, "order"), "val", i);
        chart_drop(series, "idx order");
        chart_put_number(series, "order", order);
        chart_put_number(series, "idx", i);
    }
}

bool chart_change_series(const ChartEdit *edit, const OperationCall *call, GError **error)
{
    const json_t *arguments = call->arguments, *list = json_object_get(arguments, "series");
    bool has_data = json_object_get(arguments, "data");
    bool regroups = has_data || json_object_get(arguments, "type") ||
                    json_object_get(arguments, "stacked") || json_object_get(arguments, "percent");
    EACH_JSON (item, list)
        regroups |= !json_object_get(item, "series") || json_object_get(item, "type") ||
                    json_object_get(item, "secondary") || json_object_get(item, "remove");
    if (json_object_get(arguments, "by_rows") && !has_data)
        return fail(error, FAIL_USAGE, "by_rows says how to read data; give that too");
    if (list || regroups)
        number_apart(edit);
    if ((has_data && !replace_data(edit, call, error)) ||
        (!has_data && json_object_get(arguments, "categories") &&
         !replace_categories(edit, arguments, error)) ||
        !change_kinds(edit, arguments, error) || !recolor(edit, arguments, error))
        return false;
    g_autoptr(GPtrArray) all = chart_series_nodes(edit->space);
    EACH (XmlNode, series, all)
        if (json_object_get(arguments, "labels"))
            chart_show_labels(edit, series, json_get_flag(arguments, "labels", false));
    return chart_set_trends(edit, arguments, error) && change_listed(edit, list, error) &&
           (!regroups || chart_settle_plots(edit, error)) &&
           (!chart_gets_new_cells(arguments) || check_lengths(edit, error));
}
