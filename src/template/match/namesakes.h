/* The fields that are named like a template's columns, with case, spacing and accents aside. */
#pragma once

#include "source/records.h"
#include "template/survey/survey.h"

/* By column, from 1: the field's place, or -1. No field serves two columns. Free with g_free. */
int *namesakes_find(const Survey *survey, const Records *records);

/* The same for a to-do workbook of this very template, by place. NULL for any other source. */
int *namesakes_in_todo(const Survey *survey, const Records *records);
