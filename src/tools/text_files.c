/* Read, Write and Edit: text files in a job's folder. */
#include "base/file.h"
#include "base/text.h"
#include "host/ends.h"
#include "render/picture.h"
#include "tools/tool.h"

#define SNIFFED_BYTES 8192
#define FILE_PATH_PARAM                                                                            \
    {                                                                                              \
        "file_path", PARAM_TEXT, .required = true                                                  \
    }

static bool require_text(GBytes *file, const char *path, GError **error)
{
    size_t size;
    const char *data = g_bytes_get_data(file, &size);
    return !size || !memchr(data, 0, MIN(size, SNIFFED_BYTES)) ||
           fail(error, FAIL_INPUT,
                "%s is not plain text; use the tools for workbooks and sources on it", path);
}

/* The start of the line that is `lines` further on, or `end`. */
static const char *skip_lines(const char *at, const char *end, int lines)
{
    for (; lines > 0 && at < end; lines--) {
        const char *newline = memchr(at, '\n', end - at);
        at = newline ? newline + 1 : end;
    }
    return at;
}

static bool run_read(ToolContext *context, json_t *arguments, ToolAnswer *answer, GError **error)
{
    const char *path = json_get_text(arguments, "file_path", "");
    g_autoptr(GBytes) file = root_read(context->root, path, error);
    if (!file)
        return false;
    size_t size;
    const char *data = g_bytes_get_data(file, &size);
    if (context->can_see && size > 8 && size < (4 << 20) && !memcmp(data, "\x89PNG\r\n", 6)) {
        answer->text = g_strdup("The picture follows.");
        answer->png = picture_shrink(file, MAX_MODEL_PICTURE_SIDE);
        return answer->png || fail(error, FAIL_INPUT, "%s cannot be read as a picture", path);
    }
    if (!require_text(file, path, error))
        return false;
    data = size ? data : "";
    const char *start =
        skip_lines(data, data + size, MAX(json_get_int(arguments, "offset", 1), 1) - 1);
    const char *end = skip_lines(start, data + size, json_get_int(arguments, "limit", G_MAXINT));
    answer->text = start < end ? ends_of(start, end - start)
                               : g_strdup(size ? "(no such lines)" : "(the file is empty)");
    return true;
}

const Tool read_file_tool = {
    .name = "Read",
    .title = "Read a text file",
    .description = "Show a text file.",
    .params = (const Param[]){FILE_PATH_PARAM,
                              {"offset", PARAM_INTEGER, "The first line, from 1", .unlisted = true},
                              {"limit", PARAM_INTEGER, "How many lines", .unlisted = true},
                              {0}},
    .offered = IN_STORING_JOB,
    .read_only = true,
    .answers_in_text = true,
    .run = run_read,
};

static bool write_text(ToolContext *context, const char *path, const char *text, size_t length,
                       GError **error)
{
    if (file_has_extension(path, ".xlsx") || file_has_extension(path, ".xlsm"))
        return fail(error, FAIL_USAGE,
                    "a workbook is not text; make %s with a workbook tool or a script", path);
    g_autoptr(GBytes) content = g_bytes_new(text, length);
    return root_write(context->root, path, content, error);
}

static bool run_write(ToolContext *context, json_t *arguments, ToolAnswer *answer, GError **error)
{
    const char *path = json_get_text(arguments, "file_path", "");
    const char *text = json_get_text(arguments, "content", "");
    if (!write_text(context, path, text, strlen(text), error))
        return false;
    answer->text = g_strdup_printf("Wrote %zu bytes to %s.", strlen(text), path);
    return true;
}

const Tool write_file_tool = {
    .name = "Write",
    .title = "Write a text file",
    .description = "Create or replace a text file.",
    .params = (const Param[]){FILE_PATH_PARAM, {"content", PARAM_TEXT, .required = true}, {0}},
    .offered = IN_STORING_JOB,
    .answers_in_text = true,
    .run = run_write,
};

/* A model that misremembers its own file needs to see the line as it is. */
static bool fail_not_found(GError **error, const char *path, const char *text, const char *wanted)
{
    enum { MOST_LINES = 2000, COMPARED_CHARACTERS = 200 };
    wanted += strspn(wanted, " \t\r\n");
    g_autofree char *line = g_strndup(wanted, strcspn(wanted, "\n"));
    g_autofree char *first = text_shorten(line, COMPARED_CHARACTERS);
    g_auto(GStrv) lines = g_strsplit(text, "\n", MOST_LINES);
    g_autofree char *nearest = NULL;
    int least = G_MAXINT, number = 0;
    for (int i = 0; lines[i]; i++) {
        g_autofree char *shown = text_shorten(lines[i], COMPARED_CHARACTERS);
        int distance = strstr(shown, first) ? 0 : text_distance(shown, first);
        if (distance < least) {
            least = distance;
            number = i + 1;
            g_free(nearest);
            nearest = g_steal_pointer(&shown);
        }
    }
    return fail(error, FAIL_USAGE,
                "old_string is not in %s; copy it exactly, spaces too. The nearest line is %d:\n%s",
                path, number, nearest ? nearest : "");
}

static bool run_edit(ToolContext *context, json_t *arguments, ToolAnswer *answer, GError **error)
{
    const char *path = json_get_text(arguments, "file_path", "");
    const char *old = json_get_text(arguments, "old_string", "");
    const char *new = json_get_text(arguments, "new_string", "");
    if (!*old || g_str_equal(old, new))
        return fail(error, FAIL_USAGE, "old_string must be some text that differs from new_string");
    g_autoptr(GBytes) file = root_read(context->root, path, error);
    if (!file)
        return false;
    size_t size;
    const char *data = g_bytes_get_data(file, &size);
    if (size && !g_utf8_validate_len(data, size, NULL))
        return fail(error, FAIL_INPUT, "%s is not UTF-8 text, so it cannot be edited", path);
    g_autofree char *text = g_strndup(size ? data : "", size);
    g_auto(GStrv) pieces = g_strsplit(text, old, -1);
    int count = (int)g_strv_length(pieces) - 1;
    if (count <= 0)
        return fail_not_found(error, path, text, old);
    if (count > 1 && !json_get_flag(arguments, "replace_all", false))
        return fail(error, FAIL_USAGE,
                    "old_string is in %s %d times; include more of the text around it, or add "
                    "\"replace_all\": true",
                    path, count);
    g_autofree char *edited = g_strjoinv(new, pieces);
    if (!write_text(context, path, edited, strlen(edited), error))
        return false;
    answer->text = g_strdup_printf("Replaced %d place(s) in %s.", count, path);
    return true;
}

const Tool edit_file_tool = {
    .name = "Edit",
    .title = "Edit a text file",
    .description = "Replace exact text in a text file.",
    .params = (const Param[]){FILE_PATH_PARAM,
                              {"old_string", PARAM_TEXT, .required = true},
                              {"new_string", PARAM_TEXT, .required = true},
                              {"replace_all", PARAM_FLAG, "Replace every place", .unlisted = true},
                              {0}},
    .offered = IN_STORING_JOB,
    .answers_in_text = true,
    .run = run_edit,
};
