/* A proposal whose rule is being put together. */
#pragma once

#include "template/match/match.h"

typedef struct {
    Matcher *matcher;
    ColumnStudy *column;
    FieldStudy *field;
    Proposal *proposal;
    GString *why;
} RuleDraft;

/* `field` is what the rule reads. The proposal is the caller's once it is finished. */
RuleDraft rule_draft_begin(Matcher *matcher, ColumnStudy *column, FieldStudy *field);
Proposal *rule_draft_finish(RuleDraft *draft);

/* Adds a clause to its `why`. */
void rule_draft_explain(RuleDraft *draft, const char *format, ...) G_GNUC_PRINTF(2, 3);
void rule_draft_set(RuleDraft *draft, const char *key, const char *text);

void append_lua_text(GString *code, const char *text);
void append_lua_field(GString *code, const Records *records, int field);

/* measure_rule.c */

void convert_unit(RuleDraft *draft);
/* The field that names each record's unit of this measure, or NULL. */
FieldStudy *unit_field_of(const Matcher *matcher, const FieldStudy *measure);
/* What to write in a unit column beside the field's numbers; NULL when it has no unit of its own.
 */
const char *unit_to_name(Matcher *matcher, ColumnStudy *unit_column, const FieldStudy *field);

/* price_rule.c */

void compare_currencies(RuleDraft *draft);
void drop_zero_prices(RuleDraft *draft);
