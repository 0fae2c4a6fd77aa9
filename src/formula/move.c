#include "formula/move.h"

Label lines_name(Axis axis, Lines lines)
{
    Label first = column_name(lines.first), last = column_name(lines.last), name;
    if (axis == AXIS_ROWS) {
        g_snprintf(first.text, sizeof first.text, "%d", lines.first);
        g_snprintf(last.text, sizeof last.text, "%d", lines.last);
    }
    const char *noun = axis == AXIS_ROWS ? "row" : "column";
    if (lines.first == lines.last)
        g_snprintf(name.text, sizeof name.text, "%s %s", noun, first.text);
    else
        g_snprintf(name.text, sizeof name.text, "%ss %s:%s", noun, first.text, last.text);
    return name;
}

void ranges_cut(GArray *ranges, Range knife)
{
    for (guint i = 0, count = ranges->len; i < count; i++) {
        Range whole = g_array_index(ranges, Range, i), core = range_intersection(whole, knife);
        if (range_is_empty(core))
            continue;
        Range around[] = {
            {whole.top, whole.left, core.top - 1, whole.right},
            {core.top, whole.left, core.bottom, core.left - 1},
            {core.top, core.right + 1, core.bottom, whole.right},
            {core.bottom + 1, whole.left, whole.bottom, whole.right},
        };
        g_array_index(ranges, Range, i) = core;
        for (size_t side = 0; side < G_N_ELEMENTS(around); side++)
            if (!range_is_empty(around[side]))
                g_array_append_val(ranges, around[side]);
    }
}

void ranges_subtract(GArray *ranges, Range hole)
{
    ranges_cut(ranges, hole);
    for (guint i = ranges->len; i-- > 0;)
        if (range_overlaps(g_array_index(ranges, Range, i), hole))
            g_array_remove_index(ranges, i);
}

static void add_run(Move *move, int first, int last, int offset)
{
    if (last < first)
        return;
    Run *previous = move->runs->len ? &g_array_index(move->runs, Run, move->runs->len - 1) : NULL;
    if (previous && previous->offset == offset && previous->lines.last == first - 1) {
        previous->lines.last = last;
        return;
    }
    Run run = {{first, last}, offset};
    g_array_append_val(move->runs, run);
}

static Move start_lines(MoveKind kind, Axis axis, Range band, Lines lines)
{
    Move move = {kind, axis, range_with_span(band, axis, lines),
                 g_array_new(false, false, sizeof(Run))};
    add_run(&move, 1, lines.first - 1, 0);
    return move;
}

Move move_insertion(Axis axis, Range band, Lines fresh)
{
    Move move = start_lines(MOVE_LINES, axis, band, (Lines){fresh.first, axis_length(axis)});
    add_run(&move, fresh.first, axis_length(axis) - span_length(fresh), span_length(fresh));
    move.fresh = fresh;
    return move;
}

Move move_deletion(Axis axis, Range band, const GArray *lines)
{
    int next = g_array_index(lines, Lines, 0).first, deleted = 0;
    Move move = start_lines(MOVE_LINES, axis, band, (Lines){next, axis_length(axis)});
    EACH_ITEM (const Lines, span, lines) {
        add_run(&move, next, span->first - 1, -deleted);
        deleted += span_length(*span);
        next = span->last + 1;
    }
    add_run(&move, next, axis_length(axis), -deleted);
    return move;
}

Move move_by_targets(MoveKind kind, Axis axis, Range area, const int *targets, int later_offset)
{
    Lines lines = range_span(area, axis);
    Move move = start_lines(kind, axis, area, lines);
    for (int line = lines.first; line <= lines.last; line++)
        if (targets[line - lines.first])
            add_run(&move, line, line, targets[line - lines.first] - line);
    add_run(&move, lines.last + 1, axis_length(axis) - MAX(later_offset, 0), later_offset);
    if (kind == MOVE_LINES)
        move.area = range_with_span(area, axis, (Lines){lines.first, axis_length(axis)});
    return move;
}

Move move_reordering(Axis axis, Lines lifted, int before)
{
    Lines turned = {MIN(lifted.first, before), MAX(lifted.last, before - 1)};
    Move move = start_lines(MOVE_REORDER, axis, WHOLE_SHEET, turned);
    int count = span_length(lifted);
    add_run(&move, before, lifted.first - 1, count);
    add_run(&move, lifted.first, lifted.last,
            before > lifted.last ? before - 1 - lifted.last : before - lifted.first);
    add_run(&move, lifted.last + 1, before - 1, -count);
    add_run(&move, turned.last + 1, axis_length(axis), 0);
    move.lifted = lifted;
    return move;
}

Move move_block(Range source, Address corner)
{
    return (Move){.kind = MOVE_BLOCK,
                  .axis = corner.column == source.left ? AXIS_ROWS : AXIS_COLUMNS,
                  .area = source,
                  .rows = corner.row - source.top,
                  .columns = corner.column - source.left};
}

Move move_growth(Axis axis, Range block, int count)
{
    int last = range_span(block, axis).last;
    return (Move){MOVE_GROWTH, axis, block, .fresh = {last + 1, last + count}};
}

void move_clear(Move *move)
{
    g_clear_pointer(&move->runs, g_array_unref);
}

bool move_takes_whole_lines(const Move *move)
{
    Axis across = axis_across(move->axis);
    return move->runs && span_length(range_span(move->area, across)) == axis_length(across);
}

static Range destination(const Move *move)
{
    return range_shifted(move->area, move->rows, move->columns);
}

Range move_reach(const Move *move)
{
    if (move->kind == MOVE_GROWTH)
        return range_with_span(move->area, move->axis, move->fresh);
    return range_union(move->area, destination(move));
}

/* The index of the first run that ends at the line or after it. */
guint move_seek_run(const Move *move, int line)
{
    guint low = 0, high = move->runs->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (g_array_index(move->runs, Run, middle).lines.last < line)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const Run *run_at(const Move *move, guint index)
{
    return index < move->runs->len ? &g_array_index(move->runs, Run, index) : NULL;
}

int move_line(const Move *move, int line)
{
    const Run *run = run_at(move, move_seek_run(move, line));
    return run && run->lines.first <= line ? line + run->offset : 0;
}

int move_next_kept_line(const Move *move, int line)
{
    const Run *run = run_at(move, move_seek_run(move, line));
    return run ? MAX(line, run->lines.first) : 0;
}

bool move_cell(const Move *move, Address *at)
{
    if (move->kind == MOVE_GROWTH)
        return true;
    if (!range_contains(move->area, *at))
        return move->kind != MOVE_BLOCK || !range_contains(destination(move), *at);
    if (move->kind == MOVE_BLOCK) {
        *at = (Address){at->row + move->rows, at->column + move->columns};
        return true;
    }
    int *line = move->axis == AXIS_ROWS ? &at->row : &at->column;
    *line = move_line(move, *line);
    return *line != 0;
}

static Lines follow_lines(const Move *move, Lines span)
{
    int first = move_next_kept_line(move, span.first), end = axis_length(move->axis);
    if (!first || first > span.last)
        return (Lines){0};
    guint index = move_seek_run(move, span.last);
    const Run *run = run_at(move, index);
    if (!run || run->lines.first > span.last)
        run = run_at(move, index - 1);
    /* A range that runs to the sheet's end still does. */
    bool endless = span.last == end && span.first < end;
    return (Lines){move_line(move, first),
                   endless ? end : MIN(span.last, run->lines.last) + run->offset};
}

static Lines follow_reordering(const Move *move, Lines span)
{
    Lines lifted = move->lifted;
    if (span_covers(span, range_span(move->area, move->axis)))
        return span;
    if (span_covers(lifted, span))
        return (Lines){move_line(move, span.first), move_line(move, span.last)};
    /* As in Excel, lines that are lifted out of a range leave it. */
    return (Lines){
        move_line(move, span_contains(lifted, span.first) ? lifted.last + 1 : span.first),
        move_line(move, span_contains(lifted, span.last) ? lifted.first - 1 : span.last)};
}

static bool within_band(const Move *move, Range range)
{
    Axis across = axis_across(move->axis);
    return span_covers(range_span(move->area, across), range_span(range, across));
}

static Range follow_block(const Move *move, Range range)
{
    if (range_covers(move->area, range))
        return range_shifted(range, move->rows, move->columns);
    if (range_covers(destination(move), range))
        return (Range){0};
    Lines span = range_span(range, move->axis), cut = range_span(move->area, move->axis);
    if ((move->rows && move->columns) || !within_band(move, range) ||
        span_length(span) == axis_length(move->axis))
        return range;
    /* Dragging one whole end of a range stretches it. */
    int offset = move->rows + move->columns;
    span.first += span_contains(cut, span.first) ? offset : 0;
    span.last += span_contains(cut, span.last) ? offset : 0;
    return span.first <= span.last ? range_with_span(range, move->axis, span) : range;
}

static Range follow_growth(const Move *move, Range range)
{
    Lines span = range_span(range, move->axis), block = range_span(move->area, move->axis);
    if (!range_overlaps(range, move->area) || span.last != block.last || span.first > block.first)
        return range;
    return range_with_span(range, move->axis, (Lines){span.first, move->fresh.last});
}

Range move_range(const Move *move, Range range)
{
    if (range_is_empty(range))
        return range;
    if (move->kind == MOVE_BLOCK)
        return follow_block(move, range);
    if (move->kind == MOVE_GROWTH)
        return follow_growth(move, range);
    Lines span = range_span(range, move->axis);
    if (!range_overlaps(range, move->area) || !within_band(move, range) ||
        span_length(span) == axis_length(move->axis) ||
        (move->kind == MOVE_SHUFFLE && span.first != span.last))
        return range;
    span = move->kind == MOVE_REORDER ? follow_reordering(move, span) : follow_lines(move, span);
    return span.first ? range_with_span(range, move->axis, span) : (Range){0};
}

static Fate fate_in_block_move(const Move *move, Range range)
{
    if (range_covers(move->area, range))
        return FATE_WHOLE;
    if (range_overlaps(move->area, range))
        return FATE_TORN;
    if (range_covers(destination(move), range))
        return FATE_GONE;
    return range_overlaps(destination(move), range) ? FATE_TORN : FATE_WHOLE;
}

Fate move_fate(const Move *move, Range range)
{
    if (move->kind == MOVE_BLOCK)
        return fate_in_block_move(move, range);
    if (!range_overlaps(range, move->area))
        return FATE_WHOLE;
    if (move->kind == MOVE_GROWTH)
        return range_equal(range, follow_growth(move, range)) ? FATE_WHOLE : FATE_CHANGED;
    if (!within_band(move, range))
        return FATE_TORN;
    Lines span = range_span(range, move->axis);
    const Run *run = run_at(move, move_seek_run(move, span.first));
    if (run && span_covers(run->lines, span))
        return FATE_WHOLE;
    if (move->kind != MOVE_LINES)
        return span_covers(span, range_span(move->area, move->axis)) ? FATE_CHANGED : FATE_TORN;
    return range_is_empty(move_range(move, range)) ? FATE_GONE : FATE_CHANGED;
}

static void cut_apart(const Move *move, GArray *pieces)
{
    if (move->kind == MOVE_BLOCK) {
        ranges_cut(pieces, move->area);
        ranges_cut(pieces, destination(move));
    } else if (move->kind == MOVE_REORDER) {
        ranges_cut(pieces, move->area);
        ranges_cut(pieces, range_with_span(move->area, move->axis, move->lifted));
    } else {
        Lines whole = {1, axis_length(move->axis)};
        ranges_cut(pieces, range_with_span(move->area, move->axis, whole));
    }
}

GArray *move_pieces(const Move *move, const GArray *ranges)
{
    GArray *all = g_array_new(false, false, sizeof(Range));
    g_autoptr(GArray) pieces = g_array_new(false, false, sizeof(Range));
    for (guint i = 0; i < ranges->len; i++) {
        g_array_set_size(pieces, 1);
        Range range = g_array_index(pieces, Range, 0) = g_array_index(ranges, Range, i);
        if (move_fate(move, range) == FATE_TORN)
            cut_apart(move, pieces);
        g_array_append_vals(all, pieces->data, pieces->len);
    }
    return all;
}

void ranges_add_repeats(GArray *out, Range part, Range source, Range target)
{
    if (!range_covers(source, part))
        return;
    for (int top = target.top; top <= target.bottom; top += range_height(source))
        for (int left = target.left; left <= target.right; left += range_width(source)) {
            Range repeat = range_shifted(part, top - source.top, left - source.left);
            if (range_covers(target, repeat))
                g_array_append_val(out, repeat);
        }
}
