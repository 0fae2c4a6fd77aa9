/* The strict review of a model. It reports what people also do on purpose, so it is asked for. */
#pragma once

#include "base/text.h"
#include "check/fault.h"
#include "formula/parse.h"
#include "infer/line.h"

/* A formula, in the first of the cells that it is filled into. */
typedef struct {
    Checker *checker;
    Sheet *sheet;
    Address at;
    Range cells;
    const char *text; /* As it reads in `at`. */
    const Node *root;
} AuditedFormula;

/* The whole of the checker's book, which is loaded and calculated. */
void check_audit(Checker *checker);

/* The rest is for this folder. */

void audit_constants(const AuditedFormula *formula);
void audit_signs(const AuditedFormula *formula);
void audit_units(const AuditedFormula *formula);
/* Typed figures that differ from those beside them in sign or size. */
void audit_series(Checker *checker, Sheet *sheet);
/* Figures that formulas read though nobody sees them, and inputs that nothing reads. */
void audit_reads(Checker *checker);

static inline bool cell_is_typed_number(const Sheet *sheet, const Cell *cell)
{
    return cell && cell->kind == VALUE_NUMBER && !cell_formula(sheet, cell);
}
