/*
 * What a template asks of each column in words and colours: in its header band, its comments, its
 * validations' prompts, a legend and a guide sheet. Columns count from 1 to the survey's last.
 * Answers are worked out when first asked for, and live as long as the Requirements.
 */
#pragma once

#include "infer/limit.h"
#include "infer/meaning.h"
#include "template/survey/survey.h"

typedef struct Requirements Requirements;

/* The survey must outlive them. */
Requirements *requirements_new(const Survey *survey, GError **error);
void requirements_free(Requirements *requirements);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Requirements, requirements_free)

/* Why every row must have it: "row 4 says 'Mandatory'". NULL also when only some rows must. */
const char *requirements_why_required(Requirements *requirements, int column);
/* Whether only the guide sheet says so. It speaks of all categories at once. */
bool requirements_only_guide_requires(Requirements *requirements, int column);

/* What the guide sheet says of that, as it is written: "Conditionally required". Or NULL. */
const char *requirements_guide_marker(Requirements *requirements, int column);

typedef enum {
    HELP_BAND,
    HELP_HEADING, /* A merged cell of the band that begins in this column, and is about several. */
    HELP_COMMENT,
    HELP_PROMPT,
    HELP_GUIDE,
} HelpSource;

typedef struct {
    HelpSource source;
    const char *text;
    bool is_hidden;    /* It stands in a hidden row, which is for machines. */
    const char *place; /* "row 3", "the comment on B1", "sheet 'Guide'". */
} ColumnHelp;

/* A GArray of ColumnHelp: all that is said about the column, its label and code aside. */
const GArray *requirements_help(Requirements *requirements, int column);
/* Whether its label or help has a word of this meaning in vocabulary/LANGUAGE/limits.txt. */
bool requirements_help_says(Requirements *requirements, int column, const char *meaning);
/* The same for the forms in help.txt, such as "commas". There a heading counts too. */
bool requirements_want_form(Requirements *requirements, int column, const char *meaning);
/* A GArray of StatedLimit: those that its label and help state. */
const GArray *requirements_limits(Requirements *requirements, int column);
const Meaning *requirements_meaning(Requirements *requirements, int column);
/* A reader for further rules about the column, with no limits yet. */
LimitReader requirements_reader(Requirements *requirements, int column, GArray *limits);

/* ',' when the numbers that the template itself keeps as text have a decimal comma; else '.'. */
char requirements_decimal_mark(const Survey *survey);
