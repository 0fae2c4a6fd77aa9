#include "template/acceptance.h"

#include "base/text.h"

static void acceptance_clear(void *data)
{
    Acceptance *acceptance = data;
    g_free((char *)acceptance->sheet);
    g_free((char *)acceptance->cause);
    g_free((char *)acceptance->reason);
}

GArray *acceptances_new(void)
{
    GArray *acceptances = g_array_new(false, false, sizeof(Acceptance));
    g_array_set_clear_func(acceptances, acceptance_clear);
    return acceptances;
}

void acceptances_add(GArray *acceptances, Acceptance acceptance)
{
    acceptance.sheet = g_strdup(acceptance.sheet);
    acceptance.cause = g_strdup(acceptance.cause);
    acceptance.reason = g_strdup(acceptance.reason);
    g_array_append_val(acceptances, acceptance);
}

Acceptance acceptance_of(const Finding *finding, const char *reason)
{
    bool in_one_column = !range_is_empty(finding->cells) && range_width(finding->cells) == 1;
    return (Acceptance){
        .code = finding->code,
        .sheet = finding->sheet,
        .column = finding->column || !in_one_column ? finding->column : finding->cells.left,
        .cause = finding->cause ? finding->cause : "",
        .reason = reason,
    };
}

bool finding_is_gap(const Finding *finding)
{
    return !g_strcmp0(finding->cause, "empty");
}

bool acceptance_fits(const Acceptance *acceptance, const Finding *finding)
{
    Acceptance exact = acceptance_of(finding, NULL);
    /* A template may demand a cell by a marker in some rows, and by turning it red in others. */
    bool both_about_gaps = finding_is_gap(finding) && (acceptance->code == CODE_MISSING_REQUIRED ||
                                                       acceptance->code == CODE_FLAGGED_CELL);
    return (acceptance->code == exact.code || both_about_gaps) &&
           (!acceptance->sheet || !exact.sheet || g_str_equal(acceptance->sheet, exact.sheet)) &&
           (acceptance->column == ANY_COLUMN || acceptance->column == exact.column) &&
           (!acceptance->cause || g_str_equal(acceptance->cause, exact.cause));
}

bool finding_is_like(const Finding *a, const Finding *b)
{
    Acceptance exact = acceptance_of(a, NULL);
    return acceptance_fits(&exact, b);
}

bool acceptance_is_ambiguous(const Acceptance *acceptance, const Findings *findings)
{
    const Finding *first = NULL;
    for (guint i = 0; i < findings->len && !acceptance->is_wide; i++) {
        const Finding *finding = findings->pdata[i];
        if (finding->severity != SEVERITY_WARNING || !acceptance_fits(acceptance, finding))
            continue;
        first = first ? first : finding;
        Acceptance exact = acceptance_of(first, NULL);
        exact.sheet = NULL;
        if (!acceptance_fits(&exact, finding))
            return true;
    }
    return false;
}

bool acceptance_code(const char *name, FindingCode *code, GError **error)
{
    const char *names[CODE_COUNT];
    for (*code = 0; *code < CODE_COUNT; ++*code) {
        names[*code] = finding_code_info(*code)->name;
        if (g_str_equal(names[*code], name))
            return true;
    }
    return fail_unknown(error, "warning", name, names, CODE_COUNT);
}
