/*
 * Waterfalls, histograms and Pareto charts are made of ordinary columns and lines, which every
 * spreadsheet program shows. Their figures come from formulas on a hidden sheet, the chart's
 * *workings*. Its first rows say what the chart is of, so that it can be made again.
 */
#pragma once

#include "book/chart.h"
#include "book/sheet.h"

#define WORKINGS_SHEET_NAME "Chart data" /* And a number, from the second on. */
#define WORKINGS_MARK "Workings of a chart"

/* Each has a label in column A, and its setting in column B. The table's header comes last. */
enum {
    WORKINGS_KIND_ROW = 1,   /* WORKINGS_MARK, and the kind's name. */
    WORKINGS_VALUES_ROW,     /* A formula that counts the cells of the values. */
    WORKINGS_CATEGORIES_ROW, /* The same for the categories. */
    WORKINGS_FORMAT_ROW,     /* The code of the number format. */
    WORKINGS_START_ROW,      /* A histogram's lowest edge; */
    WORKINGS_WIDTH_ROW,      /* and the width of its bins. */
    WORKINGS_HEADER_ROW = 8,
};

typedef enum { DERIVED_NONE, DERIVED_WATERFALL, DERIVED_HISTOGRAM, DERIVED_PARETO } DerivedKind;

typedef struct {
    DerivedKind kind;
    Sheet *sheet;
    Area values, categories; /* The user's cells. A sheet is NULL where there are none. */
} ChartWorkings;

const char *derived_kind_name(DerivedKind kind);
/* DERIVED_NONE for any other word. */
DerivedKind derived_kind_parse(const char *name);

/* Told from its name, without loading it. */
bool sheet_may_be_workings(const Sheet *sheet);
/* Of a loaded sheet. */
bool sheet_is_workings(const Sheet *sheet);
/* Whether points were added, in another program, that they have no row for. Calculate first. */
bool workings_lack_points(const ChartWorkings *workings);
/* Their kind is DERIVED_NONE for a chart that plots its cells as they are. */
ChartWorkings chart_workings_read(Book *book, const Chart *chart);
