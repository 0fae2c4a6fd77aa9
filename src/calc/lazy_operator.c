/* What can be known of an operator's array without calculating it. */
#include "calc/lazy.h"

#include <math.h>

#define SAFE_SIZE 1e300      /* No result up to this overflows. */
#define EXACT_WHOLES 1e13    /* Whole numbers below this differ in their first 15 digits. */
#define COMPARED_SLACK 3e-14 /* The operators compare 15 digits. */

static bool is_arithmetic(char symbol)
{
    return strchr("+-*/^", symbol) != NULL;
}

static bool is_all_numeric(Facts facts)
{
    return !facts.has_text && !facts.has_error;
}

static Facts result_facts(char symbol, Facts a, Facts b)
{
    if (symbol == '&')
        return (Facts){.has_text = true, .has_error = true};
    if (!is_arithmetic(symbol))
        return (Facts){.has_error = a.has_error || b.has_error, .has_boolean = true, .largest = 1};
    double largest = symbol == '*'   ? a.largest * b.largest
                     : symbol == '/' ? (b.smallest > 0 ? a.largest / b.smallest : INFINITY)
                     : symbol == '^' ? INFINITY
                                     : a.largest + b.largest;
    bool is_safe = is_all_numeric(a) && is_all_numeric(b) && largest <= SAFE_SIZE;
    return (Facts){
        .has_error = !is_safe, .has_fraction = true, .largest = is_safe ? largest : INFINITY};
}

/* A comparison of a column with one value */

static Places near_number(const Line *line, Places sorted, double number, int side)
{
    double slack = fabs(number) * COMPARED_SLACK;
    if (side >= 0)
        sorted = line_narrow(line, sorted,
                             &(Criterion){RELATION_AT_LEAST, value_number(number - slack)});
    if (side <= 0)
        sorted =
            line_narrow(line, sorted, &(Criterion){RELATION_AT_MOST, value_number(number + slack)});
    return sorted;
}

/* `side` is 1 for the values above the key, -1 for those below it, and 0 for the key itself. */
static bool find_rows(Evaluation *evaluation, const Operand *column, Facts facts, Value key,
                      int side, RowSet *found)
{
    /* An empty cell equals "", FALSE and 0, and any text or boolean is above all numbers. */
    bool is_number = key.kind == VALUE_NUMBER;
    bool takes_empty = is_number
                           ? side * key.number <= 0 && (side || key.number == 0)
                           : value_is_blank(key) || (key.kind == VALUE_BOOLEAN && !key.boolean);
    if (facts.has_error || key.kind == VALUE_ERROR || key.kind == VALUE_EMPTY ||
        (takes_empty && facts.has_empty) || (side && !is_number) ||
        (side > 0 && (facts.has_text || facts.has_boolean)))
        return false;
    Call call = call_without_function(evaluation);
    bool is_kept =
        column->kind == OPERAND_AREA || (column->kind == OPERAND_ARRAY && column->array->id);
    Line *line = is_kept ? line_of(&call, column, 1, operand_distinct_rows(column)) : NULL;
    if (!line)
        return false;
    if (!side && (!is_number || (!facts.has_fraction && facts.largest < EXACT_WHOLES &&
                                 key.number == floor(key.number)))) {
        found->rows = line_find(&call, line, key, false);
        return true;
    }
    if (!line_sort(line, &found->rows))
        return false;
    found->sorting = found->rows.places;
    found->rows = near_number(line, found->rows, key.number, side);
    return true;
}

static bool may_meet(Value value, Value key, int side)
{
    if (value.kind != VALUE_NUMBER || key.kind != VALUE_NUMBER)
        return value_same_key(value, key);
    double distance = value.number - key.number;
    return fabs(distance) <= 2 * fabs(key.number) * COMPARED_SLACK || side * distance > 0;
}

static void analyse_comparison(Lazy *lazy, const Facts *facts)
{
    char symbol = lazy->step->symbol;
    int own = operand_is_scalar(&lazy->inputs[0]);
    const Operand *column = &lazy->inputs[own], *key = &lazy->inputs[!own];
    int side = symbol == '>' || symbol == SYMBOL_AT_LEAST  ? 1
               : symbol == '<' || symbol == SYMBOL_AT_MOST ? -1
                                                           : 0;
    RowSet found = {0};
    if (!operand_is_scalar(key) || operand_columns(column) > 1 ||
        !find_rows(lazy->evaluation, column, facts[own], key->value, own ? -side : side, &found))
        return;
    /* The last distinct row stands for all below it, and so must not be among the unusual. */
    Value last = operand_at(column, lazy->extent.stored - 1, 0);
    if (lazy->extent.stored < lazy->extent.rows && may_meet(last, key->value, own ? -side : side))
        return;
    lazy->usual = value_boolean(symbol == SYMBOL_UNEQUAL);
    lazy->unusual =
        memcpy(arena_alloc(lazy->evaluation->arena, sizeof found), &found, sizeof found);
}

/* Operators on arrays that have a usual value */

/* Whether this usual value of one side settles the result, whatever the other side holds. */
static bool settles(char symbol, Value usual, bool is_left, Facts other)
{
    if (usual.kind == VALUE_ERROR)
        return is_left && !usual.picture;
    if (usual.kind == VALUE_TEXT || value_is_true(usual) || !is_all_numeric(other))
        return false;
    return symbol == '*' || (symbol == '/' && (!is_left || other.smallest > 0));
}

/* The rows that are in both, where that is quickly known; else the fewer. */
static const RowSet *rows_in_both(Evaluation *evaluation, const RowSet *a, const RowSet *b)
{
    if (!a || !b)
        return a ? a : b;
    if (!a->sorting || a->sorting != b->sorting)
        return a->rows.count <= b->rows.count ? a : b;
    const int *first = MAX(a->rows.places, b->rows.places);
    const int *end = MIN(a->rows.places + a->rows.count, b->rows.places + b->rows.count);
    RowSet *both = memcpy(arena_alloc(evaluation->arena, sizeof *a), a, sizeof *a);
    both->rows = (Places){first, end > first ? (int)(end - first) : 0};
    return both;
}

void lazy_analyse_operator(Lazy *lazy)
{
    Evaluation *evaluation = lazy->evaluation;
    char symbol = lazy->step->symbol;
    Facts facts[2];
    Value usual[2];
    const RowSet *rows[2], *settling[2];
    bool has_usual[2];
    for (int i = 0; i < 2; i++) {
        facts[i] = operand_facts(evaluation, &lazy->inputs[i]);
        has_usual[i] = operand_usual(&lazy->inputs[i], &usual[i], &rows[i]);
    }
    lazy->facts = result_facts(symbol, facts[0], facts[1]);
    for (int i = 0; i < 2; i++)
        settling[i] = rows[i] && settles(symbol, usual[i], i == 0, facts[!i]) ? rows[i] : NULL;
    /* A zero that is divided and one that divides give different results. */
    if (symbol != '*' && settling[0])
        settling[1] = NULL;
    if (settling[0] || settling[1]) {
        lazy->unusual = rows_in_both(evaluation, settling[0], settling[1]);
        lazy->usual =
            operator_apply(evaluation, lazy->step, settling[0] ? usual[0] : value_number(1),
                           settling[1] ? usual[1] : value_number(1));
    } else if (has_usual[0] && has_usual[1]) {
        lazy->unusual = rows_unite(evaluation, rows[0], rows[1]);
        lazy->usual = operator_apply(evaluation, lazy->step, usual[0], usual[1]);
    } else if (!is_arithmetic(symbol) && symbol != '&') {
        analyse_comparison(lazy, facts);
    }
}
