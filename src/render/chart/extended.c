/*
 * Excel's own waterfalls, histograms, Pareto and funnel charts hold only their raw data. Each is
 * worked out here into an ordinary chart with fixed values, which is then drawn like any other.
 */
#include "render/chart/view.h"

#include "base/value/number.h"

#define MOST_BARS 1000
#define MOST_LABELS 200

enum { CATEGORY_AXIS, VALUE_AXIS, SHARE_AXIS };

typedef struct {
    char *category;
    double amount;   /* What its label shows. */
    double from, to; /* Where it lies. */
    int accent;      /* From 1. */
} Bar;

typedef struct {
    const ChartView *view;
    const XmlNode *series; /* The first <cx:series>. */
    SeriesValues values, categories;
    const char *format;
    GArray *bars; /* Bar */
    GString *out;
} Translation;

static void bar_clear(void *bar)
{
    g_free(((Bar *)bar)->category);
}

static void add_bar(Translation *work, Bar bar)
{
    g_array_append_val(work->bars, bar);
}

static double number_at(const Translation *work, guint index)
{
    Value value = g_array_index(work->values.values, Value, index);
    return value.kind == VALUE_NUMBER ? value.number : NAN;
}

static char *category_at(const Translation *work, guint index)
{
    Trace labels = {.categories = work->categories};
    return trace_category(work->view, &labels, (int)index, NULL);
}

/* The bars of each kind */

static void add_steps(Translation *work)
{
    enum { INCREASE = 1, DECREASE, TOTAL };
    double level = 0;
    for (guint i = 0; i < MIN(work->values.values->len, MOST_BARS); i++) {
        bool is_total = false;
        XML_EACH (total, xml_path(work->series, "layoutPr/subtotals"), "idx")
            is_total |= xml_get_int(total, "val", -1) == (int)i;
        double amount = number_at(work, i), from = is_total ? 0 : level;
        level = from + (isnan(amount) ? 0 : amount);
        add_bar(work, (Bar){.category = category_at(work, i),
                            .amount = amount,
                            .from = from,
                            .to = level,
                            .accent = is_total     ? TOTAL
                                      : amount < 0 ? DECREASE
                                                   : INCREASE});
    }
}

static void add_funnel(Translation *work)
{
    for (guint i = 0; i < MIN(work->values.values->len, MOST_BARS); i++) {
        double amount = number_at(work, i), half = fmax(amount, 0) / 2;
        add_bar(work, (Bar){category_at(work, i), amount, -half, half, 1});
    }
}

static void add_sums(Translation *work)
{
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < work->values.values->len; i++) {
        g_autofree char *category = category_at(work, i);
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, category));
        if (!place && work->bars->len == MOST_BARS)
            continue;
        if (!place) {
            place = work->bars->len + 1;
            g_hash_table_insert(places, category, GUINT_TO_POINTER(place));
            add_bar(work, (Bar){.category = g_steal_pointer(&category), .accent = 1});
        }
        Bar *bar = &g_array_index(work->bars, Bar, place - 1);
        bar->to = bar->amount += isnan(number_at(work, i)) ? 0 : number_at(work, i);
    }
}

/* Files have it as an attribute or as text. */
static double bin_setting(const XmlNode *binning, const char *name)
{
    const XmlNode *node = xml_child(binning, name);
    double number;
    return number_parse(xml_text(node), strlen(xml_text(node)), &number)
               ? number
               : xml_get_number(node, "val", NAN);
}

/* Scott's rule, which Microsoft gives for the automatic width; to two figures. */
static double automatic_width(const Translation *work)
{
    double count = 0, mean = 0, squares = 0;
    for (guint i = 0; i < work->values.values->len; i++) {
        double number = number_at(work, i), before = mean;
        if (isnan(number))
            continue;
        mean += (number - mean) / ++count;
        squares += (number - before) * (number - mean);
    }
    double width = 3.5 * sqrt(squares / (count - 1)) / cbrt(count);
    double unit = pow(10, floor(log10(width)) - 1);
    return round(width / unit) * unit;
}

static void add_bin(Translation *work, const char *before, double from, double to,
                    const char *after)
{
    const char *format = work->values.format ? work->values.format : "General";
    g_autofree char *low = chart_number_text(work->view, format, from);
    g_autofree char *high = chart_number_text(work->view, format, to);
    add_bar(work, (Bar){.category = g_strconcat(before, low, *high ? ", " : "", high, after, NULL),
                        .accent = 1});
}

static void add_bins(Translation *work, const XmlNode *binning)
{
    double least = NAN, most = NAN;
    for (guint i = 0; i < work->values.values->len; i++) {
        least = fmin(least, number_at(work, i));
        most = fmax(most, number_at(work, i));
    }
    if (isnan(least))
        return;
    double under = xml_get_number(binning, "underflow", NAN);
    double over = xml_get_number(binning, "overflow", NAN);
    double low = isnan(under) ? least : under, high = isnan(over) ? most : over;
    int first = !isnan(under), outer = first + !isnan(over);
    double width = bin_setting(binning, "binSize");
    if (isnan(width))
        width = (high - low) / (bin_setting(binning, "binCount") - outer);
    if (isnan(width))
        width = automatic_width(work);
    width = width > 0 && isfinite(width) ? fmax(width, (high - low) / MOST_BARS) : 1;
    bool closes_right = !xml_is(binning, "intervalClosed", "l");
    const double nudge = 1e-9;
    int count = (int)fmin(fmax(ceil((high - low) / width - nudge), 1), MOST_BARS);
    if (first)
        add_bin(work, closes_right ? "≤ " : "< ", under, NAN, "");
    for (int i = 0; i < count; i++)
        add_bin(work, closes_right && (i || first) ? "(" : "[", low + i * width,
                fmin(low + (i + 1) * width, over), closes_right ? "]" : ")");
    if (!isnan(over))
        add_bin(work, closes_right ? "> " : "≥ ", over, NAN, "");
    for (guint i = 0; i < work->values.values->len; i++) {
        double number = number_at(work, i), steps = (number - low) / width;
        if (isnan(number))
            continue;
        double inner = closes_right ? ceil(steps - nudge) - 1 : floor(steps + nudge);
        int place = first + (int)fmin(fmax(inner, 0), count - 1);
        if (closes_right ? number <= under : number < under)
            place = 0;
        else if (closes_right ? number > over : number >= over)
            place = first + count;
        Bar *bar = &g_array_index(work->bars, Bar, place);
        bar->to = ++bar->amount;
    }
    work->format = "General";
}

static int by_size_falling(const void *a, const void *b)
{
    double first = ((const Bar *)a)->amount, second = ((const Bar *)b)->amount;
    return (first < second) - (first > second);
}

/* Writing the ordinary chart */

static void write_number(GString *out, guint index, double number)
{
    char text[NUMBER_TEXT_SIZE];
    if (!isfinite(number))
        return;
    number_write(text, number);
    xml_printf(out, "<pt idx=\"%d\"><v>%s</v></pt>", (int)index, text);
}

static void write_values(const Translation *work, const double *numbers, const char *format)
{
    g_string_append(work->out, "<cat><strLit>");
    for (guint i = 0; i < work->bars->len; i++)
        xml_printf(work->out, "<pt idx=\"%d\"><v>%s</v></pt>", (int)i,
                   g_array_index(work->bars, Bar, i).category);
    xml_printf(work->out,
               "</strLit></cat><val><numLit><formatCode>%s</formatCode><ptCount val=\"%d\"/>",
               format, (int)work->bars->len);
    for (guint i = 0; i < work->bars->len; i++)
        write_number(work->out, i, numbers[i]);
    g_string_append(work->out, "</numLit></val></ser>");
}

static void write_labels(const Translation *work, const char *usual_position)
{
    const XmlNode *labels = xml_child(work->series, "dataLabels");
    const char *format = chart_format(labels, work->format);
    if (!labels || !xml_get_flag(xml_child(labels, "visibility"), "value", true))
        return;
    g_string_append(work->out, "<dLbls>");
    for (guint i = 0; i < MIN(work->bars->len, MOST_LABELS); i++) {
        bool is_hidden = false;
        XML_EACH (hidden, labels, "dataLabelHidden")
            is_hidden |= xml_get_int(hidden, "idx", -1) == (int)i;
        g_autofree char *text =
            chart_number_text(work->view, format, g_array_index(work->bars, Bar, i).amount);
        if (!is_hidden)
            xml_printf(work->out,
                       "<dLbl><idx val=\"%d\"/><tx><rich><p><r><t>%s</t></r></p></rich></tx>"
                       "<dLblPos val=\"%s\"/><showVal/></dLbl>",
                       (int)i, text, xml_get(labels, "pos", usual_position));
    }
    xml_write(work->out, xml_child(labels, "txPr"));
    g_string_append(work->out, "</dLbls>");
}

static void write_point_colors(const Translation *work)
{
    for (guint i = 0; i < work->bars->len; i++) {
        const XmlNode *own = NULL;
        XML_EACH (point, work->series, "dataPt")
            own = xml_get_int(point, "idx", -1) == (int)i ? xml_child(point, "spPr") : own;
        if (!own && xml_path(work->series, "spPr/solidFill"))
            continue;
        xml_printf(work->out, "<dPt><idx val=\"%d\"/>", (int)i);
        if (own)
            xml_write(work->out, own);
        else
            xml_printf(work->out,
                       "<spPr><solidFill><schemeClr val=\"accent%d\"/></solidFill></spPr>",
                       g_array_index(work->bars, Bar, i).accent);
        g_string_append(work->out, "</dPt>");
    }
}

static const XmlNode *axis_at(const Translation *work, int place)
{
    const XmlNode *axis = xml_path(work->view->chart->xml, "chart/plotArea/axis");
    const XmlNode *found = NULL;
    for (; axis && !found; axis = xml_next(axis, "axis")) {
        int own = xml_child(axis, "catScaling")                            ? CATEGORY_AXIS
                  : xml_is(xml_child(axis, "units"), "unit", "percentage") ? SHARE_AXIS
                                                                           : VALUE_AXIS;
        found = own == place ? axis : NULL;
    }
    return found;
}

static void write_bars(const Translation *work, bool is_funnel)
{
    const XmlNode *scaling = xml_child(axis_at(work, CATEGORY_AXIS), "catScaling");
    ChartSeries series = {.name = chart_extended_data(work->view->chart, work->series, "tx")};
    g_autofree char *name = series_name(work->view->scene->sheet, &series);
    g_autofree double *ends = g_new(double, work->bars->len);
    for (guint i = 0; i < work->bars->len; i++)
        ends[i] = g_array_index(work->bars, Bar, i).to;
    xml_printf(work->out, "<barChart><barDir val=\"%s\"/><ser><tx><v>%s</v></tx>",
               is_funnel ? "bar" : "col", name);
    xml_write(work->out, xml_child(work->series, "spPr"));
    write_point_colors(work);
    write_labels(work, is_funnel ? "ctr" : "outEnd");
    g_string_append(work->out, "<" FLOATING_BASES "><numLit>");
    for (guint i = 0; i < work->bars->len; i++)
        write_number(work->out, i, g_array_index(work->bars, Bar, i).from);
    g_string_append(work->out, "</numLit></" FLOATING_BASES ">");
    write_values(work, ends, work->format);
    const double least_gap = 0.03; /* Excel parts a histogram's bars with a hairline. */
    xml_printf(work->out, "<gapWidth val=\"%.0f\"/>",
               100 * CLAMP(xml_get_number(scaling, "gapWidth", 0.33), least_gap, 5));
    if (xml_is(work->series, "layoutId", "waterfall") &&
        xml_get_flag(xml_path(work->series, "layoutPr/visibility"), "connectorLines", true))
        g_string_append(work->out, "<" STEP_CONNECTORS "/>");
    xml_printf(work->out, "<axId val=\"%d\"/><axId val=\"%d\"/></barChart>", CATEGORY_AXIS,
               VALUE_AXIS);
}

static void write_running_share(const Translation *work, const XmlNode *line)
{
    g_autofree double *shares = g_new(double, work->bars->len);
    double total = 0, reached = 0;
    EACH_ITEM (const Bar, bar, work->bars)
        total += bar->amount;
    for (guint i = 0; i < work->bars->len; i++) {
        reached += g_array_index(work->bars, Bar, i).amount;
        shares[i] = reached / total;
    }
    g_string_append(work->out,
                    "<lineChart><ser><idx val=\"1\"/><marker><symbol val=\"none\"/></marker>");
    xml_write(work->out, xml_child(line, "spPr"));
    write_values(work, shares, "0%");
    xml_printf(work->out, "<axId val=\"%d\"/><axId val=\"%d\"/></lineChart>", CATEGORY_AXIS,
               SHARE_AXIS);
}

static void write_setting(GString *out, const char *element, const XmlNode *owner,
                          const char *attribute)
{
    if (!isnan(xml_get_number(owner, attribute, NAN)))
        xml_printf(out, "<%s val=\"%s\"/>", element, xml_get(owner, attribute, ""));
}

static void write_axis(const Translation *work, int place, bool is_funnel)
{
    static const char *const alike[] = {"title", "majorGridlines", "numFmt", "spPr", "txPr"};
    const XmlNode *axis = axis_at(work, place), *scaling = xml_child(axis, "valScaling");
    const char *element = place == CATEGORY_AXIS ? "catAx" : "valAx";
    xml_printf(work->out,
               "<%s><axId val=\"%d\"/><delete val=\"%d\"/><tickLblPos val=\"%s\"/><scaling>",
               element, place, !axis || xml_get_flag(axis, "hidden", false),
               xml_child(axis, "tickLabels") ? "low" : "none");
    if (is_funnel && place == CATEGORY_AXIS)
        g_string_append(work->out, "<orientation val=\"maxMin\"/>");
    write_setting(work->out, "min", scaling, "min");
    write_setting(work->out, "max", scaling, "max");
    g_string_append(work->out, "</scaling>");
    write_setting(work->out, "majorUnit", scaling, "majorUnit");
    for (size_t i = 0; i < G_N_ELEMENTS(alike); i++)
        xml_write(work->out, xml_child(axis, alike[i]));
    xml_printf(work->out, "</%s>", element);
}

/* A waterfall's legend names its three colours, each of which an empty series stands for. */
static void write_legend_series(const Translation *work)
{
    static const char *const names[] = {"Increase", "Decrease", "Total"};
    g_string_append(work->out, "<areaChart>");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        xml_printf(work->out, "<ser><idx val=\"%d\"/><tx><v>%s</v></tx></ser>", (int)i, names[i]);
    xml_printf(work->out, "<axId val=\"%d\"/><axId val=\"%d\"/></areaChart>", CATEGORY_AXIS,
               VALUE_AXIS);
}

static void write_chart(const Translation *work, const XmlNode *line)
{
    const XmlNode *space = work->view->chart->xml, *legend = xml_path(space, "chart/legend");
    bool is_funnel = xml_is(work->series, "layoutId", "funnel");
    bool is_waterfall = xml_is(work->series, "layoutId", "waterfall");
    g_string_append(work->out, "<chartSpace><chart>");
    xml_write(work->out, xml_path(space, "chart/title"));
    g_string_append(work->out, "<autoTitleDeleted/><plotArea>");
    write_bars(work, is_funnel);
    if (line)
        write_running_share(work, line);
    if (is_waterfall)
        write_legend_series(work);
    for (int place = CATEGORY_AXIS; place <= SHARE_AXIS; place++)
        write_axis(work, place, is_funnel);
    g_string_append(work->out, "</plotArea>");
    if (legend)
        xml_printf(work->out,
                   "<legend><legendPos val=\"%s\"/><legendEntry><idx val=\"%d\"/><delete/>"
                   "</legendEntry></legend>",
                   xml_get(legend, "pos", "r"), is_waterfall ? 0 : 1);
    g_string_append(work->out, "</chart>");
    xml_write(work->out, xml_child(space, "spPr"));
    xml_write(work->out, xml_child(space, "txPr"));
    /* Its usual look lies in a part of its own, which Excel fills much alike every time. */
    if (!xml_child(space, "txPr"))
        g_string_append(work->out, "<txPr><p><pPr><defRPr sz=\"900\"><solidFill><srgbClr "
                                   "val=\"595959\"/></solidFill></defRPr></pPr></p></txPr>");
    g_string_append(work->out, "</chartSpace>");
}

static bool add_bars(Translation *work)
{
    const XmlNode *binning = xml_path(work->series, "layoutPr/binning");
    if (xml_is(work->series, "layoutId", "waterfall"))
        add_steps(work);
    else if (xml_is(work->series, "layoutId", "funnel"))
        add_funnel(work);
    else if (!xml_is(work->series, "layoutId", "clusteredColumn"))
        return false;
    else if (binning)
        add_bins(work, binning);
    else
        add_sums(work);
    return true;
}

XmlDoc *chart_translate_extended(const ChartView *view)
{
    const XmlNode *region = xml_path(view->chart->xml, "chart/plotArea/plotAreaRegion");
    const XmlNode *series = NULL, *line = NULL;
    XML_EACH (node, region, "series")
        if (xml_is(node, "layoutId", "paretoLine"))
            line = node;
        else if (!series && !xml_get_flag(node, "hidden", false))
            series = node;
    ChartData values = chart_extended_data(view->chart, series, "val");
    ChartData categories = chart_extended_data(view->chart, series, "cat");
    g_autoptr(GArray) bars = g_array_new(false, false, sizeof(Bar));
    g_autoptr(GString) out = g_string_new(NULL);
    g_array_set_clear_func(bars, bar_clear);
    Translation work = {.view = view,
                        .series = series,
                        .values = series_values(view->scene->sheet, &values, true),
                        .categories = series_values(view->scene->sheet, &categories, true),
                        .bars = bars,
                        .out = out};
    work.format = work.values.format ? work.values.format : "General";
    bool is_known = add_bars(&work);
    if (line)
        g_array_sort(bars, by_size_falling);
    write_chart(&work, line);
    series_values_clear(&work.values);
    series_values_clear(&work.categories);
    g_autoptr(GBytes) markup = g_bytes_new(out->str, out->len);
    return is_known ? xml_parse(markup, NULL) : NULL;
}
