/* A PDF of a workbook, for the tools. */
#pragma once

#include "tools/tool.h"

/*
 * Prints the workbook that was just stored at `stored_path` to a PDF beside it, and adds sentences
 * on that to `lines`. The workbook is stored whatever happens here, so a failure is one of them.
 */
void print_beside(ToolContext *context, Book *book, const char *stored_path,
                  const json_t *arguments, GPtrArray *lines);
