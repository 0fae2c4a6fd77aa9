/* Inside render/: a chart with its series read, ready to draw. */
#pragma once

#include "calc/series.h"
#include "render/scene.h"

#define CHART_LINE_COLOR 0xD9D9D9

/* A series. */
typedef struct {
    const ChartPlot *plot;
    const XmlNode *node;
    int place; /* Among the series of its plot. */
    char *name;
    Color color; /* Its automatic one. */
    int count;
    double *values;       /* NAN for a gap, like the next. */
    double *bases, *tops; /* Where each point starts and ends once stacked. */
    double *xs, *sizes;   /* Of a scatter or bubble chart. */
    const char *format;
    SeriesValues categories;
} Trace;

typedef struct {
    Scene *scene;
    Book *book;
    Canvas *canvas;
    const Chart *chart;
    Font font;
    GArray *traces; /* Trace */
    int stride;     /* Of very many points, only every so many are drawn. */
} ChartView;

static inline Trace *view_trace(const ChartView *view, guint index)
{
    return &g_array_index(view->traces, Trace, index);
}

static inline bool plot_has_x(const ChartPlot *plot)
{
    return plot->kind == PLOT_SCATTER || plot->kind == PLOT_BUBBLE;
}

/* The val of a child such as <c:gapWidth val="150"/>. A flag without a val is true. */
double chart_number(const XmlNode *parent, const char *child, double fallback);
bool chart_flag(const XmlNode *parent, const char *child, bool fallback);
const char *chart_word(const XmlNode *parent, const char *child, const char *fallback);

/* The code of the node's <c:numFmt>, unless that follows the cells. */
const char *chart_format(const XmlNode *node, const char *of_cells);
char *chart_number_text(const ChartView *view, const char *format, double number);
char *trace_category(const ChartView *view, const Trace *trace, int index, const XmlNode *axis);

Color chart_automatic_color(Book *book, int index);
bool trace_varies_colors(const Trace *trace);
/* Of the whole series for an index of -1. */
Paint trace_paint(const ChartView *view, const Trace *trace, int index);
void draw_marker(const ChartView *view, const Trace *trace, int index, Point at);

/* A point's label, when it has one. */
typedef struct {
    Typeset set;
    const char *position; /* "outEnd", "t"; "" for the usual one. */
} DataLabel;

bool data_label_read(const ChartView *view, const Trace *trace, int index, double share,
                     DataLabel *label);

/* Sets a <c:title>, whose own text outranks `fallback`. False when there is nothing to show. */
bool chart_set_title(const ChartView *view, const XmlNode *title, const char *fallback, Font font,
                     double room, Typeset *set);
/* The plot area's own place in the chart, when the file fixes it. */
bool chart_fixed_plot(const ChartView *view, Box chart, Box *plot);

/* An axis of numbers. */
typedef struct {
    double low, high, step; /* Exponents, when `log_base` is not 0. */
    double log_base;
} Scale;

/* Round bounds for the data, unless the axis has its own. `most_steps` is what has room. */
Scale scale_choose(const XmlNode *axis, double least, double most, double most_steps);
/* 0 at the low end, 1 at the high end. */
double scale_share(const Scale *scale, double number);
int scale_tick_count(const Scale *scale);
double scale_tick(const Scale *scale, int index);

/* An axis as it is drawn. */
typedef struct {
    const XmlNode *node;
    const Trace *first;          /* NULL when no series uses the axis. */
    bool upright, far, reversed; /* `far` is the right or the top. */
    bool numeric;
    Scale scale;
    double least, most;
    int categories;
    bool between;      /* Categories lie between the ticks, not on them. */
    double start, end; /* Pixels of its low and high ends. */
} DrawnAxis;

/* The pixel of a number, or of a category counted from 0. */
double axis_position(const DrawnAxis *axis, double number);

/* `room` is what the title and legend leave of `whole`. */
void draw_axes_chart(const ChartView *view, Box whole, Box room);
void draw_trace(const ChartView *view, const Trace *trace, const DrawnAxis *categories,
                const DrawnAxis *values);
void draw_trace_labels(const ChartView *view, const Trace *trace, const DrawnAxis *categories,
                       const DrawnAxis *values);
void draw_pie_chart(const ChartView *view, Box room);
void draw_radar_chart(const ChartView *view, Box room);
