/* Where a template's products will go, for a person to see and to move. */
#pragma once

#include "base/json.h"
#include "template/survey/survey.h"

/*
 * {"sheets", "sheet", "header_row", "data_start_row", "occupied", "evidence", "width", "rows":
 * [{"row", "height"}]}. The last two are those of the picture, in pixels; a hidden row has none.
 */
json_t *template_header_to_json(const Survey *survey);
/* The header band and the first rows below it, as a PNG. */
GBytes *template_header_picture(const Survey *survey, GError **error);
