/*
 * A replay in which a model answers what is new, before the person is asked the rest. It says which
 * entry, field or column is meant, and never lets a warning through.
 */
#pragma once

#include "agent/late_model.h"

extern const ModelRound replay_round;
