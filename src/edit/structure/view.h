/* Operations on how a sheet is shown, filtered, printed and protected. */
#pragma once

#include "edit/operation.h"

/* These say whether there was one. Without its filter, the rows that it hid show again. */
bool view_remove_filter(Sheet *sheet);
bool view_remove_freeze(Sheet *sheet);
