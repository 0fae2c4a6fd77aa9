#include "web/call.h"

#include "base/file.h"

#include <unistd.h>

bool web_answer_json(WebCall *call, json_t *json)
{
    call->json = json;
    return json != NULL;
}

bool web_answer_png(WebCall *call, GBytes *content)
{
    call->content = content;
    call->content_type = "image/png";
    return content != NULL;
}

bool web_answer_download(WebCall *call, const char *path, GError **error)
{
    call->content = file_read(path, error);
    call->content_type = "application/octet-stream";
    call->download_name = g_path_get_basename(path);
    return call->content != NULL;
}

int web_query_int(const WebCall *call, const char *name, int fallback)
{
    const char *text = json_get_text(call->query, name, "");
    gint64 number;
    return g_ascii_string_to_signed(text, 10, G_MININT, G_MAXINT, &number, NULL) ? (int)number
                                                                                 : fallback;
}

bool web_fail_missing(GError **error, const char *what)
{
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT, "there is no such %s", what);
    return false;
}

void web_call_clear(WebCall *call)
{
    if (call->upload)
        unlink(call->upload);
    g_free(call->upload);
    g_strfreev(call->parts);
    json_decref(call->query);
    json_decref(call->body);
    json_decref(call->json);
    g_clear_pointer(&call->content, g_bytes_unref);
    g_free(call->download_name);
}
