/* Changing a chart's XML in place, whoever wrote it. All that is not named stays as it is. */
#pragma once

#include "edit/objects/chart_design.h"

/* A chart that is being changed. */
typedef struct {
    Book *book;
    Sheet *home;    /* A worksheet, for references without one. */
    XmlNode *space; /* <c:chartSpace> */
    ChartWorkings workings;
} ChartEdit;

/* Elements, in chart_xml.c. Each goes where the schema wants it. Arguments are escaped. */

/* Declares the prefixes c and a, which the markup of these functions may use. */
void chart_declare_prefixes(const ChartEdit *edit);
/* One element, from a format as for xml_append. */
#define chart_add(parent, ...) chart_settle(xml_append(parent, __VA_ARGS__), false)
XmlNode *chart_add_copy(XmlNode *parent, const XmlNode *node);
XmlNode *chart_ensure(XmlNode *parent, const char *name);
/* These replace the children of the same name. A copy of NULL does nothing. */
#define chart_put(parent, ...) chart_settle(xml_append(parent, __VA_ARGS__), true)
XmlNode *chart_put_copy(XmlNode *parent, const XmlNode *node);
void chart_put_value(XmlNode *parent, const char *name, const char *value);
void chart_put_number(XmlNode *parent, const char *name, double number);
/* For those macros: moves an element that was added last to its place. */
XmlNode *chart_settle(XmlNode *appended, bool alone);
/* `names` are separated by spaces. */
void chart_drop(XmlNode *parent, const char *names);

/* A GPtrArray of every <c:ser>, in the order of the legend. */
GPtrArray *chart_series_nodes(const XmlNode *space);
/* Gives a new series an index and a place after all the others, and returns that number. */
int chart_number_series(XmlNode *series, const GPtrArray *others);
/* The one with this <c:idx>, or NULL. */
XmlNode *chart_series_numbered(const XmlNode *space, int index);
/* The first range of its values, loaded. The sheet is NULL when there is none. */
Area chart_series_cells(const ChartEdit *edit, const XmlNode *series);
/* By its name, or "#2". */
XmlNode *chart_find_series(const ChartEdit *edit, const json_t *which, GError **error);
/* A GArray of int: the places, from 0, of those labels that read so; or of "#3". NULL for none. */
GArray *chart_find_points(const GPtrArray *labels, const json_t *which, GError **error);

/*
 * A chart of our own design with one series of this kind, and every title, label and legend: to
 * copy from what a chart lacks.
 */
XmlDoc *chart_sample(const ChartEdit *edit, SeriesDesign series, Stacking stacking);
XmlNode *chart_sample_series(const XmlDoc *sample);
/* The same for any design. */
XmlDoc *chart_parse_design(const ChartDesign *design);

/* Looks, in chart_marks.c */

/* Of its bars or its line; else the one that Excel would give it. */
Color chart_series_color(Book *book, const XmlNode *series);
/* That which a series, a point or a marker states itself; or COLOR_NONE. */
Color chart_stated_color(Book *book, const XmlNode *owner, bool is_line);
/* Of an <spPr> or its <a:ln>. COLOR_NONE hides it, here and below. */
void chart_set_fill(XmlNode *shape, Color color);
void chart_color_series(XmlNode *series, Color color);
void chart_color_point(XmlNode *series, int point, Color color);
/* Its <c:dLbl>, which is added to show the value if the series has none for the point. */
XmlNode *chart_point_label(const ChartEdit *edit, XmlNode *series, int point);
void chart_show_labels(const ChartEdit *edit, XmlNode *series, bool shown);
/* The category of each point, as it is shown. */
GPtrArray *chart_point_names(const ChartEdit *edit, const ChartData *categories,
                             const ChartData *points);
/* By the arguments of CHART_TREND_PARAMS, for one series or for all; and by "points". */
bool chart_set_trend(const ChartEdit *edit, XmlNode *series, const json_t *arguments,
                     GError **error);
bool chart_set_trends(const ChartEdit *edit, const json_t *arguments, GError **error);
bool chart_set_points(const ChartEdit *edit, const json_t *arguments, GError **error);

/* Kinds, in chart_retype.c */

typedef struct {
    PlotKind kind;
    Stacking stacking;
    bool secondary;
} PlotChoice;

static inline bool plot_takes_trends(PlotChoice plot)
{
    return !plot.stacking &&
           (plot.kind <= PLOT_AREA || plot.kind == PLOT_SCATTER || plot.kind == PLOT_BUBBLE);
}

PlotChoice chart_plot_of(const ChartEdit *edit, const XmlNode *series);
/* Returns the series as it stands in a plot of that kind. Call chart_settle_plots afterwards. */
XmlNode *chart_move_series(const ChartEdit *edit, XmlNode *old, PlotChoice choice);
/* Removes empty plots and unused axes, and refuses kinds that do not go together. */
bool chart_settle_plots(const ChartEdit *edit, GError **error);

/* Series, in chart_series.c */

/* By all the arguments of change_chart that are about them. */
bool chart_change_series(const ChartEdit *edit, const OperationCall *call, GError **error);
bool chart_gets_new_cells(const json_t *arguments);

/* Titles, axes and the legend, in chart_frame.c */

/* By the arguments title, x_title, y_title, secondary_title, legend, format, min, max and axes. */
bool chart_change_frame(const ChartEdit *edit, const json_t *arguments, GError **error);
/* The argument x_axis, y_axis or secondary_axis, with shorthands such as y_title merged in. */
json_t *chart_axis_settings(const json_t *arguments, const char *name);
/* Sets the words of a <c:rich> or the like, in the look of its first. */
void chart_set_rich_text(XmlNode *rich, const char *text);

/* For Excel's own waterfalls and the like, in chart_extended.c */
bool chart_change_extended(const ChartEdit *edit, const OperationCall *call, GError **error);
