/* Products that hold their variants, in JSON or in XML, as one record for each variant. */
#pragma once

#include "source/records.h"

typedef struct {
    Records *records;
    GStrv path;        /* The keys that lead to the variants; NULL to find them. */
    GHashTable *known; /* What each key means, once it was met. */
    int products;      /* Those that held variants. */
    char *list_name;
} Nesting;

/* `path` may be NULL; "." keeps each item whole. */
void nesting_init(Nesting *nesting, Records *records, const char *path);
void nesting_clear(Nesting *nesting);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Nesting, nesting_clear)

bool nesting_add(Nesting *nesting, json_t *item, int line, GError **error);
/* Says what was done. Fails when a path was given that no item has. */
bool nesting_finish(Nesting *nesting, GError **error);
