/* What a job ends with, from its "done" event. */
#pragma once

#include "base/json.h"

/* For a job that stored its result; to standard output. */
void print_card(const json_t *done);
/* For `ask`: the answer, and below it the formula of each figure. */
void print_answer(const json_t *answer);
/* A path as a person would type it: on a terminal, with ~ for the home folder. */
char *path_shown(int descriptor, const char *path);
/* With commas between its thousands. */
char *count_shown(int64_t count);
