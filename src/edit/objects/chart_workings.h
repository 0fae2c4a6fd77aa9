/* Writing the workings that book/chart_workings.h explains, and the designs that plot them. */
#pragma once

#include "edit/objects/chart_design.h"

#define WORKINGS_FIRST_ROW (WORKINGS_HEADER_ROW + 1)

/* One column of their table. */
typedef struct {
    const char *header;
    /* For the first row, which is row 9. {v} and {c} stand for the values and the categories. */
    const char *formula;
    const char *format; /* NULL for General. */
} WorkingsColumn;

/* Writes the columns from A on. One without a formula gets only its header. */
bool workings_write_table(const ChartWorkings *workings, const WorkingsColumn *columns, int count,
                          int rows, GError **error);
bool workings_write_setting(const ChartWorkings *workings, int row, const char *label, Value value,
                            GError **error);
bool workings_format(const ChartWorkings *workings, Range cells, const char *code, GError **error);
/* The cells of a column, by its letter, from the table's first row to its last. */
Area workings_column(const ChartWorkings *workings, char letter);
/* Adds that column to the design, as a series that its header names. */
SeriesDesign *workings_plot(const ChartWorkings *workings, ChartDesign *design, char letter,
                            PlotKind kind, Color color);

/*
 * What differs between the kinds. `write` fills the emptied sheet by the operation's arguments;
 * `settings` gives the arguments that would write it as it is; `design` adds the series.
 */
typedef struct {
    bool (*write)(const ChartWorkings *workings, const json_t *arguments, const char *format,
                  GString *effect, GError **error);
    json_t *(*settings)(const ChartWorkings *workings);
    bool (*is_outgrown)(const ChartWorkings *workings); /* NULL when it never is. */
    void (*design)(const ChartWorkings *workings, ChartDesign *design);
} DerivedChart;

extern const DerivedChart waterfall_chart, histogram_chart, pareto_chart;

/* The series of a waterfall, in order. One for each point's label follows them. */
enum { WATERFALL_BASE, WATERFALL_FIRST_BAR, WATERFALL_FIRST_LINK = 6, WATERFALL_FIRST_LABEL = 9 };

/* Keeps all but the totals, increases and decreases out of the legend, if there is one. */
void waterfall_tidy_legend(XmlNode *space);
/* Makes the series of a point's label show it. */
void waterfall_label_point(const ChartWorkings *workings, XmlNode *series, int point);
bool waterfall_has_labels(const XmlNode *space);
/* Leaves it a series for the label of each point, or none. */
void waterfall_set_labels(const ChartWorkings *workings, XmlNode *space, bool shown);

/* Fails for an argument, such as bins, that is for another kind. */
bool derived_check_arguments(DerivedKind kind, const json_t *arguments, GError **error);
/* Takes the cells from the design's one series and its categories. */
bool workings_take_source(ChartWorkings *workings, const ChartDesign *design, GError **error);
/* Adds the sheet if need be, and writes it anew. `format` may be NULL. */
bool workings_write(Book *book, ChartWorkings *workings, const json_t *arguments,
                    const char *format, GString *effect, GError **error);
/* Replaces the design's series and categories by those that plot the workings. */
void workings_design(const ChartWorkings *workings, ChartDesign *design);
/* The arguments that would write them as they are. */
json_t *workings_settings(const ChartWorkings *workings);
/* Whether their cells now need a table of another length. */
bool workings_are_outgrown(const ChartWorkings *workings);
/* Makes the chart's series as long as the table is now. */
void workings_fit_chart(const ChartWorkings *workings, const Chart *chart);
