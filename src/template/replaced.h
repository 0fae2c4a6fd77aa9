/* The rows that a fill replaces. */
#pragma once

#include "template/survey/survey.h"

/* Their links, notes and pictures are the old products', and must not pass to the new ones. */
void replaced_rows_forget(const Survey *survey);
