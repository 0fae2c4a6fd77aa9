/* For formulas that name columns, in specs and in edits: what a name's place makes of it. */
#pragma once

#include "calc/signature.h"
#include "formula/parse.h"

/* Whether the argument is one of any number of values, as those of SUM and MAX are. */
bool argument_is_listed(const Signature *signature, int index);
/*
 * Whether the names in it mean whole columns: in COUNTIF([Qty],1) and MAX([Qty]), but not in
 * MAX([Qty],0) or SUM([Jan]:[Mar]). The signature must take the call's arguments.
 */
bool argument_is_column(const Signature *signature, const Node *call, const Node *argument,
                        int index);

/* When the node compares a name with a quoted text: that text, and the name's node. Else NULL. */
const char *node_compared_text(const Node *node, const Node **name);
/* For a column of numbers or dates, which such a comparison never finds equal or greater. */
bool fail_compared_text(GError **error, const char *column, const char *text);
