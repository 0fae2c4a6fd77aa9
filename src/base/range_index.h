/* Finds, among many ranges, those that overlap another. A zeroed index is empty. */
#pragma once

#include "base/address.h"

typedef struct {
    GArray *entries, *trees;
} RangeIndex;

void range_index_clear(RangeIndex *index);
void range_index_add(RangeIndex *index, Range range, void *item);

/* The visitor must not add to this index. */
typedef void (*RangeVisitor)(void *data, Range range, void *item);
void range_index_visit(RangeIndex *index, Range range, RangeVisitor visit, void *data);
bool range_index_meets(RangeIndex *index, Range range);
