#include "calc/root_finding.h"

#include <math.h>
#include <stdbool.h>

#define HALVING_STEPS 300
#define SECANT_STEPS 40 /* They close in within a dozen, or not at all. */
#define FIRST_STEP 0.01 /* Of the guess. */
#define WIDENINGS 60    /* Doublings of that step, to beyond any amount of money. */

double root_by_halving(Residual *residual, const void *data, double a, double b)
{
    bool negative_at_a = residual(a, data) < 0;
    for (int i = 0; i < HALVING_STEPS && fabs(a - b) > 1e-15 * (1 + fabs(a)); i++) {
        double middle = (a + b) / 2;
        if ((residual(middle, data) < 0) == negative_at_a)
            a = middle;
        else
            b = middle;
    }
    return (a + b) / 2;
}

/* Goes on past the tolerance while that still gains, and gives the best that it met. */
static double by_secants(Residual *residual, const void *data, double first, double second,
                         double tolerance)
{
    double at_first = residual(first, data);
    for (int i = 0; i < SECANT_STEPS && isfinite(at_first); i++) {
        double at_second = residual(second, data);
        if (fabs(at_first) <= tolerance && !(fabs(at_second) < fabs(at_first)))
            break;
        double next = second - at_second * (second - first) / (at_second - at_first);
        first = second;
        at_first = at_second;
        second = next;
    }
    return fabs(at_first) <= tolerance ? first : NAN;
}

/* Steps outwards on both sides until the sign changes. That may be a jump or a pole, and no root.
 */
static double by_widening(Residual *residual, const void *data, double guess, double step,
                          double tolerance)
{
    double inner[] = {guess, guess}, at_guess = residual(guess, data);
    double at_inner[] = {at_guess, at_guess};
    for (int i = 0; i < 2 * WIDENINGS; i++) {
        int side = i % 2;
        double outer = guess + ldexp(side ? -step : step, i / 2), at_outer = residual(outer, data);
        /* Past the end of where it has values, as a logarithm's, come back towards that end. */
        for (int k = 0; k < WIDENINGS && isnan(at_outer) && !isnan(at_inner[side]); k++) {
            double middle = (inner[side] + outer) / 2, at_middle = residual(middle, data);
            bool has_same_sign = at_middle * at_inner[side] > 0;
            inner[side] = has_same_sign ? middle : inner[side];
            outer = has_same_sign ? outer : middle;
            at_outer = has_same_sign ? NAN : at_middle;
        }
        double root = at_outer * at_inner[side] < 0
                          ? root_by_halving(residual, data, inner[side], outer)
                          : outer;
        if (fabs(root == outer ? at_outer : residual(root, data)) <= tolerance)
            return root;
        inner[side] = outer;
        at_inner[side] = at_outer;
    }
    return NAN;
}

double root_near(Residual *residual, const void *data, double guess, double tolerance)
{
    double step = FIRST_STEP * (guess == 0 ? 1 : fabs(guess));
    double root = by_secants(residual, data, guess, guess + step, tolerance);
    root = isnan(root) ? by_widening(residual, data, guess, step, tolerance) : root;
    /* 1/x comes as near to 0 as one likes, and twice as far out it is nearer still. */
    bool only_approaches = fabs(residual(2 * root - guess, data)) < fabs(residual(root, data));
    return only_approaches ? NAN : root;
}
