#include "web/folder.h"

#include "base/file.h"
#include "base/text.h"
#include "host/state.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define RANDOM_BYTES 16
#define ID_DIGITS 16
/* A name has 255 bytes at most, and results add to it: "-filled", "-2". */
#define LONGEST_STEM_BYTES 180
#define LONGEST_EXTENSION_BYTES 16

char *web_random_name(void)
{
    unsigned char bytes[RANDOM_BYTES];
    if (getentropy(bytes, sizeof bytes))
        g_error("the system gives no random bytes: %s", g_strerror(errno));
    GString *name = g_string_new(NULL);
    for (size_t i = 0; i < sizeof bytes; i++)
        g_string_append_printf(name, "%02x", bytes[i]);
    return g_string_free(name, false);
}

/* Asking for a state folder sweeps it, which once in a run is enough. */
static const char *all_work(void)
{
    static char *folder;
    if (g_once_init_enter(&folder))
        g_once_init_leave(&folder, state_folder(STATE_WEB));
    return folder;
}

char *web_folder_new(const char *kind, GError **error)
{
    g_autofree char *random = web_random_name();
    g_autofree char *id = g_strdup_printf("%s-%.*s", kind, ID_DIGITS, random);
    g_autofree char *folder = g_build_filename(all_work(), id, NULL);
    return state_make_folder(folder, error) ? g_steal_pointer(&id) : NULL;
}

static bool is_id_of(const char *kind, const char *id)
{
    if (!g_str_has_prefix(id, kind) || id[strlen(kind)] != '-')
        return false;
    const char *digits = id + strlen(kind) + 1;
    return strlen(digits) == ID_DIGITS && strspn(digits, DIGITS "abcdef") == ID_DIGITS;
}

char *web_folder_peek(const char *kind, const char *id, GError **error)
{
    g_autofree char *folder = g_build_filename(all_work(), id, NULL);
    if (is_id_of(kind, id) && g_file_test(folder, G_FILE_TEST_IS_DIR))
        return g_steal_pointer(&folder);
    web_fail_missing(error, "work: it was deleted, or was not opened for two weeks");
    return NULL;
}

char *web_folder_find(const char *kind, const char *id, GError **error)
{
    char *folder = web_folder_peek(kind, id, error);
    if (folder)
        utimensat(AT_FDCWD, folder, NULL, 0);
    return folder;
}

static int64_t last_use(const char *id)
{
    g_autofree char *folder = g_build_filename(all_work(), id, NULL);
    struct stat status;
    return stat(folder, &status) ? 0 : file_change_time(&status);
}

static int compare_by_use(const void *a, const void *b)
{
    int64_t first = last_use(*(char *const *)a), second = last_use(*(char *const *)b);
    return (first < second) - (first > second);
}

GPtrArray *web_folder_list(const char *kind)
{
    GPtrArray *ids = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) entries = g_dir_open(all_work(), 0, NULL);
    for (const char *entry; entries && (entry = g_dir_read_name(entries));)
        if (is_id_of(kind, entry))
            g_ptr_array_add(ids, g_strdup(entry));
    g_ptr_array_sort(ids, compare_by_use);
    return ids;
}

char *web_without_folders(const char *message)
{
    g_autofree char *start = g_regex_escape_string(all_work(), -1);
    g_autofree char *pattern = g_strconcat(start, "/(?:[a-z0-9_-]+/)+", NULL);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(regex, message, -1, 0, "", 0, NULL);
}

char *web_lasting_folder(const char *name, GError **error)
{
    g_autofree char *folder = g_build_filename(g_get_user_data_dir(), "xlmason", name, NULL);
    return state_make_folder(folder, error) ? g_steal_pointer(&folder) : NULL;
}

char *web_passing_file(const char *name, GError **error)
{
    return state_make_folder(all_work(), error) ? g_build_filename(all_work(), name, NULL) : NULL;
}

json_t *web_state_read(const char *folder, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GBytes) content = file_read(path, error);
    return content ? json_parse_bytes(content, error) : NULL;
}

bool web_state_write(const char *folder, const char *name, const json_t *state, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text = json_compact(state);
    g_autoptr(GBytes) content = g_bytes_new_take(text, strlen(text));
    return file_write(path, content, error);
}

int web_upload_begin(char **path, GError **error)
{
    *path = web_passing_file("upload-XXXXXX", error);
    if (!*path)
        return -1;
    int descriptor = g_mkstemp_full(*path, O_WRONLY | O_CLOEXEC, 0600);
    if (descriptor < 0) {
        file_fail_to_write(*path, error);
        g_clear_pointer(path, g_free);
    }
    return descriptor;
}

/* Without folders, control characters, or the dots that would hide it. */
static char *safe_name(const char *given)
{
    const char *slash = strrchr(given, '/');
    const char *last = slash ? slash + 1 : given;
    char *name = g_strdup(last + strspn(last, ". "));
    for (char *c = name; *c; c++)
        if (g_ascii_iscntrl(*c) || *c == '\\')
            *c = '_';
    return name;
}

static char *short_stem(const char *name, const char *extension)
{
    char *stem = g_strndup(name, MIN(strlen(name) - strlen(extension), LONGEST_STEM_BYTES));
    const char *whole_characters_end;
    g_utf8_validate(stem, -1, &whole_characters_end);
    stem[whole_characters_end - stem] = '\0';
    return stem;
}

char *web_keep_upload(WebCall *call, const char *folder, GError **error)
{
    g_assert(call->upload);
    g_autofree char *safe = safe_name(json_get_text(call->query, "name", ""));
    if (!*safe)
        return fail_null(error, FAIL_USAGE, "the file has no name; rename it, and add it again");
    if (!state_make_folder(folder, error))
        return NULL;
    const char *extension = file_extension(safe);
    if (strlen(extension) > LONGEST_EXTENSION_BYTES)
        extension = "";
    g_autofree char *stem = short_stem(safe, extension);

    static GMutex naming;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&naming);
    g_autofree char *start = g_build_filename(folder, stem, NULL);
    g_autofree char *path = file_unused_name(start, extension);
    if (rename(call->upload, path)) {
        file_fail_to_write(path, error);
        return NULL;
    }
    g_clear_pointer(&call->upload, g_free);
    return g_path_get_basename(path);
}
