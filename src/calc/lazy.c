#include "calc/lazy.h"

#include "calc/memo.h"

#include <math.h>

/* Variables that are each used twice would double it with every step. */
#define HIGHEST_COST 64

int lazy_rows(const Lazy *lazy)
{
    return lazy->extent.rows;
}

int lazy_columns(const Lazy *lazy)
{
    return lazy->extent.columns;
}

int lazy_distinct_rows(const Lazy *lazy)
{
    return lazy->extent.stored;
}

Value lazy_at(const Lazy *lazy, int row, int column)
{
    return lazy->element(lazy, MIN(row, lazy->extent.stored - 1), column);
}

Lazy *lazy_new(Evaluation *evaluation, const Step *step, const Operand *inputs, int count)
{
    if (!step || !step_is_repeated(step) || count > LAZY_INPUTS || evaluation->halted)
        return NULL;
    Lazy lazy = {SINGLE_EXTENT, evaluation, step, .input_count = count, .cost = 1};
    for (int i = 0; i < count; i++) {
        extent_include(&lazy.extent, &inputs[i]);
        lazy.inputs[i] = inputs[i];
        lazy.cost += inputs[i].kind == OPERAND_LAZY ? inputs[i].lazy->cost : 0;
    }
    /* Arrays of different sizes end in #N/A. */
    for (int i = 0; i < count; i++) {
        int rows = operand_rows(&inputs[i]), columns = operand_columns(&inputs[i]);
        if ((rows > 1 && rows != lazy.extent.rows) ||
            (columns > 1 && columns != lazy.extent.columns))
            return NULL;
    }
    if (lazy.extent.stored < MEMO_LEAST_CELLS || lazy.cost > HIGHEST_COST ||
        (double)lazy.extent.stored * lazy.extent.columns > MAX_ARRAY_CELLS)
        return NULL;
    return memcpy(arena_alloc(evaluation->arena, sizeof lazy), &lazy, sizeof lazy);
}

Operand lazy_to_array(const Lazy *lazy)
{
    Evaluation *evaluation = lazy->evaluation;
    Array *array = evaluation->halted ? NULL : evaluation_array(evaluation, lazy->extent);
    if (!array)
        return operand_array(NULL);
    bool is_sparse = lazy->unusual && lazy->unusual->rows.count < lazy->extent.stored / 2;
    Operand operand = operand_lazy(lazy);
    Places rows = is_sparse ? lazy_unusual_rows(&operand) : (Places){NULL, lazy->extent.stored};
    for (size_t i = 0; is_sparse && i < (size_t)array->stored * (size_t)array->columns; i++)
        array->values[i] = lazy->usual;
    for (int i = 0; i < rows.count; i++) {
        int row = is_sparse ? rows.places[i] : i;
        for (int column = 0; column < array->columns; column++)
            *array_at(array, row, column) = lazy->element(lazy, row, column);
    }
    return operand_array(array);
}

Operand evaluation_lazy_values(Evaluation *evaluation, Operand operand)
{
    return operand.kind == OPERAND_LAZY ? operand : evaluation_values(evaluation, operand);
}

/* Facts */

#define NO_FACTS ((Facts){.smallest = INFINITY})
#define ANY_FACTS ((Facts){true, true, true, true, true, 0, INFINITY})

Facts facts_merge(Facts a, Facts b)
{
    return (Facts){.has_text = a.has_text || b.has_text,
                   .has_error = a.has_error || b.has_error,
                   .has_boolean = a.has_boolean || b.has_boolean,
                   .has_empty = a.has_empty || b.has_empty,
                   .has_fraction = a.has_fraction || b.has_fraction,
                   .smallest = MIN(a.smallest, b.smallest),
                   .largest = MAX(a.largest, b.largest)};
}

static void add_fact(Facts *facts, Value value)
{
    facts->has_text |= value.kind == VALUE_TEXT;
    facts->has_error |= value.kind == VALUE_ERROR;
    facts->has_boolean |= value.kind == VALUE_BOOLEAN;
    facts->has_empty |= value.kind == VALUE_EMPTY;
    if (value.kind == VALUE_TEXT || value.kind == VALUE_ERROR)
        return;
    double size = value.kind == VALUE_NUMBER ? fabs(value.number) : value_is_true(value);
    facts->has_fraction |= size != floor(size);
    facts->smallest = MIN(facts->smallest, size);
    facts->largest = MAX(facts->largest, size);
}

typedef struct {
    Facts facts;
    int rows; /* What holds for these holds for fewer. */
} KeptFacts;

static Facts facts_up_to(KeptFacts *kept, const Operand *operand)
{
    for (int end = operand_distinct_rows(operand); kept->rows < end; kept->rows++)
        for (int column = 0; column < operand_columns(operand); column++)
            add_fact(&kept->facts, operand_at(operand, kept->rows, column));
    return kept->facts;
}

Facts operand_facts(Evaluation *evaluation, const Operand *operand)
{
    if (operand->kind == OPERAND_LAZY)
        return operand->lazy->facts;
    Call call = call_without_function(evaluation);
    Memo *memo = memo_of_grid(&call, MEMO_FACTS, operand, 0);
    if (!memo)
        return facts_up_to(&(KeptFacts){NO_FACTS}, operand);
    if (memo->uses == 1)
        return ANY_FACTS;
    if (!memo->data) {
        memo->data = g_memdup2(&(KeptFacts){NO_FACTS}, sizeof(KeptFacts));
        memo->destroy = g_free;
    }
    return facts_up_to(memo->data, operand);
}

/* Rows */

bool operand_usual(const Operand *operand, Value *usual, const RowSet **unusual)
{
    bool is_lazy = operand->kind == OPERAND_LAZY;
    *unusual = is_lazy ? operand->lazy->unusual : NULL;
    *usual = is_lazy ? operand->lazy->usual : operand_at(operand, 0, 0);
    return *unusual || operand_size(operand) == 1;
}

const RowSet *rows_unite(Evaluation *evaluation, const RowSet *a, const RowSet *b)
{
    if (!a || !b)
        return a ? a : b;
    RowSet *both = ARENA_NEW(evaluation->arena, RowSet, 1);
    *both = (RowSet){.rows.count = a->rows.count + b->rows.count, .parts = {a, b}};
    return both;
}

static int *append_rows(int *out, const RowSet *set)
{
    if (set->parts[0])
        return append_rows(append_rows(out, set->parts[0]), set->parts[1]);
    memcpy(out, set->rows.places, (size_t)set->rows.count * sizeof(int));
    return out + set->rows.count;
}

Places lazy_unusual_rows(const Operand *operand)
{
    const Lazy *lazy = operand->lazy;
    const RowSet *set = lazy->unusual;
    if (!set->parts[0] && !set->sorting)
        return set->rows;
    Arena *arena = lazy->evaluation->arena;
    int *rows = arena_alloc(arena, (size_t)set->rows.count * sizeof(int) + 1);
    append_rows(rows, set);
    return places_in_order(arena, (Places){rows, set->rows.count}, lazy->extent.stored);
}

Operand lazy_unusual_values(const Operand *operand)
{
    Places rows = lazy_unusual_rows(operand);
    Call call = call_without_function(operand->lazy->evaluation);
    return rows.count ? call_pick(&call, operand, false, rows.places, rows.count)
                      : operand_array(call_new_array(&call, 1, 1));
}
