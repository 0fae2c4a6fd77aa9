/* Stated limits that only the template's other columns can settle. */
#pragma once

#include "template/survey/requirements.h"

/*
 * Gives a comparison its column, or drops it when its words name none. Drops a least number of
 * images that may be spread over several columns.
 */
void column_limits_settle(Requirements *requirements, const Survey *survey, int column,
                          GArray *limits);
