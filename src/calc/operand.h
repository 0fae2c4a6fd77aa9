/* What a part of a formula evaluates to, and ways to read it whatever its form. */
#pragma once

#include "book/sheet.h"

/*
 * Only the first `stored` rows are in `values`; the rest repeat the last of them. That keeps
 * arithmetic on whole columns as cheap as the rows in use. A new array stores every row.
 */
typedef struct {
    int rows, columns, stored;
    unsigned id; /* Of one that is kept between formulas (calc/steady.h); else 0. */
    Value values[];
} Array;

typedef struct Lambda Lambda;
typedef struct Nested Nested;
typedef struct Lazy Lazy;

int lazy_rows(const Lazy *lazy);
int lazy_columns(const Lazy *lazy);
int lazy_distinct_rows(const Lazy *lazy);
Value lazy_at(const Lazy *lazy, int row, int column);

typedef enum {
    OPERAND_VALUE,
    OPERAND_OMITTED, /* An argument that was left out; `value` is empty, or its default. */
    OPERAND_ARRAY,
    OPERAND_AREA,
    OPERAND_AREAS, /* A union or a 3-D reference. */
    OPERAND_LAMBDA,
    OPERAND_LAZY,   /* See calc/lazy.h. */
    OPERAND_NESTED, /* An array of references, as from OFFSET(A1,{1,2},0). Only the engine sees it.
                     */
} OperandKind;

typedef struct {
    OperandKind kind;
    int area_count;
    union {
        Value value;
        Array *array;
        Area area;
        const Area *areas;
        const Lambda *lambda;
        const Nested *nested;
        const Lazy *lazy;
    };
} Operand;

static inline Operand operand_value(Value value)
{
    return (Operand){.kind = OPERAND_VALUE, .value = value};
}

static inline Operand operand_error(CellError error)
{
    return operand_value(value_error(error));
}

/* NULL, which call_new_array gives past its limit, becomes #NUM!. */
static inline Operand operand_array(Array *array)
{
    return array ? (Operand){.kind = OPERAND_ARRAY, .array = array} : operand_error(ERR_NUM);
}

static inline Operand operand_area(Sheet *sheet, Range range)
{
    return (Operand){.kind = OPERAND_AREA, .area_count = 1, .area = {sheet, range}};
}

static inline bool operand_is_scalar(const Operand *operand)
{
    return operand->kind == OPERAND_VALUE || operand->kind == OPERAND_OMITTED;
}

static inline bool operand_is_reference(const Operand *operand)
{
    return operand->kind == OPERAND_AREA || operand->kind == OPERAND_AREAS;
}

/* The error when the operand is one, rather than merely holding one; else ERR_NONE. */
static inline CellError operand_failure(const Operand *operand)
{
    return operand->kind == OPERAND_VALUE && operand->value.kind == VALUE_ERROR
               ? operand->value.error
               : ERR_NONE;
}

/* A reference has `area_count` of these. */
static inline const Area *operand_areas(const Operand *operand)
{
    return operand->kind == OPERAND_AREA ? &operand->area : operand->areas;
}

/* Any operand reads as a grid, counted from 0. A scalar is 1 by 1; so is a union, of #VALUE!. */

static inline int operand_rows(const Operand *operand)
{
    return operand->kind == OPERAND_ARRAY  ? operand->array->rows
           : operand->kind == OPERAND_AREA ? range_height(operand->area.range)
           : operand->kind == OPERAND_LAZY ? lazy_rows(operand->lazy)
                                           : 1;
}

static inline int operand_columns(const Operand *operand)
{
    return operand->kind == OPERAND_ARRAY  ? operand->array->columns
           : operand->kind == OPERAND_AREA ? range_width(operand->area.range)
           : operand->kind == OPERAND_LAZY ? lazy_columns(operand->lazy)
                                           : 1;
}

/* Its rows, or its columns when `sideways`. */
static inline int operand_length(const Operand *operand, bool sideways)
{
    return sideways ? operand_columns(operand) : operand_rows(operand);
}

static inline size_t operand_size(const Operand *operand)
{
    return (size_t)operand_rows(operand) * (size_t)operand_columns(operand);
}

/* The area's rows down to the last that holds anything in its columns, or a few more. */
int area_used_rows(const Area *area);

/* Every row from this one down is the same as the one before: loops can stop here. At least 1. */
static inline int operand_distinct_rows(const Operand *operand)
{
    if (operand->kind == OPERAND_AREA)
        return MIN(area_used_rows(&operand->area) + 1, range_height(operand->area.range));
    return operand->kind == OPERAND_ARRAY  ? operand->array->stored
           : operand->kind == OPERAND_LAZY ? lazy_distinct_rows(operand->lazy)
                                           : 1;
}

static inline Value *array_at(Array *array, int row, int column)
{
    return &array->values[(size_t)MIN(row, array->stored - 1) * array->columns + column];
}

static inline Value operand_at(const Operand *operand, int row, int column)
{
    if (operand->kind == OPERAND_ARRAY)
        return *array_at(operand->array, row, column);
    if (operand->kind == OPERAND_AREA)
        return sheet_value(operand->area.sheet, (Address){operand->area.range.top + row,
                                                          operand->area.range.left + column});
    if (operand->kind == OPERAND_LAZY)
        return lazy_at(operand->lazy, row, column);
    return operand_is_scalar(operand) ? operand->value : value_error(ERR_VALUE);
}

/* Counting row by row. */
static inline Value operand_item(const Operand *operand, size_t index)
{
    size_t columns = (size_t)operand_columns(operand);
    return columns == 1 ? operand_at(operand, (int)index, 0)
                        : operand_at(operand, (int)(index / columns), (int)(index % columns));
}

/*
 * Visits the values that are not empty, row by row and area by area, at a cost that follows the
 * cells in use:
 *
 *     for (Cursor cursor = cursor_start(operand); cursor_next(&cursor);)
 */
typedef struct {
    Value value;
    int row, column;  /* Within the array or the area, from 0. */
    const Area *area; /* The current one, or NULL outside references. */
    const Cell *cell;

    const Operand *operand;
    const Cell *row_end;
    int area_rows; /* The current area's used rows. */
} Cursor;

Cursor cursor_start(const Operand *operand);
bool cursor_next(Cursor *cursor);
