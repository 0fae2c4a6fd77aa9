/* The manual: the pages of docs/, and those that are written from the tables that they describe. */
#pragma once

#include "base/error.h"

/* Appends the page, or the entry of one operation, tool or function, if it has this very name. */
bool reference_write_entry(GString *out, const char *topic);
/* The same; or that it is not supported; or where the manual speaks of it. An error lists the
 * pages. */
bool reference_write(GString *out, const char *topic, GError **error);
/* One line for each operation: far shorter than the page. */
void reference_list_operations(GString *out);
