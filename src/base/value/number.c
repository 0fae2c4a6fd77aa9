/*
 * The C library takes 100 to 200 ns a number, which would be most of the time that a sheet takes.
 * Numbers of everyday size are converted exactly in 128-bit integers instead.
 */
#include "base/value/number.h"

#include <math.h>
#include <string.h>

__extension__ typedef unsigned __int128 Wide;

static const uint64_t powers[] = {
    1U,
    10U,
    100U,
    1000U,
    10000U,
    100000U,
    1000000U,
    10000000U,
    100000000U,
    1000000000U,
    10000000000U,
    100000000000U,
    1000000000000U,
    10000000000000U,
    100000000000000U,
    1000000000000000U,
    10000000000000000U,
    100000000000000000U,
    1000000000000000000U,
    10000000000000000000U,
};

#define LARGEST_POWER 19

static int digit_count(uint64_t number)
{
    int guess = (64 - __builtin_clzll(number | 1)) * 1233 >> 12;
    return guess + ((number | 1) >= powers[guess]);
}

/* Exactly `count` digits, with leading zeros. */
static char *digits_write(char *out, uint64_t number, int count)
{
    char *at = out + count;
    for (; at - out >= 2; number /= 100) {
        unsigned pair = number % 100;
        *--at = (char)('0' + pair % 10);
        *--at = (char)('0' + pair / 10);
    }
    if (at > out)
        *out = (char)('0' + number);
    return out + count;
}

char *integer_write(char *out, uint64_t number)
{
    return digits_write(out, number, digit_count(number));
}

/* The number times 10^places, rounded; false when that would read back as another double. */
static bool scale_exactly(double number, int places, uint64_t *out)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    uint64_t fraction = bits & ((UINT64_C(1) << 52) - 1);
    int shift = 1075 - (int)(bits >> 52);
    Wide scaled = (Wide)(fraction | UINT64_C(1) << 52) * powers[places];
    Wide rounded = (scaled + ((Wide)1 << (shift - 1))) >> shift;
    Wide back = rounded << shift;
    Wide distance = back > scaled ? back - scaled : scaled - back;
    *out = (uint64_t)rounded;
    /* Doubles lie twice as close just below a power of two. */
    return distance * (fraction ? 2 : 4) < powers[places];
}

static char *decimal_write(char *out, double number)
{
    uint64_t whole = (uint64_t)number, scaled = 0;
    if ((double)whole == number)
        return integer_write(out, whole);
    /* Most are amounts of money. Any other starts from 15 digits, the most that are always exact.
     */
    int first_guess = 15 - (whole ? digit_count(whole) : number < 0.1 ? -1 : 0);
    int places = MIN(first_guess, 2);
    while (!scale_exactly(number, places, &scaled) && places < LARGEST_POWER)
        places = MAX(places + 1, first_guess);
    uint64_t fraction = scaled - whole * powers[places];
    /* Spelled out, since division by a constant is a multiplication. */
    for (; fraction % 10000 == 0; places -= 4)
        fraction /= 10000;
    for (; fraction % 10 == 0; places--)
        fraction /= 10;
    out = integer_write(out, whole);
    *out++ = '.';
    return digits_write(out, fraction, places);
}

char *number_write(char *out, double number)
{
    double size = fabs(number);
    if ((size >= 0.01 && size < 1e15) || size == 0) {
        if (number < 0)
            *out++ = '-';
        out = decimal_write(out, size);
        *out = '\0';
        return out;
    }
    static const char *const formats[] = {"%.15G", "%.16G", "%.17G"};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (g_ascii_strtod(g_ascii_formatd(out, NUMBER_TEXT_SIZE, formats[i], number), NULL) ==
            number)
            break;
    return out + strlen(out);
}

/* digits / 10^places, correctly rounded. */
static double divide_exactly(uint64_t digits, int places)
{
    if (digits < UINT64_C(1) << 53)
        return (double)digits / (double)powers[places];
    int shift = 64 + __builtin_clzll(digits);
    Wide numerator = (Wide)digits << shift, quotient = numerator / powers[places];
    /* The lowest bit stands for any remainder, so that a tie is not rounded twice. */
    return ldexp((double)(quotient | (quotient * powers[places] != numerator)), -shift);
}

static bool parse_with_library(const char *text, size_t length, double *out)
{
    g_autofree char *copy = g_strndup(text, length);
    char *end;
    *out = g_ascii_strtod(copy, &end);
    return end == copy + length && isfinite(*out);
}

bool number_parse(const char *text, size_t length, double *out)
{
    const char *end = text + length;
    const char *first = text + (length && (*text == '-' || *text == '+')), *at = first;
    const char *point = NULL;
    uint64_t digits = 0;
    for (; at < end; at++) {
        unsigned digit = (unsigned)*at - '0';
        if (digit < 10)
            digits = digits * 10 + digit;
        else if (*at == '.' && !point)
            point = at;
        else
            break;
    }
    ptrdiff_t count = at - first - (point != NULL);
    if (count == 0 || (at < end && *at != 'e' && *at != 'E'))
        return false;
    if (at < end || count > LARGEST_POWER)
        return parse_with_library(text, length, out);
    double size = point ? divide_exactly(digits, (int)(at - point - 1)) : (double)digits;
    *out = *text == '-' ? -size : size;
    return true;
}
