/* Where a sheet's cells go when lines are inserted, deleted or reordered, or a block is moved. */
#pragma once

#include "base/address.h"

/* A line is a row or a column. */
typedef enum { AXIS_ROWS, AXIS_COLUMNS } Axis;

/* Inclusive. All zero is the empty span. */
typedef struct {
    int first, last;
} Lines;

static inline Axis axis_across(Axis axis)
{
    return axis == AXIS_ROWS ? AXIS_COLUMNS : AXIS_ROWS;
}

static inline int axis_length(Axis axis)
{
    return axis == AXIS_ROWS ? MAX_ROWS : MAX_COLUMNS;
}

static inline int span_length(Lines span)
{
    return span.last - span.first + 1;
}

static inline bool span_contains(Lines span, int line)
{
    return line >= span.first && line <= span.last;
}

static inline bool span_covers(Lines outer, Lines inner)
{
    return inner.first >= outer.first && inner.last <= outer.last;
}

static inline int address_line(Address at, Axis axis)
{
    return axis == AXIS_ROWS ? at.row : at.column;
}

static inline Lines range_span(Range range, Axis axis)
{
    return axis == AXIS_ROWS ? (Lines){range.top, range.bottom} : (Lines){range.left, range.right};
}

static inline Range range_with_span(Range range, Axis axis, Lines span)
{
    return axis == AXIS_ROWS ? (Range){span.first, range.left, span.last, range.right}
                             : (Range){range.top, span.first, range.bottom, span.last};
}

static inline bool range_covers(Range outer, Range inner)
{
    return range_equal(range_intersection(outer, inner), inner);
}

static inline Range range_shifted(Range range, int rows, int columns)
{
    return (Range){range.top + rows, range.left + columns, range.bottom + rows,
                   range.right + columns};
}

/* "row 4", "columns B:D". */
Label lines_name(Axis axis, Lines lines);

/* Splits each Range of the array into its part within `knife` and up to four parts around that. */
void ranges_cut(GArray *ranges, Range knife);
/* Takes `hole` out of each Range of the array. */
void ranges_subtract(GArray *ranges, Range hole);

/* Appends each place where all of `part` lands, as `source` is repeated over `target`. */
void ranges_add_repeats(GArray *out, Range part, Range source, Range target);

/* Lines that stay together. */
typedef struct {
    Lines lines;
    int offset;
} Run;

typedef enum {
    MOVE_LINES,   /* Lines are inserted or deleted, and keep their order. */
    MOVE_REORDER, /* `lifted` jumps over the other lines of `area`. */
    MOVE_SHUFFLE, /* Any other order. Only cells can be followed through it, not ranges. */
    MOVE_BLOCK,   /* `area` is cut, and pasted `rows` and `columns` away. */
    MOVE_GROWTH,  /* No cell moves, but the ranges that run to the end of `area` take in `fresh`. */
} MoveKind;

/* What a move means for references across sheets, such as Jan:Dec!B2. */
typedef struct {
    Lines tabs;  /* The sheets, from 1, that all make the move: references among them follow. */
    bool leaves; /* Any other is left as it is, and is no reason to refuse. */
} SheetGroup;

typedef struct {
    MoveKind kind;
    Axis axis;
    Range area;   /* The cells that may move, before they do. */
    GArray *runs; /* Run, in the old order, over the whole axis. A line in none is deleted. */
    Lines lifted;
    Lines fresh; /* The new lines, as addressed afterwards. */
    int like;    /* The line, as addressed before, whose look they take; or 0. */
    int rows, columns;
    SheetGroup group;
    bool continues_series; /* Growth by a column like those before it, such as the next year. */
} Move;

/* In these, only the cells within `band`, which lies across the axis, move. */
Move move_insertion(Axis axis, Range band, Lines fresh);
/* `lines` is a GArray of Lines, in order. */
Move move_deletion(Axis axis, Range band, const GArray *lines);
/* Line `i` of the area goes to line `targets[i]`, or is deleted for 0. Later lines follow the last.
 */
Move move_by_targets(MoveKind kind, Axis axis, Range area, const int *targets, int later_offset);
Move move_reordering(Axis axis, Lines lifted, int before);
Move move_block(Range source, Address corner);
Move move_growth(Axis axis, Range block, int count);
void move_clear(Move *move);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Move, move_clear)

/* Whether whole rows or columns move, with their sizes. */
bool move_takes_whole_lines(const Move *move);
/* Every cell that it may change. */
Range move_reach(const Move *move);

/* 0 when the line is deleted or pushed off the sheet. */
int move_line(const Move *move, int line);
/* The first line from this one on that is left, as addressed before; or 0. */
int move_next_kept_line(const Move *move, int line);
/* The index of the first run that reaches the line or lies past it. */
guint move_seek_run(const Move *move, int line);
/* False when the cell is deleted or replaced. */
bool move_cell(const Move *move, Address *at);
/* As Excel adjusts a reference. Empty when nothing of it is left. */
Range move_range(const Move *move, Range range);

typedef enum {
    FATE_WHOLE,   /* It stays, or moves as one piece. */
    FATE_CHANGED, /* It is still one range, but lines in it were added, deleted or reordered. */
    FATE_TORN,    /* Its parts go separate ways. */
    FATE_GONE,
} Fate;

Fate move_fate(const Move *move, Range range);
/* A new GArray of Range: the same cells, cut so that none is torn. */
GArray *move_pieces(const Move *move, const GArray *ranges);
