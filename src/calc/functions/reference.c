/* Functions that make references, or tell where they are. */
#include "calc/evaluate.h"
#include "formula/rewrite.h"

#include <math.h>

static Operand not_a_reference(const Operand *operand)
{
    return operand_failure(operand) ? *operand : operand_error(ERR_VALUE);
}

static int position(const Call *call, int index)
{
    double number = call_number(call, index);
    return (int)CLAMP(number + copysign(NEARLY_WHOLE, number), -2e9, 2e9);
}

static Operand fn_index(Call *call)
{
    Operand grid = *call_operand(call, 0);
    int row = position(call, 1), column = position(call, 2), area = call_int(call, 3);
    if (operand_failure(&grid) || grid.kind == OPERAND_LAMBDA || row < 0 || column < 0 || area < 1)
        return not_a_reference(&grid);
    if (area > MAX(operand_is_reference(&grid) ? grid.area_count : 1, 1))
        return operand_error(ERR_REF);
    if (grid.kind == OPERAND_AREAS)
        grid = operand_area(grid.areas[area - 1].sheet, grid.areas[area - 1].range);
    int rows = operand_rows(&grid), columns = operand_columns(&grid);
    if (call->count == 2 && rows == 1) {
        column = row;
        row = 0;
    } else if (call->count == 2 && columns > 1 && row && grid.kind == OPERAND_AREA) {
        return operand_error(ERR_REF);
    }
    if (row > rows || column > columns)
        return operand_error(ERR_REF);
    return call_slice(call, &grid, MAX(row - 1, 0), MAX(column - 1, 0), row ? 1 : rows,
                      column ? 1 : columns);
}

/* A negative size extends up or to the left, and a fraction of one counts as one. */
static bool offset_edges(int *low, int *high, double by, double size, int limit)
{
    size = copysign(MAX(trunc(fabs(size)), size != 0), size);
    double first = *low + by, last = first + size - (size > 0 ? 1 : -1);
    if (size == 0 || MIN(first, last) < 1 || MAX(first, last) > limit)
        return false;
    *low = (int)MIN(first, last);
    *high = (int)MAX(first, last);
    return true;
}

static Operand fn_offset(Call *call)
{
    Operand result = *call_operand(call, 0);
    if (result.kind != OPERAND_AREA)
        return not_a_reference(&result);
    Range *range = &result.area.range;
    double height = call_given(call, 3) ? call_number(call, 3) : range_height(*range);
    double width = call_given(call, 4) ? call_number(call, 4) : range_width(*range);
    return offset_edges(&range->top, &range->bottom, call_number(call, 1), height, MAX_ROWS) &&
                   offset_edges(&range->left, &range->right, call_number(call, 2), width,
                                MAX_COLUMNS)
               ? result
               : operand_error(ERR_REF);
}

/* R5, R[-1] or R. Leaves `place` 0 when the letter is not there. */
static const char *read_r1c1_part(const char *at, char letter, int own, int limit, int *place)
{
    *place = 0;
    if (!at || g_ascii_toupper(*at) != letter)
        return at;
    bool relative = at[1] == '[';
    char *end;
    gint64 number = g_ascii_strtoll(at + 1 + relative, &end, 10);
    if (number < -limit || number > limit || (relative && *end != ']'))
        return NULL;
    *place = (int)number + (relative || end == at + 1 ? own : 0);
    return *place >= 1 && *place <= limit ? end + relative : NULL;
}

static const char *read_r1c1_corner(const char *at, Address own, Range *range)
{
    int row, column;
    at = read_r1c1_part(read_r1c1_part(at, 'R', own.row, MAX_ROWS, &row), 'C', own.column,
                        MAX_COLUMNS, &column);
    *range =
        (Range){MAX(row, 1), MAX(column, 1), row ? row : MAX_ROWS, column ? column : MAX_COLUMNS};
    return row || column ? at : NULL;
}

/* The same reference in A1 notation. Other text stays as it is, since it may be a name. */
static char *from_r1c1(const char *text, Address own)
{
    const char *mark = strrchr(text, '!'), *start = mark ? mark + 1 : text;
    Range first, second = {0};
    const char *end = read_r1c1_corner(start, own, &first);
    if (end && *end == ':')
        end = read_r1c1_corner(end + 1, own, &second);
    if (!end || *end)
        return g_strdup(name_is_valid(start) ? text : "");
    return g_strdup_printf("%.*s%s", (int)(start - text), text,
                           range_name(range_union(first, second)).text);
}

static bool is_plain_reference(const Node *node)
{
    if (node->kind == NODE_POSTFIX && node->token.symbol == '#')
        return is_plain_reference(node->first);
    if (node->kind == NODE_INFIX && node->token.symbol == ':')
        return is_plain_reference(node->first) && is_plain_reference(node->first->next);
    return node->kind == NODE_LEAF && node->token.kind != TOKEN_VALUE;
}

static Operand fn_indirect(Call *call)
{
    Evaluation *evaluation = call->evaluation;
    g_autofree char *converted =
        call_flag(call, 1) ? NULL : from_r1c1(call_text(call, 0), call->at);
    const char *text = converted ? converted : call_text(call, 0);
    const Node *node = *text == '=' ? NULL : formula_parse(text, call->arena, NULL);
    if (!node || !is_plain_reference(node))
        return operand_error(ERR_REF);
    if (node->token.book)
        return operand_value(call_give_up(call, "reads another workbook through INDIRECT"));
    const Step *step =
        program_compile(evaluation->engine, call->arena, call->sheet, call->at, text)->root;
    /* A name serves only when it stands for a reference as such, not for one that is calculated. */
    if (step->kind == STEP_NAME && step->name->root->kind == STEP_CALL)
        return operand_error(ERR_REF);
    Operand result = evaluate(evaluation, step);
    return operand_is_reference(&result) ? result : operand_error(ERR_REF);
}

/* In an array, each value fails on its own, and an error stays as it is. */
static Operand no_references(Call *call, const Operand *operand)
{
    const Array *given = operand->array;
    Array *array =
        evaluation_array(call->evaluation, (Extent){given->rows, given->columns, given->stored});
    for (size_t i = 0; array && i < (size_t)given->stored * (size_t)given->columns; i++)
        array->values[i] =
            given->values[i].kind == VALUE_ERROR ? given->values[i] : value_error(ERR_VALUE);
    return operand_array(array);
}

static Operand fn_row(Call *call)
{
    const Operand *operand = call_operand(call, 0);
    if (operand->kind == OPERAND_ARRAY)
        return no_references(call, operand);
    if (call_given(call, 0) && operand->kind != OPERAND_AREA)
        return not_a_reference(operand);
    const Formula *own = sheet_formula_at(call->sheet, call->at);
    Range range = call_given(call, 0)                 ? operand->area.range
                  : own && own->kind == FORMULA_ARRAY ? formula_area(own, call->at)
                                                      : range_of(call->at);
    bool down = call->function->variant == FIXED_TOP;
    int first = down ? range.top : range.left,
        count = down ? range_height(range) : range_width(range);
    if (count == 1 || !call->evaluation->arrays)
        return operand_value(value_number(first));
    Array *array = evaluation_array(call->evaluation,
                                    down ? (Extent){count, 1, count} : (Extent){1, count, 1});
    for (int i = 0; array && i < count; i++)
        array->values[i] = value_number(first + i);
    return operand_array(array);
}

static Operand fn_rows(Call *call)
{
    const Operand *operand = call_operand(call, 0);
    if (operand_failure(operand) || operand->kind == OPERAND_AREAS)
        return operand_failure(operand) ? *operand : operand_error(ERR_REF);
    return operand_value(value_number(
        call->function->variant == FIXED_TOP ? operand_rows(operand) : operand_columns(operand)));
}

static Operand fn_areas(Call *call)
{
    const Operand *operand = call_operand(call, 0);
    return operand_is_reference(operand) ? operand_value(value_number(operand->area_count))
                                         : not_a_reference(operand);
}

static void append_r1c1_part(GString *out, char letter, int place, bool fixed)
{
    g_string_append_c(out, letter);
    if (place)
        g_string_append_printf(out, fixed ? "%d" : "[%d]", place);
}

static Value fn_address(Call *call)
{
    int row = call_int(call, 0), column = call_int(call, 1), kind = call_int(call, 2);
    bool a1 = call_flag(call, 3), row_fixed = kind <= 2, column_fixed = kind % 2;
    if (kind < 1 || kind > 4 ||
        (a1 || row_fixed ? row < 1 || row > MAX_ROWS : ABS(row) >= MAX_ROWS) ||
        (a1 || column_fixed ? column < 1 || column > MAX_COLUMNS : ABS(column) >= MAX_COLUMNS))
        return value_error(ERR_VALUE);
    GString *out = g_string_new(NULL);
    if (call_given(call, 4)) {
        const char *sheet = call_text(call, 4),
                   *bracket = *sheet == '[' ? strchr(sheet, ']') : NULL;
        g_autofree char *book =
            bracket ? g_strndup(sheet + 1, (size_t)(bracket - sheet - 1)) : NULL;
        if (*sheet)
            token_append(
                out, &(Token){TOKEN_NAME, .book = book, .sheet = bracket ? bracket + 1 : sheet});
        else
            g_string_append_c(out, '!');
    }
    if (a1) {
        Reference reference = {{row, column, row, column},
                               row_fixed * FIXED_TOP | column_fixed * FIXED_LEFT};
        token_append(out, &(Token){TOKEN_REFERENCE, .reference = reference});
    } else {
        append_r1c1_part(out, 'R', row, row_fixed);
        append_r1c1_part(out, 'C', column, column_fixed);
    }
    return call_take_text(call, g_string_free(out, false));
}

static Value fn_hyperlink(Call *call)
{
    return call_value(call, call_given(call, 1));
}

static Operand fn_single(Call *call)
{
    const Operand *operand = call_operand(call, 0);
    return operand_is_reference(operand)
               ? operand_intersect(*operand, call->at)
               : operand_value(evaluation_first(call->evaluation, *operand));
}

static Operand fn_anchorarray(Call *call)
{
    const Operand *operand = call_operand(call, 0);
    if (operand->kind != OPERAND_AREA || operand_size(operand) != 1)
        return operand_failure(operand) ? *operand : operand_error(ERR_REF);
    Sheet *sheet = operand->area.sheet;
    Address at = range_corner(operand->area.range);
    const Formula *formula = sheet_formula_at(sheet, at);
    return formula ? operand_area(sheet, formula_area(formula, at)) : operand_error(ERR_REF);
}

/* Bit 1 trims the leading empty rows or columns, and bit 2 the trailing ones. */
static Operand trim(Call *call, int row_mode, int column_mode)
{
    const Operand *grid = call_operand(call, 0);
    if (row_mode < 0 || row_mode > 3 || column_mode < 0 || column_mode > 3)
        return operand_error(ERR_VALUE);
    Range used = {0};
    for (Cursor cursor = cursor_start(grid); cursor_next(&cursor);)
        used = range_union(used, range_of((Address){cursor.row + 1, cursor.column + 1}));
    if (range_is_empty(used))
        return row_mode || column_mode ? operand_error(ERR_REF) : *grid;
    int top = row_mode & 1 ? used.top - 1 : 0,
        bottom = row_mode & 2 ? used.bottom : operand_rows(grid);
    int left = column_mode & 1 ? used.left - 1 : 0,
        right = column_mode & 2 ? used.right : operand_columns(grid);
    return call_slice(call, grid, top, left, bottom - top, right - left);
}

static Operand fn_trimrange(Call *call)
{
    return trim(call, call_int(call, 1), call_int(call, 2));
}

static Operand fn_trim_operator(Call *call)
{
    return trim(call, call->function->variant, call->function->variant);
}

const Function reference_functions[] = {
    {"INDEX", "array:P^ row:n [column:n] [area:i~1]", .general = fn_index,
     .flags = FUNCTION_REFERENCE,
     .examples = {{"INDEX({1,2;3,4},2,1)", "3"},
                  {"INDEX({1,2;3,4},0,2)", "{2;4}"},
                  {"ROWS(B1:INDEX(B:B,7))", "7"}}},
    {"OFFSET", "reference:p! rows:i columns:i [height:n] [width:n]", .general = fn_offset,
     .flags = FUNCTION_REFERENCE | FUNCTION_OFFSETS,
     .examples = {{"ROW(OFFSET(B2,3,1,2))", "{5;6}"},
                  {"OFFSET(B2,-2,0)", "#REF!"},
                  {"COUNTBLANK(OFFSET(B1,0,0,{1,2}))", "{1,2}"}}},
    {"INDIRECT", "text:t [a1:b=1]", .general = fn_indirect,
     .flags = FUNCTION_REFERENCE | FUNCTION_ANYWHERE | FUNCTION_PLACED,
     .examples = {{"ROWS(INDIRECT(\"b2:c5\"))", "4"},
                  {"COLUMN(INDIRECT(\"R2C[2]\",FALSE))", "3"},
                  {"INDIRECT(\"1+1\")", "#REF!"}}},
    {"ROW", "[reference:p!]", .general = fn_row, .flags = FUNCTION_PLACED | FUNCTION_ARRAY,
     .variant = FIXED_TOP, .examples = {{"ROW()", "1"}, {"ROW(B2:B3)", "{2;3}"}}},
    {"COLUMN", "[reference:p!]", .general = fn_row, .flags = FUNCTION_PLACED | FUNCTION_ARRAY,
     .variant = FIXED_LEFT, .examples = {{"COLUMN(B2:C3)", "{2,3}"}}},
    {"ROWS", "array:P", .general = fn_rows, .variant = FIXED_TOP,
     .examples = {{"ROWS(A:A)", "1048576"}}},
    {"COLUMNS", "array:P", .general = fn_rows, .variant = FIXED_LEFT,
     .examples = {{"COLUMNS({1,2,3})", "3"}}},
    {"AREAS", "reference:p!", .general = fn_areas, .examples = {{"AREAS((B1,C2:D3))", "2"}}},
    {"ADDRESS", "row:i column:i [absolute:i~1] [a1:b~1] [sheet:t]", fn_address,
     .examples = {{"ADDRESS(2,3,2)", "C$2"},
                  {"ADDRESS(2,3,2,FALSE,\"My data\")", "'My data'!R2C[3]"}}},
    {"HYPERLINK", "location:t [name:v]", fn_hyperlink,
     .examples = {{"HYPERLINK(\"#A1\",\"Top\")", "Top"}}},
    {"SINGLE", "value:P", .general = fn_single,
     .flags = FUNCTION_NEWER | FUNCTION_REFERENCE | FUNCTION_PLACED,
     .examples = {{"@{5,6}", "5"}, {"@B2:B3", "#VALUE!"}}},
    {"ANCHORARRAY", "reference:R", .general = fn_anchorarray,
     .flags = FUNCTION_NEWER | FUNCTION_REFERENCE, .examples = {{"B2#", "#REF!"}}},
    {"TRIMRANGE", "range:g [trim_rows:i~3] [trim_columns:i~3]", .general = fn_trimrange,
     .flags = FUNCTION_NEWER | FUNCTION_REFERENCE, .examples = {{"TRIMRANGE(B1:B9)", "#REF!"}}},
    {"_TRO_LEADING", "range:g", .general = fn_trim_operator,
     .flags = FUNCTION_NEWER | FUNCTION_REFERENCE, .variant = 1,
     .examples = {{"_TRO_LEADING({1,2})", "{1,2}"}}},
    {"_TRO_TRAILING", "range:g", .general = fn_trim_operator,
     .flags = FUNCTION_NEWER | FUNCTION_REFERENCE, .variant = 2,
     .examples = {{"_TRO_TRAILING({1,2})", "{1,2}"}}},
    {"_TRO_ALL", "range:g", .general = fn_trim_operator,
     .flags = FUNCTION_NEWER | FUNCTION_REFERENCE, .variant = 3,
     .examples = {{"_TRO_ALL({1,2})", "{1,2}"}}},
    {0},
};
