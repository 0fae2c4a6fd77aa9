/* The series of a chart with axes: bars, lines, areas, points and bubbles, with their labels. */
#include "render/chart/view.h"

#define LABEL_GAP 3
#define CONNECTOR_COLOR 0x7F7F7F

typedef struct {
    const ChartView *view;
    const Trace *trace;
    const DrawnAxis *categories, *values;
} Plotter;

static Point point_of(const Plotter *plotter, double along, double value)
{
    Point point = {axis_position(plotter->categories, along),
                   axis_position(plotter->values, value)};
    return plotter->categories->upright ? (Point){point.y, point.x} : point;
}

static Point top_of(const Plotter *plotter, int index)
{
    const Trace *trace = plotter->trace;
    return point_of(plotter, trace->xs ? trace->xs[index] : index + plotter->categories->numeric,
                    trace->tops[index]);
}

/* Zero, or the nearest end of an axis that does not reach it. */
static double base_of(const Plotter *plotter, int index)
{
    const Scale *scale = &plotter->values->scale;
    double base = plotter->trace->bases[index];
    return scale->log_base != 0 ? base : fmin(fmax(base, scale->low), scale->high);
}

/* A bar's middle and half its width, in categories. */
static double bar_middle(const Trace *trace, int index, double *half)
{
    const ChartPlot *plot = trace->plot;
    double gap = fmin(fmax(chart_number(plot->node, "gapWidth", 150), 0), 500) / 100;
    double overlap = chart_number(plot->node, "overlap",
                                  strstr(plot->node->name, "3D") && plot->stacking ? 100 : 0);
    double pitch = 1 - fmin(fmax(overlap, -100), 100) / 100, others = plot->series->len - 1;
    double width = 1 / (1 + others * pitch + gap);
    *half = width / 2;
    return index + (trace->place - others / 2) * pitch * width;
}

static void draw_bars(const Plotter *plotter)
{
    const Trace *trace = plotter->trace;
    int stride = plotter->view->stride;
    for (int i = 0; i < trace->count; i += stride) {
        if (isnan(trace->values[i]))
            continue;
        double half, middle = bar_middle(trace, i, &half);
        Box bar = box_between(point_of(plotter, middle - half, base_of(plotter, i)),
                              point_of(plotter, middle + half, trace->tops[i]));
        double *breadth = plotter->categories->upright ? &bar.height : &bar.width;
        *breadth = fmax(*breadth, 1);
        canvas_box(plotter->view->canvas, bar, trace_paint(plotter->view, trace, i));
        if (xml_child(trace->plot->node, STEP_CONNECTORS) && i + 1 < trace->count)
            canvas_line(plotter->view->canvas, point_of(plotter, middle + half, trace->tops[i]),
                        point_of(plotter, middle + 1 - half, trace->tops[i]),
                        paint_line(CONNECTOR_COLOR, 1));
    }
}

static void draw_area(const Plotter *plotter)
{
    const Trace *trace = plotter->trace;
    g_autoptr(GArray) outline = g_array_new(false, false, sizeof(Point));
    int stride = plotter->view->stride, last = (trace->count - 1) / stride * stride;
    for (int i = 0; i < trace->count; i += stride) {
        Point top =
            point_of(plotter, i, isnan(trace->tops[i]) ? base_of(plotter, i) : trace->tops[i]);
        g_array_append_val(outline, top);
    }
    for (int i = last; trace->count && i >= 0; i -= stride) {
        Point base = point_of(plotter, i, base_of(plotter, i));
        g_array_append_val(outline, base);
    }
    canvas_polygon(plotter->view->canvas, (const Point *)outline->data, outline->len,
                   trace_paint(plotter->view, trace, -1));
}

static bool is_gap(const Trace *trace, int index)
{
    return isnan(trace->tops[index]) || (trace->xs && isnan(trace->xs[index]));
}

static void draw_line(const Plotter *plotter)
{
    const ChartView *view = plotter->view;
    const Trace *trace = plotter->trace;
    const char *blanks = chart_word(xml_child(view->chart->xml, "chart"), "dispBlanksAs", "gap");
    g_autoptr(GArray) run = g_array_new(false, false, sizeof(Point));
    for (int i = 0; i < trace->count + view->stride; i += view->stride) {
        bool ended = i >= trace->count;
        if (!ended && !is_gap(trace, i)) {
            Point point = top_of(plotter, i);
            g_array_append_val(run, point);
        } else if (ended || !g_str_equal(blanks, "span")) {
            canvas_curve(view->canvas, (const Point *)run->data, run->len,
                         chart_flag(trace->node, "smooth", false), trace_paint(view, trace, -1));
            g_array_set_size(run, 0);
        }
    }
    for (int i = 0; i < trace->count; i += view->stride)
        if (!is_gap(trace, i))
            draw_marker(view, trace, i, top_of(plotter, i));
}

/* Bars from a plot's first line to its last, of which waterfalls were made before Excel had them.
 */
static void draw_up_down_bars(const Plotter *plotter)
{
    const ChartView *view = plotter->view;
    const Trace *last = plotter->trace, *first = last - last->place;
    const XmlNode *bars = xml_child(last->plot->node, "upDownBars");
    if (!bars || last == first || last->place + 1 != (int)last->plot->series->len)
        return;
    double half = 0.5 / (1 + CLAMP(chart_number(bars, "gapWidth", 150), 0, 500) / 100);
    for (int i = 0; i < MIN(first->count, last->count); i += view->stride) {
        bool rises = last->tops[i] >= first->tops[i];
        Paint paint =
            shape_paint(view->book, xml_path(bars, rises ? "upBars/spPr" : "downBars/spPr"),
                        (Paint){rises ? COLOR_WHITE : 0x404040, 0x404040, 1});
        if (!is_gap(first, i) && !is_gap(last, i))
            canvas_box(view->canvas,
                       box_between(point_of(plotter, i - half, first->tops[i]),
                                   point_of(plotter, i + half, last->tops[i])),
                       paint);
    }
}

static void draw_bubbles(const Plotter *plotter)
{
    const ChartView *view = plotter->view;
    const Trace *trace = plotter->trace;
    double largest = 0, full = fabs(plotter->values->end - plotter->values->start) / 8;
    for (guint t = 0; t < view->traces->len; t++)
        for (int i = 0; view_trace(view, t)->sizes && i < view_trace(view, t)->count; i++)
            largest = fmax(largest, view_trace(view, t)->sizes[i]);
    for (int i = 0; i < trace->count; i += view->stride) {
        double radius = largest > 0 ? full * sqrt(trace->sizes[i] / largest) : full / 2;
        Point centre = top_of(plotter, i);
        if (!is_gap(trace, i))
            canvas_ellipse(view->canvas,
                           (Box){centre.x - radius, centre.y - radius, 2 * radius, 2 * radius},
                           trace_paint(view, trace, i));
    }
}

void draw_trace(const ChartView *view, const Trace *trace, const DrawnAxis *categories,
                const DrawnAxis *values)
{
    Plotter plotter = {view, trace, categories, values};
    if (trace->plot->kind <= PLOT_BAR)
        draw_bars(&plotter);
    else if (trace->plot->kind == PLOT_AREA)
        draw_area(&plotter);
    else if (trace->plot->kind == PLOT_BUBBLE)
        draw_bubbles(&plotter);
    else
        draw_line(&plotter);
    draw_up_down_bars(&plotter);
}

/* Beside the point, in a direction whose parts are -1, 0 or 1. */
static Placement beside(Point at, double x, double y, double gap)
{
    return (Placement){{at.x + x * gap, at.y + y * gap}, (1 - x) / 2, (1 - y) / 2, .align = 0.5};
}

static Placement bar_label_place(const Plotter *plotter, int index, const char *position)
{
    const Trace *trace = plotter->trace;
    double half, middle = trace->plot->kind == PLOT_AREA ? index : bar_middle(trace, index, &half);
    Point base = point_of(plotter, middle, base_of(plotter, index)),
          top = point_of(plotter, middle, trace->tops[index]);
    double x = plotter->categories->upright ? (top.x < base.x ? -1 : 1) : 0;
    double y = plotter->categories->upright ? 0 : (top.y > base.y ? 1 : -1);
    if (g_str_equal(position, "inEnd"))
        return beside(top, -x, -y, LABEL_GAP);
    if (g_str_equal(position, "inBase"))
        return beside(base, x, y, LABEL_GAP);
    if (g_str_equal(position, "ctr") || trace->plot->stacking || trace->plot->kind == PLOT_AREA)
        return beside(box_point(box_between(base, top), 0.5, 0.5), 0, 0, 0);
    return beside(top, x, y, x != 0 ? 2 * LABEL_GAP : 1);
}

static void draw_trend(const Plotter *plotter, const XmlNode *trend)
{
    const ChartView *view = plotter->view;
    g_autoptr(GArray) points = trend_points(view, plotter->trace, trend);
    if (!points->len)
        return;
    EACH_ITEM (Point, point, points)
        *point = point_of(plotter, point->x, point->y);
    const DrawnAxis *across = plotter->categories->upright ? plotter->values : plotter->categories;
    const DrawnAxis *down = plotter->categories->upright ? plotter->categories : plotter->values;
    Box plot = box_between((Point){across->start, down->start}, (Point){across->end, down->end});
    canvas_clip(view->canvas, plot);
    canvas_curve(view->canvas, (const Point *)points->data, points->len, false,
                 trend_paint(view, trend));
    canvas_unclip(view->canvas);
    g_autofree char *text = trend_label(view, plotter->trace, trend);
    Font font = shape_font(view->book, xml_path(trend, "trendlineLbl/txPr"), view->font);
    g_auto(Typeset) set = {0};
    typeset_text(&set, &font, text);
    typeset_break(&set, true, INFINITY);
    Point end = g_array_index(points, Point, points->len - 1);
    end.x = fmin(fmax(end.x, plot.x + set.width), plot.x + plot.width);
    end.y = fmin(fmax(end.y - 3 * LABEL_GAP, plot.y + set.height / 2), plot.y + plot.height);
    canvas_text(view->canvas, &set, (Placement){end, 1, 1, .align = 0.5});
}

void draw_trace_labels(const ChartView *view, const Trace *trace, const DrawnAxis *categories,
                       const DrawnAxis *values)
{
    Plotter plotter = {view, trace, categories, values};
    XML_EACH (trend, trace->node, "trendline")
        draw_trend(&plotter, trend);
    DataLabel label = {0};
    for (int i = 0; i < trace->count; i += view->stride) {
        if (is_gap(trace, i) || !data_label_read(view, trace, i, 0, &label))
            continue;
        char side = label.position[0];
        bool is_filled = trace->plot->kind <= PLOT_BAR || trace->plot->kind == PLOT_AREA;
        canvas_text(view->canvas, &label.set,
                    is_filled ? bar_label_place(&plotter, i, label.position)
                              : beside(top_of(&plotter, i), (side == 'r' || !side) - (side == 'l'),
                                       (side == 'b') - (side == 't'), 2 * LABEL_GAP));
    }
    typeset_clear(&label.set);
}
