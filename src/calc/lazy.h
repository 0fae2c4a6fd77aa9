/*
 * An array whose elements are calculated when they are asked for.
 *
 * In each row, ($B$2:$B$999=B2)*$D$2:$D$999 is 0 but for the few rows that an index of B names. A
 * lazy array knows such a *usual* value, and the rows where it may hold another. A function that
 * has no use for the usual value looks at those rows alone. Every element is still worked out by
 * the plain operator, so naming too many rows costs only time.
 */
#pragma once

#include "calc/evaluate.h"
#include "calc/line.h"

#define LAZY_INPUTS 3

/* What holds for all the values of an operand. Empty cells and FALSE count as 0, and TRUE as 1. */
typedef struct {
    bool has_text, has_error, has_boolean, has_empty, has_fraction;
    double smallest, largest; /* Of the numbers, without their signs. */
} Facts;

typedef struct RowSet {
    Places rows;        /* Of a union, only the count, which may be too high. */
    const int *sorting; /* They are a stretch of these places, which are not ascending; or NULL. */
    const struct RowSet *parts[2]; /* Of a union. */
} RowSet;

struct Lazy {
    Extent extent;
    Evaluation *evaluation;
    const Step *step;
    Value (*element)(const Lazy *lazy, int row, int column);
    Operand inputs[LAZY_INPUTS];
    int input_count;
    int cost; /* The operations that one element takes. */
    Facts facts;
    const RowSet *unusual; /* NULL when no usual value is known. */
    Value usual;
};

/* NULL where an array is better made at once. The caller sets `element`, and what it knows. */
Lazy *lazy_new(Evaluation *evaluation, const Step *step, const Operand *inputs, int count);

static inline Operand operand_lazy(const Lazy *lazy)
{
    return (Operand){.kind = OPERAND_LAZY, .lazy = lazy};
}

Operand lazy_to_array(const Lazy *lazy);
/* As evaluation_values and evaluation_grid, but a lazy array stays one. */
Operand evaluation_lazy_values(Evaluation *evaluation, Operand operand);

Facts operand_facts(Evaluation *evaluation, const Operand *operand);
Facts facts_merge(Facts a, Facts b);
/* False when it has none. A single value is its own, and has no unusual rows: NULL. */
bool operand_usual(const Operand *operand, Value *usual, const RowSet **unusual);
/* Either may be NULL. */
const RowSet *rows_unite(Evaluation *evaluation, const RowSet *a, const RowSet *b);

/* Sets the facts of an operator's result, and its usual value if it has one. */
void lazy_analyse_operator(Lazy *lazy);

/* For functions. A parameter marked ^ may be given a lazy array, and only one with a usual value.
 */

/* The usual value, or NULL for any other operand. */
static inline const Value *lazy_usual(const Operand *operand)
{
    return operand->kind == OPERAND_LAZY ? &operand->lazy->usual : NULL;
}

/* Ascending. */
Places lazy_unusual_rows(const Operand *operand);
/* Those rows as an array. With none, it is one empty value. */
Operand lazy_unusual_values(const Operand *operand);
