#include "tools/fill_account.h"

#include "infer/meaning.h"
#include "template/mapping/conflict.h"
#include "template/mapping/variants.h"
#include "template/report.h"
#include "tools/brief_findings.h"
#include "tools/fill_for_plan.h"

enum { WARNING_CHARACTERS = 11000, KEYS_NAMED = 20 };

static void check_currencies(FillCall *call)
{
    EACH_JSON (entry, json_object_get(call->mapped->provenance, "columns")) {
        const char *key = json_get_text(entry, "column", "");
        const json_t *rule = json_object_get(json_object_get(call->arguments, "mapping"), key);
        int column = survey_find_column(call->survey, key, NULL);
        if (!column || json_object_get(rule, "times"))
            continue;
        g_autofree char *label = survey_label(call->survey, column);
        g_autofree char *conflict =
            conflict_with_label(json_object_get(entry, "currencies"), label);
        if (conflict)
            findings_add(call->mapped->findings, CODE_SOURCE_CONFLICT, NULL, (Range){0}, "%s",
                         conflict)
                ->details = json_pack("{ss}", "column", key);
    }
}

static bool takes_stock(const Survey *survey, int column)
{
    if (!column || column > survey->column_count)
        return false;
    g_autofree char *label = survey_label(survey, column), *code = survey_code(survey, column);
    Meaning meaning = meaning_of((ColumnWords){.label = label, .code = *code ? code : NULL});
    return meaning.kind == MEANING_STOCK && !meaning.has_known_detail;
}

static void keep_source_findings(FillCall *call)
{
    check_currencies(call);
    EACH (Finding, finding, call->mapped->findings) {
        const char *name = json_get_text(finding->details, "column", NULL);
        int column = name ? survey_find_column(call->survey, name, NULL) : 0;
        if (!g_strcmp0(finding->cause, CAUSE_SHARED_STOCK) && !takes_stock(call->survey, column))
            continue;
        Range cells = {call->totals.first_row, column, call->totals.last_row, column};
        Finding *kept =
            findings_add(call->notes->findings, finding->code, call->survey->sheet->name,
                         column ? cells : (Range){0}, "%s", finding->message);
        kept->severity = finding->severity;
        kept->cause = finding->cause;
        kept->column = column;
        if (json_object_get(finding->details, "records"))
            kept->details =
                json_pack("{sO}", "records", json_object_get(finding->details, "records"));
        else if (finding->code == CODE_STALE_CORRECTION ||
                 json_object_get(finding->details, "unit"))
            kept->details = json_incref(finding->details);
    }
}

static Finding *name_keys(FillCall *call, const GPtrArray *keys, const char *fate)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < MIN(keys->len, KEYS_NAMED); i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", (char *)keys->pdata[i]);
    Finding *finding =
        findings_add(call->notes->findings, CODE_SOURCE_GAP, call->survey->sheet->name, (Range){0},
                     "%u key(s) match no earlier row, and %s: %s%s", keys->len, fate, names->str,
                     keys->len > KEYS_NAMED ? " and more" : "");
    finding->column = call->request.key_column;
    finding->details = json_pack("{si}", "records", (int)keys->len);
    return finding;
}

static void keep_unmatched_keys(FillCall *call)
{
    if (call->new_keys->len)
        name_keys(call, call->new_keys, "are added as new products")->severity = SEVERITY_NOTE;
    if (call->left_keys->len)
        name_keys(call, call->left_keys, "are left out, since they are no whole new products")
            ->cause = "unknown_key";
}

static void count(json_t *counts, const char *key, int more)
{
    if (more)
        json_object_set_new(counts, key, json_integer(json_get_int(counts, key, 0) + more));
}

static void count_records(FillCall *call)
{
    const Mapped *mapped = call->mapped;
    count(call->counts, "records_read",
          mapped->records_dropped ? json_get_int(mapped->provenance, "records", 0) : 0);
    count(call->counts, "records_dropped_by_where", mapped->records_dropped);
    EACH_ITEM (const Join, join, mapped->joins) {
        count(call->counts, "records_without_a_join", join->unmatched);
        count(call->counts, "records_dropped_by_join", join->unused);
    }
}

/* What the user gave is not the model's. */
static void credit_user(FillCall *call)
{
    const Job *job = call->context->job;
    EACH_JSON (entry, json_object_get(call->mapped->provenance, "columns")) {
        int column = survey_find_column(call->survey, json_get_text(entry, "column", ""), NULL);
        bool is_users = job->mapped_by_user;
        EACH_ITEM (const FillAnswer, answer, job->answers)
            is_users |= answer->kind == ANSWER_CONSTANT &&
                        survey_find_column(call->survey, answer->column, NULL) == column;
        if (json_get_flag(json_object_get(entry, "rule"), "by_model", false))
            continue;
        if (job->replay && !is_users && json_object_get(entry, "written_by_model"))
            json_object_set_new(entry, "given_by_plan", json_true());
        if (is_users || job->replay)
            json_object_del(entry, "written_by_model");
    }
    /* The user has just been asked about each value that needed it. */
    if (job->mapped_by_user)
        json_object_del(call->mapped->provenance, "untranslated");
}

/* A value of a product that was held back is no sample of the result. */
static void sample_wanted_rows(FillCall *call)
{
    const Mapped *mapped = call->mapped;
    EACH_JSON (entry, json_object_get(mapped->provenance, "columns")) {
        guint place;
        if (!g_ptr_array_find_with_equal_func(mapped->columns, json_get_text(entry, "column", ""),
                                              g_str_equal, &place) ||
            json_object_get(entry, "is_constant"))
            continue;
        Value sample = value_empty();
        for (int row = 0; row < mapped->row_count && value_is_blank(sample); row++)
            if (call->extras.wanted[row])
                sample = mapped_row(mapped, row)[place];
        json_object_set_new(entry, "sample", json_from_value(sample));
    }
}

void fill_keep_account(FillCall *call)
{
    GPtrArray *lines = call->notes->report;
    report_totals(lines, call->survey, &call->totals);
    keep_unmatched_keys(call);
    if (!call->mapped) {
        report_given_rows(lines, call->survey, &call->request,
                          json_object_get(call->arguments, "rows"));
        return;
    }
    count_records(call);
    if (call->extras.wanted)
        sample_wanted_rows(call);
    if (call->context->job)
        credit_user(call);
    fill_note_for_plan(call);
    report_mapping(lines, call->survey, call->mapped->provenance);
    keep_source_findings(call);
    g_clear_pointer(&call->mapped, mapped_free);
}

json_t *fill_describe_result(const FillCall *call)
{
    const FillTotals *totals = &call->totals;
    g_autoptr(Findings) findings = findings_new();
    findings_add_copies(findings, call->fresh->review->findings);
    findings_add_copies(findings, call->notes->findings);
    json_t *result = json_pack("{si so si si so}", "rows_written", totals->rows_written,
                               "sheet_name", json_text(call->survey->sheet->name), "first_row",
                               totals->first_row, "last_row", totals->last_row, "warnings",
                               findings_for_caller(call->context, findings, WARNING_CHARACTERS));
    json_object_update(result, call->counts);
    count(result, "keys_left_out", (int)call->left_keys->len);
    if (totals->rows_updated)
        json_object_set_new(result, "rows_updated", json_integer(totals->rows_updated));
    if (totals->rows_cleared)
        json_object_set_new(result, "rows_removed", json_integer(totals->rows_cleared));
    json_object_set_new(result, "plan", fill_plan_advice(call));
    json_object_set_new(
        result, "next",
        json_take_text(findings_block(findings)
                           ? g_strdup_printf("Fix what you can by filling %s again. If the rest is "
                                             "right as it is, call store_workbook with path %s.",
                                             call->input, call->output)
                           : g_strdup_printf("Call store_workbook with path %s.", call->output)));
    return result;
}
