/* What a template says about each column, in its header band and on a sheet of definitions. */
#pragma once

#include "template/survey/survey.h"

typedef struct {
    char *required;   /* Why the column seems required, or NULL. */
    char *definition; /* What the definitions say about it, or NULL. */
} ColumnMarks;

/* A GArray of ColumnMarks by column, from 1, which owns their text. */
GArray *survey_marks(const Survey *survey, GError **error);
