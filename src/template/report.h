/* What the user is told about a fill, as plain lines. */
#pragma once

#include "base/json.h"
#include "template/fill.h"

/* Adds where the rows went. */
void report_totals(GPtrArray *lines, const Survey *survey, const FillTotals *totals);
/* Adds what fed each column, from a mapping's provenance (template/mapping/mapping.h). */
void report_mapping(GPtrArray *lines, const Survey *survey, const json_t *provenance);
/* Adds the columns of rows that were given outright, each with its first value. */
void report_given_rows(GPtrArray *lines, const Survey *survey, const FillRequest *request,
                       const json_t *rows);
