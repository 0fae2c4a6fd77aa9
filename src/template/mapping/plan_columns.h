/* How a plan knows a template's columns, shared by plan.c and plan_follow.c. */
#pragma once

#include "template/mapping/plan.h"

enum { COLUMN_GONE = -1 };

/* Gives the column, COLUMN_GONE to leave it out, or 0 with the error. */
typedef int (*PlanColumnFinder)(void *data, const char *name, GError **error);

typedef struct {
    PlanColumnFinder find;
    void *data;
} ColumnRenamer;

/* Renames every column that a step names; or those of one member. */
bool plan_rename_columns(const ColumnRenamer *renamer, json_t *step, GError **error);
bool plan_rename_member(const ColumnRenamer *renamer, json_t *holder, const char *key,
                        GError **error);

typedef struct {
    const Survey *survey;
    ColumnNames *labels, *codes;
    json_t *headers; /* The plan's: {"C": {"label", "code", "nth"}}. */
} PlanColumns;

/* `headers` is NULL for none so far. */
PlanColumns plan_columns_of(const Survey *survey, json_t *headers);
void plan_columns_clear(PlanColumns *columns);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PlanColumns, plan_columns_clear)

Survey *plan_survey(Book *template, const char *sheet, KnownRows known, GError **error);
/* Its code, else its label. */
char *plan_column_name(const Survey *survey, int column);
/* A column's entry in "headers", and the column that an entry stands for now, or 0. */
json_t *plan_header_of(const PlanColumns *columns, int column);
int plan_locate(const PlanColumns *columns, const json_t *header, const char *letters);
