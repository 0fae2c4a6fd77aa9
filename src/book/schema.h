/* What Excel insists on in a file, for the readers, the writers and the checker to agree. */
#pragma once

/* The children that <worksheet> may have, in their order, separated by spaces. */
extern const char worksheet_order[];
/* Those of them that may come several times. */
extern const char worksheet_repeats[];
/* The first lists in a worksheet's <extLst>. */
extern const char extension_order[];

/* Ends a sentence of book_tolerate about something that Excel does not tolerate. */
#define NEEDS_REPAIR " (Excel would offer a repair)"
