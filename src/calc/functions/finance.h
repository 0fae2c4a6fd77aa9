/* What the financial functions share. */
#pragma once

#include "calc/functions/daycount.h"
#include "calc/functions/numeric.h"

typedef double Balance(double rate, const void *data);

/* The rate at which the balance of discounted amounts is zero, or NAN. */
double finance_solve_rate(Balance *balance, const void *data, double guess);

/* False unless the basis is valid and the first `dates` arguments are dates. */
bool finance_read_basis(const Call *call, int dates, int basis_index, DayCount *out);
