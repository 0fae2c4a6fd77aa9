/*
 * A part of a filled formula that is the same in every row, such as $B$2:$B$999&$C$2:$C$999, is
 * calculated once. Its array is kept, and indexed as a range is.
 */
#pragma once

#include "calc/evaluate.h"

/* Sets a new step's `nature`, from its children's. */
void step_find_nature(Step *step);

static inline bool step_is_steady(const Step *step)
{
    return (step->nature & (NATURE_BY_ROW | NATURE_LARGE)) == NATURE_LARGE;
}

typedef Operand (*StepEvaluator)(Evaluation *evaluation, const Step *step);

/* What `plainly` gives for a steady step, kept for as long as the columns that it read stay. */
Operand evaluate_steady(Evaluation *evaluation, const Step *step, StepEvaluator plainly);
