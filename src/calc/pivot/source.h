/* The cells that a pivot cache is a copy of. */
#pragma once

#include "book/book.h"

/* A GArray of Area, headers included, without loading them; NULL if one cannot be found. */
GArray *pivot_source_areas(Book *book, const char *cache_part);
/* Its one range, loaded, and ending at most one row below the sheet's last. Fails with why not. */
bool pivot_source_load(Book *book, const char *cache_part, Area *out, GError **error);
/* A name for each column's field, as Excel would give it. Fails if a header is empty. */
GPtrArray *pivot_source_headers(Area source, GError **error);
/* The same, with a made-up name for an empty header. */
GPtrArray *pivot_source_names(Area source);

/* Whether the cells that a cache of both books reads hold other values than in the original. */
bool pivot_source_changed(Book *book, Book *original, const char *cache_part);
