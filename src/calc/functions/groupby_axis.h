/* The rows or the columns of GROUPBY and PIVOTBY: groups of a table's rows, and totals of those. */
#pragma once

#include "calc/function.h"
#include "calc/grouping.h"

typedef struct Grouping {
    Call *call;
    const Operand *fields;
    int key_count;
    int total_depth; /* Negative puts totals first. */
    int *directions; /* For each key. */
    int sort_result; /* From 1, negative for descending; 0 to sort by the keys. */
    Value (*result)(const void *data, const Group *group, int index);
    const void *data;
    int **places;   /* For each key and row: where its value comes in order. */
    GArray *groups; /* Group, in the order shown. */
} Grouping;

void axis_clear(Grouping *axis);

/* Takes the argument that says how to sort, which counts keys and then results. */
bool axis_read_order(Grouping *axis, int argument, int result_count);
/* Makes the groups of those rows. */
void axis_group(Grouping *axis, const Group *all);
/* What heads the group, for one key. */
Value axis_label(const Grouping *axis, const Group *group, int key);
