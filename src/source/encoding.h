/* Text files in any encoding. */
#pragma once

#include "base/error.h"

#define ENCODING_NAME_SIZE 24

/*
 * The file as valid UTF-8, without a byte-order mark or NULs. A byte-order mark overrules
 * `encoding`, and an empty `encoding` is detected; either way it ends as the name that was used.
 */
GBytes *encoding_decode(GBytes *file, char encoding[ENCODING_NAME_SIZE], bool *bom, GError **error);

/* Unless `encoding` is given, takes a file that is not UTF-8 at its word: `key` is "charset=". */
void encoding_take_declared(GBytes *file, const char *key, char encoding[ENCODING_NAME_SIZE]);

/* Whether the encoding is certain once it decodes, as a detected single-byte one is not. */
bool encoding_is_unicode(const char *encoding);
