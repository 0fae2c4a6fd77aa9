/* What xlmason keeps between runs, in the user's own ~/.local/state/xlmason. */
#pragma once

#include "base/error.h"

typedef enum { STATE_JOBS, STATE_UNDO, STATE_WEB, STATE_ANSWERS, STATE_KINDS } StateKind;

/* Its folder, which may not exist yet. First, what has expired of any kind is removed. */
char *state_folder(StateKind kind);

/* Removes a file, or a folder with all in it. Links are not followed. */
void state_remove(const char *path);

/* Makes a folder that only the user can enter, and those above it, unless it is there. */
bool state_make_folder(const char *folder, GError **error);
