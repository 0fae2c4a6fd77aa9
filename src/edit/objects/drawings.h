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
#define CHART_TYPE_CHOICES "column|bar|line|area|pie|doughnut|scatter"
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
// clang-format on

/* Where those arguments put a drawing of this natural size, in pixels. */
bool drawings_place(const OperationCall *call, double width, double height, Anchor *out,
                    GError **error);

/*
 * Puts the chart or image part on the sheet, and describes that in the call's effect. On failure
 * the part is removed.
 */
bool drawings_add(OperationCall *call, DrawingKind kind, const char *part, const Anchor *anchor,
                  const char *description, GError **error);
