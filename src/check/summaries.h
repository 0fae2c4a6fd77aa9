/* Summaries: cells below each other that each sum or count one group of the same data. */
#pragma once

#include "book/sheet.h"

/* A hidden name that begins so holds the cells that rank a top N, whose groups are typed. */
#define LARGEST_GROUPS_NAME "_Largest_groups_"
#define SMALLEST_GROUPS_NAME "_Smallest_groups_"

static inline bool name_marks_ranking(const char *name)
{
    return g_str_has_prefix(name, LARGEST_GROUPS_NAME) ||
           g_str_has_prefix(name, SMALLEST_GROUPS_NAME);
}

typedef struct {
    double groups; /* What the cells add up to. */
    double data;   /* What they would, if each row of the data were in one group. */
} Reconciliation;

/* Whether the calculated cells, which lie in one column, are a summary that misses its data. */
bool summary_differs(Sheet *sheet, Range cells, Reconciliation *out);

/* Whether the sheet, which is loaded, has a formula that could be part of one. */
bool sheet_may_summarise(const Sheet *sheet);
