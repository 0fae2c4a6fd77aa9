/* What feeds each column, as a table on standard error. */
#pragma once

#include "tools/interview/interview.h"

void print_proposal_table(const Interview *interview);
/* Only that column's row, after a correction. */
void print_proposal_row(const Interview *interview, int column);
void print_source_fields(const Interview *interview);
