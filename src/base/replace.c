/* Replacing a file in one step, so that who may read it stays the same. */
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __linux__
#include <linux/limits.h>
#include <sys/xattr.h>

#define ACL_ATTRIBUTE "system.posix_acl_access"

/* An ACL must carry over. Other attributes, such as a file manager's tags, do where they may. */
static bool copy_attributes(int from, int to)
{
    /* It may have inherited one from its folder. */
    fremovexattr(to, ACL_ATTRIBUTE);
    g_autofree char *names = g_malloc(XATTR_LIST_MAX), *value = g_malloc(XATTR_SIZE_MAX);
    ssize_t length = flistxattr(from, names, XATTR_LIST_MAX);
    for (const char *name = names; name < names + MAX(length, 0); name += strlen(name) + 1) {
        ssize_t size = fgetxattr(from, name, value, XATTR_SIZE_MAX);
        bool copied = size >= 0 && fsetxattr(to, name, value, (size_t)size, 0) == 0;
        if (!copied && g_str_equal(name, ACL_ATTRIBUTE))
            return false;
    }
    return true;
}
#else
static bool copy_attributes(G_GNUC_UNUSED int from, G_GNUC_UNUSED int to)
{
    return true;
}
#endif

/* Only root can keep another's ownership, and only a member can keep the group. */
static bool copy_owners(const struct stat *old, int to)
{
    bool group_matters = (old->st_mode >> 3 & 7) != (old->st_mode & 7);
    return fchown(to, old->st_uid, old->st_gid) == 0 || fchown(to, (uid_t)-1, old->st_gid) == 0 ||
           !group_matters;
}

static bool copy_access(int folder, const char *name, const struct stat *old, int to)
{
    int from = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    bool copied =
        copy_owners(old, to) && copy_attributes(from, to) && fchmod(to, old->st_mode & 0777) == 0;
    if (from >= 0)
        close(from);
    return copied;
}

/* Renaming asks only for the folder's permission, and root is asked for none. */
static bool is_writable(int folder, const char *name, const struct stat *status)
{
    errno = EACCES;
    return (status->st_mode & 0222) && faccessat(folder, name, W_OK, 0) == 0;
}

bool file_replace_at(int folder, const char *name, GBytes *content)
{
    struct stat old;
    bool replaces = fstatat(folder, name, &old, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(old.st_mode);
    if (replaces && !is_writable(folder, name, &old))
        return false;
    g_autofree char *parent = g_path_get_dirname(name);
    g_autofree char *temporary =
        g_strdup_printf("%s/.xlmason-%08x%08x", parent, g_random_int(), g_random_int());
    int descriptor =
        openat(folder, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? 0600 : 0666);
    if (descriptor < 0)
        return false;
    bool done = file_write_descriptor(descriptor, content);
    if (done && replaces)
        done = copy_access(folder, name, &old, descriptor) && fsync(descriptor) == 0;
    done = close(descriptor) == 0 && done && renameat(folder, temporary, folder, name) == 0;
    if (!done) {
        int cause = errno;
        unlinkat(folder, temporary, 0);
        errno = cause;
    }
    return done;
}

bool file_fail_to_write(const char *path, GError **error)
{
    const char *advice = errno == EACCES  ? "; it or its folder is read-only, so give another name"
                         : errno == EPERM ? "; a new version could not keep its owners, so give "
                                            "another name"
                                          : "";
    return fail(error, FAIL_WRITE, "cannot write %s: %s%s", path, g_strerror(errno), advice);
}
