/* A chart as it is to be written: what charts.c decides, and chart_markup.c spells out. */
#pragma once

#include "book/chart_workings.h"
#include "edit/arguments.h"
#include "formula/move.h"

#define MAX_CHART_TITLE 255
#define MAX_CHART_SERIES 255

typedef struct {
    Area values;
    Area header;      /* Its sheet is NULL when the series has none. */
    const char *name; /* In place of the header's text; may be NULL. */
    PlotKind kind;
    bool secondary;
    Color color;
    bool invisible;    /* It only lifts the series above it, as in a waterfall. */
    bool is_connector; /* A thin line without markers. */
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
    bool states_colors;         /* The palette was given. */
    int gap_percent;            /* Between bars, of their width; 0 for the usual. */
    bool no_gridlines;
    bool second_axis_is_share; /* From 0 to 100%. */
} ChartDesign;

/* Without series, and in the theme's colours. */
ChartDesign design_new(Book *book);
void design_clear(ChartDesign *design);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ChartDesign, design_clear)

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
Address area_cell(Area area, int index);
Value area_value(Area area, int index);
bool area_is_numeric(Area area);
/* The cell of text just before it; without one, its sheet is NULL. */
Area area_heading(Area area);
/* Whether it is one column, in the same rows as the model. */
bool area_runs_down(Area area, Area model);

/* Of the argument "type"; PLOT_OTHER when that is not given. */
PlotKind argument_plot_kind(const json_t *arguments);
DerivedKind argument_derived_kind(const json_t *arguments);
/* One series from its values, name, type and color. */
bool design_read_series(Sheet *home, const json_t *item, SeriesDesign *out, GError **error);
/* The argument of this name as one column or one row. */
bool argument_line(Sheet *home, const json_t *arguments, const char *key, Area *out,
                   GError **error);
/* Fills in the series and the categories. */
bool design_read_data(const OperationCall *call, ChartDesign *design, GError **error);

/*
 * The rest of the design, from the chart operation's arguments. For a type that has workings, it
 * writes them, and the design plots those. `effect` gets what was found out on the way.
 */
bool design_complete(const json_t *arguments, ChartDesign *design, ChartWorkings *workings,
                     GString *effect, GError **error);
/* Of any arguments that are given: the lengths of the titles, the format, min and max. */
bool design_check_look(const json_t *arguments, GError **error);
bool design_read_palette(const json_t *arguments, ChartDesign *design, GError **error);
/* Adds its part, and gives that the arguments' trend lines and points. NULL on failure. */
const char *design_add_part(const json_t *arguments, const ChartDesign *design,
                            const ChartWorkings *workings, GError **error);

/* The palette's colour, and past its end lighter and darker ones. */
Color design_color(const ChartDesign *design, int index);

/* "b", "r" or "t" for the words of the argument legend; NULL for none. */
static inline const char *legend_position(const char *word)
{
    return *word == 'r' ? "r" : *word == 'b' ? "b" : *word == 't' ? "t" : NULL;
}

/* Takes other spellings of the chart operation's arguments. */
void chart_mend_arguments(json_t *arguments);

/* To a series' cells or the categories, without the rows that are left out. */
char *design_reference(const ChartDesign *design, Area area);
/* The whole part, with empty stored values. */
char *chart_markup(const ChartDesign *design);
