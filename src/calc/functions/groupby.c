/* GROUPBY and PIVOTBY. The first is the second with one group of columns, which has no keys. */
#include "calc/evaluate.h"
#include "calc/functions/groupby_axis.h"

enum { HAS_HEADERS = 1, SHOWS_HEADERS = 2 };
enum { OF_COLUMN, OF_ROW, OF_ALL, OF_PARENT_COLUMN, OF_PARENT_ROW };

/* Where the arguments are. A total depth is followed by its sort order. */
typedef struct {
    int values, lambda, headers, row_totals, column_totals, filter, last;
} Arguments;

static const Arguments groupby_arguments = {1, 2, 3, 4, 0, 6, 7};
static const Arguments pivotby_arguments = {2, 3, 4, 5, 7, 9, 10};

typedef struct {
    Call *call;
    const Arguments *arguments;
    const Operand *values;
    Operand *lambdas;
    int lambda_count, result_count; /* Several lambdas share one column of values, or pair up. */
    bool stacked;                   /* Each lambda has a row of its own. */
    int header_mode, relative_to;
    Group all;
    Operand *wholes; /* The values of `all` for each result, when a lambda compares with them. */
    Grouping rows, columns;
    Array *out;
    int top, left; /* Where its results start. */
} Summary;

static const Operand *lambda_for(const Summary *summary, int result)
{
    return &summary->lambdas[MIN(result, summary->lambda_count - 1)];
}

static int column_for(const Summary *summary, int result)
{
    return MIN(result, operand_columns(summary->values) - 1);
}

static bool compares(const Summary *summary, int result)
{
    const Step *step = lambda_for(summary, result)->lambda->step;
    return (step->lambda.signature ? step->lambda.signature->least : step->lambda.least) == 2;
}

/* Always an array, so that SUM passes over text. */
static Operand values_of(const Summary *summary, const Group *group, int result)
{
    Array *array = call_new_array(summary->call, group->count, 1);
    for (int i = 0; array && i < group->count; i++)
        array->values[i] = operand_at(summary->values, group->rows[i], column_for(summary, result));
    return operand_array(array);
}

static Value summarise(const Summary *summary, const Group *part, const Group *whole, int result)
{
    Evaluation *evaluation = summary->call->evaluation;
    if (!part->count || evaluation->halted)
        return value_text("");
    Mark mark = evaluation_mark(evaluation);
    Operand operands[2] = {values_of(summary, part, result), summary->wholes[result]};
    if (compares(summary, result) && whole->count != summary->all.count)
        operands[1] = values_of(summary, whole, result);
    Operand given = evaluation_apply(evaluation, lambda_for(summary, result), operands,
                                     1 + compares(summary, result));
    Value value =
        operand_size(&given) > 1 ? value_error(ERR_CALC) : evaluation_first(evaluation, given);
    return evaluation_keep(evaluation, mark, operand_value(value)).value;
}

static Value result_to_sort_by(const void *data, const Group *group, int result)
{
    const Summary *summary = data;
    return summarise(summary, group, &summary->all, result);
}

/* No array holds a lambda, so those of HSTACK(SUM,MAX) are taken from the formula. */
static bool read_lambdas(Summary *summary)
{
    Call *call = summary->call;
    if (!call->step)
        return false;
    Step *const *steps = &call->step->children[summary->arguments->lambda];
    const char *name = (*steps)->kind == STEP_CALL ? (*steps)->signature->function->name : "";
    summary->lambda_count = 1;
    if (g_str_equal(name, "HSTACK") || g_str_equal(name, "VSTACK")) {
        summary->lambda_count = (*steps)->count;
        summary->stacked = *name == 'V' && summary->lambda_count > 1;
        steps = (*steps)->children;
    }
    summary->lambdas = ARENA_NEW(call->arena, Operand, summary->lambda_count);
    for (int i = 0; i < summary->lambda_count; i++) {
        summary->lambdas[i] = evaluate(call->evaluation, steps[i]);
        if (summary->lambdas[i].kind != OPERAND_LAMBDA)
            return false;
    }
    int columns = operand_columns(summary->values);
    summary->result_count = MAX(columns, summary->lambda_count);
    return columns == 1 || summary->lambda_count == 1 ||
           (columns == summary->lambda_count && !summary->stacked);
}

static int header_mode(const Summary *summary)
{
    const Operand *values = summary->values;
    if (call_given(summary->call, summary->arguments->headers))
        return call_int(summary->call, summary->arguments->headers);
    return operand_rows(values) > 1 && operand_at(values, 0, 0).kind == VALUE_TEXT &&
           operand_at(values, 1, 0).kind == VALUE_NUMBER;
}

static bool open_axis(Summary *summary, Grouping *axis, int fields, int totals)
{
    Call *call = summary->call;
    const Operand *keys = call_operand(call, fields);
    *axis = (Grouping){
        call,   keys, operand_columns(keys), call_int(call, totals), .result = result_to_sort_by,
        summary};
    return operand_rows(keys) == operand_rows(summary->values) &&
           axis->key_count <= MAX_FORMULA_DEPTH && ABS(axis->total_depth) <= axis->key_count &&
           axis_read_order(axis, totals + 1, summary->result_count);
}

static CellError choose_rows(Summary *summary)
{
    Call *call = summary->call;
    int filter = summary->arguments->filter, count = operand_rows(summary->values);
    if (call_given(call, filter) && operand_rows(call_operand(call, filter)) != count)
        return ERR_VALUE;
    int *rows = ARENA_NEW(call->arena, int, count);
    summary->all.rows = rows;
    for (int row = summary->header_mode & HAS_HEADERS; row < count; row++) {
        Value kept = call_given(call, filter)
                         ? call_to_boolean(call, operand_at(call_operand(call, filter), row, 0))
                         : value_boolean(true);
        if (kept.kind == VALUE_ERROR)
            return kept.error;
        if (kept.boolean)
            rows[summary->all.count++] = row;
    }
    return summary->all.count ? ERR_NONE : ERR_VALUE;
}

static CellError make_groups(Summary *summary)
{
    const Arguments *arguments = summary->arguments;
    if (summary->header_mode < 0 || summary->header_mode > (HAS_HEADERS | SHOWS_HEADERS) ||
        !open_axis(summary, &summary->rows, 0, arguments->row_totals) ||
        (arguments->column_totals &&
         !open_axis(summary, &summary->columns, 1, arguments->column_totals)))
        return ERR_VALUE;
    CellError error = choose_rows(summary);
    if (error)
        return error;
    summary->wholes = ARENA_NEW(summary->call->arena, Operand, summary->result_count);
    for (int i = 0; i < summary->result_count; i++)
        summary->wholes[i] =
            compares(summary, i) ? values_of(summary, &summary->all, i) : operand_error(ERR_NA);
    axis_group(&summary->rows, &summary->all);
    if (arguments->column_totals)
        axis_group(&summary->columns, &summary->all);
    else
        summary->columns.groups =
            g_array_append_val(g_array_new(false, false, sizeof(Group)), summary->all);
    return summary->call->evaluation->halted ? ERR_NUM : ERR_NONE;
}

static Value field_name(const Summary *summary, const Operand *grid, int column, const char *kind)
{
    return summary->header_mode & HAS_HEADERS
               ? operand_at(grid, 0, column)
               : call_take_text(summary->call, g_strdup_printf("%s %d", kind, column + 1));
}

static Value lambda_name(const Summary *summary, int result)
{
    const Signature *signature = lambda_for(summary, result)->lambda->step->lambda.signature;
    return value_text(signature ? signature->function->name : "CUSTOM");
}

static Value column_fields_name(const Summary *summary)
{
    GString *names = g_string_new(NULL);
    for (int key = 0; key < summary->columns.key_count; key++) {
        g_string_append(names, key ? ", " : "");
        value_append(names, field_name(summary, summary->columns.fields, key, "Column Field"));
    }
    return call_take_text(summary->call, g_string_free(names, false));
}

static int results_across(const Summary *summary)
{
    return summary->stacked ? 1 : summary->result_count;
}

static bool names_lambdas_above(const Summary *summary)
{
    return summary->lambda_count > 1 && !summary->stacked;
}

/* From the top: the names of the columns' fields, their keys, the lambdas, and the other fields. */
static void write_headers(const Summary *summary)
{
    const Grouping *columns = &summary->columns;
    Array *out = summary->out;
    bool named = summary->header_mode & SHOWS_HEADERS;
    for (size_t i = 0; i < (size_t)summary->top * (size_t)out->columns; i++)
        out->values[i] = value_text("");
    if (named && columns->key_count)
        *array_at(out, 0, summary->left) = column_fields_name(summary);
    for (int key = 0; named && key < summary->rows.key_count; key++)
        *array_at(out, summary->top - 1, key) =
            field_name(summary, summary->rows.fields, key, "Row Field");
    for (int column = summary->left; column < out->columns; column++) {
        div_t place = div(column - summary->left, results_across(summary));
        const Group *group = &g_array_index(columns->groups, Group, place.quot);
        int row = named && columns->key_count;
        for (int key = 0; key < columns->key_count; key++)
            *array_at(out, row++, column) = axis_label(columns, group, key);
        if (names_lambdas_above(summary))
            *array_at(out, row++, column) = lambda_name(summary, place.rem);
        if (named)
            *array_at(out, row, column) =
                field_name(summary, summary->values, column_for(summary, place.rem), "Value");
    }
}

static void write_row(const Summary *summary, Value *out, const Group *group, int first_result,
                      const Group *hands)
{
    for (int key = 0; key < summary->rows.key_count; key++)
        *out++ = axis_label(&summary->rows, group, key);
    if (summary->stacked)
        *out++ = lambda_name(summary, first_result);
    for (guint i = 0; i < summary->columns.groups->len; i++) {
        const Group *wholes[] = {[OF_COLUMN] = &g_array_index(summary->columns.groups, Group, i),
                                 [OF_ROW] = group,
                                 [OF_ALL] = &summary->all};
        for (int k = 0; k < results_across(summary); k++)
            *out++ = summarise(summary, &hands[i], wholes[summary->relative_to], first_result + k);
    }
}

static Operand lay_out(Summary *summary)
{
    const GArray *rows = summary->rows.groups, *columns = summary->columns.groups;
    int keys = summary->columns.key_count, down = summary->stacked ? summary->lambda_count : 1;
    summary->top = keys + names_lambdas_above(summary) +
                   (summary->header_mode & SHOWS_HEADERS ? 1 + (keys > 0) : 0);
    summary->left = summary->rows.key_count + summary->stacked;
    summary->out = call_new_array(summary->call, summary->top + (double)rows->len * down,
                                  summary->left + (double)columns->len * results_across(summary));
    if (!summary->out)
        return operand_error(ERR_NUM);
    write_headers(summary);
    g_autoptr(Crossing) crossing = crossing_new(columns, operand_rows(summary->values));
    for (int i = 0; i < (int)rows->len; i++) {
        const Group *group = &g_array_index(rows, Group, i);
        const Group *hands = crossing_deal(crossing, group);
        for (int k = 0; k < down; k++)
            write_row(summary, array_at(summary->out, summary->top + i * down + k, 0), group, k,
                      hands);
    }
    return operand_array(summary->out);
}

static Operand fn_summary(Call *call)
{
    bool pivots = call->function->variant;
    const Arguments *arguments = pivots ? &pivotby_arguments : &groupby_arguments;
    Summary summary = {call, arguments, call_operand(call, arguments->values),
                       .relative_to = call_int(call, arguments->last)};
    if (summary.relative_to < 0 || summary.relative_to > (pivots ? OF_PARENT_ROW : 1))
        return operand_error(ERR_VALUE);
    if (!read_lambdas(&summary) || !call_given(call, 0) || !call_given(call, 1) ||
        summary.relative_to > (pivots ? OF_ALL : 0))
        return operand_value(
            call_give_up(call, "uses a form of GROUPBY or PIVOTBY that only Excel can calculate"));
    summary.header_mode = header_mode(&summary);
    CellError error = make_groups(&summary);
    Operand result = error ? operand_error(error) : lay_out(&summary);
    axis_clear(&summary.rows);
    axis_clear(&summary.columns);
    return result;
}

const Function groupby_functions[] = {
    {"GROUPBY",
     "row_fields:g values:g lambda:l [field_headers:i] [total_depth:i~1] [sort_order:g] [filter:g] "
     "[relationship:i]",
     .general = fn_summary, .flags = FUNCTION_NEWER | FUNCTION_ARRAY, .variant = false,
     .examples = {{"GROUPBY({\"b\";\"a\";\"b\"},{1;2;3},HSTACK(SUM,MAX))",
                   "{,SUM,MAX;a,2,2;b,4,3;Total,6,3}"},
                  {"GROUPBY({\"k\";\"a\";\"b\"},{\"v\";1;3},MAX,3,0,-2)", "{k,v;b,3;a,1}"},
                  {"GROUPBY({1,1;1,2},{1;2},SUM,0,2,{1,-2})",
                   "{1,2,2;1,1,1;1,,3;Grand Total,,3}"}}},
    {"PIVOTBY",
     "row_fields:g column_fields:g values:g lambda:l [field_headers:i] [row_total_depth:i~1] "
     "[row_sort_order:g] [column_total_depth:i~1] [column_sort_order:g] [filter:g] [relative_to:i]",
     .general = fn_summary, .flags = FUNCTION_NEWER | FUNCTION_ARRAY, .variant = true,
     .examples = {{"PIVOTBY({\"b\";\"a\";\"b\"},{7;8;8},{1;2;3},SUM)",
                   "{,7,8,Total;a,,2,2;b,1,3,4;Total,1,5,6}"},
                  {"PIVOTBY({1;1;2},{7;8;8},{1;3;2},PERCENTOF,0,0,-1,0,,,1)",
                   "{,7,8;2,,1;1,0.25,0.75}"}}},
    {0},
};
