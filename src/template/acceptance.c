#include "template/acceptance.h"

#include "base/text.h"

#include <math.h>

/* A catalogue's faults come and go a little from week to week, and that is no news. */
#define SHARE_GROWTH 1.25
#define SHARE_SLACK 0.01
#define SHARE_STEPS 10000        /* A plan gives a share to four decimals. */
enum { MOST_VALUES_KEPT = 200 }; /* Nobody has looked at more, one by one. */

static void acceptance_clear(void *data)
{
    Acceptance *acceptance = data;
    g_free((char *)acceptance->sheet);
    g_free((char *)acceptance->cause);
    g_free((char *)acceptance->reason);
    json_decref(acceptance->values);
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
    acceptance.values = json_deep_copy(acceptance.values);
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

/* Bounds */

static bool lists(const json_t *values, const char *value)
{
    EACH_JSON (item, values)
        if (json_is_string(item) && text_equal_nocase(json_string_value(item), value))
            return true;
    return false;
}

bool acceptance_names_value(const Acceptance *acceptance, const char *value)
{
    return lists(acceptance->values, value);
}

/* How far the warnings that an acceptance fits reach. */
typedef struct {
    double share;
    json_t *values; /* Cut off after one more than are kept. */
} Reach;

static void add_value(json_t *values, const ReviewedSheet *sheet, const CellFault *fault)
{
    if (json_array_size(values) > MOST_VALUES_KEPT)
        return;
    g_autofree char *value = cell_fault_value(sheet, fault);
    if (!lists(values, value))
        json_array_append_new(values, json_text(value));
}

static Reach measure(const Acceptance *acceptance, const Findings *findings, const Review *review)
{
    Reach reach = {.values = json_array()};
    EACH_ITEM (const ReviewedSheet, sheet, review->sheets) {
        if (acceptance->sheet && !g_str_equal(acceptance->sheet, sheet->sheet->name))
            continue;
        int rows = 0;
        EACH_ITEM (const CellFault, fault, sheet->faults) {
            if (!acceptance_fits(acceptance, fault->finding))
                continue;
            rows++;
            add_value(reach.values, sheet, fault);
        }
        /* A gap in a source blames no cell, and counts its own rows. */
        EACH (const Finding, finding, findings)
            if (acceptance_fits(acceptance, finding))
                rows = MAX(rows, json_get_int(finding->details, "records", 0));
        reach.share = MAX(reach.share, MIN((double)rows / MAX(sheet->rows, 1), 1));
    }
    return reach;
}

bool acceptance_is_outgrown(const Acceptance *acceptance, const Findings *findings,
                            const Review *review)
{
    if (!acceptance->values && !acceptance->share)
        return false;
    Reach reach = measure(acceptance, findings, review);
    g_autoptr(json_t) values = reach.values;
    if (acceptance->share && reach.share > acceptance->share * SHARE_GROWTH + SHARE_SLACK)
        return true;
    if (!acceptance->values)
        return false;
    EACH_JSON (value, values)
        if (!lists(acceptance->values, json_string_value(value)))
            return true;
    return json_array_size(values) > MOST_VALUES_KEPT;
}

/* That one colour may stand says nothing of the next, whereas long titles are all alike. */
static bool is_about_values(FindingCode code)
{
    return code == CODE_NOT_IN_LIST || code == CODE_NEW_VALUE || code == CODE_INVALID_VALUE;
}

static void widen(Acceptance *acceptance, Reach reach)
{
    size_t count = json_array_size(reach.values);
    acceptance->share = MAX(acceptance->share, ceil(reach.share * SHARE_STEPS) / SHARE_STEPS);
    if (!is_about_values(acceptance->code) || !count || count > MOST_VALUES_KEPT) {
        g_clear_pointer(&acceptance->values, json_decref);
        return;
    }
    /* A colour may spread, but a few prices of 0 say nothing for a catalogue of them. */
    if (acceptance->code != CODE_INVALID_VALUE)
        acceptance->share = 0;
    if (!acceptance->values)
        acceptance->values = json_array();
    EACH_JSON (value, reach.values)
        if (!lists(acceptance->values, json_string_value(value)))
            json_array_append(acceptance->values, value);
}

bool warning_is_about_one_run(FindingCode code, const char *cause)
{
    static const char *const CAUSES[] = {CAUSE_OTHER_UNIT, CAUSE_OTHER_CURRENCY, CAUSE_EMPTIED,
                                         NULL};
    return code == CODE_UNCONFIRMED_CHOICE || code == CODE_PRICE_JUMP ||
           code == CODE_CATALOGUE_HALVED || (cause && g_strv_contains(CAUSES, cause));
}

void acceptances_keep(GArray *planned, const Acceptance *given, const Findings *findings,
                      const Review *review)
{
    if (warning_is_about_one_run(given->code, given->cause))
        return;
    Finding warning = {.code = given->code,
                       .sheet = (char *)given->sheet,
                       .column = given->column,
                       .cause = given->cause};
    Acceptance *outgrown = NULL;
    EACH_ITEM (Acceptance, earlier, planned) {
        if (!acceptance_fits(earlier, &warning))
            continue;
        /* Its bound stays as it is, so that it cannot creep up from week to week. */
        if (!acceptance_is_outgrown(earlier, findings, review))
            return;
        outgrown = earlier;
    }
    if (!outgrown) {
        acceptances_add(planned, *given);
        outgrown = &g_array_index(planned, Acceptance, planned->len - 1);
    }
    Reach reach = measure(outgrown, findings, review);
    widen(outgrown, reach);
    json_decref(reach.values);
}

/* In a plan */

json_t *acceptance_to_json(const Acceptance *acceptance)
{
    int column = acceptance->column;
    return json_pack(
        "{ss so so* ss* so* so*}", "code", finding_code_info(acceptance->code)->name, "reason",
        json_text(acceptance->reason), "columns",
        column == ANY_COLUMN ? NULL : json_pack("[s*]", column ? column_name(column).text : NULL),
        "cause", acceptance->cause, "values", json_deep_copy(acceptance->values), "share",
        acceptance->share > 0 ? json_real(acceptance->share) : NULL);
}

/* An entry without a cause is from before causes were told apart, and covers them all. */
void acceptances_read(GArray *acceptances, const json_t *entry, const char *sheet)
{
    Acceptance acceptance = {.sheet = sheet,
                             .cause = json_get_text(entry, "cause", NULL),
                             .reason = json_get_text(entry, "reason", ""),
                             .is_wide = true,
                             .values = json_object_get(entry, "values"),
                             .share = json_get_number(entry, "share", 0)};
    if (!acceptance_code(json_get_text(entry, "code", ""), &acceptance.code, NULL))
        return;
    const json_t *columns = json_object_get(entry, "columns");
    acceptance.column = columns ? 0 : ANY_COLUMN;
    if (!json_array_size(columns) || !acceptance.cause)
        acceptances_add(acceptances, acceptance);
    EACH_JSON (column, columns) {
        const char *letters = json_string_value(column);
        acceptance.column = letters ? column_parse(letters) : 0;
        acceptances_add(acceptances, acceptance);
    }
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
