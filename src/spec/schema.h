/* What schema.c shares with model_schema.c, which has the keys and short forms of models over time.
 */
#pragma once

#include "spec/spec.h"

#define TYPE_CHOICES "text|integer|number|currency|percent|date|month"
#define ROLL_UP_CHOICES "sum|closing|opening|average|min|max|formula|none"

// clang-format off
#define FORMAT_PARAMS \
    {"type", PARAM_TEXT, .choices = TYPE_CHOICES}, \
    {"decimals", PARAM_INTEGER, .unlisted = true}, \
    {"currency", PARAM_TEXT, "In place of the workbook's", .unlisted = true}, \
    {"format", PARAM_TEXT, "A number format, in place of the type's", .unlisted = true}
// clang-format on

extern const Param LINE_SPEC[], SENSITIVITY_SPEC[], GANTT_SPEC[];

/* In a list, "# Costs" is a heading. It becomes the section of the item after it. */
void mend_headings(json_t *list);
/* "Profit = [Sales]-[Costs]" as an object, with its two sides under these keys. */
json_t *equation_as_object(const char *text, const char *name_key, const char *formula_key);
/* From an equation, or from a list of that, its values and an object of more keys. */
json_t *line_as_object(json_t *given);
/* An assumption's list is a value for each scenario. */
void mend_scenario_values(json_t *figures);
