/* The current values of a chart's series. */
#pragma once

#include "book/chart.h"
#include "book/sheet.h"

typedef struct {
    GArray *values;     /* Value, in the order of the points. Texts live as long as the book. */
    const char *format; /* The number format of the first number, or NULL. */
    bool is_broken;     /* Its reference leads nowhere, so these are the stored points. */
    /* Of categories in several levels: each point's outer label, or "" if the last one goes on. */
    GPtrArray *groups;
} SeriesValues;

/*
 * From the cells, or else from the points that the chart stores. `sheet` holds the chart. Of
 * categories in several columns or rows, the last count.
 */
SeriesValues series_values(Sheet *sheet, const ChartData *data, bool skip_hidden);
/* The same, with `groups` if there are outer levels. */
SeriesValues series_categories(Sheet *sheet, const ChartData *data, bool skip_hidden);
void series_values_clear(SeriesValues *series);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SeriesValues, series_values_clear)

/* The series' own name, or "Series 1". */
char *series_name(Sheet *sheet, const ChartSeries *series);
