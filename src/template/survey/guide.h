/* The sheet of definitions that many templates have: a row for each of the form's columns. */
#pragma once

#include "infer/marker.h"
#include "template/survey/survey.h"

typedef struct {
    Need need;
    char *marker;     /* What says so, or NULL. */
    GPtrArray *texts; /* The rest of its row, without the example. NULL when there is no row. */
} GuideEntry;

typedef struct {
    const char *sheet_name; /* NULL when the template has no guide. */
    GArray *entries;        /* GuideEntry, by column from 1. */
} GuideSheet;

/* `groups` has, by column, the heading above its label or NULL. It tells equal labels apart. */
bool guide_read(GuideSheet *guide, const Survey *survey, const char *const *groups, GError **error);
void guide_clear(GuideSheet *guide);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GuideSheet, guide_clear)

/* Whether the sheet is one that a seller reads, and small enough to read for every fill. */
bool guide_may_be(const Survey *survey, Sheet *sheet);
