/* Rounding to digits and to multiples. */
#include "calc/functions/numeric.h"

#include "base/value/coerce.h"

enum { DOWN = -1, UP = 1 };

static Value fn_round(Call *call)
{
    int places = CLAMP(call_int(call, 1), -400, 400);
    return value_number(coerce_round(call_number(call, 0), places, call->function->variant));
}

/* A number that is whole in its 15 digits, such as 0.3 / 0.1, stays where it is. */
static double to_whole(double number, int direction)
{
    if (number == floor(number))
        return number + 0.0;
    number = coerce_to_15_digits(number);
    return (direction == UP ? ceil(number) : floor(number)) + 0.0;
}

static double whole_below(double number)
{
    return to_whole(number, DOWN);
}

static Value to_multiple(double number, double step, int direction)
{
    if (number == 0 || step == 0)
        return value_number(0);
    double count = number / step;
    if (count == 0)
        count = copysign(G_MINDOUBLE, count);
    return value_number(to_whole(count, direction) * step + 0.0);
}

static Value fn_to_signed_multiple(Call *call)
{
    double number = call_number(call, 0), step = call_number(call, 1);
    if (number > 0 && step < 0)
        return value_error(ERR_NUM);
    if (call->function->variant == DOWN && number != 0 && step == 0)
        return value_error(ERR_DIV0);
    return to_multiple(number, step, call->function->variant);
}

static Value fn_to_multiple(Call *call)
{
    double number = call_number(call, 0);
    bool mirrored = number < 0 && call->count > 2 && call_number(call, 2) != 0;
    return to_multiple(number, fabs(call_number(call, 1)),
                       mirrored ? -call->function->variant : call->function->variant);
}

static Value fn_mround(Call *call)
{
    double number = call_number(call, 0), step = call_number(call, 1);
    if (number == 0 || step == 0)
        return value_number(0);
    return number_if((number < 0) == (step < 0),
                     coerce_round(number / step, 0, ROUND_NEAREST) * step + 0.0);
}

static double even(double number)
{
    return copysign(2 * ceil(fabs(number) / 2), number);
}

static double odd(double number)
{
    double size = 2 * floor(ceil(fabs(number)) / 2) + 1;
    return number < 0 ? -size : size;
}

#define TO_MULTIPLE "number:n [significance:n~1]"

const Function rounding_functions[] = {
    {"ROUND", "number:n num_digits:i", fn_round, .variant = ROUND_NEAREST,
     .examples = {{"ROUND(2.675,2)", "2.68"}, {"ROUND(-1250,-2)", "-1300"}}},
    {"ROUNDUP", "number:n num_digits:i", fn_round, .variant = ROUND_AWAY_FROM_ZERO,
     .examples = {{"ROUNDUP(-3.141,1)", "-3.2"}}},
    {"ROUNDDOWN", "number:n num_digits:i", fn_round, .variant = ROUND_TOWARD_ZERO,
     .examples = {{"ROUNDDOWN(3.99,1)", "3.9"}}},
    {"TRUNC", "number:n [num_digits:i]", fn_round, .variant = ROUND_TOWARD_ZERO,
     .examples = {{"TRUNC(-8.9)", "-8"}}},
    {"INT", "number:n", fn_math, .math = whole_below, .examples = {{"INT(-8.9)", "-9"}}},
    {"CEILING", "number:n significance:n", fn_to_signed_multiple, .variant = UP,
     .examples = {{"CEILING(2.5,1)", "3"},
                  {"CEILING(-2.5,-2)", "-4"},
                  {"CEILING(2.5,-2)", "#NUM!"}}},
    {"ECMA.CEILING", "number:n significance:n", fn_to_signed_multiple, .variant = UP,
     .examples = {{"ECMA.CEILING(-2.5,2)", "-2"}}},
    {"FLOOR", "number:n significance:n", fn_to_signed_multiple, .variant = DOWN,
     .examples = {{"FLOOR(0.3,0.1)", "0.3"}, {"FLOOR(1,0)", "#DIV/0!"}}},
    {"CEILING.MATH", TO_MULTIPLE " [mode:n]", fn_to_multiple, .flags = FUNCTION_NEWER,
     .variant = UP,
     .examples = {{"CEILING.MATH(24.3,5)", "25"}, {"CEILING.MATH(-5.5,2,-1)", "-6"}}},
    {"FLOOR.MATH", TO_MULTIPLE " [mode:n]", fn_to_multiple, .flags = FUNCTION_NEWER,
     .variant = DOWN, .examples = {{"FLOOR.MATH(-8.1,2)", "-10"}, {"FLOOR.MATH(-5.5,2,-1)", "-4"}}},
    {"CEILING.PRECISE", TO_MULTIPLE, fn_to_multiple, .flags = FUNCTION_NEWER, .variant = UP,
     .examples = {{"CEILING.PRECISE(-4.3,-2)", "-4"}}},
    {"ISO.CEILING", TO_MULTIPLE, fn_to_multiple, .variant = UP,
     .examples = {{"ISO.CEILING(4.3)", "5"}}},
    {"FLOOR.PRECISE", TO_MULTIPLE, fn_to_multiple, .flags = FUNCTION_NEWER, .variant = DOWN,
     .examples = {{"FLOOR.PRECISE(-3.2,-1)", "-4"}}},
    {"MROUND", "number:N multiple:N", fn_mround,
     .examples = {{"MROUND(1.3,0.2)", "1.4"}, {"MROUND(5,-2)", "#NUM!"}}},
    {"EVEN", "number:n", fn_math, .math = even, .examples = {{"EVEN(-1)", "-2"}}},
    {"ODD", "number:n", fn_math, .math = odd, .examples = {{"ODD(2)", "3"}, {"ODD(0)", "1"}}},
    {0},
};
