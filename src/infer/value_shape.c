/* The tests of values that infer/meaning.h declares. */
#include "base/text.h"
#include "infer/meaning.h"
#include "infer/vocabulary.h"

#include <gumbo.h>
#include <string.h>

enum { ISBN_LENGTH = 10, ISBN_MODULUS = 11, LONGEST_ERROR_BYTES = 20 };

bool barcode_has_shape(const char *text)
{
    size_t length = strspn(text, DIGITS);
    return !text[length] && (length == 8 || (length >= 12 && length <= 14));
}

/* GS1: from the right, the digits weigh 3 and 1 in turn. */
char barcode_check_digit(const char *text)
{
    g_assert(barcode_has_shape(text));
    int sum = 0, weight = 3;
    for (int i = (int)strlen(text) - 2; i >= 0; i--) {
        sum += weight * (text[i] - '0');
        weight = 4 - weight;
    }
    return (char)('0' + (10 - sum % 10) % 10);
}

static bool is_short_isbn(const char *text)
{
    if (strspn(text, DIGITS) < ISBN_LENGTH - 1 || strlen(text) != ISBN_LENGTH)
        return false;
    char last = g_ascii_toupper(text[ISBN_LENGTH - 1]);
    if (last != 'X' && !g_ascii_isdigit(last))
        return false;
    int sum = last == 'X' ? 10 : last - '0';
    for (int i = 0; i < ISBN_LENGTH - 1; i++)
        sum += (ISBN_LENGTH - i) * (text[i] - '0');
    return sum % ISBN_MODULUS == 0;
}

bool barcode_is_valid(const char *text)
{
    if (!barcode_has_shape(text))
        return is_short_isbn(text);
    return text[strlen(text) - 1] == barcode_check_digit(text);
}

bool url_is_well_formed(const char *text)
{
    static const char *const SCHEMES[] = {"https://", "http://", "ftp://"};
    for (size_t i = 0; i < G_N_ELEMENTS(SCHEMES); i++) {
        size_t length = strlen(SCHEMES[i]);
        if (g_ascii_strncasecmp(text, SCHEMES[i], length) != 0)
            continue;
        const char *host = text + length;
        return strcspn(host, "/?#:.") > 0 && !strpbrk(host, " \t\r\n<>\"");
    }
    return false;
}

bool url_names_image(const char *text)
{
    static const char *const ENDINGS[] = {".jpg",  ".jpeg", ".png", ".gif",  ".webp",
                                          ".avif", ".bmp",  ".tif", ".tiff", ".heic"};
    size_t end = strcspn(text, "?#");
    for (size_t i = 0; i < G_N_ELEMENTS(ENDINGS); i++) {
        size_t length = strlen(ENDINGS[i]);
        if (end > length && g_ascii_strncasecmp(text + end - length, ENDINGS[i], length) == 0)
            return true;
    }
    return false;
}

CellError value_error_meant(Value value)
{
    if (value.kind != VALUE_TEXT || *value.text != '#' || value.length >= LONGEST_ERROR_BYTES)
        return value.kind == VALUE_ERROR ? value.error : ERR_NONE;
    CellError in_english = cell_error_parse(value.text, value.length);
    /* Errors are in capitals and mostly have a sign, unlike the hashtags "#valor" and "#AD". */
    g_autofree char *upper = g_utf8_strup(value.text, -1);
    if (in_english != ERR_NONE || !g_str_equal(upper, value.text))
        return in_english;
    const Vocabulary *words = vocabulary_of("catalogues");
    if (vocabulary_is(words, value.text, "not available"))
        return ERR_NA;
    return strpbrk(value.text, "!?/") && vocabulary_is(words, value.text, "error") ? ERR_VALUE
                                                                                   : ERR_NONE;
}

/* People write "<new>" and "Size <S>", which a parser would swallow. */
static bool is_tag(const char *name, size_t length, bool is_closing)
{
    if (!length || !g_ascii_isalpha(*name))
        return false;
    if (is_closing)
        return true;
    const char *rest = name + length;
    bool has_attribute = *rest == ' ' && rest[strcspn(rest, "=<>")] == '=' && strchr(rest, '>');
    bool ends = *rest == '>' || *rest == '/' || g_str_has_prefix(rest, " /");
    if (length == 1 && *name != 'p' && !has_attribute)
        return false;
    return (ends || has_attribute) && gumbo_tagn_enum(name, (unsigned)length) != GUMBO_TAG_UNKNOWN;
}

bool text_has_markup(const char *text)
{
    for (const char *at = text; (at = strpbrk(at, "<&")); at++) {
        const char *name = at[1] == '/' || at[1] == '#' ? at + 2 : at + 1;
        size_t length = 0;
        while (g_ascii_isalnum(name[length]))
            length++;
        if (*at == '&' && length >= 2 && name[length] == ';')
            return true;
        if (*at == '<' && is_tag(name, length, at[1] == '/'))
            return true;
    }
    return false;
}
