/* fill_xlsx_template, for a job that needs no model. */
#pragma once

#include "source/records.h"
#include "tools/tool.h"

extern const Tool fill_template_tool;

/* Gives the tool's answer for checked arguments. It takes `opened`: the source, if the caller has
 * read it; else NULL. */
json_t *fill_template(ToolContext *context, json_t *arguments, Records *opened, GError **error);
