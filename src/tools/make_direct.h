/* The make job without a model: keeping what built a workbook, and building it again. */
#pragma once

#include "tools/tool.h"

/*
 * Builds the user's spec file with the job's sources, and stores the result through the gate. When
 * that stays shut, it fails with FAIL_REFUSED and the blockers.
 */
bool make_from_spec(ToolContext *context, const char *spec_path, GError **error);

/*
 * Writes the spec that built the draft, with the `accepted` warnings, to the user's `destination`.
 * Call it before the draft is stored: it refuses a draft that no spec would build again.
 */
bool make_save_spec(ToolContext *context, const char *draft_path, const GArray *accepted,
                    const char *destination, GError **error);
