#include "base/library.h"

#include <dlfcn.h>

#ifdef __APPLE__
#define LIBRARY_FILE "lib%s.%d.dylib"
#else
#define LIBRARY_FILE "lib%s.so.%d"
#endif

/*
 * A Python wheel has its own copies, under other names. Beside the program, this folder then holds
 * an empty library for each, which links to the copy. See python/CMakeLists.txt.
 */
#define LINKS_FOLDER "xlmason-links"
#define COPIES_FOLDER "../xlmason.libs"

static void *open_version(const char *name, int version)
{
    g_autofree char *link = g_strdup_printf("$ORIGIN/" LINKS_FOLDER "/%s.so", name);
    void *library = dlopen(link, RTLD_LAZY | RTLD_LOCAL);
    g_autofree char *file = g_strdup_printf(LIBRARY_FILE, name, version);
    return library ? library : dlopen(file, RTLD_LAZY | RTLD_LOCAL);
}

GPtrArray *library_folders(const char *program)
{
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *home = g_path_get_dirname(program);
    g_autofree char *links = g_build_filename(home, LINKS_FOLDER, NULL);
    if (g_file_test(links, G_FILE_TEST_IS_DIR)) {
        g_ptr_array_add(folders, g_steal_pointer(&links));
        g_ptr_array_add(folders, g_build_filename(home, COPIES_FOLDER, NULL));
    }
    return folders;
}

/* ICU adds its version to the name of each function. */
static void *find_function(void *library, const char *name, int version)
{
    void *function = dlsym(library, name);
    g_autofree char *numbered = function ? NULL : g_strdup_printf("%s_%d", name, version);
    return function ? function : dlsym(library, numbered);
}

bool library_load_any(const char *name, int oldest, int newest, const char *const *functions,
                      void *pointers, GError **error)
{
    static GMutex lock;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    void **slots = pointers;
    size_t count = g_strv_length((char **)functions);
    /* The last is filled last. */
    if (slots[count - 1])
        return true;
    int version = oldest;
    void *library = open_version(name, version);
    g_autofree char *cause = library ? NULL : g_strdup(dlerror());
    while (!library && version < newest)
        library = open_version(name, ++version);
    if (!library)
        return fail(error, FAIL_INPUT, LIBRARY_FILE " is needed for this; install it (%s)", name,
                    oldest, cause);
    for (size_t i = 0; i < count; i++) {
        slots[i] = find_function(library, functions[i], version);
        if (!slots[i])
            return fail(error, FAIL_INPUT, LIBRARY_FILE " is too old: it lacks %s", name, version,
                        functions[i]);
    }
    return true;
}

bool library_load(const char *name, int major_version, const char *const *functions, void *pointers,
                  GError **error)
{
    return library_load_any(name, major_version, major_version, functions, pointers, error);
}
