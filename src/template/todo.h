/* Turns a draft of the products that were held back into a workbook to mend them in. */
#pragma once

#include "template/survey/survey.h"

typedef struct {
    int column;
    const char *reason;
} TodoFault;

typedef struct {
    int row;        /* In the draft. */
    int family;     /* Variants of one product share it. 0 for none. */
    GArray *faults; /* TodoFault. Empty for a variant that only waits for its siblings. */
} TodoRow;

/* `survey` is of the template's sheet, and `sheet` is the draft's. `rows` are TodoRows, in order.
 */
bool todo_mark(const Survey *survey, Sheet *sheet, const GArray *rows, GError **error);
