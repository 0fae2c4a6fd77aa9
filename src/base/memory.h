/* GLib aborts when memory runs out, so work that can grow without bound asks first. */
#pragma once

#include "base/error.h"

/* False, with FAIL_LIMIT, unless `wanted` more bytes and a margin can be had. Takes microseconds.
 */
bool memory_allows(size_t wanted, GError **error);

/* The same for the margin alone, at most every few milliseconds. keep_going calls it. */
bool memory_remains(GError **error);

/* From the text of /proc/self/cgroup, and where the groups are mounted. SIZE_MAX for no limit. */
size_t memory_container_limit(const char *membership, const char *mount);
