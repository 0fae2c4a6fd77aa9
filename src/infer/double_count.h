/* Totals that stand among records, where whatever sums the records counts them twice. */
#pragma once

#include "book/sheet.h"

/* The last row below the area's header that adds up other rows, or 0. The sheet is loaded. */
int double_counted_row(Area records_with_header);
