/* A function's signature, parsed. calc/function.h explains the kinds. */
#pragma once

#include "calc/function.h"

#define MAX_PARAMETERS 12

typedef struct {
    char kind;
    char fallback_mark; /* '=', '~' or 0. */
    bool optional, takes_value, needs_reference, takes_lazy;
    double fallback;
} Parameter;

typedef struct {
    const Function *function;
    int count, least;
    int repeating; /* How many of the last parameters repeat. */
    Parameter parameters[MAX_PARAMETERS];
} Signature;

/* As function_find. */
const Signature *signature_find(const char *name);
bool signature_takes(const Signature *signature, int argument_count);
/* The function that a misspelt name most likely means, or NULL. */
const char *function_nearest(const char *name);

static inline const Parameter *signature_parameter(const Signature *signature, int index)
{
    int fixed = signature->count - signature->repeating;
    return &signature->parameters[index < signature->count
                                      ? index
                                      : fixed + (index - fixed) % signature->repeating];
}

static inline bool parameter_forces_arrays(const Parameter *parameter)
{
    return parameter->kind == 'a' || parameter->kind == 'g' || parameter->kind == 'P';
}
