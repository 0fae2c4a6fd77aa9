#include "calc/functions/grouping.h"

#include "calc/evaluate.h"
#include "calc/functions/ordering.h"
#include "calc/line.h"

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

static GArray *split(const Grouping *axis, Group group)
{
    GArray *parts = g_array_new(false, false, sizeof(Group));
    for (int first = 0, end = 0; first < group.count; first = end) {
        Value key = operand_at(axis->fields, group.rows[first], group.level);
        end++;
        while (end < group.count &&
               value_same_key(operand_at(axis->fields, group.rows[end], group.level), key))
            end++;
        Group part = {group.rows + first, end - first, group.level + 1};
        g_array_append_val(parts, part);
    }
    return parts;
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
    g_autoptr(GArray) parts = split(axis, group);
    /* Results order only the innermost groups; the outer ones keep the order of their keys. */
    bool by_result = axis->sort_result && group.level == axis->key_count - 1;
    const int *order = by_result ? order_by_result(axis, parts) : NULL;
    for (guint i = 0; i < parts->len && !axis->call->evaluation->halted; i++)
        add_group(axis, g_array_index(parts, Group, order ? (guint)order[i] : i));
    if (group.level < axis->total_depth)
        g_array_append_val(axis->groups, group);
}

void axis_group(Grouping *axis, const bool *wanted, int row_count)
{
    Call *call = axis->call;
    SortKey *keys = ARENA_NEW(call->arena, SortKey, axis->key_count);
    for (int i = 0; i < axis->key_count; i++)
        keys[i] = (SortKey){axis->fields, i, axis->directions[i]};
    int *order = sorted_order(call, keys, axis->key_count, row_count, false), count = 0;
    for (int i = 0; i < row_count; i++) {
        if (wanted[order[i]])
            order[count++] = order[i];
    }
    axis->groups = g_array_new(false, false, sizeof(Group));
    add_group(axis, (Group){order, count});
}

Value axis_label(const Grouping *axis, const Group *group, int key)
{
    if (key < group->level)
        return operand_at(axis->fields, group->rows[0], key);
    return value_text(key ? "" : ABS(axis->total_depth) > 1 ? "Grand Total" : "Total");
}
