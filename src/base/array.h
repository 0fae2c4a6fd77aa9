/* Walking a GArray. */
#pragma once

#include <glib.h>

/* Declares `item` as a pointer to each element in turn. `array` is evaluated once, and must not
 * grow. */
#define EACH_ITEM(type, item, array)                                                               \
    for (const GArray *item##_list = (array); item##_list; item##_list = NULL)                     \
        for (__typeof__(type) *(item) = (void *)item##_list->data;                                 \
             (item) && (item) < (__typeof__(item))(void *)item##_list->data + item##_list->len;    \
             (item)++)
