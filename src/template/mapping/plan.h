/* A job's fills as a file that can be replayed. docs/weekly.md has the format. */
#pragma once

#include "template/acceptance.h"
#include "template/survey/survey.h"

typedef struct {
    Book *template;
    const json_t *earlier;    /* The plan that was replayed, or NULL. Its other members stay. */
    const json_t *calls;      /* The arguments of each fill. */
    const json_t *flags;      /* The user's, which settle how sources are read. */
    const GPtrArray *sources; /* The job's, by name. */
    const json_t *fields;     /* The names of each source's fields, by plan_source_key. */
    const GArray *accepted;   /* Acceptance */
    UserChoices user;
    const GArray *undecided; /* New columns of the first sheet that stay new, as ints. */
} PlanParts;

/* Whether mappings alone made the draft. Rows given by hand would be wrong for the next source. */
bool plan_is_possible(const json_t *calls);
json_t *plan_make(const PlanParts *parts, GError **error);
/* Atomic. */
bool plan_write(const json_t *plan, const char *path, GError **error);
/* Checks its format and version, and gives it in the present version. */
json_t *plan_load(const char *path, GError **error);

/* Tells one version of its file from another; 0 for what is no regular file. */
uint64_t plan_file_print(const char *path);

/* A step or a call, and then its joins: all that has a "source". They are borrowed. */
GPtrArray *plan_readers(const json_t *step);
/* Its mapping, and then those of its parent and continuation rows, as far as it has them. */
GPtrArray *plan_mappings(const json_t *step);
/* One file may hold several sources, as a workbook's sheets do. */
char *plan_source_key(const json_t *reader);

/* The key by which a step knows this column of the surveyed template. It learns one if need be. */
char *plan_step_column(json_t *step, const Survey *survey, int column);

/* A column of the plan that the template lacks. */
typedef struct {
    const char *name; /* Interned. */
    int was_at;
} GoneColumn;

typedef struct {
    /* Arguments for fill_xlsx_template, without paths, and with each column where it is now. */
    json_t *call;
    Survey *survey;
    GArray *gone;       /* GoneColumn. `call` leaves them out. */
    GArray *unclaimed;  /* The columns with a header that the plan does not use, as ints, and */
    GArray *added;      /* those of them that its own template did not have. */
    GArray *accepted;   /* Acceptance */
    int data_start_row; /* Where the user said that the header band ends, or 0. */
    Existing chosen;    /* What the user said of such rows as the sheet now holds, if anything. */
} FollowedStep;

/*
 * Follows one entry of a plan's "sheets" into this template. `renamed` gives the column for each
 * GoneColumn's name that has been asked about, or "" for none.
 */
bool plan_follow(const json_t *step, Book *template, UserChoices user, const json_t *renamed,
                 FollowedStep *followed, GError **error);
void followed_step_clear(FollowedStep *followed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FollowedStep, followed_step_clear)
