/*
 * Most conditional formats of a template read a few cells of their own row, and often only whether
 * those are empty. Rows that are alike in that get the same look, so one of them is calculated for
 * all. A large template has thousands of rules, and this spares nine in ten evaluations or more.
 */
#pragma once

#include "book/conditional.h"

typedef struct LikeRows LikeRows;

/* Borrows the sheet's ConditionalRules, and the rows' numbers as ascending ints. */
LikeRows *like_rows_new(Sheet *sheet, const GArray *rules, const GArray *rows);
void like_rows_free(LikeRows *like);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LikeRows, like_rows_free)

/*
 * For each row, the place of the first in which the same rules must fire in this column. That is
 * its own place when there is no earlier one, or when it cannot be told. Valid until the next call.
 */
const guint *like_rows_in_column(LikeRows *like, int column);
