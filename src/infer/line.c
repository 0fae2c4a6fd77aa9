#include "infer/line.h"

#include "book/style.h"
#include "infer/periods.h"
#include "infer/quantity.h"
#include "infer/table.h"
#include "infer/vocabulary.h"

#define FARTHEST_LABEL 400 /* Thirty years of months. */
#define LONGEST_UNIT 14
#define SHORTEST_MONTH 28
#define LONGEST_MONTH 31
#define DAYS_IN_YEAR 365

Address line_step(Address at, Axis axis, int steps)
{
    Address to = axis == AXIS_ROWS ? (Address){at.row, at.column + steps}
                                   : (Address){at.row + steps, at.column};
    return range_contains(WHOLE_SHEET, to) ? to : (Address){0, 1};
}

char *line_label(const Sheet *sheet, Address at, Axis axis)
{
    for (int back = 1; back <= FARTHEST_LABEL; back++) {
        Value value = sheet_value(sheet, line_step(at, axis, -back));
        if (value.kind != VALUE_TEXT || !value.length)
            continue;
        Value before = sheet_value(sheet, line_step(at, axis, -back - 1));
        bool is_unit =
            axis == AXIS_ROWS && before.kind == VALUE_TEXT && value.length <= LONGEST_UNIT;
        return is_unit ? g_strconcat(before.text, " ", value.text, NULL) : g_strdup(value.text);
    }
    return g_strdup("");
}

int line_filled_length(const Sheet *sheet, Address at, Axis axis)
{
    const Formula *formula = sheet_formula_at(sheet, at);
    int length = 1;
    while (formula &&
           formulas_fill_alike(formula, sheet_formula_at(sheet, line_step(at, axis, length))))
        length++;
    return length;
}

bool line_continues_fill(const Sheet *sheet, Address at, Axis axis)
{
    const Formula *formula = sheet_formula_at(sheet, at);
    return formula &&
           formulas_fill_alike(formula, sheet_formula_at(sheet, line_step(at, axis, -1)));
}

static bool says(const char *label, const char *meaning)
{
    return vocabulary_has(vocabulary_of("statements"), label, meaning);
}

/* The days from this column's heading to the next; 0 where those are no periods. */
static double period_days(Sheet *sheet, Address at)
{
    for (int back = 1; back <= MIN(at.row - 1, FARTHEST_LABEL); back++) {
        Address heading = line_step(at, AXIS_COLUMNS, -back);
        Value own = sheet_value(sheet, heading);
        Value next = sheet_value(sheet, line_step(heading, AXIS_ROWS, 1));
        if (own.kind != next.kind)
            continue;
        if (own.kind == VALUE_TEXT)
            return periods_months_apart(own.text, next.text) * DAYS_IN_YEAR / 12.0;
        if (own.kind != VALUE_NUMBER)
            continue;
        if (sheet_style_at(sheet, heading)->format_kind == FORMAT_DATE)
            return MAX(next.number - own.number, 0);
        if (next.number == own.number + 1 &&
            (figure_is_year(own.number) || sheet_style_at(sheet, heading)->font.bold))
            return DAYS_IN_YEAR;
    }
    return 0;
}

bool line_has_periods(Sheet *sheet, Address at)
{
    return period_days(sheet, at) > 0 || period_days(sheet, line_step(at, AXIS_ROWS, -1)) > 0;
}

bool line_is_monthly(Sheet *sheet, Address at)
{
    double days = period_days(sheet, at);
    return days >= SHORTEST_MONTH && days <= LONGEST_MONTH;
}

LineRole line_role(const char *label)
{
    /* "Profit before tax" is a result, and "Cost of sales" a cost. */
    if (says(label, "adjusted") || says(label, "swing") || quantity_has(label, "statistic"))
        return ROLE_UNKNOWN;
    if (says(label, "result"))
        return says(label, "charge on result") ? ROLE_COST : ROLE_RESULT;
    if (says(label, "earned"))
        return ROLE_INCOME;
    return says(label, "cost") ? ROLE_COST : says(label, "income") ? ROLE_INCOME : ROLE_UNKNOWN;
}

bool line_is_added_back(const char *label)
{
    return says(label, "added back");
}

bool line_is_before_charges(const char *label)
{
    return says(label, "before charges");
}

bool line_lowers(const char *label, const char *total, bool rolls_forward)
{
    static const struct {
        const char *total, *line;
        bool is_balance;
    } pairs[] = {{"cash result", "paid out", false},
                 {"cash result", "repaid", false},
                 {"debt", "repaid", true},
                 {"fixed assets", "written off", true}};
    if (says(total, "excluding") || says(total, "adjusted") || says(label, "excluding") ||
        says(label, "received"))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        if ((rolls_forward || !pairs[i].is_balance) && says(total, pairs[i].total) &&
            says(label, pairs[i].line) && !says(total, pairs[i].line) &&
            !says(label, "cash result"))
            return true;
    return false;
}

bool line_may_be_credit(const char *label)
{
    return says(label, "credit") || says(label, "adjusted") || says(label, "income") ||
           line_is_incidental(label) || line_may_swing(label);
}

bool line_is_incidental(const char *label)
{
    return says(label, "earned");
}

LinePeriod line_period(const char *label)
{
    bool yearly = says(label, "yearly"), monthly = says(label, "monthly");
    return yearly == monthly ? PERIOD_UNSTATED : yearly ? PERIOD_YEAR : PERIOD_MONTH;
}

double line_scale(const char *label)
{
    if (says(label, "millions"))
        return 1e6;
    if (says(label, "thousands"))
        return 1e3;
    for (const char *at = label; *at; at = g_utf8_next_char(at))
        if (g_unichar_type(g_utf8_get_char(at)) == G_UNICODE_CURRENCY_SYMBOL)
            return 1;
    return says(label, "currency") ? 1 : 0;
}

bool line_may_swing(const char *label)
{
    return says(label, "swing") || says(label, "lumpy") || line_role(label) == ROLE_RESULT;
}
