#include "model/dotenv.h"

#include "base/file.h"

static char *parse_value(const char *text)
{
    const char *quoted = text + strspn(text, " \t");
    const char *end = *quoted == '"' || *quoted == '\'' ? strchr(quoted + 1, *quoted) : NULL;
    if (end)
        return g_strndup(quoted + 1, end - quoted - 1);
    for (end = text; *end && !(g_ascii_isspace(*end) && end[1] == '#');)
        end++;
    return g_strstrip(g_strndup(text, end - text));
}

static void parse_line(GHashTable *values, char *line)
{
    g_strstrip(line);
    if (g_str_has_prefix(line, "export "))
        line += strlen("export ");
    const char *equals = strchr(line, '=');
    if (equals && *line != '#')
        g_hash_table_insert(values, g_strstrip(g_strndup(line, equals - line)),
                            parse_value(equals + 1));
}

GHashTable *dotenv_read(const char *path, GError **error)
{
    g_autoptr(GHashTable) values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    /* Python's virtual environments are often folders of this name. */
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return g_steal_pointer(&values);
    g_autoptr(GBytes) file = file_read(path, error);
    if (!file)
        return NULL;
    size_t size;
    const char *data = g_bytes_get_data(file, &size);
    if (size && memchr(data, 0, size))
        return fail_null(error, FAIL_INPUT, "%s is not plain text; save it as UTF-8", path);
    g_autofree char *text = g_utf8_make_valid(size ? data : "", size);
    g_auto(GStrv) lines =
        g_strsplit_set(text + (g_str_has_prefix(text, "\uFEFF") ? 3 : 0), "\r\n", -1);
    for (char **line = lines; *line; line++)
        parse_line(values, *line);
    return g_steal_pointer(&values);
}
