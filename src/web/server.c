/*
 * libmicrohttpd calls take_request several times for one request: first with its headers, then
 * with each piece of its body, then with none. An answer can be given the first or the last time.
 */
#include "web/server.h"

#include "base/file.h"
#include "base/library.h"
#include "base/limits.h"
#include "base/watch.h"
#include "web/folder.h"
#include "web/guard.h"
#include "web/password.h"
#include "web/routes.h"
#include "web/task.h"

#include <arpa/inet.h>
#include <errno.h>
#include <microhttpd.h>
#include <unistd.h>

#define MOST_CONNECTIONS 128
#define IDLE_CONNECTION_SECONDS 120
/* Cookies of other local programs come too, and headers must fit in this with room to spare. */
#define CONNECTION_BYTES ((size_t)256 << 10)
#define MOST_JSON_BYTES ((size_t)16 << 20)

// clang-format off
#define MHD_FUNCTIONS(X) \
    X(MHD_start_daemon) X(MHD_stop_daemon) X(MHD_lookup_connection_value) \
    X(MHD_get_connection_values) X(MHD_create_response_from_buffer_with_free_callback) \
    X(MHD_add_response_header) X(MHD_queue_response) X(MHD_destroy_response)
// clang-format on
static struct {
    MHD_FUNCTIONS(LIBRARY_POINTER)
} mhd;

typedef struct MHD_Connection Connection;
typedef struct MHD_Response Response;

struct WebServer {
    struct MHD_Daemon *daemon;
    WebGuard guard;
};

/* A request that was admitted, while its body arrives. */
typedef struct {
    const WebRoute *route;
    WebCall call;
    GString *json;
    int file; /* The upload's descriptor, or -1. */
    size_t bytes;
    GError *error;
    char *locked_file; /* One that no known password opens. The page asks, and calls again. */
} Arrival;

static Response *response_new(GBytes *content, const char *type)
{
    static const char *const headers[][2] = {
        {"Content-Security-Policy",
         "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
         "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
         "require-trusted-types-for 'script'; trusted-types 'none'"},
        {"Cross-Origin-Opener-Policy", "same-origin"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"X-Content-Type-Options", "nosniff"},
        {"X-Frame-Options", "DENY"},
        {"Referrer-Policy", "same-origin"},
        {"Cache-Control", "no-store"},
    };
    size_t size;
    void *bytes = g_bytes_unref_to_data(content, &size);
    Response *response =
        mhd.MHD_create_response_from_buffer_with_free_callback(size, bytes, g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
        mhd.MHD_add_response_header(response, headers[i][0], headers[i][1]);
    mhd.MHD_add_response_header(response, "Content-Type", type);
    return response;
}

static Response *text_response(const char *text, const char *type)
{
    return response_new(g_bytes_new(text, strlen(text)), type);
}

static Response *json_response(const json_t *json)
{
    char *text = json ? json_compact(json) : g_strdup("{}");
    return response_new(g_bytes_new_take(text, strlen(text)), "application/json");
}

static enum MHD_Result respond(Connection *connection, unsigned status, Response *response)
{
    enum MHD_Result result = mhd.MHD_queue_response(connection, status, response);
    mhd.MHD_destroy_response(response);
    return result;
}

static unsigned status_of(const GError *error)
{
    static const unsigned statuses[] = {
        [FAIL_USAGE] = 400, [FAIL_INPUT] = 422, [FAIL_LIMIT] = 413,     [FAIL_REFUSED] = 409,
        [FAIL_WRITE] = 500, [FAIL_MODEL] = 502, [FAIL_CANCELLED] = 409,
    };
    if (error->domain == ERROR_DOMAIN)
        return statuses[error->code];
    return g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_NOENT) ? 404 : 500;
}

static enum MHD_Result respond_with_error(Connection *connection, const Arrival *arrival)
{
    const GError *error = arrival->error;
    g_autoptr(json_t) json =
        json_pack("{so}", "error", json_take_text(web_without_folders(error->message)));
    if (arrival->locked_file)
        json_object_set_new(json, "password_for", json_text(arrival->locked_file));
    return respond(connection, status_of(error), json_response(json));
}

static enum MHD_Result refuse(Connection *connection)
{
    const char *text = "This address does not open the page. Start xlmason again, from the menu or "
                       "with `xlmason web`: your work is kept.\n";
    return respond(connection, MHD_HTTP_FORBIDDEN, text_response(text, "text/plain"));
}

/* The redirect takes the token out of the address bar. */
static enum MHD_Result give_cookie(Connection *connection, const WebGuard *guard)
{
    Response *response = text_response("", "text/plain");
    g_autofree char *cookie = g_strdup_printf("%s=%s; Path=/; HttpOnly; SameSite=Strict",
                                              guard->cookie_name, guard->cookie);
    mhd.MHD_add_response_header(response, "Set-Cookie", cookie);
    mhd.MHD_add_response_header(response, "Location", "/");
    return respond(connection, MHD_HTTP_SEE_OTHER, response);
}

static enum MHD_Result respond_with_answer(Connection *connection, WebCall *call)
{
    if (!call->content)
        return respond(connection, MHD_HTTP_OK, json_response(call->json));
    Response *response = response_new(g_steal_pointer(&call->content), call->content_type);
    if (call->download_name) {
        g_autofree char *name = g_uri_escape_string(call->download_name, NULL, false);
        g_autofree char *header = g_strconcat("attachment; filename*=UTF-8''", name, NULL);
        mhd.MHD_add_response_header(response, "Content-Disposition", header);
    }
    return respond(connection, MHD_HTTP_OK, response);
}

static const char *header_of(Connection *connection, const char *name)
{
    return mhd.MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static WebVerdict judge(const WebGuard *guard, Connection *connection, const char *method)
{
    WebVisitor visitor = {
        .method = method,
        .host = header_of(connection, "Host"),
        .origin = header_of(connection, "Origin"),
        .fetch_site = header_of(connection, "Sec-Fetch-Site"),
        .cookie = mhd.MHD_lookup_connection_value(connection, MHD_COOKIE_KIND, guard->cookie_name),
        .token = mhd.MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "token"),
    };
    return web_guard_judge(guard, &visitor);
}

static enum MHD_Result add_to_query(void *query, G_GNUC_UNUSED enum MHD_ValueKind kind,
                                    const char *name, const char *value)
{
    json_object_set_new(query, name, json_text(value ? value : ""));
    return MHD_YES;
}

static bool check_size(const Arrival *arrival, uint64_t bytes, GError **error)
{
    if (arrival->route->takes_file)
        return bytes <= MAX_FILE_BYTES ||
               fail(error, FAIL_LIMIT, "the file is past the limit of %zu GiB; split it",
                    MAX_FILE_BYTES >> 30);
    return bytes <= MOST_JSON_BYTES ||
           fail(error, FAIL_LIMIT, "the text is past the limit of %zu MiB; add it as a file",
                MOST_JSON_BYTES >> 20);
}

static bool begin(Arrival *arrival, Connection *connection, const char *method, const char *path,
                  GError **error)
{
    WebCall *call = &arrival->call;
    arrival->route = web_route_find(method, path, &call->parts);
    if (!arrival->route)
        return web_fail_missing(error, "page");
    call->query = json_object();
    mhd.MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add_to_query, call->query);
    const char *length = header_of(connection, "Content-Length");
    if (length && !check_size(arrival, g_ascii_strtoull(length, NULL, 10), error))
        return false;
    if (!arrival->route->takes_file)
        return true;
    arrival->file = web_upload_begin(&call->upload, error);
    return arrival->file >= 0;
}

static bool take_piece(Arrival *arrival, const char *bytes, size_t length, GError **error)
{
    arrival->bytes += length;
    if (!check_size(arrival, arrival->bytes, error))
        return false;
    if (!arrival->route->takes_file) {
        g_string_append_len(arrival->json, bytes, (gssize)length);
        return true;
    }
    g_autoptr(GBytes) piece = g_bytes_new_static(bytes, length);
    return file_write_descriptor(arrival->file, piece) ||
           file_fail_to_write(arrival->call.upload, error);
}

static char *password_for(void *data, const char *file, int attempt)
{
    Arrival *arrival = data;
    char *password = web_password_known(attempt);
    if (!password && !arrival->locked_file)
        arrival->locked_file = g_path_get_basename(file);
    return password;
}

static bool answer(Arrival *arrival, GError **error)
{
    WebCall *call = &arrival->call;
    const GString *text = arrival->json;
    call->body = text->len ? json_parse(text->str, text->len, error) : json_object();
    if (!call->body)
        return false;
    if (!json_is_object(call->body))
        return fail(error, FAIL_USAGE, "the request must be a JSON object");
    Watch watch = {.password = password_for, .data = arrival};
    Watch *outer = watch_enter(&watch);
    /* The password is asked for as a file is added, and not in the middle of the work. */
    const char *name = json_get_text(call->query, "name", "");
    bool answered =
        web_file_unlocks(call->upload, name, error) && arrival->route->answer(call, error);
    watch_enter(outer);
    g_assert(answered == !*error);
    return answered;
}

static enum MHD_Result take_request(void *data, Connection *connection, const char *path,
                                    const char *method, G_GNUC_UNUSED const char *version,
                                    const char *bytes, size_t *length, void **state)
{
    const WebServer *server = data;
    Arrival *arrival = *state;
    if (!arrival) {
        WebVerdict verdict = judge(&server->guard, connection, method);
        if (verdict != WEB_ADMIT)
            return verdict == WEB_REFUSE ? refuse(connection)
                                         : give_cookie(connection, &server->guard);
        *state = arrival = g_new(Arrival, 1);
        *arrival = (Arrival){.json = g_string_new(NULL), .file = -1};
        return begin(arrival, connection, method, path, &arrival->error)
                   ? MHD_YES
                   : respond_with_error(connection, arrival);
    }
    if (*length) {
        if (!arrival->error)
            take_piece(arrival, bytes, *length, &arrival->error);
        *length = 0;
        return MHD_YES;
    }
    return !arrival->error && answer(arrival, &arrival->error)
               ? respond_with_answer(connection, &arrival->call)
               : respond_with_error(connection, arrival);
}

static void end_request(G_GNUC_UNUSED void *data, G_GNUC_UNUSED Connection *connection,
                        void **state, G_GNUC_UNUSED enum MHD_RequestTerminationCode cause)
{
    g_autofree Arrival *arrival = g_steal_pointer(state);
    if (!arrival)
        return;
    if (arrival->file >= 0)
        close(arrival->file);
    web_call_clear(&arrival->call);
    g_string_free(arrival->json, true);
    g_clear_error(&arrival->error);
    g_free(arrival->locked_file);
}

/* Returns the socket, or -1. A port of 0 becomes the one that was taken. */
static int listen_on_loopback(int *port, GError **error)
{
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)*port),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (listener >= 0 && !setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) &&
        !bind(listener, (struct sockaddr *)&address, size) && !listen(listener, SOMAXCONN) &&
        !getsockname(listener, (struct sockaddr *)&address, &size)) {
        *port = ntohs(address.sin_port);
        return listener;
    }
    fail(error, FAIL_USAGE, "cannot listen on port %d: %s; choose another, or name none", *port,
         g_strerror(errno));
    if (listener >= 0)
        close(listener);
    return -1;
}

WebServer *web_server_start(int port, GError **error)
{
    static const char *const names[] = {MHD_FUNCTIONS(LIBRARY_NAME) NULL};
    if (port > UINT16_MAX)
        return fail_null(error, FAIL_USAGE, "%d is no port; the highest is %d", port, UINT16_MAX);
    if (!library_load("microhttpd", 12, names, &mhd, error))
        return NULL;
    int listener = listen_on_loopback(&port, error);
    if (listener < 0)
        return NULL;
    g_autoptr(WebServer) server = g_new0(WebServer, 1);
    server->guard = web_guard_new(port);
    // clang-format off
    server->daemon = mhd.MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL,
        take_request, server,
        MHD_OPTION_LISTEN_SOCKET, listener,
        MHD_OPTION_NOTIFY_COMPLETED, end_request, NULL,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)MOST_CONNECTIONS,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_CONNECTION_SECONDS,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_BYTES,
        MHD_OPTION_END);
    // clang-format on
    if (!server->daemon)
        return fail_null(error, FAIL_INPUT, "cannot start the server: %s", g_strerror(errno));
    return g_steal_pointer(&server);
}

char *web_server_address(const WebServer *server)
{
    return g_strdup_printf("http://127.0.0.1:%d/?token=%s", server->guard.port,
                           server->guard.token);
}

void web_server_stop(WebServer *server)
{
    web_tasks_stop();
    if (server->daemon)
        mhd.MHD_stop_daemon(server->daemon);
    web_guard_clear(&server->guard);
    g_free(server);
}
