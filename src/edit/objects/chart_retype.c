/* Moving a series to a plot of another kind, with the axes that this needs. */
#include "edit/objects/chart_xml.h"

static XmlNode *plot_area(const ChartEdit *edit)
{
    return xml_path(edit->space, "chart/plotArea");
}

static PlotChoice choice_of(const ChartPlot *plot)
{
    return (PlotChoice){
        .kind = plot->kind, .stacking = plot->stacking, .secondary = plot->secondary};
}

PlotChoice chart_plot_of(const ChartEdit *edit, const XmlNode *series)
{
    g_autoptr(Chart) chart = chart_of_xml(edit->space);
    EACH_ITEM (const ChartPlot, plot, chart->plots)
        if (plot->node == series->parent)
            return choice_of(plot);
    g_assert_not_reached();
}

/* Axes */

static const char *id_of(const XmlNode *axis)
{
    return xml_get(xml_child(axis, "axId"), "val", "");
}

static int unused_axis_id(const ChartEdit *edit)
{
    for (int id = 1;; id++) {
        bool taken = false;
        XML_EACH (axis, plot_area(edit), NULL)
            taken |= xml_get_int(xml_child(axis, "axId"), "val", 0) == id;
        if (!taken)
            return id;
    }
}

typedef struct {
    XmlNode *x, *y;
} AxisPair;

static AxisPair sample_axes(const XmlDoc *sample)
{
    g_autoptr(Chart) chart = chart_of_xml(xml_root(sample));
    const ChartPlot *plot = &g_array_index(chart->plots, ChartPlot, 0);
    return (AxisPair){plot->category_axis, plot->value_axis};
}

/* Excel does not mind the order of the axes, but they follow the plots. */
static XmlNode *add_axis(const ChartEdit *edit, const XmlNode *model)
{
    XmlNode *last = NULL;
    XML_EACH (node, plot_area(edit), NULL)
        if (g_str_has_suffix(node->name, "Ax") || g_str_has_suffix(node->name, "Chart"))
            last = node;
    int id = unused_axis_id(edit);
    XmlNode *axis = xml_insert_copy(plot_area(edit), last ? last->next : NULL, model);
    chart_put_number(axis, "axId", id);
    chart_drop(axis, "title");
    return axis;
}

static void link_axes(XmlNode *plot, AxisPair axes)
{
    chart_drop(plot, "axId");
    chart_add(plot, "<axId val=\"%s\"/>", id_of(axes.x));
    chart_add(plot, "<axId val=\"%s\"/>", id_of(axes.y));
}

static AxisPair add_axes(const ChartEdit *edit, AxisPair models)
{
    AxisPair pair = {.x = add_axis(edit, models.x)};
    pair.y = add_axis(edit, models.y);
    chart_put_value(pair.x, "crossAx", id_of(pair.y));
    chart_put_value(pair.y, "crossAx", id_of(pair.x));
    return pair;
}

/* A scatter chart has numbers along its bottom, where the others have categories. */
static XmlNode *convert_axis(XmlNode *axis, const XmlNode *model)
{
    static const char *const shared[] = {"axId",       "delete", "axPos",         "majorGridlines",
                                         "title",      "numFmt", "majorTickMark", "minorTickMark",
                                         "tickLblPos", "spPr",   "txPr",          "crossAx",
                                         NULL};
    XmlNode *converted = xml_insert_copy(axis->parent, axis, model);
    chart_drop(converted, "title");
    XML_EACH (setting, axis, NULL)
        if (g_strv_contains(shared, setting->name))
            chart_put_copy(converted, setting);
    xml_remove(axis);
    return converted;
}

static bool is_upright(const XmlNode *axis)
{
    const char *side = xml_get(xml_child(axis, "axPos"), "val", "b");
    return *side == 'l' || *side == 'r';
}

static void turn_axis(XmlNode *axis, const XmlNode *model)
{
    chart_put_copy(axis, xml_child(model, "axPos"));
    XML_EACH_BELOW (layout, xml_child(axis, "title"), "bodyPr")
        xml_set(layout, "rot", is_upright(model) ? "-5400000" : NULL);
    chart_drop(xml_child(axis, "title"), "layout");
}

static AxisPair adapt_axes(AxisPair pair, AxisPair models, bool turns)
{
    if (g_str_equal(pair.x->name, "valAx") != g_str_equal(models.x->name, "valAx"))
        pair.x = convert_axis(pair.x, models.x);
    if (turns) {
        turn_axis(pair.x, models.x);
        turn_axis(pair.y, models.y);
        chart_put_copy(chart_ensure(pair.x, "scaling"), xml_path(models.x, "scaling/orientation"));
        chart_drop(pair.y, "crossesAt");
        chart_put_copy(pair.y, xml_child(models.y, "crosses"));
    }
    /* Else the first and the last bar would be cut in half. */
    if (xml_is(xml_child(models.y, "crossBetween"), "val", "between"))
        chart_put_value(pair.y, "crossBetween", "between");
    return pair;
}

static AxisPair axes_for(const ChartEdit *edit, const Chart *chart, PlotChoice choice,
                         const XmlDoc *sample)
{
    EACH_ITEM (const ChartPlot, plot, chart->plots)
        if (plot->secondary == choice.secondary && plot->category_axis && plot->value_axis)
            return adapt_axes((AxisPair){plot->category_axis, plot->value_axis},
                              sample_axes(sample),
                              (plot->kind == PLOT_BAR) != (choice.kind == PLOT_BAR));
    return add_axes(edit, sample_axes(sample));
}

/* Plots */

static bool is_flat(const XmlNode *plot)
{
    return !strstr(plot->name, "3D") && !g_str_equal(plot->name, "ofPieChart");
}

/* The plots on the first axes come first: that is how the second axes are told. */
static XmlNode *place_for_plot(const Chart *chart, PlotChoice choice)
{
    XmlNode *last = NULL;
    EACH_ITEM (const ChartPlot, plot, chart->plots) {
        if (plot->secondary && !choice.secondary)
            return plot->node;
        last = plot->node;
    }
    return last->next;
}

static XmlNode *plot_for(const ChartEdit *edit, PlotChoice choice, const XmlNode *former,
                         const XmlDoc *sample)
{
    g_autoptr(Chart) chart = chart_of_xml(edit->space);
    EACH_ITEM (const ChartPlot, plot, chart->plots)
        if (plot->kind == choice.kind && plot->secondary == choice.secondary && is_flat(plot->node))
            return plot->node;
    XmlNode *plot = xml_insert_copy(plot_area(edit), place_for_plot(chart, choice),
                                    chart_sample_series(sample)->parent);
    chart_drop(plot, "ser axId");
    if (choice.kind <= PLOT_BAR && plot_kind_read(former) <= PLOT_BAR)
        chart_put_copy(plot, xml_child(former, "gapWidth"));
    if (!plot_is_round(choice.kind))
        link_axes(plot, axes_for(edit, chart, choice, sample));
    return plot;
}

/* Excel repairs a file with a label's position that the kind of chart lacks. */
static void fit_labels(XmlNode *labels, PlotChoice choice, const XmlNode *usual)
{
    XML_EACH (label, labels, "dLbl")
        fit_labels(label, choice, usual);
    if (!xml_child(labels, "showVal"))
        return;
    chart_drop(labels, "dLblPos");
    chart_put_copy(labels, xml_child(usual, "dLblPos"));
    if (plot_is_round(choice.kind))
        return;
    chart_drop(labels, "showLeaderLines leaderLines");
    if (xml_get_flag(xml_child(labels, "showPercent"), "val", false)) {
        chart_put_value(labels, "showPercent", "0");
        chart_put_value(labels, "showVal", "1");
        chart_drop(labels, "numFmt txPr");
    }
}

static void restack(const ChartEdit *edit, XmlNode *plot, PlotChoice choice, const XmlDoc *sample)
{
    const XmlNode *model = chart_sample_series(sample);
    g_autoptr(Chart) chart = chart_of_xml(edit->space);
    EACH_ITEM (const ChartPlot, own, chart->plots)
        if (own->node == plot &&
            (own->stacking == STACKING_PERCENT) != (choice.stacking == STACKING_PERCENT)) {
            chart_put_copy(own->value_axis, xml_child(sample_axes(sample).y, "numFmt"));
            chart_drop(xml_child(own->value_axis, "scaling"), "min max");
        }
    const XmlNode *grouping = xml_child(model->parent, "grouping");
    if (!grouping || xml_is(xml_child(plot, "grouping"), "val", xml_get(grouping, "val", "")))
        return;
    chart_put_copy(plot, grouping);
    chart_put_copy(plot, xml_child(model->parent, "overlap"));
    chart_drop(plot, "serLines");
    fit_labels(xml_child(plot, "dLbls"), choice, xml_child(model, "dLbls"));
    XML_EACH (series, plot, "ser")
        fit_labels(xml_child(series, "dLbls"), choice, xml_child(model, "dLbls"));
}

/* Series */

static void rename_child(XmlNode *series, const char *from, const char *to)
{
    XmlNode *old = xml_child(series, from);
    if (!old)
        return;
    XmlNode *renamed = chart_put(series, "<%s/>", to);
    XML_EACH (child, old, NULL)
        xml_insert_copy(renamed, NULL, child);
    xml_remove(old);
}

/* Series of one family have the same parts, and keep their whole look. */
static PlotKind family_of(PlotKind kind)
{
    return kind == PLOT_BAR ? PLOT_COLUMN : kind == PLOT_DOUGHNUT ? PLOT_PIE : kind;
}

static void take_look(const ChartEdit *edit, XmlNode *series, const XmlNode *old,
                      const XmlNode *model)
{
    PlotKind from = plot_kind_read(old->parent), to = plot_kind_read(series->parent);
    static const char *const looks[] = {"spPr", "invertIfNegative", "marker",
                                        "dPt",  "smooth",           NULL};
    chart_drop(series, "spPr invertIfNegative pictureOptions marker explosion dPt smooth shape "
                       "bubbleSize bubble3D");
    XML_EACH (part, model, NULL)
        if (g_strv_contains(looks, part->name))
            chart_add_copy(series, part);
    if (plot_is_round(from) || to == PLOT_AREA)
        return;
    XML_EACH (point, old, "dPt") {
        Color color = chart_stated_color(edit->book, xml_child(point, "marker"), false);
        if (color == COLOR_NONE)
            color = chart_stated_color(edit->book, point, false);
        if (color != COLOR_NONE)
            chart_color_point(series, xml_get_int(xml_child(point, "idx"), "val", 0), color);
    }
}

XmlNode *chart_move_series(const ChartEdit *edit, XmlNode *old, PlotChoice choice)
{
    SeriesDesign like = {.values = chart_series_cells(edit, old),
                         .kind = choice.kind,
                         .secondary = choice.secondary,
                         .color = chart_series_color(edit->book, old)};
    g_autoptr(XmlDoc) sample = chart_sample(edit, like, choice.stacking);
    const XmlNode *model = chart_sample_series(sample);
    XmlNode *plot = plot_for(edit, choice, old->parent, sample), *series = old;
    restack(edit, plot, choice, sample);
    if (plot != old->parent) {
        series = chart_add_copy(plot, old);
        if (!xml_child(series, "dLbls"))
            chart_put_copy(series, xml_child(old->parent, "dLbls"));
        if (family_of(plot_kind_read(old->parent)) != family_of(choice.kind))
            take_look(edit, series, old, model);
        chart_drop(series, "shape");
        bool has_x = choice.kind == PLOT_SCATTER;
        rename_child(series, has_x ? "cat" : "xVal", has_x ? "xVal" : "cat");
        rename_child(series, has_x ? "val" : "yVal", has_x ? "yVal" : "val");
        XML_EACH (bars, series, "errBars")
            if (plot_is_round(choice.kind) ||
                (!has_x && xml_is(xml_child(bars, "errDir"), "val", "x")))
                xml_remove(bars);
        fit_labels(xml_child(series, "dLbls"), choice, xml_child(model, "dLbls"));
        xml_remove(old);
    }
    XML_EACH (member, plot_takes_trends(choice) ? NULL : plot, "ser")
        chart_drop(member, "trendline");
    return series;
}

/* Settling */

static bool is_used(const ChartEdit *edit, const XmlNode *axis)
{
    XML_EACH (plot, plot_area(edit), NULL)
        XML_EACH (link, g_str_has_suffix(plot->name, "Chart") ? plot : NULL, "axId")
            if (xml_is(link, "val", id_of(axis)))
                return true;
    return false;
}

/* When the first axes lost all their series, the others take their place. */
static void promote_second_axes(const ChartEdit *edit)
{
    g_autoptr(Chart) chart = chart_of_xml(edit->space);
    AxisPair first = {0};
    bool first_is_used = false;
    EACH_ITEM (const ChartPlot, plot, chart->plots)
        if (!plot->secondary && plot->value_axis) {
            first = (AxisPair){plot->category_axis, plot->value_axis};
            first_is_used |= plot->series->len > 0;
        }
    EACH_ITEM (const ChartPlot, plot, chart->plots) {
        if (first_is_used || !plot->secondary || !first.x)
            continue;
        link_axes(plot->node, first);
        chart_put_copy(first.y, xml_child(plot->value_axis, "numFmt"));
        chart_put_copy(first.y, xml_child(plot->value_axis, "scaling"));
        chart_drop(first.y, "title");
        chart_put_copy(first.y, xml_child(plot->value_axis, "title"));
    }
}

static bool combines(PlotKind kind)
{
    return kind == PLOT_COLUMN || kind == PLOT_LINE || kind == PLOT_AREA;
}

bool chart_settle_plots(const ChartEdit *edit, GError **error)
{
    promote_second_axes(edit);
    XML_EACH (node, plot_area(edit), NULL)
        if (g_str_has_suffix(node->name, "Chart") && !xml_child(node, "ser"))
            xml_remove(node);
    XML_EACH (node, plot_area(edit), NULL)
        if (g_str_has_suffix(node->name, "Ax") && !is_used(edit, node))
            xml_remove(node);
    g_autoptr(Chart) chart = chart_of_xml(edit->space);
    if (!chart->plots->len)
        return fail(error, FAIL_USAGE, "a chart needs a series; to delete it, use remove");
    const ChartPlot *first = &g_array_index(chart->plots, ChartPlot, 0);
    EACH_ITEM (const ChartPlot, plot, chart->plots) {
        bool goes_with_first = (combines(plot->kind) && combines(first->kind)) ||
                               (plot->kind == PLOT_SCATTER && first->kind == PLOT_SCATTER);
        if (plot != first && !(goes_with_first && is_flat(plot->node) && is_flat(first->node)))
            return fail(error, FAIL_USAGE,
                        "only flat column, line and area series combine or take a second axis");
        if (plot->kind == PLOT_PIE && plot->series->len > 1)
            return fail(error, FAIL_USAGE,
                        "a pie shows one series; remove the others, or use a doughnut");
    }
    if (is_flat(first->node) && first->kind != PLOT_OTHER)
        chart_drop(plot_area(edit)->parent, "view3D floor sideWall backWall");
    if (plot_is_round(first->kind) || first->kind == PLOT_SCATTER)
        chart_drop(plot_area(edit), "dTable");
    return true;
}
