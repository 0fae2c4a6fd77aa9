/* Round numbers for an axis, chosen much as Excel chooses them. */
#include "render/chart/view.h"

#define MOST_TICKS 200
#define LARGEST 1e300

/* The smallest of 1, 2 and 5 times a power of ten that is no less. */
static double round_step(double least)
{
    double power = pow(10, floor(log10(least))), share = least / power;
    return power * (share <= 1.000001 ? 1 : share <= 2.000001 ? 2 : share <= 5.000001 ? 5 : 10);
}

static Scale logarithmic(double base, double least, double most, double own_low, double own_high)
{
    double low = own_low > 0 ? log(own_low) / log(base)
                             : floor(log(least > 0 ? fmin(least, 1) : 1) / log(base));
    double high =
        own_high > 0 ? log(own_high) / log(base) : ceil(log(fmax(most, 1)) / log(base) - 1e-9);
    return (Scale){low, fmax(high, low + 1), ceil(fmax(high - low, 1) / 12), base};
}

Scale scale_choose(const XmlNode *axis, double least, double most, double most_steps)
{
    const XmlNode *scaling = xml_child(axis, "scaling");
    double own_low = chart_number(scaling, "min", NAN),
           own_high = chart_number(scaling, "max", NAN);
    double base = chart_number(scaling, "logBase", 0);
    least = isnan(least) ? 0 : fmax(fmin(least, LARGEST), -LARGEST);
    most = isnan(most) ? 1 : fmax(fmin(most, LARGEST), -LARGEST);
    if (base >= 2)
        return logarithmic(base, least, most, own_low, own_high);
    /* The axis starts at zero unless the values all lie within a sixth of the largest. */
    double spread = most - least, low = least, high = most;
    if (least >= 0)
        low = spread > most / 6 || spread == 0 ? 0 : least - spread / 2;
    if (most <= 0 && least < 0)
        high = spread > -least / 6 || spread == 0 ? 0 : most + spread / 2;
    low = isnan(own_low) ? low : own_low;
    high = isnan(own_high) ? high : own_high;
    double margin = (high - low) * 0.05;
    low -= isnan(own_low) && least < 0 ? margin : 0;
    high += isnan(own_high) && most > 0 ? margin : 0;
    if (!(high - low > 1e-300 && high - low < INFINITY))
        high = low + fmax(fabs(low), 1);
    double step = chart_number(axis, "majorUnit", 0);
    if (!(step > (high - low) / MOST_TICKS))
        step = round_step((high - low) / fmin(fmax(most_steps, 2), 10));
    return (Scale){isnan(own_low) ? floor(low / step + 1e-9) * step : low,
                   isnan(own_high) ? ceil(high / step - 1e-9) * step : high, step};
}

double scale_share(const Scale *scale, double number)
{
    if (scale->log_base != 0)
        number = number > 0 ? log(number) / log(scale->log_base) : scale->low;
    return (number - scale->low) / (scale->high - scale->low);
}

int scale_tick_count(const Scale *scale)
{
    return (int)fmin(fmax((scale->high - scale->low) / scale->step + 1e-6, 0), MOST_TICKS) + 1;
}

double scale_tick(const Scale *scale, int index)
{
    double tick = scale->low + index * scale->step;
    if (scale->log_base != 0)
        return pow(scale->log_base, tick);
    return fabs(tick) < scale->step * 1e-9 ? 0 : tick;
}
