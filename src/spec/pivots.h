/*
 * A sheet's "pivots" and "slicers". They stand below its other blocks: a band of slicers, the pivot
 * charts two abreast, and then each pivot table under its heading.
 */
#pragma once

#include "spec/blueprint.h"

extern const Param PIVOT_SPEC[];

/* Rewrites the short forms of a sheet's pivots and slicers. */
void pivots_mend(json_t *sheet);

static inline bool page_has_pivots(const SpecSheet *page)
{
    return json_array_size(json_object_get(page->spec, "pivots")) > 0;
}

/* Once their sources are painted, since they take their formats. It moves the notes down. */
bool pivots_add(Blueprint *blueprint, SpecSheet *page, GError **error);
/* Raises `widths`, which are pixels by column. */
void pivots_fit(const SpecSheet *page, double *widths);
/* Once the widths are known: the slicers, the charts, and the tiles that follow the slicers. */
bool pivots_finish(Blueprint *blueprint, SpecSheet *page, GError **error);
