#include "host/state.h"

#include "base/file.h"
#include "base/limits.h"

#include <ftw.h>
#include <stdio.h>

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *place)
{
    remove(path);
    return 0;
}

void state_remove(const char *path)
{
    enum { OPEN_FOLDERS = 16 };
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static void remove_expired(const char *folder)
{
    int64_t oldest = (g_get_real_time() - MAX_KEPT_DAYS * G_TIME_SPAN_DAY) / G_USEC_PER_SEC;
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *entry; entries && (entry = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, entry, NULL);
        struct stat status;
        if (lstat(path, &status) == 0 && status.st_mtime < oldest)
            state_remove(path);
    }
}

static char *path_of(StateKind kind)
{
    static const char *const names[] = {[STATE_JOBS] = "jobs",
                                        [STATE_UNDO] = "undo",
                                        [STATE_ANSWERS] = "answers",
                                        [STATE_WEB] = "web"};
    return g_build_filename(g_get_user_state_dir(), "xlmason", names[kind], NULL);
}

char *state_folder(StateKind kind)
{
    for (StateKind each = 0; each < STATE_KINDS; each++) {
        g_autofree char *folder = path_of(each);
        remove_expired(folder);
    }
    return path_of(kind);
}

bool state_make_folder(const char *folder, GError **error)
{
    return !g_mkdir_with_parents(folder, 0700) || file_fail_to_write(folder, error);
}
