/* Units of mass, length and volume. */
#pragma once

#include "base/error.h"

/* What to multiply by. Fails for an unknown unit, and for two that measure different things. */
bool units_factor(const char *from, const char *to, double *factor, GError **error);
