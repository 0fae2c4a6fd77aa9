/*
 * A model's part in mending a rejected upload. It chooses from a list, rewrites a text, or says
 * which column a message means. It gives no identifier, amount or address, and lets no warning
 * through.
 */
#pragma once

#include "agent/late_model.h"

extern const ModelRound fix_round;
