/* The prices that a shopper sees: amounts beside a currency, in the visible text. */
#include "source/page/parts.h"

#include "infer/spelling.h"
#include "infer/vocabulary.h"

#include <math.h>

/* Further down come other products, delivery charges and the like. */
enum { MOST_PRICES = 8, CONTEXT_CHARACTERS = 16 };

static bool same_amount(double a, double b)
{
    return fabs(a - b) < 0.005;
}

const ShownPrice *page_find_price(const Page *page, double amount, const char *code)
{
    bool was_struck = false;
    EACH_ITEM (const ShownPrice, price, page->prices) {
        /* It was replaced by this one, so where it comes again it is another product's. */
        if (was_struck && !price->struck && !same_amount(price->amount, amount))
            return NULL;
        was_struck |= price->struck && same_amount(price->amount, amount);
        if (!price->struck && same_amount(price->amount, amount) &&
            (!code || currency_can_mean(price->currency, code)))
            return price;
    }
    return NULL;
}

const ShownPrice *page_first_price(const Page *page)
{
    EACH_ITEM (ShownPrice, price, page->prices)
        if (!price->struck)
            return price;
    return NULL;
}

static const char *amount_end(const char *at)
{
    while (g_ascii_isdigit(*at) || (*at && strchr(".,'", *at) && g_ascii_isdigit(at[1])) ||
           (*at == ' ' && strspn(at + 1, "0123456789") == 3))
        at++;
    return at;
}

static Substring currency_before(const char *text, const char *amount)
{
    const char *end = amount - (amount > text && amount[-1] == ' ');
    for (const char *at = end - MIN(end - text, 8); at < end; at++)
        if (currency_length(at, end) == end - at &&
            (at == text || !g_ascii_isalpha(at[-1]) || !g_ascii_isalpha(*at)))
            return (Substring){at, (int)(end - at)};
    return (Substring){0};
}

static Substring currency_after(const char *at, const char *end)
{
    at += g_str_has_prefix(at, ",-") ? 2 : 0;
    at += *at == ' ';
    int length = currency_length(at, end);
    /* In "2 $15" the sign belongs to the next amount. */
    return (Substring){at, g_ascii_isdigit(at[length]) ? 0 : length};
}

/* Three digits after the only mark are thousands, unless the currency has thousandths. */
static double read_amount(const Page *page, const SpelledNumber *number, const char *currency)
{
    double fractional = spelled_number_value(number, number->doubt), declared;
    const json_t *first = json_array_get(page->records, 0);
    const char *code = currency_code(currency);
    code = code ? code : json_get_text(first, "currency", "none");
    bool has_thousandths = strstr("KWD BHD OMR JOD TND", code);
    bool as_declared = page_amount(json_object_get(first, "price"), &declared) &&
                       fabs(declared - fractional) < 1e-9 &&
                       number->digits.start[number->digits.length - 1] != '0';
    return has_thousandths || as_declared ? fractional : spelled_number_value(number, 0);
}

/* Past CONTEXT_CHARACTERS it ends at a space, or at twice that in a script without spaces. */
static bool continues_context(char next, int taken)
{
    return next && next != '\n' && taken < (next == ' ' ? 1 : 2) * CONTEXT_CHARACTERS;
}

static char *words_around(const char *text, const char *start, const char *end)
{
    for (int taken = 0; start > text && continues_context(start[-1], taken); taken++)
        start = g_utf8_prev_char(start);
    for (int taken = 0; continues_context(*end, taken); taken++)
        end = g_utf8_next_char(end);
    return g_strstrip(g_strndup(start, (size_t)(end - start)));
}

/* Whether the words that end at `end` say that what follows is no price to pay: "Was", "Save". */
static bool is_disowned(const char *text, const char *end)
{
    const char *start = end;
    for (int taken = 0; start > text && start[-1] != '\n' && taken < 2 * CONTEXT_CHARACTERS;
         taken++)
        start = g_utf8_prev_char(start);
    g_autofree char *words = g_strndup(start, (size_t)(end - start));
    g_autoptr(GArray) senses = g_array_new(false, false, sizeof(Sense));
    vocabulary_find(vocabulary_of("catalogues"), words, senses);
    EACH_ITEM (const Sense, sense, senses)
        if (sense->closes && g_str_equal(sense->meaning, "not the price"))
            return true;
    return false;
}

/* Whether the words that start at `start` say so of what came before: "$5 off". */
static bool is_disowned_after(const char *start)
{
    const char *end = start;
    for (int taken = 0; continues_context(*end, taken); taken++)
        end = g_utf8_next_char(end);
    g_autofree char *words = g_strndup(start, (size_t)(end - start));
    g_autoptr(GArray) senses = g_array_new(false, false, sizeof(Sense));
    vocabulary_find(vocabulary_of("catalogues"), words, senses);
    EACH_ITEM (const Sense, sense, senses) {
        /* In "$24 Off-white" the word opens what follows. */
        bool belongs = sense->start <= 1 && (sense->closes || g_ascii_islower(words[sense->start]));
        if (belongs && g_str_equal(sense->meaning, "no price before"))
            return true;
    }
    return false;
}

/* Whether the words between two amounts make the second the price: "$30 Now $24", "$8/kg $2". */
static bool overrules(const char *start, const char *end)
{
    if (end <= start || end - start > 3 * CONTEXT_CHARACTERS)
        return false;
    g_autofree char *words = g_strndup(start, (size_t)(end - start));
    return vocabulary_is(vocabulary_of("catalogues"), words, "overrules");
}

/* The two digits of "29€99", where the sign stands for the mark; or NULL. */
static const char *cents_after_sign(const char *start, const char *end)
{
    const char *cents = g_str_has_prefix(end, "€") ? end + strlen("€") : NULL;
    bool has_cents = end - start > 3 && !g_ascii_isdigit(end[-3]);
    return cents && !has_cents && amount_end(cents) == cents + 2 ? cents : NULL;
}

/* "$5 – $9" */
static bool opens_range(const char *after, const char *end)
{
    after += *after == ' ';
    gunichar dash = g_utf8_get_char(after);
    if (dash != '-' && dash != U'–' && dash != U'—' && dash != U'～')
        return false;
    after = g_utf8_next_char(after);
    after += *after == ' ';
    after += currency_length(after, end);
    after += *after == ' ';
    const char *rest = amount_end(after);
    return rest > after && rest[*rest == ' '] != '%';
}

static bool is_known(const Page *page, const ShownPrice *price)
{
    EACH_ITEM (const ShownPrice, known, page->prices)
        if (same_amount(known->amount, price->amount) && known->struck == price->struck)
            return true;
    return false;
}

static void clear_price(void *price)
{
    g_free(((ShownPrice *)price)->context);
}

void page_find_prices(Page *page)
{
    page->prices = g_array_new(false, false, sizeof(ShownPrice));
    g_array_set_clear_func(page->prices, clear_price);
    const char *text = page->text, *end = text + strlen(text);
    const char *last_end = NULL; /* Of the latest price that was kept. */
    bool struck = false;
    for (const char *at = text; at < end && page->prices->len < MOST_PRICES;) {
        if (!g_ascii_isdigit(*at)) {
            bool toggles = at[0] == '~' && at[1] == '~';
            struck = *at != '\n' && struck != toggles;
            at += toggles ? 2 : 1;
            continue;
        }
        const char *start = at;
        at = amount_end(at);
        Substring sign = currency_before(text, start), after = currency_after(at, end);
        const char *cents = cents_after_sign(start, at);
        if (cents)
            sign = (Substring){at, (int)(cents - at)};
        /* In "$20 AUD" the code says more than the sign. */
        if (!sign.length ||
            (after.length == 3 && g_ascii_isupper(*after.start) && *sign.start == '$'))
            sign = after;
        SpelledNumber number;
        if (!sign.length || !spelled_number(start, (size_t)(at - start), &number))
            continue;
        at = cents ? cents + 2 : at;
        const char *first = MIN(start, sign.start), *last = MAX(at, sign.start + sign.length);
        ShownPrice price = {.struck =
                                struck || is_disowned(text, first) || is_disowned_after(last)};
        g_strlcpy(price.currency, sign.start, MIN((size_t)sign.length + 1, sizeof price.currency));
        price.amount = read_amount(page, &number, price.currency);
        if (cents)
            price.amount += (double)g_ascii_strtoll(cents, NULL, 10) / 100;
        if (price.amount > 0 && !is_known(page, &price)) {
            if (!price.struck && last_end && overrules(last_end, first))
                g_array_index(page->prices, ShownPrice, page->prices->len - 1).struck = true;
            last_end = last;
            if (!price.struck && !page_first_price(page))
                page->prices_vary |= opens_range(last, end);
            price.context = words_around(text, start, at);
            g_array_append_val(page->prices, price);
        }
    }
}
