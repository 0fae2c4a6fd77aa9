#include "template/mapping/units.h"

#include <string.h>

typedef enum { MASS, LENGTH, VOLUME } Dimension;

typedef struct {
    const char *names; /* Each between bars. UN/CEFACT codes too, as product pages use them. */
    Dimension dimension;
    double size; /* In grams, millimetres or millilitres. */
} Unit;

static const Unit UNITS[] = {
    {"|mg|milligram|mgm|", MASS, 0.001},
    {"|g|gr|gram|gramme|grm|г|", MASS, 1},
    {"|kg|kilo|kilogram|kilogramme|kgm|кг|", MASS, 1000},
    {"|t|tonne|tne|", MASS, 1e6},
    {"|oz|ounce|onz|", MASS, 28.349523125},
    {"|lb|pound|lbr|", MASS, 453.59237},
    {"|mm|millimeter|millimetre|mmt|мм|", LENGTH, 1},
    {"|cm|centimeter|centimetre|cmt|см|", LENGTH, 10},
    {"|m|meter|metre|mtr|м|", LENGTH, 1000},
    {"|in|inch|inches|inh|\"|″|", LENGTH, 25.4},
    {"|ft|foot|feet|fot|", LENGTH, 304.8},
    {"|yd|yard|yrd|", LENGTH, 914.4},
    {"|ml|milliliter|millilitre|mlt|мл|", VOLUME, 1},
    {"|cl|centiliter|centilitre|clt|", VOLUME, 10},
    {"|l|liter|litre|ltr|л|", VOLUME, 1000},
    {"|floz|oza|", VOLUME, 29.5735295625},
    {"|gal|gallon|gll|", VOLUME, 3785.411784},
};

static const Unit *find_unit(const char *name, GError **error)
{
    char key[32] = "|";
    size_t length = 1;
    for (const char *at = name; *at && length < sizeof key - 2; at++)
        if (!strchr(" .()", *at))
            key[length++] = g_ascii_tolower(*at);
    length -= length > 3 && key[length - 1] == 's' && !g_str_has_suffix(key, "inches");
    key[length] = '|';
    key[length + 1] = '\0';
    for (size_t i = 0; i < G_N_ELEMENTS(UNITS); i++)
        if (strstr(UNITS[i].names, key))
            return &UNITS[i];
    fail(error, FAIL_USAGE,
         "no unit is named '%s'. Choose from: mg, g, kg, t, oz, lb; mm, cm, m, in, ft, yd; ml, cl, "
         "l, fl oz, gal",
         name);
    return NULL;
}

bool units_factor(const char *from, const char *to, double *factor, GError **error)
{
    const Unit *source = find_unit(from, error), *target = source ? find_unit(to, error) : NULL;
    if (!target)
        return false;
    *factor = source->size / target->size;
    return source->dimension == target->dimension ||
           fail(error, FAIL_USAGE, "'%s' and '%s' measure different things", from, to);
}
