/* Operations that tie a rule to cells: validations, conditional formats and sparklines. */
#pragma once

#include "edit/operation.h"

/* The choices, a list of texts, as a rule spells them out; NULL when it cannot. */
char *validation_list_formula(const json_t *choices, GError **error);

/* As calc_file_form, with addresses for table references. Refuses what else no rule may hold. */
char *rule_file_form(Sheet *sheet, Address origin, const char *typed, GError **error);
