/* The two steps of a survey. */
#pragma once

#include "template/survey/survey.h"

/* Sets the column count, and the header, code and data start rows. */
void survey_band(Survey *survey, KnownRows known);
/* Then sets the defaults and the occupied rows. */
void survey_occupancy(Survey *survey);

void survey_note(Survey *survey, const char *format, ...) G_GNUC_PRINTF(2, 3);
