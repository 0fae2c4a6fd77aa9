/* Which rows and columns of a sheet became which, told from their content alone. */
#pragma once

#include "book/sheet.h"
#include "formula/move.h"

/* All zero means that every line stayed where it was. */
typedef struct {
    int before_count, after_count; /* Lines past these keep their distance from the last. */
    int *to, *from;                /* By line; 0 for one that was deleted, or inserted. */
    Lines reordered;               /* As addressed afterwards. */
    Move shifts;                   /* The inserts and deletes alone. */
} LineMatch;

/* Both sheets are loaded. `matches` is indexed by Axis. */
void match_sheets(Sheet *before, Sheet *after, LineMatch matches[2]);
void match_clear(LineMatch *match);

static inline int match_forward(const LineMatch *match, int line)
{
    return line <= match->before_count ? match->to[line]
                                       : line + match->after_count - match->before_count;
}

static inline int match_backward(const LineMatch *match, int line)
{
    return line <= match->after_count ? match->from[line]
                                      : line + match->before_count - match->after_count;
}
