/* A model in an outline. Its lines run across the periods, so it is read by its rows. */
#pragma once

#include "base/json.h"
#include "infer/block.h"

/* Whether the block's formulas are filled across, rather than down. It may load the sheet. */
bool block_is_model(Sheet *sheet, const Block *block);
/* At most `most` texts such as "7 'Revenue': C7:N7 =C5*C6 → 1200 … 5400". */
json_t *outline_lines(Sheet *sheet, Range range, int most);
