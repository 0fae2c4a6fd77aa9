/* For the operation "remove". Each tells whether it found anything. `name` may be NULL. */
#pragma once

#include "book/sheet.h"

/* With their cells, their charts, and the slicers that filter nothing else. */
bool pivots_remove(Sheet *sheet, Range range, const char *name, GError **error);
/* As in Excel, a field that is not in a pivot table's layout then no longer filters it. */
bool slicers_remove(Sheet *sheet, Range range, const char *name, GError **error);
