/*
 * Each edited file has a folder, named by a hash of its path, that holds `before`, the `path`, and
 * the checksum of what came `after`.
 */
#include "host/undo.h"

#include "base/file.h"
#include "base/limits.h"
#include "base/option.h"
#include "host/state.h"

#include <stdlib.h>
#include <sys/stat.h>

static char *full_path(const char *path)
{
    char *resolved = realpath(path, NULL);
    return resolved ? resolved : g_canonicalize_filename(path, NULL);
}

static char *record_of(const char *path)
{
    g_autofree char *full = full_path(path);
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, full, -1);
    g_autofree char *folder = state_folder(STATE_UNDO);
    return g_build_filename(folder, name, NULL);
}

static GBytes *read_entry(const char *record, const char *name)
{
    g_autofree char *path = g_build_filename(record, name, NULL);
    return file_read(path, NULL);
}

static bool write_entry(const char *record, const char *name, GBytes *content)
{
    g_autofree char *path = g_build_filename(record, name, NULL);
    return file_write(path, content, NULL);
}

static GBytes *take_text(char *text)
{
    return g_bytes_new_take(text, strlen(text));
}

static GBytes *checksum_of(GBytes *content)
{
    return take_text(g_strdup_printf("%" G_GINT64_MODIFIER "x", file_fingerprint(content)));
}

void undo_keep(const char *path, GBytes *before, GBytes *after)
{
    g_autofree char *record = record_of(path);
    g_autoptr(GBytes) name = take_text(full_path(path));
    g_autoptr(GBytes) checksum = checksum_of(after);
    state_remove(record);
    bool kept = g_mkdir_with_parents(record, 0700) == 0 && write_entry(record, "before", before) &&
                write_entry(record, "after", checksum) && write_entry(record, "path", name);
    if (!kept)
        state_remove(record);
}

char *undo_last_path(GError **error)
{
    g_autofree char *folder = state_folder(STATE_UNDO);
    g_autoptr(GDir) records = g_dir_open(folder, 0, NULL);
    g_autofree char *last = NULL;
    int64_t last_time = 0;
    for (const char *name; records && (name = g_dir_read_name(records));) {
        g_autofree char *entry = g_build_filename(folder, name, "path", NULL);
        struct stat status;
        if (stat(entry, &status) == 0 && file_change_time(&status) > last_time) {
            last_time = file_change_time(&status);
            g_free(last);
            last = g_steal_pointer(&entry);
        }
    }
    char *path = NULL;
    if (!last || !g_file_get_contents(last, &path, NULL, NULL))
        fail(error, FAIL_REFUSED,
             "there is nothing to undo: no file was edited in place in the last %d days",
             MAX_KEPT_DAYS);
    return path;
}

GBytes *undo_read(const char *path, GError **error)
{
    g_autofree char *record = record_of(path);
    GBytes *before = read_entry(record, "before");
    if (!before)
        fail(error, FAIL_REFUSED,
             "there is nothing to undo: %s was not edited in place in the last %d days", path,
             MAX_KEPT_DAYS);
    return before;
}

bool undo_restore(const char *path, GError **error)
{
    g_autoptr(GBytes) before = undo_read(path, error);
    if (!before)
        return false;
    g_autofree char *record = record_of(path);
    g_autoptr(GBytes) expected = read_entry(record, "after");
    g_autoptr(GBytes) present = file_read(path, NULL);
    g_autoptr(GBytes) found = present ? checksum_of(present) : NULL;
    if (!found || !expected || !g_bytes_equal(found, expected))
        return fail(error, FAIL_REFUSED,
                    "%s has changed since that edit, so it is left as it is; "
                    "give %s to get the earlier version under another name",
                    path, option_name("output", NULL).text);
    if (!file_write(path, before, error))
        return false;
    undo_keep(path, present, before);
    return true;
}
