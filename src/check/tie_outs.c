/* A workbook's own checks: formulas that choose between "OK" and "ERROR", and now show the second.
 */
#include "check/fault.h"

#include "formula/rewrite.h"
#include "infer/vocabulary.h"

#define LONGEST_VERDICT 24 /* Bytes. Longer texts are not looked up. */

static char *explain_failure(const Fault *fault)
{
    Address at = fault_address(fault);
    Value label = sheet_value(fault->sheet, (Address){at.row, 1});
    bool is_labelled = at.column > 1 && label.kind == VALUE_TEXT;
    g_autofree char *name =
        is_labelled ? fault_quote_value(fault->sheet, (Address){at.row, 1}) : NULL;
    g_autofree char *formula = fault_quote_formula(fault->sheet, at);
    return g_strdup_printf(
        "the workbook's own check %s%sfails: %s; mend the figures that it compares",
        name ? name : "", name ? " " : "", formula);
}

void check_tie_outs(Checker *checker, Sheet *sheet)
{
    EACH_FORMULA_CELL (cell, at, sheet, WHOLE_SHEET) {
        const Formula *formula = cell_formula(sheet, cell);
        if (cell->kind != VALUE_TEXT || cell->string->length > LONGEST_VERDICT ||
            !strstr(formula->text, "\"OK\"") ||
            !vocabulary_is(vocabulary_of("periods"), cell->string->text, "failed"))
            continue;
        fault_add_cell(checker, CODE_CHECK_FAILED, sheet, at, explain_failure,
                       (unsigned)formula_shape(formula->text));
    }
}
