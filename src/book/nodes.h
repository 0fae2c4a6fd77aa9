/* Habits of SpreadsheetML: lists that carry a count, ranges in attributes, and ids. */
#pragma once

#include "book/sheet.h"
#include "formula/move.h"

#define X14_NAMESPACE "http://schemas.microsoft.com/office/spreadsheetml/2009/9/main"
#define XM_NAMESPACE "http://schemas.microsoft.com/office/excel/2006/main"

/* Every descendant of this name, so that they can be removed on the way. */
GPtrArray *nodes_below(const XmlNode *top, const char *name);
/* Also removes the lists that this leaves empty, and corrects their counts. */
void remove_listed(XmlNode *node);
/* The same for a list whose items were removed with xml_remove. */
void settle_list(XmlNode *list);
void recount(XmlNode *list);

/* Declares on `holder` the namespaces that `user`, of another document, has from above. */
void node_declare_prefixes(XmlNode *holder, const XmlNode *user);

bool node_range(const XmlNode *node, const char *attribute, Range *out);
/* Whether its `ref` reaches into the range. */
bool node_overlaps(const XmlNode *node, Range range);
/* Keeps the file's spelling of a range that is right already. */
void node_set_range(XmlNode *node, const char *attribute, Range range);
/* Sends an attribute's range, or list of ranges, through the move. False when none is left. */
bool node_follow(XmlNode *node, const char *attribute, const Move *move);
/* A GArray of Range from its sqref, which in <extLst> is a child instead of an attribute. */
GArray *node_ranges(const XmlNode *node);
/* The cell for which the formulas of a rule on these ranges are written. */
Address ranges_origin(const GArray *ranges);

/* The root elements of the readable parts that `part` links to with this kind of link. */
GPtrArray *linked_roots(Book *book, const char *part, const char *kind);

/* The list of this name in the sheet's <extLst>, or NULL. */
XmlNode *extension_find(Sheet *sheet, const char *name);
/* The same, added as an x14 element under this URI when it is missing. */
XmlNode *extension_ensure(Sheet *sheet, const char *name, const char *uri);

/* "{6F1A...}" */
char *guid_new(void);
