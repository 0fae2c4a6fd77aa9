/* An interview about an upload that came back. Its draft is the upload with some cells changed. */
#include "tools/interview/rejected.h"
#include "base/array.h"
#include "base/file.h"
#include "base/option.h"
#include "template/catalogue_news.h"
#include "template/file.h"
#include "template/mapping/plan.h"
#include "template/rejection/lessons.h"
#include "template/rejection/narrow.h"
#include "tools/draft.h"
#include "tools/fill_template.h"
#include "tools/store.h"

void returned_upload_free(ReturnedUpload *returned)
{
    if (!returned)
        return;
    repair_free(returned->repair);
    json_decref(returned->plan);
    json_decref(returned->checks);
    g_array_unref(returned->steps);
    json_decref(returned->sourced_by);
    g_array_unref(returned->sourced);
    g_string_chunk_free(returned->texts);
    g_free(returned);
}

/* A mend is judged as the plan's own fills are. */
static bool find_steps(Interview *interview, GError **error)
{
    ReturnedUpload *returned = interview->returned;
    const Sheet *sheet = interview->survey->sheet;
    json_t *steps = json_object_get(returned->plan, "sheets");
    EACH_JSON_AT (place, step, steps) {
        g_auto(FollowedStep) followed = {0};
        UserChoices user = {.sheet = json_array_size(steps) == 1 ? sheet->name : NULL};
        if (!plan_follow(step, interview->template, user, NULL, &followed, error))
            return fail_at(error, "%s does not fit the upload", interview->job->replay);
        if (followed.survey->sheet != sheet)
            continue;
        if (followed.gone->len)
            return fail(
                error, FAIL_USAGE,
                "%s fills a column '%s', which the upload lacks; give the plan that made it",
                interview->job->replay, g_array_index(followed.gone, GoneColumn, 0).name);
        if (!returned->steps->len)
            returned->checks =
                json_pack("{sO* sO*}", "rules", json_object_get(followed.call, "rules"),
                          "separators", json_object_get(followed.call, "separators"));
        g_array_append_val(returned->steps, place);
        EACH_ITEM (const Acceptance, accepted, interview->replay ? NULL : followed.accepted)
            acceptances_add(interview->context->plan.accepted, *accepted);
    }
    return returned->steps->len ||
           fail(error, FAIL_USAGE,
                "%s does not fill sheet '%s'; give the plan that made the upload",
                interview->job->replay, sheet->name);
}

static bool check_fit(const Interview *interview, const Rejections *rejections, GError **error)
{
    Job *job = interview->job;
    job->is_needless = !rejections->list->len;
    const char *key = NULL, *elsewhere = NULL;
    EACH_ITEM (const Rejection, rejection, rejections->list) {
        if (rejection->row && g_str_equal(rejection->sheet, interview->survey->sheet->name))
            return true;
        key = key ? key : rejection->key;
        elsewhere = rejection->row ? rejection->sheet : elsewhere;
    }
    if (!rejections->list->len)
        return fail(error, FAIL_REFUSED, "%s has no errors or warnings, so there is nothing to fix",
                    job->rejected);
    if (elsewhere)
        return fail(error, FAIL_USAGE, "the rejected products are on another sheet; add %s",
                    option_name("sheet", elsewhere).text);
    return !key || fail(error, FAIL_USAGE,
                        "%s has none of the products of %s, such as '%s'; give the very file that "
                        "was uploaded",
                        job->original, job->rejected, key);
}

bool rejected_open(Interview *interview, GError **error)
{
    const Job *job = interview->job;
    const Survey *upload = interview->survey;
    if (!upload->occupied->len)
        return fail(error, FAIL_USAGE,
                    "sheet '%s' of %s has no products; give the filled file that was uploaded",
                    upload->sheet->name, job->original);
    g_autoptr(GBytes) report = file_read(job->rejected, error);
    g_autoptr(Rejections) rejections =
        report ? rejections_read(report, job->rejected, upload, error) : NULL;
    if (rejections)
        rejections_tie_elsewhere(rejections, upload);
    if (!rejections || !check_fit(interview, rejections, error))
        return false;
    ReturnedUpload *returned = interview->returned = g_new(ReturnedUpload, 1);
    *returned = (ReturnedUpload){.repair = repair_new(upload, g_steal_pointer(&rejections)),
                                 .steps = g_array_new(false, false, sizeof(size_t)),
                                 .sourced = g_array_new(false, false, sizeof(MendedCell)),
                                 .texts = g_string_chunk_new(1 << 12)};
    /* An answer may need a column that a later one names. */
    repair_follow(returned->repair, job->answers, NULL);
    return !job->replay ||
           ((returned->plan = plan_load(job->replay, error)) && find_steps(interview, error));
}

/* Drafting */

/* The review looks only at what was written, and an emptied cell holds nothing. */
static void check_emptied(const Interview *interview, Findings *findings)
{
    int reported = 0;
    EACH_ITEM (const MendedCell, cell, interview->returned->repair->cells) {
        int column = cell->at.column;
        if (*cell->text || column == reported || !interview_requires(interview, column))
            continue;
        g_autofree char *title = survey_column_title(interview->survey, column);
        Finding *finding =
            findings_add(findings, CODE_MISSING_REQUIRED, interview->survey->sheet->name,
                         range_of(cell->at), "%s is required, but was emptied for %s", title,
                         (char *)interview->returned->repair->products->pdata[cell->at.row]);
        finding->cause = "empty";
        finding->column = reported = column;
    }
}

/* Nobody has typed or seen a price that the source gives. */
static void check_sourced_prices(const Interview *interview, Findings *findings)
{
    const Repair *repair = interview->returned->repair;
    int reported = 0;
    EACH_ITEM (const MendedCell, cell, repair->cells) {
        int column = cell->at.column;
        if (cell->kind != MEND_FROM_SOURCE || column == reported ||
            column > repair->upload->column_count ||
            !meaning_is(requirements_meaning(interview->requirements, column), MEANING_PRICE))
            continue;
        g_autofree char *before = repair_text_at(repair, cell->at);
        if (!price_has_jumped(before, cell->text))
            continue;
        g_autofree char *title = survey_column_title(repair->upload, column);
        findings_add(findings, CODE_PRICE_JUMP, repair->upload->sheet->name, range_of(cell->at),
                     "%s: the source moves a price about tenfold or more, as for %s from %s to %s; "
                     "check its "
                     "decimal mark and currency",
                     title, (char *)repair->products->pdata[cell->at.row], before, cell->text)
            ->column = reported = column;
    }
}

/* That products are there, and that some are changed and others not, is the very purpose. */
static void drop_expected(Findings *findings)
{
    for (guint i = findings->len; i-- > 0;) {
        const Finding *finding = findings->pdata[i];
        bool is_expected =
            finding->code == CODE_NO_CHANGE || finding->code == CODE_EXAMPLES_LEFT ||
            (finding->code == CODE_OVERWROTE_CELLS && finding->severity == SEVERITY_NOTE);
        if (is_expected)
            g_ptr_array_remove_index(findings, i);
    }
}

bool rejected_write_draft(Interview *interview, GError **error)
{
    ReturnedUpload *returned = interview->returned;
    if (interview->blockers && interview->drafted_calls)
        return true;
    g_clear_pointer(&interview->blockers, g_ptr_array_unref);
    if (!rejected_follow_answers(interview, error))
        return false;
    g_autoptr(json_t) call =
        json_pack("{so si}", "sheet_name", json_text(interview->survey->sheet->name), "header_row",
                  interview->survey->header_row);
    g_autoptr(json_t) checks = json_deep_copy(returned->checks);
    json_object_update(call, checks);
    g_clear_pointer(&interview->draft, g_free);
    if (!fill_next_draft(interview->context, &interview->draft, call,
                         (FillExtras){.mends = returned->repair->cells}, error))
        return false;
    FreshDraft *fresh = interview->context->fresh_draft;
    drop_expected(fresh->review->findings);
    check_emptied(interview, fresh->notes->findings);
    check_sourced_prices(interview, fresh->notes->findings);
    json_decref(interview->drafted_calls);
    interview->drafted_calls = g_steal_pointer(&call);
    return true;
}

/* Storing */

static bool is_worth_sending(const Repair *repair)
{
    EACH (const RejectionCause, cause, repair->causes)
        if (cause->first->remedy == REMEDY_RESEND && cause->rows->len)
            return true;
    return repair->cells->len > 0;
}

static int count_still_refused(const Repair *repair)
{
    g_autoptr(GHashTable) rows = g_hash_table_new(NULL, NULL);
    EACH (const RejectionCause, cause, repair->causes) {
        Remedy remedy = cause->first->remedy;
        bool stands = cause->first->severity == SEVERITY_ERROR &&
                      (remedy == REMEDY_EDIT || remedy == REMEDY_APPROVAL);
        EACH_ITEM (const int, row, stands ? cause->rows : NULL)
            if (!repair_covers(repair, cause, *row) ||
                (remedy == REMEDY_APPROVAL && !cause->column))
                g_hash_table_add(rows, GINT_TO_POINTER(*row));
    }
    return (int)g_hash_table_size(rows);
}

static char *describe_rows(const Repair *repair, const GArray *rows)
{
    guint all = repair->upload->occupied->len, siblings = 0, unsent = 0;
    for (int row = 0; row < repair->upload->append_row; row++)
        unsent += repair->is_mended[row] ? 1 : 0;
    EACH_ITEM (const int, row, rows) {
        siblings += repair->worst[*row] == SEVERITY_NOTE ? 1 : 0;
        unsent -= repair->is_mended[*row] ? 1 : 0;
    }
    GString *line = g_string_new(NULL);
    if (!rows || rows->len == all)
        g_string_printf(line, "It holds all %u row(s) of the upload.", all);
    else
        g_string_printf(line, "It holds %u of the upload's %u rows.", rows->len, all);
    if (siblings)
        g_string_append_printf(line, " %u accepted row(s) go with their family.", siblings);
    if (rows && unsent)
        g_string_append_printf(line, " %u accepted row(s) have changed too, which %s would send.",
                               unsent, option_name("all", NULL).text);
    int refused = count_still_refused(repair);
    if (refused)
        g_string_append_printf(line, " %d row(s) may be refused again.", refused);
    return g_string_free(line, false);
}

/*
 * The plan's last run says what the marketplace has. That is no longer sure of the products that it
 * rejected, or that it gets from this repair.
 */
static void owe_products(const Interview *interview, const GArray *sent, json_t *plan)
{
    const Repair *repair = interview->returned->repair;
    const Survey *upload = repair->upload;
    const char *sheet = template_is_text(interview->template) ? "" : upload->sheet->name;
    json_t *last_run = json_object_get(plan, "last_run"),
           *record = json_object_get(last_run, sheet);
    g_autoptr(Catalogue) catalogue = record ? catalogue_from_json(record, NULL) : NULL;
    if (!catalogue)
        return;
    g_autofree bool *is_sent = g_new0(bool, upload->append_row);
    EACH_ITEM (const int, row, sent)
        is_sent[*row] = true;
    bool is_any_known = false, is_any_owed = false;
    EACH_ITEM (const int, row, upload->occupied) {
        if (!is_sent[*row] && repair->worst[*row] != SEVERITY_ERROR)
            continue;
        g_autofree char *key =
            repair->naming.key
                ? g_strstrip(repair_text_at(repair, (Address){*row, repair->naming.key}))
                : NULL;
        is_any_known |= key && catalogue_owe(catalogue, key);
        is_any_owed = true;
    }
    if (is_any_owed && !is_any_known)
        catalogue_owe_all(catalogue);
    if (is_any_owed)
        json_object_set_new(last_run, sheet, catalogue_to_json(catalogue));
}

/*
 * `sent` are the rows of the result, or NULL if there is none. It is stored by now, so a failure
 * here is only worth a line.
 */
static void teach_plan(const Interview *interview, const GArray *sent, GPtrArray *report)
{
    const ReturnedUpload *returned = interview->returned;
    const char *path = interview->job->replay;
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) plan = plan_load(path, &error);
    if (plan && !json_equal(plan, returned->plan))
        fail(&error, FAIL_WRITE, "it was changed during this run");
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; !error && sent && i < returned->steps->len; i++) {
        g_autoptr(json_t) chosen = rejected_chosen_rules(interview, i);
        Lessons lessons = {
            .repair = returned->repair, .answers = interview->job->answers, .chosen = chosen};
        lessons_teach(lessons,
                      json_array_get(json_object_get(plan, "sheets"),
                                     g_array_index(returned->steps, size_t, i)),
                      i ? NULL : lines);
    }
    if (!error)
        owe_products(interview, sent, plan);
    if (error || (!json_equal(plan, returned->plan) && !plan_write(plan, path, &error))) {
        g_ptr_array_add(report,
                        g_strdup_printf("%s does not keep the mends: %s.", path, error->message));
        return;
    }
    if (sent)
        g_ptr_array_add(
            report,
            g_strdup_printf(lines->len ? "From now on, in %s:" : "%s needs no new rule.", path));
    g_ptr_array_extend_and_steal(report, g_steal_pointer(&lines));
}

static bool refuse_unchanged(const Interview *interview, GError **error)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    causes_describe(interview->returned->repair, true, lines);
    if (interview->job->replay)
        teach_plan(interview, NULL, lines);
    g_ptr_array_add(lines, NULL);
    g_autofree char *causes = g_strjoinv("\n", (char **)lines->pdata);
    return fail(error, FAIL_REFUSED, "no cell was changed, so nothing was stored.\n%s", causes);
}

bool rejected_store(Interview *interview, GError **error)
{
    Job *job = interview->job;
    const Repair *repair = interview->returned->repair;
    if (!interview_draft(interview, true, error))
        return false;
    if (!is_worth_sending(repair))
        return refuse_unchanged(interview, error);
    g_autoptr(GArray) rows = job->resends_all ? NULL : rows_to_resend(repair);
    if (rows && !rows->len)
        return fail(error, FAIL_REFUSED, "only accepted products were changed; %s writes those too",
                    option_name("all", NULL).text);
    GPtrArray *lines = interview->context->fresh_draft->notes->report;
    g_ptr_array_set_size(lines, 0);
    causes_describe(repair, true, lines);
    mends_describe(repair, lines);
    job->narrowing = (Narrowing){.upload = interview->survey, .rows = rows};
    bool is_stored = store_or_refuse(interview->context, interview->draft, error);
    job->narrowing = (Narrowing){0};
    if (!is_stored)
        return false;
    g_ptr_array_add(job->report.lines, describe_rows(repair, rows));
    if (job->replay)
        teach_plan(interview, rows ? rows : repair->upload->occupied, job->report.lines);
    return true;
}

GPtrArray *interview_causes(const Interview *interview)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    if (interview->returned)
        causes_describe(interview->returned->repair, false, lines);
    return lines;
}
