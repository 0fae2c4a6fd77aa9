/* Small edits to a sheet's or a workbook's XML that several operations share. */
#pragma once

#include "base/json.h"
#include "book/sheet.h"

/* Sets a boolean attribute from the argument `key`, when that is given. */
void element_set_flag(XmlNode *node, const char *attribute, const json_t *arguments,
                      const char *key);
/* Sets text that users wrote from the argument `key`, when that is given. */
void element_set_text(XmlNode *node, const char *attribute, const json_t *arguments,
                      const char *key);

/* The child of <sheetPr> with this name, added when it is missing. */
XmlNode *sheet_property(Sheet *sheet, const char *name);
