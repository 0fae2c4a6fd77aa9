#include "tools/draft.h"

#include "base/text.h"
#include "package/deflate.h"
#include "template/file.h"

#define NOTES_VERSION 1
#define FRESH_KEY "fresh draft"

static char *notes_path(const char *path)
{
    return g_strconcat(path, ".notes.json", NULL);
}

json_t *draft_notes_read(ToolContext *context, const char *path)
{
    g_autofree char *name = notes_path(path);
    g_autoptr(GBytes) file = root_read(context->root, name, NULL);
    size_t size = 0;
    const char *text = file ? g_bytes_get_data(file, &size) : NULL;
    g_autoptr(json_t) notes = text ? json_parse(text, size, NULL) : NULL;
    if (json_get_int(notes, "version", 0) == NOTES_VERSION &&
        json_is_array(json_object_get(notes, "fills")) &&
        json_is_array(json_object_get(notes, "shown")))
        return g_steal_pointer(&notes);
    return json_pack("{si s[] s[]}", "version", NOTES_VERSION, "fills", "shown");
}

bool draft_notes_write(ToolContext *context, const char *path, const json_t *notes, GError **error)
{
    g_autofree char *name = notes_path(path);
    char *text = json_compact(notes);
    g_autoptr(GBytes) content = g_bytes_new_take(text, strlen(text));
    return root_write(context->root, name, content, error);
}

/* It tells a draft from its successors, and is no proof against a forger. */
static char *digest_of(GBytes *draft)
{
    return g_strdup_printf("%zx-%x", g_bytes_get_size(draft), bytes_checksum(draft));
}

void draft_notes_seal(json_t *notes, GBytes *draft)
{
    json_object_set_new(notes, "digest", json_take_text(digest_of(draft)));
}

bool draft_notes_are_current(const json_t *notes, GBytes *draft)
{
    const char *sealed = json_get_text(notes, "digest", NULL);
    g_autofree char *digest = sealed ? digest_of(draft) : NULL;
    return sealed && strcmp(sealed, digest) == 0;
}

static void add_kept_finding(Findings *findings, const json_t *kept)
{
    for (FindingCode code = 0; code < CODE_COUNT; code++) {
        if (strcmp(finding_code_info(code)->name, json_get_text(kept, "code", "")) != 0)
            continue;
        Range cells = {0};
        if (!range_parse(json_get_text(kept, "cell", ""), &cells, NULL))
            cells = (Range){0};
        Finding *finding = findings_add(findings, code, json_get_text(kept, "sheet", NULL), cells,
                                        "%s", json_get_text(kept, "message", ""));
        if (strcmp(json_get_text(kept, "severity", ""), severity_name(SEVERITY_NOTE)) == 0)
            finding->severity = SEVERITY_NOTE;
    }
}

void draft_notes_findings(const json_t *notes, Findings *findings)
{
    size_t i, j;
    json_t *fill, *kept;
    json_array_foreach (json_object_get(notes, "fills"), i, fill)
        json_array_foreach (json_object_get(fill, "findings"), j, kept)
            add_kept_finding(findings, kept);
}

Book *tool_open_template(ToolContext *context, const char *path, GError **error)
{
    if (!template_name_is_text(path))
        return tool_open_book(context, path, error);
    g_autoptr(GBytes) file = root_read(context->root, path, error);
    return file ? template_open_bytes(file, path, error) : NULL;
}

UserChoices tool_user_choices(const ToolContext *context)
{
    const json_t *options = context->job ? context->job->options : NULL;
    return (UserChoices){.sheet = json_get_text(options, "sheet", NULL),
                         .data_start_row = json_get_int(options, "data_start_row", 0),
                         .existing = existing_parse(json_get_text(options, "existing", NULL))};
}

Survey *tool_survey(ToolContext *context, Book *book, const json_t *arguments, GError **error)
{
    UserChoices user = tool_user_choices(context);
    const char *chosen = user.sheet;
    const char *name = json_get_text(arguments, "sheet_name", chosen);
    if (template_is_text(book))
        name = chosen = NULL;
    KnownRows known = {.header_row = json_get_int(arguments, "header_row", 0)};
    if (!chosen || text_equal_nocase(chosen, name))
        known.data_start_row = user.data_start_row;
    return survey_new(book, name, known, error);
}

void fresh_draft_free(FreshDraft *fresh)
{
    if (!fresh)
        return;
    review_free(fresh->review);
    g_clear_pointer(&fresh->general, g_ptr_array_unref);
    g_clear_pointer(&fresh->draft, book_free);
    g_clear_pointer(&fresh->template, book_free);
    g_clear_pointer(&fresh->draft_file, g_bytes_unref);
    g_clear_pointer(&fresh->template_file, g_bytes_unref);
    json_decref(fresh->fills);
    g_free(fresh);
}

void fresh_draft_keep(ToolContext *context, FreshDraft *fresh)
{
    g_datalist_set_data_full(&context->attachments, FRESH_KEY, fresh,
                             fresh ? (GDestroyNotify)fresh_draft_free : NULL);
}

FreshDraft *fresh_draft_find(ToolContext *context, GBytes *template_file, GBytes *draft_file)
{
    FreshDraft *fresh = g_datalist_get_data(&context->attachments, FRESH_KEY);
    return fresh && g_bytes_equal(fresh->template_file, template_file) &&
                   g_bytes_equal(fresh->draft_file, draft_file)
               ? fresh
               : NULL;
}
