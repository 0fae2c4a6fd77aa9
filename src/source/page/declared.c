/* The products that a page declares in schema.org's vocabulary, as JSON-LD or as microdata. */
#include "base/limits.h"
#include "source/json_text.h"
#include "source/page/parts.h"

enum { LONGEST_VALUE = MAX_CELL_TEXT + 1 }; /* So that a longer one is refused, not cut. */

/* schema.org allows one value wherever it allows several. */
static size_t count_of(const json_t *json)
{
    return json_is_array(json) ? json_array_size(json) : json && !json_is_null(json);
}

static json_t *nth(json_t *json, size_t index)
{
    return json_is_array(json) ? json_array_get(json, index) : json;
}

/* "https://schema.org/InStock" is "InStock". */
static const char *without_vocabulary(const char *text)
{
    const char *found = text ? strstr(text, "schema.org/") : NULL;
    return found && found - text <= 12 ? found + strlen("schema.org/") : text;
}

static bool has_type(const json_t *node, const char *prefix)
{
    json_t *types = json_object_get(node, "@type");
    for (size_t i = 0; i < count_of(types); i++) {
        const char *type = without_vocabulary(json_string_value(nth(types, i)));
        if (type && g_ascii_strncasecmp(type, prefix, strlen(prefix)) == 0)
            return true;
    }
    return false;
}

static bool is_product(const json_t *node)
{
    return has_type(node, "Product") || has_type(node, "IndividualProduct") ||
           (json_object_get(node, "offers") && json_object_get(node, "name") &&
            !has_type(node, "Offer") && !has_type(node, "Organization"));
}

/* Products within a product are related ones, or variants, which their group lists. */
static void find_products(json_t *node, json_t *products, json_t *by_id)
{
    const char *id = json_get_text(node, "@id", NULL);
    if (id && json_object_size(node) > json_object_size(json_object_get(by_id, id)))
        json_object_set(by_id, id, node);
    if (products && is_product(node)) {
        json_array_append(products, node);
        products = NULL;
    }
    EACH_JSON (member, node)
        find_products(member, products, by_id);
    EACH_MEMBER (key, member, node) {
        bool is_mention = g_str_equal(key, "itemReviewed") || g_str_equal(key, "itemOffered");
        find_products(member, is_mention ? NULL : products, by_id);
    }
}

static json_t *resolved(json_t *node, const json_t *by_id)
{
    const char *id = json_object_size(node) == 1 ? json_get_text(node, "@id", NULL) : NULL;
    return id && json_object_get(by_id, id) ? json_object_get(by_id, id) : node;
}

/* A brand's name, an image's URL, a quantity's value: the one scalar that a node stands for. */
static json_t *essence(json_t *node, const json_t *by_id, bool prefer_url)
{
    static const char *const KEYS[] = {"contentUrl", "url", "value", "name", "@value", "url"};
    node = resolved(nth(node, 0), by_id);
    for (size_t i = prefer_url ? 0 : 2; json_is_object(node) && i < G_N_ELEMENTS(KEYS); i++)
        if (json_object_get(node, KEYS[i]))
            node = nth(json_object_get(node, KEYS[i]), 0);
    return json_is_object(node) || json_is_array(node) || json_is_null(node) ? NULL : node;
}

static void set_field(json_t *record, const char *field, json_t *value)
{
    const char *text = without_vocabulary(json_string_value(value));
    if (text && g_str_has_prefix(text, "http"))
        json_object_set_new(record, field, json_string(text));
    else if (text && *text)
        json_object_set_new(record, field, json_take_text(html_to_plain(text)));
    else if (value && !text)
        json_object_set(record, field, value);
}

static void set_images(json_t *record, json_t *images, const json_t *by_id)
{
    g_autoptr(json_t) urls = json_array();
    for (size_t i = 0; i < count_of(images); i++)
        page_add_once(urls, json_string_value(essence(nth(images, i), by_id, true)));
    if (json_array_size(urls)) {
        json_object_set(record, "image", json_array_get(urls, 0));
        json_object_set(record, "images", urls);
    }
}

static bool is_about_something_else(const char *key)
{
    static const char *const KEYS[] = {"offers",
                                       "hasVariant",
                                       "isVariantOf",
                                       "variesBy",
                                       "review",
                                       "reviews",
                                       "aggregateRating",
                                       "isSimilarTo",
                                       "isRelatedTo",
                                       "isAccessoryOrSparePartFor",
                                       "mainEntityOfPage",
                                       "seller",
                                       "priceSpecification",
                                       "acceptedPaymentMethod",
                                       "shippingDetails",
                                       "hasMerchantReturnPolicy",
                                       "itemOffered",
                                       "offerCount",
                                       "priceValidUntil",
                                       "potentialAction",
                                       "subjectOf",
                                       NULL};
    return *key == '@' || g_strv_contains(KEYS, key);
}

/* Lays a product's or an offer's properties over the record. */
static void take_properties(json_t *record, json_t *node, const json_t *by_id)
{
    EACH_MEMBER (key, value, node) {
        if (g_str_equal(key, "image")) {
            set_images(record, value, by_id);
        } else if (g_str_equal(key, "additionalProperty")) {
            for (size_t i = 0; i < count_of(value); i++) {
                const char *name = json_get_text(nth(value, i), "name", NULL);
                if (name && !json_object_get(node, name))
                    set_field(record, name,
                              essence(json_object_get(nth(value, i), "value"), by_id, false));
            }
        } else if (!is_about_something_else(key)) {
            set_field(record, g_str_equal(key, "priceCurrency") ? "currency" : key,
                      essence(value, by_id, false));
            const char *unit =
                json_get_text(value, "unitText", json_get_text(value, "unitCode", NULL));
            g_autofree char *unit_field = g_strconcat(key, "_unit", NULL);
            if (unit)
                json_object_set_new(record, unit_field, json_string(unit));
        }
    }
}

static void take_offer(json_t *record, json_t *offer, const json_t *by_id)
{
    json_t *specifications = json_object_get(offer, "priceSpecification");
    for (size_t i = count_of(specifications); i-- > 0;) {
        json_t *specification = nth(specifications, i);
        bool is_former = json_object_get(specification, "priceType") &&
                         !strstr(json_get_text(specification, "priceType", ""), "SalePrice");
        set_field(record, is_former ? "list_price" : "price",
                  essence(json_object_get(specification, "price"), by_id, false));
        set_field(record, "currency",
                  essence(json_object_get(specification, "priceCurrency"), by_id, false));
    }
    g_autoptr(json_t) name = json_incref(json_object_get(record, "name"));
    take_properties(record, resolved(json_object_get(offer, "itemOffered"), by_id), by_id);
    take_properties(record, offer, by_id);
    if (name && !json_equal(name, json_object_get(record, "name"))) {
        json_object_set(record, "variant", json_object_get(record, "name"));
        json_object_set(record, "name", name);
    }
    json_t *lowest = json_object_get(record, "lowPrice");
    if (!json_object_get(record, "price") &&
        json_equal(lowest, json_object_get(record, "highPrice")))
        json_object_set(record, "price", lowest);
}

static void add_record(json_t *records, json_t *seen, json_t *record)
{
    g_autofree char *key = json_compact(record);
    if (!json_object_get(seen, key) && json_array_size(records) <= MAX_PAGE_VARIANTS)
        json_array_append(records, record);
    json_object_set_new(seen, key, json_true());
}

/* One record for each of the product's offers. */
static void add_offers(json_t *records, json_t *seen, json_t *base, json_t *product,
                       const json_t *by_id)
{
    json_t *offers = json_object_get(product, "offers");
    json_t *inner = json_object_get(nth(offers, 0), "offers");
    if (count_of(inner)) {
        set_field(base, "currency",
                  essence(json_object_get(nth(offers, 0), "priceCurrency"), by_id, false));
        offers = inner;
    }
    for (size_t i = 0; i < MAX(count_of(offers), 1); i++) {
        g_autoptr(json_t) record = json_copy(base);
        take_offer(record, resolved(nth(offers, i), by_id), by_id);
        add_record(records, seen, record);
    }
}

/* A variant that only links to its own page says nothing about itself. */
static bool is_stub(const json_t *product)
{
    return !json_object_get(product, "name") && !json_object_get(product, "offers") &&
           !json_object_get(product, "sku");
}

static json_t *variants_of(json_t *group, json_t *products, const json_t *by_id)
{
    json_t *variants = json_array(), *listed = json_object_get(group, "hasVariant"), *product;
    for (size_t i = 0; i < count_of(listed); i++)
        if (!is_stub(resolved(nth(listed, i), by_id)))
            json_array_append(variants, resolved(nth(listed, i), by_id));
    size_t i;
    if (!listed && has_type(group, "ProductGroup"))
        json_array_foreach (products, i, product)
            if (resolved(json_object_get(product, "isVariantOf"), by_id) == group)
                json_array_append(variants, product);
    return variants;
}

static void add_group(json_t *records, json_t *seen, json_t *group, json_t *variants,
                      const json_t *by_id)
{
    g_autoptr(json_t) shared = json_object();
    take_properties(shared, group, by_id);
    /* What identifies the group does not identify a variant. */
    static const char *const OWN[] = {"name", "sku", "mpn", "gtin", "gtin12", "gtin13"};
    for (size_t i = 0; i < G_N_ELEMENTS(OWN); i++) {
        g_autofree char *field = g_strconcat("group_", OWN[i], NULL);
        set_field(shared, field, json_object_get(shared, OWN[i]));
        if (i)
            json_object_del(shared, OWN[i]);
    }
    size_t i;
    json_t *variant;
    json_array_foreach (variants, i, variant) {
        g_autoptr(json_t) base = json_copy(shared);
        take_properties(base, variant, by_id);
        add_offers(records, seen, base, variant, by_id);
    }
}

static json_t *records_of(json_t *documents)
{
    g_autoptr(json_t) products = json_array();
    g_autoptr(json_t) by_id = json_object();
    g_autoptr(json_t) seen = json_object();
    find_products(documents, products, by_id);
    json_t *records = json_array();
    EACH_JSON (product, products) {
        g_autoptr(json_t) variants = variants_of(product, products, by_id);
        add_group(records, seen, product, variants, by_id);
    }
    /* Beside a group, or beside a product with offers, another is a repeat or a review's subject.
     */
    for (int pass = 0; pass < 2 && !json_array_size(records); pass++) {
        EACH_JSON (product, products) {
            if (is_stub(product) || (!pass && !json_object_get(product, "offers")))
                continue;
            g_autoptr(json_t) base = json_object();
            take_properties(base, product, by_id);
            add_offers(records, seen, base, product, by_id);
        }
    }
    return records;
}

/* Shops leave comment markers around the whole, and their templates make slips. */
static json_t *parse_leniently(const char *script)
{
    const char *start = strpbrk(script, "{[");
    if (start && g_str_has_prefix(start, "[CDATA["))
        start = strpbrk(start + strlen("[CDATA["), "{[");
    json_error_t problem;
    return start ? json_read_value(start, strlen(start), 0, true, &problem) : json_object();
}

static json_t *read_item(Html scope);

static json_t *microdata_value(Html node)
{
    static const char *const HOLDERS[] = {"content", "src", "href", "datetime", "value", NULL};
    if (html_attribute(node, "itemscope"))
        return read_item(node);
    const char *value = html_first_attribute(node, HOLDERS);
    bool is_linked_name = html_is(node, GUMBO_TAG_A) && !html_attribute(node, "content") &&
                          g_strcmp0(html_attribute(node, "itemprop"), "name") == 0;
    return value && !is_linked_name ? json_text(value)
                                    : json_take_text(html_line(node, LONGEST_VALUE));
}

static void read_properties(Html parent, json_t *item)
{
    for (unsigned i = 0; i < html_child_count(parent); i++) {
        Html node = html_child(parent, i);
        const char *name = html_attribute(node, "itemprop");
        if (name) {
            if (!json_object_get(item, name))
                json_object_set_new(item, name, json_array());
            json_array_append_new(json_object_get(item, name), microdata_value(node));
        }
        if (!html_attribute(node, "itemscope"))
            read_properties(node, item);
    }
}

static json_t *read_item(Html scope)
{
    json_t *item = json_pack("{so}", "@type", json_text(html_attribute(scope, "itemtype")));
    read_properties(scope, item);
    return item;
}

json_t *page_declared_records(const HtmlDocument *document, int *unread_scripts)
{
    g_autoptr(json_t) linked = json_array();
    Html first_item = NULL;
    for (guint i = 0; i < document->elements->len; i++) {
        Html node = document->elements->pdata[i];
        const char *type = html_attribute(node, "type"), *item = html_attribute(node, "itemtype");
        if (html_is(node, GUMBO_TAG_SCRIPT) && type && strcasestr(type, "ld+json"))
            *unread_scripts +=
                json_array_append_new(linked, parse_leniently(html_raw_text(node))) != 0;
        if (!first_item && item && g_str_has_prefix(without_vocabulary(item), "Product"))
            first_item = node;
    }
    json_t *records = records_of(linked);
    if (json_array_size(records) || !first_item)
        return records;
    /* In microdata the products after the first are the page's recommendations. */
    json_decref(records);
    g_autoptr(json_t) item = read_item(first_item);
    return records_of(item);
}
