#include "host/converter.h"

#include "base/file.h"
#include "base/limits.h"
#include "base/watch.h"
#include "host/sandbox.h"
#include "host/state.h"

#include <stdlib.h>

#define KEPT_RESULTS 4

#define SETTING(path, name, value)                                                                 \
    "<item oor:path='/org.openoffice.Office." path "'><prop oor:name='" name "'><value>" value     \
    "</value></prop></item>"

/* No macros, no links, and the values that the file holds rather than calculated ones. */
// clang-format off
static const char SETTINGS[] =
    "<?xml version='1.0'?><oor:items xmlns:oor='http://openoffice.org/2001/registry'>"
    SETTING("Common/Security/Scripting", "DisableMacrosExecution", "true")
    SETTING("Common/Security/Scripting", "MacroSecurityLevel", "3")
    SETTING("Common/Misc", "UseLocking", "false")
    SETTING("Calc/Content/Update", "Link", "1")
    SETTING("Calc/Formula/Load", "OOXMLRecalcMode", "1")
    SETTING("Calc/Formula/Load", "ODFRecalcMode", "1")
    "</oor:items>";
// clang-format on

/* Naming the filter keeps LibreOffice from reading a damaged file as text. */
static const char *filter_for(const char *extension)
{
    static const struct {
        const char *extension, *filter;
    } filters[] = {{".xls", "MS Excel 97"},
                   {".xlsb", "Calc MS Excel 2007 Binary"},
                   {".xlsx", "Calc MS Excel 2007 XML"},
                   {".xml", "MS Excel 2003 XML Orcus"},
                   {".ods", "calc8"}};
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++)
        if (g_str_equal(filters[i].extension, extension))
            return filters[i].filter;
    g_assert_not_reached();
}

static bool put(const char *folder, const char *name, GBytes *content, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL),
                    *parent = g_path_get_dirname(path);
    return state_make_folder(parent, error) && file_write(path, content, error);
}

static GBytes *convert_in(const char *folder, const char *program, GBytes *file, const char *from,
                          const char *to, GError **error)
{
    g_autoptr(GBytes) settings = g_bytes_new_static(SETTINGS, sizeof SETTINGS - 1);
    g_autofree char *input = g_strconcat("book", from, NULL);
    g_autofree char *uri = g_filename_to_uri(folder, NULL, NULL);
    g_autofree char *profile = g_strdup_printf("-env:UserInstallation=%s/profile", uri);
    g_autofree char *target = g_strdup_printf("%s:%s", to + 1, filter_for(to));
    g_autofree char *source = g_strconcat("--infilter=", filter_for(from), NULL);
    const char *arguments[] = {program, profile,        "--headless", "--norestore",
                               source,  "--convert-to", target,       "--outdir",
                               "out",   input,          NULL};
    g_auto(CommandResult) result = {0};
    if (!put(folder, "profile/user/registrymodifications.xcu", settings, error) ||
        !put(folder, input, file, error) ||
        !sandbox_run_office(folder, arguments, MAX_COMMAND_SECONDS, &result, error))
        return NULL;
    g_autofree char *output = g_strdup_printf("%s/out/book%s", folder, to);
    if (result.status == 0 && g_file_test(output, G_FILE_TEST_IS_REGULAR) &&
        !g_file_test(output, G_FILE_TEST_IS_SYMLINK))
        return file_read(output, error);
    const char *stop = strstr(result.output, "[stopped at");
    return fail_null(error, FAIL_INPUT,
                     "LibreOffice could not convert it from %s to %s%s%s. If it has a password "
                     "or is damaged, open it in Excel and save it as .xlsx",
                     from, to, stop ? " " : "", stop ? stop : "");
}

static GBytes *convert(GBytes *file, const char *from, const char *to, GError **error)
{
    g_autofree char *found = g_find_program_in_path("soffice");
    g_autofree char *program = found ? realpath(found, NULL) : NULL;
    if (!program)
        return fail_null(error, FAIL_INPUT,
                         "converting from %s to %s takes LibreOffice; install it, as with `sudo "
                         "apt install libreoffice-calc`, or use .xlsx",
                         from, to);
    g_autofree char *folder = g_dir_make_tmp("xlmason-convert-XXXXXX", NULL);
    if (!folder)
        return fail_null(error, FAIL_WRITE, "cannot make a folder in %s; set TMPDIR",
                         g_get_tmp_dir());
    progress_report("Converting with LibreOffice", 0, 0);
    GBytes *converted = convert_in(folder, program, file, from, to, error);
    progress_end();
    state_remove(folder);
    return converted;
}

typedef struct {
    char *digest; /* Of the input and the format that it went to. */
    GBytes *result;
} Conversion;

GBytes *converter_run(GBytes *file, const char *from, const char *to, GError **error)
{
    static GMutex lock;
    static Conversion kept[KEPT_RESULTS];
    static size_t conversions;
    g_autofree char *sum = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, file);
    g_autofree char *digest = g_strconcat(sum, to, NULL);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    for (size_t i = 0; i < KEPT_RESULTS; i++)
        if (g_strcmp0(kept[i].digest, digest) == 0)
            return g_bytes_ref(kept[i].result);
    GBytes *result = convert(file, from, to, error);
    if (!result)
        return NULL;
    Conversion *oldest = &kept[conversions++ % KEPT_RESULTS];
    g_free(oldest->digest);
    g_clear_pointer(&oldest->result, g_bytes_unref);
    *oldest = (Conversion){g_steal_pointer(&digest), g_bytes_ref(result)};
    return result;
}
