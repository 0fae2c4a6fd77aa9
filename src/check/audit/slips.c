/* Signs and units that disagree with their labels, or with the figures beside them. */
#include "check/audit/audit.h"

#include "book/name.h"
#include "book/style.h"
#include "infer/quantity.h"
#include "infer/table.h"

#include <math.h>

#define MOST_TERMS 24
#define FEWEST_IN_SERIES 4
#define WIDEST_SERIES 8          /* The others' largest over their smallest. */
#define SMALLEST_JUMP 30         /* A percentage as a whole number is 100 times too large. */
#define HIGHEST_RATE 1.5         /* Above 150%, a rate was typed as 5 for 5%. */
#define SMALLEST_RATE 1e-3       /* Below it, 5% was typed as 0.05%. */
#define MOST_COST_MULTIPLE 30    /* Of income, in every period: then it is in € among €k. */
#define MOST_INCOME_MULTIPLE 500 /* Of costs: a margin of 99.8%. */
#define FEWEST_PERIODS 3

/* A cell that a formula reads, with the label that tells it from the others. */
typedef struct {
    Sheet *sheet;
    Address at;
    double value;
    char *label;
    bool is_share;
} ReadFigure;

static void figure_clear(ReadFigure *figure)
{
    g_clear_pointer(&figure->label, g_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ReadFigure, figure_clear)

static bool is_percentage(Sheet *sheet, Address at)
{
    return sheet_style_at(sheet, at)->format_kind == FORMAT_PERCENT;
}

/* Records lie in rows, so a formula that is filled down has its label above it. */
static Axis axis_of(const AuditedFormula *formula)
{
    return range_height(formula->cells) > range_width(formula->cells) ? AXIS_COLUMNS : AXIS_ROWS;
}

static bool find_cells(const AuditedFormula *formula, const Node *node, Area *area)
{
    const Token *token = &node->token;
    Book *book = formula->sheet->book;
    if (node->kind != NODE_LEAF || token->book || token->last_sheet)
        return false;
    if (token->kind == TOKEN_NAME) {
        const DefinedName *name = book_find_name(book, formula->sheet, token->name);
        return name && name_range(book, name, &area->sheet, &area->range);
    }
    area->sheet = token->sheet ? book_find_sheet(book, token->sheet) : formula->sheet;
    area->range = token->reference.range;
    return token->kind == TOKEN_REFERENCE && area->sheet && !range_is_empty(area->range);
}

static bool read_figure_at(const AuditedFormula *formula, Sheet *sheet, Address at,
                           ReadFigure *figure)
{
    Value value = sheet_value(sheet, at);
    if (value.kind != VALUE_NUMBER)
        return false;
    bool in_record =
        sheet == formula->sheet && at.row == formula->at.row && axis_of(formula) == AXIS_COLUMNS;
    *figure = (ReadFigure){.sheet = sheet,
                           .at = at,
                           .value = value.number,
                           .label = line_label(sheet, at, in_record ? AXIS_COLUMNS : AXIS_ROWS)};
    figure->is_share = is_percentage(sheet, at) || quantity_may_be_share(figure->label);
    return true;
}

static bool read_figure(const AuditedFormula *formula, const Node *node, ReadFigure *figure)
{
    Area area;
    return find_cells(formula, node, &area) && range_size(area.range) == 1 &&
           read_figure_at(formula, area.sheet, range_corner(area.range), figure);
}

static void report(const AuditedFormula *formula, FindingCode code, const char *verb,
                   const ReadFigure *figure, const char *rest)
{
    g_autofree char *quoted = fault_quote_formula(formula->sheet, formula->at);
    g_autofree char *label = text_excerpt(figure->label, 40);
    g_autofree char *value = fault_quote_value(figure->sheet, figure->at);
    fault_add(formula->checker, code, formula->sheet, formula->cells, "%s %s %s!%s (%s, %s), %s",
              quoted, verb, figure->sheet->name, address_name(figure->at).text, label, value, rest);
}

/* Sums */

typedef struct {
    ReadFigure figures[MOST_TERMS];
    int signs[MOST_TERMS];
    int count;
} Terms;

static void terms_clear(Terms *terms)
{
    for (int i = 0; i < terms->count; i++)
        figure_clear(&terms->figures[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Terms, terms_clear)

/* The cells that the formula adds and subtracts as they are. */
static void gather_terms(const AuditedFormula *formula, const Node *node, int sign, Terms *terms)
{
    char symbol = node->token.kind == TOKEN_SYMBOL ? node->token.symbol : '\0';
    bool is_sum = (node->kind == NODE_CALL && g_str_equal(node->token.name, "SUM")) ||
                  node->kind == NODE_GROUP ||
                  (node->kind != NODE_LEAF && (symbol == '+' || symbol == '-'));
    for (const Node *child = is_sum ? node->first : NULL; child; child = child->next)
        gather_terms(formula, child, symbol == '-' && !child->next ? -sign : sign, terms);
    Area area;
    if (!find_cells(formula, node, &area) || range_size(area.range) > MOST_TERMS)
        return;
    EACH_ADDRESS (at, area.range)
        if (terms->count < MOST_TERMS &&
            read_figure_at(formula, area.sheet, at, &terms->figures[terms->count]))
            terms->signs[terms->count++] = sign;
}

/* Whether a cost raises the result for no good reason. EBITDA adds depreciation back to EBIT. */
static bool raises_result(const char *result, const Terms *terms, int index)
{
    const ReadFigure *cost = &terms->figures[index];
    if (terms->signs[index] * cost->value <= 0)
        return false;
    if (!line_is_added_back(cost->label))
        return true;
    /* Tax and interest may be received, and so be a cost below zero. */
    if (cost->value < 0 || line_is_before_charges(result))
        return false;
    /* A statement reads downwards, so a charge under the result that it joins is yet to be paid. */
    for (int i = 0; i < terms->count; i++)
        if (line_role(terms->figures[i].label) != ROLE_COST &&
            address_compare(terms->figures[i].at, cost->at) < 0)
            return true;
    return false;
}

/* Capex in a cash flow, or a repayment in a debt's balance, that goes the wrong way. */
static void check_movements(const AuditedFormula *formula, const char *label, const Terms *terms)
{
    bool rolls_forward = false, has_others = false;
    for (int i = 0; i < terms->count; i++)
        rolls_forward |= quantity_has(terms->figures[i].label, "opening");
    /* A list of payments alone may well be shown without its sign. */
    for (int i = 0; i < terms->count; i++)
        has_others |= !line_lowers(terms->figures[i].label, label, rolls_forward) &&
                      line_role(terms->figures[i].label) != ROLE_COST;
    for (int i = 0; has_others && i < terms->count; i++) {
        const ReadFigure *figure = &terms->figures[i];
        if (terms->signs[i] * figure->value > 0 && line_lowers(figure->label, label, rolls_forward))
            report(formula, CODE_SIGN_SLIP, terms->signs[i] > 0 ? "adds" : "subtracts", figure,
                   "which raises a total that it should lower; turn one of the signs");
    }
}

/* In a total of costs, the one line that has the other sign, and is no rebate or the like. */
static void check_cost_total(const AuditedFormula *formula, const Terms *terms)
{
    int positives = 0, negatives = 0;
    for (int i = 0; i < terms->count; i++) {
        if (terms->signs[i] < 0)
            return;
        positives += terms->figures[i].value > 0;
        negatives += terms->figures[i].value < 0;
    }
    if (MIN(positives, negatives) != 1 || positives + negatives < FEWEST_IN_SERIES)
        return;
    for (int i = 0; i < terms->count; i++) {
        const ReadFigure *figure = &terms->figures[i];
        bool is_odd = positives == 1 ? figure->value > 0 : figure->value < 0;
        if (is_odd && sheet_formula_at(figure->sheet, figure->at) &&
            !line_may_be_credit(figure->label))
            report(formula, CODE_SIGN_SLIP, "adds", figure,
                   "the only one of these costs with that sign; check it");
    }
}

void audit_signs(const AuditedFormula *formula)
{
    g_autofree char *label = line_label(formula->sheet, formula->at, axis_of(formula));
    g_auto(Terms) terms = {0};
    gather_terms(formula, formula->root, 1, &terms);
    check_movements(formula, label, &terms);
    if (line_role(label) == ROLE_COST && range_width(formula->cells) >= FEWEST_PERIODS)
        check_cost_total(formula, &terms);
    if (line_role(label) != ROLE_RESULT)
        return;
    for (int i = 0; terms.count > 1 && i < terms.count; i++) {
        const ReadFigure *figure = &terms.figures[i];
        LineRole role = line_role(figure->label);
        const char *verb = terms.signs[i] > 0 ? "adds" : "subtracts";
        if (role == ROLE_COST && raises_result(label, &terms, i))
            report(formula, CODE_SIGN_SLIP, verb, figure,
                   "so that a cost raises the result; turn one of the signs");
        else if (role == ROLE_INCOME && terms.signs[i] < 0 && figure->value > 0)
            report(formula, CODE_SIGN_SLIP, verb, figure,
                   "so that income lowers the result; turn the sign");
    }
}

/* Units */

/* Income, costs and results that state no scale are in that of their sheet's title. */
static double scale_of(const ReadFigure *figure)
{
    double scale = line_scale(figure->label);
    Value title = sheet_value(figure->sheet, (Address){1, 1});
    if (scale || title.kind != VALUE_TEXT || figure->is_share || !line_role(figure->label))
        return scale;
    return line_scale(title.text) > 1 ? line_scale(title.text) : 0;
}

static void check_added_units(const AuditedFormula *formula, const char *label)
{
    g_auto(Terms) terms = {0};
    gather_terms(formula, formula->root, 1, &terms);
    double scale = line_scale(label);
    LinePeriod period = line_period(label);
    for (int i = 0; i < terms.count; i++) {
        const ReadFigure *figure = &terms.figures[i];
        double own_scale = scale_of(figure);
        LinePeriod own_period = line_period(figure->label);
        /* Twelve months add up to a year. */
        bool is_series = terms.count > 1 && g_str_equal(figure->label, terms.figures[!i].label);
        if (scale && own_scale && own_scale != scale)
            report(formula, CODE_UNIT_SLIP, "takes", figure,
                   "which is in another scale than the rest; convert it");
        else if (period && own_period && own_period != period && !is_series)
            report(formula, CODE_UNIT_SLIP, "takes", figure,
                   "which is for another length of time than the rest; convert it");
        scale = scale ? scale : own_scale;
        period = period ? period : own_period;
    }
}

/* Whether one term is that many times all the others together, in each period of the row. */
static bool dwarfs_others(const AuditedFormula *formula, const Terms *terms, int index,
                          double times)
{
    for (int step = 0; step < range_width(formula->cells); step++) {
        double own = 0, others = 0;
        for (int i = 0; i < terms->count; i++) {
            const ReadFigure *figure = &terms->figures[i];
            Value value = sheet_value(figure->sheet, line_step(figure->at, AXIS_ROWS, step));
            if (value.kind != VALUE_NUMBER)
                return false;
            if (i == index)
                own = fabs(value.number);
            else
                others += fabs(value.number);
        }
        if (others == 0 || own < others * times)
            return false;
    }
    return true;
}

/* Labels seldom state every line's unit, but a result shows when one of them is out of scale. */
static void check_sizes(const AuditedFormula *formula, const char *label)
{
    if (range_width(formula->cells) < FEWEST_PERIODS || line_role(label) != ROLE_RESULT)
        return;
    g_auto(Terms) terms = {0};
    gather_terms(formula, formula->root, 1, &terms);
    bool has_income = false;
    for (int i = 0; i < terms.count; i++) {
        const ReadFigure *figure = &terms.figures[i];
        LineRole role = line_role(figure->label);
        has_income |= (role == ROLE_INCOME || role == ROLE_RESULT) && figure->value > 0 &&
                      !line_is_incidental(figure->label);
    }
    for (int i = 0; has_income && i < terms.count; i++) {
        const ReadFigure *figure = &terms.figures[i];
        LineRole role = line_role(figure->label);
        bool lowers = terms.signs[i] * figure->value < 0 && role != ROLE_RESULT;
        if ((lowers || role == ROLE_INCOME) &&
            dwarfs_others(formula, &terms, i, lowers ? MOST_COST_MULTIPLE : MOST_INCOME_MULTIPLE))
            report(formula, CODE_UNIT_SLIP, "takes", figure,
                   "which is over 30 times all the rest in every period; check their units");
    }
}

/* The scale of a bare product of cells, by their labels: 0 if none says, and -1 for another
 * formula. */
static double scale_of_product(const AuditedFormula *formula, const Node *node)
{
    g_auto(ReadFigure) figure = {0};
    if (read_figure(formula, node, &figure))
        return line_scale(figure.label);
    if (node->kind != NODE_INFIX || node->token.symbol != '*')
        return -1;
    double left = scale_of_product(formula, node->first),
           right = scale_of_product(formula, node->first->next);
    if (left < 0 || right < 0)
        return -1;
    return left && right ? left * right : left + right;
}

static void check_product(const AuditedFormula *formula, const char *label)
{
    if (formula->root->kind != NODE_INFIX || line_scale(label) <= 1 ||
        scale_of_product(formula, formula->root) != 1)
        return;
    g_autofree char *quoted = fault_quote_formula(formula->sheet, formula->at);
    g_autofree char *name = text_excerpt(label, 40);
    fault_add(formula->checker, CODE_UNIT_SLIP, formula->sheet, formula->cells,
              "%s gives whole units of money, but \"%s\" is in thousands or millions; convert it",
              quoted, name);
}

static bool is_number(const Node *node, double number)
{
    return node->kind == NODE_LEAF && node->token.kind == TOKEN_VALUE &&
           node->token.value.kind == VALUE_NUMBER && node->token.value.number == number;
}

static bool has_number(const Node *node, double number)
{
    for (const Node *child = node->first; child; child = child->next)
        if (has_number(child, number))
            return true;
    return is_number(node, number);
}

static bool has_factor(const Node *node, const Node *factor)
{
    return node == factor ||
           (node->kind == NODE_INFIX && node->token.symbol == '*' &&
            (has_factor(node->first, factor) || has_factor(node->first->next, factor)));
}

static bool divides_by_100(const Node *node, const Node *factor)
{
    for (const Node *child = node->first; child; child = child->next)
        if (divides_by_100(child, factor))
            return true;
    return node->kind == NODE_INFIX && node->token.symbol == '/' &&
           is_number(node->first->next, 100) && has_factor(node->first, factor);
}

static void check_rate(const AuditedFormula *formula, const Node *operation, const Node *operand,
                       const ReadFigure *rate)
{
    const Node *other = operand == operation->first ? operand->next : operation->first;
    char symbol = operation->token.symbol;
    bool is_formatted = is_percentage(rate->sheet, rate->at);
    bool is_applied = symbol == '*' || (strchr("+-", symbol) && is_number(other, 1));
    if (sheet_formula_at(rate->sheet, rate->at))
        return;
    if (is_formatted && rate->value <= HIGHEST_RATE && divides_by_100(formula->root, operand))
        report(formula, CODE_UNIT_SLIP, "divides", rate,
               "by 100, though it is a percentage already; leave that out");
    else if (is_applied && rate->value > HIGHEST_RATE && !has_number(formula->root, 100))
        report(formula, CODE_UNIT_SLIP, "applies", rate,
               "which is above 150%; if that many per cent are meant, type it with %");
    else if (is_applied && is_formatted && rate->value > 0 && rate->value < SMALLEST_RATE)
        report(formula, CODE_UNIT_SLIP, "applies", rate,
               "which is below 0.1%; check that it was not divided by 100 twice");
}

static void check_operands(const AuditedFormula *formula, const Node *node, bool takes_months)
{
    for (const Node *child = node->first; child; child = child->next) {
        g_auto(ReadFigure) figure = {0};
        if (!read_figure(formula, child, &figure)) {
            check_operands(formula, child, takes_months);
            continue;
        }
        if (figure.is_share && node->kind == NODE_INFIX)
            check_rate(formula, node, child, &figure);
        if (takes_months && line_period(figure.label) == PERIOD_YEAR)
            report(formula, CODE_UNIT_SLIP, "takes", &figure,
                   "a year's figure, whole in each month; divide it by 12");
    }
}

void audit_units(const AuditedFormula *formula)
{
    g_autofree char *label = line_label(formula->sheet, formula->at, axis_of(formula));
    check_added_units(formula, label);
    check_sizes(formula, label);
    check_product(formula, label);
    /* A division or a power may well convert it, and a test apply it once a year. */
    bool takes_months = range_width(formula->cells) >= FEWEST_IN_SERIES &&
                        !strpbrk(formula->text, "/^,") && line_period(label) != PERIOD_YEAR &&
                        line_is_monthly(formula->sheet, formula->at);
    Node whole = {.kind = NODE_GROUP, .first = (Node *)formula->root};
    check_operands(formula, &whole, takes_months);
}

/* Series */

static void check_odd_one(Checker *checker, Sheet *sheet, Address first, int length, int odd)
{
    Address at = line_step(first, AXIS_ROWS, odd);
    double own = sheet_value(sheet, at).number, least = INFINITY, most = 0;
    int others = 0, negatives = 0;
    for (int i = 0; i < length; i++) {
        double number = sheet_value(sheet, line_step(first, AXIS_ROWS, i)).number;
        if (i == odd || number == 0)
            continue;
        others++;
        negatives += number < 0;
        least = MIN(least, fabs(number));
        most = MAX(most, fabs(number));
    }
    if (others < FEWEST_IN_SERIES - 1 || most > least * WIDEST_SERIES || own == 0)
        return;
    bool is_turned = negatives == (own < 0 ? 0 : others);
    bool is_far = fabs(own) > most * SMALLEST_JUMP || fabs(own) * SMALLEST_JUMP < least;
    g_autofree char *label = is_turned || is_far ? line_label(sheet, first, AXIS_ROWS) : NULL;
    if (!label || !*label || figure_is_year(own))
        return;
    g_autofree char *value = fault_quote_value(sheet, at);
    bool may_swing = line_may_swing(label);
    if (is_far && (!may_swing || is_percentage(sheet, at)))
        fault_add(checker, CODE_UNIT_SLIP, sheet, range_of(at),
                  "%s is over 30 times as large, or as small, as the rest of its row; check its "
                  "unit",
                  value);
    else if (is_turned && !may_swing && (odd > 0 || line_role(label)))
        fault_add(checker, CODE_SIGN_SLIP, sheet, range_of(at),
                  "%s is the only figure of its row with that sign; check it", value);
}

/* Only the largest, the smallest, the highest and the lowest can be the odd one. */
static void check_series(Checker *checker, Sheet *sheet, Address first, int length)
{
    int extremes[4] = {0};
    double records[4] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
    for (int i = 0; i < length; i++) {
        double number = sheet_value(sheet, line_step(first, AXIS_ROWS, i)).number;
        double measures[4] = {number, -number, fabs(number), number ? -fabs(number) : -INFINITY};
        for (int k = 0; k < 4; k++) {
            extremes[k] = measures[k] > records[k] ? i : extremes[k];
            records[k] = MAX(records[k], measures[k]);
        }
    }
    for (int i = 0; i < length; i++)
        if (i == extremes[0] || i == extremes[1] || i == extremes[2] || i == extremes[3])
            check_odd_one(checker, sheet, first, length, i);
}

void audit_series(Checker *checker, Sheet *sheet)
{
    Address end = {0};
    EACH_CELL (cell, first, sheet) {
        if ((first.row == end.row && first.column < end.column) ||
            !cell_is_typed_number(sheet, cell))
            continue;
        const char *format = sheet_style_at(sheet, first)->format;
        int length = 1;
        for (; (end = line_step(first, AXIS_ROWS, length)).row; length++)
            if (!cell_is_typed_number(sheet, sheet_cell(sheet, end)) ||
                !g_str_equal(format, sheet_style_at(sheet, end)->format))
                break;
        /* The columns of a list of records hold different things. */
        if (length >= FEWEST_IN_SERIES && line_has_periods(sheet, line_step(first, AXIS_ROWS, 1)))
            check_series(checker, sheet, first, length);
    }
}
