#include "calc/grouping.h"

#include "base/value/coerce.h"
#include "calc/line.h"

#define FIRST_SLOTS 16

typedef struct {
    guint hash;
    int number; /* The key's plus one, or 0 in a free slot. */
} KeySlot;

struct KeySet {
    GArray *values;
    KeySlot *slots; /* At most half full. */
    guint mask;
};

KeySet *key_set_new(void)
{
    KeySet *keys = g_new(KeySet, 1);
    *keys = (KeySet){.values = g_array_new(false, false, sizeof(Value)),
                     .slots = g_new0(KeySlot, FIRST_SLOTS),
                     .mask = FIRST_SLOTS - 1};
    return keys;
}

void key_set_free(KeySet *keys)
{
    if (!keys)
        return;
    g_array_unref(keys->values);
    g_free(keys->slots);
    g_free(keys);
}

int key_set_count(const KeySet *keys)
{
    return (int)keys->values->len;
}

Value key_set_at(const KeySet *keys, int number)
{
    g_assert(number >= 0 && number < key_set_count(keys));
    return g_array_index(keys->values, Value, number);
}

/* The one that holds the value, or the free one where it belongs. */
static KeySlot *slot_for(const KeySet *keys, Value value, guint hash)
{
    for (guint at = hash;; at++) {
        KeySlot *slot = &keys->slots[at & keys->mask];
        if (!slot->number ||
            (slot->hash == hash && value_same_key(key_set_at(keys, slot->number - 1), value)))
            return slot;
    }
}

static void grow(KeySet *keys)
{
    g_autofree KeySlot *old = keys->slots;
    guint old_count = keys->mask + 1;
    keys->mask = 2 * old_count - 1;
    keys->slots = g_new0(KeySlot, 2 * (size_t)old_count);
    for (const KeySlot *slot = old; slot < old + old_count; slot++)
        if (slot->number)
            *slot_for(keys, key_set_at(keys, slot->number - 1), slot->hash) = *slot;
}

int key_set_add(KeySet *keys, Value value)
{
    if (keys->values->len > keys->mask / 2)
        grow(keys);
    guint hash = value_key_hash(value);
    KeySlot *slot = slot_for(keys, value, hash);
    if (!slot->number) {
        g_array_append_val(keys->values, value);
        *slot = (KeySlot){.hash = hash, .number = key_set_count(keys)};
    }
    return slot->number - 1;
}

int key_set_find(const KeySet *keys, Value value)
{
    return slot_for(keys, value, value_key_hash(value))->number - 1;
}

int key_compare(Value a, Value b, int direction)
{
    if (a.kind == VALUE_EMPTY || b.kind == VALUE_EMPTY)
        return (a.kind == VALUE_EMPTY) - (b.kind == VALUE_EMPTY);
    return direction * coerce_compare(a, b);
}

typedef struct {
    const KeySet *keys;
    int direction;
} KeyOrder;

static int compare_keys(const void *a, const void *b, void *data)
{
    const KeyOrder *order = data;
    return key_compare(key_set_at(order->keys, *(const int *)a),
                       key_set_at(order->keys, *(const int *)b), order->direction);
}

int *key_set_ranks(const KeySet *keys, int direction)
{
    int count = key_set_count(keys);
    g_autofree int *sorted = g_new(int, count + 1);
    for (int i = 0; i < count; i++)
        sorted[i] = i;
    g_qsort_with_data(sorted, count, sizeof(int), compare_keys,
                      &(KeyOrder){.keys = keys, .direction = direction});
    int *ranks = g_new(int, count + 1);
    for (int i = 0; i < count; i++)
        ranks[sorted[i]] = i;
    return ranks;
}

/* Groups */

static int compare_places(const void *a, const void *b, void *data)
{
    const int *places = data;
    return places[*(const int *)a] - places[*(const int *)b];
}

GArray *group_split(Group group, const int *places)
{
    g_qsort_with_data(group.rows, group.count, sizeof(int), compare_places, (int *)places);
    GArray *parts = g_array_new(false, false, sizeof(Group));
    for (int first = 0, end = 0; first < group.count; first = end) {
        while (end < group.count && places[group.rows[end]] == places[group.rows[first]])
            end++;
        Group part = {.rows = group.rows + first, .count = end - first, .level = group.level + 1};
        g_array_append_val(parts, part);
    }
    return parts;
}

struct Crossing {
    int level_count, group_count;
    size_t row_count;
    int *owners;  /* For each level and row: its group's index plus one, or 0. */
    Group *hands; /* Each has room for all the rows of its group. */
    int *room;
};

Crossing *crossing_new(const GArray *groups, int row_count)
{
    Crossing *crossing = g_new(Crossing, 1);
    *crossing = (Crossing){.group_count = (int)groups->len, .row_count = (size_t)row_count};
    size_t total = 0;
    EACH_ITEM (const Group, group, groups) {
        crossing->level_count = MAX(crossing->level_count, group->level + 1);
        total += (size_t)group->count;
    }
    crossing->owners = g_new0(int, crossing->row_count *(size_t)crossing->level_count + 1);
    crossing->hands = g_new(Group, groups->len + 1);
    int *room = crossing->room = g_new(int, total + 1);
    for (int i = 0; i < crossing->group_count; i++) {
        const Group *group = &g_array_index(groups, Group, i);
        int *owners = crossing->owners + crossing->row_count * (size_t)group->level;
        for (int k = 0; k < group->count; k++)
            owners[group->rows[k]] = i + 1;
        crossing->hands[i] = (Group){.rows = room, .level = group->level};
        room += group->count;
    }
    return crossing;
}

void crossing_free(Crossing *crossing)
{
    g_free(crossing->owners);
    g_free(crossing->hands);
    g_free(crossing->room);
    g_free(crossing);
}

const Group *crossing_deal(Crossing *crossing, const Group *other)
{
    for (int i = 0; i < crossing->group_count; i++)
        crossing->hands[i].count = 0;
    for (int level = 0; level < crossing->level_count; level++) {
        const int *owners = crossing->owners + crossing->row_count * (size_t)level;
        for (int k = 0; k < other->count; k++) {
            int row = other->rows[k];
            if (!owners[row])
                continue;
            Group *hand = &crossing->hands[owners[row] - 1];
            hand->rows[hand->count++] = row;
        }
    }
    return crossing->hands;
}
