#include "infer/quantity.h"

#include "base/array.h"
#include "infer/spelling.h"
#include "infer/vocabulary.h"

#include <string.h>

/* These put the main word last: "index cards" are cards. In the others it stands at either end. */
static const char *const HEAD_LAST[] = {"en", "de", "nl", "tr", "zh", "ja", "ko", NULL};

bool quantity_has(const char *name, const char *meaning)
{
    return vocabulary_has(vocabulary_of("quantities"), name, meaning);
}

bool quantity_is(const char *name, const char *meaning)
{
    return vocabulary_is(vocabulary_of("quantities"), name, meaning);
}

/* Whether the name's main word has this meaning. "Score (max. 10)" and "Score 2" are scores. */
static bool is_kind_of(const char *name, const char *meaning)
{
    size_t length = strcspn(name, "([");
    while (length && strchr(" 0123456789", name[length - 1]))
        length--;
    g_autofree char *stem = g_strndup(name, length);
    g_autoptr(GArray) senses = g_array_new(false, false, sizeof(Sense));
    vocabulary_find(vocabulary_of("quantities"), stem, senses);
    EACH_ITEM (const Sense, sense, senses) {
        bool is_head =
            sense->closes || (sense->opens && !g_strv_contains(HEAD_LAST, sense->language));
        if (is_head && g_str_equal(sense->meaning, meaning))
            return true;
    }
    return false;
}

bool quantity_is_identifier(const char *name)
{
    if (quantity_is(name, "serial") || quantity_is(name, "day") || quantity_is(name, "month") ||
        quantity_is(name, "quarter") || quantity_is(name, "year"))
        return true;
    return is_kind_of(name, "identifier") && !quantity_has(name, "total") &&
           !quantity_has(name, "number of");
}

bool quantity_is_version(const char *name)
{
    return is_kind_of(name, "version");
}

/* "Rate to EUR", "Margin ($)". */
static bool names_currency(const char *name)
{
    const char *end = name + strlen(name);
    for (const char *at = name; at < end; at = g_utf8_next_char(at))
        if ((at == name || strchr(" (/[_", at[-1])) && currency_length(at, end))
            return true;
    return quantity_has(name, "currency");
}

bool quantity_may_be_share(const char *name)
{
    if (quantity_has(name, "unit rate") || quantity_has(name, "price") ||
        quantity_is(name, "rate") || names_currency(name))
        return strchr(name, '%');
    return quantity_has(name, "share") || quantity_is(name, "levy") ||
           (quantity_has(name, "rate") && quantity_has(name, "proportion"));
}

bool quantity_counts_rows(const char *name)
{
    return is_kind_of(name, "rows") || quantity_has(name, "number of");
}

bool quantity_is_money(const char *name)
{
    return (quantity_has(name, "money") || quantity_has(name, "price")) && !strchr(name, '%') &&
           !quantity_has(name, "tally") && !quantity_is_identifier(name);
}

bool quantity_is_amount(const char *name)
{
    static const char *const meanings[] = {"money", "tally",   "flow",
                                           "total", "ordinal", "number of"};
    for (size_t i = 0; i < G_N_ELEMENTS(meanings); i++)
        if (quantity_has(name, meanings[i]))
            return true;
    return g_ascii_isdigit(*name);
}

bool quantity_adds_up(const char *name)
{
    if (quantity_has(name, "statistic"))
        return false;
    if (quantity_has(name, "total"))
        return true;
    if (quantity_has(name, "opening") || quantity_has(name, "closing") || is_kind_of(name, "level"))
        return false;
    return !quantity_has(name, "price") || is_kind_of(name, "tally");
}
