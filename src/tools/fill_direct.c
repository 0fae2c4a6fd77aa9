#include "tools/fill_direct.h"

#include "base/file.h"
#include "base/option.h"
#include "base/text.h"
#include "source/records.h"
#include "template/mapping/plan.h"
#include "tools/draft.h"
#include "tools/fill_template.h"

enum { NAMES_SHOWN = 20 };

typedef struct {
    ToolContext *context;
    Job *job;
    char *template_path; /* In the root, like the next. */
    char *draft;         /* NULL until the first fill. */
    int fills;
    json_t *accepted; /* {code, reason, sheet?, columns?} */

} Direct;

static void direct_clear(Direct *direct)
{
    g_free(direct->template_path);
    g_free(direct->draft);
    json_decref(direct->accepted);
    g_clear_pointer(&direct->job->remarks, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Direct, direct_clear)

/* The tool's own error is passed on as it is, since its kind decides the exit status. */
static json_t *call_tool(Direct *direct, const char *name, json_t *arguments, GError **error)
{
    const Tool *tool = tool_find(name, error);
    g_auto(ToolAnswer) answer = {0};
    if (!tool || !params_check(tool->params, arguments, error) ||
        !tool->run(direct->context, arguments, &answer, error))
        return NULL;
    return json_incref(answer.json);
}

static bool fill(Direct *direct, json_t *arguments, Records *opened, GError **error)
{
    g_autofree char *draft = NULL;
    do {
        g_free(draft);
        draft =
            g_strdup_printf("draft-%d%s", ++direct->fills, file_extension(direct->template_path));
    } while (root_exists(direct->context->root, draft));
    json_object_set_new(arguments, "template_path",
                        json_text(direct->draft ? direct->draft : direct->template_path));
    json_object_set_new(arguments, "output_path", json_text(draft));
    g_autoptr(json_t) answer =
        params_check(fill_template_tool.params, arguments, error)
            ? fill_template(direct->context, arguments, g_steal_pointer(&opened), error)
            : NULL;
    records_free(opened);
    g_free(direct->draft);
    direct->draft = g_steal_pointer(&draft);
    return answer != NULL;
}

/* Matching names */

static void append_names(GString *out, const GPtrArray *names)
{
    for (guint i = 0; i < MIN(names->len, NAMES_SHOWN); i++) {
        g_autofree char *name = text_shorten(names->pdata[i], 40);
        g_string_append_printf(out, "%s%s", i ? ", " : "", name);
    }
    if (names->len > NAMES_SHOWN)
        g_string_append_printf(out, " and %u more", names->len - NAMES_SHOWN);
}

/* The second column called "Image" takes the second such field, which is "Image (2)". */
static int field_for(const Records *records, const char *name, GHashTable *seen)
{
    if (!*name)
        return -1;
    char *key = text_match_key(name);
    int nth = GPOINTER_TO_INT(g_hash_table_lookup(seen, key)) + 1;
    g_hash_table_insert(seen, key, GINT_TO_POINTER(nth));
    g_autofree char *numbered = g_strdup_printf("%s (%d)", name, nth);
    int field = records_find(records, name);
    bool is_exact = field >= 0 && g_str_equal(records_field_name(records, field), name);
    return nth == 1 || (is_exact && records_find(records, numbered) < 0)
               ? field
               : records_find(records, numbered);
}

static json_t *match_names(const Survey *survey, const Records *records, GPtrArray *unmapped)
{
    g_autoptr(GHashTable) labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) codes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree bool *taken = g_new0(bool, records_field_count(records));
    json_t *mapping = json_object();
    for (int column = 1; column <= survey->column_count; column++) {
        g_autofree char *label = survey_label(survey, column), *code = survey_code(survey, column);
        int by_code = field_for(records, code, codes), by_label = field_for(records, label, labels);
        int field = by_code >= 0 ? by_code : by_label;
        if (field >= 0 && !taken[field]) {
            taken[field] = true;
            json_object_set_new(mapping, column_name(column).text,
                                json_string(records_field_name(records, field)));
        } else if (*label || *code) {
            g_ptr_array_add(unmapped, survey_column_title(survey, column));
        }
    }
    return mapping;
}

static bool fill_by_names(Direct *direct, const Survey *survey, const char *source, GError **error)
{
    g_autoptr(SourceSettings) settings = source_settings(NULL, direct->job->source_options, error);
    g_autoptr(Records) records =
        settings ? records_open(direct->context->root, source, settings, error) : NULL;
    if (!records)
        return false;
    g_autoptr(GPtrArray) unmapped = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(json_t) mapping = match_names(survey, records, unmapped);
    g_autoptr(GString) columns = g_string_new(NULL);
    append_names(columns, unmapped);
    if (!json_object_size(mapping)) {
        g_autoptr(GString) fields = g_string_new(NULL);
        append_names(fields, records->fields);
        return fail(error, FAIL_REFUSED,
                    "no field of %s is named like a column of sheet '%s'. Rename the fields, or "
                    "let a model map them.\n  Fields: %s\n  Columns: %s",
                    source, survey->sheet->name, fields->str, columns->str);
    }
    if (unmapped->len)
        g_ptr_array_add(direct->job->remarks,
                        g_strdup_printf("Columns left unmapped from %s: %s", source, columns->str));
    g_autoptr(json_t) arguments =
        json_pack("{sosisosO}", "sheet_name", json_text(survey->sheet->name), "header_row",
                  survey->header_row, "source", json_text(source), "mapping", mapping);
    if (direct->draft)
        json_object_set_new(arguments, "existing", json_string("keep"));
    return fill(direct, arguments, g_steal_pointer(&records), error);
}

static bool require_choice(const Direct *direct, const Survey *survey, GError **error)
{
    const GArray *occupied = survey->occupied;
    return !occupied->len || direct->job->choices.existing ||
           fail(error, FAIL_REFUSED,
                "sheet '%s' already holds %u row(s) from row %d, examples or earlier products: "
                "give %s to write below them, or %s to remove them",
                survey->sheet->name, occupied->len, g_array_index(occupied, int, 0),
                option_name("existing", "keep").text, option_name("existing", "replace").text);
}

static bool fill_all_by_names(Direct *direct, Book *template, GError **error)
{
    g_autoptr(Survey) survey = tool_survey(direct->context, template, NULL, error);
    if (!survey || !require_choice(direct, survey, error))
        return false;
    for (guint i = 0; i < direct->job->sources->len; i++)
        if (!fill_by_names(direct, survey, direct->job->sources->pdata[i], error))
            return false;
    return true;
}

/* Replaying a plan */

/* The job's source of the same name; else the one in the same place among the sources. */
static bool choose_source(const Direct *direct, const json_t *plan, json_t *holder, GError **error)
{
    GPtrArray *given = direct->job->sources;
    const char *name = json_get_text(holder, "source", "");
    const json_t *planned = json_object_get(plan, "sources");
    if (g_ptr_array_find_with_equal_func(given, name, g_str_equal, NULL))
        return true;
    size_t count = MAX(json_array_size(planned), 1), place = 0;
    while (count > 1 && place < count &&
           g_strcmp0(json_string_value(json_array_get(planned, place)), name) != 0)
        place++;
    if (place == count || count != given->len)
        return fail(error, FAIL_USAGE,
                    "the plan reads '%s': give a source of that name, or %zu source(s) in the "
                    "order of the plan's \"sources\"",
                    name, count);
    json_object_set_new(holder, "source", json_text(given->pdata[place]));
    return true;
}

static bool replay_step(Direct *direct, const json_t *plan, json_t *call, GError **error)
{
    size_t i;
    json_t *join;
    json_array_foreach (json_object_get(call, "join"), i, join)
        if (!choose_source(direct, plan, join, error))
            return false;
    return choose_source(direct, plan, call, error) && fill(direct, call, NULL, error);
}

static bool replay(Direct *direct, Book *template, const char *path, GError **error)
{
    g_autoptr(json_t) plan = plan_load(path, error);
    if (!plan)
        return false;
    const json_t *steps = json_object_get(plan, "sheets");
    size_t planned = MAX(json_array_size(json_object_get(plan, "sources")), 1), i;
    if (direct->job->sources->len > planned)
        return fail(error, FAIL_USAGE,
                    "the plan reads %zu source(s), but %u were given; to read several files as "
                    "one, put them in a folder",
                    planned, direct->job->sources->len);
    const char *sheet = json_array_size(steps) == 1 ? direct->job->choices.sheet : NULL;
    json_t *step;
    json_array_foreach (steps, i, step) {
        g_autoptr(json_t) call = plan_follow(step, template, sheet, direct->accepted, error);
        if (!call || !replay_step(direct, plan, call, error))
            return false;
    }
    return true;
}

/* Storing */

static bool covers(const json_t *entry, const json_t *blocker)
{
    const char *sheet = json_get_text(entry, "sheet", NULL);
    if (!json_equal(json_object_get(entry, "code"), json_object_get(blocker, "code")) ||
        (sheet && !g_str_equal(json_get_text(blocker, "sheet", sheet), sheet)))
        return false;
    const json_t *columns = json_object_get(entry, "columns");
    Range cells;
    if (!columns || !range_parse(json_get_text(blocker, "cell", ""), &cells, NULL) ||
        range_width(cells) > 1)
        return true;
    for (size_t i = 0; i < json_array_size(columns); i++)
        if (g_strcmp0(json_string_value(json_array_get(columns, i)),
                      column_name(cells.left).text) == 0)
            return true;
    return false;
}

/* Adds the blockers that were accepted beforehand to `accept`, and the others to `open`. */
static void sort_blockers(const Direct *direct, const json_t *blockers, json_t *accept,
                          GString *open)
{
    size_t i, j;
    json_t *blocker, *entry;
    json_array_foreach (blockers, i, blocker) {
        const json_t *covering = NULL;
        json_array_foreach (direct->accepted, j, entry)
            covering = covers(entry, blocker) ? entry : covering;
        const char *code = json_get_text(blocker, "code", "");
        const char *cell = json_get_text(blocker, "cell", "");
        if (covering)
            json_array_append_new(accept, json_pack("{ssss}", "code", code, "reason",
                                                    json_get_text(covering, "reason", "")));
        else
            g_string_append_printf(open, "\n  %s%s%s: %s", code, *cell ? " at " : "", cell,
                                   json_get_text(blocker, "message", ""));
    }
}

static bool store(Direct *direct, GError **error)
{
    g_autoptr(json_t) arguments = json_pack("{so}", "path", json_text(direct->draft));
    g_autoptr(GString) open = g_string_new(NULL);
    /* The gate takes an acceptance only of what it has shown. */
    for (int attempt = 0; attempt < 2 && !open->len; attempt++) {
        g_autoptr(json_t) answer = call_tool(direct, "store_workbook", arguments, error);
        if (!answer || json_get_flag(answer, "stored", false))
            return answer != NULL;
        json_t *accept = json_array();
        json_object_set_new(arguments, "accept", accept);
        if (attempt)
            json_array_clear(direct->accepted);
        sort_blockers(direct, json_object_get(answer, "blockers"), accept, open);
    }
    return fail(error, FAIL_REFUSED,
                "nothing was stored. Mend these, or let a warning through with %s:%s",
                option_name("accept", "CODE").text, open->str);
}

static void accept_flags(Direct *direct)
{
    for (char **code = direct->job->accept; code && *code; code++)
        json_array_append_new(direct->accepted, json_pack("{soss}", "code", json_text(*code),
                                                          "reason", "the user accepted it"));
}

bool fill_without_model(ToolContext *context, GError **error)
{
    Job *job = context->job;
    g_auto(Direct) direct = {context, job, g_path_get_basename(job->original),
                             .accepted = json_array()};
    job->remarks = g_ptr_array_new_with_free_func(g_free);
    const char *plan = job->replay;
    g_autoptr(Book) template = tool_open_template(context, direct.template_path, error);
    if (!template || !(plan ? replay(&direct, template, plan, error)
                            : fill_all_by_names(&direct, template, error)))
        return false;
    accept_flags(&direct);
    return store(&direct, error);
}
