/* Cell addresses and ranges. Rows and columns count from 1, everywhere. */
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "base/limits.h"

typedef struct {
    int row, column;
} Address;

/* Inclusive. All zero is the empty range. */
typedef struct {
    int top, left, bottom, right;
} Range;

#define WHOLE_SHEET ((Range){1, 1, MAX_ROWS, MAX_COLUMNS})

/* Text returned by value, for use within one expression: printf("%s", range_name(r).text). */
typedef struct {
    char text[32];
} Label;

Label column_name(int column);
Label address_name(Address at);
Label range_name(Range range);          /* "A1:C9", or "A1" for one cell. */
Label range_name_absolute(Range range); /* "$A$1:$C$9". */

/* Writes the letters without a terminator, and returns their end. */
char *column_write(char *out, int column);

/* Either case, with or without "$". Zero when the text is not a column's letters. */
int column_parse(const char *text);
bool address_parse(const char *text, Address *out, GError **error);
/* "A1", "A1:C9", "A:C" or "1:9", corners in any order. */
bool range_parse(const char *text, Range *out, GError **error);

/* Whether the cell lies on a sheet. */
bool address_check(Address at, GError **error);

/* A space-separated list, as in a sqref attribute: a GArray of Range without the unreadable. */
GArray *range_list_parse(const char *text);
char *range_list_name(const GArray *ranges);

static inline Range range_of(Address at)
{
    return (Range){at.row, at.column, at.row, at.column};
}

static inline bool address_equal(Address a, Address b)
{
    return a.row == b.row && a.column == b.column;
}

/* Less than zero when `a` comes first, row by row. */
static inline int address_compare(Address a, Address b)
{
    return a.row != b.row ? a.row - b.row : a.column - b.column;
}

static inline Address range_corner(Range range)
{
    return (Address){range.top, range.left};
}

static inline bool range_is_empty(Range range)
{
    return range.top < 1 || range.bottom < range.top || range.right < range.left;
}

static inline bool range_equal(Range a, Range b)
{
    return a.top == b.top && a.left == b.left && a.bottom == b.bottom && a.right == b.right;
}

static inline bool range_is_cell(Range range)
{
    return range.top == range.bottom && range.left == range.right;
}

static inline int range_height(Range range)
{
    return range.bottom - range.top + 1;
}

static inline int range_width(Range range)
{
    return range.right - range.left + 1;
}

/* Its cells. */
static inline size_t range_size(Range range)
{
    return (size_t)range_height(range) * (size_t)range_width(range);
}

static inline bool range_contains(Range range, Address at)
{
    return at.row >= range.top && at.row <= range.bottom && at.column >= range.left &&
           at.column <= range.right;
}

static inline bool range_overlaps(Range a, Range b)
{
    return a.top <= b.bottom && b.top <= a.bottom && a.left <= b.right && b.left <= a.right;
}

static inline Range range_intersection(Range a, Range b)
{
    if (!range_overlaps(a, b))
        return (Range){0};
    return (Range){MAX(a.top, b.top), MAX(a.left, b.left), MIN(a.bottom, b.bottom),
                   MIN(a.right, b.right)};
}

/* The smallest range that holds both. */
static inline Range range_union(Range a, Range b)
{
    if (range_is_empty(a) || range_is_empty(b))
        return range_is_empty(a) ? b : a;
    return (Range){MIN(a.top, b.top), MIN(a.left, b.left), MAX(a.bottom, b.bottom),
                   MAX(a.right, b.right)};
}
