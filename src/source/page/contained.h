/*
 * Gumbo aborts on some misnested markup, and Debian has no better-kept parser of HTML5. So it runs
 * in a child process, and builds its tree in memory that the two share.
 */
#pragma once

#include "base/error.h"

#include <gumbo.h>

typedef struct SharedTree SharedTree;

/* The tree lives until `*memory` is freed, and points into `text`. */
GumboNode *contained_parse(const char *text, size_t length, SharedTree **memory, GError **error);
void shared_tree_free(SharedTree *memory);
