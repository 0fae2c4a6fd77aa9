/* Recalculation. The engine's state is attached to the book, and follows its changes. */
#pragma once

#include "book/sheet.h"

/* Calculates the formulas that have no value, and those that changes since the last call affect. */
bool calc_update(Book *book, GError **error);
/* Calculates every formula afresh. */
bool calc_all(Book *book, GError **error);
/* Updates, then gives the file. Save with edit/save.h, which calls this. */
GBytes *calc_to_bytes(Book *book, const char *name, GError **error);

/* Whether a formula's cell has no value, or one that its file says is still to be calculated. */
static inline bool calc_is_due(const Sheet *sheet, const Cell *cell)
{
    return cell->kind == VALUE_EMPTY ||
           (sheet->book->values_are_stale && cell->mark == MARK_STORED);
}

/*
 * As sheet_scan, for the part of each row that lies in the range. Stored values are streamed; from
 * the first formula that lacks one, the sheet is loaded and calculated.
 */
bool calc_scan(Sheet *sheet, Range range, RowVisitor visit, void *data, GError **error);

/* The cell's current value. Loads the sheet, and calculates what that takes. */
bool calc_get(Sheet *sheet, Address at, Value *out, GError **error);

/*
 * Sets a formula as typed in Excel, with or without "=", in the range's top left cell, and fills it
 * over the rest with relative references. One that does not parse is refused with a caret.
 */
bool calc_set_formula(Sheet *sheet, Range range, const char *typed, GError **error);

/* {=...} is an array formula of the old kind, over the whole range that it is set in. */
static inline bool formula_is_braced(const char *typed)
{
    return typed[0] == '{' && typed[1] == '=' && g_str_has_suffix(typed, "}");
}

/* Refuses, as Excel does, a cell within an array formula of fixed size. Load the sheet first. */
bool calc_check_writable(Sheet *sheet, Address at, GError **error);

typedef enum {
    PROBLEM_CIRCULAR,
    PROBLEM_SYNTAX,
    PROBLEM_UNKNOWN_FUNCTION,
    PROBLEM_NOT_CALCULABLE, /* A macro function, a web call. */
    PROBLEM_LIMIT,
} ProblemKind;

typedef struct {
    ProblemKind kind;
    Sheet *sheet;
    Address at;
    const char *message;
} CalcProblem;

/* A GArray of CalcProblem for the formulas calculated so far, borrowed until the next update. */
const GArray *calc_problems(Book *book);

/* A formula outside any cell: a validation's, a conditional format's, a chart's, an expectation. */
typedef struct Expression Expression;

/* `text` is typed or in the file's form. Its relative references are as seen from `origin`. */
Expression *expression_new(Sheet *sheet, Address origin, const char *text, GError **error);
void expression_free(Expression *expression);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Expression, expression_free)

/* Whether the result is the same at every cell, so that one evaluation serves them all. */
bool expression_is_fixed(const Expression *expression);

/* Valid until the expression is next evaluated. */
typedef struct {
    Sheet *sheet; /* When the result is a reference to one range: its loaded, calculated sheet. */
    Range range;
    int rows, columns;   /* Otherwise: */
    const Value *values; /* row by row, one for a scalar. */
} Outcome;

/* As if in the cell `at`, with arrays allowed. Fails, saying why, when it is not calculable. */
bool expression_evaluate(Expression *expression, Address at, Outcome *out, GError **error);
/* The top left value of that. */
bool expression_value(Expression *expression, Address at, Value *out, GError **error);

/* The number or boolean that a formula gives, asked once; anything else is empty. */
Value calc_figure(Sheet *sheet, Address at, const char *text);
