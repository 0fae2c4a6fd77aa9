#include "source/page/fetch.h"

#include "base/file.h"
#include "base/limits.h"
#include "host/http.h"

#include <string.h>

/* The server knows better than the URL what it sends. */
static const char *extension_for(const HttpResponse *response, const char *name)
{
    static const struct {
        const char *type, *extension;
    } TYPES[] = {{"html", ".html"}, {"ndjson", ".jsonl"},      {"json", ".json"},
                 {"csv", ".csv"},   {"tab-separated", ".tsv"}, {"spreadsheetml", ".xlsx"},
                 {"xml", ".xml"}};
    const char *type = http_header(response, "content-type");
    for (size_t i = 0; type && i < G_N_ELEMENTS(TYPES); i++)
        if (strcasestr(type, TYPES[i].type))
            return TYPES[i].extension;
    return *file_extension(name) ? file_extension(name) : ".txt";
}

static char *unused_name(Root *root, const char *url, const HttpResponse *response)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_PARSE_RELAXED | G_URI_FLAGS_ENCODED, NULL);
    g_autofree char *last = g_path_get_basename(uri ? g_uri_get_path(uri) : "");
    g_strcanon(last, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._", '-');
    const char *extension = extension_for(response, last);
    const char *stem = g_ascii_isalnum(*last) ? last : "page";
    int length = (int)MIN(strcspn(stem, "."), 60);
    char *name = g_strdup_printf("%.*s%.8s", length, stem, extension);
    for (int number = 2; root_exists(root, name); number++) {
        g_free(name);
        name = g_strdup_printf("%.*s-%d%.8s", length, stem, number, extension);
    }
    return name;
}

bool source_is_url(const char *source)
{
    return http_is_url(source);
}

static bool download(const char *url, bool from_user, HttpResponse *response, GError **error)
{
    HttpRequest request = {.url = url,
                           .most_bytes = MAX_DOWNLOAD_BYTES,
                           .seconds = MAX_DOWNLOAD_SECONDS,
                           .silent_seconds = MAX_DOWNLOAD_SECONDS / 4,
                           .redirects = MAX_DOWNLOAD_REDIRECTS,
                           .public_only = !from_user};
    return http_send(&request, response, error) &&
           (response->status / 100 == 2 ||
            fail(error, FAIL_INPUT,
                 "%s: the server answered %d; save the page from a browser, and give that file",
                 url, response->status));
}

GBytes *source_download(const char *url, GError **error)
{
    g_auto(HttpResponse) response = {0};
    return download(url, true, &response, error)
               ? g_string_free_to_bytes(g_steal_pointer(&response.body))
               : NULL;
}

char *source_fetch(Root *root, const char *url, bool from_user, GError **error)
{
    g_auto(HttpResponse) response = {0};
    if (!download(url, from_user, &response, error))
        return NULL;
    g_autofree char *name = unused_name(root, url, &response);
    g_autoptr(GBytes) body = g_string_free_to_bytes(g_steal_pointer(&response.body));
    return root_write(root, name, body, error) ? g_steal_pointer(&name) : NULL;
}
