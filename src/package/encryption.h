/* Packages with a password, by [MS-OFFCRYPTO]: standard and agile ones open, and agile is written.
 */
#pragma once

#include "base/error.h"

/*
 * The zip inside an encrypted file. It tries the passwords of the current Watch, and gives the one
 * that fits in `password`. `name` is for asking.
 */
GBytes *encryption_remove(GBytes *file, const char *name, char **password, GError **error);

/* With AES-256 and SHA-512, as Excel does it. */
GBytes *encryption_apply(GBytes *zip, const char *password, GError **error);
