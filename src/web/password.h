/* The passwords of encrypted workbooks. What the user types is kept in memory only. */
#pragma once

#include "base/json.h"

void web_password_remember(const char *password);
/* XLMASON_PASSWORD, and then those that were typed; NULL past the last. */
char *web_password_known(int attempt);
/* Fails for an encrypted file that no password of the current Watch opens. `path` may be NULL. */
bool web_file_unlocks(const char *path, const char *name, GError **error);
/* The one that opens a file, or NULL if it is not encrypted or none does. */
char *web_file_password(const char *path);

/*
 * JSON about an encrypted workbook may quote its cells. These turn it into a text that only the
 * workbook's password opens, and back. The second tries the passwords of the current Watch, and
 * gives the one that fits in `password`, unless that is NULL.
 */
json_t *web_seal(const json_t *json, const char *password, GError **error);
json_t *web_unseal(const char *sealed, const char *workbook, char **password, GError **error);
