/* The rows or the columns of a summary: groups of a table's rows, and totals of those. */
#pragma once

#include "calc/function.h"

typedef struct {
    const int *rows;
    int count;
    int level; /* How many keys they share: all of them, or fewer in a total. */
} Group;

typedef struct Grouping {
    Call *call;
    const Operand *fields;
    int key_count;
    int total_depth; /* Negative puts totals first. */
    int *directions; /* For each key. */
    int sort_result; /* From 1, negative for descending; 0 to sort by the keys. */
    Value (*result)(const void *data, const Group *group, int index);
    const void *data;
    GArray *groups; /* Group, in the order shown. */
} Grouping;

void axis_clear(Grouping *axis);

/* Takes the argument that says how to sort, which counts keys and then results. */
bool axis_read_order(Grouping *axis, int argument, int result_count);
/* Makes the groups of the rows that are wanted. */
void axis_group(Grouping *axis, const bool *wanted, int row_count);
/* What heads the group, for one key. */
Value axis_label(const Grouping *axis, const Group *group, int key);
