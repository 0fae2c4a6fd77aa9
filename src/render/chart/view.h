/* Inside render/: a chart with its series read, ready to draw. */
#pragma once

#include "calc/series.h"
#include "render/scene.h"

#define CHART_LINE_COLOR 0xD9D9D9

/* Elements of our own, in the charts that extended.c makes: where bars start, and lines between. */
#define FLOATING_BASES "bases"
#define STEP_CONNECTORS "connectors"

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
    bool floats;          /* Its bars have bases of their own. */
    const char *format;
    SeriesValues categories;
    SeriesValues label_cells; /* For labels that show cells; its values are NULL without those. */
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

/* A GArray of Point along a <c:trendline>, in the units of the axes; empty if it cannot be fitted.
 */
GArray *trend_points(const ChartView *view, const Trace *trace, const XmlNode *trend);
Paint trend_paint(const ChartView *view, const XmlNode *trend);
char *trend_name(const Trace *trace, const XmlNode *trend);
/* Its equation and R², as far as it shows them. */
char *trend_label(const ChartView *view, const Trace *trace, const XmlNode *trend);

/* One of Excel's newer charts as an ordinary one; NULL for a kind that cannot be. */
XmlDoc *chart_translate_extended(const ChartView *view);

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
