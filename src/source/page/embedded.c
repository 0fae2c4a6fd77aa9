/* The JSON that a page carries for its own scripts. */
#include "source/json_text.h"
#include "source/page/parts.h"

enum { SHORTEST_JSON = 40, LONGEST_NAME = 40, MOST_ARRAYS = 5000 };

static bool opens_json(const char *text)
{
    if (*text != '{' && *text != '[')
        return false;
    const char *next = text + 1 + strspn(text + 1, " \t\r\n");
    if (*text == '[' && *next == '{')
        return opens_json(next);
    return *text == '{' && *next == '"';
}

/* The variable, key or function that the value is given to. */
static char *name_before(const char *script, const char *value)
{
    const char *end = value;
    while (end > script && strchr(" \t\r\n=:(,\"']", end[-1]))
        end--;
    const char *start = end;
    while (start > script && end - start < LONGEST_NAME &&
           (g_ascii_isalnum(start[-1]) || start[-1] == '_'))
        start--;
    return start < end ? g_strndup(start, (size_t)(end - start)) : g_strdup("script");
}

static void read_script(json_t *embedded, Html node)
{
    const char *script = html_raw_text(node), *end = script + strlen(script);
    const char *id = html_attribute(node, "id");
    /* Each failed attempt is repeated within, so their sum is bounded. */
    ptrdiff_t budget = 8 * (end - script);
    for (const char *at = script; budget > 0 && (at = strpbrk(at, "{["));) {
        json_error_t problem = {0};
        json_t *json =
            opens_json(at) ? json_read_value(at, (size_t)(end - at), 0, false, &problem) : NULL;
        budget -= problem.position;
        if (json && problem.position >= SHORTEST_JSON) {
            g_autofree char *name = name_before(script, at);
            page_add_named(embedded, id && g_str_equal(name, "script") ? id : name,
                           json_incref(json));
        }
        at += json ? problem.position : 1;
        json_decref(json);
    }
}

static void read_attributes(json_t *embedded, Html node)
{
    const GumboVector *attributes = &node->v.element.attributes;
    for (unsigned i = 0; i < attributes->length; i++) {
        const GumboAttribute *attribute = attributes->data[i];
        json_t *json = opens_json(attribute->value) && strlen(attribute->value) >= SHORTEST_JSON
                           ? json_read_value(attribute->value, strlen(attribute->value), 0, false,
                                             &(json_error_t){0})
                           : NULL;
        size_t prefix = g_str_has_prefix(attribute->name, "data-") ? strlen("data-") : 0;
        if (json)
            page_add_named(embedded, attribute->name + prefix, json);
    }
}

static void find_arrays(json_t *arrays, json_t *node, GString *path)
{
    if (json_object_size(arrays) >= MOST_ARRAYS)
        return;
    if (json_is_object(json_array_get(node, 0)))
        json_object_set(arrays, path->str, node);
    size_t length = path->len;
    EACH_MEMBER (key, member, node) {
        g_string_append_printf(path, length ? ".%s" : "%s", key);
        find_arrays(arrays, member, path);
        g_string_truncate(path, length);
    }
    EACH_JSON_AT (i, member, node) {
        g_string_append_printf(path, ".%zu", i + 1);
        find_arrays(arrays, member, path);
        g_string_truncate(path, length);
    }
}

void page_find_embedded(Page *page, const HtmlDocument *document)
{
    page->embedded = json_object();
    page->arrays = json_object();
    for (guint i = 0; i < document->elements->len; i++) {
        Html node = document->elements->pdata[i];
        const char *type = html_attribute(node, "type");
        if (html_is(node, GUMBO_TAG_SCRIPT) && !(type && strcasestr(type, "ld+json")))
            read_script(page->embedded, node);
        read_attributes(page->embedded, node);
    }
    g_autoptr(GString) path = g_string_new(NULL);
    find_arrays(page->arrays, page->embedded, path);
}
