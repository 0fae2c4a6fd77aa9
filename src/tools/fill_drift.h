/*
 * A plan's rule is right only for the kind of values that it was made for. So its step keeps what
 * the files said of them, and a replay warns when they say something else:
 *
 *     "units": {"D": {"source": "kg", "column": "g"}, "E": {"column": "EUR"}},
 *     "always_filled": ["F"]
 */
#pragma once

#include "tools/fill_account.h"

// clang-format off
#define DRIFT_PARAMS \
    {"units", PARAM_OBJECT, "In a plan: the unit or currency that each column and its field last named", .unlisted = true}, \
    {"always_filled", PARAM_TEXT, "In a plan: the columns whose field nearly every record last had", .list_depth = 1, .unlisted = true}
// clang-format on

/* Before the mapping is applied. It adds findings, and leaves the arguments as the next run needs.
 */
bool fill_check_drift(FillCall *call, const GArray *answers, GError **error);
