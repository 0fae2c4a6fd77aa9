/* The values of a range that is searched often, with indexes made as they are needed. */
#pragma once

#include "calc/criterion.h"

typedef struct Line Line;

/* Places count from 0, row by row. */
typedef struct {
    const int *places;
    int count;
} Places;

/*
 * The first `length` values of a readable grid's first `columns` columns. NULL while reading them
 * one by one is the cheaper way. The other functions see only that many.
 */
Line *line_of(Call *call, const Operand *grid, int columns, int length);
void line_free(void *data);

const Value *line_values(const Line *line);
/* Where the key is, ascending. When `loose`, text that reads as a number is that number. */
Places line_find(Call *call, Line *line, Value key, bool loose);

/* Ascending places among which are all the texts that match. False where no index would help. */
bool line_find_pattern(Line *line, const char *pattern, Places *candidates);

/* The places of the numbers, in the order of those. False when sorting would not pay. */
bool line_sort(Line *line, Places *sorted);
/* After line_sort: whether the numbers were in that order already. */
bool line_ascends(const Line *line);
/* The part of such places whose numbers meet a criterion of <, <=, > or >=. */
Places line_narrow(const Line *line, Places sorted, const Criterion *criterion);

/* As lookups match: of one kind, and the same apart from letter case. */
bool value_same_key(Value a, Value b);
guint value_key_hash(Value value);
/* Ascending, and each once. All are below `end`. */
Places places_in_order(Arena *arena, Places places, int end);
/* The first index whose place is at least `place`. */
int places_seek(Places places, int place);
