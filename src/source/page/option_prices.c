/* What each option costs, where a page's embedded JSON lists its variants. */
#include "source/page/parts.h"

#include <math.h>

enum { MOST_MEMBER_DEPTH = 2, CENTS = 100 };

/* The member that holds what a buyer pays. "display_price" does, but "unit_price_min" does not. */
static const char *price_key(json_t *item)
{
    const char *key, *found = NULL;
    json_t *value;
    double amount;
    json_object_foreach (item, key, value) {
        if (!page_is_selling_price(key) || !page_amount(value, &amount))
            continue;
        if (!found || strlen(key) < strlen(found))
            found = key;
    }
    return found;
}

/* Files the item under each text in it, as {text: [item]}. */
static void index_item(json_t *by_text, json_t *item, json_t *node, int depth)
{
    if (json_is_string(node)) {
        g_autofree char *text = g_utf8_casefold(json_string_value(node), -1);
        if (!json_object_get(by_text, text))
            json_object_set_new(by_text, text, json_array());
        json_t *items = json_object_get(by_text, text);
        if (json_array_get(items, json_array_size(items) - 1) != item)
            json_array_append(items, item);
    } else if (depth < MOST_MEMBER_DEPTH) {
        EACH_MEMBER (key, member, node)
            index_item(by_text, item, member, depth + 1);
        EACH_JSON (member, node)
            index_item(by_text, item, member, depth + 1);
    }
}

static json_t *items_of(const json_t *by_text, const json_t *option)
{
    g_autofree char *label = g_utf8_casefold(json_get_text(option, "label", ""), -1);
    g_autofree char *value = g_utf8_casefold(json_get_text(option, "value", ""), -1);
    json_t *items = json_object_get(by_text, label);
    return items || !*value ? items : json_object_get(by_text, value);
}

/* The price that all these items have, or NAN. */
static double common_price(const json_t *items, const char *key)
{
    double first = NAN, amount;
    for (size_t i = 0; i < json_array_size(items); i++) {
        if (!page_amount(json_object_get(json_array_get(items, i), key), &amount) ||
            (i && amount != first))
            return NAN;
        first = amount;
    }
    return first;
}

/* Scripts often count in cents. A price that the page shows tells which; 0 when none does. */
static double scale_of(const Page *page, const json_t *items, const char *key)
{
    double amount;
    for (int scale = 1; scale <= CENTS; scale *= CENTS)
        EACH_JSON (item, items)
            if (page_amount(json_object_get(item, key), &amount) &&
                page_find_price(page, amount / scale, NULL))
                return scale;
    return 0;
}

static void price_options(Page *page, json_t *options, json_t *items, const json_t *by_text,
                          const char *key)
{
    size_t i, matched = 0;
    json_t *option;
    bool are_decisive = true;
    json_array_foreach (options, i, option) {
        json_t *own = items_of(by_text, option);
        matched += own != NULL;
        are_decisive &= !own || !isnan(common_price(own, key));
    }
    if (matched < 2)
        return;
    page->prices_vary = true;
    double scale = scale_of(page, items, key);
    if (!are_decisive || !scale || json_object_get(json_array_get(options, 0), "price"))
        return;
    json_array_foreach (options, i, option) {
        json_t *own = items_of(by_text, option);
        json_object_set_new(option, "price",
                            own ? json_real(common_price(own, key) / scale) : json_null());
        if (json_array_size(own) == 1)
            json_object_set(option, "sku", json_object_get(json_array_get(own, 0), "sku"));
    }
}

void page_price_options(Page *page)
{
    EACH_MEMBER (path, items, page->arrays) {
        const char *key =
            json_object_size(page->options) ? price_key(json_array_get(items, 0)) : NULL;
        if (!key || !isnan(common_price(items, key)))
            continue;
        g_autoptr(json_t) by_text = json_object();
        EACH_JSON (item, items)
            index_item(by_text, item, item, 0);
        EACH_MEMBER (name, options, page->options)
            price_options(page, options, items, by_text, key);
    }
}
