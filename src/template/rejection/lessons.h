/* What a plan learns from a repair, so that the same rejection does not come again. */
#pragma once

#include "template/rejection/repair.h"

typedef struct {
    const Repair *repair;
    const GArray *answers;
    const json_t *chosen; /* The rule for each field that was chosen, by column letters. */
} Lessons;

/* Changes a step that fills the upload's sheet, and says how in `lines`, which may be NULL. */
void lessons_teach(Lessons lessons, json_t *step, GPtrArray *lines);
