#include "calc/line.h"

#include "base/text.h"
#include "calc/evaluate.h"
#include "calc/memo.h"

#include <stdlib.h>

#define USES_BEFORE_SORTING 8
#define USES_BEFORE_GRAMS 16
#define MOST_GRAMS (8 << 20)

/* The places of one key. */
typedef struct {
    Value key;
    guint hash;
    int count;
    int *places; /* Its capacity is the next power of two. */
} KeyPlaces;

/* An open-addressed hash table. */
typedef struct {
    KeyPlaces **slots;
    guint capacity, count;
    int length; /* How many of the line's values it has taken in. */
} KeyIndex;

struct Line {
    Value *values;
    int filled, capacity;
    int length; /* As last asked for. */
    int steady; /* How often in a row it was that. */
    KeyIndex groupings[2];
    KeyIndex grams; /* Each run of four characters. */
    size_t gram_count;
    int pattern_uses;
    Engine *engine;
    int *sorted;
    int sorted_count, sorted_length;
    bool ascends;
    Arena arena;
};

bool value_same_key(Value a, Value b)
{
    if (a.kind != b.kind)
        return false;
    if (a.kind == VALUE_NUMBER)
        return a.number == b.number;
    return a.kind == VALUE_TEXT ? a.text == b.text || text_equal_nocase(a.text, b.text)
                                : value_identical(a, b);
}

/* The same for a letter's cases. */
static gunichar folded(const char *character)
{
    return *character & 0x80 ? g_unichar_tolower(g_unichar_toupper(g_utf8_get_char(character)))
                             : (gunichar)g_ascii_tolower(*character);
}

static guint hash_text(const char *text)
{
    guint hash = 2166136261U;
    for (const char *at = text; *at; at = g_utf8_next_char(at))
        hash = (hash ^ (*at & 0x80 ? folded(at) | 32 : (gunichar)*at | 32)) * 16777619U;
    return hash ^ hash >> 15;
}

guint value_key_hash(Value value)
{
    if (value.kind == VALUE_TEXT)
        return hash_text(value.text);
    if (value.kind != VALUE_NUMBER)
        return value.kind;
    uint64_t bits;
    memcpy(&bits, &(double){value.number + 0.0}, sizeof bits);
    return (guint)((bits ^ bits >> 32) * 0x9E3779B97F4A7C15U >> 32);
}

void line_free(void *data)
{
    Line *line = data;
    g_free(line->values);
    g_free(line->groupings[0].slots);
    g_free(line->groupings[1].slots);
    g_free(line->grams.slots);
    g_free(line->sorted);
    arena_clear(&line->arena);
    g_free(line);
}

static Line *remembered_line(Call *call, const Operand *grid, int columns, int length)
{
    enum { BYTES_PER_PLACE = 64 };
    Operand searched = *grid;
    if (grid->kind == OPERAND_AREA)
        searched.area.range.right = grid->area.range.left + columns - 1;
    Memo *memo = memo_of_grid(call, MEMO_LINE, &searched, columns);
    if (!memo || memo->uses <= 2)
        return NULL;
    if (!memo->data) {
        memo->data = g_new0(Line, 1);
        memo->destroy = line_free;
    }
    memo_weigh(call, memo, MAX(memo->bytes, (size_t)length * BYTES_PER_PLACE));
    return memo->data;
}

Line *line_of(Call *call, const Operand *grid, int columns, int length)
{
    if (length < MEMO_LEAST_CELLS)
        return NULL;
    bool is_kept = grid->kind == OPERAND_AREA || (grid->kind == OPERAND_ARRAY && grid->array->id);
    if (!is_kept && !call->line) {
        call->line = g_new0(Line, 1);
        return NULL;
    }
    Line *line = is_kept ? remembered_line(call, grid, columns, length) : call->line;
    if (!line)
        return NULL;
    line->engine = call->evaluation->engine;
    if (length > line->capacity) {
        line->capacity = MAX(length, line->capacity + line->capacity / 2);
        line->values = g_renew(Value, line->values, (size_t)line->capacity);
    }
    for (; line->filled < length; line->filled++)
        line->values[line->filled] =
            operand_at(grid, line->filled / columns, line->filled % columns);
    line->steady = line->length == length ? line->steady + 1 : 0;
    line->length = length;
    return line;
}

const Value *line_values(const Line *line)
{
    return line->values;
}

static KeyPlaces **find_slot(const KeyIndex *grouping, Value key, guint hash)
{
    for (guint i = hash;; i++) {
        KeyPlaces **slot = &grouping->slots[i & (grouping->capacity - 1)];
        if (!*slot || ((*slot)->hash == hash && value_same_key((*slot)->key, key)))
            return slot;
    }
}

static void make_room(KeyIndex *grouping)
{
    if (2 * grouping->count < grouping->capacity)
        return;
    KeyIndex old = *grouping;
    grouping->capacity = MAX(4 * old.capacity, 64);
    grouping->slots = g_new0(KeyPlaces *, grouping->capacity);
    for (guint i = 0; i < old.capacity; i++) {
        if (old.slots[i])
            *find_slot(grouping, old.slots[i]->key, old.slots[i]->hash) = old.slots[i];
    }
    g_free(old.slots);
}

static void add_place(Line *line, KeyIndex *grouping, Value key, int place)
{
    make_room(grouping);
    guint hash = value_key_hash(key);
    KeyPlaces **slot = find_slot(grouping, key, hash), *group = *slot;
    if (!group) {
        group = *slot = arena_alloc(&line->arena, sizeof *group + 2 * sizeof(int));
        *group = (KeyPlaces){key, hash, 0, (int *)(group + 1)};
        grouping->count++;
    } else if (group->places[group->count - 1] == place) {
        return;
    } else if (group->count >= 2 && !(group->count & (group->count - 1))) {
        size_t size = (size_t)group->count * sizeof(int);
        group->places = memcpy(arena_alloc(&line->arena, 2 * size), group->places, size);
    }
    group->places[group->count++] = place;
}

int places_seek(Places places, int place)
{
    int low = 0, high = places.count;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (places.places[middle] < place)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Places places_in_order(Arena *arena, Places places, int end)
{
    enum { BITS = 64, BITS_PER_COMPARISON = 512 };
    int *ordered = arena_alloc(arena, (size_t)places.count * sizeof(int) + 1), count = 0;
    if (places.count < end / BITS_PER_COMPARISON) {
        memcpy(ordered, places.places, (size_t)places.count * sizeof(int));
        qsort(ordered, (size_t)places.count, sizeof(int), compare_ints);
        for (int i = 0; i < places.count; i++)
            if (!count || ordered[i] != ordered[count - 1])
                ordered[count++] = ordered[i];
        return (Places){ordered, count};
    }
    uint64_t *bits = ARENA_NEW(arena, uint64_t, end / BITS + 1);
    for (int i = 0; i < places.count; i++)
        bits[places.places[i] / BITS] |= (uint64_t)1 << places.places[i] % BITS;
    for (int i = 0; i <= end / BITS; i++)
        for (uint64_t word = bits[i]; word; word &= word - 1)
            ordered[count++] = BITS * i + __builtin_ctzll(word);
    return (Places){ordered, count};
}

static Places places_of(const Line *line, const KeyIndex *index, Value key)
{
    const KeyPlaces *group = index->slots ? *find_slot(index, key, value_key_hash(key)) : NULL;
    Places found = group ? (Places){group->places, group->count} : (Places){&line->length, 0};
    if (index->length > line->length)
        found.count = places_seek(found, line->length);
    return found;
}

Places line_find(Call *call, Line *line, Value key, bool loose)
{
    KeyIndex *grouping = &line->groupings[loose];
    for (; grouping->length < line->length; grouping->length++) {
        Value value = line->values[grouping->length];
        Value number = loose && value.kind == VALUE_TEXT ? call_to_number(call, value) : value;
        add_place(line, grouping, number.kind == VALUE_NUMBER ? number : value, grouping->length);
    }
    return places_of(line, grouping, key);
}

/* Patterns. A gram is four characters as one number, with NULs around the text. */

enum { GRAM_CHARACTERS = 4, GRAM_BITS = 13 };

static uint64_t gram_after(uint64_t gram, const char *character)
{
    uint64_t next = folded(character) % (1U << GRAM_BITS);
    return (gram << GRAM_BITS | next) % (1ULL << GRAM_BITS * GRAM_CHARACTERS);
}

static void index_grams(Line *line)
{
    for (KeyIndex *grams = &line->grams;
         grams->length < line->length && line->gram_count < MOST_GRAMS; grams->length++) {
        Value value = line->values[grams->length];
        uint64_t gram = 0;
        for (const char *at = value.text; value.kind == VALUE_TEXT; at = g_utf8_next_char(at)) {
            add_place(line, grams, value_number((double)(gram = gram_after(gram, at))),
                      grams->length);
            line->gram_count++;
            if (!*at)
                break;
        }
    }
}

bool line_find_pattern(Line *line, const char *pattern, Places *candidates)
{
    if (line->pattern_uses < USES_BEFORE_GRAMS) {
        line->pattern_uses++;
        return false;
    }
    index_grams(line);
    bool found = false;
    uint64_t gram = 0;
    int known = GRAM_CHARACTERS - 1;
    for (const char *at = pattern; line->grams.length >= line->length; at = g_utf8_next_char(at)) {
        known = *at && strchr("*?~", *at) ? 0 : known + 1;
        gram = gram_after(gram, at);
        Places places = known >= GRAM_CHARACTERS
                            ? places_of(line, &line->grams, value_number((double)gram))
                            : (Places){0};
        if (places.places && (!found || places.count < candidates->count)) {
            *candidates = places;
            found = true;
        }
        if (!*at)
            break;
    }
    return found;
}

static int compare_places(const void *a, const void *b, void *values)
{
    double first = ((const Value *)values)[*(const int *)a].number;
    double second = ((const Value *)values)[*(const int *)b].number;
    return (first > second) - (first < second);
}

bool line_sort(Line *line, Places *sorted)
{
    if (line->sorted_length != line->length) {
        if (line->steady < USES_BEFORE_SORTING)
            return false;
        memo_retire(line->engine, line->sorted, g_free);
        line->sorted = g_new(int, (size_t)line->length);
        line->sorted_length = line->length;
        line->sorted_count = 0;
        for (int i = 0; i < line->length; i++) {
            if (line->values[i].kind == VALUE_NUMBER)
                line->sorted[line->sorted_count++] = i;
        }
        g_qsort_with_data(line->sorted, line->sorted_count, sizeof(int), compare_places,
                          line->values);
        line->ascends = true;
        for (int i = 1; i < line->sorted_count; i++)
            line->ascends &= line->sorted[i - 1] < line->sorted[i];
    }
    *sorted = (Places){line->sorted, line->sorted_count};
    return true;
}

bool line_ascends(const Line *line)
{
    return line->ascends;
}

Places line_narrow(const Line *line, Places sorted, const Criterion *criterion)
{
    bool upper = criterion->relation >= RELATION_GREATER;
    int low = 0, high = sorted.count;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (criterion_holds_for(criterion, line->values[sorted.places[middle]].number) != upper)
            low = middle + 1;
        else
            high = middle;
    }
    return upper ? (Places){sorted.places + low, sorted.count - low} : (Places){sorted.places, low};
}
