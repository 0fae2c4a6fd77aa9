/* A row of headings that are periods, such as months or "FY26", and how it would go on. */
#pragma once

#include "base/arena.h"
#include "book/sheet.h"
#include "formula/move.h"

typedef struct {
    int row; /* 0 when there is none. */
    Lines columns;
    int months, days;    /* From one period to the next; both 0 where that does not show. */
    bool is_count;       /* They are bare numbers, such as 1 to 12. */
    bool is_doubtful;    /* They are numbered, but by a word that names no period: "Shop 1". */
    bool is_interrupted; /* The periods go on beyond another column, such as a quarter's total. */
} PeriodHeader;

/* The row's longest run of periods that follow each other. The sheet is loaded and calculated. */
PeriodHeader periods_in_row(Sheet *sheet, int row);

/* The column of the next period on that side, 1 or -1, also beyond a few other columns; or 0. */
int periods_neighbour(Sheet *sheet, const PeriodHeader *header, int column, int side);

/* The months that a heading names by itself: 3 for "Q1", 12 for "FY26", and 0 for "Total". */
int periods_months_named(Sheet *sheet, Address at);

/* A row that ends with one year or quarter, and no period before it; else row 0. */
PeriodHeader periods_lone(Sheet *sheet, int row);

/* 1 for "Jan" and "Feb", 3 for "Q1" and "Q2", 12 for other periods, and 0 for what are none. */
int periods_months_apart(const char *left, const char *right);

/* The heading that many periods after the last. Empty where a month's name is not known. */
Value periods_later(Sheet *sheet, const PeriodHeader *header, int steps, Arena *arena);
