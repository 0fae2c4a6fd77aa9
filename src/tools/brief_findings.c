#include "tools/brief_findings.h"

#include "base/array.h"

/* Findings that differ only in their column. */
typedef struct {
    const Finding *first;
    GString *columns, *titles;
} AlikeFindings;

static void alike_free(void *data)
{
    AlikeFindings *alike = data;
    g_string_free(alike->columns, true);
    g_string_free(alike->titles, true);
    g_free(alike);
}

/* The length of the "D (Price)" that opens its message; 0 when there is none. */
static int title_length(const Finding *finding)
{
    if (!finding->column)
        return 0;
    const char *message = finding->message;
    g_autofree char *opening = g_strconcat(column_name(finding->column).text, " (", NULL);
    if (!g_str_has_prefix(message, opening))
        return 0;
    for (const char *end = message; (end = strchr(end, ')')); end++)
        if (end[1] == ':' || (end[1] == ' ' && g_ascii_islower(end[2])))
            return (int)(end + 1 - message);
    return 0;
}

static char *all_but_column(const Finding *finding, int title)
{
    return g_strdup_printf("%d %d %d %d %s/%s/%s", finding->code, finding->severity,
                           finding->cells.top, finding->cells.bottom,
                           finding->cause ? finding->cause : "",
                           finding->sheet ? finding->sheet : "", finding->message + title);
}

static GPtrArray *gather_alike(const Findings *findings)
{
    GPtrArray *gathered = g_ptr_array_new_with_free_func(alike_free);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH (const Finding, finding, findings) {
        int title = title_length(finding);
        g_autofree char *key = title ? all_but_column(finding, title) : NULL;
        AlikeFindings *alike = key ? g_hash_table_lookup(known, key) : NULL;
        if (!alike) {
            alike = g_new(AlikeFindings, 1);
            *alike = (AlikeFindings){
                .first = finding, .columns = g_string_new(NULL), .titles = g_string_new(NULL)};
            g_ptr_array_add(gathered, alike);
        }
        if (!key)
            continue;
        bool is_first = alike->first == finding;
        g_string_append_printf(alike->columns, "%s%s", is_first ? "" : ",",
                               column_name(finding->column).text);
        g_string_append_printf(alike->titles, "%s%.*s", is_first ? "" : ", ", title,
                               finding->message);
        g_hash_table_insert(known, g_steal_pointer(&key), alike);
    }
    return gathered;
}

static void add_as_one(Findings *findings, const AlikeFindings *alike)
{
    const Finding *first = alike->first;
    bool is_alone = !strchr(alike->columns->str, ',');
    Finding *one = findings_add(
        findings, first->code, first->sheet, is_alone ? first->cells : (Range){0}, "%s%s%s",
        is_alone ? "" : "Each of ", alike->titles->str, first->message + title_length(first));
    one->severity = first->severity;
    one->cause = first->cause;
    one->column = first->column;
    one->details =
        is_alone ? json_incref(first->details) : json_pack("{ss}", "column", alike->columns->str);
}

static bool share_a_sheet(const Findings *findings)
{
    const char *sheet = NULL;
    EACH (const Finding, finding, findings) {
        sheet = sheet ? sheet : finding->sheet;
        if (finding->sheet && !g_str_equal(sheet, finding->sheet))
            return false;
    }
    return true;
}

json_t *findings_for_caller(const ToolContext *context, const Findings *findings, size_t characters)
{
    if (!context->wants_brief_findings)
        return findings_to_json(findings, characters);
    g_autoptr(GPtrArray) gathered = gather_alike(findings);
    g_autoptr(Findings) folded = findings_new();
    EACH (const AlikeFindings, alike, gathered)
        add_as_one(folded, alike);

    json_t *entries = findings_to_json(folded, characters);
    bool is_one_sheet = share_a_sheet(findings);
    EACH_JSON (entry, entries) {
        if (g_str_equal(json_get_text(entry, "severity", ""), severity_name(SEVERITY_WARNING)))
            json_object_del(entry, "severity");
        if (is_one_sheet || json_is_null(json_object_get(entry, "sheet")))
            json_object_del(entry, "sheet");
        if (json_is_null(json_object_get(entry, "cell")))
            json_object_del(entry, "cell");
        /* The message has these. */
        json_object_del(entry, "count");
        json_object_del(entry, "kind");
    }
    return entries;
}
