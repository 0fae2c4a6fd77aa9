/* Small charts in cells. Load or peek the sheet first. */
#pragma once

#include "book/sheet.h"
#include "book/style.h"
#include "formula/move.h"

typedef struct {
    Address at;
    const char *data;     /* A reference, as in a formula. */
    XmlNode *xml, *group; /* The group holds its look. */
} Sparkline;

/* The list of its groups, or NULL. */
XmlNode *sparkline_groups(Sheet *sheet);
/* A GArray of Sparkline. */
GArray *sheet_sparklines(Sheet *sheet);

/* Returns a group to add lines to. `type` is line, column or stacked. */
XmlNode *sheet_add_sparkline_group(Sheet *sheet, const char *type, Color color, bool markers);
void sparkline_group_add(XmlNode *group, Address at, const char *data);
void sheet_remove_sparklines(Sheet *sheet, Range range);
void sparklines_follow(Sheet *sheet, const Move *move);
