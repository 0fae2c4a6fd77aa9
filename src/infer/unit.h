/* Units of mass, length and volume. Their names are in the vocabulary's topic `units`. */
#pragma once

#include "base/error.h"

typedef enum { DIMENSION_NONE, DIMENSION_MASS, DIMENSION_LENGTH, DIMENSION_VOLUME } Dimension;

/* The symbol of the unit that the whole text names: "kg" for "Kilos" or "кг". Else NULL. */
const char *unit_symbol(const char *name);
Dimension unit_dimension(const char *symbol);

/* What to multiply by. Fails for an unknown name, and for two that measure different things. */
bool units_factor(const char *from, const char *to, double *factor, GError **error);
