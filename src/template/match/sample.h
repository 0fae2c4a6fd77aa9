/* The values that are shown beside a field or a rule, so that a person can judge a match. */
#pragma once

#include "source/records.h"

#define SAMPLE_SEPARATOR " · "

/* On one line, and shortened. */
char *sample_of_value(Value value);
/* Its first few distinct values; NULL when it has none. */
char *sample_of_field(const Records *records, int field);
/*
 * The rule's first value, or "". It fails only for a faulty rule: an ambiguous field is no fault of
 * the rule. `is_preview` is RuleScope's.
 */
char *sample_of_rule(Records *records, json_t *json, bool is_preview, GError **error);
