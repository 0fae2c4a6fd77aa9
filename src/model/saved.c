#include "model/saved.h"

#include "base/file.h"

#include <errno.h>
#include <unistd.h>

static char *saved_model_path(void)
{
    return g_build_filename(g_get_user_config_dir(), "xlmason", "model.json", NULL);
}

json_t *saved_model_read(GError **error)
{
    g_autofree char *path = saved_model_path();
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return json_object();
    g_autoptr(GBytes) file = file_read(path, error);
    if (!file)
        return NULL;
    /* The parser's own message could quote the key. */
    g_autoptr(json_t) saved = json_parse_bytes(file, NULL);
    if (!json_get_text(saved, "provider", NULL))
        return fail_null(error, FAIL_INPUT, "%s is damaged; delete it, or set the model up again",
                         path);
    return g_steal_pointer(&saved);
}

json_t *saved_model_describe(void)
{
    g_autoptr(json_t) saved = saved_model_read(NULL);
    if (!json_object_size(saved))
        return NULL;
    return json_pack("{ss ss ss sb}", "provider", json_get_text(saved, "provider", ""), "model",
                     json_get_text(saved, "model", ""), "base_url",
                     json_get_text(saved, "base_url", ""), "has_key",
                     *json_get_text(saved, "key", "") != '\0');
}

static json_t *trimmed(const char *text)
{
    return json_take_text(g_strstrip(g_strdup(text)));
}

static bool agree_on(const json_t *a, const json_t *b, const char *name)
{
    return json_equal(json_object_get(a, name), json_object_get(b, name));
}

json_t *saved_model_new(const char *provider, const char *model, const char *base_url,
                        const char *key, GError **error)
{
    if (!*provider)
        return fail_null(error, FAIL_USAGE, "choose who serves the model");
    /* The address is shown again, so it must hold no secret. */
    if (strpbrk(base_url, "@?"))
        return fail_null(error, FAIL_USAGE,
                         "the address may hold no password and no '?'; give the key apart from it");
    json_t *saved = json_pack("{so so so so}", "provider", json_text(provider), "model",
                              trimmed(model), "base_url", trimmed(base_url), "key", trimmed(key));
    g_autoptr(json_t) before = saved_model_read(NULL);
    bool is_same_server =
        agree_on(saved, before, "provider") && agree_on(saved, before, "base_url");
    if (is_same_server && !*json_get_text(saved, "key", ""))
        json_object_set_new(saved, "key", json_text(json_get_text(before, "key", "")));
    return saved;
}

bool saved_model_write(const json_t *saved, GError **error)
{
    g_autofree char *path = saved_model_path(), *folder = g_path_get_dirname(path);
    g_autofree char *text = json_pretty(saved);
    return (!g_mkdir_with_parents(folder, 0700) &&
            g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL)) ||
           file_fail_to_write(path, error);
}

bool saved_model_forget(GError **error)
{
    g_autofree char *path = saved_model_path();
    return !unlink(path) || errno == ENOENT || file_fail_to_write(path, error);
}
