/* What a job has asked of its model so far. */
#pragma once

#include "model/reply.h"

typedef struct {
    int turns;
    int aside; /* Those of them that were about single products, and no part of the conversation. */
    Usage usage;
} Spending;

/* Counts the reply, and tells the listener of it. */
void spending_record(Spending *spending, const Reply *reply, const Listener *listener);
