/* A rule as cell_rule.c has read it, for cell_value.c to apply. */
#pragma once

#include "base/format/format.h"
#include "template/mapping/cell_rule.h"
#include "template/mapping/record_lua.h"
#include "template/mapping/table_misses.h"

/* Literal text, and then a field unless that is -1. */
typedef struct {
    char *literal;
    int field;
    char *member; /* For a list of objects: the member to take from each. */
    FieldReading reading;
} RuleTerm;

struct CellRule {
    RuleScope *scope;
    json_t *json; /* In its long form. */
    GArray *terms;
    bool is_field, is_plain; /* One term, which is a field; and nothing is done to it. */
    Value constant, fallback, if_empty;
    double times;
    RecordExpression expression;
    int item, skip, places;
    bool rounds, strips_markup;
    int max_length, cut_count;
    int unit_field; /* That names each record's unit, or -1. */
    const char *split, *separator, *from, *to;
    GHashTable *table;   /* JSON values by case-folded key. */
    TableMisses *misses; /* With a table. */
    Format *format;
    GString *scratch;
    GPtrArray *readers; /* A CellRule for each field in "read". NULL unless it asks. */
};

static inline bool has_origin(const CellRule *rule)
{
    return rule->terms->len || rule->expression.reads;
}

/* For a rule that asks, the three parts of a value: what is read, its table, and the rest. */
bool cell_rule_origin(CellRule *rule, int row, Value *out, GError **error);
Value cell_rule_look_up(const CellRule *rule, Value value);
bool cell_rule_finish(CellRule *rule, int row, Value value, Value *out, GError **error);

static inline RuleTerm *last_term(const CellRule *rule)
{
    return &g_array_index(rule->terms, RuleTerm, rule->terms->len - 1);
}

static inline bool takes_items(const CellRule *rule)
{
    return rule->item || rule->skip || rule->split || rule->separator;
}

static inline bool is_itemized(const CellRule *rule, const RuleTerm *term)
{
    return takes_items(rule) || term->field == rule->scope->each_field ||
           records_is_list(rule->scope->records, term->field);
}
