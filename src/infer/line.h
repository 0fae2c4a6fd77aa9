/* A line of a model: figures along a row or down a column, and what their label says of them. */
#pragma once

#include "book/sheet.h"
#include "formula/move.h"

/* The cell `steps` further along a line. A line of AXIS_ROWS is a row. Row 0 is off the sheet. */
Address line_step(Address at, Axis axis, int steps);

/*
 * The text before the cell in its row, or above it in its column; with the unit, where that has a
 * cell of its own: "Rent €k". It is "" for none. Free it.
 */
char *line_label(const Sheet *sheet, Address at, Axis axis);

/* The cells from `at` on along the line that hold its formula, filled; at least 1. */
int line_filled_length(const Sheet *sheet, Address at, Axis axis);

/* Whether it holds the formula of the cell before it, filled on. */
bool line_continues_fill(const Sheet *sheet, Address at, Axis axis);

/* Whether the columns are periods, by the headings above this cell and the next; and months. */
bool line_has_periods(Sheet *sheet, Address at);
bool line_is_monthly(Sheet *sheet, Address at);

/* By the words of vocabulary/LANGUAGE/statements.txt. */
typedef enum { ROLE_UNKNOWN, ROLE_INCOME, ROLE_COST, ROLE_RESULT } LineRole;
LineRole line_role(const char *label);

/* A cost that some results leave out, such as depreciation; and such a result, as EBITDA is. */
bool line_is_added_back(const char *label);
bool line_is_before_charges(const char *label);

/*
 * Whether the line must lower the total that it joins, as capex does cash. `rolls_forward` says
 * that the total starts from an opening balance.
 */
bool line_lowers(const char *label, const char *total, bool rolls_forward);

/* A line among costs that may lower them, such as a rebate or a change in stock. */
bool line_may_be_credit(const char *label);

/* Income from other than trading, such as interest. */
bool line_is_incidental(const char *label);

typedef enum { PERIOD_UNSTATED, PERIOD_MONTH, PERIOD_YEAR } LinePeriod;
LinePeriod line_period(const char *label);

/* 1e3 for "€k", 1e6 for "in millions", 1 for a bare currency, and 0 where it does not say. */
double line_scale(const char *label);

/* A change or a balance of flows, which may take either sign and any size. */
bool line_may_swing(const char *label);
