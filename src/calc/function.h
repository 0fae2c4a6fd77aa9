/*
 * Spreadsheet functions. Each has one table entry beside its code:
 *
 *     static Value fn_sqrt(Call *call)
 *     {
 *         return value_number(sqrt(call_number(call, 0)));
 *     }
 *
 *     const Function math_functions[] = {
 *         {"SQRT", "number:n", fn_sqrt, .examples = {{"SQRT(9)", "3"}, {"SQRT(-1)", "#NUM!"}}},
 *         {0},
 *     };
 *
 * A signature lists NAME:KIND, separated by spaces. "[digits:n]" is optional, and reads as empty
 * (0, "" or FALSE) when left out. "[base:n=10]" is 10 when absent, but 0 when empty as in LOG(8,);
 * "[rows:n~1]" is 1 in both cases. The parameters that end in "..." repeat as a group:
 * "number:r...", "[value:r]...".
 *
 * The engine coerces these kinds, returns the first error among them, and calls the function once
 * for each element when it is given arrays:
 *     n  a number             i  a number, truncated       t  text       b  a boolean
 *     N  I  as n and i, but booleans and ranges of several cells are #VALUE!, and an empty required
 *           argument is #N/A, as in the former Analysis ToolPak (EDATE, PRICE, DEC2BIN)
 *     v  any single value     e  the same, errors too
 * These come as they are, for the functions below and in calc/operand.h to read:
 *     r  a reference, an array or a value (SUM)
 *     a  the same, evaluated as an array even in a formula that is not one (SUMPRODUCT, MMULT)
 *     g  as a, but one grid: a union is #VALUE!, and an argument that is an error is returned
 *     R  a reference; given an array of references, the function is called for each (SUMIF)
 *     p  as R, but its cells are not readable until call_settle (ROW)
 *     P  as p, evaluated as an array (INDEX)
 *     l  not evaluated until call_evaluate (IF)
 * A kind marked "^" (array:g^) may also be given a lazy array: see calc/lazy.h.
 * Excel refuses a formula that gives a calculated value for kind R, or a kind marked "!" (ref:r!).
 *
 * A result that is not finite becomes #NUM!, and text past Excel's limit #VALUE!.
 */
#pragma once

#include "base/arena.h"
#include "calc/operand.h"

typedef struct Call Call;

enum {
    FUNCTION_NEWER = 1 << 0,      /* Files spell it with _xlfn. */
    FUNCTION_WORKSHEET = 1 << 1,  /* Files spell it with _xlfn._xlws. */
    FUNCTION_VOLATILE = 1 << 2,   /* The clock or chance: each call may differ. */
    FUNCTION_ARRAY = 1 << 3,      /* It may give an array though its arguments are single values. */
    FUNCTION_REFERENCE = 1 << 4,  /* It may give a reference. */
    FUNCTION_OFFSETS = 1 << 5,    /* It reads cells near those that its arguments name. */
    FUNCTION_ANYWHERE = 1 << 6,   /* It may read any cell. */
    FUNCTION_LAYOUT = 1 << 7,     /* It sees sheets, hidden rows or formulas, not only values. */
    FUNCTION_PLACED = 1 << 8,     /* Without arguments, it looks at the calling cell. */
    FUNCTION_SUBTOTAL = 1 << 9,   /* Subtotals leave out the cells that call it. */
    FUNCTION_RESIZES = 1 << 10,   /* It reads its third argument in the size of its first. */
    FUNCTION_TESTS_ALL = 1 << 11, /* It tests other arguments of kind l than its first. */
    FUNCTION_REMEMBERED = 1 << 12, /* It sums up ranges in a number that is worth keeping. */
    FUNCTION_LOCAL = 1 << 13,      /* It reads or writes text by the rules of the user's country. */
};

/* Where it cuts off a fraction, Excel forgives a number that falls short by this: 2.9999999 is 3.
 */
#define NEARLY_WHOLE 0x1p-22

/* Calculated in an empty workbook, and compared by tests. Numbers match to 9 digits. */
typedef struct {
    const char *formula;
    const char *result; /* 3, TRUE, #N/A, text without quotes, or an array: {1,2;a,b}. */
} Example;

typedef struct {
    const char *name;
    const char *signature;
    Value (*scalar)(Call *call);
    Operand (*general)(Call *call); /* In place of `scalar`, to give arrays or references. */
    unsigned flags;
    /* For entries that share their code. */
    int variant;
    double (*math)(double);
    Example examples[3];
} Function;

typedef struct {
    const char *title;
    const Function *functions; /* Ends with {0}. */
} Family;

/* Ends with {0}. The list is in calc/families.c. */
const Family *function_families(void);
/* In either case, with or without the file's prefixes. NULL when there is none. */
const Function *function_find(const char *name);
/* "ROUND(number, [digits])" */
char *function_usage(const Function *function);

struct Call {
    const Function *function;
    Operand *arguments; /* One for each parameter at least, the omitted ones too. */
    int count;          /* As written. */
    Arena *arena;       /* For results and scratch; emptied after each cell. */
    Sheet *sheet;       /* The calling cell. */
    Address at;
    bool date1904;

    struct Evaluation *evaluation; /* The engine's own, like the next two. */
    const struct Step *step;
    struct Line *line; /* An array's index, kept between the calls for one array of arguments. */
};

static inline const Operand *call_operand(const Call *call, int index)
{
    return &call->arguments[index];
}

static inline Value call_value(const Call *call, int index)
{
    return call->arguments[index].value;
}

static inline double call_number(const Call *call, int index)
{
    return call->arguments[index].value.number;
}

/* Truncated, and held within ±2e9. */
static inline int call_int(const Call *call, int index)
{
    return (int)CLAMP(call_number(call, index), -2e9, 2e9);
}

static inline const char *call_text(const Call *call, int index)
{
    return call->arguments[index].value.text;
}

static inline bool call_flag(const Call *call, int index)
{
    return call->arguments[index].value.boolean;
}

/* False for an argument that is absent or empty. */
static inline bool call_given(const Call *call, int index)
{
    return index < call->count && call->arguments[index].kind != OPERAND_OMITTED;
}

/* The engine's coercions: a value of that kind, or an error. */
Value call_to_number(Call *call, Value value);
Value call_to_text(Call *call, Value value);
Value call_to_boolean(Call *call, Value value);

/* Results. Text that is returned must be static, an argument's, a cell's, or in the arena. */

Value call_copy_text(Call *call, const char *text, size_t length);
Value call_take_text(Call *call, char *text); /* Copies and frees. */
/* Of empty values. NULL past MAX_ARRAY_CELLS, which is then reported for the cell. */
Array *call_new_array(Call *call, double rows, double columns);
/* A block of a grid, counted from 0. That of a reference is a reference. */
Operand call_slice(Call *call, const Operand *grid, int top, int left, int rows, int columns);
/* These rows of a readable grid, or these columns when `sideways`. */
Operand call_pick(Call *call, const Operand *grid, bool sideways, const int *indexes, int count);
/* Reports the cell as not calculable: it needs the web, a macro, a printer. `why` is copied. */
Value call_give_up(Call *call, const char *why);

/*
 * The numbers in the arguments `first` to `last`, as SUM finds them: a direct argument is coerced,
 * while references and arrays give only their numbers. Each returns the first error, or ERR_NONE.
 */

typedef struct {
    double *values; /* In the arena; the caller may reorder them. */
    size_t count;
} Numbers;

CellError call_numbers(Call *call, int first, int last, Numbers *out);
/* As AVERAGEA finds them: in references, text counts as 0 and booleans as 0 or 1. */
CellError call_numbers_a(Call *call, int first, int last, Numbers *out);

typedef struct {
    double sum, least, most; /* All 0 without numbers. */
    size_t numbers;          /* What COUNT gives, even when an error is returned. */
    size_t filled;           /* What COUNTA gives, likewise. */
} Totals;

/* Remembers ranges, so that repeated and running totals cost only their new rows. */
CellError call_totals(Call *call, int first, int last, Totals *out);
/* One argument's numbers in ascending order, remembered likewise. Do not change them. */
CellError call_sorted_numbers(Call *call, int index, Numbers *out);

/* For parameters of kind l. The result may be a reference that call_settle has not seen. */
Operand call_evaluate(Call *call, int index);
/* Makes a reference's cells readable. When false, return at once: the call will be made again. */
bool call_settle(Call *call, const Operand *operand);
/* Calls another function on operands that are readable. */
Operand call_function(Call *call, const Function *function, const Operand *arguments, int count);
