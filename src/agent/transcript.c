#include "agent/transcript.h"

#include "base/file.h"
#include "base/json.h"

#include <stdio.h>

static void append_stripped(GString *out, json_t *event)
{
    static const char *const names[] = {"event", "job", "provider", "model", "url", "tool", NULL};
    g_autoptr(json_t) kept = json_object();
    EACH_MEMBER (key, value, event) {
        bool is_measure = json_is_number(value) || json_is_boolean(value);
        if (is_measure || g_strv_contains(names, key))
            json_object_set(kept, key, value);
    }
    g_autofree char *line = json_compact(kept);
    g_string_append_printf(out, "%s\n", line);
}

void transcript_strip(const char *path)
{
    g_autofree char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    GString *out = g_string_new(NULL);
    for (char **line = lines; *line; line++) {
        g_autoptr(json_t) event = json_parse(*line, strlen(*line), NULL);
        if (event)
            append_stripped(out, event);
    }
    g_autoptr(GBytes) stripped = g_string_free_to_bytes(out);
    if (!file_write(path, stripped, NULL))
        remove(path);
}
