/* The last version that an edit in place replaced, kept for each file among the user's state. */
#pragma once

#include "base/error.h"

/* After `path` was changed from `before` to `after`. Without a home to write in, none is kept. */
void undo_keep(const char *path, GBytes *before, GBytes *after);

/* The file that was last edited in place. */
char *undo_last_path(GError **error);
/* What the last edit of `path` replaced. */
GBytes *undo_read(const char *path, GError **error);
/* Puts that back, unless the file was saved again since. Doing it twice redoes the edit. */
bool undo_restore(const char *path, GError **error);
