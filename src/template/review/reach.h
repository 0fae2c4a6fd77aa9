/* Which cells a conditional format looks at. */
#pragma once

#include "book/conditional.h"

/* Whether its formula may read `target` when it is asked about the cell `at`. In doubt, it may. */
bool rule_may_read(Sheet *sheet, const ConditionalRule *rule, Address at, Address target);
