/* Formulas outside any cell. */
#include "calc/evaluate.h"
#include "calc/memo.h"

struct Expression {
    Sheet *sheet;
    Address origin;
    char *text;
    Arena code, results;
    const Program *program;
    unsigned generation; /* The engine's, when it was compiled. */
    bool fixed;
};

static void compile_expression(Engine *engine, Expression *expression)
{
    arena_clear(&expression->code);
    expression->program = program_compile(engine, &expression->code, expression->sheet,
                                          expression->origin, expression->text);
    expression->generation = engine->generation;
    expression->fixed = !(expression->program->traits & (TRAIT_RELATIVE | FUNCTION_PLACED));
}

Expression *expression_new(Sheet *sheet, Address origin, const char *text, GError **error)
{
    Engine *engine = engine_of(sheet->book);
    char *file_form = entry_file_form(sheet, origin, text, ENTRY_LENIENT, error);
    if (!file_form)
        return NULL;
    Expression *expression = g_new0(Expression, 1);
    *expression = (Expression){sheet, origin, file_form};
    engine_follow_structure(engine);
    compile_expression(engine, expression);
    return expression;
}

void expression_free(Expression *expression)
{
    if (!expression)
        return;
    arena_clear(&expression->code);
    arena_clear(&expression->results);
    g_free(expression->text);
    g_free(expression);
}

bool expression_is_fixed(const Expression *expression)
{
    return expression->fixed;
}

static Outcome outcome_of(Evaluation *evaluation, Operand result)
{
    if (result.kind == OPERAND_AREA && evaluation_settle(evaluation, &result.area))
        return (Outcome){result.area.sheet, result.area.range};
    result = result.kind == OPERAND_LAMBDA ? operand_error(ERR_CALC)
                                           : evaluation_grid(evaluation, result);
    int rows = operand_rows(&result), columns = operand_columns(&result);
    Array *array = evaluation_array(evaluation, (Extent){rows, columns, rows});
    for (size_t i = 0; array && i < operand_size(&result); i++)
        array->values[i] = operand_item(&result, i);
    /* Its texts may be a memo's, which the next formula can drop. */
    if (array && evaluation->engine->is_lending)
        array = operand_copy(evaluation->arena, operand_array(array), &evaluation->bytes).array;
    return (Outcome){.rows = rows, .columns = columns, .values = array ? array->values : NULL};
}

bool expression_evaluate(Expression *expression, Address at, Outcome *out, GError **error)
{
    Engine *engine = engine_of(expression->sheet->book);
    if (!engine_sync(engine, error))
        return false;
    if (expression->generation != engine->generation)
        compile_expression(engine, expression);
    memo_trim(engine);
    arena_reset(&expression->results);
    Evaluation evaluation;
    evaluation_start(&evaluation, engine, engine_state(engine, expression->sheet), at, true);
    evaluation.arena = &expression->results;
    evaluation.outermost = true;
    *out = outcome_of(&evaluation, evaluate(&evaluation, expression->program->root));
    engine->is_lending = false;
    if (!engine_report(engine, error))
        return false;
    return !evaluation.message ||
           fail(error, evaluation.problem == PROBLEM_LIMIT ? FAIL_LIMIT : FAIL_INPUT,
                "the formula %s", evaluation.message);
}

bool expression_value(Expression *expression, Address at, Value *out, GError **error)
{
    Outcome outcome;
    if (!expression_evaluate(expression, at, &outcome, error))
        return false;
    *out =
        outcome.sheet ? sheet_value(outcome.sheet, range_corner(outcome.range)) : outcome.values[0];
    return true;
}

Value calc_figure(Sheet *sheet, Address at, const char *text)
{
    g_autoptr(Expression) expression = expression_new(sheet, at, text, NULL);
    Value value;
    bool is_known = expression && expression_value(expression, at, &value, NULL);
    return is_known && (value.kind == VALUE_NUMBER || value.kind == VALUE_BOOLEAN) ? value
                                                                                   : value_empty();
}
