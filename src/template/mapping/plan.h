/* A job's fills as a file that can be replayed without a model. docs/mappings.md has the format. */
#pragma once

#include "template/acceptance.h"
#include "template/survey/survey.h"

typedef struct {
    Book *template;
    const json_t *calls;      /* The arguments of each fill. */
    const json_t *flags;      /* The user's, which settle how sources are read. */
    const GPtrArray *sources; /* The job's, by name. */
    const GArray *accepted;   /* An exact Acceptance for each warning that was let through. */
} PlanParts;

/* Whether mappings alone made the draft. Rows given by hand would be wrong for the next source. */
bool plan_is_possible(const json_t *calls);
/* The first file that the calls read and the job was not given: a model wrote it. Or NULL. */
const char *plan_foreign_source(const json_t *calls, const GPtrArray *sources);
bool plan_save(const PlanParts *parts, const char *path, GError **error);

/* Checks its format and version. */
json_t *plan_load(const char *path, GError **error);

/*
 * One entry of a plan's "sheets" as arguments for fill_xlsx_template, without paths, and with each
 * column where this template has it. Its accepted warnings are added to `accepted`, as Acceptances.
 * Refuses, naming them, when columns are gone.
 */
json_t *plan_follow(const json_t *step, Book *template, const char *sheet_name, GArray *accepted,
                    GError **error);
