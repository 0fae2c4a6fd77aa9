/* An xm_cell, and what a sheet holds for it: a date is a number with a date's format. */
#pragma once

#include "xlmason.h"

#include "edit/cells/write.h"

#define MICROSECONDS_PER_DAY INT64_C(86400000000)

/* Not public: text that must be a formula, with or without its "=". */
#define TYPE_FORMULA ((xm_type)(XM_TYPE_TYPED + 1))

static inline bool type_has_text(xm_type type)
{
    return type == XM_TYPE_TEXT || type == XM_TYPE_ERROR || type >= XM_TYPE_TYPED;
}

static inline bool type_is_temporal(xm_type type)
{
    return type >= XM_TYPE_DATE && type <= XM_TYPE_DURATION;
}

/* `cell` may be NULL. A number that its date format cannot show stays a number. */
xm_cell typed_cell_read(Book *book, const Cell *cell);
bool typed_cell_write(Sheet *sheet, Address at, const xm_cell *cell, GError **error);
/* Widens a column that nobody gave a width, so that dates of this type do not show as ####. */
void column_make_room(Sheet *sheet, int column, xm_type type);

/* A date in ISO 8601, and a number in its shortest exact form. */
void typed_cell_append(GString *out, const xm_cell *cell);
