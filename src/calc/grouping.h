/*
 * The one grouping engine, for pivot tables, GROUPBY, PIVOTBY and a spec's summaries. A KeySet
 * numbers a column's distinct values. A Group of rows splits by such numbers, level by level, and a
 * Crossing deals a group of one axis out to the groups of the other.
 */
#pragma once

#include "base/array.h"
#include "base/value/value.h"

/* Values that are the same to a lookup are one key: its first spelling. Text is borrowed. */
typedef struct KeySet KeySet;

KeySet *key_set_new(void);
void key_set_free(KeySet *keys);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KeySet, key_set_free)

/* The key's number, from 0 in the order of adding. Finding gives -1 for an unknown one. */
int key_set_add(KeySet *keys, Value value);
int key_set_find(const KeySet *keys, Value value);
int key_set_count(const KeySet *keys);
Value key_set_at(const KeySet *keys, int number);
/* For each key, its place in Excel's sort order. `direction` is 1 or -1. Free with g_free. */
int *key_set_ranks(const KeySet *keys, int direction);

/* That order, in which the empty value comes last either way. */
int key_compare(Value a, Value b, int direction);

typedef struct {
    int *rows;
    int count;
    int level; /* How many keys they share. */
} Group;

/*
 * Sorts the group's rows in place by `places`, which has a number for each row of the data, and
 * gives a GArray of Group: one for each place, in order. Rows of one place keep their order.
 */
GArray *group_split(Group group, const int *places);

typedef struct Crossing Crossing;

/* `groups` is a GArray of Group, of which those of one level share no row. */
Crossing *crossing_new(const GArray *groups, int row_count);
void crossing_free(Crossing *crossing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Crossing, crossing_free)

/* For each of its groups, the rows that `other` has too. Valid until the next call. */
const Group *crossing_deal(Crossing *crossing, const Group *other);
