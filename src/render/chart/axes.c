/* Charts with axes: the plot area, grid lines, axis labels and titles. */
#include "render/chart/view.h"

#include "base/text.h"

#define LABEL_GAP 6
#define AXIS_COLOR 0xBFBFBF

enum { CATEGORIES, VALUES, SECOND_CATEGORIES, SECOND_VALUES, AXIS_COUNT };

/* How an axis's labels are set. */
typedef struct {
    bool shown;
    Font font;
    Metrics metrics;
    int count, skip;
    double degrees;
    double room;      /* The width at which they wrap. */
    double thickness; /* What they take away from the plot area. */
    double overhang;  /* How far the last reaches past its tick. */
} Labels;

double axis_position(const DrawnAxis *axis, double number)
{
    double share = axis->numeric ? scale_share(&axis->scale, number)
                   : axis->between || axis->categories < 2
                       ? (number + 0.5) / MAX(axis->categories, 1)
                       : number / (axis->categories - 1);
    return axis->start + (axis->end - axis->start) * share;
}

static void include(DrawnAxis *axis, const double *numbers, int count)
{
    for (int i = 0; i < count; i++) {
        axis->least = fmin(axis->least, numbers[i]);
        axis->most = fmax(axis->most, numbers[i]);
    }
}

static void adopt(DrawnAxis *axis, const Trace *trace, const XmlNode *node, bool upright,
                  bool numeric)
{
    if (!axis->first)
        *axis =
            (DrawnAxis){node,
                        trace,
                        upright,
                        .numeric = numeric,
                        .least = NAN,
                        .most = NAN,
                        .reversed = g_str_equal(
                            chart_word(xml_child(node, "scaling"), "orientation", ""), "maxMin")};
}

static void include_trends(const ChartView *view, const Trace *trace, DrawnAxis *categories,
                           DrawnAxis *values)
{
    XML_EACH (trend, trace->node, "trendline") {
        g_autoptr(GArray) points = trend_points(view, trace, trend);
        EACH_ITEM (const Point, point, points) {
            include(values, &point->y, 1);
            if (trace->xs)
                include(categories, &point->x, 1);
            else
                categories->categories = MAX(categories->categories, (int)round(point->x) + 1);
        }
    }
}

static void gather(const ChartView *view, DrawnAxis *axes)
{
    for (guint i = 0; i < view->traces->len; i++) {
        const Trace *trace = view_trace(view, i);
        const ChartPlot *plot = trace->plot;
        if (plot_is_round(plot->kind) || plot->kind == PLOT_RADAR)
            continue;
        DrawnAxis *categories = &axes[plot->secondary ? SECOND_CATEGORIES : CATEGORIES],
                  *values = categories + 1;
        adopt(categories, trace, plot->category_axis, plot->kind == PLOT_BAR, plot_has_x(plot));
        adopt(values, trace, plot->value_axis, plot->kind != PLOT_BAR, true);
        categories->categories = MAX(categories->categories, trace->count);
        categories->between |= plot->kind <= PLOT_BAR ||
                               !g_str_equal(chart_word(plot->value_axis, "crossBetween",
                                                       plot->kind == PLOT_AREA ? "midCat" : ""),
                                            "midCat");
        include(categories, trace->xs, trace->xs ? trace->count : 0);
        include(values, trace->tops, trace->count);
        include(values, trace->bases, plot->stacking || trace->floats ? trace->count : 0);
        include_trends(view, trace, categories, values);
    }
    for (int i = 0; i < AXIS_COUNT; i++) {
        bool at_maximum = g_str_equal(chart_word(axes[i].node, "crosses", ""), "max");
        axes[i].far =
            i >= SECOND_CATEGORIES ? !axes[i - 2].far : at_maximum != axes[i ^ 1].reversed;
    }
    /* Without an axis of its own, a second plot follows the first, which a forecast lengthens. */
    const XmlNode *second = axes[SECOND_CATEGORIES].node;
    if (second && (second == axes[CATEGORIES].node || chart_flag(second, "delete", false)))
        axes[CATEGORIES].categories = axes[SECOND_CATEGORIES].categories =
            MAX(axes[CATEGORIES].categories, axes[SECOND_CATEGORIES].categories);
    /* Two plots may share their categories. */
    if (axes[SECOND_CATEGORIES].node == axes[CATEGORIES].node)
        axes[SECOND_CATEGORIES].node = NULL;
}

static bool is_percent(const DrawnAxis *axis)
{
    return axis->numeric && axis->first->plot->stacking == STACKING_PERCENT;
}

static void stretch(DrawnAxis *axis, Box plot, const Labels *labels)
{
    Point low = box_point(plot, axis->reversed, !axis->reversed),
          high = box_point(plot, !axis->reversed, axis->reversed);
    axis->start = axis->upright ? low.y : low.x;
    axis->end = axis->upright ? high.y : high.x;
    if (!axis->numeric)
        return;
    double spacing =
        axis->upright ? labels->metrics.line_height * 1.15 : fmax(labels->overhang * 2 + 10, 36);
    /* Just short of the whole, so that the margin does not add a step beyond 100%. */
    double most = is_percent(axis) ? fmin(axis->most, 0.95) : axis->most;
    axis->scale =
        scale_choose(axis->node, axis->least, most, fabs(axis->end - axis->start) / spacing);
}

static double display_unit(const XmlNode *axis)
{
    static const char *const units[] = {"hundreds",         "thousands", "tenThousands",
                                        "hundredThousands", "millions",  "tenMillions",
                                        "hundredMillions",  "billions"};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (g_str_equal(chart_word(xml_child(axis, "dispUnits"), "builtInUnit", ""), units[i]))
            return pow(10, (double)i + 2);
    return 1;
}

static char *label_text(const ChartView *view, const DrawnAxis *axis, int index)
{
    const Trace *trace = axis->first;
    if (!axis->numeric)
        return trace_category(view, trace, index, axis->node);
    bool is_x = plot_has_x(trace->plot) && !axis->upright;
    const char *format = chart_format(axis->node, is_percent(axis) ? "0%"
                                                  : is_x           ? trace->categories.format
                                                                   : trace->format);
    return chart_number_text(view, format,
                             scale_tick(&axis->scale, index) / display_unit(axis->node));
}

static void set_label(const ChartView *view, const DrawnAxis *axis, const Labels *labels, int index,
                      Typeset *set)
{
    g_autofree char *text = label_text(view, axis, index);
    g_autofree char *shortened = text_shorten(text, labels->degrees != 0 ? 24 : 60);
    typeset_text(set, &labels->font, shortened);
    typeset_break(set, true, labels->room);
}

typedef struct {
    double width, height, word;
} Largest;

static Largest largest_label(const ChartView *view, const DrawnAxis *axis, const Labels *labels)
{
    g_auto(Typeset) set = {0};
    Largest largest = {0};
    for (int i = 0; i < labels->count; i += labels->count / 200 + 1) {
        set_label(view, axis, labels, i, &set);
        largest = (Largest){fmax(largest.width, set.width), fmax(largest.height, set.height),
                            fmax(largest.word, typeset_longest_word(&set))};
    }
    return largest;
}

/* Categories along the bottom wrap if their words fit, else slant, and are then thinned out. */
static void arrange_categories(const ChartView *view, const DrawnAxis *axis, Labels *labels,
                               double band)
{
    double asked = -xml_get_number(xml_path(axis->node, "txPr/bodyPr"), "rot", -6e7) / 60000;
    Largest largest = largest_label(view, axis, labels);
    double room = band * labels->skip - 4;
    bool numbers = !axis->first->categories.values->len || axis->first->categories.format;
    bool fits = (numbers ? largest.width : fmax(largest.word, largest.width / 3)) <= room;
    labels->degrees = fabs(asked) <= 90 ? asked : fits || largest.width < 30 ? 0 : 45;
    if (labels->degrees == 0 && fits)
        labels->room = room;
    double needed = labels->degrees != 0 ? labels->metrics.line_height * 1.1
                    : fits               ? 0
                                         : largest.width + 8;
    labels->skip = MAX(labels->skip, (int)fmin(ceil(needed / band), MAX_ROWS));
}

static const GPtrArray *groups_of(const DrawnAxis *axis)
{
    return axis->numeric ? NULL : axis->first->categories.groups;
}

static double groups_thickness(const DrawnAxis *axis, const Labels *labels)
{
    return groups_of(axis) ? labels->metrics.line_height + LABEL_GAP : 0;
}

static void arrange_labels(const ChartView *view, const DrawnAxis *axis, Labels *labels, Box room)
{
    labels->count = axis->numeric ? scale_tick_count(&axis->scale) : axis->categories;
    labels->skip = (int)fmin(fmax(chart_number(axis->node, "tickLblSkip", 1), 1), MAX_ROWS);
    labels->room = axis->upright ? room.width / 3 : INFINITY;
    labels->degrees = 0;
    double band = fmax(fabs(axis->end - axis->start), 1) / MAX(labels->count, 1);
    if (!axis->numeric && !axis->upright)
        arrange_categories(view, axis, labels, band);
    else if (axis->upright)
        labels->skip = MAX(labels->skip, (int)fmin(ceil(labels->metrics.em / band), MAX_ROWS));
    Largest largest = largest_label(view, axis, labels);
    double angle = fabs(labels->degrees) * G_PI / 180;
    labels->thickness =
        LABEL_GAP + groups_thickness(axis, labels) +
        (axis->upright ? largest.width : largest.width * sin(angle) + largest.height * cos(angle));
    labels->overhang =
        axis->upright || (axis->between && !axis->numeric) || angle > 0 ? 0 : largest.width / 2;
}

static void take(Box *box, const DrawnAxis *axis, double thickness)
{
    thickness = fmin(thickness, (axis->upright ? box->width : box->height) * 0.45);
    if (axis->upright)
        *box = (Box){box->x + (axis->far ? 0 : thickness), box->y, box->width - thickness,
                     box->height};
    else
        *box = (Box){box->x, box->y + (axis->far ? thickness : 0), box->width,
                     box->height - thickness};
}

static bool is_shown(const DrawnAxis *axis)
{
    return axis->first && axis->node && !chart_flag(axis->node, "delete", false);
}

static void draw_axis_title(const ChartView *view, const DrawnAxis *axis, Box *room)
{
    Font font = view->font;
    font.bold = true;
    g_auto(Typeset) set = {0};
    if (!is_shown(axis) || !chart_set_title(view, xml_child(axis->node, "title"), NULL, font,
                                            axis->upright ? room->height : room->width, &set))
        return;
    double across = axis->upright ? axis->far : 0.5, down = axis->upright ? 0.5 : !axis->far;
    canvas_text(
        view->canvas, &set,
        (Placement){box_point(*room, across, down), across, down, axis->upright ? 90 : 0, 0.5});
    take(room, axis, set.height + 4);
}

static Point on_axis(const DrawnAxis *axis, double along, double across)
{
    return axis->upright ? (Point){across, along} : (Point){along, across};
}

static void draw_grid_lines(const ChartView *view, const DrawnAxis *axis, const DrawnAxis *other)
{
    const XmlNode *grid = xml_child(axis->node, "majorGridlines");
    if (!axis->first || !grid)
        return;
    Paint paint = shape_paint(view->book, xml_child(grid, "spPr"), paint_line(CHART_LINE_COLOR, 1));
    int count = axis->numeric ? scale_tick_count(&axis->scale) : axis->categories + axis->between;
    for (int i = 0; i < count; i += count / 100 + 1) {
        double at = axis_position(axis, axis->numeric ? scale_tick(&axis->scale, i)
                                                      : i - 0.5 * axis->between);
        canvas_line(view->canvas, on_axis(axis, at, other->start), on_axis(axis, at, other->end),
                    paint);
    }
}

static double outer_edge(const DrawnAxis *axis, Box plot)
{
    Point corner = box_point(plot, axis->far, !axis->far);
    return axis->upright ? corner.x : corner.y;
}

/* Where the axis lies: at the other's zero, or else at the edge. */
static double crossing(const DrawnAxis *axis, const DrawnAxis *other, Box plot)
{
    const Scale *scale = &other->scale;
    bool has_zero = other->numeric && scale->log_base == 0 && scale->low < 0 && scale->high >= 0;
    return has_zero && !axis->far ? axis_position(other, 0) : outer_edge(axis, plot);
}

static double label_line(const DrawnAxis *axis, const DrawnAxis *other, Box plot)
{
    bool beside_axis = g_str_equal(chart_word(axis->node, "tickLblPos", "nextTo"), "nextTo");
    return beside_axis ? crossing(axis, other, plot) : outer_edge(axis, plot);
}

/* The outer level, such as the years of quarters: beyond the labels, with a line between groups. */
static void draw_groups(const ChartView *view, const DrawnAxis *axis, const Labels *labels,
                        double edge)
{
    const GPtrArray *groups = groups_of(axis);
    int count = groups ? MIN((int)groups->len, axis->categories) : 0;
    double outwards = axis->upright == axis->far ? 1 : -1;
    double end = edge + outwards * labels->thickness;
    double middle = end - outwards * (labels->metrics.line_height + 2) / 2, last_drawn = -INFINITY;
    g_auto(Typeset) set = {0};
    for (int first = 0, next = 1; first < count; first = next++) {
        while (next < count && !*(const char *)groups->pdata[next])
            next++;
        g_autofree char *text = text_shorten(groups->pdata[first], 40);
        typeset_text(&set, &labels->font, text);
        typeset_break(&set, true, INFINITY);
        double along = axis_position(axis, (first + next - 1) / 2.0);
        double distance = fabs(along - axis->start);
        if (distance - set.width / 2 < last_drawn)
            continue;
        last_drawn = distance + set.width / 2 + LABEL_GAP;
        canvas_text(view->canvas, &set,
                    (Placement){.at = on_axis(axis, along, middle),
                                .across = 0.5,
                                .down = 0.5,
                                .degrees = axis->upright ? 90 : 0});
        double border = axis_position(axis, first - 0.5);
        if (first)
            canvas_line(view->canvas, on_axis(axis, border, edge), on_axis(axis, border, end),
                        paint_line(AXIS_COLOR, 1));
    }
}

static void draw_axis(const ChartView *view, const DrawnAxis *axis, const DrawnAxis *other,
                      const Labels *labels, Box plot)
{
    double line = crossing(axis, other, plot), edge = label_line(axis, other, plot);
    canvas_line(view->canvas, on_axis(axis, axis->start, line), on_axis(axis, axis->end, line),
                shape_paint(view->book, xml_child(axis->node, "spPr"), paint_line(AXIS_COLOR, 1)));
    if (labels->shown)
        draw_groups(view, axis, labels, edge);

    edge += axis->upright == axis->far ? LABEL_GAP - 2 : 2 - LABEL_GAP;
    g_auto(Typeset) set = {0};
    for (int i = 0; labels->shown && i < labels->count; i += labels->skip) {
        double along = axis_position(axis, axis->numeric ? scale_tick(&axis->scale, i) : i);
        Placement placement = {on_axis(axis, along, edge), axis->upright ? !axis->far : 0.5,
                               axis->upright ? 0.5 : axis->far, labels->degrees};
        placement.align = placement.across;
        if (labels->degrees != 0 && fabs(labels->degrees) < 90) {
            placement.across = (labels->degrees > 0) != axis->far;
            placement.at.x += (placement.across - 0.5) * labels->metrics.em;
        }
        set_label(view, axis, labels, i, &set);
        canvas_text(view->canvas, &set, placement);
    }
}

/* Labels and the plot area each limit the other, so the layout is refined a few times. */
static Box lay_out(const ChartView *view, DrawnAxis *axes, Labels *labels, Box whole, Box room)
{
    Box plot = room;
    bool fixed = chart_fixed_plot(view, whole, &plot);
    for (int round = 0; round < 3; round++) {
        Box next = room;
        double overhang = 0;
        for (int i = 0; i < AXIS_COUNT; i++)
            if (axes[i].first)
                stretch(&axes[i], plot, &labels[i]);
        for (int i = 0; i < AXIS_COUNT; i++) {
            if (!labels[i].shown)
                continue;
            arrange_labels(view, &axes[i], &labels[i], room);
            double inside =
                fabs(label_line(&axes[i], &axes[i ^ 1], plot) - outer_edge(&axes[i], plot));
            take(&next, &axes[i], fmax(labels[i].thickness - inside, 2 * LABEL_GAP));
            overhang = fmax(overhang, labels[i].overhang - 6);
        }
        next.width -=
            fmin(fmax(overhang - (room.x + room.width - next.x - next.width), 0), next.width / 4);
        if (!fixed && round < 2)
            plot = next;
    }
    return plot;
}

static void draw_traces(const ChartView *view, const DrawnAxis *axes, Box plot)
{
    /* Whatever their order in the file, areas lie behind bars, and bars behind lines. */
    static const PlotKind order[] = {PLOT_AREA, PLOT_COLUMN,  PLOT_BAR,
                                     PLOT_LINE, PLOT_SCATTER, PLOT_BUBBLE};
    for (size_t pass = 0; pass < 2 * G_N_ELEMENTS(order); pass++) {
        PlotKind kind = order[pass % G_N_ELEMENTS(order)];
        for (guint i = 0; i < view->traces->len; i++) {
            const Trace *trace = view_trace(view, i);
            const DrawnAxis *pair = &axes[trace->plot->secondary ? SECOND_CATEGORIES : CATEGORIES];
            if (trace->plot->kind != kind)
                continue;
            if (pass >= G_N_ELEMENTS(order)) {
                draw_trace_labels(view, trace, pair, pair + 1);
                continue;
            }
            double spare = kind == PLOT_LINE || kind == PLOT_SCATTER ? -6 : 0;
            canvas_clip(view->canvas, box_inset(plot, spare, spare));
            draw_trace(view, trace, pair, pair + 1);
            canvas_unclip(view->canvas);
        }
    }
}

void draw_axes_chart(const ChartView *view, Box whole, Box room)
{
    DrawnAxis axes[AXIS_COUNT] = {0};
    Labels labels[AXIS_COUNT] = {0};
    gather(view, axes);
    room.y += 6;
    room.height -= 6;
    for (int i = 0; i < AXIS_COUNT; i++) {
        draw_axis_title(view, &axes[i], &room);
        labels[i].font = shape_font(view->book, xml_child(axes[i].node, "txPr"), view->font);
        labels[i].metrics = metrics_of(&labels[i].font);
        labels[i].shown =
            is_shown(&axes[i]) && !g_str_equal(chart_word(axes[i].node, "tickLblPos", ""), "none");
    }
    Box plot = lay_out(view, axes, labels, whole, room);
    canvas_box(view->canvas, plot,
               shape_paint(view->book, xml_path(view->chart->xml, "chart/plotArea/spPr"),
                           paint_fill(COLOR_NONE)));
    for (int i = 0; i < AXIS_COUNT; i++)
        draw_grid_lines(view, &axes[i], &axes[i ^ 1]);
    draw_traces(view, axes, plot);
    for (int i = 0; i < AXIS_COUNT; i++)
        if (is_shown(&axes[i]))
            draw_axis(view, &axes[i], &axes[i ^ 1], &labels[i], plot);
}
