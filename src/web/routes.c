#include "web/routes.h"

/* One line for each file that answers requests. The page's files match any path, so are last. */
// clang-format off
#define ROUTE_LISTS(X) \
    X(chat_routes) \
    X(fill_file_routes) \
    X(fill_answer_routes) \
    X(fill_result_routes) \
    X(settings_routes) \
    X(instance_routes) \
    X(password_routes) \
    X(task_routes) \
    X(page_routes) \
    /* End of the lists. */
// clang-format on

#define DECLARE(list) extern const WebRoute list[];
ROUTE_LISTS(DECLARE)

static char **match(const char *pattern, char **given)
{
    g_auto(GStrv) wanted = g_strsplit(pattern, "/", -1);
    if (g_strv_length(wanted) != g_strv_length(given))
        return NULL;
    g_autoptr(GStrvBuilder) parts = g_strv_builder_new();
    for (size_t i = 0; wanted[i]; i++) {
        if (g_str_equal(wanted[i], "*"))
            g_strv_builder_add(parts, given[i]);
        else if (!g_str_equal(wanted[i], given[i]))
            return NULL;
    }
    return g_strv_builder_end(parts);
}

const WebRoute *web_route_find(const char *method, const char *path, char ***parts)
{
#define ENTRY(list) list,
    static const WebRoute *const lists[] = {ROUTE_LISTS(ENTRY)};
    g_auto(GStrv) given = g_strsplit(path, "/", -1);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (const WebRoute *route = lists[i]; route->method; route++)
            if (g_str_equal(route->method, method) && (*parts = match(route->path, given)))
                return route;
    return NULL;
}
