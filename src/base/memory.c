#include "base/memory.h"

#include "base/limits.h"

#include <sys/mman.h>
#include <unistd.h>

enum { LEAST_MARGIN = 64 << 20, MICROSECONDS_BETWEEN_LOOKS = 2000 };

/* 0 where the system does not say, as in the sandbox, which has its own limit. */
static size_t resident_bytes(void)
{
    g_autofree char *pages = NULL;
    if (!g_file_get_contents("/proc/self/statm", &pages, NULL, NULL))
        return 0;
    const char *second = pages + strcspn(pages, " ");
    return g_ascii_strtoull(second, NULL, 10) * (size_t)getpagesize();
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
    size_t machine = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)getpagesize();
    if (used + wanted > machine / 100 * MAX_MEMORY_PERCENT)
        return fail(error, FAIL_LIMIT,
                    "this needs more than the limit of %d%% of the machine's memory; "
                    "split the input, or use a larger machine",
                    MAX_MEMORY_PERCENT);
    /* The margin grows with the process, whose largest array may be about to double. */
    return can_map(wanted + LEAST_MARGIN + used / 2) ||
           fail(error, FAIL_LIMIT,
                "this needs more memory than the process's limit; "
                "split the input, or raise the limit (ulimit -v)");
}

bool memory_remains(GError **error)
{
    static _Thread_local gint64 next_look;
    gint64 now = g_get_monotonic_time();
    if (now < next_look)
        return true;
    bool remains = memory_allows(0, error);
    if (remains)
        next_look = now + MICROSECONDS_BETWEEN_LOOKS;
    return remains;
}
