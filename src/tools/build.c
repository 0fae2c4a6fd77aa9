/* build_workbook: a whole designed workbook from one spec. */
#include "tools/build.h"

#include "base/value/number.h"
#include "calc/calc.h"
#include "check/check.h"
#include "infer/quantity.h"
#include "source/records.h"
#include "spec/spec.h"

#define FINDING_CHARACTERS 5000
#define REPORT_CHARACTERS 9000

const json_t *build_spec_of(ToolContext *context, GBytes *file)
{
    g_autofree char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, file);
    return json_object_get(context->built_specs, digest);
}

static bool remember(ToolContext *context, const char *path, json_t *spec, GError **error)
{
    if (!context->job || !context->job->save_as)
        return true;
    g_autoptr(GBytes) file = root_read(context->root, path, error);
    g_autofree char *digest = file ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, file) : NULL;
    return digest && json_object_set(context->built_specs, digest, spec) == 0;
}

/* What the user's command says */

static bool has_digit(const char *text)
{
    return strpbrk(text, "0123456789") != NULL;
}

/* Whether the rows hold numbers, and most of those are not in the request. */
static bool seems_made_up(const GPtrArray *tables, const char *request)
{
    g_autoptr(GString) asked = g_string_new(request);
    g_string_replace(asked, ",", "", 0);
    int given = 0, invented = 0;
    for (unsigned i = 0; i < tables->len; i++)
        EACH_JSON (row, json_object_get(tables->pdata[i], "rows"))
            EACH_JSON (item, row) {
                g_autofree char *text = json_scalar_text(item);
                g_autoptr(GString) number = g_string_new(text + strcspn(text, "0123456789"));
                g_string_replace(number, ",", "", 0);
                if (!has_digit(text) || strspn(text, "0123456789.,-%$€£ ") != strlen(text))
                    continue;
                if (strstr(asked->str, number->str))
                    given++;
                else
                    invented++;
            }
    return invented > given;
}

static bool names_currency(const char *request, const char *code)
{
    g_autofree char *escaped = g_regex_escape_string(code, -1);
    g_autofree char *pattern = g_strdup_printf("\\p{Sc}|\\b%s\\b", escaped);
    return g_regex_match_simple(pattern, request, G_REGEX_CASELESS, 0) ||
           quantity_has(request, "currency");
}

static bool follow_options(const Job *job, json_t *spec, GError **error)
{
    if (job->theme) { /* The user's file lies outside the job's folder, so its content goes in. */
        g_autoptr(Root) anywhere = root_open_unconfined();
        json_t *content = spec_read_theme(anywhere, job->theme, error);
        if (!content)
            return false;
        json_object_set_new(spec, "theme", content);
    }
    const char *locale = job->locale;
    if (locale)
        json_object_set_new(spec, "locale", json_string(locale));
    if (locale && job->request && *job->request &&
        !names_currency(job->request, json_get_text(spec, "currency", "")))
        json_object_del(spec, "currency"); /* It was the model's habit, and not the user's wish. */
    return true;
}

static bool follow_job(const Job *job, json_t *spec, json_t *notes, GError **error)
{
    g_autoptr(GPtrArray) tables = spec_tables(spec);
    unsigned sources = job->sources ? job->sources->len : 0;
    bool bound = false;
    EACH (json_t, table, tables) {
        bool has_rows = json_object_get(table, "rows") || json_object_get(table, "count") ||
                        json_object_get(table, "group_by") || spec_is_statement(table);
        if (sources == 1 && !has_rows && !json_object_get(table, "source"))
            json_object_set_new(table, "source", json_text(job->sources->pdata[0]));
        if (!json_object_get(table, "source"))
            continue;
        bound = true;
        g_autoptr(SourceSettings) settings =
            source_settings(json_object_get(table, "source_settings"), job->source_options, error);
        if (!settings)
            return false;
        json_object_set(table, "source_settings", settings->stated);
    }
    if (sources && !bound)
        json_array_append_new(notes, json_sprintf("no table takes its rows from the user's data; "
                                                  "give one \"source\":\"%s\" in place of rows",
                                                  (const char *)job->sources->pdata[0]));
    if (!json_object_get(spec, "illustrative") && !sources && job->request &&
        seems_made_up(tables, job->request))
        json_object_set(spec, "illustrative", json_true());
    return follow_options(job, spec, error);
}

static bool run(ToolContext *context, json_t *arguments, ToolAnswer *answer, GError **error)
{
    const char *path = json_get_text(arguments, "path", "draft.xlsx");
    /* The version comes first when it is saved, but only a spec that was stored has one yet. */
    g_autoptr(json_t) spec = json_pack("{sn}", "version");
    g_autoptr(json_t) notes = json_array();
    json_object_update(spec, arguments);
    json_object_del(spec, "path");
    json_object_del(spec, "overwrite");
    if (context->job && !follow_job(context->job, spec, notes, error))
        return false;

    g_autoptr(Book) book = book_new();
    g_autoptr(json_t) report = spec_build(book, context->root, spec, error);
    json_object_set_new(spec, "version", json_integer(json_get_int(spec, "version", SPEC_VERSION)));
    if (!report || !tool_save_book(context, book, path, arguments, error) ||
        !remember(context, path, spec, error))
        return false;
    g_autoptr(Findings) findings =
        check_book(book, (CheckOptions){.strict = true, .designed = true}, error);
    if (!findings)
        return false;

    json_t *sheets = json_object_get(report, "sheets");
    while (json_characters(sheets) > REPORT_CHARACTERS)
        json_array_remove(sheets, json_array_size(sheets) - 1);
    json_array_extend(notes, json_object_get(report, "notes"));
    answer->refused = findings_block(findings);
    answer->json = json_pack(
        "{ss sO sO* so s{sssO} ss}", "path", path, "sheets", sheets, "notes",
        json_array_size(notes) ? notes : NULL, "findings",
        findings_to_json(findings, FINDING_CHARACTERS), "store", "path", path, "expect",
        json_object_get(report, "expect"), "next",
        answer->refused
            ? "Correct the spec for the findings, and call build_workbook again."
            : "If the figures are right, call store_workbook with the arguments in \"store\".");
    return true;
}

const Tool build_tool = {
    .name = "build_workbook",
    .title = "Build a workbook",
    .description = "Build a designed workbook with totals. Formulas name [columns] and [labels]. "
                   "from+group_by summarise a sheet. More: help spec.",
    .params = (const Param[]){SPEC_PARAMS, {"path", PARAM_TEXT}, OVERWRITE_PARAM, {0}},
    .offered = IN_MAKE | OVER_MCP,
    .run = run,
    .mend = spec_mend,
};
