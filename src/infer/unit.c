#include "infer/unit.h"

#include "base/array.h"
#include "infer/vocabulary.h"

#include <string.h>

typedef struct {
    const char *symbol;
    Dimension dimension;
    double size; /* In grams, millimetres or millilitres. */
} Unit;

static const Unit UNITS[] = {
    {"mg", DIMENSION_MASS, 0.001},
    {"g", DIMENSION_MASS, 1},
    {"kg", DIMENSION_MASS, 1000},
    {"t", DIMENSION_MASS, 1e6},
    {"oz", DIMENSION_MASS, 28.349523125},
    {"lb", DIMENSION_MASS, 453.59237},
    {"mm", DIMENSION_LENGTH, 1},
    {"cm", DIMENSION_LENGTH, 10},
    {"m", DIMENSION_LENGTH, 1000},
    {"in", DIMENSION_LENGTH, 25.4},
    {"ft", DIMENSION_LENGTH, 304.8},
    {"yd", DIMENSION_LENGTH, 914.4},
    {"ml", DIMENSION_VOLUME, 1},
    {"cl", DIMENSION_VOLUME, 10},
    {"l", DIMENSION_VOLUME, 1000},
    {"fl oz", DIMENSION_VOLUME, 29.5735295625},
    {"gal", DIMENSION_VOLUME, 3785.411784},
};

static const Unit *with_symbol(const char *symbol)
{
    for (size_t i = 0; symbol && i < G_N_ELEMENTS(UNITS); i++)
        if (g_str_equal(UNITS[i].symbol, symbol))
            return &UNITS[i];
    return NULL;
}

static const Unit *with_name(const char *name)
{
    bool is_inch_mark = g_str_equal(name, "\"") || g_str_equal(name, "″");
    const Unit *unit = with_symbol(is_inch_mark ? "in" : name);
    if (unit)
        return unit;
    g_autoptr(GArray) senses = g_array_new(false, false, sizeof(Sense));
    vocabulary_find(vocabulary_of("units"), name, senses);
    EACH_ITEM (const Sense, sense, senses)
        if (sense->opens && sense->closes)
            return with_symbol(sense->meaning);
    return NULL;
}

const char *unit_symbol(const char *name)
{
    const Unit *unit = with_name(name);
    return unit ? g_intern_static_string(unit->symbol) : NULL;
}

Dimension unit_dimension(const char *symbol)
{
    const Unit *unit = with_symbol(symbol);
    return unit ? unit->dimension : DIMENSION_NONE;
}

bool units_factor(const char *from, const char *to, double *factor, GError **error)
{
    const Unit *source = with_name(from), *target = with_name(to);
    if (!source || !target)
        return fail(error, FAIL_USAGE,
                    "no unit is named '%s'. Choose from: mg, g, kg, t, oz, lb; mm, cm, m, in, ft, "
                    "yd; ml, cl, l, fl oz, gal",
                    source ? to : from);
    *factor = source->size / target->size;
    return source->dimension == target->dimension ||
           fail(error, FAIL_USAGE, "'%s' and '%s' measure different things", from, to);
}
