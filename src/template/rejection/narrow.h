/* An upload cut down to the products that must be sent again. */
#pragma once

#include "template/rejection/repair.h"

/*
 * The rows, as ascending ints, that were refused or were mended after a warning. A variant comes
 * with its whole family, since a marketplace may take what is missing from one for withdrawn.
 */
GArray *rows_to_resend(const Repair *repair);

/*
 * Moves those rows to the top of `sheet`, which is a copy of the surveyed one, and clears the other
 * products. No row is deleted, so the template's rules and whatever reads its rows stay whole.
 */
bool narrow_to_rows(const Survey *upload, Sheet *sheet, const GArray *rows, GError **error);
