/* The review of one sheet, shared by its steps. */
#pragma once

#include "template/review/review.h"
#include "template/survey/requirements.h"

/* A column's place among those that ask for one price in several countries. */
typedef struct {
    int next; /* The next country's column, or 0. */
    bool is_further;
} MarketColumn;

typedef struct {
    const Survey *survey; /* Of the template's sheet. */
    Requirements *requirements;
    Sheet *sheet; /* The draft's. */
    int column_count;
    DeclaredColumn *declared; /* By column, from 1: by any of the fills. */
    bool *has_values;         /* By column: something was written there. */
    Existing existing;        /* As a fill declared it. */
    bool user_chose;          /* The user asked for that. */
    bool by_hand, as_text;
    GArray *rows; /* The numbers of the written rows below the header band, ascending. */
    /* By column and row; NULL for a column that has none. */
    bool **blamed;         /* The cell has a fault, and one is enough. */
    bool **excused;        /* It is empty, and the template colours it as not needed in its row. */
    MarketColumn *markets; /* By column. */
    ReviewedSheet *result;
    Review *review;
} Audit;

static inline int audit_row(const Audit *audit, unsigned index)
{
    return g_array_index(audit->rows, int, index);
}

static inline bool audit_is_blamed(const Audit *audit, Address at)
{
    return audit->blamed[at.column] && audit->blamed[at.column][at.row];
}

/* Sets the cell's entry in `blamed` or `excused`. */
void audit_mark(const Audit *audit, bool **marks, Address at);

#define TALLY_SAMPLES 3

/* Cells with the same fault. A zeroed one is ready. */
typedef struct {
    size_t count;
    Range cells;
    Address first;
    char *samples[TALLY_SAMPLES]; /* The first distinct values, as text, and their rows. */
    int sample_rows[TALLY_SAMPLES];
    bool has_others;
    GArray *blamed; /* The Address of each that tally_blame added. */
} Tally;

void tally_add(Tally *tally, Address at, Value value);
/* The same for a cell that keeps its product from being stored. */
void tally_blame(Audit *audit, Tally *tally, Address at, Value value);
void tally_clear(Tally *tally);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tally, tally_clear)
/* "'a', 'b', 'c' and others" */
char *tally_samples(const Tally *tally);
/* The same with their products: "'a' in MUG-1, 'b' in row 9". Only the products for empty cells. */
char *audit_samples(const Audit *audit, const Tally *tally);

/* Adds a finding about the tally's cells, with their count. */
Finding *audit_report(Audit *audit, FindingCode code, const Tally *tally, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
/* Gives a finding its cause, and makes each blamed cell of the tally a fault with this reason. */
void audit_blame(Audit *audit, Finding *finding, const char *cause, const Tally *tally,
                 const char *reason);
/* The same for one cell, and without the cause. */
void audit_blame_cell(Audit *audit, const Finding *finding, Address at, const char *reason);
/* NULL for an empty tally. Else both, in the usual words: "D (Price): 2 cell(s) PROBLEM: 'x' in A1,
 * 'y' in A2; REASON". */
Finding *audit_report_cells(Audit *audit, FindingCode code, const char *cause, const Tally *tally,
                            const char *problem, const char *reason);

/* Whether the two cells differ in their constant or formula. Either may be NULL. */
bool audit_cell_differs(const Audit *audit, Address at, const Cell *before, const Cell *after);
bool audit_is_written(const Audit *audit, Address at);

/* The column's meaning if it was written, else NULL. */
const Meaning *audit_meaning(const Audit *audit, int column);

/* Whether the empty cell is no gap. Of a row without any country's price, only the first is. */
bool audit_other_market_will_do(const Audit *audit, Address at);

/* The steps, in their order. The first finds the written rows, and the second the products' keys.
 */
bool audit_changes(Audit *audit, GError **error);
void audit_find_keys(Audit *audit);
void audit_find_markets(Audit *audit);
void audit_error_values(Audit *audit);
bool audit_values(Audit *audit, GError **error);
bool audit_limits(Audit *audit, GError **error);
bool audit_flags(Audit *audit, GError **error);
void audit_required(Audit *audit);
void audit_repeats(Audit *audit);
void audit_verdicts(Audit *audit);
void audit_rows(Audit *audit);
