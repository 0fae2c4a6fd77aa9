/* Sources that are given as URLs. */
#pragma once

#include "host/root.h"

bool source_is_url(const char *source);

/*
 * Downloads the URL into a new file in the root, within the limits of size, time and redirects, and
 * returns its name. Only a URL that the user typed (`from_user`) may name a private address.
 */
char *source_fetch(Root *root, const char *url, bool from_user, GError **error);

/* The content of a URL that the user typed, within the same limits. */
GBytes *source_download(const char *url, GError **error);
