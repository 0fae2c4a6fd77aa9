#include "source/settings.h"

const Param SOURCE_SETTINGS[] = {
    {"decimal", PARAM_TEXT, "The decimal mark, which settles 1.234", .choices = "point|comma"},
    {"date_order", PARAM_TEXT, "Settles 03/04/2026", .choices = "dmy|mdy|ymd"},
    {"text_field", PARAM_TEXT, "Fields to take exactly as they are spelled", .list_depth = 1},
    {"number_field", PARAM_TEXT, "Fields to take as numbers, even 4.6347E+11", .list_depth = 1},
    {"delimiter", PARAM_TEXT, "One character, or \"tab\""},
    {"encoding", PARAM_TEXT, "Such as windows-1252"},
    {"source_sheet", PARAM_TEXT, "The sheet of a workbook"},
    {"source_header_row", PARAM_INTEGER, "The row that names the fields, or 0 for none"},
    {"records", PARAM_TEXT, "The JSON array or XML element that holds the records"},
    {"as_is", PARAM_FLAG, "Take rows as they are: no inheritance, merged cells or guards"},
    {"field_names", PARAM_OBJECT,
     "{OLD: NEW}: a source that lacks OLD has it as NEW, or with \"\" as an empty field",
     .unlisted = true},
    {0},
};

static const char **take_names(const json_t *list)
{
    const char **names = g_new0(const char *, json_array_size(list) + 1);
    for (size_t i = 0; i < json_array_size(list); i++)
        names[i] = json_string_value(json_array_get(list, i));
    return names;
}

SourceSettings *source_settings(const json_t *given, const json_t *flags, GError **error)
{
    g_autoptr(json_t) stated = json_is_object(given) ? json_deep_copy(given) : json_object();
    for (const Param *param = SOURCE_SETTINGS; param->name; param++)
        json_object_set_new(stated, param->name,
                            json_deep_copy(json_object_get(flags, param->name)));
    if (!params_check(SOURCE_SETTINGS, stated, error))
        return NULL;
    const char *delimiter = json_get_text(stated, "delimiter", "");
    if (g_ascii_strcasecmp(delimiter, "tab") == 0 || g_str_equal(delimiter, "\\t"))
        delimiter = "\t";
    if (strlen(delimiter) > 1 || (*delimiter && strchr("\"\r\n", *delimiter)))
        return fail_null(error, FAIL_USAGE,
                         "a delimiter is one character, such as ';', or \"tab\"");
    const char *decimal = json_get_text(stated, "decimal", NULL);
    int header_row = json_get_int(stated, "source_header_row", -1);
    SourceSettings settings = {
        .decimal = !decimal                        ? 0
                   : g_str_equal(decimal, "comma") ? ','
                                                   : '.',
        .date_order = *json_get_text(stated, "date_order", ""),
        .delimiter = *delimiter,
        .header_row = header_row == 0 ? HEADER_ROW_NONE : MAX(header_row, 0),
        .encoding = json_get_text(stated, "encoding", NULL),
        .sheet = json_get_text(stated, "source_sheet", NULL),
        .records_path = json_get_text(stated, "records", NULL),
        .text_fields = take_names(json_object_get(stated, "text_field")),
        .number_fields = take_names(json_object_get(stated, "number_field")),
        .as_is = json_get_flag(stated, "as_is", false),
        .stated = json_incref(stated),
    };
    return g_atomic_rc_box_dup(sizeof settings, &settings);
}

static void clear_settings(void *data)
{
    SourceSettings *settings = data;
    g_free(settings->text_fields);
    g_free(settings->number_fields);
    json_decref(settings->stated);
}

void source_settings_unref(const SourceSettings *settings)
{
    g_atomic_rc_box_release_full((void *)settings, clear_settings);
}
