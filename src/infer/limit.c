/* Judging a value by a limit, and saying what the limit wants. */
#include "infer/limit.h"

#include "base/address.h"
#include "base/array.h"
#include "base/text.h"
#include "base/value/date.h"
#include "base/value/number.h"
#include "infer/meaning.h"

#include <math.h>

#define ITEM_SEPARATORS ",;|\n"

enum { CODE_LETTERS = 3, LAST_MONTH = 12 };

const StatedLimit *limits_find(const GArray *limits, LimitKind kind)
{
    EACH_ITEM (StatedLimit, limit, limits)
        if (limit->kind == kind)
            return limit;
    return NULL;
}

bool limit_number_of(Value value, char decimal, double *number)
{
    if (value.kind != VALUE_TEXT) {
        *number = value.kind == VALUE_NUMBER ? value.number : 0;
        return value.kind == VALUE_NUMBER;
    }
    char text[2 * NUMBER_TEXT_SIZE];
    if (g_strlcpy(text, value.text, sizeof text) >= sizeof text)
        return false;
    char *mark = decimal ? strchr(g_strstrip(text), decimal) : NULL;
    if (mark)
        *mark = '.';
    g_strstrip(text);
    return !strpbrk(text, "eE") && number_parse(text, strlen(text), number);
}

static bool is_currency_code(const char *text)
{
    return g_ascii_isupper(text[0]) && g_ascii_isupper(text[1]) && g_ascii_isupper(text[2]);
}

bool limit_money_of(Value value, char decimal, double *amount)
{
    if (value.kind != VALUE_TEXT || value.length < CODE_LETTERS + 2)
        return false;
    size_t length = value.length - CODE_LETTERS - 1;
    const char *start = value.text;
    if (is_currency_code(start) && start[CODE_LETTERS] == ' ')
        start += CODE_LETTERS + 1;
    else if (start[length] != ' ' || !is_currency_code(start + length + 1))
        return false;
    g_autofree char *digits = g_strndup(start, length);
    return limit_number_of(value_text(digits), decimal, amount);
}

/* Each of these judges one item of a cell. */
typedef bool (*ItemTest)(const StatedLimit *limit, const char *text, char decimal);

static bool is_within(const StatedLimit *limit, double measure)
{
    return measure >= limit->least && measure <= limit->most;
}

static bool has_length(const StatedLimit *limit, const char *text, char decimal)
{
    (void)decimal;
    return is_within(limit, (double)g_utf8_strlen(text, -1));
}

/* A character beyond ASCII has at least two, whichever encoding the marketplace counts in. */
static bool has_bytes(const StatedLimit *limit, const char *text, char decimal)
{
    (void)decimal;
    int bytes = 0;
    for (const char *at = text; *at; at = g_utf8_next_char(at))
        bytes += (unsigned char)*at < 0x80 ? 1 : 2;
    return is_within(limit, bytes);
}

static bool keeps_alphabet(const StatedLimit *limit, const char *text, char decimal)
{
    (void)decimal;
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (g_unichar_isalpha(character) || g_unichar_ismark(character))
            character = ANY_LETTER;
        else if (g_unichar_isdigit(character))
            character = ANY_DIGIT;
        else if (g_unichar_isspace(character))
            character = ' ';
        if (!g_utf8_strchr(limit->pattern, -1, character))
            return false;
    }
    return true;
}

static bool has_any_of(const char *text, const char *signs)
{
    for (const char *sign = signs; *sign; sign = g_utf8_next_char(sign))
        if (g_utf8_strchr(text, -1, g_utf8_get_char(sign)))
            return true;
    return false;
}

/* Signs such as ® and ✓ are text, unless the selector U+FE0F makes a picture of them. */
static bool has_emoji(const char *text)
{
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = (unsigned char)*at < 0x80 ? 0 : g_utf8_get_char(at);
        bool is_picture = character >= 0x2300 && g_unichar_iswide(character) &&
                          character < 0x2C00 && g_unichar_type(character) == G_UNICODE_OTHER_SYMBOL;
        if (is_picture || character == 0xFE0F || (character >= 0x1F1E6 && character < 0x1FB00))
            return true;
    }
    return false;
}

static bool has_words(const StatedLimit *limit, const char *text, char decimal)
{
    (void)decimal;
    int words = 0;
    for (const char *at = text; *at; at++)
        if (!g_ascii_isspace(*at) && (at == text || g_ascii_isspace(at[-1])))
            words++;
    return is_within(limit, words);
}

static bool has_digits(const StatedLimit *limit, const char *text, char decimal)
{
    double number;
    bool is_number = limit_number_of(value_text(text), decimal, &number);
    int digits = 0;
    for (const char *at = text; *at && !(is_number && (*at == '.' || *at == decimal)); at++)
        if (g_ascii_isdigit(*at))
            digits++;
    /* "A 13-digit code" may have letters among its places. */
    return is_within(limit, digits) || (!is_number && digits && has_length(limit, text, decimal));
}

static bool is_choice(const StatedLimit *limit, const char *text, char decimal)
{
    (void)decimal;
    size_t length = strlen(text);
    g_autofree char *lines = g_str_is_ascii(text) ? NULL : g_utf8_casefold(limit->pattern, -1);
    g_autofree char *folded = lines ? g_utf8_casefold(text, -1) : NULL;
    if (folded)
        length = strlen(folded);
    for (const char *line = lines ? lines : limit->pattern; line; line = strchr(line, '\n')) {
        if (*line == '\n')
            line++;
        if (strcspn(line, "\n") == length &&
            !g_ascii_strncasecmp(line, folded ? folded : text, length))
            return true;
    }
    return false;
}

static bool passes_by_item(const StatedLimit *limit, const char *text, char decimal, ItemTest test)
{
    if (test(limit, text, decimal))
        return true;
    if (!limit->per_item && limit->kind != LIMIT_DIGITS)
        return false;
    g_auto(GStrv) items = g_strsplit_set(text, ITEM_SEPARATORS "#", -1);
    int count = 0;
    for (char **item = items; *item; item++) {
        if (!*g_strstrip(*item))
            continue;
        if (!test(limit, *item, decimal))
            return false;
        count++;
    }
    return count > 0;
}

/* An address may hold a comma itself, so only what begins like one starts the next. */
static const char *next_url(const char *text)
{
    for (const char *at = text; (at = strpbrk(at, ITEM_SEPARATORS " ")); at++)
        if (!g_ascii_strncasecmp(at + 1, "http", strlen("http")))
            return at + 1;
    return NULL;
}

static bool are_urls(const char *text)
{
    if (!next_url(text) && url_is_well_formed(text))
        return true;
    for (const char *next; text; text = next) {
        next = next_url(text);
        size_t length = next ? (size_t)(next - text) : strlen(text);
        while (length && strchr(ITEM_SEPARATORS " \r", text[length - 1]))
            length--;
        g_autofree char *url = g_strndup(text, length);
        if (length && !url_is_well_formed(url))
            return false;
    }
    return true;
}

static int count_items(const char *text)
{
    int count = 0;
    if (strstr(text, "://")) {
        for (; text; text = next_url(text))
            count++;
        return count;
    }
    /* Items parted by semicolons may hold commas. */
    const char *separators = strpbrk(text, ";|\n") ? ";|\n" : *text == '#' ? "#" : ",";
    for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
        size_t length = strcspn(text, separators);
        if (strspn(text, " \r") < length)
            count++;
        text += length;
    }
    return count;
}

/* A time or a second date may follow. */
static bool begins_with_date(const char *pattern, const char *text)
{
    Date date = {0};
    while (*pattern && *pattern != '\n') {
        if (!g_ascii_isalpha(*pattern)) {
            if (*pattern++ != *text++)
                return false;
            continue;
        }
        size_t width = strspn(pattern, (char[]){*pattern, '\0'});
        if (strspn(text, DIGITS) != width)
            return false;
        int part = (int)g_ascii_strtoull(text, NULL, 10);
        if (*pattern == 'y')
            date.year = part;
        else if (*pattern == 'm')
            date.month = part;
        else
            date.day = part;
        pattern += width;
        text += width;
    }
    return date.year >= 1 && date.month >= 1 && date.month <= LAST_MONTH && date.day >= 1 &&
           date.day <= date_days_in_month(date.year, date.month);
}

static bool is_date(const char *patterns, const char *text)
{
    for (const char *pattern = patterns; pattern; pattern = strchr(pattern, '\n')) {
        if (*pattern == '\n')
            pattern++;
        if (begins_with_date(pattern, text))
            return true;
    }
    return false;
}

static bool has_few_decimals(const StatedLimit *limit, double number)
{
    /* What Excel keeps beyond its 15 digits is noise. */
    double scaled = number * pow(10, limit->most);
    return !isfinite(scaled) || fabs(scaled - round(scaled)) <= fabs(scaled) * 1e-14;
}

static bool allows_text(const StatedLimit *limit, const char *text, char decimal)
{
    switch (limit->kind) {
    case LIMIT_URL:
        return are_urls(text);
    case LIMIT_DATE:
        return is_date(limit->pattern, text);
    case LIMIT_CHOICE:
        return passes_by_item(limit, text, decimal, is_choice);
    case LIMIT_NO_SPACES:
        return !strpbrk(text, " \t\r\n");
    case LIMIT_HTTPS:
        return !g_ascii_strncasecmp(text, "https://", strlen("https://"));
    case LIMIT_NO_MARKUP:
        return !text_has_markup(text);
    case LIMIT_NO_EMOJI:
        return !has_emoji(text);
    case LIMIT_NO_SIGNS:
        return !has_any_of(text, limit->pattern);
    case LIMIT_ALPHABET:
        return passes_by_item(limit, text, decimal, keeps_alphabet);
    case LIMIT_BYTES:
        return passes_by_item(limit, text, decimal, has_bytes);
    case LIMIT_LENGTH:
        return passes_by_item(limit, text, decimal, has_length);
    case LIMIT_DIGITS:
        return passes_by_item(limit, text, decimal, has_digits);
    case LIMIT_WORDS:
        return passes_by_item(limit, text, decimal, has_words);
    default:
        g_assert(limit->kind == LIMIT_COUNT);
        return is_within(limit, count_items(text));
    }
}

static bool amount_of(Value value, double *amount)
{
    return limit_number_of(value, ',', amount) || limit_money_of(value, ',', amount);
}

bool limit_allows_beside(const StatedLimit *limit, Value value, Value other)
{
    g_assert(limit->kind == LIMIT_COMPARISON);
    double amount, bound;
    /* Shops write 0 for an amount that they lack. */
    return !amount_of(value, &amount) || !amount_of(other, &bound) || amount == 0 || bound == 0 ||
           is_within(limit, amount - bound);
}

bool limit_allows(const StatedLimit *limit, Value value, char decimal)
{
    double number;
    switch (limit->kind) {
    case LIMIT_NUMBER:
        return limit_number_of(value, limit->takes_comma ? ',' : decimal, &number);
    case LIMIT_WHOLE:
        return limit_number_of(value, decimal, &number) && number == floor(number);
    case LIMIT_MONEY:
        return limit_money_of(value, limit->takes_comma ? ',' : decimal, &number);
    case LIMIT_VALUE:
    case LIMIT_DECIMALS:
        if (!amount_of(value, &number))
            return true;
        return limit->kind == LIMIT_VALUE ? is_within(limit, number)
                                          : has_few_decimals(limit, number);
    default:
        break;
    }
    if (value.kind == VALUE_TEXT) {
        /* Most texts are settled by their size in bytes. */
        if (limit->kind == LIMIT_LENGTH && limit->least <= 1 && value.length <= limit->most)
            return true;
        return allows_text(limit, value.text, decimal);
    }
    /* A true date has no spelling. */
    if (limit->kind == LIMIT_DATE)
        return value.kind == VALUE_NUMBER;
    g_autofree char *text = value_to_string(value);
    return allows_text(limit, text, decimal);
}

static const struct {
    const char *name;
    const char *wanted; /* A type, or the unit of a range. */
} KINDS[LIMIT_KINDS] = {
    [LIMIT_NUMBER] = {"number", "a number"},
    [LIMIT_WHOLE] = {"number", "a whole number"},
    [LIMIT_MONEY] = {"currency", "an amount and its currency code, such as 9.00 USD"},
    [LIMIT_URL] = {"url", "a web address that begins with http and has no spaces"},
    [LIMIT_DATE] = {"date", "a date written as "},
    [LIMIT_CHOICE] = {"choice", "one of "},
    [LIMIT_NO_SPACES] = {"spaces", "no spaces"},
    [LIMIT_HTTPS] = {"url", "an address that begins with https://"},
    [LIMIT_NO_MARKUP] = {"html", "no HTML"},
    [LIMIT_NO_EMOJI] = {"emoji", "no emojis"},
    [LIMIT_NO_SIGNS] = {"signs", "none of "},
    [LIMIT_ALPHABET] = {"characters", "only "},
    [LIMIT_VALUE] = {"range", ""},
    [LIMIT_COMPARISON] = {"comparison", ""},
    [LIMIT_BYTES] = {"bytes", " bytes"},
    [LIMIT_LENGTH] = {"length", " characters"},
    [LIMIT_DIGITS] = {"digits", " digits"},
    [LIMIT_DECIMALS] = {"decimals", " decimals"},
    [LIMIT_WORDS] = {"words", " words"},
    [LIMIT_COUNT] = {"count", " items"},
};

const char *limit_name(LimitKind kind)
{
    return KINDS[kind].name;
}

/* A bound that was stated as "more than" lies one step inside a shorter number. */
static void append_bound(GString *out, double bound, double outward, const char *closed,
                         const char *open)
{
    char stated[NUMBER_TEXT_SIZE], beyond[NUMBER_TEXT_SIZE];
    number_write(stated, bound);
    number_write(beyond, nextafter(bound, outward));
    bool is_open = strlen(beyond) < strlen(stated);
    g_string_append_printf(out, "%s %s", is_open ? open : closed, is_open ? beyond : stated);
}

static char *describe_alphabet(const char *set)
{
    g_autoptr(GString) signs = g_string_new(NULL);
    for (const char *at = set; *at; at++)
        if (g_ascii_ispunct(*at) && !strchr(signs->str, *at))
            g_string_append_printf(signs, " %c", *at);
    bool has_letters = strchr(set, ANY_LETTER), has_digits = strchr(set, ANY_DIGIT);
    return g_strconcat(KINDS[LIMIT_ALPHABET].wanted, has_letters ? "letters" : "",
                       has_letters && has_digits ? " and " : "", has_digits ? "digits" : "",
                       signs->len ? ", and" : "", signs->str, NULL);
}

static char *describe_comparison(const StatedLimit *limit)
{
    const char *bound = limit->most == 0    ? "at most"
                        : limit->most < 0   ? "less than"
                        : limit->least == 0 ? "at least"
                                            : "more than";
    return g_strdup_printf("%s column %s", bound, column_name(limit->other_column).text);
}

char *limit_describe(const StatedLimit *limit)
{
    if (limit->kind == LIMIT_ALPHABET)
        return describe_alphabet(limit->pattern);
    if (limit->kind == LIMIT_COMPARISON)
        return describe_comparison(limit);
    GString *out = g_string_new(NULL);
    if (limit->least == limit->most) {
        append_bound(out, limit->most, INFINITY, "exactly", "exactly");
    } else {
        if (isfinite(limit->least))
            append_bound(out, limit->least, -INFINITY, "at least", "more than");
        if (isfinite(limit->least) && isfinite(limit->most))
            g_string_append(out, " and ");
        if (isfinite(limit->most))
            append_bound(out, limit->most, INFINITY, "at most", "less than");
    }
    g_string_append(out, KINDS[limit->kind].wanted);
    if (limit->pattern)
        g_string_replace(g_string_append(out, limit->pattern), "\n",
                         limit->kind == LIMIT_DATE ? " or " : ", ", 0);
    else if (limit->per_item)
        g_string_append(out, " in each item");
    return g_string_free(out, false);
}
