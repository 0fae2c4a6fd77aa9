/* Placing, adding and removing what floats above the cells. */
#pragma once

#include "book/drawing.h"
#include "edit/operation.h"

// clang-format off
#define PLACE_PARAMS \
    {"at", PARAM_TEXT, "Its top left cell, or a range to cover; default: clear of data and other drawings"}, \
    {"width", PARAM_NUMBER, "Pixels"}, \
    {"height", PARAM_NUMBER, "Pixels"}, \
    {"offset", PARAM_NUMBER, "Pixels to the right of that cell's corner"}, \
    {"name", PARAM_TEXT}
#define CHART_TYPE_CHOICES "column|bar|line|area|pie|doughnut|scatter|waterfall|histogram|pareto"
#define CHART_TREND_PARAMS \
    {"trend", PARAM_TEXT, "A trend line", .choices = "linear|exponential|logarithmic|polynomial|power|moving_average|none", .unlisted = true}, \
    {"trend_order", PARAM_INTEGER, "A polynomial's degree, or the points of a moving average; default 2", .unlisted = true}, \
    {"forecast", PARAM_NUMBER, "How far the trend runs on, in points or in units of x", .unlisted = true}, \
    {"equation", PARAM_FLAG, "Show the trend's equation and R²", .unlisted = true}
#define CHART_LOOK_PARAMS \
    {"stacked", PARAM_FLAG}, \
    {"percent", PARAM_FLAG, "Stacked to 100%", .unlisted = true}, \
    {"labels", PARAM_FLAG, "Show each value", .unlisted = true}, \
    {"legend", PARAM_TEXT, .choices = "none|bottom|right|top", .unlisted = true}, \
    {"x_title", PARAM_TEXT, .unlisted = true}, \
    {"y_title", PARAM_TEXT, .unlisted = true}, \
    {"secondary_title", PARAM_TEXT, .unlisted = true}, \
    {"format", PARAM_TEXT, "Of the value axis and labels", .unlisted = true}, \
    {"min", PARAM_NUMBER, "Of the value axis", .unlisted = true}, \
    {"max", PARAM_NUMBER, .unlisted = true}
#define CHART_DETAIL_PARAMS \
    {"points", PARAM_OBJECT, "Colours and labels for single points", .list_depth = 1, .fields = chart_point_params, .unlisted = true}, \
    CHART_TREND_PARAMS, \
    {"totals", PARAM_SCALAR, "A waterfall's points that stand on zero; default: the first, and each that is the sum so far", .list_depth = 1, .unlisted = true}, \
    {"subtract", PARAM_SCALAR, "Its points that are costs written as positive numbers", .list_depth = 1, .unlisted = true}, \
    {"bins", PARAM_INTEGER, "Of a histogram", .unlisted = true}, \
    {"bin_width", PARAM_NUMBER, .unlisted = true}, \
    {"bin_start", PARAM_NUMBER, .unlisted = true}
// clang-format on

extern const Param chart_point_params[];

/* By its name, or a chart's title. */
bool drawing_is_called(Book *book, const Drawing *drawing, const char *name);

/* Where those arguments put a drawing of this natural size, in pixels. */
bool drawings_place(const OperationCall *call, double width, double height, Anchor *out,
                    GError **error);

/*
 * Puts the chart or image part on the sheet, and describes that in the call's effect. On failure
 * the part is removed.
 */
bool drawings_add(OperationCall *call, DrawingKind kind, const char *part, const Anchor *anchor,
                  const char *description, GError **error);
