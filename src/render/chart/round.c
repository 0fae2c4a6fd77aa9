/* Pie, doughnut and radar charts. */
#include "render/chart/view.h"

#define MOST_SPOKES 100

static Point polar(Point centre, double radius, double angle)
{
    return (Point){centre.x + radius * sin(angle), centre.y - radius * cos(angle)};
}

/* Just outside a circle, and clear of it. */
static Placement outside(Point centre, double radius, double angle)
{
    return (Placement){polar(centre, radius + 5, angle), (1 - sin(angle)) / 2, (1 + cos(angle)) / 2,
                       .align = 0.5};
}

static double size_of(const Trace *trace, int index)
{
    return fmax(fabs(trace->values[index]), 0);
}

static bool goes_outside(const Trace *trace, const DataLabel *label, double share)
{
    bool is_best_fit = !*label->position || g_str_equal(label->position, "bestFit");
    return trace->plot->kind == PLOT_PIE &&
           (g_str_equal(label->position, "outEnd") || (is_best_fit && share < 0.05));
}

static double total_of(const Trace *trace)
{
    double total = 0;
    for (int i = 0; i < trace->count; i++)
        total += size_of(trace, i);
    return total;
}

static void draw_ring(const ChartView *view, const Trace *trace, Point centre, double inner,
                      double outer)
{
    double total = total_of(trace);
    DataLabel label = {0};
    for (int labelling = 0; labelling < 2 && total > 0; labelling++) {
        double angle = fmod(chart_number(trace->plot->node, "firstSliceAng", 0), 360) * G_PI / 180;
        for (int i = 0; i < trace->count; i++) {
            double share = size_of(trace, i) / total, from = angle, middle = from + share * G_PI;
            angle += share * 2 * G_PI;
            if (!labelling && share > 1e-4)
                canvas_sector(view->canvas, centre, inner, outer, from, angle,
                              trace_paint(view, trace, i));
            if (!labelling || !data_label_read(view, trace, i, share, &label))
                continue;
            double radius =
                inner > 0 || g_str_equal(label.position, "ctr") ? (inner + outer) / 2 : outer * 0.7;
            canvas_text(view->canvas, &label.set,
                        goes_outside(trace, &label, share)
                            ? outside(centre, outer, middle)
                            : (Placement){polar(centre, radius, middle), 0.5, 0.5, .align = 0.5});
        }
    }
    typeset_clear(&label.set);
}

static Box without_labels(const ChartView *view, const Trace *trace, Box room)
{
    DataLabel label = {0};
    Point margin = {4, 4};
    double total = total_of(trace);
    for (int i = 0; i < trace->count && total > 0; i++) {
        double share = size_of(trace, i) / total;
        if (data_label_read(view, trace, i, share, &label) && goes_outside(trace, &label, share))
            margin =
                (Point){fmax(margin.x, label.set.width + 5), fmax(margin.y, label.set.height + 5)};
    }
    typeset_clear(&label.set);
    return box_inset(room, fmin(margin.x, room.width / 4), fmin(margin.y, room.height / 4));
}

void draw_pie_chart(const ChartView *view, Box room)
{
    const Trace *first = view_trace(view, 0);
    const ChartPlot *plot = first->plot;
    room = without_labels(view, first, room);
    bool is_doughnut = plot->kind == PLOT_DOUGHNUT;
    double radius = fmin(room.width, room.height) / 2;
    double hole = is_doughnut
                      ? radius * fmin(fmax(chart_number(plot->node, "holeSize", 50), 1), 90) / 100
                      : 0;
    guint rings = is_doughnut ? MIN(plot->series->len, view->traces->len) : 1;
    double breadth = (radius - hole) / rings;
    for (guint i = 0; i < rings; i++)
        draw_ring(view, view_trace(view, i), box_point(room, 0.5, 0.5), hole + i * breadth,
                  hole + (i + 1) * breadth);
}

void draw_radar_chart(const ChartView *view, Box room)
{
    const Trace *first = view_trace(view, 0);
    int count = MIN(first->count, MOST_SPOKES);
    double least = 0, most = NAN, radius = fmax(fmin(room.width - 100, room.height - 40) / 2, 10);
    for (guint t = 0; t < view->traces->len; t++) {
        for (int i = 0; i < view_trace(view, t)->count; i++) {
            least = fmin(least, view_trace(view, t)->values[i]);
            most = fmax(most, view_trace(view, t)->values[i]);
        }
    }
    Scale scale = scale_choose(first->plot->value_axis, least, most, radius / 18);
    Point centre = box_point(room, 0.5, 0.5), points[MOST_SPOKES];
    for (int tick = 0; tick < scale_tick_count(&scale); tick++) {
        double reach = radius * scale_share(&scale, scale_tick(&scale, tick));
        g_autofree char *text = chart_number_text(
            view, chart_format(first->plot->value_axis, first->format), scale_tick(&scale, tick));
        for (int i = 0; i < count; i++)
            points[i] = polar(centre, reach, 2 * G_PI * i / count);
        canvas_polygon(view->canvas, points, (size_t)count, paint_line(CHART_LINE_COLOR, 1));
        canvas_label(view->canvas, &view->font, text,
                     (Placement){{centre.x - 4, centre.y - reach}, 1, 0.5});
    }
    for (int i = 0; i < count; i++) {
        g_autofree char *text = trace_category(view, first, i, first->plot->category_axis);
        canvas_label(view->canvas, &view->font, text,
                     outside(centre, radius, 2 * G_PI * i / count));
    }
    for (guint t = 0; t < view->traces->len; t++) {
        const Trace *trace = view_trace(view, t);
        for (int i = 0; i < MIN(count, trace->count); i++)
            points[i] = polar(centre, radius * fmax(scale_share(&scale, trace->values[i]), 0),
                              2 * G_PI * i / count);
        canvas_polygon(view->canvas, points, (size_t)MIN(count, trace->count),
                       trace_paint(view, trace, -1));
    }
}
