#include "tools/fill_for_plan.h"

#include "base/file.h"
#include "template/decision/decision.h"
#include "template/mapping/plan.h"
#include "template/rules.h"

enum { VALUES_NAMED = 8, VALUE_CHARACTERS = 40 };

/* Whose a source is */

static void add_prints(Root *root, const char *path, GChecksum *sum)
{
    g_checksum_update(sum, (const guchar *)path, -1);
    g_autoptr(GPtrArray) names = root_is_folder(root, path) ? root_list(root, path, NULL) : NULL;
    g_autoptr(GBytes) file = names ? NULL : root_read(root, path, NULL);
    uint64_t print = file ? file_fingerprint(file) : 0;
    g_checksum_update(sum, (const guchar *)&print, sizeof print);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *inner = g_build_filename(path, names->pdata[i], NULL);
        /* A folder's own folders are not read, and a link could lead back to it. */
        if (root_is_file(root, inner))
            add_prints(root, inner, sum);
    }
}

static json_t *print_of(Root *root, const char *path)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    add_prints(root, path, sum);
    return json_string(g_checksum_get_string(sum));
}

static void seal(ToolContext *context, const char *path)
{
    Root *root = context->root;
    g_autofree char *key = g_canonicalize_filename(path, "/");
    json_object_set_new(context->plan.prints, key, print_of(root, key + 1));
    g_autoptr(GPtrArray) names = root_is_folder(root, path) ? root_list(root, path, NULL) : NULL;
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *inner = g_build_filename(path, names->pdata[i], NULL);
        seal(context, inner);
    }
}

void job_seal_sources(ToolContext *context)
{
    EACH (const char, name, context->job->sources)
        seal(context, name);
}

/* What was once altered stays the model's, since a draft may have been filled from it. */
static bool is_made(ToolContext *context, const char *path)
{
    if (!json_object_size(context->plan.prints))
        return false;
    const char *folder = root_folder(context->root);
    g_autofree char *key =
        g_canonicalize_filename(path + (g_str_has_prefix(path, folder) ? strlen(folder) : 0), "/");
    const json_t *given = json_object_get(context->plan.prints, key);
    g_autoptr(json_t) now = json_is_string(given) ? print_of(context->root, key + 1) : NULL;
    if (json_equal(given, now))
        return false;
    json_object_set_new(context->plan.prints, key, json_null());
    return true;
}

const char *job_made_source(ToolContext *context, const json_t *calls)
{
    EACH_JSON (call, calls) {
        g_autoptr(GPtrArray) readers = plan_readers(call);
        EACH (const json_t, reader, readers) {
            const char *source = json_get_text(reader, "source", NULL);
            if (source && is_made(context, source))
                return source;
        }
    }
    return NULL;
}

static void credit_made_sources(FillCall *call)
{
    json_t *provenance = call->mapped->provenance;
    g_autoptr(GPtrArray) readers = plan_readers(call->arguments);
    EACH (const json_t, reader, readers) {
        const char *source = json_get_text(reader, "source", "");
        if (!is_made(call->context, source))
            continue;
        json_array_append_new(
            json_object_get(provenance, "notes"),
            json_sprintf("%s is not as you gave it: its values were written by the model", source));
        EACH_JSON (entry, json_object_get(provenance, "columns")) {
            const json_t *joined = json_object_get(entry, "joined_sources");
            bool is_main = reader == call->arguments && !json_object_get(entry, "is_constant");
            if (is_main || json_object_get(joined, source))
                json_object_set_new(entry, "written_by_model", json_true());
        }
    }
}

/* What the plan keeps */

static void note_fields(FillCall *call)
{
    g_autoptr(GPtrArray) readers = plan_readers(call->arguments);
    guint place = 0;
    EACH (const json_t, reader, readers) {
        const GPtrArray *read = call->mapped->sources;
        /* Each source comes before the records that are made from it. */
        while (place < read->len && !g_str_equal(((Records *)read->pdata[place])->name,
                                                 json_get_text(reader, "source", "")))
            place++;
        if (place == read->len)
            return;
        g_autofree char *key = plan_source_key(reader);
        json_object_set_new(call->context->plan.fields, key,
                            json_texts(((Records *)read->pdata[place])->fields));
        place += 1 + (reader == call->arguments ? json_array_size(json_object_get(reader, "expand"))
                                                : 1);
    }
}

static bool has_list(const FillCall *call, const char *key)
{
    const Survey *survey = call->survey;
    g_autoptr(Rules) rules = rules_new(survey->sheet, survey->data_start_row);
    Address at = {call->totals.first_row, survey_find_column(survey, key, NULL)};
    const Validation *validation = at.row && at.column ? rules_at(rules, at) : NULL;
    return validation && validation->kind == VALIDATE_LIST;
}

/*
 * Whether a value that the table lacks deserves a question next time. It does not where the table
 * only mends a few values, or where the column's own list will catch it.
 */
static bool translates(const FillCall *call, const json_t *entry)
{
    const json_t *rule = json_object_get(entry, "rule"), *passed = json_object_get(entry, "passed");
    if (!passed || json_object_get(rule, "known"))
        return false;
    if (json_object_get(rule, "default"))
        return true;
    return json_object_size(json_object_get(rule, "table")) > json_array_size(passed) &&
           !has_list(call, json_get_text(entry, "column", ""));
}

/* The provenance has an entry for each rule, in the order of the three mappings. */
static void annotate_rules(FillCall *call)
{
    g_autoptr(GPtrArray) mappings = plan_mappings(call->arguments);
    size_t next = 0;
    EACH (json_t, mapping, mappings) {
        EACH_MEMBER (key, given, mapping) {
            const json_t *entry =
                json_array_get(json_object_get(call->mapped->provenance, "columns"), next);
            bool is_left_out =
                json_is_null(given) || (json_is_string(given) && !json_string_length(given));
            if (is_left_out || !g_str_equal(key, json_get_text(entry, "column", "")))
                continue;
            next++;
            g_autoptr(json_t) notes = json_object();
            if (translates(call, entry))
                json_object_set(notes, "known", json_object_get(entry, "passed"));
            if (json_object_get(entry, "written_by_model"))
                json_object_set_new(notes, "by_model", json_true());
            if (!json_object_size(notes))
                continue;
            json_t *rule = json_is_object(given) ? given : json_object_get(entry, "rule");
            json_object_update(rule, notes);
            json_object_set(mapping, key, rule);
        }
    }
}

/* New values */

static void warn_of_new_values(FillCall *call, int column, guint first)
{
    const GArray *cells = call->notes->new_cells;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = first; i < cells->len; i++) {
        const NewCell *cell = &g_array_index(cells, NewCell, i);
        if (cell->at.column != column || !cell->given ||
            !g_hash_table_add(seen, (char *)cell->given) || g_hash_table_size(seen) > VALUES_NAMED)
            continue;
        g_autofree char *quoted = value_quote(value_text(cell->given), VALUE_CHARACTERS);
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", quoted);
    }
    guint count = g_hash_table_size(seen);
    if (!count)
        return;
    g_autofree char *title = survey_column_title(call->survey, column);
    findings_add(call->notes->findings, CODE_NEW_VALUE, call->survey->sheet->name,
                 (Range){call->totals.first_row, column, call->totals.last_row, column},
                 "%s: %u value(s) are new to its table: %s%s; say what stands for each", title,
                 count, names->str, count > VALUES_NAMED ? " and more" : "")
        ->column = column;
}

/* Of a draft that has only some of the rows, the undecided ones may be none. */
static void drop_undecided(FillCall *call, int column, guint first)
{
    const GArray *cells = call->notes->new_cells;
    for (guint i = first; i < cells->len; i++)
        if (g_array_index(cells, NewCell, i).at.column == column &&
            !g_array_index(cells, NewCell, i).given)
            return;
    Findings *findings = call->mapped->findings;
    for (guint i = findings->len; i-- > 0;) {
        const Finding *finding = findings->pdata[i];
        if (!g_strcmp0(finding->cause, CAUSE_UNDECIDED) &&
            survey_find_column(call->survey, json_get_text(finding->details, "column", ""), NULL) ==
                column)
            g_ptr_array_remove_index(findings, i);
    }
}

static void note_new_values(FillCall *call)
{
    const Mapped *mapped = call->mapped;
    DraftNotes *notes = call->notes;
    if (!mapped->new_values->len)
        return;
    /* The rows that were written are the last that were placed. */
    g_autofree int *rows = g_new0(int, mapped->row_count);
    guint place = notes->placed->len, first = notes->new_cells->len;
    for (int row = mapped->row_count; row-- > 0;)
        if (!call->extras.wanted || call->extras.wanted[row])
            rows[row] = g_array_index(notes->placed, PlacedRow, --place).row;
    EACH_ITEM (const NewValue, met, mapped->new_values) {
        NewCell cell = {.fill = (int)notes->declarations->len - 1,
                        .at = {rows[met->row], g_array_index(call->columns, int, met->place)},
                        .given = met->value};
        if (cell.at.row)
            g_array_append_val(notes->new_cells, cell);
    }
    EACH_ITEM (const int, column, call->columns) {
        warn_of_new_values(call, *column, first);
        if (call->extras.wanted)
            drop_undecided(call, *column, first);
    }
}

void fill_note_for_plan(FillCall *call)
{
    const Job *job = call->context->job;
    note_new_values(call);
    if (job && (job->save_as || job->replay)) {
        note_fields(call);
        annotate_rules(call);
    }
    credit_made_sources(call);
}

json_t *fill_plan_advice(const FillCall *call)
{
    const Job *job = call->context->job;
    if (!job || !job->save_as)
        return NULL;
    if (json_array_size(json_object_get(call->arguments, "rows")))
        return json_string("The user wants a plan to replay, which cannot hold rows given by "
                           "hand: use source and mapping if you can.");
    const char *made = job_made_source(call->context, call->notes->calls);
    return made ? json_sprintf("The user wants a plan to replay, which would lack what you wrote "
                               "to %s: map the source as given, with where, table and lua, if you "
                               "can.",
                               made)
                : NULL;
}
