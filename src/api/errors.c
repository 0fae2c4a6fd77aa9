/* Errors, and the memory that the library hands out. */
#include "api/handles.h"

const char *xm_version(void)
{
    return XLMASON_VERSION;
}

void xm_free(char *text)
{
    g_free(text);
}

char *bytes_hand_over(GBytes *bytes, size_t *size)
{
    return bytes ? g_bytes_unref_to_data(bytes, size) : NULL;
}

void fail_missing(const char *argument, xm_error **error)
{
    fail(AS_GERROR(error), FAIL_USAGE, "the argument '%s' is NULL", argument);
}

xm_error_kind xm_error_get_kind(const xm_error *error)
{
    static const xm_error_kind kinds[] = {
        [FAIL_USAGE] = XM_ERROR_USAGE,         [FAIL_INPUT] = XM_ERROR_INPUT,
        [FAIL_LIMIT] = XM_ERROR_LIMIT,         [FAIL_REFUSED] = XM_ERROR_REFUSED,
        [FAIL_WRITE] = XM_ERROR_WRITE,         [FAIL_MODEL] = XM_ERROR_MODEL,
        [FAIL_CANCELLED] = XM_ERROR_CANCELLED,
    };
    const GError *cause = (const GError *)error;
    if (!cause)
        return XM_ERROR_USAGE;
    return cause->domain == ERROR_DOMAIN ? kinds[cause->code] : XM_ERROR_INPUT;
}

const char *xm_error_message(const xm_error *error)
{
    return error ? ((const GError *)error)->message : NULL;
}

void xm_error_free(xm_error *error)
{
    if (error)
        g_error_free((GError *)error);
}
