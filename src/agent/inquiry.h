/* The steps in which a model is led to a decision. */
#pragma once

#include "agent/batch.h"

/* Settles those of the Decisions that the model answers. They all have the same menu, or none. */
void inquire(Batcher *batcher, const GPtrArray *decisions);

/* About how many tokens that will take for one of them. */
int inquiry_cost(const Batcher *batcher, const Decision *decision);
