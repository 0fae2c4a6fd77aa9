/* When text may become a number. Each of these gives other values back as they are. */
#pragma once

#include "base/value/value.h"

/* For a cell that asks for nothing: under 12 digits, and it reads back the same. */
Value typing_general(Value value);
/* The decimals of a text such as "19.90", which only a last zero keeps from that; else 0. */
int typing_padded_decimals(Value value);
/* For a cell that asks for a number: any plain decimal that a double holds, but not "007". */
Value typing_numeric(Value value);
/* Whether a General cell would show this number in scientific form. */
bool typing_is_long(double number);

/* For messages: 'shortened text…'. */
char *value_quote(Value value, size_t characters);
