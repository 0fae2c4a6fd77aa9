/* Loans, annuities and cash flows. */
#include "calc/functions/finance.h"

enum { INTEREST, PRINCIPAL };

typedef struct {
    double rate, periods, payment, present, future;
    bool in_advance;
} Annuity;

static double growth(double rate, double periods)
{
    return rate > -1 ? exp(periods * log1p(rate)) : pow(1 + rate, periods);
}

/* What a payment of 1 in each period has grown to by the end. */
static double accumulation(double rate, double periods, bool in_advance)
{
    if (rate == 0)
        return periods;
    double gain = rate > -1 ? expm1(periods * log1p(rate)) : growth(rate, periods) - 1;
    return gain / rate * (1 + (in_advance ? rate : 0));
}

static double balance_after(Annuity a, double periods)
{
    return a.present * growth(a.rate, periods) +
           a.payment * accumulation(a.rate, periods, a.in_advance);
}

static double payment_of(Annuity a)
{
    if (a.rate <= -1)
        return NAN;
    /* Each part is taken at its own end of the term, which keeps long terms from overflowing. */
    return a.present / accumulation(a.rate, -a.periods, a.in_advance) -
           a.future / accumulation(a.rate, a.periods, a.in_advance);
}

static Value fn_fv(Call *call)
{
    Annuity a = {call_number(call, 0), call_number(call, 1), call_number(call, 2),
                 call_number(call, 3), .in_advance = call_number(call, 4) != 0};
    if (a.rate == -1 && a.periods <= 0)
        return number_power(0, a.periods);
    return value_number(0 - balance_after(a, a.periods));
}

static Value fn_pv(Call *call)
{
    Annuity a = {call_number(call, 0), call_number(call, 1), -call_number(call, 2),
                 call_number(call, 3), .in_advance = call_number(call, 4) != 0};
    if (a.rate == -1)
        return value_error(a.periods == 0 ? ERR_NUM : ERR_DIV0);
    return value_number(0 - balance_after(a, -a.periods));
}

static Value fn_pmt(Call *call)
{
    return value_number(
        payment_of((Annuity){call_number(call, 0), call_number(call, 1), 0, call_number(call, 2),
                             call_number(call, 3), call_number(call, 4) != 0}));
}

static Value fn_nper(Call *call)
{
    double rate = call_number(call, 0), payment = call_number(call, 1);
    double present = call_number(call, 2), future = call_number(call, 3);
    if (rate == 0)
        return quotient_of(-(present + future), payment);
    double perpetuity = payment * (1 + (call_number(call, 4) != 0 ? rate : 0)) / rate;
    return number_if(rate > -1, log1p(-(present + future) / (present + perpetuity)) / log1p(rate));
}

static double annuity_balance(double rate, const void *data)
{
    Annuity a = *(const Annuity *)data;
    /* Discounted to the start, as IRR's amounts are. */
    double discount = growth(rate, -a.periods);
    return a.present + a.future * discount -
           a.payment * accumulation(rate, -a.periods, a.in_advance);
}

static Value fn_rate(Call *call)
{
    Annuity a = {0,
                 call_number(call, 0),
                 call_number(call, 1),
                 call_number(call, 2),
                 call_number(call, 3),
                 call_number(call, 4) != 0};
    return number_if(a.periods > 0, finance_solve_rate(annuity_balance, &a, call_number(call, 5)));
}

/* The principal in the payments after the first `paid` ones, up to and including `last`. */
static double repaid_between(Annuity a, double paid, double last)
{
    double share = growth(a.rate, paid) * accumulation(a.rate, last - paid, false) /
                   accumulation(a.rate, a.periods, false);
    double repaid = -(a.present + a.future) * share;
    if (!a.in_advance || last == 0)
        return repaid;
    return (repaid - (paid == 0 ? a.present * a.rate : 0)) / (1 + a.rate);
}

static Value fn_payment_part(Call *call)
{
    double period = call_number(call, 1);
    Annuity a = {call_number(call, 0), call_number(call, 2), 0,
                 call_number(call, 3), call_number(call, 4), call_number(call, 5) != 0};
    a.payment = payment_of(a);
    double owed = a.present + repaid_between(a, 0, period - 1);
    double interest = a.in_advance && period == 1 ? 0 : 0 - owed * a.rate;
    return number_if(period >= 1 && period < a.periods + 1 && isfinite(a.payment),
                     call->function->variant == INTEREST ? interest
                                                         : repaid_between(a, period - 1, period));
}

static Value fn_cumulative(Call *call)
{
    double first = ceil(call_number(call, 3)), last = floor(call_number(call, 4));
    double type = call_number(call, 5);
    Annuity a = {call_number(call, 0), call_number(call, 1), 0, call_number(call, 2), 0, type != 0};
    if (a.rate <= 0 || a.present <= 0 || call_number(call, 3) < 1 ||
        call_number(call, 4) < call_number(call, 3) || last > a.periods || (type != 0 && type != 1))
        return value_error(ERR_NUM);
    a.payment = payment_of(a);
    double principal = repaid_between(a, first - 1, last);
    if (call->function->variant == PRINCIPAL)
        return value_number(principal);
    return value_number(a.in_advance && last == 1 ? 0 : a.payment * (last - first + 1) - principal);
}

static Value fn_ispmt(Call *call)
{
    double periods = call_number(call, 2), interest = call_number(call, 0) * call_number(call, 3);
    return quotient_of(interest * (call_number(call, 1) - periods), periods);
}

static Value fn_effect(Call *call)
{
    double rate = call_number(call, 0), periods = call_number(call, 1);
    return number_if(rate > 0 && periods >= 1, expm1(periods * log1p(rate / periods)));
}

static Value fn_nominal(Call *call)
{
    double rate = call_number(call, 0), periods = call_number(call, 1);
    return number_if(rate > 0 && periods >= 1, periods * expm1(log1p(rate) / periods));
}

static Value fn_rri(Call *call)
{
    double periods = call_number(call, 0), present = call_number(call, 1);
    double ratio = present == call_number(call, 2) ? 1 : call_number(call, 2) / present;
    return number_if(periods > 0, pow(ratio, 1 / periods) - 1);
}

static Value fn_pduration(Call *call)
{
    double rate = call_number(call, 0), present = call_number(call, 1);
    return number_if(rate > 0 && present > 0, log(call_number(call, 2) / present) / log1p(rate));
}

static Value fn_fvschedule(Call *call)
{
    Numbers rates;
    CellError error = numbers_strict(call, 1, 1, &rates);
    if (error)
        return value_error(error);
    double value = call_number(call, 0);
    for (size_t i = 0; i < rates.count; i++)
        value *= 1 + rates.values[i];
    return value_number(value);
}

/* As of the first flow. */
static double periodic_value(double rate, const void *data)
{
    const Numbers *flows = data;
    double value = 0;
    for (size_t i = flows->count; i-- > 0;)
        value = value / (1 + rate) + flows->values[i];
    return value;
}

static Value fn_npv(Call *call)
{
    Numbers flows;
    CellError error = numbers_from(call, 1, &flows);
    double rate = call_number(call, 0);
    return error ? value_error(error) : quotient_of(periodic_value(rate, &flows), 1 + rate);
}

static bool has_both_signs(Numbers flows)
{
    return numbers_extreme(flows, true) > 0 && numbers_extreme(flows, false) < 0;
}

static Value fn_irr(Call *call)
{
    Numbers flows;
    CellError error = call_numbers(call, 0, 0, &flows);
    if (error || call_number(call, 1) <= -1)
        return value_error(error ? error : ERR_VALUE);
    if (!has_both_signs(flows))
        return value_error(ERR_NUM);
    return value_number(finance_solve_rate(periodic_value, &flows, call_number(call, 1)));
}

static Value fn_mirr(Call *call)
{
    Numbers flows;
    CellError error = call_numbers(call, 0, 0, &flows);
    if (error || numbers_extreme(flows, false) >= 0 || flows.count < 2)
        return value_error(error ? error : ERR_DIV0);
    double costs = 0, gains = 0, periods = (double)flows.count - 1;
    for (size_t i = 0; i < flows.count; i++) {
        if (flows.values[i] < 0)
            costs -= flows.values[i] / pow(1 + call_number(call, 1), (double)i);
        else
            gains += flows.values[i] * pow(1 + call_number(call, 2), periods - (double)i);
    }
    return value_number(pow(gains / costs, 1 / periods) - 1);
}

typedef struct {
    Numbers amounts, dates;
} DatedFlows;

static double dated_value(double rate, const void *data)
{
    const DatedFlows *flows = data;
    const double *dates = flows->dates.values;
    double value = 0, daily = log1p(rate) / 365;
    for (size_t i = 0; i < flows->amounts.count; i++)
        value += flows->amounts.values[i] * exp(daily * (dates[0] - dates[i]));
    return value;
}

/* Rows that are empty in both lists are left out. An empty amount beside a date is 0. */
static CellError read_dated_flows(Call *call, int first, DatedFlows *flows)
{
    const Operand *amounts = call_operand(call, first), *dates = call_operand(call, first + 1);
    Numbers filled;
    CellError error = numbers_strict(call, first, first, &filled);
    if (!error)
        error = numbers_strict(call, first + 1, first + 1, &flows->dates);
    if (error || operand_size(amounts) != operand_size(dates) || flows->dates.count == 0)
        return error ? error : ERR_NUM;
    flows->amounts = numbers_new(call, flows->dates.count);
    size_t matched = 0;
    for (Cursor cursor = cursor_start(dates); cursor_next(&cursor); flows->amounts.count++) {
        size_t index = (size_t)cursor.row * operand_columns(dates) + cursor.column;
        bool has_amount = operand_item(amounts, index).kind != VALUE_EMPTY;
        flows->amounts.values[flows->amounts.count] = has_amount ? filled.values[matched++] : 0;
        double *date = &flows->dates.values[flows->amounts.count];
        *date = floor(*date);
        if (!date_is_valid(*date, call->date1904) || *date < flows->dates.values[0])
            return ERR_NUM;
    }
    return matched == filled.count ? ERR_NONE : ERR_NUM;
}

static Value fn_xnpv(Call *call)
{
    DatedFlows flows;
    Numbers amounts;
    CellError error = numbers_of_grid(call, 1, &amounts);
    error = error == ERR_VALUE ? ERR_NUM : read_dated_flows(call, 1, &flows);
    double rate = call_number(call, 0);
    return error ? value_error(error) : number_if(rate > 0, dated_value(rate, &flows));
}

static Value fn_xirr(Call *call)
{
    DatedFlows flows;
    CellError error = read_dated_flows(call, 0, &flows);
    if (error || !has_both_signs(flows.amounts))
        return value_error(error ? error : ERR_NUM);
    return value_number(finance_solve_rate(dated_value, &flows, call_number(call, 2)));
}

#define ONE_PERIOD "rate:n per:n nper:n pv:n [fv:n] [type:n]"
#define SOME_PERIODS "rate:N nper:N pv:N start_period:N end_period:N type:N"

const Function interest_functions[] = {
    {"PMT", "rate:n nper:n pv:n [fv:n] [type:n]", fn_pmt,
     .examples = {{"PMT(0.08/12,10,10000)", "-1037.0320894"}, {"PMT(0,10,100,20)", "-12"}}},
    {"PV", "rate:n nper:n pmt:n [fv:n] [type:n]", fn_pv,
     .examples = {{"PV(0.08/12,240,500,100,1)", "-60195.957296"}}},
    {"FV", "rate:n nper:n pmt:n [pv:n] [type:n]", fn_fv,
     .examples = {{"FV(0.06/12,10,-200,-500,1)", "2581.4033741"}}},
    {"NPER", "rate:n pmt:n pv:n [fv:n] [type:n]", fn_nper,
     .examples = {{"NPER(0.01,-100,-1000,10000,1)", "59.673865674"}}},
    {"RATE", "nper:n pmt:n pv:n [fv:n] [type:n] [guess:n~0.1]", fn_rate,
     .examples = {{"RATE(1560,PMT(0.001,1560,2E+5),2E+5)", "0.001"},
                  {"RATE(360,-1E+7,2E+9)", "0.0036559279523"},
                  {"RATE(10,100,100)", "#NUM!"}}},
    {"IPMT", ONE_PERIOD, fn_payment_part, .variant = INTEREST,
     .examples = {{"IPMT(0.1,3,3,8000,0,1)", "-265.86102719"}}},
    {"PPMT", ONE_PERIOD, fn_payment_part, .variant = PRINCIPAL,
     .examples = {{"PPMT(0.1/12,1,24,2000)", "-75.623186008"}}},
    {"CUMIPMT", SOME_PERIODS, fn_cumulative, .variant = INTEREST,
     .examples = {{"CUMIPMT(0.09/12,360,125000,13,24,0)", "-11135.232131"}}},
    {"CUMPRINC", SOME_PERIODS, fn_cumulative, .variant = PRINCIPAL,
     .examples = {{"CUMPRINC(0.09/12,360,125000,1,12,1)", "-1778.1601718"}}},
    {"ISPMT", "rate:n per:n nper:n pv:n", fn_ispmt, .examples = {{"ISPMT(0.1,1,4,1000)", "-75"}}},
    {"EFFECT", "nominal_rate:N npery:I", fn_effect, .examples = {{"EFFECT(0.2,2)", "0.21"}}},
    {"NOMINAL", "effect_rate:N npery:I", fn_nominal, .examples = {{"NOMINAL(0.21,2)", "0.2"}}},
    {"RRI", "nper:n pv:n fv:n", fn_rri, .flags = FUNCTION_NEWER,
     .examples = {{"RRI(2,100,121)", "0.1"}}},
    {"PDURATION", "rate:n pv:n fv:n", fn_pduration, .flags = FUNCTION_NEWER,
     .examples = {{"PDURATION(0.1,100,121)", "2"}}},
    {"FVSCHEDULE", "principal:N schedule:a", fn_fvschedule,
     .examples = {{"FVSCHEDULE(100,{0.1,0.2})", "132"}}},
    {"NPV", "rate:n value:r...", fn_npv, .examples = {{"NPV(0.1,110,121)", "200"}}},
    {"IRR", "values:a [guess:n~0.1]", fn_irr,
     .examples = {{"IRR({-70,12,15,18,21,26})", "0.086630948037"}, {"IRR({1,2})", "#NUM!"}}},
    {"MIRR", "values:a finance_rate:n reinvest_rate:n", fn_mirr,
     .examples = {{"MIRR({-120,39,30,21,37,46},0.1,0.12)", "0.12609413037"}}},
    {"XNPV", "rate:N values:g dates:g", fn_xnpv,
     .examples = {{"XNPV(0.1,{-100,220},{45000,45365})", "100"}}},
    {"XIRR", "values:g dates:g [guess:N~0.1]", fn_xirr,
     .examples = {{"XIRR({-100,144},{45000,45730})", "0.2"}}},
    {0},
};
