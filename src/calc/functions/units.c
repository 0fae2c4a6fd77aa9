/* CONVERT. */
#include "calc/functions/numeric.h"

#include "base/value/coerce.h"

#define INCH 0.0254
#define FOOT (12 * INCH)
#define YARD (36 * INCH)
#define MILE (5280 * FOOT)
#define NAUTICAL_MILE 1852.0
#define SURVEY_FOOT (1200.0 / 3937)
#define LIGHT_YEAR 9460730472580800.0
#define POUND 453.59237 /* Grams. */
#define POUND_FORCE (POUND * 9.80665e-3)
#define HORSEPOWER (550 * FOOT * POUND_FORCE)
#define GALLON (231 * INCH * INCH * INCH)
#define IMPERIAL_GALLON 4.54609e-3
#define ATMOSPHERE 101325.0

typedef enum {
    LENGTH = 1,
    AREA,
    VOLUME, /* Numbered by their power of a length. */
    MASS,
    TIME,
    PRESSURE,
    FORCE,
    ENERGY,
    POWER,
    MAGNETISM,
    TEMPERATURE,
    SPEED,
    INFORMATION,
} Quantity;

enum {
    METRIC = 1,   /* Takes prefixes such as k. */
    RAISABLE = 2, /* Takes 2, ^2, 3 or ^3. */
    BOTH_AT_ONCE = 4,
};

typedef struct {
    const char *names; /* Separated by spaces. */
    Quantity quantity;
    double size;
    int traits;
    double offset; /* How far its zero is above the true one, in its own degrees. */
} Unit;

static const Unit units[] = {
    {"m", LENGTH, 1, METRIC | RAISABLE | BOTH_AT_ONCE},
    {"ang", LENGTH, 1e-10, METRIC | RAISABLE | BOTH_AT_ONCE},
    {"ly", LENGTH, LIGHT_YEAR, METRIC | RAISABLE},
    {"parsec pc", LENGTH, 3.08567758128155e16, METRIC},
    {"mi", LENGTH, MILE, RAISABLE},
    {"Nmi", LENGTH, NAUTICAL_MILE, RAISABLE},
    {"in", LENGTH, INCH, RAISABLE},
    {"ft", LENGTH, FOOT, RAISABLE},
    {"yd", LENGTH, YARD, RAISABLE},
    {"Pica Picapt", LENGTH, INCH / 72, RAISABLE},
    {"pica", LENGTH, INCH / 6},
    {"ell", LENGTH, 45 * INCH},
    {"survey_mi", LENGTH, 5280 * SURVEY_FOOT},
    {"ar", AREA, 100, METRIC},
    {"ha", AREA, 1e4},
    {"Morgen", AREA, 2500},
    {"uk_acre", AREA, 43560 * (FOOT * FOOT)},
    {"us_acre", AREA, 43560 * (SURVEY_FOOT * SURVEY_FOOT)},
    {"l L lt", VOLUME, 1e-3, METRIC},
    {"tsp", VOLUME, GALLON / 768},
    {"tspm", VOLUME, 5e-6},
    {"tbs", VOLUME, GALLON / 256},
    {"oz", VOLUME, GALLON / 128},
    {"cup", VOLUME, GALLON / 16},
    {"pt us_pt", VOLUME, GALLON / 8},
    {"qt", VOLUME, GALLON / 4},
    {"gal", VOLUME, GALLON},
    {"uk_pt", VOLUME, IMPERIAL_GALLON / 8, METRIC},
    {"uk_qt", VOLUME, IMPERIAL_GALLON / 4},
    {"uk_gal", VOLUME, IMPERIAL_GALLON},
    {"barrel", VOLUME, 42 * GALLON},
    {"bushel", VOLUME, 2150.42 * (INCH * INCH * INCH)},
    {"GRT regton", VOLUME, 100 * (FOOT * FOOT * FOOT)},
    {"MTON", VOLUME, 40 * (FOOT * FOOT * FOOT)},
    {"g", MASS, 1, METRIC},
    {"u", MASS, 1.660538782e-24, METRIC},
    {"sg", MASS, 1000 * POUND_FORCE / FOOT},
    {"lbm", MASS, POUND},
    {"ozm", MASS, POUND / 16},
    {"grain", MASS, POUND / 7000},
    {"stone", MASS, 14 * POUND},
    {"cwt shweight", MASS, 100 * POUND},
    {"uk_cwt lcwt hweight", MASS, 112 * POUND},
    {"ton", MASS, 2000 * POUND},
    {"uk_ton LTON brton", MASS, 2240 * POUND},
    {"sec s", TIME, 1, METRIC},
    {"mn min", TIME, 60},
    {"hr", TIME, 3600},
    {"day d", TIME, 86400},
    {"yr", TIME, 365.25 * 86400},
    {"Pa p", PRESSURE, 1, METRIC},
    {"atm at", PRESSURE, ATMOSPHERE, METRIC},
    {"mmHg", PRESSURE, 133.322, METRIC},
    {"psi", PRESSURE, POUND_FORCE / (INCH * INCH)},
    {"Torr", PRESSURE, ATMOSPHERE / 760},
    {"N", FORCE, 1, METRIC},
    {"dyn dy", FORCE, 1e-5, METRIC},
    {"pond", FORCE, 9.80665e-3, METRIC},
    {"lbf", FORCE, POUND_FORCE},
    {"J", ENERGY, 1, METRIC},
    {"e", ENERGY, 1e-7, METRIC},
    {"c", ENERGY, 4.184, METRIC},
    {"cal", ENERGY, 4.1868, METRIC},
    {"eV ev", ENERGY, 1.602176487e-19, METRIC},
    {"Wh wh", ENERGY, 3600, METRIC},
    {"HPh hh", ENERGY, 3600 * HORSEPOWER},
    {"flb", ENERGY, (FOOT * POUND_FORCE)},
    {"BTU btu", ENERGY, 1055.05585262},
    {"W w", POWER, 1, METRIC},
    {"HP h", POWER, HORSEPOWER},
    {"PS", POWER, 735.49875},
    {"T", MAGNETISM, 1, METRIC},
    {"ga", MAGNETISM, 1e-4, METRIC},
    {"K kel", TEMPERATURE, 1, METRIC},
    {"C cel", TEMPERATURE, 1, .offset = 273.15},
    {"F fah", TEMPERATURE, 5.0 / 9, .offset = 459.67},
    {"Rank", TEMPERATURE, 5.0 / 9},
    {"Reau", TEMPERATURE, 1.25, .offset = 218.52},
    {"m/s m/sec", SPEED, 1, METRIC},
    {"m/h m/hr", SPEED, 1.0 / 3600, METRIC},
    {"mph", SPEED, MILE / 3600, METRIC},
    {"kn", SPEED, NAUTICAL_MILE / 3600},
    {"admkn", SPEED, 6080 * FOOT / 3600},
    {"bit", INFORMATION, 1, METRIC},
    {"byte", INFORMATION, 8, METRIC},
};

static const struct {
    const char *name;
    double factor;
} prefixes[] = {
    {"", 1},        {"Y", 1e24},    {"Z", 1e21},    {"E", 1e18},    {"P", 1e15},    {"T", 1e12},
    {"G", 1e9},     {"M", 1e6},     {"k", 1e3},     {"h", 1e2},     {"da", 1e1},    {"e", 1e1},
    {"d", 1e-1},    {"c", 1e-2},    {"m", 1e-3},    {"u", 1e-6},    {"n", 1e-9},    {"p", 1e-12},
    {"f", 1e-15},   {"a", 1e-18},   {"z", 1e-21},   {"y", 1e-24},   {"ki", 0x1p10}, {"Mi", 0x1p20},
    {"Gi", 0x1p30}, {"Ti", 0x1p40}, {"Pi", 0x1p50}, {"Ei", 0x1p60}, {"Zi", 0x1p70}, {"Yi", 0x1p80},
};

static const Unit *unit_named(const char *name, size_t length)
{
    for (const Unit *unit = units; unit < units + G_N_ELEMENTS(units); unit++) {
        for (const char *at = unit->names; *at; at += *at == ' ') {
            size_t word = strcspn(at, " ");
            if (word == length && memcmp(at, name, length) == 0)
                return unit;
            at += word;
        }
    }
    return NULL;
}

static bool read_unit(Value name, Unit *out)
{
    const char *end = name.text + name.length;
    int power = name.length > 1 && strchr("23", end[-1]) ? *--end - '0' : 1;
    end -= power > 1 && end[-1] == '^';
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        if (!g_str_has_prefix(name.text, prefixes[i].name))
            continue;
        const char *start = name.text + strlen(prefixes[i].name);
        const Unit *unit = unit_named(start, (size_t)(end - start));
        int needed = (i > 0 ? METRIC : 0) | (power > 1 ? RAISABLE : 0) |
                     (i > 0 && power > 1 ? BOTH_AT_ONCE : 0);
        if (!unit || (unit->traits & needed) != needed ||
            (g_str_has_suffix(prefixes[i].name, "i") && unit->quantity != INFORMATION))
            continue;
        *out = *unit;
        out->quantity += power - 1;
        out->size = pow(unit->size * prefixes[i].factor, power);
        return true;
    }
    return false;
}

static Value fn_convert(Call *call)
{
    Unit from, to;
    if (!read_unit(call_value(call, 1), &from) || !read_unit(call_value(call, 2), &to) ||
        from.quantity != to.quantity)
        return value_error(ERR_NA);
    double number = call_number(call, 0);
    if (from.offset == to.offset)
        return value_number(number * (from.size / to.size));
    /* Adding and removing the offsets leaves noise, which would make 32 F differ from 0 C. */
    double absolute = (number + from.offset) * from.size / to.size;
    return value_number(coerce_round(absolute - to.offset, 11, ROUND_NEAREST));
}

const Function unit_functions[] = {
    {"CONVERT", "number:N from_unit:t to_unit:t", fn_convert,
     .examples = {{"CONVERT(68,\"F\",\"C\")", "20"},
                  {"CONVERT(2,\"km2\",\"ha\")", "200"},
                  {"CONVERT(1,\"ft\",\"sec\")", "#N/A"}}},
    {0},
};
