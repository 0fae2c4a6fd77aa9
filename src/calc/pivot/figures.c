/* The summaries of a pivot table's groups. */
#include "calc/pivot/view.h"

#include "base/cancel.h"
#include "base/text.h"
#include "calc/calc.h"

#include <math.h>

#define MOST_FIGURES 20000000 /* 16 bytes each. */
#define DEEPEST_FORMULA 8     /* Calculated fields within each other, which may form a circle. */
#define LONGEST_FORMULA 100000

typedef enum {
    SUMMARY_SUM,
    SUMMARY_COUNT,
    SUMMARY_COUNT_NUMBERS,
    SUMMARY_AVERAGE,
    SUMMARY_MIN,
    SUMMARY_MAX,
    SUMMARY_PRODUCT,
    SUMMARY_DEVIATION,
    SUMMARY_DEVIATION_OF_ALL,
    SUMMARY_VARIANCE,
    SUMMARY_VARIANCE_OF_ALL,
} SummaryKind;

/* In that order. */
const PivotSummary pivot_summaries[] = {
    {"sum", "sum", "sum", "Sum"},
    {"count", "count", "countA", "Count"},
    {"count_numbers", "countNums", "count", "Count"},
    {"average", "average", "avg", "Average"},
    {"min", "min", "min", "Min"},
    {"max", "max", "max", "Max"},
    {"product", "product", "product", "Product"},
    {"stdev", "stdDev", "stdDev", "StdDev"},
    {"stdevp", "stdDevp", "stdDevP", "StdDevp"},
    {"var", "var", "var", "Var"},
    {"varp", "varp", "varP", "Varp"},
    {0},
};

const PivotSummary *pivot_summary_named(const char *name)
{
    for (const PivotSummary *summary = pivot_summaries; summary->word; summary++)
        if (g_str_equal(summary->word, name) || g_str_equal(summary->of_values, name))
            return summary;
    return NULL;
}

typedef struct {
    int filled, numbers;
    double sum, product, least, most;
    CellError error;
} Gathered;

static Gathered gather(const Value *values, const Group *records)
{
    Gathered found = {.product = 1, .least = INFINITY, .most = -INFINITY};
    for (int i = 0; i < records->count; i++) {
        Value value = values[records->rows[i]];
        found.filled += value.kind != VALUE_EMPTY;
        if (value.kind == VALUE_ERROR && !found.error)
            found.error = value.error;
        if (value.kind != VALUE_NUMBER)
            continue;
        found.numbers++;
        found.sum += value.number;
        found.product *= value.number;
        found.least = MIN(found.least, value.number);
        found.most = MAX(found.most, value.number);
    }
    return found;
}

static Value finite_number(double number)
{
    return isfinite(number) ? value_number(number) : value_error(ERR_NUM);
}

static Value spread(const Value *values, const Group *records, const Gathered *found,
                    SummaryKind kind)
{
    bool is_sample = kind == SUMMARY_DEVIATION || kind == SUMMARY_VARIANCE;
    int freedom = is_sample ? found->numbers - 1 : found->numbers;
    if (freedom < 1)
        return value_error(ERR_DIV0);
    double mean = found->sum / found->numbers, squares = 0;
    for (int i = 0; i < records->count; i++) {
        Value value = values[records->rows[i]];
        if (value.kind == VALUE_NUMBER)
            squares += (value.number - mean) * (value.number - mean);
    }
    return finite_number(kind >= SUMMARY_VARIANCE ? squares / freedom : sqrt(squares / freedom));
}

static Value summarise(const Value *values, const Group *records, SummaryKind kind)
{
    Gathered found = gather(values, records);
    if (!found.filled)
        return value_empty();
    if (kind == SUMMARY_COUNT || kind == SUMMARY_COUNT_NUMBERS)
        return value_number(kind == SUMMARY_COUNT ? found.filled : found.numbers);
    if (found.error)
        return value_error(found.error);
    if (kind >= SUMMARY_DEVIATION)
        return spread(values, records, &found, kind);
    if (!found.numbers)
        return kind == SUMMARY_AVERAGE ? value_error(ERR_DIV0) : value_number(0);
    switch (kind) {
    case SUMMARY_AVERAGE:
        return finite_number(found.sum / found.numbers);
    case SUMMARY_MIN:
        return value_number(found.least);
    case SUMMARY_MAX:
        return value_number(found.most);
    case SUMMARY_PRODUCT:
        return finite_number(found.product);
    default:
        return finite_number(found.sum);
    }
}

/* Calculated fields: a formula in which each field's name stands for its sum. */

static bool is_name_character(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '.' || c & 0x80;
}

/* The end of the word, the quoted text or the single character that starts here. */
static const char *end_of_piece(const char *start)
{
    const char *at = start + 1;
    if (*start != '\'' && *start != '"') {
        while (is_name_character(*start) && is_name_character(*at))
            at++;
        return at;
    }
    while (*at && (*at != *start || at[1] == *start))
        at += *at == *start ? 2 : 1;
    return *at ? at + 1 : at;
}

/* NULL when the piece is no name. */
static char *name_spelled(const char *start, const char *end)
{
    bool is_quoted = *start == '\'' && end - start > 1;
    if (!is_quoted && (!is_name_character(*start) || g_ascii_isdigit(*start) || *end == '('))
        return NULL;
    GString *name = is_quoted ? g_string_new_len(start + 1, end - start - 2)
                              : g_string_new_len(start, end - start);
    g_string_replace(name, "''", "'", 0);
    return g_string_free(name, false);
}

static const PivotField *field_spelled(const PivotCache *cache, const char *start, const char *end)
{
    g_autofree char *name = name_spelled(start, end);
    for (int i = 0; name && i < cache->field_count; i++)
        if (text_equal_nocase(cache->fields[i].name, name))
            return &cache->fields[i];
    return NULL;
}

char *pivot_formula_name(const char *field)
{
    GString *quoted = g_string_new(field);
    g_string_replace(quoted, "'", "''", 0);
    g_string_append_c(g_string_prepend_c(quoted, '\''), '\'');
    return g_string_free(quoted, false);
}

char *pivot_formula_renamed(const char *formula, const char *old, const char *new)
{
    g_autofree char *quoted = pivot_formula_name(new);
    GString *out = g_string_new(NULL);
    for (const char *at = formula, *end; *at; at = end) {
        end = end_of_piece(at);
        g_autofree char *name = name_spelled(at, end);
        if (name && text_equal_nocase(name, old))
            g_string_append(out, quoted);
        else
            g_string_append_len(out, at, end - at);
    }
    return g_string_free(out, false);
}

static void append_formula(GString *out, const PivotCache *cache, const char *formula,
                           const Group *records, int depth)
{
    for (const char *at = formula, *end; *at && out->len < LONGEST_FORMULA; at = end) {
        end = end_of_piece(at);
        const PivotField *field = field_spelled(cache, at, end);
        if (!field) {
            g_string_append_len(out, at, end - at);
            continue;
        }
        Value sum =
            field->values ? summarise(field->values, records, SUMMARY_SUM) : value_error(ERR_REF);
        g_string_append_c(out, '(');
        if (field->formula && depth < DEEPEST_FORMULA)
            append_formula(out, cache, field->formula, records, depth + 1);
        else
            value_append(out, sum.kind == VALUE_EMPTY ? value_number(0) : sum);
        g_string_append_c(out, ')');
    }
}

static Value calculate_field(const PivotView *view, const PivotField *field, const Group *records)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_formula(text, view->cache, field->formula, records, 0);
    Address corner = {1, 1};
    Value result;
    g_autoptr(Expression) expression = expression_new(view->sheet, corner, text->str, NULL);
    if (!expression || !expression_value(expression, corner, &result, NULL))
        return value_error(ERR_NAME);
    if (result.kind == VALUE_BOOLEAN)
        return value_number(result.boolean);
    return result.kind == VALUE_TEXT ? value_error(ERR_VALUE) : result;
}

Value view_summarise(const PivotView *view, const ViewValues *values, const Group *records)
{
    if (values->cached->formula)
        return calculate_field(view, values->cached, records);
    return summarise(values->cached->values, records,
                     (SummaryKind)(values->summary - pivot_summaries));
}

static bool node_holds(const ViewAxis *axis, int node, int record)
{
    for (; node > 0; node = view_node(axis, node)->parent) {
        const ViewField *field = axis->keys->pdata[view_group(axis, node)->level - 1];
        if (field->of_record[record] != view_node(axis, node)->place)
            return false;
    }
    return true;
}

Value view_figure_shown(const PivotView *view, int values, const ViewLine *row,
                        const ViewLine *column)
{
    if (!row->summary && !column->summary)
        return *view_figure(view, values, row->node, column->node);
    if (row->summary && column->summary && row->summary != column->summary)
        return value_empty();
    const ViewAxis *rows = &view->axes[AXIS_ROWS], *columns = &view->axes[AXIS_COLUMNS];
    const Group *records = view_group(rows, row->node);
    g_autofree int *shared = g_new(int, records->count + 1);
    Group part = {.rows = shared};
    for (int i = 0; i < records->count; i++)
        if (node_holds(columns, column->node, records->rows[i]))
            shared[part.count++] = records->rows[i];
    ViewValues otherwise = g_array_index(view->values, ViewValues, values);
    otherwise.summary = row->summary ? row->summary : column->summary;
    return view_summarise(view, &otherwise, &part);
}

bool view_calculate(PivotView *view, GError **error)
{
    const ViewAxis *rows = &view->axes[AXIS_ROWS], *columns = &view->axes[AXIS_COLUMNS];
    double count = (double)rows->nodes->len * columns->nodes->len * MAX(view->values->len, 1);
    if (count > MOST_FIGURES)
        return fail(error, FAIL_LIMIT, "it would have more than %d cells", MOST_FIGURES);
    view->figures = ARENA_NEW(&view->cache->arena, Value, count);
    g_autoptr(Crossing) crossing = crossing_new(columns->groups, view->cache->record_count);
    for (int row = 0; row < (int)rows->nodes->len; row++) {
        const Group *parts = crossing_deal(crossing, view_group(rows, row));
        for (int i = 0; i < (int)view->values->len; i++)
            for (int column = 0; column < (int)columns->nodes->len; column++)
                *view_figure(view, i, row, column) = view_summarise(
                    view, &g_array_index(view->values, ViewValues, i), &parts[column]);
        if (!keep_going(error))
            return false;
    }
    for (int i = 0; i < (int)view->values->len; i++)
        if (!view_apply_shares(view, i, error))
            return false;
    return true;
}
