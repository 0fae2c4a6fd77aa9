/*
 * What the sources add to a repair: a field for a column and, by the plan, the rejected products as
 * they are now, since the seller may have mended them in the shop.
 */
#include "base/array.h"
#include "base/option.h"
#include "template/mapping/asking.h"
#include "template/mapping/correction.h"
#include "template/notation.h"
#include "tools/fill_drift.h"
#include "tools/interview/rejected.h"

bool rejected_prepare_sources(Interview *interview, GError **error)
{
    if (interview->replay)
        return replay_is_whole(interview->replay) ||
               fail(
                   error, FAIL_REFUSED,
                   "the plan reads a field that the source lacks; fill by the plan first, or leave "
                   "out %s",
                   option_name("from", NULL).text);
    if (!interview->sources->len) {
        InterviewSource none = {.name = "", .records = records_new("the upload", "csv", NULL)};
        none.feeds = feeds_new(interview->survey, none.records, NULL, error);
        g_array_append_val(interview->sources, none);
        if (!none.feeds)
            return false;
    }
    EACH_ITEM (const InterviewSource, source, interview->sources)
        feeds_follow_plan(source->feeds, NULL, NULL, false);
    return true;
}

json_t *rejected_chosen_rules(const Interview *interview, guint source)
{
    const Feeds *feeds =
        interview_source_feeds(interview, source < interview->sources->len ? source : 0);
    json_t *rules = json_object();
    for (int column = 1; column <= interview->survey->column_count; column++) {
        const json_t *rule = feeds_rule(feeds, column, true);
        if (rule && feeds->columns[column].basis == FEED_ANSWERED &&
            !json_object_get(rule, "value"))
            json_object_set_new(rules, column_name(column).text, json_deep_copy(rule));
    }
    return rules;
}

/* The field that has most of the upload's keys, or -1. */
static int find_key_field(const Repair *repair, const Records *records)
{
    int best = -1, most = 0;
    for (int field = 0; field < records_field_count(records); field++) {
        g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
        for (int row = 0; row < records->count; row++) {
            g_autofree char *key = value_to_string(records_value(records, row, field));
            g_hash_table_add(met, GINT_TO_POINTER(repair_find_product(repair, key)));
        }
        g_hash_table_remove(met, NULL);
        if ((int)g_hash_table_size(met) > most) {
            most = (int)g_hash_table_size(met);
            best = field;
        }
    }
    return best;
}

/* A model's decisions are not made anew here, so such columns stay as the upload has them. */
static void drop_asking_rules(json_t *mapping)
{
    g_autoptr(json_t) all = json_copy(mapping);
    EACH_MEMBER (key, rule, all)
        if (rule_asks(rule))
            json_object_del(mapping, key);
}

/* The arguments of a fill from one source; null when it has nothing to give yet. */
static json_t *call_for(const Interview *interview, guint place, GError **error)
{
    const InterviewSource *source = &g_array_index(interview->sources, InterviewSource, place);
    g_autoptr(json_t) chosen = rejected_chosen_rules(interview, place);
    if (source->step) {
        json_t *call = json_deep_copy(source->step->call);
        json_object_update(json_object_get(call, "mapping"), chosen);
        g_autoptr(GPtrArray) mappings = plan_mappings(call);
        EACH (json_t, mapping, mappings)
            drop_asking_rules(mapping);
        return call;
    }
    if (!json_object_size(chosen))
        return json_null();
    const Repair *repair = interview->returned->repair;
    int field = find_key_field(repair, source->records);
    if (field < 0)
        return fail_null(error, FAIL_USAGE, "no field of %s has the upload's SKUs", source->name);
    json_object_set_new(
        chosen, column_name(repair->naming.key).text,
        json_pack("{so}", "field", json_text(records_field_name(source->records, field))));
    return json_pack("{so sO}", "source", json_text(source->name), "mapping", chosen);
}

static void take_values(const Interview *interview, const Mapped *mapped, const int *columns,
                        const json_t *chosen)
{
    ReturnedUpload *returned = interview->returned;
    const Repair *repair = returned->repair;
    guint key = 0;
    while (key < mapped->columns->len && columns[key] != repair->naming.key)
        key++;
    g_autoptr(ProductNamer) namer = product_namer_new();
    for (int number = 0; key < mapped->columns->len && number < mapped->row_count; number++) {
        const Value *values = mapped_row(mapped, number);
        g_autofree char *name = product_namer_next(namer, values[key]);
        int row = value_is_blank(values[key]) ? 0 : repair_find_product(repair, name);
        for (guint place = 0; row && place < mapped->columns->len; place++) {
            Address at = {row, columns[place]};
            bool is_wanted =
                repair->worst[row] || json_object_get(chosen, column_name(at.column).text);
            if (!is_wanted || place == key || value_is_blank(values[place]))
                continue;
            g_autofree char *own = repair_text_at(repair, at),
                            *text = value_to_string(values[place]);
            if (correction_values_agree(value_text(own), values[place]))
                continue;
            MendedCell cell = {.at = at, .text = g_string_chunk_insert(returned->texts, text)};
            g_array_append_val(returned->sourced, cell);
        }
    }
}

/* The questions that would settle another unit or currency are a replay's. */
static bool check_units(const Interview *interview, json_t *arguments, Mapped *mapped,
                        GError **error)
{
    FillCall call = {.context = interview->context,
                     .arguments = arguments,
                     .survey = interview->survey,
                     .mapped = mapped};
    if (!fill_check_drift(&call, NULL, error))
        return false;
    EACH (const Finding, finding, mapped->findings)
        if (finding->code == CODE_SOURCE_CONFLICT &&
            warning_is_about_one_run(finding->code, finding->cause))
            return fail(error, FAIL_REFUSED, "%s in a fill by the plan, or leave out %s",
                        finding->message, option_name("from", NULL).text);
    return true;
}

static bool read_source(const Interview *interview, guint place, const json_t *planned,
                        GError **error)
{
    const InterviewSource *source = &g_array_index(interview->sources, InterviewSource, place);
    const Survey *survey = interview->survey;
    g_autoptr(json_t) call = json_deep_copy(planned);
    g_autoptr(Mapped) mapped =
        mapping_gather(interview->context->root, call, interview->job->source_options,
                       records_share(source->records), error);
    if (!mapped || !check_units(interview, call, mapped, error) ||
        !mapping_apply(mapped, call, (MappingAsker){0}, error))
        return false;
    g_autofree int *columns = g_new0(int, mapped->columns->len);
    for (guint i = 0; i < mapped->columns->len; i++)
        if (!(columns[i] = survey_find_column(survey, mapped->columns->pdata[i], error)))
            return false;
    Corrected corrected = {0};
    bool is_read = notation_apply(mapped, survey, columns, error) &&
                   corrections_gather(call, survey, NULL, error) &&
                   corrections_apply(mapped, survey, columns, call, &corrected, error);
    corrected_clear(&corrected);
    g_autoptr(json_t) chosen = rejected_chosen_rules(interview, place);
    if (is_read)
        take_values(interview, mapped, columns, chosen);
    return is_read;
}

bool rejected_follow_answers(Interview *interview, GError **error)
{
    ReturnedUpload *returned = interview->returned;
    g_autoptr(json_t) calls = json_array();
    for (guint place = 0; place < interview->sources->len; place++)
        if (json_array_append_new(calls, call_for(interview, place, error)))
            return false;
    if (!json_equal(calls, returned->sourced_by)) {
        g_array_set_size(returned->sourced, 0);
        g_clear_pointer(&returned->sourced_by, json_decref);
        EACH_JSON_AT (place, call, calls)
            if (!json_is_null(call) && !read_source(interview, (guint)place, call, error))
                return false;
        returned->sourced_by = g_steal_pointer(&calls);
    }
    repair_follow(returned->repair, interview->job->answers, returned->sourced);
    return true;
}
