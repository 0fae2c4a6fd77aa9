/* Solving for one unknown, for IRR and its kin and for goal seek. */
#pragma once

/* NAN where it has no value. */
typedef double Residual(double unknown, const void *data);

/* Between two values whose residuals have different signs. */
double root_by_halving(Residual *residual, const void *data, double a, double b);

/* A value near the guess whose residual is within the tolerance of 0; NAN when none is found. */
double root_near(Residual *residual, const void *data, double guess, double tolerance);
