#include "check/audit/audit.h"

static void audit_formula(Checker *checker, Sheet *sheet, Address at)
{
    g_auto(Arena) arena = {0};
    g_autofree char *text = sheet_formula_text(sheet, at);
    AuditedFormula formula = {.checker = checker,
                              .sheet = sheet,
                              .at = at,
                              .cells = range_of(at),
                              .text = text,
                              .root = formula_parse(text, &arena, NULL)};
    if (!formula.root)
        return;
    formula.cells.right += line_filled_length(sheet, at, AXIS_ROWS) - 1;
    formula.cells.bottom += line_filled_length(sheet, at, AXIS_COLUMNS) - 1;
    audit_constants(&formula);
    audit_signs(&formula);
    audit_units(&formula);
}

void check_audit(Checker *checker)
{
    EACH_SHEET (sheet, checker->book) {
        EACH_FORMULA_CELL (cell, at, sheet, WHOLE_SHEET)
            if (!line_continues_fill(sheet, at, AXIS_ROWS) &&
                !line_continues_fill(sheet, at, AXIS_COLUMNS))
                audit_formula(checker, sheet, at);
        audit_series(checker, sheet);
    }
    audit_reads(checker);
}
