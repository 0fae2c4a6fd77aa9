/* Lists whose entries are codes, and the sheets that say what each code stands for. */
#pragma once

#include "template/decision/menu.h"
#include "template/survey/requirements.h"

/* The entries of a column's dropdown. If they are codes, another sheet may give their names. */
Menu *menu_of_choices(const Choices *choices, const Survey *survey, int column, GError **error);

/* The list that a sheet holds: codes with their names, or names alone. Fails if it has neither. */
Menu *menu_of_sheet(Sheet *sheet, GError **error);

/* The sheet that the column's help sends the seller to, or NULL. */
Sheet *list_sheet_named(const Survey *survey, Requirements *requirements, int column);
