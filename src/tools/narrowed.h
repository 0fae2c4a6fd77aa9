/* The result of a repair: its draft, cut down to the products that are sent again. */
#pragma once

#include "tools/draft.h"

/*
 * The rows move, and a template's rules may differ from row to row or read other rows. So what is
 * left is checked again, and refused if it has a fault that the whole draft lacks.
 */
GBytes *narrowed_bytes(Book *draft, Narrowing narrowing, const char *output, GError **error);
