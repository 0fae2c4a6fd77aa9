/* Functions that cut, join and rearrange arrays. */
#include "calc/function.h"

/* Functions that have a twin for the other direction are written once, for rows. */
static bool is_sideways(const Call *call)
{
    return call->function->variant;
}

static Operand fn_transpose(Call *call)
{
    const Operand *grid = call_operand(call, 0);
    if (operand_is_scalar(grid))
        return *grid;
    Array *array = call_new_array(call, operand_columns(grid), operand_rows(grid));
    for (Cursor cursor = cursor_start(grid); array && cursor_next(&cursor);)
        *array_at(array, cursor.column, cursor.row) = cursor.value;
    return operand_array(array);
}

/* Narrows `first` and `count` to what TAKE or DROP leaves. */
static void cut(const Call *call, int argument, int *first, int *count)
{
    if (!call_given(call, argument))
        return;
    int asked = call_int(call, argument), size = MIN(ABS(asked), *count);
    bool takes = call->function->variant;
    int kept = takes ? size : *count - size;
    *first = takes == (asked < 0) ? *count - kept : 0;
    *count = kept;
}

static Operand fn_take(Call *call)
{
    const Operand *grid = call_operand(call, 0);
    int top = 0, left = 0, rows = operand_rows(grid), columns = operand_columns(grid);
    cut(call, 1, &top, &rows);
    cut(call, 2, &left, &columns);
    return rows && columns ? call_slice(call, grid, top, left, rows, columns)
                           : operand_error(ERR_CALC);
}

static Operand fn_chooserows(Call *call)
{
    const Operand *grid = call_operand(call, 0);
    int length = operand_length(grid, is_sideways(call));
    g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(int));
    for (int i = 1; i < call->count; i++) {
        const Operand *wanted = call_operand(call, i);
        if (operand_rows(wanted) > 1 && operand_columns(wanted) > 1)
            return operand_error(ERR_VALUE);
        for (size_t k = 0; k < operand_size(wanted); k++) {
            Value number = call_to_number(call, operand_item(wanted, k));
            if (number.kind == VALUE_ERROR)
                return operand_value(number);
            if (ABS(number.number) < 1 || ABS(number.number) >= length + 1)
                return operand_error(ERR_VALUE);
            int index = (int)number.number + (number.number < 0 ? length : -1);
            g_array_append_val(chosen, index);
        }
    }
    return call_pick(call, grid, is_sideways(call), &g_array_index(chosen, int, 0),
                     (int)chosen->len);
}

static Array *padded_array(Call *call, double rows, double columns, Value padding)
{
    Array *array = call_new_array(call, rows, columns);
    for (size_t i = 0; array && i < (size_t)(rows * columns); i++)
        array->values[i] = padding;
    return array;
}

static void paste(Array *array, const Operand *grid, int top, int left)
{
    for (int row = 0; array && row < operand_rows(grid); row++) {
        for (int column = 0; column < operand_columns(grid); column++)
            *array_at(array, top + row, left + column) = operand_at(grid, row, column);
    }
}

static Value padding(const Call *call, int argument)
{
    return call_given(call, argument) ? call_value(call, argument) : value_error(ERR_NA);
}

static Operand fn_expand(Call *call)
{
    const Operand *grid = call_operand(call, 0);
    double rows = call_given(call, 1) ? call_number(call, 1) : operand_rows(grid);
    double columns = call_given(call, 2) ? call_number(call, 2) : operand_columns(grid);
    if (rows < operand_rows(grid) || columns < operand_columns(grid))
        return operand_error(ERR_VALUE);
    Array *array = padded_array(call, rows, columns, padding(call, 3));
    paste(array, grid, 0, 0);
    return operand_array(array);
}

/* The arguments with each area of a 3-D reference on its own. */
static GArray *separate_grids(const Call *call, int count)
{
    GArray *grids = g_array_new(false, false, sizeof(Operand));
    for (int i = 0; i < count; i++) {
        const Operand *operand = call_operand(call, i);
        for (int k = 0; k < (operand->kind == OPERAND_AREAS ? operand->area_count : 1); k++) {
            Operand grid = operand->kind == OPERAND_AREAS
                               ? operand_area(operand->areas[k].sheet, operand->areas[k].range)
                               : *operand;
            g_array_append_val(grids, grid);
        }
    }
    return grids;
}

static Operand stack(Call *call, int count, bool sideways)
{
    g_autoptr(GArray) grids = separate_grids(call, count);
    double length = 0, breadth = 0;
    EACH_ITEM (Operand, grid, grids) {
        length += operand_length(grid, sideways);
        breadth = MAX(breadth, operand_length(grid, !sideways));
    }
    Array *array = padded_array(call, sideways ? breadth : length, sideways ? length : breadth,
                                value_error(ERR_NA));
    int done = 0;
    for (guint i = 0; array && i < grids->len; i++) {
        paste(array, &g_array_index(grids, Operand, i), sideways ? 0 : done, sideways ? done : 0);
        done += operand_length(&g_array_index(grids, Operand, i), sideways);
    }
    return operand_array(array);
}

static Operand fn_vstack(Call *call)
{
    return stack(call, call->count, is_sideways(call));
}

static Operand fn_tocol(Call *call)
{
    enum { BLANKS = 1, ERRORS = 2 };
    Operand grid = call_operand(call, 0)->kind == OPERAND_AREAS ? stack(call, 1, false)
                                                                : *call_operand(call, 0);
    int ignored = call_int(call, 1), columns = operand_columns(&grid), count = 0;
    if (ignored < 0 || ignored > (BLANKS | ERRORS))
        return operand_error(ERR_VALUE);
    int rows = ignored & BLANKS && grid.kind == OPERAND_AREA ? operand_distinct_rows(&grid)
                                                             : operand_rows(&grid);
    Array *array = call_new_array(call, (double)rows * columns, 1);
    if (!array)
        return operand_array(NULL);
    for (int i = 0; i < rows * columns; i++) {
        Value value = call_flag(call, 2) ? operand_at(&grid, i % rows, i / rows)
                                         : operand_at(&grid, i / columns, i % columns);
        if (!(value.kind == VALUE_EMPTY && ignored & BLANKS) &&
            !(value.kind == VALUE_ERROR && ignored & ERRORS))
            array->values[count++] = value;
    }
    array->rows = array->stored = is_sideways(call) ? 1 : count;
    array->columns = is_sideways(call) ? count : 1;
    return count ? operand_array(array) : operand_error(ERR_CALC);
}

static Operand fn_wraprows(Call *call)
{
    const Operand *vector = call_operand(call, 0);
    int size = (int)operand_size(vector), breadth = call_int(call, 1);
    if (operand_rows(vector) > 1 && operand_columns(vector) > 1)
        return operand_error(ERR_VALUE);
    if (breadth < 1)
        return operand_error(ERR_NUM);
    int length = (size - 1) / breadth + 1;
    bool sideways = is_sideways(call);
    Array *array = padded_array(call, sideways ? breadth : length, sideways ? length : breadth,
                                padding(call, 2));
    for (int i = 0; array && i < size; i++) {
        int line = i / breadth, place = i % breadth;
        *array_at(array, sideways ? place : line, sideways ? line : place) =
            operand_item(vector, (size_t)i);
    }
    return operand_array(array);
}

#define NEW_ARRAY (FUNCTION_NEWER | FUNCTION_ARRAY)

const Function reshape_functions[] = {
    {"TRANSPOSE", "array:g", .general = fn_transpose, .flags = FUNCTION_ARRAY,
     .examples = {{"TRANSPOSE({1,2})", "{1;2}"}}},
    {"TAKE", "array:g rows:i [columns:i]", .general = fn_take,
     .flags = FUNCTION_NEWER | FUNCTION_REFERENCE, .variant = true,
     .examples = {{"TAKE({1,2;3,4},-1)", "{3,4}"}, {"TAKE({1,2;3,4},,1)", "{1;3}"}}},
    {"DROP", "array:g rows:i [columns:i]", .general = fn_take,
     .flags = FUNCTION_NEWER | FUNCTION_REFERENCE, .variant = false,
     .examples = {{"DROP({1,2;3,4},1,-1)", "3"}, {"DROP({1,2},1)", "#CALC!"}}},
    {"CHOOSEROWS", "array:g row:g...", .general = fn_chooserows, .flags = NEW_ARRAY,
     .variant = false, .examples = {{"CHOOSEROWS({1;2;3},-1,1)", "{3;1}"}}},
    {"CHOOSECOLS", "array:g column:g...", .general = fn_chooserows, .flags = NEW_ARRAY,
     .variant = true, .examples = {{"CHOOSECOLS({1,2,3},{2,2})", "{2,2}"}}},
    {"EXPAND", "array:g rows:i [columns:i] [pad_with:e]", .general = fn_expand, .flags = NEW_ARRAY,
     .examples = {{"EXPAND(1,2,2,0)", "{1,0;0,0}"}}},
    {"VSTACK", "array:a...", .general = fn_vstack, .flags = NEW_ARRAY, .variant = false,
     .examples = {{"VSTACK({1,2},3)", "{1,2;3,#N/A}"}}},
    {"HSTACK", "array:a...", .general = fn_vstack, .flags = NEW_ARRAY, .variant = true,
     .examples = {{"HSTACK(1,{2,3})", "{1,2,3}"}}},
    {"TOCOL", "array:a [ignore:i] [by_column:b]", .general = fn_tocol, .flags = NEW_ARRAY,
     .variant = false, .examples = {{"TOCOL({1,2;#N/A,4},2)", "{1;2;4}"}}},
    {"TOROW", "array:a [ignore:i] [by_column:b]", .general = fn_tocol, .flags = NEW_ARRAY,
     .variant = true, .examples = {{"TOROW({1,2;3,4},,TRUE)", "{1,3,2,4}"}}},
    {"WRAPROWS", "vector:g count:i [pad_with:e]", .general = fn_wraprows, .flags = NEW_ARRAY,
     .variant = false, .examples = {{"WRAPROWS({1,2,3},2,0)", "{1,2;3,0}"}}},
    {"WRAPCOLS", "vector:g count:i [pad_with:e]", .general = fn_wraprows, .flags = NEW_ARRAY,
     .variant = true, .examples = {{"WRAPCOLS({1,2,3},2,0)", "{1,3;2,0}"}}},
    {0},
};
