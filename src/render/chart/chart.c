/* A chart as a whole: its data, frame, title and legend. */
#include "render/chart/view.h"

#define MARGIN 10
#define MOST_POINTS_DRAWN 4000
#define MOST_SERIES 255
#define MOST_LEGEND_ENTRIES 60
#define LINE_KEY 24
#define KEY_GAP 4
#define ENTRY_GAP 12

/* Data */

static double *numbers_of(const GArray *values, int count)
{
    double *numbers = g_new(double, count + 1);
    for (int i = 0; i < count; i++) {
        Value value = (guint)i < values->len ? g_array_index(values, Value, i) : value_empty();
        numbers[i] = value.kind == VALUE_NUMBER ? value.number : value.kind == VALUE_TEXT ? 0 : NAN;
    }
    return numbers;
}

/* With any text among them, Excel counts the points instead. */
static double *x_values(const Trace *trace)
{
    const GArray *values = trace->categories.values;
    bool counted = values->len == 0;
    EACH_ITEM (const Value, value, values)
        counted |= value->kind == VALUE_TEXT;
    double *xs = numbers_of(values, trace->count);
    for (int i = 0; counted && i < trace->count; i++)
        xs[i] = i + 1;
    return xs;
}

/* A name that is a number shows as its cell does. */
static char *trace_name(const ChartView *view, const ChartSeries *series)
{
    g_auto(SeriesValues) name = series_values(view->scene->sheet, &series->name, false);
    if (name.values->len != 1 || g_array_index(name.values, Value, 0).kind != VALUE_NUMBER)
        return series_name(view->scene->sheet, series);
    return chart_number_text(view, name.format ? name.format : "General",
                             g_array_index(name.values, Value, 0).number);
}

static void read_extras(const ChartView *view, Trace *trace, bool visible_only)
{
    XmlNode *range = xml_find(xml_child(trace->node, "extLst"), NULL, "datalabelsRange");
    ChartData cells = {.reference = xml_text(xml_child(range, "f")),
                       .cache = xml_child(range, "dlblRangeCache")};
    if (range)
        trace->label_cells = series_values(view->scene->sheet, &cells, visible_only);
    ChartData bases = {.cache = xml_path(trace->node, FLOATING_BASES "/numLit")};
    g_autoptr(GArray) starts = chart_cached_values(&bases);
    trace->floats = bases.cache;
    trace->bases =
        trace->floats ? numbers_of(starts, trace->count) : g_new0(double, trace->count + 1);
}

static Trace read_trace(const ChartView *view, const ChartPlot *plot, int place)
{
    Sheet *sheet = view->scene->sheet;
    const ChartSeries *series = &g_array_index(plot->series, ChartSeries, place);
    bool visible_only = chart_flag(xml_child(view->chart->xml, "chart"), "plotVisOnly", false);
    g_auto(SeriesValues) values = series_values(sheet, &series->values, visible_only);
    g_auto(SeriesValues) sizes = series_values(sheet, &series->sizes, visible_only);
    Trace trace = {plot,
                   series->node,
                   place,
                   trace_name(view, series),
                   chart_automatic_color(view->book, series->index),
                   (int)values.values->len,
                   .format = values.format ? values.format : "General",
                   .categories = series_categories(sheet, &series->categories, visible_only)};
    trace.values = numbers_of(values.values, trace.count);
    trace.tops = numbers_of(values.values, trace.count);
    read_extras(view, &trace, visible_only);
    trace.xs = plot_has_x(plot) ? x_values(&trace) : NULL;
    trace.sizes = plot->kind == PLOT_BUBBLE ? numbers_of(sizes.values, trace.count) : NULL;
    return trace;
}

static void trace_clear(void *data)
{
    Trace *trace = data;
    g_free(trace->name);
    g_free(trace->values);
    g_free(trace->bases);
    g_free(trace->tops);
    g_free(trace->xs);
    g_free(trace->sizes);
    series_values_clear(&trace->categories);
    series_values_clear(&trace->label_cells);
}

/* Bars stack their negative values apart, below the axis. */
static void stack_point(Trace *traces, guint count, int index)
{
    const ChartPlot *plot = traces->plot;
    double whole = 0, reached[2] = {0, 0};
    for (guint i = 0; i < count; i++)
        whole += index < traces[i].count ? fmax(fabs(traces[i].values[index]), 0) : 0;
    for (Trace *trace = traces; trace < traces + count; trace++) {
        if (index >= trace->count)
            continue;
        double value = isnan(trace->values[index]) ? 0 : trace->values[index];
        if (plot->stacking == STACKING_PERCENT)
            value = whole > 0 ? value / whole : 0;
        double *side = &reached[value < 0 && plot->kind <= PLOT_BAR];
        trace->bases[index] = *side;
        trace->tops[index] = *side += value;
    }
}

static void read_traces(ChartView *view)
{
    int longest = 0;
    EACH_ITEM (const ChartPlot, plot, view->chart->plots) {
        guint first = view->traces->len;
        for (guint s = 0; s < plot->series->len && view->traces->len < MOST_SERIES; s++) {
            Trace trace = read_trace(view, plot, (int)s);
            longest = MAX(longest, trace.count);
            g_array_append_val(view->traces, trace);
        }
        for (int i = 0; plot->stacking && first < view->traces->len && i < longest; i++)
            stack_point(view_trace(view, first), view->traces->len - first, i);
    }
    view->stride = longest / MOST_POINTS_DRAWN + 1;
    if (view->stride > 1)
        scene_note(view->scene, "a chart has %d points in a series; one in %d is drawn", longest,
                   view->stride);
}

/* Title and legend */

static void draw_title(const ChartView *view, Box *room)
{
    const XmlNode *chart = xml_child(view->chart->xml, "chart"), *title = xml_child(chart, "title");
    bool automatic = title || !chart_flag(chart, "autoTitleDeleted", false);
    const Trace *only = view->traces->len == 1 ? view_trace(view, 0) : NULL;
    const char *fallback = automatic && only && xml_child(only->node, "tx") ? only->name
                           : title                                          ? "Chart Title"
                                                                            : NULL;
    Font font = {view->font.name, view->font.size * 1.4, view->font.color, true};
    g_auto(Typeset) set = {0};
    if (!chart_set_title(view, title, fallback, font, room->width * 0.9, &set))
        return;
    const XmlNode *layout = xml_path(title, "layout/manualLayout");
    Placement placement = {box_point(*room, 0.5, 0), 0.5, 0, .align = 0.5};
    if (xml_child(layout, "x")) {
        placement.at.x =
            box_point(box_inset(*room, -MARGIN, 0), chart_number(layout, "x", 0), 0).x + 4;
        placement.across = 0;
    }
    canvas_text(view->canvas, &set, placement);
    if (!chart_flag(title, "overlay", false)) {
        room->y += set.height + 4;
        room->height -= set.height + 4;
    }
}

typedef struct {
    const Trace *trace;
    int point;            /* -1 for the series. */
    const XmlNode *trend; /* In place of the series; or NULL. */
    char *text;
    double key, width; /* Of its key, and of all of it. */
    Point at;          /* Within the legend. */
} Entry;

static void entry_clear(void *entry)
{
    g_free(((Entry *)entry)->text);
}

static bool is_deleted(const XmlNode *legend, int index)
{
    XML_EACH (entry, legend, "legendEntry")
        if (chart_number(entry, "idx", -1) == index && chart_flag(entry, "delete", false))
            return true;
    return false;
}

static GArray *legend_entries(const ChartView *view, const XmlNode *legend, const Metrics *metrics)
{
    GArray *entries = g_array_new(false, false, sizeof(Entry));
    g_array_set_clear_func(entries, entry_clear);
    const Trace *first = view_trace(view, 0);
    bool by_point =
        plot_is_round(first->plot->kind) || (view->traces->len == 1 && trace_varies_colors(first));
    int count = by_point ? first->count : (int)view->traces->len;
    for (int i = 0; i < MIN(count, MOST_LEGEND_ENTRIES); i++) {
        if (is_deleted(legend, i))
            continue;
        Entry entry = {by_point ? first : view_trace(view, (guint)i), by_point ? i : -1};
        entry.text = by_point ? trace_category(view, first, i, NULL) : g_strdup(entry.trace->name);
        entry.key = trace_paint(view, entry.trace, entry.point).fill == COLOR_NONE
                        ? LINE_KEY
                        : metrics->em * 0.6;
        entry.width = entry.key + KEY_GAP + metrics_width(metrics, entry.text, strlen(entry.text));
        g_array_append_val(entries, entry);
    }
    EACH_ITEM (const Trace, trace, view->traces)
        XML_EACH (trend, by_point ? NULL : trace->node, "trendline") {
            if (is_deleted(legend, count++) || entries->len >= MOST_LEGEND_ENTRIES)
                continue;
            Entry entry = {
                .trace = trace, .trend = trend, .text = trend_name(trace, trend), .key = LINE_KEY};
            entry.width =
                entry.key + KEY_GAP + metrics_width(metrics, entry.text, strlen(entry.text));
            g_array_append_val(entries, entry);
        }
    return entries;
}

/* Flows the entries into rows of at most this width, and returns the size that they take. */
static Point flow(GArray *entries, double most_width, double line_height)
{
    Point size = {0, line_height};
    double x = 0;
    EACH_ITEM (Entry, entry, entries) {
        if (x > 0 && x + entry->width > most_width) {
            x = 0;
            size.y += line_height;
        }
        entry->at = (Point){x, size.y - line_height / 2};
        size.x = fmax(size.x, x + entry->width);
        x += entry->width + ENTRY_GAP;
    }
    return size;
}

static void draw_entry(const ChartView *view, const Entry *entry, const Font *font, Box legend)
{
    Point at = {legend.x + entry->at.x, legend.y + entry->at.y};
    Paint paint = entry->trend ? trend_paint(view, entry->trend)
                               : trace_paint(view, entry->trace, entry->point);
    if (paint.fill == COLOR_NONE) {
        canvas_line(view->canvas, at, (Point){at.x + entry->key, at.y}, paint);
        if (entry->trace->plot->kind > PLOT_BAR && !entry->trend)
            draw_marker(view, entry->trace, -1, (Point){at.x + entry->key / 2, at.y});
    } else {
        canvas_box(view->canvas, (Box){at.x, at.y - entry->key / 2, entry->key, entry->key},
                   paint_fill(paint.fill));
    }
    canvas_label(view->canvas, font, entry->text,
                 (Placement){{at.x + entry->key + KEY_GAP, at.y}, 0, 0.5});
}

static void draw_legend(const ChartView *view, Box *room)
{
    const XmlNode *legend = xml_path(view->chart->xml, "chart/legend");
    if (!legend)
        return;
    Font font = shape_font(view->book, xml_child(legend, "txPr"), view->font);
    Metrics metrics = metrics_of(&font);
    g_autoptr(GArray) entries = legend_entries(view, legend, &metrics);
    const char *side = chart_word(legend, "legendPos", "r");
    bool top = g_str_equal(side, "t"), level = top || side[0] == 'b', left = side[0] == 'l';
    Point size = flow(entries, level ? room->width : 0, metrics.line_height + (level ? 0 : 4));
    size = (Point){fmin(size.x, room->width * (level ? 1 : 0.4)),
                   fmin(size.y, room->height * (level ? 0.4 : 1))};
    Box slack = {room->x, room->y, room->width - size.x, room->height - size.y};
    Point corner = level ? box_point(slack, 0.5, !top) : box_point(slack, !left, 0.5);
    Box box = {corner.x, corner.y, size.x, size.y};
    canvas_clip(view->canvas, box_inset(box, -6, 0));
    EACH_ITEM (Entry, entry, entries)
        draw_entry(view, entry, &font, box);
    canvas_unclip(view->canvas);
    if (chart_flag(legend, "overlay", false))
        return;
    Point taken = {level ? 0 : size.x + MARGIN, level ? size.y + 4 : 0};
    *room = (Box){room->x + (left ? taken.x : 0), room->y + (top ? taken.y : 0),
                  room->width - taken.x, room->height - taken.y};
}

static void draw_content(ChartView *view, Box whole)
{
    Box room = box_inset(whole, MARGIN, MARGIN);
    draw_title(view, &room);
    if (!view->traces->len)
        return;
    draw_legend(view, &room);
    const ChartPlot *plot = view_trace(view, 0)->plot;
    if (room.width < 20 || room.height < 20)
        return;
    if (plot_is_round(plot->kind)) {
        chart_fixed_plot(view, whole, &room);
        draw_pie_chart(view, room);
    } else if (plot->kind == PLOT_RADAR) {
        draw_radar_chart(view, room);
    } else {
        draw_axes_chart(view, whole, room);
    }
}

bool draw_chart(Scene *scene, const char *part, Box box)
{
    Book *book = scene->sheet->book;
    g_autoptr(Chart) chart = chart_read(book, part, NULL);
    g_autoptr(XmlDoc) translated = NULL;
    if (chart && chart_is_extended(chart)) {
        translated =
            chart_translate_extended(&(ChartView){.scene = scene, .book = book, .chart = chart});
        chart_free(chart);
        chart = translated ? chart_of_xml(xml_root(translated)) : NULL;
    }
    if (!chart || !chart->plots->len)
        return false;
    EACH_ITEM (const ChartPlot, plot, chart->plots)
        if (plot->kind == PLOT_OTHER)
            return false;
    g_autoptr(GArray) traces = g_array_new(false, false, sizeof(Trace));
    g_array_set_clear_func(traces, trace_clear);
    Font font = shape_font(book, xml_child(chart->xml, "txPr"),
                           (Font){book_theme(book)->body_font, 10, COLOR_BLACK});
    ChartView view = {scene, book, scene->canvas, chart, font, traces};
    read_traces(&view);
    canvas_box(scene->canvas, box,
               shape_paint(book, xml_child(chart->xml, "spPr"),
                           (Paint){COLOR_WHITE, CHART_LINE_COLOR, 1}));
    canvas_clip(scene->canvas, box);
    draw_content(&view, box);
    canvas_unclip(scene->canvas);
    return true;
}
