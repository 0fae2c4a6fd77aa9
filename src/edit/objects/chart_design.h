/* A chart as it is to be written: what charts.c decides, and chart_markup.c spells out. */
#pragma once

#include "book/chart.h"
#include "edit/arguments.h"
#include "formula/move.h"

#define MAX_CHART_TITLE 255

typedef struct {
    Area values;
    Area header;      /* Its sheet is NULL when the series has none. */
    const char *name; /* In place of the header's text; may be NULL. */
    PlotKind kind;
    bool secondary;
    Color color;
    bool invisible; /* It only lifts the series above it, as in a waterfall. */
} SeriesDesign;

typedef struct {
    Book *book;
    GArray *series;          /* SeriesDesign */
    Area categories;         /* Its sheet is NULL when the points are just numbered. */
    Area categories_heading; /* Its sheet is NULL when they have none. */
    GArray *stretches;       /* Lines: the only rows of the series that are shown; NULL for all. */
    Stacking stacking;
    const char *title, *x_title, *y_title, *secondary_title; /* NULL for none. */
    const char *legend;                                      /* "b", "r", "t" or NULL. */
    const char *format; /* Of the main axis and labels; may be NULL. */
    bool labels;
    const json_t *least, *most; /* Of the main axis; may be NULL. */
    GArray *palette;            /* Color, for series and for a pie's slices. */
} ChartDesign;

static inline SeriesDesign *design_series(const ChartDesign *design, unsigned index)
{
    return &g_array_index(design->series, SeriesDesign, index);
}

static inline const Style *area_style(Area area)
{
    return sheet_style_at(area.sheet, range_corner(area.range));
}

/* Of an area that is one row or one column. */
int area_length(Area area);
Value area_value(Area area, int index);
bool area_is_numeric(Area area);
/* The cell of text just before it; without one, its sheet is NULL. */
Area area_heading(Area area);
/* Whether it is one column, in the same rows as the model. */
bool area_runs_down(Area area, Area model);

/* Of the argument "type"; PLOT_OTHER when that is not given. */
PlotKind argument_plot_kind(const json_t *arguments);
/* Fills in the series and the categories. */
bool design_read_data(const OperationCall *call, ChartDesign *design, GError **error);

/* The palette's colour, and past its end lighter and darker ones. */
Color design_color(const ChartDesign *design, int index);

/* The whole part, with empty stored values. */
char *chart_markup(const ChartDesign *design);
