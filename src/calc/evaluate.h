/* Evaluating one program at one cell. Private to calc/. */
#pragma once

#include "calc/engine.h"

typedef struct Scope {
    const struct Scope *outer;
    Operand value;
} Scope;

struct Lambda {
    const Step *step;
    const Scope *scope;
};

struct Nested {
    int rows, columns;
    Operand items[];
};

typedef struct Evaluation {
    Engine *engine;
    SheetState *state;
    Address at;
    Arena *arena;
    const Scope *scope;
    bool array_formula; /* Otherwise a range gives the one cell in line with this one, */
    bool arrays;        /* unless a parameter asks for an array. */
    bool outermost;     /* No formula is waiting for this one. */
    int depth_limit;
    size_t bytes;

    bool halted;  /* The result will not be used, because of one of the next two. */
    bool stalled; /* Other cells must be calculated first. */
    bool gave_up;
    bool used_locale; /* It read or wrote text in a way that differs between countries. */
    bool used_place;  /* A range gave the one cell in line with this one. */
    ReadLog *reads;   /* NULL when nobody asks. */
    ProblemKind problem;
    const char *message; /* NULL without a problem; a static text, or `detail`. */
    char detail[200];
} Evaluation;

void evaluation_start(Evaluation *evaluation, Engine *engine, SheetState *state, Address at,
                      bool arrays);
/* The result of a whole formula: a value, an array, or a readable area. */
Operand evaluation_result(Evaluation *evaluation, const Program *program);
void evaluation_give_up(Evaluation *evaluation, ProblemKind kind, const char *message);
/* False, having given up, when the formula would hold too much. */
bool evaluation_claim(Evaluation *evaluation, double items, size_t item_size);

/* References in the result are not yet readable. */
Operand evaluate(Evaluation *evaluation, const Step *step);
/* Now and then, reports progress and halts if a stop was requested. */
void evaluation_count_step(Evaluation *evaluation);
Operand evaluate_call(Evaluation *evaluation, const Step *step);
Operand evaluate_operator(Evaluation *evaluation, const Step *step);
Operand evaluate_combination(Evaluation *evaluation, const Step *step);
Operand evaluate_data_table(Evaluation *evaluation, const Step *step);
/* #VALUE! unless `lambda` is one that takes so many arguments. */
Operand evaluation_apply(Evaluation *evaluation, const Operand *lambda, const Operand *arguments,
                         int count);
Operand evaluation_call(Evaluation *evaluation, const Signature *signature,
                        const Operand *arguments, int count);

/* Makes the cells readable. False when the evaluation has halted. */
bool evaluation_settle(Evaluation *evaluation, const Area *area);
/* As a value, an array or a readable area of several cells. */
Operand evaluation_grid(Evaluation *evaluation, Operand operand);
/* The same, where a single value is expected: outside arrays, a range gives one cell. */
Operand evaluation_values(Evaluation *evaluation, Operand operand);
/* The top left value. */
Value evaluation_first(Evaluation *evaluation, Operand operand);
/* The cell of a reference that is in line with `at`, or #VALUE!. */
Operand operand_intersect(Operand operand, Address at);

Operand evaluation_intersect(Evaluation *evaluation, Operand operand);

/* `log` may be NULL. A NULL area makes it partial. */
void read_log_add(ReadLog *log, const Area *area);
void read_log_add_all(ReadLog *log, const ReadLog *more);

/* For what serves functions, such as memos, where an operator needs it. */
static inline Call call_without_function(Evaluation *evaluation)
{
    return (Call){.arena = evaluation->arena, .evaluation = evaluation};
}

/* A value or an array, with its texts. Their size is added to `bytes`. */
Operand operand_copy(Arena *arena, Operand operand, size_t *bytes);

/* Frees what was allocated since a mark, apart from one result. */
typedef struct {
    Arena arena;
    size_t bytes;
} Mark;

Mark evaluation_mark(const Evaluation *evaluation);
Operand evaluation_keep(Evaluation *evaluation, Mark mark, Operand result);

/* The size of a result that is made element by element. */
typedef struct {
    int rows, columns, stored;
} Extent;

#define SINGLE_EXTENT ((Extent){1, 1, 1})

void extent_include(Extent *extent, const Operand *operand);
/* With its values unset. NULL past the limit. */
Array *evaluation_array(Evaluation *evaluation, Extent extent);

/* A single row or column repeats; anything else ends in #N/A. */
static inline Value operand_spread(const Operand *operand, int row, int column)
{
    if (operand_is_scalar(operand))
        return operand->value;
    int rows = operand_rows(operand), columns = operand_columns(operand);
    row = rows == 1 ? 0 : row;
    column = columns == 1 ? 0 : column;
    return row < rows && column < columns ? operand_at(operand, row, column) : value_error(ERR_NA);
}

Value operator_apply(Evaluation *evaluation, const Step *step, Value a, Value b);
Value evaluation_to_number(Evaluation *evaluation, Value value);
Value evaluation_to_text(Evaluation *evaluation, Value value);
/* What Excel makes of a sum whose last term nearly cancels the rest. */
double snap_to_zero(double sum, double last_term);
