#include "calc/functions/finance.h"

#include "base/value/coerce.h"

#define MAX_PERIODS 1e6 /* Where each is stepped through. */

typedef struct {
    double cost, salvage, life;
} Asset;

static Asset asset_of(const Call *call)
{
    return (Asset){call_number(call, 0), call_number(call, 1), call_number(call, 2)};
}

static bool is_valid(Asset asset)
{
    return asset.cost >= 0 && asset.salvage >= 0 && asset.life > 0;
}

static Value fn_sln(Call *call)
{
    Asset asset = asset_of(call);
    return quotient_of(asset.cost - asset.salvage, asset.life);
}

static Value fn_syd(Call *call)
{
    Asset asset = asset_of(call);
    double period = call_number(call, 3), digits = asset.life * (asset.life + 1) / 2;
    return number_if(asset.salvage >= 0 && period > 0 && period <= asset.life,
                     (asset.cost - asset.salvage) * (asset.life - period + 1) / digits);
}

static Value fn_db(Call *call)
{
    Asset asset = asset_of(call);
    double period = floor(call_number(call, 3)), months = call_number(call, 4);
    if (!is_valid(asset) || call_number(call, 3) <= 0 || months < 1 || months > 12 ||
        period > asset.life + (months < 12))
        return value_error(ERR_NUM);
    if (asset.cost == 0)
        return value_number(0);
    double rate =
        coerce_round(1 - pow(asset.salvage / asset.cost, 1 / asset.life), 3, ROUND_NEAREST);
    double first = asset.cost * rate * months / 12;
    if (period <= 1)
        return value_number(first);
    double amount = (asset.cost - first) * pow(1 - rate, period - 2) * rate;
    return value_number(period > asset.life ? amount * (12 - months) / 12 : amount);
}

static double declining_amount(Asset asset, double period, double factor)
{
    double rate = MIN(factor / asset.life, 1), value = asset.cost * pow(1 - rate, period - 1);
    return MAX(MIN(value * rate, value - asset.salvage), 0);
}

static Value fn_ddb(Call *call)
{
    Asset asset = asset_of(call);
    double period = call_number(call, 3), factor = call_number(call, 4);
    return number_if(is_valid(asset) && period > 0 && period <= asset.life && factor > 0,
                     declining_amount(asset, MAX(period, 1), factor));
}

/* Steps from the start of the asset's life: first any part period before `start`, then whole ones.
 */
static double declined_between(Asset asset, double start, double end, double factor, bool switches)
{
    double value = asset.cost, at_start = value, lead = start - floor(start);
    for (int period = -1; lead + period < end; period++) {
        double from = MAX(lead + period, 0), left = value - asset.salvage;
        double amount = value * factor / asset.life;
        if (switches)
            amount = MAX(amount, left / (asset.life - from));
        value -= MIN(amount * (MIN(lead + period + 1, end) - from), left);
        if (period < floor(start))
            at_start = value;
    }
    return at_start - value;
}

static Value fn_vdb(Call *call)
{
    Asset asset = asset_of(call);
    double start = call_number(call, 3), end = call_number(call, 4), factor = call_number(call, 5);
    if (!is_valid(asset) || start < 0 || end < start || end > MIN(asset.life, MAX_PERIODS) ||
        factor < 0)
        return value_error(ERR_NUM);
    return value_number(declined_between(asset, start, end, factor, !call_flag(call, 6)));
}

/* The part of a year before the first period ends, or NAN when an argument is out of range. */
static double first_french_period(const Call *call)
{
    DayCount count;
    double cost = call_number(call, 0), salvage = call_number(call, 3);
    int bought = call_int(call, 1), end = call_int(call, 2);
    if (!finance_read_basis(call, 0, 6, &count) || count.basis == BASIS_ACTUAL_360 || bought < 0 ||
        end < bought || !date_is_valid(end, call->date1904) || cost <= 0 || salvage < 0 ||
        salvage > cost || call_number(call, 4) < 0 || call_number(call, 5) <= 0)
        return NAN;
    if (bought == end)
        return 1;
    return daycount_days(count, bought, end) / daycount_year_length(count, bought, bought);
}

static Value fn_amorlinc(Call *call)
{
    double yearly = call_number(call, 0) * call_number(call, 5), period = call_number(call, 4);
    double total = call_number(call, 0) - call_number(call, 3), share = first_french_period(call);
    double first = MIN(yearly * share, total), left = total - first - yearly * (floor(period) - 1);
    return number_if(!isnan(share), period < 1 ? first : CLAMP(left, 0, yearly));
}

static Value fn_amordegrc(Call *call)
{
    double share = first_french_period(call), life = ceil(1 / call_number(call, 5));
    if (isnan(share) || life < 3 || life > MAX_PERIODS)
        return value_error(ERR_NUM);
    double rate = call_number(call, 5) * (life <= 4 ? 1.5 : life <= 6 ? 2 : 2.5);
    double value = call_number(call, 0), salvage = call_number(call, 3);
    double amount = round(MIN(value * rate * share, value - salvage));
    double periods = life + (call_int(call, 1) != call_int(call, 2));
    if (call_int(call, 4) >= periods)
        return value_number(0);
    for (int period = 1; period <= call_int(call, 4); period++) {
        value -= amount;
        /* The last two periods take half of what is left each. */
        double left = periods - period;
        amount = value < salvage ? 0 : value * (left <= 2 ? 1 / left : rate);
    }
    return value_number(coerce_round(amount, 0, ROUND_NEAREST));
}

#define ASSET "cost:n salvage:n life:n"
#define FRENCH "cost:N date_purchased:N first_period:N salvage:N period:N rate:N [basis:N]"

const Function depreciation_functions[] = {
    {"SLN", ASSET, fn_sln, .examples = {{"SLN(30000,7500,10)", "2250"}}},
    {"SYD", ASSET " per:n", fn_syd, .examples = {{"SYD(1100,100,4,1)", "400"}}},
    {"DB", ASSET " period:n [month:i=12]", fn_db,
     .examples = {{"DB(1000000,100000,6,7,7)", "15845.098474"}}},
    {"DDB", ASSET " period:n [factor:n=2]", fn_ddb, .examples = {{"DDB(2400,300,10,2)", "384"}}},
    {"VDB", ASSET " start_period:n end_period:n [factor:n~2] [no_switch:b]", fn_vdb,
     .examples = {{"VDB(2400,300,120,6,18)", "396.30605326"},
                  {"VDB(2400,300,10,0,0.875,1.5)", "315"}}},
    {"AMORLINC", FRENCH, fn_amorlinc,
     .examples = {{"AMORLINC(2400,39679,39813,300,1,0.15,1)", "360"}}},
    {"AMORDEGRC", FRENCH, fn_amordegrc,
     .examples = {{"AMORDEGRC(2400,39679,39813,300,1,0.15,1)", "776"}}},
    {0},
};
