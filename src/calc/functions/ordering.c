/* FILTER, SORT and UNIQUE. */
#include "calc/functions/ordering.h"
#include "calc/lazy.h"

#include "calc/grouping.h"
#include "calc/line.h"

static Value along(const Operand *grid, bool sideways, int index, int across)
{
    return sideways ? operand_at(grid, across, index) : operand_at(grid, index, across);
}

static Operand fn_filter(Call *call)
{
    const Operand *grid = call_operand(call, 0), *include = call_operand(call, 1);
    bool sideways = operand_columns(include) != 1 || operand_rows(include) != operand_rows(grid);
    int length = operand_length(grid, sideways), count = 0;
    bool single = operand_size(include) == 1;
    if (!single && sideways && (operand_rows(include) != 1 || operand_columns(include) != length))
        return operand_error(ERR_VALUE);
    const Value *usual = sideways ? NULL : lazy_usual(include);
    bool is_sparse = usual && value_identical(call_to_boolean(call, *usual), value_boolean(false));
    Places tried = is_sparse ? lazy_unusual_rows(include) : (Places){NULL, length};
    int *kept = arena_alloc(call->arena, sizeof(int) * (size_t)tried.count + 1);
    for (int k = 0; k < tried.count; k++) {
        int i = is_sparse ? tried.places[k] : k;
        Value wanted = call_to_boolean(call, along(include, sideways, single ? 0 : i, 0));
        if (wanted.kind == VALUE_ERROR)
            return operand_value(wanted);
        if (wanted.boolean)
            kept[count++] = i;
        else if (!sideways && i >= operand_distinct_rows(include))
            break;
    }
    if (!count)
        return call_given(call, 2) ? *call_operand(call, 2) : operand_error(ERR_CALC);
    return call_pick(call, grid, sideways, kept, count);
}

typedef struct {
    const SortKey *keys;
    int key_count;
    const Value *values; /* The keys of each row, side by side. */
} Sorting;

static int compare_rows(const void *a, const void *b, void *data)
{
    const Sorting *sorting = data;
    const Value *first = sorting->values + (size_t) * (const int *)a * sorting->key_count;
    const Value *second = sorting->values + (size_t) * (const int *)b * sorting->key_count;
    for (int i = 0; i < sorting->key_count; i++) {
        int order = key_compare(first[i], second[i], sorting->keys[i].direction);
        if (order)
            return order;
    }
    return 0;
}

int *sorted_order(Call *call, const SortKey *keys, int key_count, int count, bool sideways)
{
    int *order = arena_alloc(call->arena, sizeof(int) * (size_t)count);
    Array *values = call_new_array(call, count, key_count);
    for (int i = 0; i < count; i++) {
        order[i] = i;
        for (int k = 0; values && k < key_count; k++)
            *array_at(values, i, k) = along(keys[k].grid, sideways, i, keys[k].column);
    }
    if (values)
        g_qsort_with_data(order, count, sizeof(int), compare_rows,
                          &(Sorting){keys, key_count, values->values});
    return order;
}

/* A whole number from an argument that may hold one for each key; 0 when there is none. */
static int nth_setting(Call *call, int argument, size_t index, CellError *error)
{
    if (!call_given(call, argument))
        return 1;
    const Operand *operand = call_operand(call, argument);
    Value number =
        call_to_number(call, operand_item(operand, MIN(index, operand_size(operand) - 1)));
    if (number.kind == VALUE_ERROR)
        *error = number.error;
    return number.kind == VALUE_NUMBER ? (int)CLAMP(number.number, -2, INT32_MAX) : 0;
}

static Operand fn_sort(Call *call)
{
    const Operand *grid = call_operand(call, 0);
    bool sideways = call_flag(call, 3);
    int count = (int)MIN(operand_size(call_operand(call, 1)), MAX_COLUMNS),
        length = operand_length(grid, sideways);
    SortKey *keys = ARENA_NEW(call->arena, SortKey, count);
    CellError error = ERR_VALUE;
    for (int i = 0; i < count; i++) {
        keys[i] = (SortKey){grid, nth_setting(call, 1, (size_t)i, &error) - 1,
                            nth_setting(call, 2, (size_t)i, &error)};
        if (keys[i].column < 0 || keys[i].column >= operand_length(grid, !sideways) ||
            ABS(keys[i].direction) != 1)
            return operand_error(error);
    }
    return call_pick(call, grid, sideways, sorted_order(call, keys, count, length, sideways),
                     length);
}

static Operand fn_sortby(Call *call)
{
    const Operand *grid = call_operand(call, 0);
    bool sideways = operand_columns(call_operand(call, 1)) > 1;
    int count = call->count / 2, length = operand_length(grid, sideways);
    SortKey *keys = ARENA_NEW(call->arena, SortKey, count);
    CellError error = ERR_VALUE;
    for (int i = 0; i < count; i++) {
        const Operand *by = call_operand(call, 1 + 2 * i);
        keys[i] = (SortKey){by, 0, nth_setting(call, 2 + 2 * i, 0, &error)};
        if (operand_length(by, sideways) != length || operand_length(by, !sideways) != 1 ||
            ABS(keys[i].direction) != 1)
            return operand_error(error);
    }
    return call_pick(call, grid, sideways, sorted_order(call, keys, count, length, sideways),
                     length);
}

typedef struct {
    const Operand *grid;
    bool sideways;
    int index, repeats;
} SortedLine;

static guint hash_record(const void *data)
{
    const SortedLine *record = data;
    guint hash = 0;
    for (int i = 0; i < operand_length(record->grid, !record->sideways); i++)
        hash = hash * 31 + value_key_hash(along(record->grid, record->sideways, record->index, i));
    return hash;
}

static gboolean same_record(const void *a, const void *b)
{
    const SortedLine *first = a, *second = b;
    for (int i = 0; i < operand_length(first->grid, !first->sideways); i++) {
        if (!value_same_key(along(first->grid, first->sideways, first->index, i),
                            along(first->grid, first->sideways, second->index, i)))
            return false;
    }
    return true;
}

static Operand fn_unique(Call *call)
{
    const Operand *grid = call_operand(call, 0);
    bool sideways = call_flag(call, 1);
    int length = operand_length(grid, sideways), distinct = 0, count = 0;
    if (!sideways) /* One repeat of the last distinct row tells all about the rest. */
        length = MIN(length, operand_distinct_rows(grid) + 1);
    g_autofree SortedLine *records = g_new(SortedLine, (size_t)length);
    g_autoptr(GHashTable) seen = g_hash_table_new(hash_record, same_record);
    for (int i = 0; i < length; i++) {
        records[distinct] = (SortedLine){grid, sideways, i};
        SortedLine *earlier = g_hash_table_lookup(seen, &records[distinct]);
        if (earlier)
            earlier->repeats++;
        else
            g_hash_table_add(seen, &records[distinct++]);
    }
    int *kept = arena_alloc(call->arena, sizeof(int) * (size_t)distinct);
    for (int i = 0; i < distinct; i++) {
        if (!call_flag(call, 2) || !records[i].repeats)
            kept[count++] = records[i].index;
    }
    return count ? call_pick(call, grid, sideways, kept, count) : operand_error(ERR_CALC);
}

const Function ordering_functions[] = {
    {"FILTER", "array:g include:g^ [if_empty:a]", .general = fn_filter,
     .flags = FUNCTION_WORKSHEET | FUNCTION_ARRAY,
     .examples = {{"FILTER({1;2;3},{1;2;3}>1)", "{2;3}"},
                  {"FILTER({1,2},{0,0})", "#CALC!"},
                  {"FILTER({1,2},{0,0},\"none\")", "none"}}},
    {"SORT", "array:g [sort_index:g] [sort_order:g] [by_column:b]", .general = fn_sort,
     .flags = FUNCTION_WORKSHEET | FUNCTION_ARRAY,
     .examples = {{"SORT({\"b\";2;\"A\"})", "{2;A;b}"},
                  {"SORT({1,1;2,1;3,0},{2,1},{1,-1})", "{3,0;2,1;1,1}"}}},
    {"SORTBY", "array:g by_array:g [sort_order:g] [more:g]...", .general = fn_sortby,
     .flags = FUNCTION_NEWER | FUNCTION_ARRAY,
     .examples = {{"SORTBY({\"a\",\"b\"},{1,2},-1)", "{b,a}"}}},
    {"UNIQUE", "array:g [by_column:b] [exactly_once:b]", .general = fn_unique,
     .flags = FUNCTION_NEWER | FUNCTION_ARRAY,
     .examples = {{"UNIQUE({\"a\";\"A\";1})", "{a;1}"}, {"UNIQUE({1,1,2},TRUE,TRUE)", "2"}}},
    {0},
};
