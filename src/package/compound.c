#include "package/compound.h"

#include "base/library.h"

#include <gsf/gsf.h>

// clang-format off
#define GSF_FUNCTIONS(X) \
    X(g_object_unref) X(gsf_input_memory_new) X(gsf_infile_msole_new) X(gsf_infile_child_by_name) \
    X(gsf_input_size) X(gsf_input_read) X(gsf_output_memory_new) X(gsf_output_memory_get_bytes) \
    X(gsf_outfile_msole_new) X(gsf_outfile_new_child) X(gsf_output_write) X(gsf_output_close) \
    X(gsf_output_size)
// clang-format on

static struct {
    GSF_FUNCTIONS(LIBRARY_POINTER)
} gsf;

static void ignore(const char *domain G_GNUC_UNUSED, GLogLevelFlags level G_GNUC_UNUSED,
                   const char *message G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
}

static bool load_library(GError **error)
{
    static const char *const names[] = {GSF_FUNCTIONS(LIBRARY_NAME) NULL};
    static size_t silenced;
    /* It complains of a damaged file on standard error, and then fails as it should. */
    if (g_once_init_enter(&silenced)) {
        g_log_set_handler("libgsf:msole", G_LOG_LEVEL_MASK, ignore, NULL);
        g_log_set_handler("libgsf", G_LOG_LEVEL_MASK, ignore, NULL);
        g_once_init_leave(&silenced, 1);
    }
    return library_load("gsf-1", 114, names, &gsf, error);
}

static void release(void *object)
{
    if (object)
        gsf.g_object_unref(object);
}

GBytes *compound_read(GBytes *file, const char *name, GError **error)
{
    if (!load_library(error))
        return NULL;
    size_t size;
    const guint8 *data = g_bytes_get_data(file, &size);
    GsfInput *whole = gsf.gsf_input_memory_new(data, (gsf_off_t)size, false);
    GsfInfile *root = gsf.gsf_infile_msole_new(whole, NULL);
    GsfInput *stream = root ? gsf.gsf_infile_child_by_name(root, name) : NULL;
    size_t length = stream ? (size_t)gsf.gsf_input_size(stream) : 0;
    const guint8 *content =
        length && length <= size ? gsf.gsf_input_read(stream, length, NULL) : NULL;
    GBytes *bytes = content ? g_bytes_new(content, length) : NULL;
    release(stream);
    release(root);
    release(whole);
    return bytes ? bytes : fail_null(error, FAIL_INPUT, "it is damaged: it lacks its %s", name);
}

/* Writes the streams that share the first `prefix` bytes of their paths. */
static bool write_storage(GsfOutfile *storage, const CompoundStream *streams, size_t count,
                          size_t prefix)
{
    bool written = true;
    for (size_t i = 0, end; written && i < count; i = end) {
        const char *rest = streams[i].path + prefix;
        size_t length = strcspn(rest, "/");
        bool is_storage = rest[length] == '/';
        for (end = i + 1; is_storage && end < count; end++)
            if (strncmp(streams[end].path + prefix, rest, length + 1) != 0)
                break;
        g_autofree char *name = g_strndup(rest, length);
        GsfOutput *child = gsf.gsf_outfile_new_child(storage, name, is_storage);
        written = is_storage ? write_storage((GsfOutfile *)child, streams + i, end - i,
                                             prefix + length + 1)
                             : gsf.gsf_output_write(child, g_bytes_get_size(streams[i].content),
                                                    g_bytes_get_data(streams[i].content, NULL));
        written &= gsf.gsf_output_close(child) != 0;
        release(child);
    }
    return written;
}

GBytes *compound_write(const CompoundStream *streams, size_t count, GError **error)
{
    if (!load_library(error))
        return NULL;
    GsfOutput *memory = gsf.gsf_output_memory_new();
    GsfOutfile *root = gsf.gsf_outfile_msole_new(memory);
    bool written = write_storage(root, streams, count, 0);
    written &= gsf.gsf_output_close((GsfOutput *)root) != 0;
    GBytes *file = written ? g_bytes_new(gsf.gsf_output_memory_get_bytes((GsfOutputMemory *)memory),
                                         (size_t)gsf.gsf_output_size(memory))
                           : NULL;
    release(root);
    release(memory);
    return file ? file
                : fail_null(error, FAIL_WRITE, "the encrypted file could not be put together");
}
