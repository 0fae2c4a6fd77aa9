#include "tools/acceptance.h"

#define FINGERPRINT_LENGTH 16
#define NOTES_SHOWN 12

void ruling_clear(Ruling *ruling)
{
    g_clear_pointer(&ruling->blockers, g_ptr_array_unref);
    g_clear_pointer(&ruling->lines, g_ptr_array_unref);
    json_decref(ruling->accepted);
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

static bool contains(const json_t *list, const json_t *wanted)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_equal(json_array_get(list, i), wanted))
            return true;
    return false;
}

static json_t *find_acceptance(const json_t *accept, const Finding *finding)
{
    size_t i;
    json_t *entry;
    json_array_foreach (accept, i, entry) {
        const char *reason = json_get_text(entry, "reason", "");
        if (!strcmp(json_get_text(entry, "code", ""), finding_code_info(finding->code)->name) &&
            reason[strspn(reason, " \t\r\n")])
            return entry;
    }
    return NULL;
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

static void add_notes(Ruling *ruling, const Findings *findings)
{
    unsigned notes = 0;
    for (unsigned i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        /* Long text in a template's narrow columns is no news. */
        if (finding->severity == SEVERITY_NOTE && finding->code != CODE_CLIPPED &&
            notes++ < NOTES_SHOWN)
            add_line(ruling, "Note", finding, NULL);
    }
    if (notes > NOTES_SHOWN)
        g_ptr_array_add(ruling->lines, g_strdup_printf("%u more notes", notes - NOTES_SHOWN));
}

Ruling acceptance_rule(const Findings *findings, const json_t *accept, GPtrArray *shown)
{
    Ruling ruling = {.blockers = findings_new(),
                     .lines = g_ptr_array_new_with_free_func(g_free),
                     .accepted = json_array()};
    g_autoptr(GPtrArray) blocking = g_ptr_array_new();
    guint shown_before = shown->len, place;
    bool has_error = false, accepted_early = false;
    for (unsigned i = 0; i < findings->len; i++) {
        Finding *finding = findings->pdata[i];
        has_error |= finding->severity == SEVERITY_ERROR;
        if (finding->severity == SEVERITY_ERROR)
            g_ptr_array_add(blocking, finding);
        if (finding->severity != SEVERITY_WARNING)
            continue;
        g_autofree char *fingerprint = fingerprint_of(finding);
        json_t *entry = find_acceptance(accept, finding);
        bool seen = g_ptr_array_find_with_equal_func(shown, fingerprint, g_str_equal, &place) &&
                    place < shown_before;
        if (!seen)
            g_ptr_array_add(shown, g_steal_pointer(&fingerprint));
        accepted_early |= entry && !seen;
        if (!entry || !seen) {
            g_ptr_array_add(blocking, finding);
            continue;
        }
        add_line(&ruling, "Accepted", finding, json_get_text(entry, "reason", ""));
        if (!contains(ruling.accepted, entry))
            json_array_append(ruling.accepted, entry);
    }
    findings_add_copies(ruling.blockers, blocking);
    add_notes(&ruling, findings);
    ruling.next = has_error ? "Nothing is stored. An error cannot be accepted: fix the draft, then "
                              "store it again."
                  : accepted_early
                      ? "Nothing is stored: a warning can be accepted only after a refusal has "
                        "shown it. Read these; if they are right as they are, repeat the call."
                      : "Nothing is stored. Fix the draft and store it again; or, only for a "
                        "warning that is right as it is, add accept: [{\"code\", \"reason\"}].";
    return ruling;
}
