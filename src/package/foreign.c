#include "package/foreign.h"

#include <string.h>

static bool holds(GBytes *file, size_t within, const char *bytes, size_t length)
{
    size_t size;
    const char *data = g_bytes_get_data(file, &size);
    return size >= length && memmem(data, MIN(size, within), bytes, length);
}

#define HOLDS(file, within, literal) holds(file, within, literal, sizeof(literal) - 1)

#define COMPOUND_MARK "\xD0\xCF\x11\xE0"

bool foreign_is_encrypted(GBytes *file)
{
    return HOLDS(file, 4, COMPOUND_MARK) &&
           HOLDS(file, SIZE_MAX, "E\0n\0c\0r\0y\0p\0t\0e\0d\0P\0a\0c\0k\0a\0g\0e");
}

static bool has_part(GBytes *file, const char *part)
{
    g_autoptr(Package) package = package_open(file, NULL);
    return package && package_has(package, part);
}

const char *foreign_format(GBytes *file)
{
    if (HOLDS(file, 4, COMPOUND_MARK))
        return HOLDS(file, SIZE_MAX, "W\0o\0r\0k\0b\0o\0o\0k") ||
                       HOLDS(file, SIZE_MAX, "B\0o\0o\0k")
                   ? ".xls"
                   : NULL;
    if (!HOLDS(file, 2, "PK"))
        return HOLDS(file, 2048, "urn:schemas-microsoft-com:office:spreadsheet") &&
                       HOLDS(file, 2048, "Workbook") && !HOLDS(file, 2048, "<html")
                   ? ".xml"
                   : NULL;
    return has_part(file, "xl/workbook.bin") ? ".xlsb"
           : has_part(file, "content.xml")   ? ".ods"
                                             : NULL;
}

bool foreign_has_macros(GBytes *file)
{
    return HOLDS(file, SIZE_MAX, "_\0V\0B\0A\0_\0P\0R\0O\0J") ||
           HOLDS(file, SIZE_MAX, "xl/vbaProject.bin") ||
           HOLDS(file, SIZE_MAX, "Basic/script-lc.xml");
}

static const char *describe_file(GBytes *file)
{
    size_t size;
    const char *data = g_bytes_get_data(file, &size);
    if (size == 0)
        return "it is empty";
    if (HOLDS(file, 4, COMPOUND_MARK))
        return "it is an older Office document, not a workbook";
    if (HOLDS(file, 4, "%PDF"))
        return "it is a PDF, not a workbook";
    if (HOLDS(file, 2048, "<html") || HOLDS(file, 2048, "<HTML") || HOLDS(file, 2048, "<table"))
        return "it is a web page, not a workbook. If it should be a download, download it again; "
               "if it holds a table, open it in Excel and save it as .xlsx";
    if (!memchr(data, '\0', MIN(size, 2048)) || HOLDS(file, 2, "\xFF\xFE"))
        return "it is text, such as CSV, not a workbook. Name it .csv, or open it in Excel and "
               "save it as .xlsx";
    return "it is not a workbook. If it is a spreadsheet in another format, save it as .xlsx";
}

bool fail_not_a_zip(GBytes *file, GError **error)
{
    return fail(error, FAIL_INPUT, "%s", describe_file(file));
}

bool fail_not_a_workbook(Package *package, GError **error)
{
    static const struct {
        const char *part, *description;
    } kinds[] = {
        {"Index/Document.iwa", "it is an Apple Numbers file. In Numbers, choose File > Export To > "
                               "Excel to save it as .xlsx"},
        {"word/document.xml", "it is a Word document, not a workbook"},
        {"ppt/presentation.xml", "it is a PowerPoint presentation, not a workbook"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (package_has(package, kinds[i].part))
            return fail(error, FAIL_INPUT, "%s", kinds[i].description);
    return fail(error, FAIL_INPUT,
                "it is a zip archive without a workbook's parts. If the workbook is inside, unpack "
                "it first");
}
