/* A pivot table's cache is a copy of its source, and must not outlive what that loses. */
#pragma once

#include "book/book.h"

/*
 * Where a source lost content since the last save, drops the cache's records, renames the items
 * that are gone, in the pivot tables' cells too, and has Excel refresh it on opening. Calculate
 * before and after.
 */
bool pivot_caches_forget(Book *book, GError **error);

/* Whether the cells that a cache of both books reads hold other values than in the original. */
bool pivot_source_changed(Book *book, Book *original, const char *cache_part);
