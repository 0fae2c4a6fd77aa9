/*
 * Where the page keeps its work, so that a reload or a restart loses none. Each piece of work has
 * a private folder, named by an id such as "fill-3f9c2a71d04be658". It is removed after
 * MAX_KEPT_DAYS without use.
 */
#pragma once

#include "web/call.h"

/* Makes a folder, and returns its id. */
char *web_folder_new(const char *kind, GError **error);
/* The path for an id that the page sent. This counts as a use. */
char *web_folder_find(const char *kind, const char *id, GError **error);
/* The same, without counting as a use: for lists. */
char *web_folder_peek(const char *kind, const char *id, GError **error);
/* The ids of one kind, the last used first. */
GPtrArray *web_folder_list(const char *kind);

/* A private folder that never expires, in ~/.local/share/xlmason. */
char *web_lasting_folder(const char *name, GError **error);

/* The path for a private file that is soon removed again, and expires if it is not. */
char *web_passing_file(const char *name, GError **error);

/* A JSON file in a folder. Writing is atomic. */
json_t *web_state_read(const char *folder, const char *name, GError **error);
bool web_state_write(const char *folder, const char *name, const json_t *state, GError **error);

/* A new, empty file for an upload as it arrives. Returns its descriptor, or -1. */
int web_upload_begin(char **path, GError **error);
/*
 * Moves the call's upload into `folder`, which is made if need be. Returns its name there: the
 * user's own, made safe as a file's name, and numbered if that is taken.
 */
char *web_keep_upload(WebCall *call, const char *folder, GError **error);

/* A copy of a message with the files in these folders called by their own names alone. */
char *web_without_folders(const char *message);

/* 128 random bits, as hexadecimal digits. */
char *web_random_name(void);
