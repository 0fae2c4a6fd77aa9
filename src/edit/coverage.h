/* The cells that a sheet's links and validations cover, so that adding one need not read the rest.
 */
#pragma once

#include "book/sheet.h"

typedef enum { COVERED_BY_LINKS, COVERED_BY_VALIDATIONS, COVER_KINDS } CoverKind;

typedef struct Coverage Coverage;

/* Borrowed until the next call. */
Coverage *coverage_of(Sheet *sheet);
bool coverage_overlaps(const Coverage *coverage, CoverKind kind, Range range);
/* Call it once the new entry is written, when nothing else of either kind has changed. */
void coverage_add(Coverage *coverage, CoverKind kind, Range range);
/* Of ranges, which for links is that of entries. */
int coverage_count(const Coverage *coverage, CoverKind kind);
