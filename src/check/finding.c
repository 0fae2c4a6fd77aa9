#include "check/finding.h"

#define CODE_ROW(constant, name, severity, scope, meaning)                                         \
    {name, SEVERITY_##severity, SCOPE_##scope, meaning},
static const CodeInfo codes[] = {FINDING_CODES(CODE_ROW)};

const CodeInfo *finding_code_info(FindingCode code)
{
    return &codes[code];
}

const char *severity_name(Severity severity)
{
    static const char *const names[] = {"note", "warning", "error"};
    return names[severity];
}

static void finding_free(void *data)
{
    Finding *finding = data;
    g_free(finding->sheet);
    g_free(finding->message);
    json_decref(finding->details);
    g_free(finding);
}

Findings *findings_new(void)
{
    return g_ptr_array_new_with_free_func(finding_free);
}

Finding *findings_add(Findings *findings, FindingCode code, const char *sheet, Range cells,
                      const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Finding *finding = g_new(Finding, 1);
    *finding = (Finding){.code = code,
                         .severity = codes[code].severity,
                         .sheet = g_strdup(sheet),
                         .cells = cells,
                         .message = g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    g_ptr_array_add(findings, finding);
    return finding;
}

void findings_take(Findings *findings, Findings *more)
{
    g_ptr_array_extend_and_steal(findings, more);
}

void findings_add_copies(Findings *findings, const Findings *more)
{
    EACH (const Finding, finding, more) {
        Finding *copy = findings_add(findings, finding->code, finding->sheet, finding->cells, "%s",
                                     finding->message);
        copy->severity = finding->severity;
        copy->column = finding->column;
        copy->cause = finding->cause;
        copy->details = json_incref(finding->details);
    }
}

bool findings_block(const Findings *findings)
{
    EACH (const Finding, finding, findings)
        if (finding->severity != SEVERITY_NOTE)
            return true;
    return false;
}

json_t *finding_to_json(const Finding *finding)
{
    Label cells = range_is_empty(finding->cells) ? (Label){0} : range_name(finding->cells);
    json_t *json = json_pack("{ss ss so so so}", "code", codes[finding->code].name, "severity",
                             severity_name(finding->severity), "sheet", json_text(finding->sheet),
                             "cell", json_text(*cells.text ? cells.text : NULL), "message",
                             json_text(finding->message));
    if (finding->column)
        json_object_set_new(json, "column", json_text(column_name(finding->column).text));
    if (finding->cause)
        json_object_set_new(json, "cause", json_text(finding->cause));
    json_object_update(json, finding->details);
    return json;
}

json_t *findings_to_json(const Findings *findings, size_t characters)
{
    json_t *list = json_array();
    size_t used = 0;
    for (int severity = SEVERITY_ERROR; severity >= SEVERITY_NOTE; severity--) {
        unsigned left_out[CODE_COUNT] = {0};
        EACH (const Finding, finding, findings) {
            if ((int)finding->severity != severity)
                continue;
            g_autoptr(json_t) json = used <= characters ? finding_to_json(finding) : NULL;
            if (json && characters)
                used += json_characters(json) + 1;
            if (used <= characters)
                json_array_append(list, json);
            else
                left_out[finding->code]++;
        }
        for (FindingCode code = 0; code < CODE_COUNT; code++) {
            if (!left_out[code])
                continue;
            g_autofree char *message =
                g_strdup_printf("%u more: %s", left_out[code], codes[code].meaning);
            Finding rest = {.code = code, .severity = severity, .message = message};
            json_array_append_new(list, finding_to_json(&rest));
        }
    }
    return list;
}
