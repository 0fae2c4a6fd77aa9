/* What a total adds up, and what it should. */
#pragma once

#include "book/sheet.h"
#include "formula/move.h"

/* A formula's one reference, when it is SUM(B2:B9) or the like. */
typedef struct {
    Sheet *sheet;
    Range range;
} TotalledCells;

bool total_read(Sheet *sheet, Address at, TotalledCells *total);

/* The block that the total should take, or its own range when that seems meant. */
Range total_whole_block(Sheet *sheet, Address at, TotalledCells total, Axis axis);

/* Whether the cell adds up other cells of its own column, or row. */
bool cell_is_subtotal(Sheet *sheet, Address at, Axis axis);
