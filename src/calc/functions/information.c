/* What values, cells and sheets are. */
#include "calc/entry.h"
#include "calc/evaluate.h"

#include <math.h>

#define KIND(kind) (1 << (kind))

static Value fn_is_kind(Call *call)
{
    Value value = call_value(call, 0);
    if (value_is_picture(value))
        return value_boolean(false);
    return value_boolean(call->function->variant & KIND(value.kind));
}

static Value fn_is_na(Call *call)
{
    Value value = call_value(call, 0);
    return value_boolean(value.kind == VALUE_ERROR && !value.picture &&
                         (value.error == ERR_NA) == call->function->variant);
}

static Value fn_is_odd(Call *call)
{
    return value_boolean((fmod(call_number(call, 0), 2) != 0) == call->function->variant);
}

static Value fn_isref(Call *call)
{
    return value_boolean(operand_is_reference(call_operand(call, 0)));
}

static Value fn_na(Call *call G_GNUC_UNUSED)
{
    return value_error(ERR_NA);
}

static Value fn_error_type(Call *call)
{
    Value value = call_value(call, 0);
    return value.kind == VALUE_ERROR && !value.picture ? value_number(value.error)
                                                       : value_error(ERR_NA);
}

static Value number_or_zero(Value value)
{
    if (value.kind == VALUE_NUMBER || value.kind == VALUE_ERROR)
        return value;
    return value_number(value.kind == VALUE_BOOLEAN && value.boolean);
}

static Value text_or_nothing(Value value)
{
    return value.kind == VALUE_TEXT || value.kind == VALUE_ERROR ? value : value_text("");
}

/* N and T take the first cell of a range, but every value of an array. */
static Operand fn_keep_kind(Call *call)
{
    Value (*keep)(Value) = call->function->variant == VALUE_TEXT ? text_or_nothing : number_or_zero;
    const Operand *operand = call_operand(call, 0);
    if (operand->kind != OPERAND_ARRAY)
        return operand_value(keep(evaluation_first(call->evaluation, *operand)));
    const Array *given = operand->array;
    Array *array =
        evaluation_array(call->evaluation, (Extent){given->rows, given->columns, given->stored});
    for (size_t i = 0; array && i < (size_t)given->stored * (size_t)given->columns; i++)
        array->values[i] = keep(given->values[i]);
    return operand_array(array);
}

static Value fn_type(Call *call)
{
    static const int codes[] = {[VALUE_EMPTY] = 1,
                                [VALUE_NUMBER] = 1,
                                [VALUE_TEXT] = 2,
                                [VALUE_BOOLEAN] = 4,
                                [VALUE_ERROR] = 16};
    if (call_operand(call, 0)->kind == OPERAND_LAMBDA)
        return value_number(128);
    Operand operand = evaluation_values(call->evaluation, *call_operand(call, 0));
    return value_number(operand_is_scalar(&operand) ? codes[operand.value.kind] : 64);
}

static Value not_a_reference(const Operand *operand, CellError otherwise)
{
    return value_error(operand_failure(operand) ? operand_failure(operand) : otherwise);
}

/* The cell that holds the formula which fills this one. */
static Address anchor_of(Call *call, Sheet *sheet, Address at)
{
    SheetState *state = engine_state(call->evaluation->engine, sheet);
    return state && engine_open(call->evaluation->engine, state) ? engine_anchor(state, at) : at;
}

static Value has_formula(Call *call, Sheet *sheet, Address at)
{
    Address anchor = anchor_of(call, sheet, at);
    const Formula *formula = sheet_formula_at(sheet, anchor);
    bool spilled = formula && formula->kind == FORMULA_DYNAMIC &&
                   (anchor.row != at.row || anchor.column != at.column);
    return value_boolean(formula && !spilled);
}

static Value formula_text(Call *call, Sheet *sheet, Address at)
{
    if (!has_formula(call, sheet, at).boolean)
        return value_error(ERR_NA);
    at = anchor_of(call, sheet, at);
    FormulaKind kind = sheet_formula_at(sheet, at)->kind;
    g_autofree char *text = calc_typed_formula(sheet, at);
    return call_take_text(
        call, g_strdup_printf(kind == FORMULA_ARRAY || kind == FORMULA_DATA_TABLE ? "{=%s}" : "=%s",
                              text));
}

static Operand for_each_cell(Call *call, Value (*describe)(Call *, Sheet *, Address))
{
    const Operand *operand = call_operand(call, 0);
    if (operand->kind != OPERAND_AREA)
        return operand_value(not_a_reference(operand, ERR_VALUE));
    Area area = operand->area;
    if (operand_size(operand) == 1 || !call->evaluation->arrays)
        return operand_value(describe(call, area.sheet, range_corner(area.range)));
    anchor_of(call, area.sheet, range_corner(area.range));
    Extent extent = SINGLE_EXTENT;
    extent_include(&extent, operand);
    Array *array = evaluation_array(call->evaluation, extent);
    for (int row = 0; array && row < extent.stored; row++) {
        for (int column = 0; column < extent.columns; column++)
            *array_at(array, row, column) = describe(
                call, area.sheet, (Address){area.range.top + row, area.range.left + column});
    }
    return operand_array(array);
}

static Operand fn_isformula(Call *call)
{
    return for_each_cell(call, has_formula);
}

static Operand fn_formulatext(Call *call)
{
    return for_each_cell(call, formula_text);
}

static Value fn_sheet(Call *call)
{
    const Operand *operand = call_operand(call, 0);
    const Sheet *sheet = call_given(call, 0) ? NULL : call->sheet;
    if (operand_is_reference(operand))
        sheet = operand_areas(operand)->sheet;
    else if (operand->kind == OPERAND_VALUE && operand->value.kind != VALUE_ERROR)
        sheet = book_find_sheet(call->sheet->book, call_to_text(call, operand->value).text);
    return sheet ? value_number(sheet_index(sheet) + 1) : not_a_reference(operand, ERR_NA);
}

static Value fn_sheets(Call *call)
{
    const Operand *operand = call_operand(call, 0);
    if (!call_given(call, 0))
        return value_number(book_sheet_count(call->sheet->book));
    if (!operand_is_reference(operand))
        return not_a_reference(operand, ERR_NA);
    const Area *areas = operand_areas(operand);
    return value_number(sheet_index(areas[operand->area_count - 1].sheet) -
                        sheet_index(areas->sheet) + 1);
}

static Value fn_needs_excel(Call *call)
{
    g_autofree char *why =
        g_strdup_printf("calls %s, which needs Excel or the web", call->function->name);
    return call_give_up(call, why);
}

#define OUTSIDE(name, prefix)                                                                      \
    {                                                                                              \
        name, "[argument:l]...", fn_needs_excel, .flags = (prefix)                                 \
    }

const Function information_functions[] = {
    {"ISBLANK", "value:e", fn_is_kind, .variant = KIND(VALUE_EMPTY),
     .examples = {{"ISBLANK(B1)", "TRUE"}, {"ISBLANK(\"\")", "FALSE"}}},
    {"ISNUMBER", "value:e", fn_is_kind, .variant = KIND(VALUE_NUMBER),
     .examples = {{"ISNUMBER({1,\"1\"})", "{TRUE,FALSE}"}}},
    {"ISTEXT", "value:e", fn_is_kind, .variant = KIND(VALUE_TEXT),
     .examples = {{"ISTEXT(\"\")", "TRUE"}}},
    {"ISNONTEXT", "value:e", fn_is_kind, .variant = ~KIND(VALUE_TEXT),
     .examples = {{"ISNONTEXT(B1)", "TRUE"}}},
    {"ISLOGICAL", "value:e", fn_is_kind, .variant = KIND(VALUE_BOOLEAN),
     .examples = {{"ISLOGICAL(1)", "FALSE"}}},
    {"ISERROR", "value:e", fn_is_kind, .variant = KIND(VALUE_ERROR),
     .examples = {{"ISERROR(NA())", "TRUE"}}},
    {"ISERR", "value:e", fn_is_na, .variant = false, .examples = {{"ISERR(NA())", "FALSE"}}},
    {"ISNA", "value:e", fn_is_na, .variant = true, .examples = {{"ISNA(NA())", "TRUE"}}},
    {"ISEVEN", "number:I", fn_is_odd, .variant = false, .examples = {{"ISEVEN(2.5)", "TRUE"}}},
    {"ISODD", "number:I", fn_is_odd, .variant = true, .examples = {{"ISODD(-3)", "TRUE"}}},
    {"ISREF", "value:p", fn_isref, .examples = {{"ISREF(B1)", "TRUE"}, {"ISREF(1)", "FALSE"}}},
    {"ISFORMULA", "reference:p!", .general = fn_isformula,
     .flags = FUNCTION_NEWER | FUNCTION_LAYOUT, .examples = {{"ISFORMULA(B1)", "FALSE"}}},
    {"FORMULATEXT", "reference:p!", .general = fn_formulatext,
     .flags = FUNCTION_NEWER | FUNCTION_LAYOUT, .examples = {{"FORMULATEXT(B1)", "#N/A"}}},
    {"NA", "", fn_na, .examples = {{"NA()", "#N/A"}}},
    {"ERROR.TYPE", "value:e", fn_error_type,
     .examples = {{"ERROR.TYPE(1/0)", "2"}, {"ERROR.TYPE(1)", "#N/A"}}},
    {"N", "value:p", .general = fn_keep_kind, .variant = VALUE_NUMBER,
     .examples = {{"N(TRUE)", "1"}, {"N({\"a\",2})", "{0,2}"}}},
    {"T", "value:p", .general = fn_keep_kind, .variant = VALUE_TEXT,
     .examples = {{"T(\"a\")&T(1)", "a"},
                  {"SUM(VLOOKUP(T(IF(1,{\"a\",\"b\"})),{\"a\",1;\"b\",2},2))", "3"}}},
    {"TYPE", "value:p", fn_type, .examples = {{"TYPE(\"a\")", "2"}, {"TYPE({1,2})", "64"}}},
    {"SHEET", "[value:p]", fn_sheet, .flags = FUNCTION_NEWER | FUNCTION_LAYOUT,
     .examples = {{"SHEET()", "1"}}},
    {"SHEETS", "[reference:p]", fn_sheets, .flags = FUNCTION_NEWER | FUNCTION_LAYOUT,
     .examples = {{"SHEETS()", "1"}}},
    {0},
};

/* Known, so that they can be written and are reported rather than taken for misspellings. */
const Function outside_functions[] = {
    OUTSIDE("CUBEKPIMEMBER", 0),
    OUTSIDE("CUBEMEMBER", 0),
    OUTSIDE("CUBEMEMBERPROPERTY", 0),
    OUTSIDE("CUBERANKEDMEMBER", 0),
    OUTSIDE("CUBESET", 0),
    OUTSIDE("CUBESETCOUNT", 0),
    OUTSIDE("CUBEVALUE", 0),
    OUTSIDE("DETECTLANGUAGE", FUNCTION_NEWER),
    OUTSIDE("FIELDVALUE", FUNCTION_NEWER),
    OUTSIDE("FORECAST.ETS", FUNCTION_NEWER),
    OUTSIDE("FORECAST.ETS.CONFINT", FUNCTION_NEWER),
    OUTSIDE("FORECAST.ETS.SEASONALITY", FUNCTION_NEWER),
    OUTSIDE("FORECAST.ETS.STAT", FUNCTION_NEWER),
    OUTSIDE("_FV", 0),
    OUTSIDE("IMAGE", FUNCTION_NEWER),
    OUTSIDE("INFO", 0),
    OUTSIDE("RTD", 0),
    OUTSIDE("STOCKHISTORY", FUNCTION_NEWER),
    OUTSIDE("TRANSLATE", FUNCTION_NEWER),
    OUTSIDE("WEBSERVICE", FUNCTION_NEWER),
    {0},
};
