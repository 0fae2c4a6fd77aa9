/* Small edits to a sheet's or a workbook's XML that several operations share. */
#pragma once

#include "base/json.h"
#include "book/sheet.h"

#define X14_NAMESPACE "http://schemas.microsoft.com/office/spreadsheetml/2009/9/main"
#define XM_NAMESPACE "http://schemas.microsoft.com/office/excel/2006/main"

/* Sets a boolean attribute from the argument `key`, when that is given. */
void element_set_flag(XmlNode *node, const char *attribute, const json_t *arguments,
                      const char *key);
/* Sets text that users wrote from the argument `key`, when that is given. */
void element_set_text(XmlNode *node, const char *attribute, const json_t *arguments,
                      const char *key);

/* The list of this name in the sheet's <extLst>, or NULL. */
XmlNode *extension_find(Sheet *sheet, const char *name);
/* The same, added as an x14 element under this URI when it is missing. */
XmlNode *extension_ensure(Sheet *sheet, const char *name, const char *uri);

/* The child of <sheetPr> with this name, added when it is missing. */
XmlNode *sheet_property(Sheet *sheet, const char *name);
