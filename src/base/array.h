/*
 * Walking GLib's arrays. Each macro declares `item` as a pointer to `type`, evaluates the array
 * once, and acts as a single loop. Elements that are added on the way are visited too.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The elements of a GArray, in place: adding one may move them. */
#define EACH_ITEM(type, item, array)                                                               \
    WALK_LIST(GArray, array, type, item, item##_walk.list->len,                                    \
              &g_array_index(item##_walk.list, type, item##_walk.index))
/* The pointers of a GPtrArray. */
#define EACH(type, item, array)                                                                    \
    WALK_LIST(GPtrArray, array, type, item, item##_walk.list->len,                                 \
              item##_walk.list->pdata[item##_walk.index])

/* C declares one type to a loop, so the outer one only holds the list, and runs once. */
#define WALK_LIST(list_type, of, type, item, length, element)                                      \
    for (struct {                                                                                  \
             const list_type *list;                                                                \
             size_t index;                                                                         \
         } item##_walk = {(of), 0};                                                                \
         item##_walk.list; item##_walk.list = NULL)                                                \
        for (__typeof__(type) *(item); item##_walk.index < (length) && ((item) = (element), true); \
             item##_walk.index++)

/* A GCompareFunc for ints. */
static inline int compare_ints(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static inline bool ints_contain(const GArray *ints, int wanted)
{
    EACH_ITEM (const int, each, ints)
        if (*each == wanted)
            return true;
    return false;
}
