/* Changing what lies around a chart's series: its titles, legend and axes. */
#include "edit/objects/chart_workings.h"
#include "edit/objects/chart_xml.h"

#include <math.h>

void chart_set_rich_text(XmlNode *rich, const char *text)
{
    XmlNode *model = xml_child(rich, "p");
    if (!model)
        model = xml_insert(rich, NULL, "<a:p/>");
    XML_EACH (paragraph, rich, "p")
        if (paragraph != model)
            xml_remove(paragraph);
    const XmlNode *look = xml_path(model, "r/rPr");
    chart_drop(model, "r br fld endParaRPr");
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        XmlNode *run =
            xml_append(xml_insert_copy(rich, model, model), "<a:r><a:t>%s</a:t></a:r>", *line);
        if (look)
            xml_insert_copy(run, run->first, look);
    }
    xml_remove(model);
}

/* `model` is a title of ours, for an owner that has none. */
static void set_title(XmlNode *owner, const char *text, const XmlNode *model)
{
    if (!*text) {
        chart_drop(owner, "title");
        return;
    }
    XmlNode *title = xml_child(owner, "title");
    if (!title)
        title = chart_put_copy(owner, model);
    XmlNode *rich = xml_path(title, "tx/rich");
    if (!rich) {
        rich = chart_put(title, "<tx><rich/></tx>")->first;
        XML_EACH (part, xml_child(title, "txPr"), NULL)
            xml_insert_copy(rich, NULL, part);
        if (!rich->first)
            xml_insert(rich, NULL, "<a:bodyPr/><a:lstStyle/>");
    }
    chart_set_rich_text(rich, text);
}

static void set_legend(XmlNode *chart, const char *word, const XmlNode *model)
{
    const char *position = legend_position(word);
    if (!position) {
        chart_drop(chart, "legend");
        return;
    }
    XmlNode *legend = xml_child(chart, "legend");
    if (!legend)
        legend = chart_put_copy(chart, model);
    chart_drop(legend, "layout");
    chart_put_value(legend, "legendPos", position);
}

static void set_bound(XmlNode *scaling, const char *name, const json_t *bound)
{
    if (json_is_number(bound))
        chart_put_number(scaling, name, json_number_value(bound));
    else if (bound)
        chart_drop(scaling, name);
}

static bool check_bound(const json_t *settings, const char *name, GError **error)
{
    const json_t *bound = json_object_get(settings, name);
    return !bound || json_is_number(bound) || !g_strcmp0(json_string_value(bound), "auto") ||
           fail(error, FAIL_USAGE, "%s is a number, or \"auto\"", name);
}

static double bound_of(const XmlNode *scaling, const char *name, double fallback)
{
    return xml_get_number(xml_child(scaling, name), "val", fallback);
}

static bool set_scale(XmlNode *axis, const json_t *settings, GError **error)
{
    static const char *const keys[] = {"min", "max", "step", "log", NULL};
    for (const char *const *key = keys; *key; key++)
        if (json_object_get(settings, *key) && g_str_equal(axis->name, "catAx"))
            return fail(error, FAIL_USAGE, "an axis of categories has no %s", *key);
    if (!check_bound(settings, "min", error) || !check_bound(settings, "max", error) ||
        !check_bound(settings, "step", error))
        return false;
    XmlNode *scaling = chart_ensure(axis, "scaling");
    set_bound(scaling, "min", json_object_get(settings, "min"));
    set_bound(scaling, "max", json_object_get(settings, "max"));
    set_bound(axis, "majorUnit", json_object_get(settings, "step"));
    if (json_is_true(json_object_get(settings, "log"))) {
        chart_put_value(scaling, "logBase", "10");
        if (!json_object_get(settings, "min") && bound_of(scaling, "min", 1) <= 0)
            chart_drop(scaling, "min");
    } else if (json_object_get(settings, "log")) {
        chart_drop(scaling, "logBase");
    }
    if (json_object_get(settings, "reversed"))
        chart_put_value(scaling, "orientation",
                        json_get_flag(settings, "reversed", false) ? "maxMin" : "minMax");
    if (bound_of(axis, "majorUnit", 1) <= 0 ||
        (xml_child(scaling, "logBase") && bound_of(scaling, "min", 1) <= 0))
        return fail(error, FAIL_USAGE, "a step, and a logarithmic axis's min, must be above zero");
    return bound_of(scaling, "min", -INFINITY) < bound_of(scaling, "max", INFINITY) ||
           fail(error, FAIL_USAGE, "the axis would run from %g to %g; give both min and max",
                bound_of(scaling, "min", 0), bound_of(scaling, "max", 0));
}

static void put_format(XmlNode *owner, const char *code)
{
    chart_put(owner, "<numFmt formatCode=\"%s\" sourceLinked=\"%d\"/>", *code ? code : "General",
              !*code);
}

static bool set_axis(XmlNode *axis, const json_t *settings, const XmlNode *sample, GError **error)
{
    const char *side = xml_get(xml_child(axis, "axPos"), "val", "b");
    const XmlNode *values = xml_path(sample, "plotArea/valAx");
    const XmlNode *model = strchr("lr", *side) ? values : xml_path(sample, "plotArea/catAx");
    if (json_object_get(settings, "title"))
        set_title(axis, json_get_text(settings, "title", ""), xml_child(model, "title"));
    if (json_object_get(settings, "format"))
        put_format(axis, json_get_text(settings, "format", ""));
    if (json_object_get(settings, "hidden"))
        chart_put_number(axis, "delete", json_get_flag(settings, "hidden", false));
    if (json_is_false(json_object_get(settings, "gridlines")))
        chart_drop(axis, "majorGridlines minorGridlines");
    else if (json_object_get(settings, "gridlines") && !xml_child(axis, "majorGridlines"))
        chart_put_copy(axis, xml_child(values, "majorGridlines"));
    return set_scale(axis, settings, error);
}

static XmlNode *axis_named(const Chart *chart, const char *name)
{
    bool secondary = g_str_equal(name, "secondary_axis");
    EACH_ITEM (const ChartPlot, plot, chart->plots)
        if (plot->secondary == secondary && plot->value_axis)
            return g_str_equal(name, "x_axis") ? plot->category_axis : plot->value_axis;
    return NULL;
}

json_t *chart_axis_settings(const json_t *arguments, const char *name)
{
    static const char *const shorthands[][3] = {
        {"x_axis", "x_title", "title"}, {"y_axis", "y_title", "title"},
        {"y_axis", "format", "format"}, {"y_axis", "min", "min"},
        {"y_axis", "max", "max"},       {"secondary_axis", "secondary_title", "title"},
    };
    json_t *settings = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(shorthands); i++) {
        json_t *value = json_object_get(arguments, shorthands[i][1]);
        if (value && g_str_equal(shorthands[i][0], name))
            json_object_set(settings, shorthands[i][2], value);
    }
    json_object_update(settings, json_object_get(arguments, name));
    return settings;
}

static void format_labels(const Chart *chart, const char *code)
{
    EACH_ITEM (const ChartPlot, plot, chart->plots)
        XML_EACH_BELOW (shown, plot->secondary ? NULL : plot->node, "showVal")
            put_format(shown->parent, code);
}

bool chart_change_frame(const ChartEdit *edit, const json_t *arguments, GError **error)
{
    static const char *const axes[] = {"x_axis", "y_axis", "secondary_axis"};
    g_autoptr(XmlDoc) doc = chart_sample(edit, (SeriesDesign){.kind = PLOT_COLUMN}, STACKING_NONE);
    const XmlNode *sample = xml_child(xml_root(doc), "chart");
    g_autoptr(Chart) chart = chart_of_xml(edit->space);
    XmlNode *node = xml_child(edit->space, "chart");
    const char *title = json_get_text(arguments, "title", NULL);
    const char *format = json_get_text(arguments, "format", NULL);
    if (title) {
        set_title(node, title, xml_child(sample, "title"));
        chart_put_number(node, "autoTitleDeleted", !*title);
    }
    if (json_object_get(arguments, "legend"))
        set_legend(node, json_get_text(arguments, "legend", ""), xml_child(sample, "legend"));
    if (json_object_get(arguments, "legend") && edit->workings.kind == DERIVED_WATERFALL)
        waterfall_tidy_legend(edit->space);
    if (format)
        format_labels(chart, format);
    for (size_t i = 0; i < G_N_ELEMENTS(axes); i++) {
        g_autoptr(json_t) settings = chart_axis_settings(arguments, axes[i]);
        XmlNode *axis = axis_named(chart, axes[i]);
        if (!axis && format) /* A pie has only its labels to format. */
            json_object_del(settings, "format");
        if (!json_object_size(settings))
            continue;
        if (!axis)
            return fail(error, FAIL_USAGE, "this chart has no %s", axes[i]);
        if (!design_check_look(settings, error) || !set_axis(axis, settings, sample, error))
            return fail_at(error, "%s", axes[i]);
    }
    return true;
}
