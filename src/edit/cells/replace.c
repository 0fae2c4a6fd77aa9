/* Find and replace. Every replacement is worked out and checked before the first is written. */
#include "base/cancel.h"
#include "base/text.h"
#include "book/hyperlink.h"
#include "book/leftovers.h"
#include "book/walk.h"
#include "calc/calc.h"
#include "calc/entry.h"
#include "edit/edit.h"
#include "edit/follow/follow.h"

typedef struct {
    Sheet *sheet;
    Address at;
    char *text;
    char *runs; /* For rich text. */
    bool is_formula;
} Replacement;

typedef struct {
    GRegex *regex;
    Value with;
    char *with_text;
    bool is_regex, whole_cell, in_formulas;
    GArray *replacements;
    GString *number;
} Replacer;

static void replacement_clear(void *data)
{
    g_free(((Replacement *)data)->text);
    g_free(((Replacement *)data)->runs);
}

static char *replaced(const Replacer *replacer, const char *text, GError **error)
{
    return (replacer->is_regex ? g_regex_replace : g_regex_replace_literal)(
        replacer->regex, text, -1, 0, replacer->with_text, 0, error);
}

/* The runs with the same change, or NULL when a match straddles two of them. */
static char *replaced_runs(const Replacer *replacer, const char *runs, const char *expected)
{
    char *markup = g_strconcat("<si>", runs, "</si>", NULL);
    g_autoptr(GBytes) bytes = g_bytes_new_take(markup, strlen(markup));
    g_autoptr(XmlDoc) doc = xml_parse(bytes, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    GString *out = g_string_new(NULL);
    XML_EACH (run, xml_root(doc), "r") {
        XmlNode *node = xml_child(run, "t");
        g_autofree char *old = xstring_decode(xml_text(node));
        g_autofree char *new = replaced(replacer, old, NULL);
        g_autofree char *encoded = xstring_encode(new ? new : old);
        g_string_append(text, new ? new : old);
        xml_set_text(node, encoded);
        xml_set(node, "xml:space", "preserve");
        xml_write(out, run);
    }
    return g_string_free(out, !g_str_equal(text->str, expected));
}

static bool consider_formula(Replacer *replacer, Sheet *sheet, Address at, GError **error)
{
    g_autofree char *typed = calc_typed_formula(sheet, at);
    if (!typed || !g_regex_match(replacer->regex, typed, 0, NULL))
        return true;
    Replacement replacement = {sheet, at, replaced(replacer, typed, error), .is_formula = true};
    g_array_append_val(replacer->replacements, replacement);
    g_autofree char *checked =
        replacement.text ? calc_file_form(sheet, at, replacement.text, error) : NULL;
    return checked;
}

static bool consider(Replacer *replacer, Sheet *sheet, Address at, const Cell *cell, GError **error)
{
    if (cell_formula(sheet, cell))
        return !replacer->in_formulas || consider_formula(replacer, sheet, at, error);
    /* Part of a number is never replaced. */
    if (cell->kind == VALUE_EMPTY || (cell->kind != VALUE_TEXT && !replacer->whole_cell))
        return true;
    if (cell->kind != VALUE_TEXT)
        value_append(g_string_truncate(replacer->number, 0), cell_value(cell));
    const char *text = cell->kind == VALUE_TEXT ? cell->string->text : replacer->number->str;
    if (!g_regex_match(replacer->regex, text, 0, NULL))
        return true;
    Replacement replacement = {sheet, at, replaced(replacer, text, error)};
    if (!replacement.text)
        return false;
    if (cell->kind == VALUE_TEXT && string_runs(cell->string))
        replacement.runs = replaced_runs(replacer, string_runs(cell->string), replacement.text);
    g_array_append_val(replacer->replacements, replacement);
    return text_utf16_length(replacement.text, strlen(replacement.text)) <= MAX_CELL_TEXT ||
           fail(error, FAIL_LIMIT, "the text would be longer than a cell's %d characters",
                MAX_CELL_TEXT);
}

static bool lies_in_any(const GArray *ranges, Address at)
{
    EACH_ITEM (const Range, range, ranges)
        if (range_contains(*range, at))
            return true;
    return false;
}

static bool search_sheet(Replacer *replacer, Sheet *sheet, Range range, GError **error)
{
    if (!sheet->is_worksheet || !sheet_load(sheet, error))
        return !sheet->is_worksheet;
    g_autoptr(GArray) generated = generated_areas(sheet);
    int checked_row = 0;
    EACH_CELL_IN (cell, at, sheet, range) {
        if (at.row != checked_row && !keep_going(error))
            return false;
        checked_row = at.row;
        if (!lies_in_any(generated, at) && !consider(replacer, sheet, at, cell, error))
            return fail_at(error, "%s!%s", sheet->name, address_name(at).text);
    }
    return true;
}

static bool apply(const Replacer *replacer, const Replacement *replacement, GError **error)
{
    Sheet *sheet = replacement->sheet;
    if (replacement->is_formula)
        return calc_set_formula(sheet, range_of(replacement->at), replacement->text, error);
    if (!*replacement->text)
        return sheet_set(sheet, replacement->at, value_empty(), error);
    if (replacer->with.kind != VALUE_TEXT && g_str_equal(replacement->text, replacer->with_text))
        return sheet_set(sheet, replacement->at, replacer->with, error);
    if (replacement->runs)
        return sheet_set_rich(sheet, replacement->at, replacement->text, replacement->runs, error);
    return sheet_set(sheet, replacement->at, value_text(replacement->text), error);
}

/* An address that was rewritten would lead nowhere, so what becomes of it is the user's choice. */
static int count_matching_links(const Replacer *replacer, const Sheet *sheet, Range range)
{
    g_autoptr(GArray) links = sheet_hyperlinks(sheet);
    int count = 0;
    EACH_ITEM (const Hyperlink, link, links)
        if (link->url && range_overlaps(link->cells, range) &&
            g_regex_match(replacer->regex, link->url, 0, NULL))
            count++;
    return count;
}

static GRegex *compile(const json_t *arguments, GError **error)
{
    Value find = json_to_value(json_object_get(arguments, "find"));
    g_autofree char *text = value_to_string(find);
    if (!*text)
        return fail_null(error, FAIL_USAGE, "find is empty");
    g_autofree char *escaped =
        json_get_flag(arguments, "regex", false) ? g_strdup(text) : g_regex_escape_string(text, -1);
    g_autofree char *whole = g_strdup_printf("\\A(?:%s)\\z", escaped);
    g_autoptr(GError) problem = NULL;
    GRegex *regex = g_regex_new(
        json_get_flag(arguments, "whole_cell", find.kind != VALUE_TEXT) ? whole : escaped,
        G_REGEX_OPTIMIZE | (json_get_flag(arguments, "match_case", false) ? 0 : G_REGEX_CASELESS),
        0, &problem);
    if (!regex)
        fail(error, FAIL_USAGE, "%s", problem->message);
    return regex;
}

static bool run_replace(OperationCall *call, GError **error)
{
    const json_t *arguments = call->arguments;
    Range range = WHOLE_SHEET;
    g_autoptr(GRegex) regex = compile(arguments, error);
    if (!regex ||
        (json_object_get(arguments, "range") && !operation_range(call, "range", &range, error)))
        return false;
    Value with = json_to_value(json_object_get(arguments, "with"));
    g_autofree char *with_text = value_to_string(with);
    g_autoptr(GArray) replacements = g_array_new(false, false, sizeof(Replacement));
    g_array_set_clear_func(replacements, replacement_clear);
    g_autoptr(GString) number = g_string_new(NULL);
    Replacer replacer = {
        regex,
        with,
        with_text,
        json_get_flag(arguments, "regex", false),
        json_get_flag(arguments, "whole_cell", !json_is_string(json_object_get(arguments, "find"))),
        json_get_flag(arguments, "in_formulas", false),
        replacements,
        number};
    bool everywhere = json_get_flag(arguments, "all_sheets", false);
    EACH_SHEET (sheet, call->book)
        if ((everywhere || sheet == call->sheet) && !search_sheet(&replacer, sheet, range, error))
            return false;
    EACH_ITEM (const Replacement, replacement, replacements)
        if (!apply(&replacer, replacement, error))
            return false;
    /* Only now, since a renamed header changes formulas that were due to be replaced. */
    EACH_ITEM (const Replacement, replacement, replacements)
        if (!follow_written(replacement->sheet, range_of(replacement->at), error))
            return false;
    g_string_append_printf(call->effect, "replaced in %u cell(s)", replacements->len);
    book_drop_stale_links(call->book);
    int links = 0;
    EACH_SHEET (other, call->book)
        if (everywhere || other == call->sheet)
            links += count_matching_links(&replacer, other, range);
    if (links)
        g_string_append_printf(call->effect,
                               "; the address of %d link(s) still holds the text: change those "
                               "with link, or remove them",
                               links);
    return true;
}

static const Param replace_params[] = {
    {"find", PARAM_SCALAR, .required = true},
    {"with", PARAM_SCALAR, "Text stays text, even \"=...\"; \"\" removes what was found", true},
    {"range", PARAM_TEXT, "The whole sheet by default"},
    {"whole_cell", PARAM_FLAG, "Only cells that hold exactly this; numbers match only so"},
    {"match_case", PARAM_FLAG},
    {"regex", PARAM_FLAG, "find is a Perl-style pattern, and \\1 in with is its first group"},
    {"in_formulas", PARAM_FLAG, "Also in the text of formulas"},
    {"all_sheets", PARAM_FLAG},
    {0},
};

const Operation replace_operations[] = {
    {"replace", "Find and replace", true, replace_params,
     "{\"op\":\"replace\",\"find\":\"Ltd.\",\"with\":\"Limited\"}", run_replace},
    {0},
};
