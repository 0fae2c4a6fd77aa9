#include "web/password.h"

#include "package/encryption.h"
#include "package/foreign.h"
#include "web/call.h"

static GMutex lock;
static GPtrArray *known;

/* The lock is held. */
static GPtrArray *all_known(void)
{
    if (!known) {
        known = g_ptr_array_new();
        if (g_getenv("XLMASON_PASSWORD"))
            g_ptr_array_add(known, g_strdup(g_getenv("XLMASON_PASSWORD")));
    }
    return known;
}

void web_password_remember(const char *password)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    if (!g_ptr_array_find_with_equal_func(all_known(), password, g_str_equal, NULL))
        g_ptr_array_add(known, g_strdup(password));
}

char *web_password_known(int attempt)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    return attempt < (int)all_known()->len ? g_strdup(known->pdata[attempt]) : NULL;
}

static bool unlock(const char *path, const char *name, char **password, GError **error)
{
    g_autoptr(GMappedFile) mapped = path ? g_mapped_file_new(path, false, NULL) : NULL;
    g_autoptr(GBytes) file = mapped ? g_mapped_file_get_bytes(mapped) : NULL;
    if (!file || !foreign_is_encrypted(file))
        return true;
    g_autoptr(GBytes) clear = encryption_remove(file, name, password, error);
    return clear != NULL;
}

bool web_file_unlocks(const char *path, const char *name, GError **error)
{
    g_autofree char *password = NULL;
    return unlock(path, name, &password, error);
}

char *web_file_password(const char *path)
{
    char *password = NULL;
    return unlock(path, path, &password, NULL) ? password : NULL;
}

json_t *web_seal(const json_t *json, const char *password, GError **error)
{
    char *text = json_compact(json);
    g_autoptr(GBytes) clear = g_bytes_new_take(text, strlen(text));
    g_autoptr(GBytes) sealed = encryption_apply(clear, password, error);
    return sealed ? json_take_text(
                        g_base64_encode(g_bytes_get_data(sealed, NULL), g_bytes_get_size(sealed)))
                  : NULL;
}

json_t *web_unseal(const char *sealed, const char *workbook, char **password, GError **error)
{
    size_t size;
    guchar *bytes = g_base64_decode(sealed, &size);
    g_autoptr(GBytes) file = g_bytes_new_take(bytes, size);
    g_autofree char *unwanted = NULL;
    g_autoptr(GBytes) clear =
        encryption_remove(file, workbook, password ? password : &unwanted, error);
    return clear ? json_parse_bytes(clear, error) : NULL;
}

static bool answer_password(WebCall *call, G_GNUC_UNUSED GError **error)
{
    web_password_remember(json_get_text(call->body, "text", ""));
    return true;
}

const WebRoute password_routes[] = {{"POST", "/api/passwords", answer_password}, {0}};
