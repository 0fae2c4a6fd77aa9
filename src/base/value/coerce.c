/* Numbers as decimal digits, and the order of values. Reading text is in coerce_text.c. */
#include "base/value/coerce.h"

#include "base/value/number.h"

#include <math.h>
#include <stdlib.h>

#define PRECISION 15
#define MAX_EXACT_POWER 22
#define MAX_PLAIN_LENGTH 20 /* Longer numbers become text in scientific notation. */

static const double powers_of_ten[MAX_EXACT_POWER + 1] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static void drop_trailing_zeros(Decimal *decimal)
{
    while (decimal->count > 0 && decimal->digits[decimal->count - 1] == '0')
        decimal->count--;
    decimal->digits[decimal->count] = '\0';
    if (decimal->count == 0)
        decimal->point = 0;
}

Decimal decimal_of(double number)
{
    Decimal decimal = {0};
    number = fabs(number);
    if (number < 1e15 && number == (double)(uint64_t)number) {
        decimal.count = (int)(integer_write(decimal.digits, (uint64_t)number) - decimal.digits);
        decimal.point = decimal.count;
    } else if (number >= 1e-7 && number < 1e14) {
        int shift = number < 1 ? PRECISION : 1;
        while (number * powers_of_ten[shift] < 1e14)
            shift++;
        double scaled = number * powers_of_ten[shift], whole = floor(scaled);
        double rest = scaled - whole + fma(number, powers_of_ten[shift], -scaled);
        char *end = integer_write(decimal.digits, (uint64_t)whole + (rest >= 0.5));
        decimal.count = (int)(end - decimal.digits);
        decimal.point = decimal.count - shift;
    } else {
        char text[NUMBER_TEXT_SIZE];
        g_ascii_formatd(text, sizeof text, "%.14e", number);
        decimal.digits[0] = text[0];
        memcpy(decimal.digits + 1, text + 2, PRECISION - 1);
        decimal.count = PRECISION;
        decimal.point = (int)strtol(text + PRECISION + 2, NULL, 10) + 1;
    }
    drop_trailing_zeros(&decimal);
    return decimal;
}

void decimal_round(Decimal *decimal, int places, Rounding rounding)
{
    int kept = decimal->point + places;
    if (kept >= decimal->count || decimal->count == 0)
        return;
    bool up = rounding == ROUND_AWAY_FROM_ZERO ||
              (rounding == ROUND_NEAREST && kept >= 0 && decimal->digits[kept] >= '5');
    while (up && kept > 0 && decimal->digits[kept - 1] == '9')
        kept--;
    decimal->count = MAX(kept, 0);
    if (up && kept > 0)
        decimal->digits[kept - 1]++;
    else if (up)
        *decimal = (Decimal){"1", 1, decimal->point - kept + 1};
    drop_trailing_zeros(decimal);
}

double decimal_to_number(const Decimal *decimal)
{
    int64_t digits = 0;
    for (int i = 0; i < decimal->count; i++)
        digits = digits * 10 + (decimal->digits[i] - '0');
    int exponent = decimal->point - decimal->count;
    if (abs(exponent) <= MAX_EXACT_POWER)
        return exponent < 0 ? (double)digits / powers_of_ten[-exponent]
                            : (double)digits * powers_of_ten[exponent];
    char text[NUMBER_TEXT_SIZE];
    g_snprintf(text, sizeof text, "%" G_GINT64_FORMAT "e%d", (gint64)digits, exponent);
    return g_ascii_strtod(text, NULL);
}

char *decimal_write_plain(char *out, const Decimal *decimal)
{
    if (decimal->point <= 0)
        *out++ = '0';
    for (int i = MIN(decimal->point, 0); i < MAX(decimal->count, decimal->point); i++) {
        if (i == decimal->point)
            *out++ = '.';
        *out++ = decimal_digit(decimal, i);
    }
    *out = '\0';
    return out;
}

char *decimal_write_scientific(char *out, const Decimal *decimal)
{
    Decimal mantissa = *decimal;
    mantissa.point = 1;
    int exponent = decimal->point - 1;
    out = g_stpcpy(decimal_write_plain(out, &mantissa), exponent < 0 ? "E-" : "E+");
    if (abs(exponent) < 10)
        *out++ = '0';
    out = integer_write(out, abs(exponent));
    *out = '\0';
    return out;
}

int decimal_plain_length(const Decimal *decimal)
{
    int decimals = decimal->count - decimal->point;
    return MAX(decimal->point, 1) + (decimals > 0 ? decimals + 1 : 0);
}

char *coerce_number_to_text(char *out, double number)
{
    Decimal decimal = decimal_of(number);
    if (number < 0)
        *out++ = '-';
    return decimal_plain_length(&decimal) <= MAX_PLAIN_LENGTH
               ? decimal_write_plain(out, &decimal)
               : decimal_write_scientific(out, &decimal);
}

double coerce_round(double number, int places, Rounding rounding)
{
    if (!isfinite(number))
        return number;
    Decimal decimal = decimal_of(number);
    if (decimal.point + places > PRECISION)
        return number;
    decimal_round(&decimal, places, rounding);
    return decimal.count ? copysign(decimal_to_number(&decimal), number) : 0;
}

double coerce_to_15_digits(double number)
{
    if (!isfinite(number) || (fabs(number) < 1e15 && number == (double)(int64_t)number))
        return number + 0.0; /* Makes -0 into 0. */
    Decimal decimal = decimal_of(number);
    return copysign(MIN(decimal_to_number(&decimal), G_MAXDOUBLE), number);
}

int coerce_compare_numbers(double a, double b)
{
    if (a != b && fabs(a - b) <= fabs(a) * 2e-14) {
        a = coerce_to_15_digits(a);
        b = coerce_to_15_digits(b);
    }
    return (a > b) - (a < b);
}

static gunichar next_lowercase(const char **text)
{
    unsigned char byte = (unsigned char)**text;
    if (byte < 0x80) {
        *text += byte != 0;
        return byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte;
    }
    gunichar character = g_utf8_get_char(*text);
    *text = g_utf8_next_char(*text);
    return g_unichar_tolower(g_unichar_toupper(character));
}

static bool is_passed_over(gunichar character)
{
    return character == '-' || character == '\'';
}

/* Symbols sort before digits, and digits before letters, whatever their accents. 0 is the end. */
static uint32_t next_weight(const char **text)
{
    enum { SYMBOLS = 0x100, ALPHANUMERICS = 0x200000 };
    static const char punctuation[] = " !\"#$%&()*,./:;?@[\\]^_`{|}~+<=>";
    gunichar character;
    do
        character = next_lowercase(text);
    while (is_passed_over(character));
    if (character >= 0x80) {
        gunichar base = character;
        if (character < 0x2000)
            g_unichar_fully_decompose(character, false, &base, 1);
        return base + (g_unichar_isalnum(base) ? ALPHANUMERICS : SYMBOLS);
    }
    if (g_ascii_isalnum(character))
        return character + ALPHANUMERICS;
    const char *found = character ? strchr(punctuation, (int)character) : NULL;
    return found ? 0x80 + (uint32_t)(found - punctuation) : character;
}

/* Between texts of the same letters, the one with a hyphen or an accent comes later. */
static uint32_t next_tie_weight(const char **text)
{
    gunichar character = next_lowercase(text);
    return is_passed_over(character) ? character + 0x200000 : character;
}

static int compare_weights(const char *a, const char *b, uint32_t (*next)(const char **))
{
    for (;;) {
        uint32_t x = next(&a), y = next(&b);
        if (x != y || !x)
            return (x > y) - (x < y);
    }
}

int coerce_compare_text(const char *a, const char *b)
{
    for (; *a == *b && (unsigned char)*a < 0x80; a++, b++)
        if (!*a)
            return 0;
    int order = compare_weights(a, b, next_weight);
    return order ? order : compare_weights(a, b, next_tie_weight);
}

static Value nothing_as(ValueKind kind)
{
    if (kind == VALUE_TEXT)
        return value_text("");
    return kind == VALUE_BOOLEAN ? value_boolean(false) : value_number(0);
}

int coerce_compare(Value a, Value b)
{
    if (a.kind == VALUE_EMPTY)
        a = nothing_as(b.kind);
    if (b.kind == VALUE_EMPTY)
        b = nothing_as(a.kind);
    if (a.kind != b.kind)
        return a.kind < b.kind ? -1 : 1;
    if (a.kind == VALUE_NUMBER)
        return coerce_compare_numbers(a.number, b.number);
    if (a.kind == VALUE_TEXT)
        return coerce_compare_text(a.text, b.text);
    if (a.kind == VALUE_BOOLEAN)
        return a.boolean - b.boolean;
    return a.error != b.error ? (int)a.error - (int)b.error : (int)a.picture - (int)b.picture;
}

bool wildcard_is_pattern(const char *text)
{
    return strpbrk(text, "*?~") != NULL;
}

/* Matches one character of the pattern, and moves past it in both. */
static bool match_character(const char **pattern, const char **text)
{
    bool any = **pattern == '?';
    if (**pattern == '~' && !*++*pattern)
        return true;
    gunichar wanted = next_lowercase(pattern), found = next_lowercase(text);
    return found && (any || wanted == found);
}

/* Matches up to the pattern's next star or end. */
static bool match_run(const char **pattern, const char **text)
{
    while (**pattern && **pattern != '*')
        if (!match_character(pattern, text))
            return false;
    return true;
}

/* Finds the first place where that run matches, returns it, and moves past the run in both. */
static const char *find_run(const char **pattern, const char **text, bool last_at_end)
{
    for (const char *start = *text;; start = g_utf8_next_char(start)) {
        const char *in_pattern = *pattern, *in_text = start;
        if (match_run(&in_pattern, &in_text) && (*in_pattern || !last_at_end || !*in_text)) {
            *pattern = in_pattern;
            *text = in_text;
            return start;
        }
        if (!*start)
            return NULL;
    }
}

static bool match_after_stars(const char *pattern, const char *text, bool to_end)
{
    while (*pattern == '*' && *++pattern)
        if (!find_run(&pattern, &text, to_end))
            return false;
    return true;
}

bool wildcard_match(const char *pattern, const char *text)
{
    if (!match_run(&pattern, &text))
        return false;
    return *pattern ? match_after_stars(pattern, text, true) : !*text;
}

const char *wildcard_search(const char *pattern, const char *text)
{
    const char *start = find_run(&pattern, &text, false);
    return start && match_after_stars(pattern, text, false) ? start : NULL;
}
