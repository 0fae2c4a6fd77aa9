/* Continuous distributions and their inverses. */
#include "calc/functions/numeric.h"
#include "calc/functions/special.h"

#define MAX_FREEDOM 1e10

/* Which side of x a chance covers. With ASKED, a flag chooses between LEFT and the density. */
typedef enum { ASKED, LEFT, RIGHT, BOTH_TAILS, DENSITY } Tail;

/* A distribution over the positive numbers. */
typedef struct Law {
    double (*chance)(const struct Law *law, double x, bool right);
    double a, b;
} Law;

static Tail side_of(const Call *call, int flag_index)
{
    Tail side = call->function->variant;
    return side != ASKED ? side : call_flag(call, flag_index) ? LEFT : DENSITY;
}

static double gamma_chance(const Law *law, double x, bool right)
{
    return special_gamma_ratio(law->a, x / law->b, right);
}

static double beta_chance(const Law *law, double x, bool right)
{
    x = MIN(x, 1);
    return right ? special_beta_ratio(law->b, law->a, 1 - x, x)
                 : special_beta_ratio(law->a, law->b, x, 1 - x);
}

static double fisher_chance(const Law *law, double x, bool right)
{
    return right ? special_fisher_tail(x, law->a, law->b)
                 : special_fisher_tail(1 / x, law->b, law->a);
}

/* Positive doubles sort as their bits do, so halving those finds any x in 63 steps. */
static double quantile(Law law, double p, bool right)
{
    if (p < 0 || p > 1 || p == (right ? 0 : 1))
        return NAN;
    if (p > 0.5) {
        p = 1 - p;
        right = !right;
    }
    union {
        double number;
        uint64_t bits;
    } low = {0}, high = {p == 0 ? 0 : INFINITY}, middle;
    while (high.bits - low.bits > 1) {
        middle.bits = (low.bits + high.bits) / 2;
        double chance = law.chance(&law, middle.number, right);
        if (isnan(chance))
            return NAN;
        if (right ? chance > p : chance < p)
            low = middle;
        else
            high = middle;
    }
    return high.number;
}

static double normal(double z, double scale, Tail side)
{
    return side == LEFT ? special_normal_below(z) : special_normal_density(z) / scale;
}

static Value fn_norm_dist(Call *call)
{
    double deviation = call_number(call, 2);
    double z = (call_number(call, 0) - call_number(call, 1)) / deviation;
    return number_if(deviation > 0, normal(z, deviation, side_of(call, 3)));
}

static Value fn_norm_s_dist(Call *call)
{
    return value_number(normal(call_number(call, 0), 1, side_of(call, 1)));
}

static Value fn_lognorm_dist(Call *call)
{
    double x = call_number(call, 0), deviation = call_number(call, 2);
    double z = (log(x) - call_number(call, 1)) / deviation;
    return number_if(x > 0 && deviation > 0, normal(z, x * deviation, side_of(call, 3)));
}

static Value fn_norm_inv(Call *call)
{
    double deviation = call_number(call, 2);
    double x = call_number(call, 1) + deviation * special_normal_quantile(call_number(call, 0));
    return number_if(deviation > 0, call->function->math ? call->function->math(x) : x);
}

static double gauss(double z)
{
    return erf(z / G_SQRT2) / 2;
}

static Value fn_standardize(Call *call)
{
    double deviation = call_number(call, 2);
    return number_if(deviation > 0, (call_number(call, 0) - call_number(call, 1)) / deviation);
}

static Value fn_expon_dist(Call *call)
{
    double x = call_number(call, 0), rate = call_number(call, 1);
    return number_if(x >= 0 && rate > 0,
                     call_flag(call, 2) ? -expm1(-rate * x) : rate * exp(-rate * x));
}

static Value fn_weibull_dist(Call *call)
{
    double x = call_number(call, 0), shape = call_number(call, 1), scale = call_number(call, 2);
    double power = pow(x / scale, shape), density = x > 0 ? shape / x * power * exp(-power) : 0;
    return number_if(x >= 0 && shape > 0 && scale > 0,
                     call_flag(call, 3) ? -expm1(-power) : density);
}

static Value gamma_distribution(double x, double shape, double scale, Tail side)
{
    if (x < 0 || shape <= 0 || scale <= 0)
        return value_error(ERR_NUM);
    if (side != DENSITY)
        return value_number(special_gamma_ratio(shape, x / scale, side == RIGHT));
    if (x == 0)
        return value_number(pow(0, shape - 1) / scale);
    return value_number(special_poisson_term(shape, x / scale) * shape / x);
}

static Value fn_gamma_dist(Call *call)
{
    return gamma_distribution(call_number(call, 0), call_number(call, 1), call_number(call, 2),
                              side_of(call, 3));
}

static Value fn_gamma_inv(Call *call)
{
    Law law = {gamma_chance, call_number(call, 1), call_number(call, 2)};
    return value_number(law.a > 0 && law.b > 0 ? quantile(law, call_number(call, 0), false) : NAN);
}

static bool is_freedom(double degrees)
{
    return degrees >= 1 && degrees <= MAX_FREEDOM;
}

static Value fn_chisq_dist(Call *call)
{
    if (!is_freedom(call_number(call, 1)))
        return value_error(ERR_NUM);
    return gamma_distribution(call_number(call, 0), call_number(call, 1) / 2, 2, side_of(call, 2));
}

static Value fn_chisq_inv(Call *call)
{
    if (!is_freedom(call_number(call, 1)))
        return value_error(ERR_NUM);
    Law law = {gamma_chance, call_number(call, 1) / 2, 2};
    return value_number(quantile(law, call_number(call, 0), call->function->variant == RIGHT));
}

/* The beta density times x y, where y is 1 - x. */
static double beta_kernel(double a, double b, double x, double y)
{
    return special_binomial_term(a, b, x, y) * a * (b / (a + b));
}

static Value fn_beta_dist(Call *call)
{
    int bounds = call->function->variant == ASKED ? 4 : 3;
    double low = call_number(call, bounds), width = call_number(call, bounds + 1) - low;
    double x = (call_number(call, 0) - low) / width, a = call_number(call, 1);
    double b = call_number(call, 2);
    if (width <= 0 || x < 0 || x > 1 || a <= 0 || b <= 0)
        return value_error(ERR_NUM);
    if (side_of(call, 3) == LEFT)
        return value_number(special_beta_ratio(a, b, x, 1 - x));
    if (x == 0 || x == 1)
        return value_number((x == 0 ? pow(0, a - 1) * b : pow(0, b - 1) * a) / width);
    return value_number(beta_kernel(a, b, x, 1 - x) / (x * (1 - x) * width));
}

static Value fn_beta_inv(Call *call)
{
    Law law = {beta_chance, call_number(call, 1), call_number(call, 2)};
    double p = call_number(call, 0), low = call_number(call, 3), width = call_number(call, 4) - low;
    if (p <= 0 || width <= 0 || law.a <= 0 || law.b <= 0)
        return value_error(ERR_NUM);
    return value_number(low + width * quantile(law, p, false));
}

static Value fn_f_dist(Call *call)
{
    Law law = {fisher_chance, call_number(call, 1), call_number(call, 2)};
    double x = call_number(call, 0) + 0.0, odds = x * law.a / law.b;
    Tail side = side_of(call, 3);
    if (x < 0 || !is_freedom(law.a) || !is_freedom(law.b))
        return value_error(ERR_NUM);
    if (side != DENSITY)
        return value_number(fisher_chance(&law, x, side == RIGHT));
    if (x == 0)
        return value_number(pow(0, law.a / 2 - 1));
    return value_number(beta_kernel(law.a / 2, law.b / 2, odds / (1 + odds), 1 / (1 + odds)) / x);
}

static Value fn_f_inv(Call *call)
{
    Law law = {fisher_chance, call_number(call, 1), call_number(call, 2)};
    if (!is_freedom(law.a) || !is_freedom(law.b))
        return value_error(ERR_NUM);
    return value_number(quantile(law, call_number(call, 0), call->function->variant == RIGHT));
}

static Value student(double t, double freedom, Tail side)
{
    if (!is_freedom(freedom) || (side == BOTH_TAILS && t < 0))
        return value_error(ERR_NUM);
    if (side == DENSITY) {
        /* Any x gives the constant; this one keeps the terms in range. */
        double x = 1 / (freedom + 1), at_one = beta_kernel(0.5, freedom / 2, x, 1 - x);
        double falloff = log1p(1 / freedom) - log1p(t * t / freedom);
        return value_number(at_one * exp(falloff * (freedom + 1) / 2));
    }
    double tail = special_student_tail(t, freedom);
    return value_number(side == BOTH_TAILS           ? 2 * tail
                        : (side == RIGHT) == (t > 0) ? tail
                                                     : 1 - tail);
}

static Value fn_t_dist(Call *call)
{
    return student(call_number(call, 0), call_number(call, 1), side_of(call, 2));
}

static Value fn_tdist(Call *call)
{
    int tails = call_int(call, 2);
    if (call_number(call, 0) < 0 || (tails != 1 && tails != 2))
        return value_error(ERR_NUM);
    return student(call_number(call, 0), call_number(call, 1), tails == 1 ? RIGHT : BOTH_TAILS);
}

/* The t that has this chance to its right. */
static double student_quantile(double p, double freedom)
{
    if (!is_freedom(freedom))
        return NAN;
    double size = sqrt(quantile((Law){fisher_chance, 1, freedom}, 2 * MIN(p, 1 - p), true));
    return p > 0.5 ? -size : size;
}

static Value fn_t_inv(Call *call)
{
    double p = call_number(call, 0), freedom = call_number(call, 1);
    return value_number(call->function->variant == LEFT ? 0 - student_quantile(p, freedom)
                                                        : student_quantile(p / 2, freedom));
}

static Value confidence(Call *call, double critical)
{
    double alpha = call_number(call, 0), deviation = call_number(call, 1);
    return number_if(alpha < 1 && deviation > 0, critical * deviation / sqrt(call_number(call, 2)));
}

static Value fn_confidence_norm(Call *call)
{
    return confidence(call, -special_normal_quantile(call_number(call, 0) / 2));
}

static Value fn_confidence_t(Call *call)
{
    if (call_number(call, 2) == 1)
        return value_error(ERR_DIV0);
    return confidence(call, student_quantile(call_number(call, 0) / 2, call_number(call, 2) - 1));
}

static double log_gamma(double x)
{
    return x > 0 ? lgamma(x) : NAN;
}

#define NORMAL_AT "x:n mean:n standard_dev:n"
#define NORMAL_INVERSE "probability:n mean:n standard_dev:n"
#define SHAPED_AT "x:n alpha:n beta:n"
#define SHAPED_INVERSE "probability:n alpha:n beta:n"
#define FREE_AT "x:n deg_freedom:i"
#define FREE_INVERSE "probability:n deg_freedom:i"
#define FISHER_AT "x:n deg_freedom1:i deg_freedom2:i"
#define FISHER_INVERSE "probability:n deg_freedom1:i deg_freedom2:i"
#define CUMULATIVE " cumulative:b"
#define BOUNDS " [A:n] [B:n~1]"
#define INTERVAL "alpha:n standard_dev:n size:i"

const Function continuous_functions[] = {
    {"NORM.DIST", NORMAL_AT CUMULATIVE, fn_norm_dist, .flags = FUNCTION_NEWER,
     .examples = {{"NORM.DIST(42,40,1.5,TRUE)", "0.90878878027"}}},
    {"NORMDIST", NORMAL_AT CUMULATIVE, fn_norm_dist,
     .examples = {{"NORMDIST(42,40,1.5,FALSE)", "0.10934004978"}}},
    {"NORM.S.DIST", "z:n" CUMULATIVE, fn_norm_s_dist, .flags = FUNCTION_NEWER,
     .examples = {{"NORM.S.DIST(1.3,FALSE)", "0.17136859205"}}},
    {"NORMSDIST", "z:n", fn_norm_s_dist, .variant = LEFT,
     .examples = {{"NORMSDIST(1.3)", "0.90319951541"}}},
    {"NORM.INV", NORMAL_INVERSE, fn_norm_inv, .flags = FUNCTION_NEWER,
     .examples = {{"NORM.INV(0.9,40,1.5)", "41.922327348"}}},
    {"NORMINV", NORMAL_INVERSE, fn_norm_inv, .examples = {{"NORMINV(1,40,1.5)", "#NUM!"}}},
    {"NORM.S.INV", "probability:n", fn_math, .flags = FUNCTION_NEWER,
     .math = special_normal_quantile,
     .examples = {{"NORM.S.INV(0.975)", "1.9599639845"}, {"NORM.S.INV(1E-200)", "-30.20559418"}}},
    {"NORMSINV", "probability:n", fn_math, .math = special_normal_quantile,
     .examples = {{"NORMSINV(0.4)", "-0.25334710314"}}},
    {"LOGNORM.DIST", NORMAL_AT CUMULATIVE, fn_lognorm_dist, .flags = FUNCTION_NEWER,
     .examples = {{"LOGNORM.DIST(4,3.5,1.2,FALSE)", "0.017617596682"}}},
    {"LOGNORMDIST", NORMAL_AT, fn_lognorm_dist, .variant = LEFT,
     .examples = {{"LOGNORMDIST(4,3.5,1.2)", "0.039083555707"}}},
    {"LOGNORM.INV", NORMAL_INVERSE, fn_norm_inv, .flags = FUNCTION_NEWER, .math = exp,
     .examples = {{"LOGNORM.INV(0.04,3.5,1.2)", "4.0518627534"}}},
    {"LOGINV", NORMAL_INVERSE, fn_norm_inv, .math = exp, .examples = {{"LOGINV(0.5,0,1)", "1"}}},
    {"PHI", "x:n", fn_math, .flags = FUNCTION_NEWER, .math = special_normal_density,
     .examples = {{"PHI(0.75)", "0.30113743215"}}},
    {"GAUSS", "z:n", fn_math, .flags = FUNCTION_NEWER, .math = gauss,
     .examples = {{"GAUSS(2)", "0.47724986805"}}},
    {"STANDARDIZE", NORMAL_AT, fn_standardize, .examples = {{"STANDARDIZE(43,40,1.5)", "2"}}},
    {"EXPON.DIST", "x:n lambda:n" CUMULATIVE, fn_expon_dist, .flags = FUNCTION_NEWER,
     .examples = {{"EXPON.DIST(0.2,10,TRUE)", "0.86466471676"}}},
    {"EXPONDIST", "x:n lambda:n" CUMULATIVE, fn_expon_dist,
     .examples = {{"EXPONDIST(0.2,10,FALSE)", "1.3533528324"}}},
    {"WEIBULL.DIST", SHAPED_AT CUMULATIVE, fn_weibull_dist, .flags = FUNCTION_NEWER,
     .examples = {{"WEIBULL.DIST(105,20,100,TRUE)", "0.92958139007"}}},
    {"WEIBULL", SHAPED_AT CUMULATIVE, fn_weibull_dist,
     .examples = {{"WEIBULL(105,20,100,FALSE)", "0.035588864025"}}},
    {"GAMMA", "number:n", fn_math, .flags = FUNCTION_NEWER, .math = tgamma,
     .examples = {{"GAMMA(5)", "24"}, {"GAMMA(-2)", "#NUM!"}}},
    {"GAMMALN", "x:n", fn_math, .math = log_gamma, .examples = {{"GAMMALN(4)", "1.7917594692"}}},
    {"GAMMALN.PRECISE", "x:n", fn_math, .flags = FUNCTION_NEWER, .math = log_gamma,
     .examples = {{"GAMMALN.PRECISE(0.5)", "0.57236494292"}}},
    {"GAMMA.DIST", SHAPED_AT CUMULATIVE, fn_gamma_dist, .flags = FUNCTION_NEWER,
     .examples = {{"GAMMA.DIST(10,9,2,TRUE)", "0.068093634722"}}},
    {"GAMMADIST", SHAPED_AT CUMULATIVE, fn_gamma_dist,
     .examples = {{"GAMMADIST(10,9,2,FALSE)", "0.032639019674"}}},
    {"GAMMA.INV", SHAPED_INVERSE, fn_gamma_inv, .flags = FUNCTION_NEWER,
     .examples = {{"GAMMA.INV(0.07,9,2)", "10.057904307"}}},
    {"GAMMAINV", SHAPED_INVERSE, fn_gamma_inv,
     .examples = {{"GAMMAINV(0.99,0.5,1)", "3.3174483005"}}},
    {"CHISQ.DIST", FREE_AT CUMULATIVE, fn_chisq_dist, .flags = FUNCTION_NEWER,
     .examples = {{"CHISQ.DIST(2,3,FALSE)", "0.20755374871"}}},
    {"CHISQ.DIST.RT", FREE_AT, fn_chisq_dist, .flags = FUNCTION_NEWER, .variant = RIGHT,
     .examples = {{"CHISQ.DIST.RT(18.3,10)", "0.050109061411"}}},
    {"CHIDIST", FREE_AT, fn_chisq_dist, .variant = RIGHT,
     .examples = {{"CHIDIST(1001000,1000000)", "0.23967680479"}}},
    {"CHISQ.INV", FREE_INVERSE, fn_chisq_inv, .flags = FUNCTION_NEWER, .variant = LEFT,
     .examples = {{"CHISQ.INV(0.6,2)", "1.8325814637"}}},
    {"CHISQ.INV.RT", FREE_INVERSE, fn_chisq_inv, .flags = FUNCTION_NEWER, .variant = RIGHT,
     .examples = {{"CHISQ.INV.RT(0.05,10)", "18.307038053"}}},
    {"CHIINV", FREE_INVERSE, fn_chisq_inv, .variant = RIGHT, .examples = {{"CHIINV(1,10)", "0"}}},
    {"BETA.DIST", SHAPED_AT CUMULATIVE BOUNDS, fn_beta_dist, .flags = FUNCTION_NEWER,
     .examples = {{"BETA.DIST(2,8,10,FALSE,1,3)", "1.4837646484"}}},
    {"BETADIST", SHAPED_AT BOUNDS, fn_beta_dist, .variant = LEFT,
     .examples = {{"BETADIST(2,8,10,1,3)", "0.68547058105"}}},
    {"BETA.INV", SHAPED_INVERSE BOUNDS, fn_beta_inv, .flags = FUNCTION_NEWER,
     .examples = {{"BETA.INV(0.7,8,10,1,3)", "2.0098920208"}}},
    {"BETAINV", SHAPED_INVERSE BOUNDS, fn_beta_inv, .examples = {{"BETAINV(0.25,2,1)", "0.5"}}},
    {"F.DIST", FISHER_AT CUMULATIVE, fn_f_dist, .flags = FUNCTION_NEWER,
     .examples = {{"F.DIST(15.2,6,4,TRUE)", "0.98999159349"},
                  {"F.DIST(1.5,6,4,FALSE)", "0.25131634585"}}},
    {"F.DIST.RT", FISHER_AT, fn_f_dist, .flags = FUNCTION_NEWER, .variant = RIGHT,
     .examples = {{"F.DIST.RT(2,6,4)", "0.26171875"}}},
    {"FDIST", FISHER_AT, fn_f_dist, .variant = RIGHT, .examples = {{"FDIST(0,6,4)", "1"}}},
    {"F.INV", FISHER_INVERSE, fn_f_inv, .flags = FUNCTION_NEWER, .variant = LEFT,
     .examples = {{"F.INV(0.01,6,4)", "0.10930991412"}}},
    {"F.INV.RT", FISHER_INVERSE, fn_f_inv, .flags = FUNCTION_NEWER, .variant = RIGHT,
     .examples = {{"F.INV.RT(0.01,6,4)", "15.206864861"}}},
    {"FINV", FISHER_INVERSE, fn_f_inv, .variant = RIGHT, .examples = {{"FINV(0.5,4,4)", "1"}}},
    {"T.DIST", FREE_AT CUMULATIVE, fn_t_dist, .flags = FUNCTION_NEWER,
     .examples = {{"T.DIST(-1,1,TRUE)", "0.25"}, {"T.DIST(2,3,FALSE)", "0.067509660664"}}},
    {"T.DIST.RT", FREE_AT, fn_t_dist, .flags = FUNCTION_NEWER, .variant = RIGHT,
     .examples = {{"T.DIST.RT(1.96,60)", "0.027322464868"}}},
    {"T.DIST.2T", FREE_AT, fn_t_dist, .flags = FUNCTION_NEWER, .variant = BOTH_TAILS,
     .examples = {{"T.DIST.2T(1.96,60)", "0.054644929737"}}},
    {"TDIST", FREE_AT " tails:i", fn_tdist, .examples = {{"TDIST(1,1,2)", "0.5"}}},
    {"T.INV", FREE_INVERSE, fn_t_inv, .flags = FUNCTION_NEWER, .variant = LEFT,
     .examples = {{"T.INV(0.25,1)", "-1"}}},
    {"T.INV.2T", FREE_INVERSE, fn_t_inv, .flags = FUNCTION_NEWER, .variant = BOTH_TAILS,
     .examples = {{"T.INV.2T(0.05,60)", "2.000297822"}}},
    {"TINV", FREE_INVERSE, fn_t_inv, .variant = BOTH_TAILS, .examples = {{"TINV(0.5,1)", "1"}}},
    {"CONFIDENCE.NORM", INTERVAL, fn_confidence_norm, .flags = FUNCTION_NEWER,
     .examples = {{"CONFIDENCE.NORM(0.05,2.5,50)", "0.69295191217"}}},
    {"CONFIDENCE", INTERVAL, fn_confidence_norm, .examples = {{"CONFIDENCE(0.05,0,50)", "#NUM!"}}},
    {"CONFIDENCE.T", INTERVAL, fn_confidence_t, .flags = FUNCTION_NEWER,
     .examples = {{"CONFIDENCE.T(0.05,1,50)", "0.2841968555"}}},
    {"FISHER", "x:n", fn_math, .math = atanh, .examples = {{"FISHER(0.75)", "0.97295507453"}}},
    {"FISHERINV", "y:n", fn_math, .math = tanh, .examples = {{"FISHERINV(0.97)", "0.74870428697"}}},
    {0},
};
