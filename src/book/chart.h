/* A chart part, as a view of its XML: strings and nodes belong to the package. */
#pragma once

#include "base/value/value.h"
#include "book/book.h"

typedef enum {
    PLOT_COLUMN,
    PLOT_BAR,
    PLOT_LINE,
    PLOT_AREA,
    PLOT_PIE,
    PLOT_DOUGHNUT,
    PLOT_SCATTER,
    PLOT_BUBBLE,
    PLOT_RADAR,
    PLOT_OTHER, /* Stock and surface charts. */
} PlotKind;

static inline bool plot_is_round(PlotKind kind)
{
    return kind == PLOT_PIE || kind == PLOT_DOUGHNUT;
}

typedef enum { STACKING_NONE, STACKING_VALUES, STACKING_PERCENT } Stacking;

/* Where a series takes its name, categories or values from. All NULL when it has none. */
typedef struct {
    const char *reference; /* "Sales!$B$4:$B$9"; NULL for literal data. */
    XmlNode *formula;      /* The <c:f> that holds it. */
    XmlNode *cache;        /* <c:numCache>, <c:strCache>, a literal list or a lone <c:v>. */
} ChartData;

typedef struct {
    XmlNode *node;                      /* <c:ser> */
    int index;                          /* Chooses its automatic colour. */
    ChartData name, categories, values; /* For a scatter chart, x and y. */
    ChartData sizes;                    /* Of bubbles. */
} ChartSeries;

/* Series of one kind on one pair of axes. A combination chart has several. */
typedef struct {
    XmlNode *node; /* <c:barChart> or the like. */
    PlotKind kind;
    Stacking stacking;
    XmlNode *category_axis, *value_axis; /* NULL for pies. */
    bool secondary;                      /* Its value axis is not the first plot's. */
    GArray *series;                      /* ChartSeries */
} ChartPlot;

typedef struct {
    const char *part;
    XmlNode *xml;  /* <c:chartSpace> */
    char *title;   /* NULL when it has none of its own. */
    GArray *plots; /* ChartPlot; none in the newer kinds, such as a waterfall. */
} Chart;

/* A view of markup that is in no part. */
Chart *chart_of_xml(XmlNode *xml);
Chart *chart_read(Book *book, const char *part, GError **error);
void chart_free(Chart *chart);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Chart, chart_free)

/* Whether it is of the newer kinds, whose XML is of another schema: a waterfall that Excel made. */
bool chart_is_extended(const Chart *chart);
/* The cells of such a chart's <cx:series>: its "val", "size" or "cat", or for "tx" its name. */
ChartData chart_extended_data(const Chart *chart, const XmlNode *series, const char *kind);

/* The first range of this workbook in a formula, which may be NULL. Its sheet is NULL for none. */
Area formula_first_area(Book *book, const char *formula);

/* Of a <c:barChart> or the like; and of a <c:ser>. */
PlotKind plot_kind_read(const XmlNode *plot);
ChartSeries chart_series_read(XmlNode *node);

/* "column", "bar", "line" and so on. */
const char *plot_kind_name(PlotKind kind);

/* The text of a chart's or an axis's <c:title>, or of a shape's <xdr:txBody>; NULL for none. */
char *chart_text(const XmlNode *node);

/* The stored points: a GArray of Value, empty where one is missing. Text is borrowed. */
GArray *chart_cached_values(const ChartData *data);
