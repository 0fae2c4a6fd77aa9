/* The page itself, from the files of page/ that are compiled in. */
#include "base/file.h"
#include "web/call.h"

static const char *type_of(const char *name)
{
    static const struct {
        const char *extension, *type;
    } types[] = {
        {".html", "text/html; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".svg", "image/svg+xml"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (file_has_extension(name, types[i].extension))
            return types[i].type;
    g_assert_not_reached();
}

static bool answer_file(WebCall *call, GError **error)
{
    g_autofree char *name = g_strjoinv("/", call->parts);
    g_autofree char *path = g_strconcat("page/", *name ? name : "index.html", NULL);
    const char *text = embedded_file(path);
    if (!text)
        return web_fail_missing(error, "page");
    call->content = g_bytes_new_static(text, strlen(text));
    call->content_type = type_of(path);
    return true;
}

const WebRoute page_routes[] = {{"GET", "/*", answer_file}, {"GET", "/*/*", answer_file}, {0}};
