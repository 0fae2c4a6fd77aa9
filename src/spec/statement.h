/*
 * Models over time (docs/models-over-time.md). A statement is a table turned on its side: its
 * columns are lines, which run across the sheet, and its rows are periods. So formulas, figures and
 * charts reach it just as they reach any table. Its first column is the header of periods.
 *
 * A roll-up is a statement of longer periods, whose lines are made from another statement's.
 */
#pragma once

#include "base/value/date.h"
#include "spec/blueprint.h"

typedef enum {
    EVERY_DAY,
    EVERY_WEEK,
    EVERY_MONTH,
    EVERY_QUARTER,
    EVERY_YEAR,
} PeriodLength;

/* The periods that statements share. One period stands in the same column of each. */
struct Timeline {
    const json_t *spec;
    PeriodLength every;
    int count, actuals;
    int year_end; /* The last month of the financial year. */
    bool is_dated;
    Date start;           /* When it is dated. */
    int first_number;     /* When it is not. */
    Value *labels;        /* One a period. */
    bool has_openings;    /* A column for opening balances stands before the periods. */
    const Timeline *base; /* The one that it rolls up, or NULL. */
    const char *failed;   /* In that case, what a check says of a period where one failed. */
    bool is_partial;      /* And whether the base covers only part of its first or last period; */
    int whole_ends[2];    /* and how many of the base's periods those two have when whole. */
};

/* How a line's periods make a longer one. */
typedef enum {
    ROLL_UNSETTLED,
    ROLL_SUM,
    ROLL_CLOSING,
    ROLL_OPENING,
    ROLL_AVERAGE,
    ROLL_MIN,
    ROLL_MAX,
    ROLL_FORMULA,
    ROLL_NONE,
    ROLL_CHECK,
} RollUp;

/* What a line's formula does with other lines. */
typedef struct {
    Target *terms; /* The lines that it adds or subtracts in its own period. */
    int term_count;
    Target previous; /* A line whose PREV is such a term; its own, if that is one. */
    int previous_count;
    Target divisor;   /* A line that it ends by dividing by, as in [a]/[b]-1. */
    bool is_sum;      /* It has nothing but those terms. */
    bool multiplies;  /* In that division's numerator, or after it. */
    bool is_running;  /* It is one call of RUNNING. */
    bool is_check;    /* Likewise of CHECK, whose two sides then give the terms. */
    bool is_subtotal; /* It is SUM(). */
} LineShape;

struct StatementLine {
    int section_row;  /* Of a heading above it, or 0. */
    Value opening;    /* As given: a number, a formula or nothing. */
    bool has_opening; /* That, or the line adds up others that have one. */
    const char *actuals_formula;
    LineShape shape;
    RollUp roll;
    bool is_being_settled;
    bool feeds_balance; /* A balance carries it forward, which shows it to be a flow. */
    bool is_guessed;    /* Only its name tells how it rolls up. */
    Target source;      /* In a roll-up: the line that it is made from, or none. */
};

/* The line of a roll-up has its source's formula, in which names mean what they mean there. */
static inline bool line_inherits_formula(const SpecColumn *column)
{
    return column && column->line && column->line->source.column && column->field.formula;
}

/* Whether they are one table, or statements of the same periods. Either may be NULL. */
static inline bool tables_in_step(const SpecTable *a, const SpecTable *b)
{
    return a && b && (a == b || (a->timeline && a->timeline == b->timeline));
}

static inline bool table_rolls_up(const SpecTable *table, const SpecTable *source)
{
    return table && table->timeline && source->timeline &&
           table->timeline->base == source->timeline;
}

/* After the labels, and any opening balances. */
static inline int statement_first_column(const SpecTable *table)
{
    return table->timeline->has_openings ? 3 : 2;
}

/* Declares `column` as each line of the statement. */
#define EACH_LINE(column, table)                                                                   \
    EACH (SpecColumn, column, (table)->columns)                                                    \
        if ((column)->line)

/* timeline.c */

extern const char *const PERIOD_NAMES[];

/* The table's own periods, else its sheet's, the workbook's or the first that the spec gives. */
Timeline *timeline_read(Blueprint *blueprint, const SpecTable *table, GError **error);
Timeline *timeline_rolled(Blueprint *blueprint, const Timeline *base, PeriodLength every,
                          GError **error);
/* The period that a spec calls "2026-03", "2026 Q1", "2026" or "3"; -1 with an error for none. */
int timeline_find(const Blueprint *blueprint, const Timeline *timeline, const char *name,
                  GError **error);
/* Gives the label of the longer period that holds the one which is labelled in `header`. */
char *timeline_key_formula(const Timeline *timeline, PeriodLength longer, Address header);
const char *timeline_format(Blueprint *blueprint, const Timeline *timeline, PeriodLength length);
/* A formula for how many of its base's periods a whole one has, whose heading is in `key`. */
char *timeline_whole_formula(const Timeline *rolled, const char *key);

/* statement.c */

/* Gives the table its header of periods. */
void statement_begin(Blueprint *blueprint, SpecTable *table, Timeline *timeline);
SpecColumn *statement_add_line(Blueprint *blueprint, SpecTable *table, const json_t *spec);
bool statement_read_line(Blueprint *blueprint, SpecTable *table, SpecColumn *column,
                         GError **error);
/* Reads all statements, and then their roll-ups. */
bool statements_read(Blueprint *blueprint, GError **error);
/* Places the header in `row` and the lines below it; returns the next row. */
int statement_place(SpecTable *table, int row);
/* The row that says which longer period each period is in. */
int statement_key_row(const SpecTable *table, PeriodLength longer);
/* The last of the header and the rows that describe its periods. */
int statement_last_header_row(const SpecTable *table);
bool statement_write(Blueprint *blueprint, SpecTable *table, GError **error);
bool statement_write_line(Blueprint *blueprint, SpecTable *table, SpecColumn *column,
                          GError **error);

/* line_shape.c */

/* Once all names are known: what each formula does, and so how its line opens and rolls up. */
bool lines_settle(Blueprint *blueprint, GError **error);
/* Once types are known: a share is not summed after all. */
void line_settle_by_type(SpecColumn *column);
/* Whether it only repeats another statement's line of its name. */
bool line_is_repeat(const SpecColumn *column);

/* rollup.c */

/* The statement that the table's `from` names, or NULL. */
SpecTable *rollup_named_source(const Blueprint *blueprint, const SpecTable *table);
bool rollup_read(Blueprint *blueprint, SpecTable *table, GError **error);
/* Chooses the lines that take their source's formula. */
void rollup_settle(SpecTable *table);
/* The roll-up's line that shows this one, or else the line itself. */
Target rollup_shown(SpecTable *table, Target source);
/* Appends what a line comes to in the place's period, which is a longer one than its own. */
bool rollup_reference(GString *out, const FormulaSite *place, Target source, GError **error);
/* Text such as "partial 3/12" after `prefix`, for a period that is not whole; else "". */
void rollup_coverage(GString *out, const FormulaSite *place, const char *prefix);
/* Appends what a line comes to over all of its periods. */
bool rollup_whole(GString *out, const FormulaSite *place, Target line, GError **error);
/* Tells the caller which lines are not summed. */
void rollup_note(Blueprint *blueprint, const SpecTable *table);

/* statement_paint.c */

bool statement_paint(Blueprint *blueprint, SpecTable *table, GError **error);
/* Widens the page's columns, in pixels, for the labels and figures. */
void statement_fit(const SpecTable *table, double *widths);
/* Gives all periods the widest one's width. */
void statement_even_out(const SpecTable *table, double *widths);
/* Adds to a print_setup what parts the periods into pages of whole years. */
void statement_set_pages(const SpecTable *table, Range area, json_t *setup);
/* How many periods go on one printed page. */
int statement_page_periods(const SpecTable *table);

/* The page's first statement, or NULL. */
static inline SpecTable *page_statement(const SpecSheet *page)
{
    EACH (SpecTable, table, page->tables)
        if (table->timeline)
            return table;
    return NULL;
}

/* tie_outs.c */

#define CHECK_PASSED "OK"
/* Whether a spec's formula, which may be NULL, is one call of CHECK. */
bool formula_is_check(const char *formula);
/* Appends the condition that every other check of the workbook holds. */
bool tie_outs_reference(GString *out, const Blueprint *blueprint, GError **error);
bool tie_outs_colour(Blueprint *blueprint, SpecSheet *page, GError **error);
/* Tells the caller of each check that fails in another scenario. */
bool tie_outs_try_scenarios(Blueprint *blueprint, GError **error);

/* scenarios.c */

/* Reads the assumptions that have a value for each scenario, and adds the switch. */
bool scenarios_read(Blueprint *blueprint, GError **error);
bool scenarios_write(Blueprint *blueprint, Figure *figure, GError **error);
bool scenarios_paint(Blueprint *blueprint, SpecSheet *page, GError **error);
void scenarios_fit(const Blueprint *blueprint, const SpecSheet *page, double *widths);

/* sensitivity.c */

bool sensitivities_read(Blueprint *blueprint, SpecSheet *page, GError **error);
int sensitivities_width(const SpecSheet *page);
/* Returns the next row. */
int sensitivities_place(SpecSheet *page, int row);
/* Writes, calculates and paints them. */
bool sensitivities_add(Blueprint *blueprint, SpecSheet *page, GError **error);
void sensitivities_fit(const SpecSheet *page, double *widths);
/* Their headings and the heights of their headers, once the widths are known. */
bool sensitivities_finish(Blueprint *blueprint, SpecSheet *page, GError **error);

/* captions.c */

typedef enum {
    CAPTION_DAY, /* These five are in the order of PeriodLength. */
    CAPTION_WEEK,
    CAPTION_MONTH,
    CAPTION_QUARTER,
    CAPTION_YEAR,
    CAPTION_ACTUAL,
    CAPTION_FORECAST,
    CAPTION_OPENING,
    CAPTION_SCENARIO,
    CAPTION_IN_USE,
    CAPTION_FAILED,
    CAPTION_OTHER,
    CAPTION_PARTIAL,
    CAPTION_UNFILTERED,
    CAPTION_COUNT,
} Caption;

/* In the workbook's language. */
const char *caption(const Blueprint *blueprint, Caption which);
