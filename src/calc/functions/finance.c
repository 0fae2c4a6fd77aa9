#include "calc/functions/finance.h"

#include "calc/root_finding.h"

/* Only an end to the search: a rate that the secants miss is found by halving. */
#define SEARCH_STEPS 300
#define TOLERANCE 1e-7

typedef struct {
    Balance *balance;
    const void *data;
} Equation;

static double by_secants(Balance *balance, const void *data, double first, double second)
{
    double at_first = balance(first, data), at_second = balance(second, data);
    double scale = fabs(at_first);
    for (int i = 0; i < SEARCH_STEPS && second > -1 && isfinite(at_second); i++) {
        double step = fabs(second - first);
        bool is_level = at_second == at_first; /* Large amounts never come within the tolerance. */
        if (at_second == 0 || (step < TOLERANCE && fabs(at_second) < TOLERANCE) ||
            ((step < 1e-15 || is_level) && fabs(at_second) < scale * TOLERANCE))
            return second;
        double next = second - at_second * (second - first) / (at_second - at_first);
        first = second;
        at_first = at_second;
        second = next;
        at_second = balance(second, data);
    }
    return NAN;
}

static double balance_at_factor(double factor, const void *data)
{
    const Equation *equation = data;
    return factor > 0 ? equation->balance(1 / factor - 1, equation->data) : NAN;
}

/* Excel seeks the discount factor. Failing that, this takes the nearest change of sign. */
double finance_solve_rate(Balance *balance, const void *data, double guess)
{
    if (guess <= -1)
        return NAN;
    double factor = 1 / (1 + guess);
    factor = by_secants(balance_at_factor, &(Equation){balance, data}, factor, factor + 0.001);
    double rate = 1 / factor - 1, at_guess = balance(guess, data);
    for (int step = 2; isnan(rate) && step < SEARCH_STEPS; step++) {
        double far = (1 + guess) * pow(step % 2 ? 0.8 : 1.25, floor(step / 2.0)) - 1;
        if (far > -1 && balance(far, data) * at_guess < 0)
            rate = root_by_halving(balance, data, guess, far);
    }
    return rate;
}

bool finance_read_basis(const Call *call, int dates, int basis_index, DayCount *out)
{
    *out = (DayCount){call_int(call, basis_index), call->date1904};
    return numbers_are_dates(call, dates) && basis_is_valid(call_number(call, basis_index));
}
