#include "base/memory.h"

#include "base/limits.h"

#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
    LEAST_MARGIN = 64 << 20,
    FITS_ANYWHERE = 16 << 20, /* Below this, no time is spent on finding a container's limit. */
    MICROSECONDS_BETWEEN_LOOKS = 2000,
};

/* 0 where the system does not say, as in the sandbox, which has its own limit. */
static size_t resident_bytes(void)
{
    g_autofree char *pages = NULL;
    if (!g_file_get_contents("/proc/self/statm", &pages, NULL, NULL))
        return 0;
    const char *second = pages + strcspn(pages, " ");
    return g_ascii_strtoull(second, NULL, 10) * (size_t)getpagesize();
}

/* The least limit of a control group and those around it. "max" says that there is none. */
static size_t group_limit(const char *mount, const char *group, const char *file)
{
    size_t least = SIZE_MAX;
    g_autofree char *inner = g_strconcat(group, "/", NULL);
    for (char *slash; (slash = strrchr(inner, '/'));) {
        *slash = '\0';
        g_autofree char *path = g_strconcat(mount, inner, "/", file, NULL), *text = NULL;
        if (g_file_get_contents(path, &text, NULL, NULL) && g_ascii_isdigit(*text))
            least = MIN(least, g_ascii_strtoull(text, NULL, 10));
    }
    return least;
}

size_t memory_container_limit(const char *membership, const char *mount)
{
    size_t least = SIZE_MAX;
    g_auto(GStrv) lines = g_strsplit(membership, "\n", -1);
    for (char **line = lines; *line; line++) {
        /* "0::/group" in version 2 of control groups, and "4:memory:/group" in version 1. */
        g_auto(GStrv) fields = g_strsplit(*line, ":", 3);
        if (g_strv_length(fields) < 3 || (*fields[1] && !strstr(fields[1], "memory")))
            continue;
        g_autofree char *folder = g_build_filename(mount, fields[1], NULL);
        size_t limit =
            group_limit(folder, fields[2], *fields[1] ? "memory.limit_in_bytes" : "memory.max");
        least = MIN(least, limit);
    }
    return least;
}

static size_t available_bytes(void)
{
    static _Atomic size_t available;
    if (!available) {
        size_t machine = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)getpagesize();
        g_autofree char *membership = NULL;
        g_file_get_contents("/proc/self/cgroup", &membership, NULL, NULL);
        size_t container = memory_container_limit(membership ? membership : "", "/sys/fs/cgroup");
        available = MIN(machine, container);
    }
    return available;
}

/* Untouched pages cost nothing, but count against `ulimit -v` and `ulimit -d`. */
static bool can_map(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return pages != MAP_FAILED && munmap(pages, size) == 0;
}

bool memory_allows(size_t wanted, GError **error)
{
    size_t used = resident_bytes();
    size_t needed = used + wanted;
    if (needed > FITS_ANYWHERE && needed > available_bytes() / 100 * MAX_MEMORY_PERCENT)
        return fail(error, FAIL_LIMIT,
                    "this needs more than the limit of %d%% of the %zu MiB of memory that the "
                    "machine or container has; split the input, or give it more memory",
                    MAX_MEMORY_PERCENT, available_bytes() >> 20);
    /* The margin grows with the process, whose largest array may be about to double. */
    return can_map(wanted + LEAST_MARGIN + used / 2) ||
           fail(error, FAIL_LIMIT,
                "this needs more memory than the process's limit; "
                "split the input, or raise the limit (ulimit -v)");
}

bool memory_remains(GError **error)
{
    static _Thread_local gint64 next_look;
    /* Every row asks, and the exact clock costs several times as much. */
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
    gint64 now = time.tv_sec * G_USEC_PER_SEC + time.tv_nsec / 1000;
    if (now < next_look)
        return true;
    bool remains = memory_allows(0, error);
    if (remains)
        next_look = now + MICROSECONDS_BETWEEN_LOOKS;
    return remains;
}
