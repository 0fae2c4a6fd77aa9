#include "web/guard.h"

#include "web/folder.h"
#include "web/instance.h"

#define DEFAULT_HTTP_PORT 80

WebGuard web_guard_new(int port)
{
    return (WebGuard){.port = port,
                      .token = web_random_name(),
                      .cookie_name = g_strdup_printf("xlmason-%d", port),
                      .cookie = web_random_name()};
}

void web_guard_clear(WebGuard *guard)
{
    g_free(guard->token);
    g_free(guard->cookie_name);
    g_free(guard->cookie);
}

/* Takes as long wherever the two differ. */
static bool is_secret(const char *given, const char *secret)
{
    if (!given || strlen(given) != strlen(secret))
        return false;
    int difference = 0;
    for (size_t i = 0; secret[i]; i++)
        difference |= given[i] ^ secret[i];
    return difference == 0;
}

/* A site can point its own name at 127.0.0.1, but the browser then sends that name. */
static bool is_own_host(const WebGuard *guard, const char *host)
{
    g_autofree char *port =
        guard->port == DEFAULT_HTTP_PORT ? g_strdup("") : g_strdup_printf(":%d", guard->port);
    g_autofree char *by_number = g_strconcat("127.0.0.1", port, NULL);
    g_autofree char *by_name = g_strconcat("localhost", port, NULL);
    return host && (g_str_equal(host, by_number) || g_str_equal(host, by_name));
}

/* A page on another port is the same site to a browser, and is sent our cookie. */
static bool is_from_own_page(const WebVisitor *visitor)
{
    static const char *const own_sites[] = {"same-origin", "none", NULL};
    if (visitor->fetch_site && !g_strv_contains(own_sites, visitor->fetch_site))
        return false;
    /* Browsers name the origin of every request but a GET. */
    return visitor->origin || g_str_equal(visitor->method, "GET");
}

WebVerdict web_guard_judge(const WebGuard *guard, const WebVisitor *visitor)
{
    if (!is_own_host(guard, visitor->host))
        return WEB_REFUSE;
    g_autofree char *own_origin = g_strconcat("http://", visitor->host, NULL);
    if (visitor->origin && !g_str_equal(visitor->origin, own_origin))
        return WEB_REFUSE;
    bool is_known = is_secret(visitor->cookie, guard->cookie) && is_from_own_page(visitor);
    if (!visitor->token || !g_str_equal(visitor->method, "GET"))
        return is_known ? WEB_ADMIT : WEB_REFUSE;
    bool is_invited = is_secret(visitor->token, guard->token) || web_ticket_redeem(visitor->token);
    return is_invited || is_known ? WEB_GIVE_COOKIE : WEB_REFUSE;
}
