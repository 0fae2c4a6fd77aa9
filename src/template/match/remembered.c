#include "template/match/remembered.h"

#include "base/file.h"
#include "base/text.h"

#include <errno.h>

enum {
    REMEMBERED_VERSION = 1,
    MOST_REMEMBERED = 5000, /* Every fill reads them all. The oldest go first. */
};

static void match_free(void *data)
{
    RememberedMatch *match = data;
    g_free(match->header);
    g_free(match->field);
    json_decref(match->entries);
    g_free(match);
}

static RememberedMatch *match_new(const char *header, const char *field)
{
    RememberedMatch *match = g_new(RememberedMatch, 1);
    *match = (RememberedMatch){
        .header = g_strdup(header), .field = g_strdup(field), .entries = json_object()};
    return match;
}

char *remembered_path(void)
{
    return g_build_filename(g_get_user_data_dir(), "xlmason", "matches.json", NULL);
}

Remembered *remembered_new(void)
{
    return g_ptr_array_new_with_free_func(match_free);
}

Remembered *remembered_load(GError **error)
{
    g_autofree char *path = remembered_path();
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return remembered_new();
    g_autoptr(GBytes) file = file_read(path, error);
    if (!file)
        return NULL;
    g_autoptr(json_t) json = json_parse_bytes(file, NULL);
    if (json_get_int(json, "version", 0) != REMEMBERED_VERSION)
        return fail_null(error, FAIL_INPUT,
                         "the remembered matches in %s cannot be read; delete that file", path);
    Remembered *remembered = remembered_new();
    EACH_JSON (item, json_object_get(json, "matches")) {
        RememberedMatch *match =
            match_new(json_get_text(item, "column", ""), json_get_text(item, "field", ""));
        match->refused = json_get_flag(item, "refused", false);
        json_object_update(match->entries, json_object_get(item, "entries"));
        g_ptr_array_add(remembered, match);
    }
    return remembered;
}

json_t *remembered_to_json(const Remembered *remembered)
{
    json_t *matches = json_array();
    guint first = remembered->len - MIN(remembered->len, MOST_REMEMBERED);
    for (guint i = first; i < remembered->len; i++) {
        const RememberedMatch *match = remembered->pdata[i];
        json_array_append_new(matches,
                              json_pack("{so so sb sO}", "column", json_text(match->header),
                                        "field", json_text(match->field), "refused", match->refused,
                                        "entries", match->entries));
    }
    return json_pack("{si so}", "version", REMEMBERED_VERSION, "matches", matches);
}

bool remembered_save(const Remembered *remembered, GError **error)
{
    g_autofree char *path = remembered_path(), *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0700))
        return fail(error, FAIL_WRITE, "cannot make %s: %s", folder, g_strerror(errno));
    g_autoptr(json_t) json = remembered_to_json(remembered);
    char *text = json_pretty(json);
    g_autoptr(GBytes) content = g_bytes_new_take(text, strlen(text));
    return file_write(path, content, error);
}

RememberedMatch *remembered_add(Remembered *remembered, const char *header, const char *field)
{
    RememberedMatch *latest = NULL;
    for (guint i = 0; i < remembered->len && !latest; i++) {
        const RememberedMatch *match = remembered->pdata[i];
        if (text_equal_nocase(match->header, header) && text_equal_nocase(match->field, field))
            latest = g_ptr_array_steal_index(remembered, i);
    }
    latest = latest ? latest : match_new(header, field);
    latest->refused = false;
    g_ptr_array_add(remembered, latest);
    return latest;
}

unsigned remembered_forget(Remembered *remembered, const char *name)
{
    g_autofree char *wanted = text_match_key(name);
    guint before = remembered->len;
    for (guint i = before; i-- > 0;) {
        const RememberedMatch *match = remembered->pdata[i];
        g_autofree char *header = text_match_key(match->header),
                        *field = text_match_key(match->field);
        if (g_str_equal(header, wanted) || g_str_equal(field, wanted))
            g_ptr_array_remove_index(remembered, i);
    }
    return before - remembered->len;
}
