/* Parts of grids. */
#include "calc/evaluate.h"

Operand call_slice(Call *call, const Operand *grid, int top, int left, int rows, int columns)
{
    if (grid->kind == OPERAND_AREA) {
        top += grid->area.range.top;
        left += grid->area.range.left;
        return operand_area(grid->area.sheet,
                            (Range){top, left, top + rows - 1, left + columns - 1});
    }
    if (rows == 1 && columns == 1)
        return operand_value(operand_at(grid, top, left));
    if (rows == operand_rows(grid) && columns == operand_columns(grid))
        return *grid;
    Extent extent = {rows, columns, CLAMP(operand_distinct_rows(grid) - top, 1, rows)};
    Array *array = evaluation_array(call->evaluation, extent);
    for (int row = 0; array && row < extent.stored; row++)
        for (int column = 0; column < columns; column++)
            *array_at(array, row, column) = operand_at(grid, top + row, left + column);
    return operand_array(array);
}

Operand call_pick(Call *call, const Operand *grid, bool sideways, const int *indexes, int count)
{
    Extent extent = sideways ? (Extent){operand_rows(grid), count, operand_distinct_rows(grid)}
                             : (Extent){count, operand_columns(grid), count};
    Array *array = evaluation_array(call->evaluation, extent);
    for (int row = 0; array && row < extent.stored; row++) {
        for (int column = 0; column < extent.columns; column++)
            *array_at(array, row, column) = sideways ? operand_at(grid, row, indexes[column])
                                                     : operand_at(grid, indexes[row], column);
    }
    return operand_array(array);
}
