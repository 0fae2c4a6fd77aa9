/* The review of one sheet, shared by its steps. */
#pragma once

#include "template/review/review.h"

typedef struct {
    const Survey *survey; /* Of the template's sheet. */
    Sheet *sheet;         /* The draft's. */
    int column_count;
    DeclaredColumn *declared; /* By column, from 1: by any of the fills. */
    Existing existing;        /* As a fill declared it. */
    bool user_chose;          /* The user asked for that. */
    bool as_text;
    GArray *rows; /* The numbers of the written rows below the header band, ascending. */
    ReviewedSheet *result;
    Findings *findings;
} Audit;

#define TALLY_SAMPLES 3

/* Cells with the same fault. A zeroed one is ready. */
typedef struct {
    size_t count;
    Range cells;
    Address first;
    char *samples[TALLY_SAMPLES]; /* The first distinct values, as text. */
    bool has_others;
} Tally;

void tally_add(Tally *tally, Address at, Value value);
void tally_clear(Tally *tally);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tally, tally_clear)
/* "'a', 'b', 'c' and others" */
char *tally_samples(const Tally *tally);
/* Adds a finding about the tally's cells, with their count. */
Finding *audit_report(Audit *audit, FindingCode code, const Tally *tally, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Whether the two cells differ in their constant or formula. Either may be NULL. */
bool audit_cell_differs(const Audit *audit, Address at, const Cell *before, const Cell *after);

/* In this order: the first finds the written rows. */
bool audit_changes(Audit *audit, GError **error);
bool audit_values(Audit *audit, GError **error);
bool audit_rows(Audit *audit, GError **error);
bool audit_flags(Audit *audit, GError **error);
