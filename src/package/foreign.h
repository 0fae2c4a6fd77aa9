/* Tells what a file is when it is not a workbook that we read, and how to make it one. */
#pragma once

#include "package/package.h"

bool foreign_is_encrypted(GBytes *file);
/* By its content: ".xls", ".xlsb", ".ods", or ".xml" for Excel 2003's XML. Otherwise NULL. */
const char *foreign_format(GBytes *file);
bool foreign_has_macros(GBytes *file);

/* Both return false. */
bool fail_not_a_zip(GBytes *file, GError **error);
bool fail_not_a_workbook(Package *package, GError **error);
