/* Whether a table goes on past a few empty rows or columns, where infer/block.h ends it. */
#pragma once

#include "book/sheet.h"

/* How far it may reach. `whole` is its `rows` of records with their header and totals. */
Range table_past_gaps(const Sheet *sheet, Range whole, Range rows, bool sideways);
