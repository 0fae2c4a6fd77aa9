#pragma once

#include "template/mapping/mapping.h"
#include "template/survey/survey.h"

/*
 * Spells mapped amounts as the template does: with the source's currency code where a column asks
 * for one, and with a comma in a text template whose own numbers have it. Dates that stay text get
 * the order that the help states. The provenance says so. `columns` has the template's column for
 * each of the mapping's.
 */
bool notation_apply(Mapped *mapped, const Survey *survey, const int *columns, GError **error);
