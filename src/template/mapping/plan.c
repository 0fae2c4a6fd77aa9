#include "template/mapping/plan.h"

#include "base/file.h"
#include "base/option.h"
#include "base/text.h"
#include "infer/column_name.h"
#include "source/encoding.h"
#include "source/records.h"
#include "template/file.h"

#define PLAN_FORMAT "xlmason-plan"
enum { PLAN_VERSION = 2 };

/* Gives a column's letters, or 0 with the error. */
typedef int (*ColumnFinder)(void *data, const char *name, GError **error);

typedef struct {
    ColumnFinder find;
    void *data;
} Renamer;

static json_t *renamed(const Renamer *renamer, const char *name, GError **error)
{
    int column = renamer->find(renamer->data, name ? name : "", error);
    return column ? json_string(column_name(column).text) : NULL;
}

/* A member that names columns: as its text, as the texts that it lists, or as its keys. */
static bool rename_member(const Renamer *renamer, json_t *holder, const char *key, GError **error)
{
    json_t *old = json_object_get(holder, key);
    if (!old || json_is_null(old))
        return true;
    if (json_is_string(old))
        return !json_object_set_new(holder, key, renamed(renamer, json_string_value(old), error));
    EACH_JSON_AT (i, item, old)
        if (json_array_set_new(old, i, renamed(renamer, json_string_value(item), error)))
            return false;
    if (!json_is_object(old))
        return true;
    g_autoptr(json_t) fresh = json_object();
    EACH_MEMBER (name, item, old) {
        if (json_is_null(item) || (json_is_string(item) && !json_string_length(item)))
            continue;
        g_autoptr(json_t) letters = renamed(renamer, name, error);
        if (!letters)
            return false;
        json_object_set(fresh, json_string_value(letters), item);
    }
    return !json_object_set(holder, key, fresh);
}

static bool rename_columns(const Renamer *renamer, json_t *step, GError **error)
{
    static const char *const OWN[] = {"mapping",    "required", "unique",
                                      "separators", "rules",    "key"};
    static const char *const OF_GROUP[] = {"parent", "first_only", "continuation"};
    for (size_t i = 0; i < G_N_ELEMENTS(OWN); i++)
        if (!rename_member(renamer, step, OWN[i], error))
            return false;
    for (size_t i = 0; i < G_N_ELEMENTS(OF_GROUP); i++)
        if (!rename_member(renamer, json_object_get(step, "group"), OF_GROUP[i], error))
            return false;
    return true;
}

static ColumnNames *names_of(const Survey *survey, char *(*name_of)(const Survey *, int))
{
    ColumnNames *names = column_names_new();
    for (int column = 1; column <= survey->column_count; column++) {
        g_autofree char *name = name_of(survey, column);
        column_names_add(names, column, name, false);
    }
    return names;
}

/* The column of the nth with this name, or 0; and how many up to column `last` have it. */
static int find_nth(ColumnNames *names, const char *name, int nth, int last, int *count)
{
    g_autoptr(GArray) columns = column_names_alike(names, name);
    *count = 0;
    while (*count < (int)columns->len && g_array_index(columns, int, *count) <= last)
        ++*count;
    return nth >= 1 && nth <= *count ? g_array_index(columns, int, nth - 1) : 0;
}

typedef struct {
    Survey *survey;
    ColumnNames *labels, *codes;
    json_t *headers; /* The plan's: {"C": {"label", "code", "nth"}}. */
    GPtrArray *gone; /* While following: the names that were not found. */
} Columns;

static void columns_clear(Columns *columns)
{
    g_clear_pointer(&columns->survey, survey_free);
    g_clear_pointer(&columns->labels, column_names_free);
    g_clear_pointer(&columns->codes, column_names_free);
    g_clear_pointer(&columns->headers, json_decref);
    g_clear_pointer(&columns->gone, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Columns, columns_clear)

static bool columns_init(Columns *columns, Book *template, const char *sheet, int header_row,
                         json_t *headers, GError **error)
{
    columns->headers = headers ? json_incref(headers) : json_object();
    columns->gone = g_ptr_array_new_with_free_func(g_free);
    columns->survey = survey_new(template, template_is_text(template) ? NULL : sheet,
                                 (KnownRows){header_row}, error);
    if (!columns->survey)
        return false;
    columns->labels = names_of(columns->survey, survey_label);
    columns->codes = names_of(columns->survey, survey_code);
    return true;
}

/* Saving */

static void record_header(Columns *columns, int column)
{
    g_autofree char *label = survey_label(columns->survey, column);
    g_autofree char *code = survey_code(columns->survey, column);
    int nth;
    find_nth(*code ? columns->codes : columns->labels, *code ? code : label, 0, column, &nth);
    json_t *header = json_pack("{ssss*}", "label", label, "code", *code ? code : NULL);
    if (nth > 1)
        json_object_set_new(header, "nth", json_integer(nth));
    json_object_set_new(columns->headers, column_name(column).text, header);
}

static int find_and_record(void *data, const char *name, GError **error)
{
    Columns *columns = data;
    int column = survey_find_column(columns->survey, name, error);
    if (column)
        record_header(columns, column);
    return column;
}

/* An acceptance holds for the columns that it was given for, not for any that later data breaks. */
static json_t *accepted_here(const PlanParts *parts, Columns *columns)
{
    json_t *kept = json_array();
    EACH_ITEM (const Acceptance, accepted, parts->accepted) {
        if (accepted->sheet && !g_str_equal(accepted->sheet, columns->survey->sheet->name))
            continue;
        if (accepted->column)
            record_header(columns, accepted->column);
        json_array_append_new(
            kept, json_pack("{ss so s[s*] ss}", "code", finding_code_info(accepted->code)->name,
                            "reason", json_text(accepted->reason), "columns",
                            accepted->column ? column_name(accepted->column).text : NULL, "cause",
                            accepted->cause));
    }
    return kept;
}

static bool keep_settings(json_t *holder, const json_t *flags, GError **error)
{
    g_autoptr(SourceSettings) settings =
        source_settings(json_object_get(holder, "source_options"), flags, error);
    if (settings && json_object_size(settings->stated))
        json_object_set(holder, "source_options", settings->stated);
    return settings != NULL;
}

static json_t *make_step(const PlanParts *parts, const json_t *call, GError **error)
{
    g_autoptr(json_t) step = json_deep_copy(call);
    g_auto(Columns) columns = {0};
    if (!columns_init(&columns, parts->template, json_get_text(step, "sheet_name", NULL),
                      json_get_int(step, "header_row", 0), NULL, error) ||
        !rename_columns(&(Renamer){find_and_record, &columns}, step, error) ||
        !keep_settings(step, parts->flags, error))
        return NULL;
    EACH_JSON (join, json_object_get(step, "join"))
        if (!keep_settings(join, parts->flags, error))
            return NULL;
    json_object_del(step, "columns");

    /* The next template may hold more rows, or fewer. */
    if (json_get_int(step, "data_start_row", 0) == columns.survey->append_row)
        json_object_del(step, "data_start_row");
    g_autoptr(json_t) accepted = accepted_here(parts, &columns);
    if (json_array_size(accepted))
        json_object_set(step, "accept", accepted);
    json_object_set(step, "headers", columns.headers);
    return g_steal_pointer(&step);
}

bool plan_is_possible(const json_t *calls)
{
    EACH_JSON (call, calls)
        if (!json_object_size(json_object_get(call, "mapping")))
            return false;
    return json_array_size(calls) > 0;
}

static bool is_given(const json_t *holder, const GPtrArray *sources)
{
    g_autofree char *path = g_canonicalize_filename(json_get_text(holder, "source", ""), "/");
    for (guint i = 0; i < sources->len; i++) {
        g_autofree char *given = g_canonicalize_filename(sources->pdata[i], "/");
        size_t length = strlen(given);
        if (g_str_has_prefix(path, given) && (!path[length] || path[length] == '/'))
            return true;
    }
    return !json_object_get(holder, "source");
}

const char *plan_foreign_source(const json_t *calls, const GPtrArray *sources)
{
    EACH_JSON (call, calls) {
        if (!is_given(call, sources))
            return json_get_text(call, "source", "");
        EACH_JSON (join, json_object_get(call, "join"))
            if (!is_given(join, sources))
                return json_get_text(join, "source", "");
    }
    return NULL;
}

bool plan_save(const PlanParts *parts, const char *path, GError **error)
{
    json_t *sources = json_array(), *steps = json_array(), *call;
    g_autoptr(json_t) plan = json_pack("{sssisoso}", "format", PLAN_FORMAT, "version", PLAN_VERSION,
                                       "sources", sources, "sheets", steps);
    for (guint i = 0; parts->sources && i < parts->sources->len; i++)
        json_array_append_new(sources, json_text(parts->sources->pdata[i]));
    size_t i;
    json_array_foreach (parts->calls, i, call)
        if (json_array_append_new(steps, make_step(parts, call, error)))
            return false;
    g_autofree char *text = json_pretty(plan);
    char *file = g_strconcat(g_strchomp(text), "\n", NULL);
    g_autoptr(GBytes) bytes = g_bytes_new_take(file, strlen(file));
    return file_write(path, bytes, error);
}

/* Replaying */

static bool check_plan(const json_t *plan, GError **error)
{
    if (!g_str_equal(json_get_text(plan, "format", ""), PLAN_FORMAT))
        return fail(error, FAIL_INPUT, "it is not a plan: make one with %s",
                    option_name("save_plan", NULL).text);
    int version = json_get_int(plan, "version", 0);
    if (version < 1 || version > PLAN_VERSION)
        return fail(error, FAIL_INPUT,
                    "it has format version %d, but this xlmason reads up to version %d", version,
                    PLAN_VERSION);
    const json_t *steps = json_object_get(plan, "sheets");
    for (size_t i = 0; i < MAX(json_array_size(steps), 1); i++)
        if (!json_is_object(json_object_get(json_array_get(steps, i), "mapping")))
            return fail(error, FAIL_INPUT, "entry %zu of \"sheets\" has no \"mapping\"", i + 1);
    return true;
}

static void read_as_it_is(json_t *holder)
{
    if (!json_is_object(json_object_get(holder, "source_options")))
        json_object_set_new(holder, "source_options", json_object());
    json_t *options = json_object_get(holder, "source_options");
    if (!json_object_get(options, "as_is"))
        json_object_set_new(options, "as_is", json_true());
}

/* Version 1 saw a source's rows as they are, before variants inherited and image rows merged. */
static void migrate(json_t *plan)
{
    if (json_get_int(plan, "version", 0) > 1)
        return;
    EACH_JSON (step, json_object_get(plan, "sheets")) {
        read_as_it_is(step);
        EACH_JSON (join, json_object_get(step, "join"))
            read_as_it_is(join);
    }
}

json_t *plan_load(const char *path, GError **error)
{
    g_autoptr(GBytes) file = file_read(path, error);
    if (!file)
        return NULL;
    char encoding[ENCODING_NAME_SIZE] = "";
    bool bom;
    g_autoptr(GBytes) text = encoding_decode(file, encoding, &bom, error);
    g_autoptr(json_t) plan =
        text ? json_parse(g_bytes_get_data(text, NULL), g_bytes_get_size(text), error) : NULL;
    if (plan && check_plan(plan, error)) {
        migrate(plan);
        return g_steal_pointer(&plan);
    }
    return fail_at_null(error, "%s", path);
}

static int locate(const Columns *columns, const json_t *header, const char *letters)
{
    const char *label = json_get_text(header, "label", ""),
               *code = json_get_text(header, "code", "");
    int nth = json_get_int(header, "nth", 1), count;
    if (!*label && !*code)
        return column_parse(letters);
    if (!*code)
        return find_nth(columns->labels, label, nth, MAX_COLUMNS, &count);
    int column = find_nth(columns->codes, code, nth, MAX_COLUMNS, &count);
    if (column)
        return column;
    column = find_nth(columns->labels, label, 1, MAX_COLUMNS, &count);
    return count == 1 ? column : 0;
}

/* A column that is gone is noted, not failed on, so that one message names them all. */
static int find_moved(void *data, const char *name, GError **error G_GNUC_UNUSED)
{
    Columns *columns = data;
    const json_t *header = json_object_get(columns->headers, name);
    int column =
        header ? locate(columns, header, name) : survey_find_column(columns->survey, name, NULL);
    const char *label = json_get_text(header, "label", "");
    g_autofree char *title =
        g_strdup_printf("'%s'", *label ? label : json_get_text(header, "code", name));
    if (!column && !g_ptr_array_find_with_equal_func(columns->gone, title, g_str_equal, NULL))
        g_ptr_array_add(columns->gone, g_steal_pointer(&title));
    return column ? column : MAX_COLUMNS;
}

/* An entry without a cause is from before causes were told apart, and covers them all. */
static void read_acceptance(const json_t *entry, const char *sheet, GArray *accepted)
{
    Acceptance acceptance = {.sheet = sheet,
                             .cause = json_get_text(entry, "cause", NULL),
                             .reason = json_get_text(entry, "reason", ""),
                             .is_wide = true};
    if (!acceptance_code(json_get_text(entry, "code", ""), &acceptance.code, NULL))
        return;
    const json_t *columns = json_object_get(entry, "columns");
    acceptance.column = columns ? 0 : ANY_COLUMN;
    if (!json_array_size(columns) || !acceptance.cause)
        acceptances_add(accepted, acceptance);
    EACH_JSON (column, columns) {
        const char *letters = json_string_value(column);
        acceptance.column = letters ? column_parse(letters) : 0;
        acceptances_add(accepted, acceptance);
    }
}

static json_t *follow_at(const json_t *step, Book *template, const char *sheet, int header_row,
                         GArray *accepted, GError **error)
{
    g_auto(Columns) columns = {0};
    g_autoptr(json_t) call = json_deep_copy(step);
    Renamer renamer = {find_moved, &columns};
    if (!columns_init(&columns, template, sheet, header_row, json_object_get(step, "headers"),
                      error) ||
        !rename_columns(&renamer, call, error))
        return NULL;
    const Survey *survey = columns.survey;
    if (columns.gone->len) {
        g_ptr_array_add(columns.gone, NULL);
        g_autofree char *names = g_strjoinv(", ", (char **)columns.gone->pdata);
        return fail_null(
            error, FAIL_REFUSED,
            "sheet '%s' no longer has these columns of the plan: %s. Take them out of the plan, or "
            "make a new one",
            survey->sheet->name, names);
    }
    EACH_JSON (entry, json_object_get(call, "accept")) {
        rename_member(&renamer, entry, "columns", NULL);
        read_acceptance(entry, survey->sheet->name, accepted);
    }
    json_object_del(call, "accept");
    json_object_del(call, "headers");
    int64_t start = json_get_int(step, "data_start_row", 0);
    int64_t moved =
        survey->header_row - (int64_t)json_get_int(step, "header_row", survey->header_row);
    if (start)
        json_object_set_new(call, "data_start_row", json_integer(start + moved));
    json_object_set_new(call, "header_row", json_integer(survey->header_row));
    json_object_set_new(call, "sheet_name", json_text(survey->sheet->name));
    return g_steal_pointer(&call);
}

json_t *plan_follow(const json_t *step, Book *template, const char *sheet_name, GArray *accepted,
                    GError **error)
{
    const char *sheet = sheet_name ? sheet_name : json_get_text(step, "sheet_name", NULL);
    int header_row = json_get_int(step, "header_row", 0);
    /* The plan's own header row first; then, as rows may have moved too, the suggested one. */
    json_t *call = header_row ? follow_at(step, template, sheet, header_row, accepted, NULL) : NULL;
    return call ? call : follow_at(step, template, sheet, 0, accepted, error);
}
