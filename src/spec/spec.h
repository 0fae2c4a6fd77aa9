/*
 * A spec says what a workbook holds, and leaves its layout and look to us. docs/spec.md describes
 * it. Building reads it into a blueprint (blueprint.h), places every block, writes and calculates
 * the cells, and only then formats and sizes them, because both depend on the values.
 */
#pragma once

#include "edit/objects/drawings.h"
#include "edit/operation.h"

#define SPEC_VERSION 2

extern const Param SHEET_SPEC[], PERIODS_SPEC[];
// clang-format off
#define SPEC_PARAMS \
    {"sheets", PARAM_OBJECT, .required = true, .list_depth = 1, .fields = SHEET_SPEC}, \
    {"currency", PARAM_TEXT, "Like EUR"}, \
    {"illustrative", PARAM_FLAG, "The data is made up"}, \
    {"locale", PARAM_TEXT, "Like de-DE"}, \
    {"theme", PARAM_ANY, "navy, slate, forest, a theme file, or its content", .unlisted = true}, \
    {"decimals", PARAM_INTEGER, "Of all money; default: cents where they matter", .unlisted = true}, \
    {"periods", PARAM_OBJECT, "Of all statements", .fields = PERIODS_SPEC, .unlisted = true}, \
    {"scenarios", PARAM_TEXT, "Their names", .list_depth = 1, .unlisted = true}, \
    {"operations", PARAM_OBJECT, "Applied last", .list_depth = 1, .unlisted = true}, \
    {"title", PARAM_TEXT, "Of the first sheet", .unlisted = true}, \
    {"name", PARAM_TEXT, "Likewise", .unlisted = true}, \
    {"version", PARAM_INTEGER, .unlisted = true}
// clang-format on

/* Rewrites the short forms and other spellings that a spec may use. Call it before checking. */
void spec_mend(json_t *spec);

/*
 * Adds the sheets of a checked spec to the book. Returns where things landed and what they come to:
 * {"sheets": [...], "notes": [...], "expect": [...]}; the last only for a book that was empty. A
 * spec with operations gains "written_for" in each table that lacks it.
 */
json_t *spec_build(Book *book, Root *root, json_t *spec, GError **error);

/* Whether a sheet's own members describe a table. */
bool spec_is_table(const json_t *sheet);
/* The spec's tables, borrowed: its sheets that are one, and those that they list. */
GPtrArray *spec_tables(const json_t *spec);
/* Whether a table has lines and periods, of its own or rolled up, in place of rows. */
bool spec_is_statement(const json_t *table);

/* A theme's content, from a built-in name or a file. */
json_t *spec_read_theme(Root *root, const char *name, GError **error);

/* As the "value" of an assumption that has "values". */
#define SPEC_BY_SCENARIO "by scenario"

/* As a table's "written_for": its source may have other rows than the spec was written for. */
#define SPEC_OTHER_ROWS "other rows"
bool spec_has_operations(const json_t *spec);
