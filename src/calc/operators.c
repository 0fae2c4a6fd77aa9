/* The operators, and the coercions that they share with functions. */
#include "base/text.h"
#include "base/value/coerce.h"
#include "base/value/number.h"
#include "calc/criterion.h"
#include "calc/evaluate.h"
#include "calc/functions/numeric.h"
#include "calc/lazy.h"

#include <math.h>

/* "1.250", "12,5" and "3/4/2026" do; "17", "none" and "AB-17" do not. */
static bool reads_by_locale(const char *text)
{
    return !g_ascii_isalpha(*text) && strpbrk(text, "0123456789") &&
           text[strspn(text, "-0123456789")];
}

Value evaluation_to_number(Evaluation *evaluation, Value value)
{
    double number;
    switch (value.kind) {
    case VALUE_EMPTY:
        return value_number(0);
    case VALUE_BOOLEAN:
        return value_number(value.boolean);
    case VALUE_TEXT:
        evaluation->used_locale |= reads_by_locale(value.text);
        return coerce_text_to_number(value.text, value.length, evaluation->engine->book->date1904,
                                     &number)
                   ? value_number(number)
                   : value_error(ERR_VALUE);
    default:
        return value;
    }
}

Value evaluation_to_text(Evaluation *evaluation, Value value)
{
    if (value.kind == VALUE_EMPTY)
        return value_text("");
    evaluation->used_locale |= value.kind == VALUE_BOOLEAN ||
                               (value.kind == VALUE_NUMBER && value.number != trunc(value.number));
    if (value.kind == VALUE_BOOLEAN)
        return value_text(value.boolean ? "TRUE" : "FALSE");
    if (value.kind != VALUE_NUMBER)
        return value;
    char *text = arena_alloc(evaluation->arena, NUMBER_TEXT_SIZE);
    return value_text_sized(text, (size_t)(coerce_number_to_text(text, value.number) - text));
}

double snap_to_zero(double sum, double last_term)
{
    return fabs(sum) < fabs(last_term) * 0x1p-50 ? 0 : sum;
}

static Value checked(double number)
{
    if (!isfinite(number))
        return value_error(ERR_NUM);
    return value_number(isnormal(number) ? number : 0);
}

static Value arithmetic(const Step *step, double a, double b)
{
    switch (step->symbol) {
    case '+':
        return checked(step->is_last ? snap_to_zero(a + b, b) : a + b);
    case '-':
        return checked(step->is_last ? snap_to_zero(a - b, b) : a - b);
    case '*':
        return checked(a * b);
    case '/':
        return b == 0 ? value_error(ERR_DIV0) : checked(a / b);
    default:
        return number_power(a, b);
    }
}

static Value join(Evaluation *evaluation, Value a, Value b)
{
    a = evaluation_to_text(evaluation, a);
    b = evaluation_to_text(evaluation, b);
    size_t length = (size_t)a.length + b.length;
    if (!evaluation_claim(evaluation, 1, length))
        return value_error(ERR_VALUE);
    char *text = arena_alloc(evaluation->arena, length + 1);
    memcpy(text, a.text, a.length);
    memcpy(text + a.length, b.text, (size_t)b.length + 1);
    if (length > MAX_CELL_TEXT && text_utf16_length(text, length) > MAX_CELL_TEXT)
        return value_error(ERR_VALUE);
    return value_text_sized(text, length);
}

static Value compare(char symbol, Value a, Value b)
{
    static const char symbols[] = {'=', SYMBOL_UNEQUAL, '<', SYMBOL_AT_MOST, '>', SYMBOL_AT_LEAST};
    Relation relation = RELATION_EQUAL;
    while (symbols[relation] != symbol)
        relation++;
    if (a.kind == VALUE_TEXT && b.kind == VALUE_TEXT && relation <= RELATION_UNEQUAL)
        return value_boolean(text_equal_nocase(a.text, b.text) == (relation == RELATION_EQUAL));
    return value_boolean(relation_holds(relation, coerce_compare(a, b)));
}

Value operator_apply(Evaluation *evaluation, const Step *step, Value a, Value b)
{
    char symbol = step->symbol;
    bool numeric =
        symbol == '+' || symbol == '-' || symbol == '*' || symbol == '/' || symbol == '^';
    if (numeric && a.kind != VALUE_NUMBER)
        a = evaluation_to_number(evaluation, a);
    if (numeric && b.kind != VALUE_NUMBER)
        b = evaluation_to_number(evaluation, b);
    /* Pictures can be compared, as in B2="". */
    bool compares = !numeric && symbol != '&';
    if (a.kind == VALUE_ERROR && !(compares && a.picture))
        return value_error(a.error);
    if (b.kind == VALUE_ERROR && !(compares && b.picture))
        return value_error(b.error);
    if (numeric)
        return arithmetic(step, a.number, b.number);
    return symbol == '&' ? join(evaluation, a, b) : compare(symbol, a, b);
}

static Value operator_element(const Lazy *lazy, int row, int column)
{
    return operator_apply(lazy->evaluation, lazy->step,
                          operand_spread(&lazy->inputs[0], row, column),
                          operand_spread(&lazy->inputs[1], row, column));
}

static Operand operate_on_grids(Evaluation *evaluation, const Step *step, const Operand *a,
                                const Operand *b)
{
    Extent extent = SINGLE_EXTENT;
    extent_include(&extent, a);
    extent_include(&extent, b);
    Array *array = evaluation->halted ? NULL : evaluation_array(evaluation, extent);
    for (int row = 0; array && row < extent.stored; row++) {
        for (int column = 0; column < extent.columns; column++) {
            Value left = operand_spread(a, row, column);
            *array_at(array, row, column) =
                step->kind == STEP_PREFIX
                    ? left
                    : operator_apply(evaluation, step, left, operand_spread(b, row, column));
        }
    }
    return operand_array(array);
}

Operand evaluate_operator(Evaluation *evaluation, const Step *step)
{
    Operand a = evaluation_lazy_values(evaluation, evaluate(evaluation, step->children[0]));
    /* A plus sign only makes values of a reference. */
    if (step->kind == STEP_PREFIX)
        return a.kind == OPERAND_AREA ? operate_on_grids(evaluation, step, &a, &a) : a;
    Operand b = evaluation_lazy_values(evaluation, evaluate(evaluation, step->children[1]));
    if (operand_is_scalar(&a) && operand_is_scalar(&b))
        return operand_value(operator_apply(evaluation, step, a.value, b.value));
    Lazy *lazy = lazy_new(evaluation, step, (Operand[]){a, b}, 2);
    if (!lazy)
        return operate_on_grids(evaluation, step, &a, &b);
    lazy->element = operator_element;
    lazy_analyse_operator(lazy);
    return operand_lazy(lazy);
}

static Operand operand_of_areas(const Area *areas, int count)
{
    return count == 1 ? operand_area(areas->sheet, areas->range)
                      : (Operand){.kind = OPERAND_AREAS, .area_count = count, .areas = areas};
}

static Operand unite(Evaluation *evaluation, const Operand *a, const Operand *b)
{
    int count = a->area_count + b->area_count;
    if (!evaluation_claim(evaluation, count, sizeof(Area)))
        return operand_error(ERR_NUM);
    Area *areas = arena_alloc(evaluation->arena, count * sizeof(Area));
    memcpy(areas, operand_areas(a), a->area_count * sizeof(Area));
    memcpy(areas + a->area_count, operand_areas(b), b->area_count * sizeof(Area));
    return operand_of_areas(areas, count);
}

static Operand span(const Operand *both)
{
    Area whole = both->areas[0];
    for (int i = 1; i < both->area_count; i++) {
        if (both->areas[i].sheet != whole.sheet)
            return operand_error(ERR_VALUE);
        whole.range = range_union(whole.range, both->areas[i].range);
    }
    return operand_area(whole.sheet, whole.range);
}

static Operand intersect(Evaluation *evaluation, const Operand *a, const Operand *b)
{
    if (!evaluation_claim(evaluation, (double)a->area_count * b->area_count, sizeof(Area)))
        return operand_error(ERR_NUM);
    Area *areas = arena_alloc(evaluation->arena, sizeof(Area) * a->area_count * b->area_count);
    int count = 0;
    for (int i = 0; i < a->area_count; i++) {
        for (int k = 0; k < b->area_count; k++) {
            Area first = operand_areas(a)[i], second = operand_areas(b)[k];
            if (first.sheet != second.sheet)
                return operand_error(ERR_VALUE);
            if (range_overlaps(first.range, second.range))
                areas[count++] = (Area){first.sheet, range_intersection(first.range, second.range)};
        }
    }
    return count ? operand_of_areas(areas, count) : operand_error(ERR_NULL);
}

static Operand combine(Evaluation *evaluation, char symbol, const Operand *a, const Operand *b)
{
    if (operand_failure(a) || operand_failure(b))
        return operand_failure(a) ? *a : *b;
    if (!operand_is_reference(a) || !operand_is_reference(b))
        return operand_error(ERR_VALUE);
    if (symbol == ' ')
        return intersect(evaluation, a, b);
    Operand both = unite(evaluation, a, b);
    return symbol == ':' && both.kind == OPERAND_AREAS ? span(&both) : both;
}

Operand evaluate_combination(Evaluation *evaluation, const Step *step)
{
    Operand result = evaluate(evaluation, step->children[0]);
    for (int i = 1; i < step->count; i++) {
        Operand next = evaluate(evaluation, step->children[i]);
        result = combine(evaluation, step->symbol, &result, &next);
    }
    return result;
}
