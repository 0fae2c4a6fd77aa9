/* Prices that only read right with their styles. */
#pragma once

#include "source/page/html.h"

/* Whether the element, which reads as `text`, is one price with a class such as "old-price". */
bool price_is_marked_former(Html node, const char *text);
/* If the element is the cents of the amount that `text` ends in, as in $15<sup>99</sup>, adds them.
 */
bool price_append_cents(GString *text, Html node);
