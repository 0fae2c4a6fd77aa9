/*
 * Logic. A choice evaluates only the argument that it takes, unless it chooses for a whole array:
 * then it evaluates them all, and chooses again for each element.
 */
#include "base/value/coerce.h"
#include "calc/lazy.h"
#include "calc/numbers.h"

enum { IF, IFS, SWITCH, CHOOSE, IFERROR, IFNA };

/* How a choice reads its arguments: whole, or one element of each. */
typedef struct {
    Call *call;
    Operand *known; /* The arguments that were evaluated as values. */
    bool *is_known;
    bool met_array;
    int row, column;
} Choice;

/* Returns the index of the argument to give, or -1 with the result in `own`. */
typedef int (*Chooser)(Choice *choice, Value *own);

static const Operand *known_operand(Choice *choice, int index, bool is_tested)
{
    if (!choice->is_known[index]) {
        Evaluation *evaluation = choice->call->evaluation;
        Operand operand = call_evaluate(choice->call, index);
        if (is_tested && !evaluation->array_formula)
            operand = evaluation_intersect(evaluation, operand);
        choice->known[index] =
            operand.kind == OPERAND_LAZY ? operand : evaluation_grid(evaluation, operand);
        choice->is_known[index] = true;
    }
    return &choice->known[index];
}

static Value tested(Choice *choice, int index)
{
    const Operand *operand = known_operand(choice, index, true);
    choice->met_array |= operand_size(operand) > 1;
    return operand_spread(operand, choice->row, choice->column);
}

/* In IF(A:A=1,ROW(A:A)), the rows below the data all take one branch, and the other is not needed.
 */
static int rows_that_differ(Choice *choice, Chooser chooser, Extent whole)
{
    Extent needed = {whole.rows, 1, 1};
    extent_include(&needed, &choice->known[0]);
    choice->row = needed.stored - 1;
    for (choice->column = 0; choice->column < whole.columns; choice->column++) {
        Value own;
        int index = chooser(choice, &own);
        if (index >= 0)
            extent_include(&needed, &choice->known[index]);
    }
    return needed.stored;
}

static Chooser chooser_of(const Function *function);

static Value chosen_element(Choice *choice, Chooser chooser)
{
    Value value;
    int index = chooser(choice, &value);
    if (index >= 0)
        value = operand_spread(&choice->known[index], choice->row, choice->column);
    return value.kind == VALUE_EMPTY ? CHOSEN_BLANK : value;
}

/* The choice among these operands, which are all known. */
static Value choose_among(const Lazy *lazy, const Operand *operands, int row, int column,
                          int *index)
{
    Call call = call_without_function(lazy->evaluation);
    call.count = lazy->input_count;
    Choice choice = {&call, (Operand *)operands, (bool[LAZY_INPUTS]){true, true, true}, .row = row,
                     .column = column};
    Chooser chooser = chooser_of(lazy->step->signature->function);
    if (index)
        *index = chooser(&choice, &(Value){0});
    return chosen_element(&choice, chooser);
}

static Value choice_element(const Lazy *lazy, int row, int column)
{
    return choose_among(lazy, lazy->inputs, row, column, NULL);
}

/* It has a usual value if its test has one, and so has the argument which that chooses. */
static Operand choose_lazily(Lazy *lazy)
{
    Operand usual[LAZY_INPUTS] = {0};
    const RowSet *rows[LAZY_INPUTS] = {0};
    bool has_usual[LAZY_INPUTS] = {0};
    lazy->element = choice_element;
    lazy->facts = operand_facts(lazy->evaluation, &lazy->inputs[0]);
    lazy->facts.has_error |=
        lazy->facts.has_text || lazy->step->signature->function->variant == CHOOSE;
    lazy->facts.has_boolean = true;
    lazy->facts.smallest = 0;
    for (int i = 0; i < lazy->input_count; i++) {
        lazy->facts = facts_merge(lazy->facts, operand_facts(lazy->evaluation, &lazy->inputs[i]));
        has_usual[i] = operand_usual(&lazy->inputs[i], &usual[i].value, &rows[i]);
    }
    int index;
    lazy->usual = choose_among(lazy, usual, 0, 0, &index);
    if (rows[0] && (index < 0 || has_usual[index]))
        lazy->unusual = rows_unite(lazy->evaluation, rows[0], index > 0 ? rows[index] : NULL);
    return operand_lazy(lazy);
}

static Operand choose_by_element(Choice *choice, Chooser chooser)
{
    Call *call = choice->call;
    Extent extent = SINGLE_EXTENT;
    for (int i = 0; i < call->count; i++)
        extent_include(&extent, known_operand(choice, i, false));
    if (!(call->function->flags & FUNCTION_TESTS_ALL)) {
        extent.stored = rows_that_differ(choice, chooser, extent);
        Lazy *lazy = lazy_new(call->evaluation, call->step, choice->known, call->count);
        if (lazy) {
            lazy->extent = extent;
            return choose_lazily(lazy);
        }
    }
    Array *array = call->evaluation->halted ? NULL : evaluation_array(call->evaluation, extent);
    for (choice->row = 0; array && choice->row < extent.stored; choice->row++) {
        for (choice->column = 0; choice->column < extent.columns; choice->column++)
            *array_at(array, choice->row, choice->column) = chosen_element(choice, chooser);
    }
    return operand_array(array);
}

static Operand choose(Call *call, Chooser chooser)
{
    Choice choice = {call, arena_alloc(call->arena, call->count * sizeof(Operand)),
                     ARENA_NEW(call->arena, bool, call->count)};
    Value own;
    int index = chooser(&choice, &own);
    if (choice.met_array)
        return choose_by_element(&choice, chooser);
    if (index < 0)
        return operand_value(own);
    if (choice.is_known[index])
        return choice.known[index];
    return call_given(call, index) ? call_evaluate(call, index) : operand_value(value_empty());
}

static int choose_if(Choice *choice, Value *own)
{
    *own = call_to_boolean(choice->call, tested(choice, 0));
    if (own->kind == VALUE_ERROR)
        return -1;
    return own->boolean ? 1 : choice->call->count > 2 ? 2 : -1;
}

static int choose_ifs(Choice *choice, Value *own)
{
    for (int i = 0; i + 1 < choice->call->count; i += 2) {
        *own = call_to_boolean(choice->call, tested(choice, i));
        if (own->kind == VALUE_ERROR || own->boolean)
            return own->kind == VALUE_ERROR ? -1 : i + 1;
    }
    *own = value_error(ERR_NA);
    return -1;
}

/* Unlike "=", SWITCH takes an empty cell for 0 only, and not for "" or FALSE. */
static Value switched(Choice *choice, int index)
{
    Value value = tested(choice, index);
    return value.kind == VALUE_EMPTY ? value_number(0) : value;
}

static int choose_switch(Choice *choice, Value *own)
{
    int count = choice->call->count;
    Value subject = *own = switched(choice, 0);
    for (int i = 1; i + 1 < count && own->kind != VALUE_ERROR; i += 2) {
        *own = switched(choice, i);
        if (own->kind != VALUE_ERROR && coerce_compare(subject, *own) == 0)
            return i + 1;
    }
    if (own->kind == VALUE_ERROR)
        return -1;
    *own = value_error(ERR_NA);
    return count % 2 == 0 ? count - 1 : -1;
}

static int choose_by_index(Choice *choice, Value *own)
{
    *own = call_to_number(choice->call, tested(choice, 0));
    if (own->kind == VALUE_ERROR)
        return -1;
    double index = own->number;
    *own = value_error(ERR_VALUE);
    return index >= 1 && index < choice->call->count ? (int)index : -1;
}

static int choose_iferror(Choice *choice, Value *own G_GNUC_UNUSED)
{
    Value value = tested(choice, 0);
    return value.kind == VALUE_ERROR && !value.picture;
}

static int choose_ifna(Choice *choice, Value *own G_GNUC_UNUSED)
{
    Value value = tested(choice, 0);
    return value.kind == VALUE_ERROR && value.error == ERR_NA;
}

static Chooser chooser_of(const Function *function)
{
    static const Chooser choosers[] = {choose_if,       choose_ifs,     choose_switch,
                                       choose_by_index, choose_iferror, choose_ifna};
    return choosers[function->variant];
}

static Operand fn_choose(Call *call)
{
    return choose(call, chooser_of(call->function));
}

enum { ALL, ANY, ODD };

static Value fn_and(Call *call)
{
    size_t count = 0, trues = 0;
    for (int i = 0; i < call->count; i++) {
        const Operand *operand = call_operand(call, i);
        count += operand->kind == OPERAND_OMITTED;
        for (Cursor cursor = cursor_start(operand); cursor_next(&cursor);) {
            Value truth = call_to_boolean(call, cursor.value);
            if (cursor.value.kind == VALUE_TEXT &&
                (!operand_is_scalar(operand) || truth.kind == VALUE_ERROR))
                continue;
            if (truth.kind == VALUE_ERROR)
                return truth;
            count++;
            trues += truth.boolean;
        }
    }
    int kind = call->function->variant;
    return count ? value_boolean(kind == ALL   ? trues == count
                                 : kind == ANY ? trues > 0
                                               : trues % 2)
                 : value_error(ERR_VALUE);
}

static Value fn_not(Call *call)
{
    return value_boolean(!call_flag(call, 0));
}

static Value fn_truth(Call *call)
{
    return value_boolean(call->function->variant);
}

const Function logical_functions[] = {
    {"IF", "condition:l if_true:l [if_false:l]", .general = fn_choose, .variant = IF,
     .examples = {{"IF(1>2,\"a\")", "FALSE"},
                  {"IF({1,0},\"a\",\"b\")", "{a,b}"},
                  {"MIN(IF({1,1},B1:C1,5),3)&IF(TRUE,,1/0)", "0"}}},
    {"IFS", "condition:l... value:l...", .general = fn_choose, .variant = IFS,
     .flags = FUNCTION_NEWER | FUNCTION_TESTS_ALL,
     .examples = {{"IFS(FALSE,1,TRUE,2)", "2"},
                  {"IFS(FALSE,1)", "#N/A"},
                  {"IFS(FALSE,1,{1,0},2,TRUE,3)", "{2,3}"}}},
    {"SWITCH", "subject:l case:l value:l [case_or_default:l]...", .general = fn_choose,
     .variant = SWITCH, .flags = FUNCTION_NEWER | FUNCTION_TESTS_ALL,
     .examples = {{"SWITCH(2,1,\"a\",2,\"b\")", "b"}, {"SWITCH({1,3},1,\"a\",\"z\")", "{a,z}"}}},
    {"CHOOSE", "index:l value:l...", .general = fn_choose, .variant = CHOOSE,
     .examples = {{"CHOOSE(2,\"a\",\"b\")", "b"},
                  {"CHOOSE({1,2},{1;2},{3;4})", "{1,3;2,4}"},
                  {"CHOOSE(3,1,2)", "#VALUE!"}}},
    {"IFERROR", "value:l if_error:l", .general = fn_choose, .variant = IFERROR,
     .examples = {{"IFERROR(1/0,\"x\")", "x"}, {"IFERROR(1/{1,0},5)", "{1,5}"}}},
    {"IFNA", "value:l if_na:l", .general = fn_choose, .variant = IFNA, .flags = FUNCTION_NEWER,
     .examples = {{"IFNA(NA(),1)", "1"}, {"IFNA(1/0,1)", "#DIV/0!"}}},
    {"AND", "logical:r...", fn_and, .variant = ALL,
     .examples = {{"AND(1,TRUE)", "TRUE"}, {"AND(B1:B2)", "#VALUE!"}}},
    {"OR", "logical:r...", fn_and, .variant = ANY, .examples = {{"OR({0,1})", "TRUE"}}},
    {"XOR", "logical:r...", fn_and, .flags = FUNCTION_NEWER, .variant = ODD,
     .examples = {{"XOR(1,1)", "FALSE"}}},
    {"NOT", "logical:b", fn_not, .examples = {{"NOT(0)", "TRUE"}}},
    {"TRUE", "", fn_truth, .variant = true, .examples = {{"TRUE()", "TRUE"}}},
    {"FALSE", "", fn_truth, .variant = false, .examples = {{"FALSE()", "FALSE"}}},
    {0},
};
