#include "template/typing.h"

#include "base/text.h"
#include "base/value/number.h"

#include <math.h>

#define GENERAL_DIGITS 11
#define EXACT_DIGITS 15

/* The digits of "-12.50", or 0 for any other text, leading zeros included. */
static int count_plain_digits(const char *at, const char *end)
{
    at += at < end && *at == '-';
    const char *first = at;
    while (at < end && g_ascii_isdigit(*at))
        at++;
    int whole = (int)(at - first);
    if (!whole || (whole > 1 && *first == '0'))
        return 0;
    if (at == end)
        return whole;
    if (*at++ != '.' || at == end)
        return 0;
    while (at < end && g_ascii_isdigit(*at))
        at++;
    return at == end ? (int)(end - first) - 1 : 0;
}

Value typing_general(Value value)
{
    if (value.kind != VALUE_TEXT)
        return value;
    const char *end = value.text + value.length;
    int digits = count_plain_digits(value.text, end);
    double number;
    if (!digits || digits > GENERAL_DIGITS ||
        (end[-1] == '0' && memchr(value.text, '.', value.length)) ||
        !number_parse(value.text, value.length, &number) || (number == 0 && value.length > 1))
        return value;
    return value_number(number);
}

int typing_padded_decimals(Value value)
{
    const char *end = value.text + value.length, *point = memchr(value.text, '.', value.length);
    int digits = point && end[-1] == '0' ? count_plain_digits(value.text, end) : 0;
    return digits && digits <= GENERAL_DIGITS ? (int)(end - point) - 1 : 0;
}

Value typing_numeric(Value value)
{
    if (value.kind != VALUE_TEXT)
        return value;
    const char *at = value.text, *end = at + value.length;
    while (at < end && *at == ' ')
        at++;
    while (at < end && end[-1] == ' ')
        end--;
    int digits = count_plain_digits(at, end);
    double number;
    if (!digits || digits > EXACT_DIGITS || !number_parse(at, (size_t)(end - at), &number))
        return value;
    return value_number(number + 0.0);
}

bool typing_is_long(double number)
{
    return fabs(number) >= 1e11;
}

char *value_quote(Value value, size_t characters)
{
    g_autofree char *text = value_to_string(value);
    g_autofree char *shown = text_shorten(g_strdelimit(text, "\r\n\t", ' '), characters);
    return g_strconcat("'", shown, "'", NULL);
}
