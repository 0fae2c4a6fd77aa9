/* Lua expressions over a record, whose fields are their variables. */
#pragma once

#include "template/mapping/cell_rule.h"

typedef struct Formulas Formulas;
void formulas_free(Formulas *formulas);

typedef struct {
    int reference; /* In Lua's registry. */
    bool *reads;   /* By field: it has read it. */
    int gaps;      /* Records on which it failed for want of a value, and so gave nothing. */
} RecordExpression;

bool record_expression_init(RecordExpression *expression, RuleScope *scope, const char *text,
                            GError **error);
void record_expression_clear(RecordExpression *expression);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RecordExpression, record_expression_clear)

bool record_expression_value(RecordExpression *expression, RuleScope *scope, int row, Value *out,
                             GError **error);

/* The error value, such as #N/A, that the last evaluation read from a field; or ERR_NONE. */
CellError record_expression_error(const RuleScope *scope);
