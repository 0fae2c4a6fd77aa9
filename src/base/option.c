#include "base/option.h"

#include <glib.h>

static _Thread_local OptionSpeller door_speller;

OptionName option_name(const char *argument, const char *value)
{
    if (door_speller)
        return door_speller(argument, value);
    OptionName name;
    if (!value)
        g_strlcpy(name.text, argument, sizeof name.text);
    else if (g_ascii_isdigit(*value))
        g_snprintf(name.text, sizeof name.text, "%s: %s", argument, value);
    else
        g_snprintf(name.text, sizeof name.text, "%s: \"%s\"", argument, value);
    return name;
}

OptionSpeller option_speller_use(OptionSpeller speller)
{
    OptionSpeller before = door_speller;
    door_speller = speller;
    return before;
}
