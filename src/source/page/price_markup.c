/* What an element's class and place say of the price in it, where a style sheet would show that. */
#include "source/page/price_markup.h"

#include "base/text.h"
#include "infer/spelling.h"
#include "infer/vocabulary.h"

#include <string.h>

enum { LONGEST_PRICE = 60, LONGEST_SIGN = 8, PRICE_DEPTH = 3 };

static bool class_has(Html node, const char *meaning)
{
    const char *classes = html_attribute(node, "class");
    return classes && vocabulary_has(vocabulary_of("catalogues"), classes, meaning);
}

static bool is_within_price(Html node)
{
    for (int depth = 0; depth < PRICE_DEPTH && html_is_element(node); depth++, node = node->parent)
        if (class_has(node, "price"))
            return true;
    return false;
}

static const char *amount_start(const char *text, const char *end)
{
    while (end > text && strchr(DIGITS ".,'", end[-1]))
        end--;
    return end;
}

static bool follows_currency(const char *text, const char *at)
{
    const char *end = at > text && at[-1] == ' ' ? at - 1 : at;
    for (const char *sign = end - MIN(end - text, LONGEST_SIGN); sign < end; sign++)
        if (currency_length(sign, end) == end - sign)
            return true;
    return false;
}

static bool holds_one_amount(const char *text)
{
    const char *digits = strpbrk(text, DIGITS);
    return digits && !strpbrk(digits + strspn(digits, DIGITS ".,' "), DIGITS);
}

bool price_is_marked_former(Html node, const char *text)
{
    const char *classes = html_attribute(node, "class");
    if (!classes || strnlen(text, LONGEST_PRICE) == LONGEST_PRICE || !holds_one_amount(text))
        return false;
    g_auto(GStrv) names = g_strsplit(classes, " ", -1);
    for (char **name = names; *name; name++) {
        /* "has-old-price" is about a neighbour, and "before:block" is a style. */
        bool is_indirect = strchr(*name, ':') ||
                           vocabulary_has(vocabulary_of("catalogues"), *name, "of a neighbour");
        if (!is_indirect && vocabulary_has(vocabulary_of("catalogues"), *name, "former") &&
            is_within_price(node))
            return true;
    }
    return false;
}

static bool is_before_currency(Html node)
{
    for (unsigned i = node->index_within_parent + 1; i < html_child_count(node->parent); i++) {
        Html next = html_child(node->parent, i);
        if (next->type == GUMBO_NODE_WHITESPACE)
            continue;
        g_autofree char *text = next->type == GUMBO_NODE_TEXT
                                    ? g_strndup(next->v.text.text, LONGEST_SIGN)
                                    : html_line(next, LONGEST_SIGN);
        const char *start = text + strspn(text, " \n\xC2\xA0");
        return currency_length(start, start + strlen(start)) > 0;
    }
    return false;
}

bool price_append_cents(GString *text, Html node)
{
    const char *end = text->str + text->len;
    bool is_apart = end > text->str && (end[-1] == ' ' || end[-1] == '\n');
    if (is_apart)
        end--;
    /* The sign may stand for the mark, as in 15€99. */
    const char *sign = g_str_has_suffix(text->str + text->len - MIN(text->len, 3), "€") ? "€" : "";
    end -= strlen(sign);
    if (end > text->str && (end[-1] == '.' || end[-1] == ','))
        end--;
    if (end == text->str || !g_ascii_isdigit(end[-1]))
        return false;
    g_autofree char *own = html_line(node, LONGEST_SIGN);
    const char *cents = own;
    if (g_str_has_prefix(cents, "€")) {
        sign = "€";
        cents += strlen(sign);
    }
    if (*cents == '.' || *cents == ',')
        cents++;
    if (strspn(cents, DIGITS) != 2)
        return false;
    int after = cents[2] == ' ' ? 3 : 2;
    if (cents[after + currency_length(cents + after, cents + strlen(cents))])
        return false;
    const char *whole = amount_start(text->str, end);
    bool has_cents = end - whole > 3 && !g_ascii_isdigit(end[-3]);
    bool is_money =
        *sign || cents[after] || follows_currency(text->str, whole) || is_before_currency(node);
    bool is_set_off = html_is(node, GUMBO_TAG_SUP) || class_has(node, "cents") || !is_apart;
    if (has_cents || !is_money || !is_set_off)
        return false;
    char mark = memchr(whole, '.', (size_t)(end - whole)) ? ',' : '.';
    g_string_truncate(text, (size_t)(end - text->str));
    g_string_append_printf(text, "%c%s%s", mark, cents, sign);
    return true;
}
