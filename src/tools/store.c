/* store_workbook: the only way from a draft to a result. */
#include "tools/store.h"

#include "base/file.h"
#include "base/option.h"
#include "book/wrapping.h"
#include "edit/save.h"
#include "template/file.h"
#include "tools/brief_findings.h"
#include "tools/gate.h"
#include "tools/make_direct.h"
#include "tools/narrowed.h"
#include "tools/next_plan.h"
#include "tools/print_workbook.h"
#include "tools/store_report.h"

#define BLOCKER_CHARACTERS 12000

static GBytes *result_bytes(Gate *gate, GError **error)
{
    if (gate->context->job && gate->context->job->narrowing.rows)
        return narrowed_bytes(gate->work->draft, gate->context->job->narrowing, gate->output,
                              error);
    FreshDraft *work = gate->work;
    if (gate->kind != IN_FILL || !template_name_is_text(gate->output)) {
        /* An upload is for a marketplace to read, so only its template can give it a password. */
        const Job *job = gate->context->job;
        bool gains_password =
            job && job->password && gate->kind != IN_FILL && !book_password(work->draft);
        if (gains_password)
            book_take_password(work->draft, job->password);
        bool as_saved = work != gate->own && !gains_password && !template_is_text(work->draft) &&
                        file_has_extension(gate->output, file_extension(gate->path));
        return as_saved ? g_bytes_ref(gate->file) : edit_to_bytes(work->draft, gate->output, error);
    }
    if (work->review->sheets->len != 1) {
        fail(error, FAIL_REFUSED, "%s can hold one sheet, but %u were filled", gate->output,
             work->review->sheets->len);
        return NULL;
    }
    const ReviewedSheet *filled = &g_array_index(work->review->sheets, ReviewedSheet, 0);
    int last_row =
        template_is_text(work->draft) ? sheet_extent(filled->sheet).bottom : filled->last_row;
    return template_export(filled->sheet, last_row, gate->output, error);
}

static bool save_spec(Gate *gate, const Ruling *ruling, GError **error)
{
    const Job *job = gate->context->job;
    return !job || !job->save_as || gate->kind == IN_FILL ||
           make_save_spec(gate->context, gate->path, ruling->accepted, job->save_as, error);
}

static bool make_next_plan(const Gate *gate, const Ruling *ruling, NextPlan *next, GError **error)
{
    PassedDraft passed = {.draft = gate->work,
                          .calls =
                              gate_current_notes(gate) ? gate_current_notes(gate)->calls : NULL,
                          .findings = gate->findings,
                          .accepted = ruling->accepted};
    return next_plan_make(gate->context, passed, next, error);
}

/* The plan is written last, so that it never records a run whose result is missing. */
static bool store(Gate *gate, const Ruling *ruling, NextPlan *next, ToolAnswer *answer,
                  GError **error)
{
    ToolContext *context = gate->context;
    g_autoptr(GBytes) result = result_bytes(gate, error);
    if (!result || !save_spec(gate, ruling, error) ||
        !(context->job ? tool_save_result(context, result, error)
                       : tool_save_bytes(context, result, gate->output, gate->arguments, error)))
        return false;
    const Comparison *comparison = (gate->split ? gate->split->whole : gate->work)->comparison;
    next_plan_write(context, next, comparison, gate->split ? gate->split->left_out : NULL);
    StoredResult stored = {
        .bytes = g_bytes_get_size(result),
        .book = gate->work->draft,
        .arguments = gate->arguments,
        .review = gate->work->review,
        .notes = gate_current_notes(gate),
        .diff = gate->diff,
        .rulings = ruling->lines,
        .conversions = context->job ? context->job->conversions : NULL,
        .remarks = context->job ? context->job->remarks : NULL,
    };
    JobReport report = store_report(&stored);
    if (json_get_flag(gate->arguments, "pdf", false) || (context->job && context->job->wants_pdf))
        print_beside(context, gate->work->draft, context->job ? context->job->output : gate->output,
                     gate->arguments, report.lines);
    /* Last, where a long report does not push it off the screen. */
    comparison_report(comparison, report.lines);
    g_ptr_array_extend_and_steal(report.lines, g_steal_pointer(&next->lines));
    if (gate->unchanged)
        g_ptr_array_add(report.lines, g_strdup(gate->unchanged));
    if (gate->held_back)
        g_ptr_array_add(report.lines, g_strdup(gate->held_back));
    answer->json = json_pack("{sb s[] so so}", "stored", true, "blockers", "path",
                             json_text(context->job ? context->job->output : gate->output),
                             "report", store_report_lines(&report));
    if (context->job) {
        g_clear_pointer(&context->job->report.lines, g_ptr_array_unref);
        json_decref(context->job->report.changes);
        report.changes = comparison_to_json(comparison);
        context->job->report = report;
        context->job->stored = true;
    } else {
        g_ptr_array_unref(report.lines);
    }
    return true;
}

static void refuse(const ToolContext *context, const Ruling *ruling, const char *more,
                   ToolAnswer *answer)
{
    answer->refused = true;
    answer->json = json_pack("{sb so so}", "stored", false, "blockers",
                             findings_for_caller(context, ruling->blockers, BLOCKER_CHARACTERS),
                             "next", json_take_text(g_strconcat(ruling->next, more, NULL)));
}

static bool may_hold_back(const Gate *gate, const Findings *blockers)
{
    const Job *job = gate->context->job;
    if (!job || !answers_have(job->answers, ANSWER_READY_ONLY) || gate->work == gate->own)
        return false;
    for (guint i = 0; i < blockers->len; i++)
        if (!ready_can_hold_back(gate->work, blockers->pdata[i]))
            return false;
    return true;
}

/*
 * Stores the products that pass, or that have changed. The to-do workbook is written first, so that
 * no product is in neither file.
 */
static bool store_part(const Gate *whole, const Ruling *whole_ruling, NextPlan *next,
                       ToolAnswer *answer, GError **error)
{
    ToolContext *context = whole->context;
    const Comparison *comparison = whole->work->comparison;
    g_autoptr(GHashTable) changed = context->job->only_changes && comparison_changes(comparison)
                                        ? comparison_changed_rows(comparison)
                                        : NULL;
    g_auto(ReadySplit) split = {0};
    if (!ready_split(context, whole_ruling->blockers, changed, &split, error))
        return false;
    g_autofree char *advice =
        !split.todo
            ? NULL
            : g_strdup_printf("The faults: %s. Mend the marked cells there, then fill the same "
                              "template with %s %s.",
                              split.faults, option_name("from", NULL).text, split.todo_path);
    context->job->is_needless = !split.draft && !split.todo;
    if (!split.draft)
        return ready_refuse_empty(&split, advice, error);
    g_auto(Gate) gate = {.context = context, .path = split.draft, .split = &split};
    g_auto(Ruling) ruling = {0};
    if (!gate_judge(&gate, whole_ruling->accepted, &ruling, error))
        return false;
    if (ruling.blockers->len) {
        refuse(context, &ruling, "", answer);
        return true;
    }
    int rows = split.held_rows + split.ready_rows + split.unchanged_rows;
    if (changed)
        gate.unchanged =
            g_strdup_printf("Left out as unchanged: %d of %d row(s).", split.unchanged_rows, rows);
    guint owed = changed ? comparison_changes(comparison)->owed->len : 0;
    if (owed)
        g_ptr_array_add(next->lines, g_strdup_printf("%u unchanged product(s) are written again, "
                                                     "since they were rejected or sent with a fix.",
                                                     owed));
    if (split.todo) {
        gate.held_back = g_strdup_printf("Held back: %d of %d row(s), which are in %s. %s",
                                         split.held_rows, rows, split.todo_path, advice);
        if (!file_write(split.todo_path, split.todo, error))
            return false;
        context->job->todo_path = g_steal_pointer(&split.todo_path);
        context->job->held_rows = split.held_rows;
    }
    return store(&gate, &ruling, next, answer, error);
}

static bool store_passed(Gate *gate, const Ruling *ruling, ToolAnswer *answer, GError **error)
{
    const Job *job = gate->context->job;
    g_auto(NextPlan) next = {0};
    if (!make_next_plan(gate, ruling, &next, error))
        return false;
    bool only_changes = job && job->only_changes;
    bool can_compare = comparison_changes(gate->work->comparison) != NULL;
    if (only_changes && !can_compare)
        g_ptr_array_add(next.lines,
                        g_strdup("All products count as changed: the plan knows no earlier run, or "
                                 "no column holds their SKUs, IDs or titles."));
    return ruling->blockers->len || (only_changes && can_compare)
               ? store_part(gate, ruling, &next, answer, error)
               : store(gate, ruling, &next, answer, error);
}

static bool run(ToolContext *context, json_t *arguments, ToolAnswer *answer, GError **error)
{
    g_auto(Gate) gate = {
        .context = context, .arguments = arguments, .path = json_get_text(arguments, "path", "")};
    g_auto(Ruling) ruling = {0};
    if (!gate_judge(&gate, context->plan.accepted, &ruling, error))
        return false;
    bool holds_back = may_hold_back(&gate, ruling.blockers);
    if (!ruling.blockers->len || (holds_back && ruling.all_were_shown))
        return store_passed(&gate, &ruling, answer, error);
    refuse(context, &ruling,
           holds_back ? " For what you cannot fix, repeat the call: as the user asked, those "
                        "products then go to a to-do workbook."
                      : "",
           answer);
    if (gate.kind == IN_FILL)
        ruling_unshow_omitted(&ruling, json_object_get(answer->json, "blockers"),
                              gate_shown(&gate));
    return context->job || draft_notes_write(context, gate.path, gate.notes, error);
}

Findings *store_blockers(ToolContext *context, const char *path, GError **error)
{
    g_auto(Gate) gate = {.context = context, .path = path};
    g_auto(Ruling) ruling = {0};
    return gate_judge(&gate, context->plan.accepted, &ruling, error)
               ? g_steal_pointer(&ruling.blockers)
               : NULL;
}

bool store_or_refuse(ToolContext *context, const char *path, GError **error)
{
    g_autoptr(json_t) arguments = json_pack("{so}", "path", json_text(path));
    g_auto(ToolAnswer) answer = {0};
    /* Products are held back only for what a refusal has shown. */
    int attempts = answers_have(context->job->answers, ANSWER_READY_ONLY) ? 2 : 1;
    g_autoptr(GBytes) whole =
        context->fresh_draft ? g_bytes_ref(context->fresh_draft->draft_file) : NULL;
    for (; attempts > 0 && !context->job->stored; attempts--) {
        tool_answer_clear(&answer);
        if (!run(context, arguments, &answer, error))
            return false;
        /* A refusal of the ready part is final: that part has taken the draft's place. */
        if (context->fresh_draft && context->fresh_draft->draft_file != whole)
            break;
    }
    if (context->job->stored)
        return true;
    g_autoptr(GString) lines = g_string_new(NULL);
    size_t i;
    json_t *blocker;
    json_array_foreach (json_object_get(answer.json, "blockers"), i, blocker) {
        const char *column = json_get_text(blocker, "column", ""),
                   *cause = json_get_text(blocker, "cause", "");
        g_string_append_printf(lines, "\n  %s%s%s%s%s  %s", json_get_text(blocker, "code", ""),
                               *column || *cause ? ":" : "", column, *cause ? ":" : "", cause,
                               json_get_text(blocker, "message", ""));
    }
    return fail(error, FAIL_REFUSED,
                "nothing was stored. Mend these, let a warning through with %s and its name below, "
                "or store the other products with %s:%s",
                option_name("accept", NULL).text, option_name("ready_only", NULL).text, lines->str);
}

static const Param acceptance[] = {
    {"code", PARAM_TEXT, .required = true},
    {"reason", PARAM_TEXT, .required = true},
    {"column", PARAM_TEXT, "In a fill, as the warning has it; several as \"A,E\"",
     .unlisted = true},
    {"cause", PARAM_TEXT, "Likewise", .unlisted = true},
    {0},
};

const Tool store_tool = {
    .name = "store_workbook",
    .title = "Check and store a draft",
    .description = "Check a draft, and store it if nothing blocks.",
    .params =
        (const Param[]){
            {"path", PARAM_TEXT, "The draft", true},
            {"template_path", PARAM_TEXT},
            {"output_path", PARAM_TEXT, "Outside a job"},
            {"expect", PARAM_TEXT, "Formulas that must be TRUE", .list_depth = 1},
            {"validator", PARAM_TEXT, "Command that prints OK"},
            {"accept", PARAM_OBJECT, "Shown warnings that are right", .list_depth = 1,
             .fields = acceptance},
            {"original_path", PARAM_TEXT,
             "Outside a job: the workbook that the draft is an edit of", .unlisted = true},
            {"data_start_row", PARAM_INTEGER,
             "Outside a job: the template's first data row, if the user says that it is higher",
             .unlisted = true},
            {"pdf", PARAM_FLAG, "Also print it to a PDF beside the result", .unlisted = true},
            OVERWRITE_PARAM,
            {0},
        },
    .offered = IN_STORING_JOB | OVER_MCP,
    .run = run,
};
