#include "base/library.h"

#include <dlfcn.h>

#ifdef __APPLE__
#define LIBRARY_FILE "lib%s.%d.dylib"
#else
#define LIBRARY_FILE "lib%s.so.%d"
#endif

bool library_load(const char *name, int major_version, const char *const *functions, void *pointers,
                  GError **error)
{
    static GMutex lock;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    void **slots = pointers;
    size_t count = g_strv_length((char **)functions);
    /* The last is filled last. */
    if (slots[count - 1])
        return true;
    g_autofree char *file = g_strdup_printf(LIBRARY_FILE, name, major_version);
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return fail(error, FAIL_INPUT, "%s is needed for this; install it (%s)", file, dlerror());
    for (size_t i = 0; i < count; i++) {
        slots[i] = dlsym(library, functions[i]);
        if (!slots[i])
            return fail(error, FAIL_INPUT, "%s is too old: it lacks %s", file, functions[i]);
    }
    return true;
}
