#include "calc/functions/groupby_axis.h"

#include "calc/evaluate.h"
#include "calc/functions/ordering.h"

#include <math.h>

void axis_clear(Grouping *axis)
{
    g_clear_pointer(&axis->groups, g_array_unref);
}

bool axis_read_order(Grouping *axis, int argument, int result_count)
{
    Call *call = axis->call;
    const Operand *order = call_operand(call, argument);
    axis->directions = ARENA_NEW(call->arena, int, axis->key_count);
    for (int i = 0; i < axis->key_count; i++)
        axis->directions[i] = 1;
    size_t count = call_given(call, argument) ? operand_size(order) : 0;
    for (size_t i = 0; i < count; i++) {
        Value given = call_to_number(call, operand_item(order, i));
        if (given.kind != VALUE_NUMBER || fabs(given.number) < 1 ||
            fabs(given.number) > axis->key_count + (count == 1 ? result_count : 0))
            return false;
        int index = (int)fabs(given.number), direction = given.number < 0 ? -1 : 1;
        if (index > axis->key_count)
            axis->sort_result = direction * (index - axis->key_count);
        else
            axis->directions[index - 1] = direction;
    }
    return true;
}

static const int *order_by_result(const Grouping *axis, const GArray *parts)
{
    int count = (int)parts->len;
    Array *results = call_new_array(axis->call, count, 1);
    for (int i = 0; results && i < count; i++)
        results->values[i] =
            axis->result(axis->data, &g_array_index(parts, Group, i), ABS(axis->sort_result) - 1);
    Operand grid = operand_array(results);
    return sorted_order(axis->call, &(SortKey){&grid, 0, axis->sort_result < 0 ? -1 : 1}, 1, count,
                        false);
}

static void add_group(const Grouping *axis, Group group)
{
    if (group.level == axis->key_count || group.level < -axis->total_depth)
        g_array_append_val(axis->groups, group);
    if (group.level == axis->key_count)
        return;
    g_autoptr(GArray) parts = group_split(group, axis->places[group.level]);
    /* Results order only the innermost groups; the outer ones keep the order of their keys. */
    bool by_result = axis->sort_result && group.level == axis->key_count - 1;
    const int *order = by_result ? order_by_result(axis, parts) : NULL;
    for (guint i = 0; i < parts->len && !axis->call->evaluation->halted; i++)
        add_group(axis, g_array_index(parts, Group, order ? (guint)order[i] : i));
    if (group.level < axis->total_depth)
        g_array_append_val(axis->groups, group);
}

static int *place_rows(const Grouping *axis, int key, int row_count)
{
    int *places = ARENA_NEW(axis->call->arena, int, row_count);
    g_autoptr(KeySet) keys = key_set_new();
    for (int row = 0; row < row_count; row++)
        places[row] = key_set_add(keys, operand_at(axis->fields, row, key));
    g_autofree int *ranks = key_set_ranks(keys, axis->directions[key]);
    for (int row = 0; row < row_count; row++)
        places[row] = ranks[places[row]];
    return places;
}

void axis_group(Grouping *axis, const Group *all)
{
    Arena *arena = axis->call->arena;
    axis->places = ARENA_NEW(arena, int *, axis->key_count);
    for (int key = 0; key < axis->key_count; key++)
        axis->places[key] = place_rows(axis, key, operand_rows(axis->fields));
    Group own = {.rows = ARENA_NEW(arena, int, all->count), .count = all->count};
    memcpy(own.rows, all->rows, sizeof(int) * (size_t)all->count);
    axis->groups = g_array_new(false, false, sizeof(Group));
    add_group(axis, own);
}

Value axis_label(const Grouping *axis, const Group *group, int key)
{
    if (key < group->level)
        return operand_at(axis->fields, group->rows[0], key);
    return value_text(key ? "" : ABS(axis->total_depth) > 1 ? "Grand Total" : "Total");
}
