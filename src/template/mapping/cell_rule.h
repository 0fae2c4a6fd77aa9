/* How one column of a mapping gets its value from a record. */
#pragma once

#include "source/field.h"

/* What all the rules of a mapping share. */
typedef struct {
    Records *records;
    Arena *text; /* For the values that rules make. */
    bool *used;  /* By field: a rule has read it. */
    struct Formulas *formulas;
    /* For a continuation row: this list field stands for one of its items. -1 for none. */
    int each_field, each_item;
    bool is_preview; /* Values stay as the source spells them, which spares reading all of it. */
} RuleScope;

void rule_scope_init(RuleScope *scope, Records *records, Arena *text);
void rule_scope_clear(RuleScope *scope);

/* A copy of a mapping's entry as an object: "title" gives {"field": "title"}. */
json_t *rule_long_form(const json_t *rule, const Records *records);

/* What a rule wants its field to be read as. */
FieldType rule_field_type(const json_t *rule);

/*
 * A rule that calculates puts this after a value that it cannot take as a number. So the other
 * records are still written, and the checks refuse that one cell, whatever its column allows.
 */
#define NO_NUMBER_MARK " (not a number)"

typedef struct CellRule CellRule;

CellRule *cell_rule_new(RuleScope *scope, json_t *json, GError **error);
void cell_rule_free(CellRule *rule);

/* A rule that asks gives nothing here. See asking.h. */
bool cell_rule_value(CellRule *rule, int row, Value *out, GError **error);
/* The record's value as the rule's table would look it up; empty unless that is one field's. */
Value cell_rule_given_value(const CellRule *rule, int row);

bool cell_rule_asks(const CellRule *rule);
bool cell_rule_keeps_text(const CellRule *rule);
/* Whether it reads this field, and with `directly`, passes it on without calculating. */
bool cell_rule_reads(const CellRule *rule, int field, bool directly);
/* How many records left its expression without a field that it needed. */
int cell_rule_gaps(const CellRule *rule);
/* A value that the last record had, and that is neither in the table nor "known"; or NULL. */
const char *cell_rule_take_new_value(CellRule *rule);
/* Adds the members of a column's provenance (template/mapping/mapping.h). */
void cell_rule_describe(const CellRule *rule, json_t *entry);
