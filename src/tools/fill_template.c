/* fill_xlsx_template: writes a draft, and says what is wrong with it. */
#include "tools/fill_template.h"

#include "base/file.h"
#include "calc/calc.h"
#include "template/file.h"
#include "template/mapping/conflict.h"
#include "template/mapping/mapping.h"
#include "template/notation.h"
#include "template/report.h"
#include "tools/draft.h"

#define WARNING_CHARACTERS 11000

typedef struct {
    ToolContext *context;
    json_t *arguments;
    const char *input, *output; /* The input is the template, or an earlier draft of it. */
    Records *opened;
    DraftNotes *notes; /* Those of `fresh`. */
    FreshDraft *fresh;
    bool is_pure; /* All that the draft has over the template was written here. */
    Survey *survey;
    Mapped *mapped;
    GArray *columns;
    const char **separators;
    FillRequest request;
    FillTotals totals;
} FillCall;

static void call_clear(FillCall *call)
{
    records_free(call->opened);
    survey_free(call->survey);
    fresh_draft_free(call->fresh);
    g_clear_pointer(&call->mapped, mapped_free);
    g_clear_pointer(&call->columns, g_array_unref);
    g_free(call->separators);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FillCall, call_clear)

static bool check_output(FillCall *call, const char *template_path, GError **error)
{
    if (root_same_file(call->context->root, call->output, template_path))
        return fail(error, FAIL_REFUSED,
                    "output_path is the template itself; give a new name, such as draft%s",
                    file_extension(template_path));
    if (template_name_is_text(call->output) != template_name_is_text(template_path))
        return fail(error, FAIL_USAGE,
                    "a draft has its template's format, so name it draft%s; store_workbook "
                    "converts the result if its name asks for that",
                    file_extension(template_path));
    return true;
}

static bool open_books(FillCall *call, GError **error)
{
    ToolContext *context = call->context;
    g_autoptr(GBytes) input = root_read(context->root, call->input, error);
    if (!input)
        return false;
    g_autoptr(DraftNotes) earlier = draft_notes_read(context, call->input);
    bool again = earlier->template_path && draft_notes_are_current(earlier, input);
    FreshDraft *fresh = call->fresh = g_new0(FreshDraft, 1);
    call->notes = fresh->notes = again ? g_steal_pointer(&earlier) : draft_notes_new();
    if (!again)
        call->notes->template_path = g_strdup(call->input);
    g_ptr_array_set_size(call->notes->shown, 0);
    const char *template_path = call->notes->template_path;
    fresh->template_file =
        again ? root_read(context->root, template_path, error) : g_bytes_ref(input);
    if (!fresh->template_file || !check_output(call, template_path, error))
        return false;
    call->is_pure = !again || fresh_draft_find(context, fresh->template_file, input);
    fresh_draft_keep(context, NULL);

    fresh->template = tool_open_template(context, template_path, error);
    if (!fresh->template)
        return false;
    if (again)
        fresh->draft = tool_open_template(context, call->input, error);
    else {
        /* Surveying first lets the copy share the work of reading the sheet. */
        g_autoptr(Survey) survey = tool_survey(context, fresh->template, call->arguments, error);
        if (!survey)
            return false;
        json_object_set_new(call->arguments, "sheet_name", json_text(survey->sheet->name));
        fresh->draft = template_copy(fresh->template);
    }
    call->survey = fresh->draft ? tool_survey(context, fresh->draft, call->arguments, error) : NULL;
    return call->survey != NULL;
}

static bool add_column(FillCall *call, const char *name, GError **error)
{
    int column = survey_find_column(call->survey, name, error);
    g_array_append_val(call->columns, column);
    return column != 0;
}

static bool read_columns(FillCall *call, GError **error)
{
    const json_t *arguments = call->arguments, *names = json_object_get(arguments, "columns");
    bool by_rows = json_array_size(json_object_get(arguments, "rows")) > 0;
    bool by_mapping = json_object_size(json_object_get(arguments, "mapping")) > 0;
    if (by_rows == by_mapping || (by_rows && !json_array_size(names)))
        return fail(error, FAIL_USAGE, "give either source and mapping, or columns and rows");
    call->columns = g_array_new(false, false, sizeof(int));
    for (size_t i = 0; by_rows && i < json_array_size(names); i++)
        if (!add_column(call, json_string_value(json_array_get(names, i)), error))
            return false;
    if (by_rows)
        return true;
    const Job *job = call->context->job;

    call->mapped = mapping_apply(call->context->root, arguments, job ? job->source_options : NULL,
                                 g_steal_pointer(&call->opened), error);
    for (unsigned i = 0; call->mapped && i < call->mapped->columns->len; i++)
        if (!add_column(call, call->mapped->columns->pdata[i], error))
            return fail_at(error, "a mapping's keys are the template's columns");
    return call->mapped && notation_apply(call->mapped, call->survey,
                                          (const int *)(void *)call->columns->data, error);
}

static bool declare_columns(FillCall *call, FillDeclaration *declaration, GError **error)
{
    for (unsigned i = 0; i < call->columns->len; i++)
        declaration_column(declaration, g_array_index(call->columns, int, i))->written = true;
    size_t i;
    json_t *name;
    json_array_foreach (json_object_get(call->arguments, "required"), i, name) {
        int column = survey_find_column(call->survey, json_string_value(name), error);
        if (!column)
            return fail_at(error, "required");
        declaration_column(declaration, column)->required = true;
    }
    json_array_foreach (json_object_get(call->arguments, "unique"), i, name) {
        int column = survey_find_column(call->survey, json_string_value(name), error);
        if (!column)
            return fail_at(error, "unique");
        declaration_column(declaration, column)->unique = true;
    }
    const char *key;
    json_t *rules;
    json_object_foreach (json_object_get(call->arguments, "rules"), key, rules) {
        int column = survey_find_column(call->survey, key, error);
        if (!column)
            return fail_at(error, "rules");
        if (!declared_add_rules(declaration_column(declaration, column), rules))
            return fail(error, FAIL_USAGE,
                        "give a rule as text, such as {\"%s\": \"max 80 characters\"}", key);
    }
    return true;
}

static bool declare_separators(FillCall *call, FillDeclaration *declaration, GError **error)
{
    json_t *separator;
    call->separators = g_new0(const char *, MAX_COLUMNS + 1);
    const char *name;
    json_object_foreach (json_object_get(call->arguments, "separators"), name, separator) {
        int column = survey_find_column(call->survey, name, error);
        if (!column)
            return fail_at(error, "separators");
        if (!json_string_length(separator))
            return fail(error, FAIL_USAGE, "give a separator as text, such as {\"%s\": \";\"}",
                        name);
        call->separators[column] = json_string_value(separator);
        DeclaredColumn *declared = declaration_column(declaration, column);
        g_free(declared->separator);
        declared->separator = g_strdup(call->separators[column]);
    }
    return true;
}

static bool read_request(FillCall *call, GError **error)
{
    Existing chosen = tool_user_choices(call->context).existing;
    const char *key = json_get_text(call->arguments, "key", NULL);
    Existing existing =
        existing_parse(json_get_text(call->arguments, "existing", key ? "update" : NULL));
    /* The user's choice is about the template's own rows, not about those of an earlier fill. */
    bool is_first = !call->notes->declarations->len;
    if (is_first && !key && chosen != EXISTING_OVERWRITE)
        existing = chosen;
    else if (existing == EXISTING_OVERWRITE && chosen == EXISTING_KEEP)
        existing = EXISTING_KEEP;
    call->request = (FillRequest){
        .first_row = json_get_int(call->arguments, "data_start_row", call->survey->append_row),
        .columns = (const int *)(void *)call->columns->data,
        .column_count = (int)call->columns->len,
        .keep_text = call->mapped ? call->mapped->keep_text : NULL,
        .existing = existing,
        .separators = call->separators,
    };
    if (call->request.existing != EXISTING_UPDATE)
        return true;
    if (!key)
        return fail(error, FAIL_USAGE, "to update rows, give key: the column that identifies them");
    call->request.key_column = survey_find_column(call->survey, key, error);
    return call->request.key_column != 0;
}

static bool declare(FillCall *call, GError **error)
{
    g_autoptr(FillDeclaration) declaration =
        declaration_new(call->survey->sheet->name, call->survey->header_row);
    if (!declare_columns(call, declaration, error) ||
        !declare_separators(call, declaration, error) || !read_request(call, error))
        return false;
    declaration->existing = call->request.existing;
    json_t *kept = json_copy(call->arguments);
    static const char *const dropped[] = {"template_path", "output_path", "overwrite", "rows"};
    for (size_t i = 0; i < G_N_ELEMENTS(dropped); i++)
        json_object_del(kept, dropped[i]);
    json_object_set_new(kept, "sheet_name", json_text(call->survey->sheet->name));
    json_object_set_new(kept, "header_row", json_integer(call->survey->header_row));
    if (declaration->existing)
        json_object_set_new(kept, "existing", json_string(existing_name(declaration->existing)));
    json_array_append_new(call->notes->calls, kept);
    g_ptr_array_add(call->notes->declarations, g_steal_pointer(&declaration));
    return true;
}

static bool write_given_rows(FillCall *call, Fill *fill, GError **error)
{
    size_t width = call->columns->len, r;
    g_autofree Value *values = g_new(Value, width);
    json_t *row;
    json_array_foreach (json_object_get(call->arguments, "rows"), r, row) {
        if (json_array_size(row) != width)
            return fail(error, FAIL_USAGE,
                        "row %zu has %zu value(s) for %zu column(s); give \"\" for an empty cell",
                        r + 1, json_array_size(row), width);
        for (size_t i = 0; i < width; i++)
            values[i] = json_to_value(json_array_get(row, i));
        if (!fill_row(fill, values, error))
            return false;
    }
    return true;
}

static bool write_rows(FillCall *call, GError **error)
{
    g_autoptr(Fill) fill = fill_begin(call->survey, call->request, error);
    if (!fill || (!call->mapped && !write_given_rows(call, fill, error)))
        return false;
    for (int r = 0; call->mapped && r < call->mapped->row_count; r++)
        if (!fill_row(fill, mapped_row(call->mapped, r), error))
            return false;
    return fill_finish(fill, &call->totals, error);
}

static void check_currencies(FillCall *call)
{
    size_t i;
    json_t *entry;
    json_array_foreach (json_object_get(call->mapped->provenance, "columns"), i, entry) {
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

static void keep_source_findings(FillCall *call)
{
    check_currencies(call);
    for (unsigned i = 0; i < call->mapped->findings->len; i++) {
        Finding *finding = call->mapped->findings->pdata[i];
        const char *name = json_get_text(finding->details, "column", NULL);
        int column = name ? survey_find_column(call->survey, name, NULL) : 0;
        Range cells = {call->totals.first_row, column, call->totals.last_row, column};
        findings_add(call->notes->findings, finding->code, call->survey->sheet->name,
                     column ? cells : (Range){0}, "%s", finding->message)
            ->severity = finding->severity;
    }
}

static void keep_report(FillCall *call)
{
    GPtrArray *lines = call->notes->report;
    report_totals(lines, call->survey, &call->totals);
    if (!call->mapped) {
        report_given_rows(lines, call->survey, &call->request,
                          json_object_get(call->arguments, "rows"));
        return;
    }
    report_mapping(lines, call->survey, call->mapped->provenance);
    keep_source_findings(call);
    g_clear_pointer(&call->mapped, mapped_free);
}

static bool save_and_review(FillCall *call, GError **error)
{
    ToolContext *context = call->context;
    FreshDraft *fresh = call->fresh;
    Sheet *sheet = call->survey->sheet;
    fresh->draft_file =
        template_is_text(fresh->draft)
            ? template_export(sheet, sheet_extent(sheet).bottom, call->output, error)
            : calc_to_bytes(fresh->draft, call->output, error);
    if (!fresh->draft_file)
        return false;

    ReviewOptions options = {
        .fills = call->notes->declarations,
        .user = tool_user_choices(context),
        .as_text = template_name_is_text(context->job ? context->job->output : call->output)};
    fresh->user_start_row = options.user.data_start_row;
    fresh->as_text = options.as_text;
    fresh->review = review_fills(fresh->template, fresh->draft, options, error);
    draft_notes_seal(call->notes, fresh->draft_file);
    return fresh->review &&
           tool_save_bytes(context, fresh->draft_file, call->output, call->arguments, error) &&
           draft_notes_write(context, call->output, call->notes, error);
}

static json_t *describe_result(const FillCall *call)
{
    const FillTotals *totals = &call->totals;
    g_autoptr(Findings) findings = findings_new();
    findings_add_copies(findings, call->fresh->review->findings);
    findings_add_copies(findings, call->notes->findings);
    json_t *result =
        json_pack("{si so si si so}", "rows_written", totals->rows_written, "sheet_name",
                  json_text(call->survey->sheet->name), "first_row", totals->first_row, "last_row",
                  totals->last_row, "warnings", findings_to_json(findings, WARNING_CHARACTERS));
    if (totals->rows_updated)
        json_object_set_new(result, "rows_updated", json_integer(totals->rows_updated));
    if (totals->rows_cleared)
        json_object_set_new(result, "rows_removed", json_integer(totals->rows_cleared));
    const Job *job = call->context->job;
    if (job && job->save_as && json_array_size(json_object_get(call->arguments, "rows")))
        json_object_set_new(result, "plan",
                            json_string("The user wants a plan to replay, which cannot hold rows "
                                        "given by hand: use source and mapping if you can."));
    json_object_set_new(
        result, "next",
        json_take_text(findings_block(findings)
                           ? g_strdup_printf("Fix what you can by filling %s again. If the rest is "
                                             "right as it is, call store_workbook with path %s.",
                                             call->input, call->output)
                           : g_strdup_printf("Call store_workbook with path %s.", call->output)));
    return result;
}

json_t *fill_template(ToolContext *context, json_t *arguments, Records *opened, GError **error)
{
    g_auto(FillCall) call = {
        .context = context,
        .arguments = arguments,
        .opened = opened,
        .input = json_get_text(arguments, "template_path", ""),
        .output = json_get_text(arguments, "output_path", ""),
    };
    if (!open_books(&call, error) || !read_columns(&call, error) || !declare(&call, error) ||
        !write_rows(&call, error))
        return NULL;
    keep_report(&call);
    if (!save_and_review(&call, error))
        return NULL;
    json_t *result = describe_result(&call);
    if (call.is_pure)
        fresh_draft_keep(context, g_steal_pointer(&call.fresh));
    return result;
}

static bool run(ToolContext *context, json_t *arguments, ToolAnswer *answer, GError **error)
{
    answer->json = fill_template(context, arguments, NULL, error);
    return answer->json != NULL;
}

const Tool fill_template_tool = {
    .name = "fill_xlsx_template",
    .title = "Fill a template",
    .description = "Write rows into a copy of a template (xlsx, xlsm, csv) and check them. Give "
                   "source and mapping, or columns and rows. Columns are letters, codes or labels.",
    .params =
        (const Param[]){
            {"template_path", PARAM_TEXT, "The template; or a draft, to add another sheet", true},
            {"output_path", PARAM_TEXT, "The draft, with the template's extension", true},
            {"sheet_name", PARAM_TEXT},
            {"header_row", PARAM_INTEGER},
            {"data_start_row", PARAM_INTEGER, "First row to write"},
            MAPPING_PARAMS,
            {"columns", PARAM_TEXT, .list_depth = 1},
            {"rows", PARAM_SCALAR, .list_depth = 2},
            {"required", PARAM_TEXT, "Columns that every row must have", .list_depth = 1},
            {"unique", PARAM_TEXT, "Columns without repeats", .list_depth = 1},
            {"rules", PARAM_OBJECT,
             "Your own: {\"B\": \"max 80 characters\", \"C\": \"/regex/\", \"E\": \"=E2<D2\"}"},
            {"existing", PARAM_TEXT, "What to do with rows already there",
             .choices = "keep|replace|update"},
            {"key", PARAM_TEXT, "The column that update matches on"},
            {"separators", PARAM_OBJECT, "For several list values in a cell: {\"F\": \";\"}"},
            OVERWRITE_PARAM,
            {0},
        },
    .offered = IN_FILL | OVER_MCP,
    .run = run,
};
