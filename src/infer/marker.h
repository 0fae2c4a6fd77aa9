/* Whether a template's words make a column required. */
#pragma once

#include "infer/sentence.h"

typedef enum {
    NEED_UNSAID,
    NEED_ALWAYS,
    NEED_LESS, /* It is optional, recommended, or required only sometimes. */
} Need;

/*
 * For a marker or help: "Mandatory", "# Required | The title", "Say what it is. This field is
 * required." `quote`, unless NULL, gets the sentence that says NEED_ALWAYS.
 */
Need need_in_help(const char *text, char **quote);
/* For the heading over several columns, which may go on: "Required to sell in Chile". */
Need need_in_heading(const char *text);
/* For an answer under the heading "Required?": "Yes", "x". */
Need need_in_answer(const char *text);

/*
 * The look that a legend gives required columns, or 0: CUE(RED) | CUE(BORDER) for "Mandatory fields
 * have red borders".
 */
Cues need_look_in_legend(const char *text, char **quote);
