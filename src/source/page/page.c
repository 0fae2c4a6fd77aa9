#include "source/page/parts.h"

#include "base/limits.h"
#include "base/text.h"
#include "infer/spelling.h"
#include "source/encoding.h"

enum { MOST_IMAGES = 40, MOST_DETAILS = 40, LONGEST_NAME = 400 };

static void clear_page(void *data)
{
    Page *page = data;
    json_decref(page->records);
    g_free(page->title);
    g_free(page->text);
    g_array_unref(page->prices);
    json_decref(page->images);
    json_decref(page->options);
    json_decref(page->embedded);
    json_decref(page->arrays);
}

Page *page_ref(Page *page)
{
    return g_rc_box_acquire(page);
}

void page_unref(Page *page)
{
    g_rc_box_release_full(page, clear_page);
}

json_t *page_list(const Page *page, const char *name)
{
    json_t *list = json_object_get(page->options, name);
    list = list ? list : json_object_get(page->arrays, name);
    EACH_MEMBER (key, options, page->options)
        if (!list && text_equal_nocase(key, name))
            list = options;
    return list;
}

void page_add_named(json_t *object, const char *name, json_t *value)
{
    g_autofree char *unused = g_strdup(name);
    for (size_t number = 2; json_object_get(object, unused); number++) {
        g_free(unused);
        unused = g_strdup_printf("%s (%zu)", name,
                                 number < 10 ? number : json_object_size(object) + number);
    }
    json_object_set_new(object, unused, value);
}

void page_add_once(json_t *array, const char *text)
{
    EACH_JSON (item, array)
        if (g_strcmp0(json_string_value(item), text) == 0)
            return;
    if (text && *text && json_array_size(array) < MOST_IMAGES)
        json_array_append_new(array, json_text(text));
}

bool page_is_selling_price(const char *key)
{
    static const char *const OTHERS[] = {"regular", "compare", "list", "orig", "old",
                                         "html",    "unit",    "max",  "min",  "curr"};
    if (!strcasestr(key, "price"))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(OTHERS); i++)
        if (strcasestr(key, OTHERS[i]))
            return false;
    return true;
}

bool page_amount(const json_t *json, double *amount)
{
    *amount = json_number_value(json);
    SpelledNumber number;
    if (!json_is_string(json) ||
        !spelled_number(json_string_value(json), json_string_length(json), &number))
        return json_is_number(json);
    *amount = spelled_number_value(&number, '.');
    return true;
}

/* The content of each <meta>, by its property or name; of images, an array. */
static json_t *read_meta(const HtmlDocument *document)
{
    static const char *const NAMING[] = {"property", "name", NULL};
    json_t *meta = json_pack("{s[]}", "og:image");
    for (guint i = 0; i < document->elements->len; i++) {
        Html node = document->elements->pdata[i];
        const char *name = NULL, *content = NULL;
        g_autofree char *title = NULL;
        if (html_is(node, GUMBO_TAG_META)) {
            name = html_first_attribute(node, NAMING);
            content = html_attribute(node, "content");
        } else if (html_is(node, GUMBO_TAG_TITLE) && html_is(node->parent, GUMBO_TAG_HEAD)) {
            name = "title";
            content = title = html_line(node, LONGEST_NAME);
        } else if (html_is(node, GUMBO_TAG_LINK) &&
                   g_strcmp0(html_attribute(node, "rel"), "canonical") == 0) {
            name = "canonical";
            content = html_attribute(node, "href");
        }
        if (!name || !content || !*content)
            continue;
        if (g_str_equal(name, "og:image"))
            page_add_once(json_object_get(meta, name), content);
        else if (!json_object_get(meta, name))
            json_object_set_new(meta, name, json_take_text(g_strstrip(g_strdup(content))));
    }
    return meta;
}

/* OpenGraph fills in what the declared data leaves out. */
static void complete_from_meta(json_t *record, const json_t *meta, bool is_only)
{
    static const struct {
        const char *field, *properties[3];
    } FIELDS[] = {
        {"name", {"og:title", "title"}},
        {"price", {"product:price:amount", "og:price:amount"}},
        {"currency", {"product:price:currency", "og:price:currency"}},
        {"description", {"og:description", "description"}},
        {"brand", {"product:brand", "og:brand"}},
        {"availability", {"product:availability", "og:availability"}},
        {"sku", {"product:retailer_item_id"}},
        {"url", {"og:url", "canonical"}},
    };
    for (size_t i = 0; is_only && i < G_N_ELEMENTS(FIELDS); i++) {
        for (const char *const *property = FIELDS[i].properties; *property; property++) {
            json_t *content = json_object_get(meta, *property);
            if (content && !json_object_get(record, FIELDS[i].field))
                json_object_set(record, FIELDS[i].field, content);
        }
    }
    json_t *images = json_object_get(meta, "og:image");
    if (is_only && !json_object_get(record, "image") && json_array_size(images)) {
        json_object_set(record, "image", json_array_get(images, 0));
        json_object_set(record, "images", images);
    }
}

/* The first <h1> that shares its words with the page's name, as a shop's logo does not. */
static Html find_heading(const HtmlDocument *document, const char *name, const char *title)
{
    g_autofree char *name_key = text_match_key(name), *title_key = text_match_key(title);
    Html first = NULL;
    for (guint i = 0; i < document->elements->len; i++) {
        Html node = document->elements->pdata[i];
        if (!html_is(node, GUMBO_TAG_H1))
            continue;
        g_autofree char *text = html_line(node, LONGEST_NAME);
        g_autofree char *key = text_match_key(text);
        if (*key && (g_str_has_prefix(name_key, key) || g_str_has_prefix(title_key, key) ||
                     (*name_key && strstr(key, name_key))))
            return node;
        first = first || !*key ? first : node;
    }
    return first;
}

static bool holds_control(Html node)
{
    bool found = html_is(node, GUMBO_TAG_SELECT) || html_is(node, GUMBO_TAG_INPUT);
    for (unsigned i = 0; !found && i < html_child_count(node); i++)
        found = holds_control(html_child(node, i));
    return found;
}

/* Two-cell table rows and definition lists: a product's specifications. */
static json_t *read_details(const HtmlDocument *document)
{
    json_t *details = json_object();
    for (guint i = 0; i < document->elements->len && json_object_size(details) < MOST_DETAILS;
         i++) {
        Html node = document->elements->pdata[i];
        bool is_row = html_is(node, GUMBO_TAG_TR);
        if ((!is_row && !html_is(node, GUMBO_TAG_DL)) || html_in_frame(node) || holds_control(node))
            continue;
        g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
        for (unsigned child = 0; child < html_child_count(node); child++)
            if (html_is_element(html_child(node, child)))
                g_ptr_array_add(cells, html_line(html_child(node, child), LONGEST_NAME));
        for (guint cell = 0; cell + 1 < cells->len && (!is_row || cells->len == 2); cell += 2) {
            const char *value = cells->pdata[cell + 1];
            char *name = g_strchomp(g_strdelimit(cells->pdata[cell], ":", ' '));
            if (*name && *value && strlen(name) <= 60 && strlen(value) <= LONGEST_NAME &&
                !g_ascii_isdigit(*name) && !json_object_get(details, name))
                json_object_set_new(details, name, json_text(value));
        }
    }
    return details;
}

static json_t *read_images(const HtmlDocument *document, const json_t *meta, const char *base)
{
    static const char *const SOURCES[] = {"data-zoom-image", "data-src", "src", NULL};
    json_t *images = json_copy(json_object_get(meta, "og:image"));
    for (guint i = 0; i < document->elements->len; i++) {
        Html node = document->elements->pdata[i];
        const char *url = html_is(node, GUMBO_TAG_IMG) ? html_first_attribute(node, SOURCES) : NULL;
        const char *width = html_attribute(node, "width");
        if (!url || g_str_has_prefix(url, "data:") || strstr(url, ".svg") || html_in_frame(node) ||
            (width && strlen(width) <= 2))
            continue;
        g_autofree char *whole = g_uri_resolve_relative(base, url, G_URI_FLAGS_ENCODED, NULL);
        page_add_once(images, whole ? whole : url);
    }
    return images;
}

static char *read_text(const HtmlDocument *document, Html heading)
{
    size_t start = 0;
    g_autoptr(GString) text = html_visible_text(document->root, heading, &start);
    return g_strdup_printf("%s%.*s", text->str + start, (int)start, text->str);
}

/* The declared price where the page shows one of those declared; else the first that it shows. */
static void add_shown_prices(Page *page)
{
    double amount;
    const ShownPrice *agreeing = NULL;
    EACH_JSON (record, page->records)
        if (!agreeing && page_amount(json_object_get(record, "price"), &amount))
            agreeing = page_find_price(page, amount, json_get_text(record, "currency", NULL));
    EACH_JSON (record, page->records) {
        const ShownPrice *shown = agreeing ? agreeing : page_first_price(page);
        if (agreeing && page_amount(json_object_get(record, "price"), &amount))
            shown = page_find_price(page, amount, json_get_text(record, "currency", NULL));
        if (!shown)
            continue;
        const char *declared = json_get_text(record, "currency", NULL);
        const char *code = declared && currency_can_mean(shown->currency, declared)
                               ? declared
                               : currency_code(shown->currency);
        json_object_set_new(record, "shown_price", json_from_value(value_number(shown->amount)));
        json_object_set_new(record, "shown_currency", json_text(code ? code : shown->currency));
    }
}

static void read_document(Page *page, const HtmlDocument *document)
{
    g_autoptr(json_t) meta = read_meta(document);
    page->title = g_strdup(json_get_text(meta, "title", ""));
    page->records = page_declared_records(document, &page->unread_scripts);
    if (!json_array_size(page->records))
        json_array_append_new(page->records, json_object());
    json_t *first = json_array_get(page->records, 0);
    complete_from_meta(first, meta, json_array_size(page->records) == 1);

    Html heading = find_heading(document, json_get_text(first, "name", ""), page->title);
    g_autofree char *heading_text = html_line(heading, LONGEST_NAME);
    g_autoptr(json_t) details = read_details(document);
    EACH_JSON (record, page->records) {
        if (*heading_text)
            json_object_set_new(record, "heading", json_text(heading_text));
        EACH_MEMBER (name, value, details) {
            g_autofree char *field = g_strconcat("details.", name, NULL);
            json_object_set(record, field, value);
        }
    }
    page->text = read_text(document, heading);
    page_find_prices(page);
    add_shown_prices(page);
    page->images = read_images(
        document, meta, json_get_text(meta, "canonical", json_get_text(meta, "og:url", NULL)));
    page->options = page_option_lists(document, heading);
    page_find_embedded(page, document);
    page_price_options(page);
    json_t *highest = json_object_get(first, "highPrice");
    page->prices_vary |= highest && !json_equal(highest, json_object_get(first, "lowPrice"));
}

Page *page_parse(GBytes *file, const char *given_encoding, GError **error)
{
    if (g_bytes_get_size(file) > MAX_PAGE_BYTES)
        return fail_null(error, FAIL_LIMIT, "it is larger than %zu MiB, the limit for a page",
                         MAX_PAGE_BYTES >> 20);
    char encoding[ENCODING_NAME_SIZE];
    g_strlcpy(encoding, given_encoding, sizeof encoding);
    encoding_take_declared(file, "charset=", encoding);
    bool bom;
    g_autoptr(GBytes) text = encoding_decode(file, encoding, &bom, error);
    g_auto(HtmlDocument) document = {0};
    if (!text ||
        !html_parse(&document, g_bytes_get_data(text, NULL), g_bytes_get_size(text), error))
        return NULL;
    Page *page = g_rc_box_new0(Page);
    read_document(page, &document);
    if (json_array_size(page->records) <= MAX_PAGE_VARIANTS)
        return page;
    page_unref(page);
    return fail_null(error, FAIL_LIMIT, "it declares more than the limit of %d variants",
                     MAX_PAGE_VARIANTS);
}
