#include "tools/ruling.h"

#include "base/array.h"

#define FINGERPRINT_LENGTH 16
#define ONLY_COUNTED "?" /* Before the fingerprint of a finding that a refusal had no room for. */
#define NOTES_SHOWN 12

void ruling_clear(Ruling *ruling)
{
    g_clear_pointer(&ruling->blockers, g_ptr_array_unref);
    g_clear_pointer(&ruling->lines, g_ptr_array_unref);
    g_clear_pointer(&ruling->accepted, g_array_unref);
}

static char *fingerprint_of(const Finding *finding)
{
    g_autoptr(json_t) json = finding_to_json(finding);
    g_autofree char *text =
        g_strconcat(json_get_text(json, "code", ""), json_get_text(json, "sheet", ""),
                    json_get_text(json, "cell", ""), finding->message, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    return g_strndup(digest, FINGERPRINT_LENGTH);
}

static void add_line(Ruling *ruling, const char *verb, const Finding *finding, const char *reason)
{
    GString *line = g_string_new(NULL);
    g_string_printf(line, "%s %s", verb, finding_code_info(finding->code)->name);
    if (finding->sheet)
        g_string_append_printf(line, " at %s", finding->sheet);
    if (!range_is_empty(finding->cells))
        g_string_append_printf(line, "!%s", range_name(finding->cells).text);
    g_string_append_printf(line, ": %s", finding->message);
    if (reason)
        g_string_append_printf(line, ". Reason: %s", reason);
    g_ptr_array_add(ruling->lines, g_string_free(line, false));
}

/* The empty columns that share a reason take one line, since there may be dozens. */
static void add_gaps(Ruling *ruling, GPtrArray *gaps, GPtrArray *reasons)
{
    while (gaps->len) {
        const Finding *first = gaps->pdata[0];
        const char *reason = reasons->pdata[0];
        g_autoptr(GString) columns = g_string_new(NULL);
        int count = 0;
        for (guint i = 0; i < gaps->len;) {
            const Finding *gap = gaps->pdata[i];
            if (gap->code != first->code || g_strcmp0(gap->sheet, first->sheet) ||
                g_strcmp0(reasons->pdata[i], reason)) {
                i++;
                continue;
            }
            g_string_append_printf(columns, "%s%s", count++ ? ", " : "",
                                   column_name(gap->column).text);
            g_ptr_array_remove_index(gaps, i);
            g_ptr_array_remove_index(reasons, i);
        }
        if (count == 1)
            add_line(ruling, "Accepted", first, reason);
        else
            g_ptr_array_add(ruling->lines,
                            g_strdup_printf("Accepted %s at %s: required cells are empty in %d "
                                            "columns: %s. Reason: %s",
                                            finding_code_info(first->code)->name, first->sheet,
                                            count, columns->str, reason));
    }
}

static void add_notes(Ruling *ruling, const Findings *findings)
{
    unsigned notes = 0;
    EACH (const Finding, finding, findings) {
        /* Long text in a template's narrow columns is no news. */
        if (finding->severity == SEVERITY_NOTE && finding->code != CODE_CLIPPED &&
            notes++ < NOTES_SHOWN)
            add_line(ruling, "Note", finding, NULL);
    }
    if (notes > NOTES_SHOWN)
        g_ptr_array_add(ruling->lines, g_strdup_printf("%u more notes", notes - NOTES_SHOWN));
}

/* Why an acceptance that fits a warning did not let it through. */
typedef enum { MISS_NONE, MISS_UNSHOWN, MISS_AMBIGUOUS } Miss;

static const Acceptance *find_acceptance(const GArray *acceptances, const Findings *findings,
                                         const Finding *finding, bool was_shown, Miss *miss)
{
    EACH_ITEM (const Acceptance, acceptance, acceptances) {
        if (!acceptance_fits(acceptance, finding))
            continue;
        if (acceptance->once_shown && !was_shown)
            *miss = MAX(*miss, MISS_UNSHOWN);
        else if (acceptance_is_ambiguous(acceptance, findings))
            *miss = MISS_AMBIGUOUS;
        else
            return acceptance;
    }
    return NULL;
}

static const char *advice(bool has_error, Miss miss)
{
    if (has_error)
        return "Nothing is stored. An error cannot be accepted: fix the draft, then store it "
               "again.";
    if (miss == MISS_AMBIGUOUS)
        return "Nothing is stored: an acceptance covers one column and cause. Give one for each "
               "warning that is right as it is, with that warning's \"column\" and \"cause\".";
    if (miss == MISS_UNSHOWN)
        return "Nothing is stored: a warning can be accepted only after a refusal has shown it. "
               "Read these; if they are right as they are, repeat the call.";
    return "Nothing is stored. Fix the draft and store it again; or, only for a warning that is "
           "right as it is, add accept: [{\"code\", \"reason\"}], with its \"column\" and "
           "\"cause\" if it has them.";
}

Ruling ruling_make(const Findings *findings, const GArray *acceptances, GPtrArray *shown)
{
    Ruling ruling = {.blockers = findings_new(),
                     .all_were_shown = true,
                     .shown_before = shown->len,
                     .lines = g_ptr_array_new_with_free_func(g_free),
                     .accepted = acceptances_new()};
    g_autoptr(GPtrArray) blocking = g_ptr_array_new();
    g_autoptr(GPtrArray) gaps = g_ptr_array_new();
    g_autoptr(GPtrArray) gap_reasons = g_ptr_array_new();
    guint place;
    bool has_error = false;
    Miss worst = MISS_NONE;
    EACH (Finding, finding, findings) {
        if (finding->severity == SEVERITY_NOTE)
            continue;
        g_autofree char *fingerprint = fingerprint_of(finding);
        bool is_known = g_ptr_array_find_with_equal_func(shown, fingerprint, g_str_equal, &place);
        bool was_shown = is_known && place < ruling.shown_before;
        g_autofree char *counted = g_strconcat(ONLY_COUNTED, fingerprint, NULL);
        bool was_counted = g_ptr_array_find_with_equal_func(shown, counted, g_str_equal, NULL);
        if (!is_known)
            g_ptr_array_add(shown, g_steal_pointer(&fingerprint));
        Miss miss = MISS_NONE;
        const Acceptance *acceptance =
            finding->severity == SEVERITY_WARNING
                ? find_acceptance(acceptances, findings, finding, was_shown, &miss)
                : NULL;
        if (acceptance) {
            if (finding_is_gap(finding) && finding->column && finding->sheet) {
                g_ptr_array_add(gaps, finding);
                g_ptr_array_add(gap_reasons, (char *)acceptance->reason);
            } else {
                add_line(&ruling, "Accepted", finding, acceptance->reason);
            }
            acceptances_add(ruling.accepted, acceptance_of(finding, acceptance->reason));
            continue;
        }
        g_ptr_array_add(blocking, finding);
        has_error |= finding->severity == SEVERITY_ERROR;
        ruling.all_were_shown &= was_shown || was_counted;
        worst = MAX(worst, miss);
    }
    findings_add_copies(ruling.blockers, blocking);
    add_gaps(&ruling, gaps, gap_reasons);
    add_notes(&ruling, findings);
    ruling.next = advice(has_error, worst);
    return ruling;
}

/* One entry may stand for several columns: "D,F". */
static bool is_listed(const Finding *finding, const json_t *entries)
{
    EACH_JSON (entry, entries) {
        if (!g_str_equal(json_get_text(entry, "code", ""), finding_code_info(finding->code)->name))
            continue;
        g_auto(GStrv) columns = g_strsplit(json_get_text(entry, "column", ""), ",", -1);
        bool has_column =
            finding->column && !g_strcmp0(json_get_text(entry, "cause", NULL), finding->cause) &&
            g_strv_contains((const char *const *)columns, column_name(finding->column).text);
        if (has_column || g_str_equal(json_get_text(entry, "message", ""), finding->message))
            return true;
    }
    return false;
}

void ruling_unshow_omitted(const Ruling *ruling, const json_t *entries, GPtrArray *shown)
{
    EACH (const Finding, finding, ruling->blockers) {
        g_autofree char *fingerprint = fingerprint_of(finding);
        guint place;
        if (!g_ptr_array_find_with_equal_func(shown, fingerprint, g_str_equal, &place) ||
            place < ruling->shown_before || is_listed(finding, entries))
            continue;
        g_free(shown->pdata[place]);
        shown->pdata[place] = g_strconcat(ONLY_COUNTED, fingerprint, NULL);
    }
}

/* As many entries of a bare code as it has warnings stand for those warnings, in their order. */
static void pair_with_warnings(GArray *acceptances, const Findings *findings)
{
    for (FindingCode code = 0; code < CODE_COUNT; code++) {
        g_autoptr(GPtrArray) bare = g_ptr_array_new();
        g_autoptr(GPtrArray) warnings = g_ptr_array_new();
        EACH_ITEM (Acceptance, entry, acceptances)
            if (entry->code == code && entry->column == ANY_COLUMN && !entry->cause &&
                !entry->is_wide)
                g_ptr_array_add(bare, entry);
        for (guint i = 0; i < findings->len; i++) {
            Finding *finding = findings->pdata[i];
            if (finding->code == code && finding->severity == SEVERITY_WARNING)
                g_ptr_array_add(warnings, finding);
        }
        for (guint i = 0; bare->len >= warnings->len && i < warnings->len; i++) {
            Acceptance exact = acceptance_of(warnings->pdata[i], NULL), *entry = bare->pdata[i];
            entry->column = exact.column;
            entry->cause = g_strdup(exact.cause);
        }
    }
}

/* Adds it once for each of "A,E,AH". Each column must be named: there is no range or "all". */
static bool add_for_columns(GArray *acceptances, Acceptance acceptance, const char *columns,
                            GError **error)
{
    g_auto(GStrv) names = g_strsplit(columns, ",", -1);
    if (!*names)
        acceptances_add(acceptances, acceptance);
    for (char **letters = names; *letters; letters++) {
        acceptance.column = column_parse(g_strstrip(*letters));
        if (!acceptance.column)
            return fail(error, FAIL_USAGE,
                        "accept: give a column's letters, as the warning has them, not '%s'",
                        *letters);
        acceptances_add(acceptances, acceptance);
    }
    return true;
}

bool acceptances_from_call(GArray *acceptances, const json_t *entries, bool is_fill,
                           const Findings *findings, GError **error)
{
    EACH_JSON (entry, entries) {
        const char *cause = json_get_text(entry, "cause", "");
        Acceptance acceptance = {
            .column = ANY_COLUMN,
            .cause = *cause ? cause : NULL,
            .reason = json_get_text(entry, "reason", ""),
            .is_wide = !is_fill,
            .once_shown = true,
        };
        bool has_reason = acceptance.reason[strspn(acceptance.reason, " \t\r\n")];
        if (has_reason &&
            acceptance_code(json_get_text(entry, "code", ""), &acceptance.code, NULL) &&
            !add_for_columns(acceptances, acceptance, json_get_text(entry, "column", ""), error))
            return false;
    }
    pair_with_warnings(acceptances, findings);
    return true;
}

void acceptances_add_granted(GArray *acceptances, const Acceptance *granted, Findings *findings,
                             const Review *review)
{
    if (!review || !acceptance_is_outgrown(granted, findings, review)) {
        acceptances_add(acceptances, *granted);
        return;
    }
    EACH (Finding, finding, granted->share ? findings : NULL) {
        if (!acceptance_fits(granted, finding))
            continue;
        g_autofree char *message = finding->message;
        finding->message =
            g_strdup_printf("%s (the plan accepts %s in about %.3g%% of the rows)", message,
                            granted->values ? "certain values" : "this", granted->share * 100);
    }
}
