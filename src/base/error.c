#include "base/error.h"

GQuark error_domain(void)
{
    return g_quark_from_static_string("xlmason");
}

bool fail(GError **error, Failure failure, const char *format, ...)
{
    if (!error || *error)
        return false;
    va_list arguments;
    va_start(arguments, format);
    *error = g_error_new_valist(ERROR_DOMAIN, (int)failure, format, arguments);
    va_end(arguments);
    return false;
}

bool fail_at(GError **error, const char *location_format, ...)
{
    g_autofree char *location = FORMATTED(location_format);
    g_prefix_error(error, "%s: ", location);
    return false;
}
