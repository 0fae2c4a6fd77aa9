#include "host/http.h"

#include "base/cancel.h"
#include "base/library.h"

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <netdb.h>
#include <netinet/in.h>

#define CONNECT_SECONDS 20L

// clang-format off
#define CURL_FUNCTIONS(X) \
    X(curl_easy_init) X(curl_easy_setopt) X(curl_easy_perform) X(curl_easy_getinfo) \
    X(curl_easy_cleanup) X(curl_easy_strerror) X(curl_slist_append) X(curl_slist_free_all)
// clang-format on
static struct {
    CURL_FUNCTIONS(LIBRARY_POINTER)
} curl;
static const char *const curl_names[] = {CURL_FUNCTIONS(LIBRARY_NAME) NULL};

#define SET(option, value) curl.curl_easy_setopt(transfer->handle, CURLOPT_##option, value)

typedef struct {
    const HttpRequest *request;
    HttpResponse *response;
    CURL *handle;
    size_t received;
    bool public_only;    /* For this hop. */
    bool reached_public; /* So that every later hop is public_only. */
    bool proxied;
    bool forbidden;
    GError *error; /* From a callback. */
    char detail[CURL_ERROR_SIZE];
} HttpTransfer;

typedef struct {
    uint8_t bytes[16];
    int bits;
} Prefix;

static bool has_prefix(const uint8_t *address, const Prefix *prefixes, size_t count)
{
    for (const Prefix *prefix = prefixes; prefix < prefixes + count; prefix++) {
        int whole = prefix->bits / 8, rest = prefix->bits % 8;
        if (!memcmp(address, prefix->bytes, whole) &&
            (!rest || !((address[whole] ^ prefix->bytes[whole]) >> (8 - rest))))
            return true;
    }
    return false;
}

/* The ranges that IANA's special-purpose registries mark as not globally reachable. */
static bool is_public_v4(const uint8_t *address)
{
    static const Prefix special[] = {
        {{0}, 8},         {{10}, 8},       {{100, 64}, 10},      {{127}, 8},
        {{169, 254}, 16}, {{172, 16}, 12}, {{192, 0, 0}, 24},    {{192, 0, 2}, 24},
        {{192, 168}, 16}, {{198, 18}, 15}, {{198, 51, 100}, 24}, {{203, 0, 113}, 24},
        {{224}, 3},
    };
    return !has_prefix(address, special, G_N_ELEMENTS(special));
}

static bool is_public_v6(const uint8_t *address)
{
    static const Prefix ending_in_v4[] = {{{[10] = 0xff, 0xff}, 96}, {{0, 0x64, 0xff, 0x9b}, 96}};
    static const Prefix six_to_four = {{0x20, 0x02}, 16}, global = {{0x20}, 3};
    static const Prefix special[] = {{{0x20, 0x01}, 23}, {{0x20, 0x01, 0x0d, 0xb8}, 32}};
    if (has_prefix(address, ending_in_v4, G_N_ELEMENTS(ending_in_v4)))
        return is_public_v4(address + 12);
    if (has_prefix(address, &six_to_four, 1))
        return is_public_v4(address + 2);
    return has_prefix(address, &global, 1) && !has_prefix(address, special, G_N_ELEMENTS(special));
}

bool http_address_is_public(const struct sockaddr *address)
{
    if (address->sa_family == AF_INET)
        return is_public_v4((const uint8_t *)&((const struct sockaddr_in *)address)->sin_addr);
    return address->sa_family == AF_INET6 &&
           is_public_v6(((const struct sockaddr_in6 *)address)->sin6_addr.s6_addr);
}

bool http_is_url(const char *text)
{
    return !g_ascii_strncasecmp(text, "http://", 7) || !g_ascii_strncasecmp(text, "https://", 8);
}

static bool admit_address(HttpTransfer *transfer, const struct sockaddr *address)
{
    bool is_public = http_address_is_public(address);
    transfer->reached_public |= is_public;
    transfer->forbidden |= !is_public && transfer->public_only;
    return is_public || !transfer->public_only;
}

static curl_socket_t open_socket(void *data, G_GNUC_UNUSED curlsocktype purpose,
                                 struct curl_sockaddr *address)
{
    HttpTransfer *transfer = data;
    if (!transfer->proxied && !admit_address(transfer, &address->addr))
        return CURL_SOCKET_BAD;
    return socket(address->family, address->socktype, address->protocol);
}

/* Behind a proxy the socket's address is the proxy's, so what the name resolves to is judged. */
static void admit_host(HttpTransfer *transfer, const char *host)
{
    struct addrinfo *found = NULL;
    if (getaddrinfo(host, NULL, NULL, &found)) {
        transfer->reached_public = true;
        return;
    }
    for (const struct addrinfo *each = found; each; each = each->ai_next)
        admit_address(transfer, each->ai_addr);
    freeaddrinfo(found);
}

static bool uses_proxy(const char *url, const char *host)
{
    if (g_str_equal(host, "localhost") || g_str_equal(host, "::1") ||
        (g_hostname_is_ip_address(host) && g_str_has_prefix(host, "127.")))
        return false;
    bool secure = !g_ascii_strncasecmp(url, "https", 5);
    const char *names[] = {"all_proxy", "ALL_PROXY", secure ? "https_proxy" : "http_proxy",
                           secure ? "HTTPS_PROXY" : "http_proxy"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_getenv(names[i]) && *g_getenv(names[i]))
            return true;
    return false;
}

static size_t take_header(char *line, size_t size, size_t count, void *data)
{
    HttpTransfer *transfer = data;
    size_t length = size * count;
    const char *colon = memchr(line, ':', length);
    if (colon)
        g_hash_table_insert(transfer->response->headers, g_ascii_strdown(line, colon - line),
                            g_strstrip(g_strndup(colon + 1, line + length - colon - 1)));
    return length;
}

static int status_of(const HttpTransfer *transfer)
{
    long status = 0;
    curl.curl_easy_getinfo(transfer->handle, CURLINFO_RESPONSE_CODE, &status);
    return (int)status;
}

static size_t take_body(char *bytes, size_t size, size_t count, void *data)
{
    HttpTransfer *transfer = data;
    const HttpRequest *request = transfer->request;
    size_t length = size * count;
    transfer->received += length;
    if (request->most_bytes && transfer->received > request->most_bytes) {
        g_autofree char *limit = g_format_size_full(request->most_bytes, G_FORMAT_SIZE_IEC_UNITS);
        fail(&transfer->error, FAIL_LIMIT, "the response is past the limit of %s", limit);
        return 0;
    }
    transfer->response->status = status_of(transfer);
    if (request->receive && transfer->response->status / 100 == 2)
        return request->receive(request->data, bytes, length, &transfer->error) ? length : 0;
    g_string_append_len(transfer->response->body, bytes, length);
    return length;
}

static int stop_if_cancelled(G_GNUC_UNUSED void *data, G_GNUC_UNUSED curl_off_t to_get,
                             G_GNUC_UNUSED curl_off_t got, G_GNUC_UNUSED curl_off_t to_send,
                             G_GNUC_UNUSED curl_off_t sent)
{
    return cancel_requested();
}

static const char *setting(const char *name)
{
    const char *value = g_getenv(name);
    return value && *value ? value : NULL;
}

/* The curl command reads these, but its library does not. */
static void choose_certificates(HttpTransfer *transfer)
{
    const char *bundle = setting("CURL_CA_BUNDLE"), *folder = setting("SSL_CERT_DIR");
    const char *file = bundle ? bundle : setting("SSL_CERT_FILE");
    if (file) {
        SET(CAINFO, file);
        SET(PROXY_CAINFO, file);
    }
    if (folder && !bundle) {
        SET(CAPATH, folder);
        SET(PROXY_CAPATH, folder);
    }
}

static void set_options(HttpTransfer *transfer)
{
    choose_certificates(transfer);
    SET(NOSIGNAL, 1L);
    SET(USERAGENT, "Mozilla/5.0 (compatible; xlmason/" XLMASON_VERSION ")");
    g_autofree char *range =
        g_strdup_printf("%" G_GINT64_FORMAT "-", transfer->request->first_byte);
    if (transfer->request->first_byte)
        SET(RANGE, range);
    else
        SET(ACCEPT_ENCODING, "");
    SET(COOKIEFILE, "");
    SET(FORBID_REUSE, 1L); /* A reused connection would skip open_socket. */
    SET(TCP_KEEPALIVE, 1L);
    SET(CONNECTTIMEOUT, CONNECT_SECONDS);
    SET(LOW_SPEED_LIMIT, 1L);
    SET(LOW_SPEED_TIME, (long)transfer->request->silent_seconds);
    SET(ERRORBUFFER, transfer->detail);
    SET(OPENSOCKETFUNCTION, open_socket);
    SET(OPENSOCKETDATA, transfer);
    SET(HEADERFUNCTION, take_header);
    SET(HEADERDATA, transfer);
    SET(WRITEFUNCTION, take_body);
    SET(WRITEDATA, transfer);
    SET(XFERINFOFUNCTION, stop_if_cancelled);
    SET(NOPROGRESS, 0L);
}

static bool explain(HttpTransfer *transfer, CURLcode code, const char *host, GError **error)
{
    if (!keep_going(error))
        return false;
    if (transfer->error) {
        g_propagate_error(error, g_steal_pointer(&transfer->error));
        return false;
    }
    if (transfer->forbidden)
        return fail(error, FAIL_REFUSED,
                    "%s is a private address, which is fetched only when you name it yourself",
                    host);
    const char *detail = *transfer->detail ? transfer->detail : curl.curl_easy_strerror(code);
    if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE)
        return fail(error, FAIL_REFUSED,
                    "%s: %s (SSL_CERT_FILE or CURL_CA_BUNDLE names the certificates to trust)",
                    host, detail);
    return fail(error, FAIL_INPUT, "%s: %s", host, detail);
}

static bool send_hop(HttpTransfer *transfer, GError **error)
{
    HttpResponse *response = transfer->response;
    g_autofree char *host = NULL;
    if (!http_is_url(response->url) ||
        !g_uri_split_network(response->url, G_URI_FLAGS_PARSE_RELAXED | G_URI_FLAGS_ENCODED, NULL,
                             &host, NULL, NULL))
        return fail(error, FAIL_USAGE, "'%s' is not an http:// or https:// address", response->url);
    transfer->public_only |= transfer->reached_public;
    transfer->proxied = uses_proxy(response->url, host);
    if (transfer->proxied)
        admit_host(transfer, host);
    if (transfer->forbidden)
        return explain(transfer, CURLE_COULDNT_CONNECT, host, error);
    g_hash_table_remove_all(response->headers);
    g_string_truncate(response->body, 0);
    SET(PROXY, transfer->proxied ? NULL : "");
    SET(URL, response->url);
    CURLcode code = curl.curl_easy_perform(transfer->handle);
    response->status = status_of(transfer);
    if (code != CURLE_OK)
        return explain(transfer, code, host, error);
    transfer->forbidden = false; /* Another of the host's addresses was admitted. */
    return true;
}

static bool follow_redirects(HttpTransfer *transfer, GError **error)
{
    const HttpRequest *request = transfer->request;
    int64_t deadline = g_get_monotonic_time() / 1000 + request->seconds * 1000L;
    for (int hop = 0; hop <= request->redirects; hop++) {
        if (request->seconds)
            SET(TIMEOUT_MS, (long)MAX(deadline - g_get_monotonic_time() / 1000, 1));
        if (!send_hop(transfer, error))
            return false;
        const char *next = NULL;
        curl.curl_easy_getinfo(transfer->handle, CURLINFO_REDIRECT_URL, &next);
        if (!next || !request->redirects)
            return true;
        g_free(transfer->response->url);
        transfer->response->url = g_strdup(next);
        SET(HTTPHEADER, NULL);
        SET(HTTPGET, 1L);
    }
    return fail(error, FAIL_LIMIT, "more than %d redirects", request->redirects);
}

bool http_send(const HttpRequest *request, HttpResponse *response, GError **error)
{
    response->url = g_strdup(request->url);
    response->headers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    response->body = g_string_new("");
    if (!library_load("curl", 4, curl_names, &curl, error))
        return false;
    HttpTransfer *transfer = &(HttpTransfer){request, response, curl.curl_easy_init(),
                                             .public_only = request->public_only};
    struct curl_slist *headers = NULL;
    for (const char *const *header = request->headers; header && *header; header++)
        headers = curl.curl_slist_append(headers, *header);
    if (request->json) {
        headers = curl.curl_slist_append(headers, "Content-Type: application/json");
        headers = curl.curl_slist_append(headers, "Expect:");
        SET(POSTFIELDS, request->json);
    }
    SET(HTTPHEADER, headers);
    set_options(transfer);
    bool done = follow_redirects(transfer, error);
    curl.curl_easy_cleanup(transfer->handle);
    curl.curl_slist_free_all(headers);
    g_clear_error(&transfer->error);
    return done;
}

const char *http_header(const HttpResponse *response, const char *name)
{
    return g_hash_table_lookup(response->headers, name);
}

void http_response_clear(HttpResponse *response)
{
    g_free(response->url);
    g_clear_pointer(&response->headers, g_hash_table_unref);
    if (response->body)
        g_string_free(response->body, true);
    *response = (HttpResponse){0};
}
