/* fill_xlsx_template, for the jobs that need no model. */
#pragma once

#include "source/records.h"
#include "tools/tool.h"

/* What a caller in the program can say beside the tool's arguments. Zeroed, it says nothing. */
typedef struct {
    Records *opened;  /* The source, if it has been read already. It is taken. */
    bool has_answers; /* The mapping follows the job's answers already. */
    /* For an earlier call that is made again as it was: which of its rows to write. */
    const bool *wanted;
    size_t wanted_count;
    const GArray *mends; /* In place of any rows: MendedCells for the products that are there. */
} FillExtras;

/*
 * Fills *draft, or the job's template while that is NULL, and puts the new draft's name in its
 * place. The arguments need no paths.
 */
bool fill_next_draft(ToolContext *context, char **draft, json_t *arguments, FillExtras extras,
                     GError **error);
