/*
 * Each line gets a key from its content. Lines whose key is unique on both sides, and that keep
 * their order, are anchors (a patience diff). Equal lines that are left over were moved, and the
 * rest are paired by likeness between the anchors. Columns come first, by what they hold in any
 * order, so that the rows can then be compared in the columns that both sheets have.
 */
#include "check/diff/match.h"

#include "book/walk.h"

#define SKETCH_SIZE 32
#define ANCHOR_DEPTH 4
/* What an insert or a delete must explain, in lines, to be believed. */
#define SHIFT_COST 0.6

typedef struct LineMatcher LineMatcher;

/* The smallest hash in each of a few buckets: alike for columns that hold much the same values. */
typedef struct {
    uint64_t least[SKETCH_SIZE];
    uint64_t first;
} Sketch;

struct LineMatcher {
    Sheet *sheets[2];
    int counts[2];     /* The last line with content. */
    uint64_t *keys[2]; /* By line; 0 when it is empty. */
    int *partners[2];
    double (*likeness)(const LineMatcher *matcher, int before, int after); /* From 0 to 1. */
    Sketch *sketches[2];
    const LineMatch *columns;
};

static inline uint64_t mix(uint64_t hash)
{
    hash = (hash ^ hash >> 31) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 29;
}

static inline uint64_t hash_cell(const Cell *cell)
{
    uint64_t hash = cell->kind;
    if (cell->kind == VALUE_NUMBER) {
        memcpy(&hash, &cell->number, sizeof hash);
    } else if (cell->kind == VALUE_TEXT) {
        for (const char *at = cell->string->text; *at; at++)
            hash = hash * 1099511628211U + (unsigned char)*at;
    } else {
        hash =
            hash * 64 + (cell->kind == VALUE_ERROR ? cell->error + cell->picture : cell->boolean);
    }
    return mix(mix(hash + 1)) | 1;
}

/* Anchors */

typedef struct {
    uint64_t key;
    int line;
} Keyed;

typedef struct {
    int before, after;
} Pair;

static int by_key(const void *first, const void *second)
{
    const Keyed *a = first, *b = second;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : a->line - b->line;
}

static int by_line_before(const void *a, const void *b)
{
    return ((const Pair *)a)->before - ((const Pair *)b)->before;
}

static void pair_up(LineMatcher *matcher, int before, int after)
{
    matcher->partners[0][before] = after;
    matcher->partners[1][after] = before;
}

static GArray *unpaired_by_key(const LineMatcher *matcher, int side, Lines lines)
{
    GArray *keyed = g_array_new(false, false, sizeof(Keyed));
    for (int line = lines.first; line <= lines.last; line++)
        if (matcher->keys[side][line] && !matcher->partners[side][line])
            g_array_append_vals(keyed, &(Keyed){matcher->keys[side][line], line}, 1);
    g_array_sort(keyed, by_key);
    return keyed;
}

static bool is_unique(const GArray *keyed, guint index)
{
    const Keyed *item = &g_array_index(keyed, Keyed, index);
    return (!index || item[-1].key != item->key) &&
           (index + 1 == keyed->len || item[1].key != item->key);
}

static GArray *equal_lines(const LineMatcher *matcher, Lines before, Lines after, bool unique_only)
{
    g_autoptr(GArray) old = unpaired_by_key(matcher, 0, before);
    g_autoptr(GArray) new = unpaired_by_key(matcher, 1, after);
    GArray *pairs = g_array_new(false, false, sizeof(Pair));
    for (guint i = 0, k = 0; i < old->len && k < new->len;) {
        Keyed a = g_array_index(old, Keyed, i), b = g_array_index(new, Keyed, k);
        if (a.key == b.key && (!unique_only || (is_unique(old, i) && is_unique(new, k))))
            g_array_append_vals(pairs, &(Pair){a.line, b.line}, 1);
        i += a.key <= b.key;
        k += b.key <= a.key;
    }
    g_array_sort(pairs, by_line_before);
    return pairs;
}

/* Keeps the longest chain of pairs that are in the same order on both sides. */
static void keep_ordered(GArray *list)
{
    Pair *pairs = (Pair *)list->data;
    g_autofree int *ends = g_new(int, list->len + 1), *previous = g_new(int, list->len + 1);
    int length = 0;
    for (int i = 0; i < (int)list->len; i++) {
        int low = 0, high = length;
        while (low < high) {
            int middle = (low + high) / 2;
            if (pairs[ends[middle]].after < pairs[i].after)
                low = middle + 1;
            else
                high = middle;
        }
        previous[i] = low ? ends[low - 1] : -1;
        ends[low] = i;
        length = MAX(length, low + 1);
    }
    for (int k = length - 1; k > 0; k--)
        ends[k - 1] = previous[ends[k]];
    for (int k = 0; k < length; k++)
        pairs[k] = pairs[ends[k]];
    g_array_set_size(list, length);
}

static void find_anchors(LineMatcher *matcher, Lines before, Lines after, int depth)
{
    uint64_t *const *keys = matcher->keys;
    while (before.first <= before.last && after.first <= after.last &&
           keys[0][before.first] == keys[1][after.first])
        pair_up(matcher, before.first++, after.first++);
    while (before.first <= before.last && after.first <= after.last &&
           keys[0][before.last] == keys[1][after.last])
        pair_up(matcher, before.last--, after.last--);
    if (before.first > before.last || after.first > after.last || !depth)
        return;
    g_autoptr(GArray) anchors = equal_lines(matcher, before, after, true);
    keep_ordered(anchors);
    EACH_ITEM (const Pair, anchor, anchors) {
        find_anchors(matcher, (Lines){before.first, anchor->before - 1},
                     (Lines){after.first, anchor->after - 1}, depth - 1);
        pair_up(matcher, anchor->before, anchor->after);
        before.first = anchor->before + 1;
        after.first = anchor->after + 1;
    }
    if (anchors->len)
        find_anchors(matcher, before, after, depth - 1);
}

/* The lines between anchors */

static GArray *unpaired(const LineMatcher *matcher, int side, int first, int last)
{
    GArray *lines = g_array_new(false, false, sizeof(int));
    for (int line = first; line <= last; line++)
        if (!matcher->partners[side][line])
            g_array_append_val(lines, line);
    return lines;
}

/* Pairs some from the top and the others from the bottom; those between were inserted or deleted.
 */
static void pair_gap(LineMatcher *matcher, Pair above, Pair below)
{
    if (below.before - above.before < 2 || below.after - above.after < 2)
        return;
    g_autoptr(GArray) old_lines = unpaired(matcher, 0, above.before + 1, below.before - 1);
    g_autoptr(GArray) new_lines = unpaired(matcher, 1, above.after + 1, below.after - 1);
    const int *old = (const int *)old_lines->data, *new = (const int *)new_lines->data;
    int count = (int)MIN(old_lines->len, new_lines->len), split = count;
    int old_spare = (int)old_lines->len - count, new_spare = (int)new_lines->len - count;
    double gain = 0, best = 0;
    for (int i = count - 1; i >= 0 && old_spare != new_spare; i--) {
        gain += matcher->likeness(matcher, old[i + old_spare], new[i + new_spare]) -
                matcher->likeness(matcher, old[i], new[i]);
        split = gain > best + 1e-9 ? i : split;
        best = MAX(best, gain);
    }
    for (int i = 0; i < count; i++)
        pair_up(matcher, old[i < split ? i : i + old_spare], new[i < split ? i : i + new_spare]);
}

/* After a sort, a line that was also edited lies in no gap of its own, and is found by likeness. */
static void pair_edited_after_sort(LineMatcher *matcher, double least_alike)
{
    const guint most_compared = 200;
    g_autoptr(GArray) old = unpaired(matcher, 0, 1, matcher->counts[0]);
    g_autoptr(GArray) new = unpaired(matcher, 1, 1, matcher->counts[1]);
    if (old->len > most_compared || new->len > most_compared)
        return;
    for (guint i = 0; i < old->len; i++) {
        int before = g_array_index(old, int, i), best = 0;
        double most = 0;
        EACH_ITEM (const int, after, new) {
            double alike =
                matcher->partners[1][*after] ? 0 : matcher->likeness(matcher, before, *after);
            best = alike > most ? *after : best;
            most = MAX(most, alike);
        }
        if (most >= least_alike)
            pair_up(matcher, before, best);
    }
}

static void pair_the_rest(LineMatcher *matcher)
{
    Lines before = {1, matcher->counts[0]}, after = {1, matcher->counts[1]};
    g_autofree int *anchors = g_memdup2(matcher->partners[0], sizeof(int) * (before.last + 1));
    g_autoptr(GArray) moved = equal_lines(matcher, before, after, false);
    g_autoptr(GArray) old = unpaired_by_key(matcher, 0, before);
    g_autoptr(GArray) new = unpaired_by_key(matcher, 1, after);
    /* Among many edits, a few that happen to swap values are no move. */
    bool reordered = moved->len * 4 > MIN(old->len, new->len) * 3;
    for (guint i = 0; reordered && i < moved->len; i++)
        pair_up(matcher, g_array_index(moved, Pair, i).before, g_array_index(moved, Pair, i).after);
    if (reordered) {
        pair_edited_after_sort(matcher, 1); /* Those that only gained cells choose first. */
        pair_edited_after_sort(matcher, 0.5);
    }
    Pair above = {0};
    for (int line = 1; line <= before.last; line++)
        if (anchors[line]) {
            pair_gap(matcher, above, (Pair){line, anchors[line]});
            above = (Pair){line, anchors[line]};
        }
    pair_gap(matcher, above, (Pair){before.last + 1, after.last + 1});
}

static bool beats_staying(const LineMatcher *matcher)
{
    double gain = 0;
    int offset = 0, last = 0;
    for (int line = 1; line <= matcher->counts[0]; line++) {
        int partner = matcher->partners[0][line];
        if (partner == line)
            continue;
        gain += partner ? matcher->likeness(matcher, line, partner) : 0;
        gain -= line <= matcher->counts[1] ? matcher->likeness(matcher, line, line) : 0;
    }
    int shifts = 0;
    for (int line = 1; line <= matcher->counts[0]; line++) {
        int partner = matcher->partners[0][line];
        if (!partner)
            continue;
        shifts += (line > 1 && !matcher->partners[0][line - 1]) +
                  (partner > 1 && !matcher->partners[1][partner - 1]);
        offset |= partner - line;
        last = line;
    }
    return last && offset && gain > SHIFT_COST * MIN(shifts, 2 + shifts / 4.0);
}

/* The result */

static void find_shifts(LineMatch *match, Axis axis)
{
    g_autofree int *targets = g_new0(int, match->before_count + 1);
    for (int line = 1, rank = 0; line <= match->before_count; line++) {
        if (!match->to[line])
            continue;
        do
            rank++;
        while (!match->from[rank]);
        targets[line - 1] = rank;
        if (rank != match->to[line])
            match->reordered =
                (Lines){match->reordered.first ? match->reordered.first : rank, rank};
    }
    Range area = range_with_span(WHOLE_SHEET, axis, (Lines){1, match->before_count});
    match->shifts =
        move_by_targets(MOVE_LINES, axis, area, targets, match->after_count - match->before_count);
}

/* Lines past the last pair were filled or cleared, not inserted or deleted, unless they `vanished`.
 */
static LineMatch finish(LineMatcher *matcher, Axis axis, bool vanished)
{
    LineMatch match = {matcher->counts[0], matcher->counts[1], matcher->partners[0],
                       matcher->partners[1]};
    while (match.after_count && !match.from[match.after_count])
        match.after_count--;
    while (match.before_count && !match.to[match.before_count] && !vanished)
        match.before_count--;
    if (match.before_count)
        find_shifts(&match, axis);
    return match;
}

static bool has_cells_after(const Sheet *sheet, Axis axis, int line)
{
    for (int number = axis == AXIS_ROWS ? line + 1 : 1; number <= sheet->row_count; number++) {
        const Row *row = sheet_row(sheet, number);
        if (row->count && (axis == AXIS_ROWS || cell_column(&row->cells[row->count - 1]) > line))
            return true;
    }
    return false;
}

static LineMatch match_lines(LineMatcher *matcher, Axis axis)
{
    for (int side = 0; side < 2; side++)
        matcher->partners[side] = g_new0(int, matcher->counts[side] + 1);
    find_anchors(matcher, (Lines){1, matcher->counts[0]}, (Lines){1, matcher->counts[1]},
                 ANCHOR_DEPTH);
    pair_the_rest(matcher);
    int common = MIN(matcher->counts[0], matcher->counts[1]);
    if (!beats_staying(matcher))
        for (int side = 0; side < 2; side++)
            for (int line = 1; line <= matcher->counts[side]; line++)
                matcher->partners[side][line] = line <= common ? line : 0;
    /* Lines at the end that left not even a format behind were deleted. */
    Lines across = range_span(sheet_extent(matcher->sheets[0]), axis_across(axis));
    bool vanished = common && matcher->partners[1][matcher->counts[1]] && span_length(across) > 1 &&
                    !has_cells_after(matcher->sheets[1], axis, matcher->counts[1]);
    g_free(matcher->keys[0]);
    g_free(matcher->keys[1]);
    return finish(matcher, axis, vanished);
}

/* Columns */

static double column_likeness(const LineMatcher *matcher, int before, int after)
{
    const Sketch *a = &matcher->sketches[0][before], *b = &matcher->sketches[1][after];
    int same = 0, used = 0;
    for (int i = 0; i < SKETCH_SIZE; i++) {
        used += a->least[i] || b->least[i];
        same += a->least[i] && a->least[i] == b->least[i];
    }
    double alike = used ? (double)same / used : 0;
    return a->first && a->first == b->first ? (3 + alike) / 4 : alike * 0.9;
}

static void sketch_columns(LineMatcher *matcher, int side)
{
    const Sheet *sheet = matcher->sheets[side];
    Sketch *sketches = matcher->sketches[side] = g_new0(Sketch, sheet->column_count + 1);
    EACH_CELL (cell, at, sheet) {
        if (cell->kind == VALUE_EMPTY)
            continue;
        Sketch *sketch = &sketches[at.column];
        uint64_t hash = hash_cell(cell), *least = &sketch->least[hash / 2 % SKETCH_SIZE];
        if (!sketch->first && !*least)
            sketch->first = cell->kind == VALUE_TEXT ? hash : 0;
        *least = *least && *least < hash ? *least : hash;
    }
    uint64_t *keys = matcher->keys[side] = g_new0(uint64_t, sheet->column_count + 1);
    for (int column = 1; column <= matcher->counts[side]; column++) {
        keys[column] = sketches[column].first;
        for (int i = 0; i < SKETCH_SIZE && !sketches[column].first; i++)
            keys[column] += sketches[column].least[i];
    }
}

/* Rows */

static double row_likeness(const LineMatcher *matcher, int before, int after)
{
    const Row *old = sheet_row(matcher->sheets[0], before),
              *new = sheet_row(matcher->sheets[1], after);
    int same = 0, used = 0;
    for (int i = 0; i < old->count; i++) {
        const Cell *cell = &old->cells[i];
        int column =
            cell->kind == VALUE_EMPTY ? 0 : match_forward(matcher->columns, cell_column(cell));
        if (!column)
            continue;
        bool equal = value_identical(cell_value(cell), cell_value(row_cell(new, column)));
        same += equal;
        used += equal || !cell->detail;
    }
    return used ? (double)same / used : 0;
}

/* `seeds` is 0 for the columns that do not count. Results count only in a row without constants. */
static uint64_t row_key(const Sheet *sheet, const Row *row, const uint64_t *seeds)
{
    uint64_t constants = 0, results = 0;
    for (int i = 0; i < row->count; i++) {
        const Cell *cell = &row->cells[i];
        uint64_t *sum = cell_formula(sheet, cell) ? &results : &constants;
        if (cell->kind != VALUE_EMPTY && seeds[cell_column(cell)])
            *sum += mix(hash_cell(cell) * seeds[cell_column(cell)]);
    }
    return constants ? constants : results;
}

static void key_rows(LineMatcher *matcher)
{
    g_autofree uint64_t *old_seeds = g_new0(uint64_t, matcher->sheets[0]->column_count + 1);
    g_autofree uint64_t *new_seeds = g_new0(uint64_t, matcher->sheets[1]->column_count + 1);
    for (int column = 1; column <= matcher->sheets[0]->column_count; column++) {
        int partner = match_forward(matcher->columns, column);
        if (partner >= 1 && partner <= matcher->sheets[1]->column_count &&
            column_likeness(matcher, column, partner) > 0)
            old_seeds[column] = new_seeds[partner] = mix(column) | 1;
    }
    for (int side = 0; side < 2; side++) {
        const Sheet *sheet = matcher->sheets[side];
        matcher->keys[side] = g_new0(uint64_t, matcher->counts[side] + 1);
        for (int number = 1; number <= matcher->counts[side]; number++)
            matcher->keys[side][number] =
                row_key(sheet, sheet_row(sheet, number), side ? new_seeds : old_seeds);
    }
}

void match_sheets(Sheet *before, Sheet *after, LineMatch matches[2])
{
    Range old = sheet_extent(before), new = sheet_extent(after);
    LineMatcher matcher = {{before, after}, {old.right, new.right}, .likeness = column_likeness};
    sketch_columns(&matcher, 0);
    sketch_columns(&matcher, 1);
    matches[AXIS_COLUMNS] = match_lines(&matcher, AXIS_COLUMNS);

    matcher.counts[0] = old.bottom;
    matcher.counts[1] = new.bottom;
    matcher.likeness = row_likeness;
    matcher.columns = &matches[AXIS_COLUMNS];
    key_rows(&matcher);
    matches[AXIS_ROWS] = match_lines(&matcher, AXIS_ROWS);
    g_free(matcher.sketches[0]);
    g_free(matcher.sketches[1]);
}

void match_clear(LineMatch *match)
{
    g_free(match->to);
    g_free(match->from);
    move_clear(&match->shifts);
}
