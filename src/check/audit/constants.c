/* Assumptions that are typed into a formula, where nobody sees or changes them. */
#include "check/audit/audit.h"

#include <math.h>

#define MOST_COUNTED 12 /* Compared with something, a number up to this is a month or a case. */
#define WIDEST_TOLERANCE 1

/* These convert units of time and scale, halve, or are no amount at all. */
static bool is_structural(double number)
{
    static const double structural[] = {0,  0.5, 1,   2,   3,   4,      7,    12,   24,
                                        52, 60,  100, 360, 365, 365.25, 1000, 1440, 1e6};
    for (size_t i = 0; i < G_N_ELEMENTS(structural); i++)
        if (number == structural[i])
            return true;
    return false;
}

static bool is_call_of(const Node *node, const char *const *names)
{
    return node->kind == NODE_CALL && g_strv_contains(names, name_without_prefix(node->token.name));
}

/* The number that the node is, as in 5, -5, (5) and 5%; else NAN. */
static double number_of(const Node *node)
{
    if (node->kind == NODE_GROUP || node->kind == NODE_PREFIX)
        return number_of(node->first);
    if (node->kind == NODE_POSTFIX && node->token.symbol == '%')
        return number_of(node->first) / 100;
    bool is_number = node->kind == NODE_LEAF && node->token.kind == TOKEN_VALUE &&
                     node->token.value.kind == VALUE_NUMBER;
    return is_number ? node->token.value.number : NAN;
}

/* How many leading arguments are amounts. The others are places, digits, modes and the like. */
static int amount_arguments(const Node *call)
{
    static const char *const all[] = {
        "IF",  "IFS",     "IFERROR", "IFNA",    "AND",        "OR",   "NOT", "SUM", "MIN",
        "MAX", "ABS",     "LET",     "PRODUCT", "SUMPRODUCT", "PMT",  "PV",  "FV",  "NPV",
        "SLN", "AVERAGE", "POWER",   "IPMT",    "PPMT",       "XNPV", NULL};
    static const char *const first[] = {"ROUND", "ROUNDUP", "ROUNDDOWN", "INT", "TRUNC", NULL};
    return is_call_of(call, all) ? call->count : is_call_of(call, first) ? 1 : 0;
}

static bool is_assumption(const Node *parent, const Node *child, double number)
{
    if (parent->kind != NODE_INFIX || strchr("+-*/^", parent->token.symbol)) {
        /* Half of something is a share like any other, unless it moves a period to its middle. */
        bool is_factor = parent->kind == NODE_INFIX && parent->token.symbol == '*';
        return !is_structural(number) || (number == 0.5 && is_factor);
    }
    const Node *other = child == parent->first ? child->next : parent->first;
    bool is_tolerance =
        number <= WIDEST_TOLERANCE && is_call_of(other, (const char *const[]){"ABS", NULL});
    bool is_count = number <= MOST_COUNTED && number == floor(number);
    return parent->token.symbol != '&' && !is_tolerance && !is_count;
}

static bool adds_plug(const Node *parent, double number)
{
    return parent->kind == NODE_INFIX && strchr("+-", parent->token.symbol) &&
           (number == 100 || number >= 1000);
}

static const Node *find_assumption(const Node *node)
{
    if (node->kind == NODE_ARRAY)
        return NULL;
    int amounts = node->kind == NODE_CALL ? amount_arguments(node) : G_MAXINT;
    for (const Node *child = node->first; child && amounts-- > 0; child = child->next) {
        double number = number_of(child);
        if (!isnan(number) && (is_assumption(node, child, number) || adds_plug(node, number)))
            return child;
        const Node *found = isnan(number) ? find_assumption(child) : NULL;
        if (found)
            return found;
    }
    return NULL;
}

void audit_constants(const AuditedFormula *formula)
{
    const Node *found = isnan(number_of(formula->root)) ? find_assumption(formula->root) : NULL;
    if (!found)
        return;
    g_autofree char *quoted = fault_quote_formula(formula->sheet, formula->at);
    fault_add(formula->checker, CODE_TYPED_CONSTANT, formula->sheet, formula->cells,
              "%s has %.*s typed into it; put that in a labelled input cell, and refer to it",
              quoted, found->end - found->start, formula->text + found->start);
}
