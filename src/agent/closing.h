/*
 * The model's last word to the user: what it assumed, and what it did not do. It comes with the
 * call of store_workbook, so it costs no turn.
 */
#pragma once

#include "tools/job.h"

/* Adds its arguments to the schema of store_workbook. */
void closing_add_to_schema(json_t *schema);

/*
 * Moves them out of a call's arguments into the job. `words` is what the model said beside the
 * call, which serves when it has given neither. What it said with a refused call stands until it
 * says otherwise.
 */
void closing_take(Job *job, json_t *arguments, const char *words);
