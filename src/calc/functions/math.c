/* Sums, powers, logarithms and chance. */
#include "calc/functions/numeric.h"

enum { DIFFERENCE_OF_SQUARES, SUM_OF_SQUARES, SQUARE_OF_DIFFERENCE };

static Value fn_sum(Call *call)
{
    Totals totals;
    CellError error = call_totals(call, 0, call->count - 1, &totals);
    return error ? value_error(error) : value_number(totals.sum);
}

static Value fn_product(Call *call)
{
    Numbers numbers;
    CellError error = numbers_from(call, 0, &numbers);
    return error ? value_error(error) : value_number(numbers_product(numbers));
}

static Value fn_sumsq(Call *call)
{
    Numbers numbers;
    CellError error = numbers_from(call, 0, &numbers);
    return error ? value_error(error)
                 : value_number(numbers_dot(numbers.values, numbers.values, numbers.count));
}

static Value fn_sum_pairs(Call *call)
{
    Numbers xs, ys;
    CellError error = numbers_paired(call, 0, 1, &xs, &ys);
    if (error || xs.count == 0)
        return value_error(error ? error : ERR_DIV0);
    double sum = 0;
    for (size_t i = 0; i < xs.count; i++) {
        double x = xs.values[i], y = ys.values[i];
        double terms[] = {x * x - y * y, x * x + y * y, (x - y) * (x - y)};
        sum += terms[call->function->variant];
    }
    return value_number(sum);
}

static Value fn_percentof(Call *call)
{
    Totals part, whole;
    CellError error = call_totals(call, 0, 0, &part);
    if (!error)
        error = call_totals(call, 1, 1, &whole);
    return error ? value_error(error) : quotient_of(part.sum, whole.sum);
}

static Value fn_seriessum(Call *call)
{
    Numbers coefficients;
    CellError error = numbers_strict(call, 3, 3, &coefficients);
    if (error)
        return value_error(error);
    double x = call_number(call, 0), first = call_number(call, 1), sum = 0;
    for (size_t i = 0; i < coefficients.count; i++)
        sum += coefficients.values[i] * pow(x, first + (double)i * call_number(call, 2));
    return number_if(x != 0 || first != 0, sum);
}

static Value fn_mod(Call *call)
{
    double number = call_number(call, 0), divisor = call_number(call, 1);
    if (divisor == 0)
        return value_error(ERR_DIV0);
    if (fabs(number / divisor) >= 1125900000000.0)
        return value_error(ERR_NUM);
    double rest = fmod(number, divisor);
    return value_number(rest != 0 && (rest < 0) != (divisor < 0) ? rest + divisor : rest + 0.0);
}

static Value fn_quotient(Call *call)
{
    Value result = quotient_of(call_number(call, 0), call_number(call, 1));
    return result.kind == VALUE_ERROR ? result : value_number(trunc(result.number) + 0.0);
}

static Value fn_power(Call *call)
{
    return number_power(call_number(call, 0), call_number(call, 1));
}

static Value fn_log(Call *call)
{
    double number = call_number(call, 0), base = call_number(call, 1);
    if (number <= 0 || base <= 0)
        return value_error(ERR_NUM);
    return base == 10 ? value_number(log10(number)) : quotient_of(log(number), log(base));
}

static double sign(double number)
{
    return (number > 0) - (number < 0);
}

static double root_times_pi(double number)
{
    return sqrt(number * G_PI);
}

static Value fn_rand(G_GNUC_UNUSED Call *call)
{
    return value_number(g_random_double());
}

static Value fn_randbetween(Call *call)
{
    double low = ceil(call_number(call, 0)), high = MAX(floor(call_number(call, 1)), low);
    return number_if(call_number(call, 0) <= call_number(call, 1),
                     low + floor(g_random_double() * (high - low + 1)));
}

const Function math_functions[] = {
    {"SUM", "number:r^...", fn_sum,
     .examples = {{"SUM(1,\"2\",TRUE)", "4"}, {"SUM({1,\"2\",TRUE})", "1"}}},
    {"PRODUCT", "number:r^...", fn_product, .flags = FUNCTION_REMEMBERED,
     .examples = {{"PRODUCT(2,{3,4})", "24"}}},
    {"SUMSQ", "number:r...", fn_sumsq, .flags = FUNCTION_REMEMBERED,
     .examples = {{"SUMSQ(3,4)", "25"}}},
    {"SUMX2MY2", "array_x:g array_y:g", fn_sum_pairs, .flags = FUNCTION_REMEMBERED,
     .variant = DIFFERENCE_OF_SQUARES, .examples = {{"SUMX2MY2({2,3},{1,2})", "8"}}},
    {"SUMX2PY2", "array_x:g array_y:g", fn_sum_pairs, .flags = FUNCTION_REMEMBERED,
     .variant = SUM_OF_SQUARES, .examples = {{"SUMX2PY2({2,3},{1,2})", "18"}}},
    {"SUMXMY2", "array_x:g array_y:g", fn_sum_pairs, .flags = FUNCTION_REMEMBERED,
     .variant = SQUARE_OF_DIFFERENCE,
     .examples = {{"SUMXMY2({2,5},{1,2})", "10"}, {"SUMXMY2({1,2},{1,2,3})", "#N/A"}}},
    {"PERCENTOF", "data_subset:r data_all:r", fn_percentof, .flags = FUNCTION_NEWER,
     .examples = {{"PERCENTOF({1,2},{1,2,3})", "0.5"}}},
    {"SERIESSUM", "x:N n:N m:N coefficients:a", fn_seriessum,
     .examples = {{"SERIESSUM(2,1,2,{1,3})", "26"}}},
    {"MOD", "number:n divisor:n", fn_mod,
     .examples = {{"MOD(-3,2)", "1"}, {"MOD(3,-2)", "-1"}, {"MOD(1,0)", "#DIV/0!"}}},
    {"QUOTIENT", "numerator:N denominator:N", fn_quotient, .examples = {{"QUOTIENT(-10,3)", "-3"}}},
    {"POWER", "number:n power:n", fn_power,
     .examples = {{"POWER(2,10)", "1024"}, {"POWER(0,0)", "#NUM!"}}},
    {"SQRT", "number:n", fn_math, .math = sqrt,
     .examples = {{"SQRT(9)", "3"}, {"SQRT(-1)", "#NUM!"}}},
    {"SQRTPI", "number:N", fn_math, .math = root_times_pi,
     .examples = {{"SQRTPI(2)", "2.5066282746"}}},
    {"EXP", "number:n", fn_math, .math = exp, .examples = {{"EXP(1)", "2.7182818285"}}},
    {"LN", "number:n", fn_math, .math = log,
     .examples = {{"LN(86)", "4.4543472963"}, {"LN(0)", "#NUM!"}}},
    {"LOG10", "number:n", fn_math, .math = log10, .examples = {{"LOG10(1000)", "3"}}},
    {"LOG", "number:n [base:n=10]", fn_log,
     .examples = {{"LOG(8,2)", "3"}, {"LOG(8,1)", "#DIV/0!"}}},
    {"ABS", "number:n", fn_math, .math = fabs, .examples = {{"ABS(-2)", "2"}}},
    {"SIGN", "number:n", fn_math, .math = sign, .examples = {{"SIGN(-0.1)", "-1"}}},
    {"RAND", "", fn_rand, .flags = FUNCTION_VOLATILE, .examples = {{"INT(RAND())", "0"}}},
    {"RANDBETWEEN", "bottom:N top:N", fn_randbetween, .flags = FUNCTION_VOLATILE,
     .examples = {{"RANDBETWEEN(3,3)", "3"}, {"RANDBETWEEN(2,1)", "#NUM!"}}},
    {0},
};
