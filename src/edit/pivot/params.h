/* The arguments that describe a pivot table, for the operation and for specs. */
#pragma once

#include "base/params.h"

extern const Param pivot_field_params[], pivot_value_params[];

// clang-format off
#define PIVOT_PARAMS \
    {"rows", PARAM_OBJECT, "Headers, outermost first; or objects", .list_depth = 1, .fields = pivot_field_params}, \
    {"columns", PARAM_OBJECT, "As rows", .list_depth = 1, .fields = pivot_field_params}, \
    {"filters", PARAM_OBJECT, "As rows; shown above the table", .list_depth = 1, .fields = pivot_field_params}, \
    {"values", PARAM_OBJECT, "Headers; or objects", .required = true, .list_depth = 1, .fields = pivot_value_params}, \
    {"layout", PARAM_TEXT, .choices = "compact|tabular|outline"}, \
    {"totals", PARAM_TEXT, "Grand totals", .choices = "both|bottom|right|none"}, \
    {"total_label", PARAM_TEXT, "Default: Grand Total"}, \
    {"style", PARAM_TEXT, "Default: PivotStyleMedium2"}, \
    {"name", PARAM_TEXT}, \
    {"chart", PARAM_OBJECT, "A type, or arguments of pivot_chart"}
// clang-format on

/* Turns a field's name into {"field": NAME}, and a chart's type into {"type": TYPE}. */
void pivot_mend(json_t *arguments);
/* The first of those, for one list. */
void pivot_mend_fields(json_t *arguments, const char *key);
