/* The mapping that a fill applies: the proposal if asked for, the call's own, then the user's word.
 */
#pragma once

#include "source/records.h"
#include "tools/tool.h"

/* Rewrites "mapping" and removes "proposal". `answers` are the user's, or NULL. */
bool fill_mapping_settle(const ToolContext *context, const Survey *survey, Records *records,
                         const GArray *answers, json_t *arguments, GError **error);

/* Adds the rules that the user declared to "rules". */
void fill_mapping_add_rules(const GArray *answers, json_t *arguments);

/* Adds the fields that the user wants a row for each item of to "expand". */
void fill_mapping_add_expansions(const GArray *answers, json_t *arguments);

/* Whether any of the answers is about what a column gets. */
bool answers_shape_mapping(const GArray *answers);

/* Whether the user said anything that only the fill tool can see to. */
bool fill_answers_bind(const Job *job);

/* Finds a misspelt column or field among the job's answers before a model is paid to meet it. */
bool fill_mapping_check_answers(ToolContext *context, GError **error);

/* One of the job's sources, read as the user says. */
Records *job_open_source(ToolContext *context, const char *name, GError **error);
/* The job's template, from its root. */
Book *job_open_template(ToolContext *context, GError **error);
