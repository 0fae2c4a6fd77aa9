#include "base/text.h"
#include "book/chart_workings.h"
#include "book/unchanged.h"
#include "check/brief.h"
#include "check/diff/feature.h"
#include "check/diff/private.h"
#include "formula/rewrite.h"
#include "package/compare.h"

void diff_add(Diff *diff, ChangeKind kind, const char *sheet, Range cells, size_t count,
              const char *format, ...)
{
    Change change = {kind, g_strdup(sheet), cells, count, FORMATTED(format)};
    g_array_append_val(diff->changes, change);
}

static void change_clear(void *data)
{
    Change *change = data;
    g_free(change->sheet);
    g_free(change->message);
}

static void pair_free(void *data)
{
    SheetPair *pair = data;
    g_free(pair->old_name);
    g_free(pair->new_name);
    match_clear(&pair->lines[AXIS_ROWS]);
    match_clear(&pair->lines[AXIS_COLUMNS]);
    g_free(pair);
}

void diff_free(Diff *diff)
{
    g_array_unref(diff->changes);
    g_ptr_array_unref(diff->pairs);
    g_free(diff);
}

/* Following */

static const SheetPair *pair_named(const Diff *diff, const char *old_name)
{
    EACH (const SheetPair, pair, diff->pairs)
        if (pair->old_name && text_equal_nocase(pair->old_name, old_name))
            return pair;
    return NULL;
}

Range diff_follow_range(const SheetPair *pair, Range range, bool through_sorts)
{
    for (Axis axis = AXIS_ROWS; axis <= AXIS_COLUMNS && !range_is_empty(range); axis++) {
        const LineMatch *match = &pair->lines[axis];
        Lines span = range_span(range, axis);
        if (through_sorts && span.first == span.last) {
            int line = match_forward(match, span.first);
            range = line ? range_with_span(range, axis, (Lines){line, line}) : (Range){0};
        } else if (match->shifts.runs) {
            range = move_range(&match->shifts, range);
        }
    }
    return range;
}

typedef struct {
    const Diff *diff;
    const SheetPair *home;
    bool through_sorts;
} Following;

static bool follow_token(void *data, Token *token)
{
    const Following *following = data;
    const SheetPair *pair =
        token->sheet ? pair_named(following->diff, token->sheet) : following->home;
    if (!pair || token->book)
        return false;
    bool changed = token->sheet && !g_str_equal(pair->old_name, pair->new_name);
    if (changed)
        token->sheet = pair->new_name;
    if (token->kind != TOKEN_REFERENCE || token->last_sheet)
        return changed;
    Range before = token->reference.range,
          after = diff_follow_range(pair, before, following->through_sorts);
    /* A reference that lost its cells is worth telling. */
    if (!range_is_empty(after))
        token->reference.range = after;
    return changed || !range_equal(before, token->reference.range);
}

char *diff_follow_formula(const Diff *diff, const SheetPair *home, const char *text,
                          bool through_sorts)
{
    char *followed = formula_rewrite(text, follow_token, &(Following){diff, home, through_sorts});
    return followed ? followed : g_strdup(text);
}

/* Sheets */

static bool is_paired(const Diff *diff, const Sheet *before)
{
    EACH (const SheetPair, pair, diff->pairs)
        if (pair->before == before)
            return true;
    return false;
}

static void pair_sheets(Diff *diff, Book *before, Book *after)
{
    EACH_SHEET (sheet, after) {
        SheetPair *pair = g_new0(SheetPair, 1);
        pair->after = sheet;
        pair->new_name = g_strdup(pair->after->name);
        pair->before = book_find_sheet(before, pair->new_name);
        g_ptr_array_add(diff->pairs, pair);
    }
    EACH (SheetPair, pair, diff->pairs) {
        for (int k = 0; !pair->before && k < book_sheet_count(before); k++) {
            Sheet *old = book_sheet_at(before, k);
            if (xml_is(old->entry, "sheetId", xml_get(pair->after->entry, "sheetId", "")) &&
                !is_paired(diff, old))
                pair->before = old;
        }
        pair->old_name = pair->before ? g_strdup(pair->before->name) : NULL;
    }
}

static void diff_sheet_list(Diff *diff, Book *before)
{
    EACH_SHEET (sheet, before)
        if (!is_paired(diff, sheet))
            diff_add(diff, CHANGE_STRUCTURE, sheet->name, (Range){0}, 0, "deleted the sheet");
    g_autoptr(GString) order = g_string_new(NULL);
    int last = -1;
    bool reordered = false;
    for (guint i = 0; i < diff->pairs->len; i++) {
        const SheetPair *pair = diff->pairs->pdata[i];
        g_string_append_printf(order, "%s%s", i ? ", " : "", pair->new_name);
        reordered |= pair->before && sheet_index(pair->before) < last;
        last = pair->before ? sheet_index(pair->before) : last;
    }
    if (reordered)
        diff_add(diff, CHANGE_STRUCTURE, NULL, (Range){0}, 0, "reordered the sheets: %s",
                 order->str);
}

static void diff_sheet_entry(Diff *diff, const SheetPair *pair)
{
    const char *name = pair->new_name;
    if (!pair->before)
        diff_add(diff, CHANGE_STRUCTURE, name, (Range){0}, 0, "added the sheet%s",
                 sheet_is_workings(pair->after) ? ", with the workings of a chart" : "");
    else if (!g_str_equal(pair->old_name, name))
        diff_add(diff, CHANGE_STRUCTURE, name, (Range){0}, 0, "renamed from '%s'", pair->old_name);
    Visibility visibility = sheet_visibility(pair->after);
    if (visibility != (pair->before ? sheet_visibility(pair->before) : SHEET_VISIBLE))
        diff_add(diff, CHANGE_STRUCTURE, name, (Range){0}, 0, "%s the sheet",
                 visibility == SHEET_VISIBLE ? "showed" : "hid");
}

/* Whether all that the part links to, and so on, is the same in both. */
static bool same_links(Package *before, Package *after, const char *part, int depth)
{
    g_autoptr(GArray) old = package_links(before, part);
    g_autoptr(GArray) new = package_links(after, part);
    bool same = old->len == new->len;
    for (guint i = 0; same && i < old->len; i++) {
        const Link *link = &g_array_index(old, Link, i);
        same = g_str_equal(link->target, g_array_index(new, Link, i).target) &&
               (link->external || (package_same_part(before, after, link->target) &&
                                   (!depth || same_links(before, after, link->target, depth - 1))));
    }
    return same;
}

/* Far quicker than pairing features, of which a template can have tens of thousands. */
static bool same_markup(const Sheet *before, const Sheet *after)
{
    const Sheet *sheets[] = {before, after};
    GString *texts[] = {g_string_new(NULL), g_string_new(NULL)};
    for (int i = 0; i < 2; i++)
        XML_EACH (child, sheet_xml(sheets[i]), NULL)
            if (!g_str_equal(child->name, "dimension"))
                xml_write(texts[i], child);
    bool same = g_string_equal(texts[0], texts[1]);
    g_string_free(texts[0], true);
    g_string_free(texts[1], true);
    return same;
}

static bool diff_sheet(Diff *diff, const SheetPair *pair, bool align, GError **error)
{
    Sheet *before = pair->before, *after = pair->after;
    diff_sheet_entry(diff, pair);
    if (pair->same_cells && same_links(before->book->package, after->book->package, after->part, 1))
        return true;
    if ((before && !sheet_peek(before, error)) || !sheet_peek(after, error))
        return false;
    if (!pair->same_cells && before && before->is_worksheet && after->is_worksheet)
        diff_lines(diff, pair);
    if (align || !before || !same_markup(before, after) ||
        !same_links(before->book->package, after->book->package, after->part, 1))
        diff_features(diff, pair, before ? sheet_features(before) : NULL, sheet_features(after));
    /* Their formulas are ours, and would crowd out what was asked for. */
    bool is_new_workings = !before && sheet_is_workings(after);
    return pair->same_cells || !after->is_worksheet || is_new_workings ||
           diff_cells(diff, pair, error);
}

static bool is_told_elsewhere(const Link *link)
{
    static const char *const kinds[] = {"worksheet", "chartsheet",    "sharedStrings", "styles",
                                        "calcChain", "sheetMetadata", "person",        NULL};
    return link->external || g_strv_contains(kinds, link->kind);
}

static char *describe_part(const Link *link)
{
    static const char *const words[][2] = {
        {"vbaProject", "the macros"},
        {"theme", "the theme"},
        {"externalLink", "a link to another workbook"},
        {"connections", "the data connections"},
        {"pivotCacheDefinition", "a pivot table's copy of its data"},
        {"slicerCache", "a slicer's buttons"},
        {"timelineCache", "a timeline's dates"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (g_str_equal(link->kind, words[i][0]))
            return g_strdup(words[i][1]);
    return g_strdup_printf("the part %s", link->target);
}

/* Macros, themes, pivot caches, links to other workbooks and the like. */
static void diff_parts(Diff *diff, Book *before, Book *after)
{
    g_autoptr(GArray) old = package_links(before->package, before->part);
    g_autoptr(GArray) new = package_links(after->package, after->part);
    for (guint i = 0; i < old->len + new->len; i++) {
        const Link *link =
            i < old->len ? &g_array_index(old, Link, i) : &g_array_index(new, Link, i - old->len);
        bool had = package_has(before->package, link->target),
             has = package_has(after->package, link->target);
        if (is_told_elsewhere(link) || had != (i < old->len) || (!had && !has) ||
            (had && has && g_str_equal(link->kind, "pivotCacheDefinition")) ||
            package_same_part(before->package, after->package, link->target))
            continue;
        g_autofree char *what = describe_part(link);
        diff_add(diff, CHANGE_STRUCTURE, NULL, (Range){0}, 0, "%s %s",
                 !had  ? "added"
                 : has ? "changed"
                       : "removed",
                 what);
    }
}

static Diff *compare_books(Book *before, Book *after, bool align, GError **error)
{
    g_autoptr(Diff) diff = g_new(Diff, 1);
    *diff = (Diff){g_array_new(false, false, sizeof(Change)),
                   g_ptr_array_new_with_free_func(pair_free)};
    g_array_set_clear_func(diff->changes, change_clear);
    pair_sheets(diff, before, after);
    EACH (SheetPair, pair, diff->pairs) {
        pair->same_cells = pair->before && sheet_is_unchanged(pair->before, pair->after);
        if (pair->same_cells)
            continue;
        if ((pair->before && !sheet_load(pair->before, error)) || !sheet_load(pair->after, error))
            return NULL;
        if (pair->before && align)
            match_sheets(pair->before, pair->after, pair->lines);
    }
    diff_sheet_list(diff, before);
    for (guint i = 0; i < diff->pairs->len; i++)
        if (!diff_sheet(diff, diff->pairs->pdata[i], align, error))
            return NULL;
    diff_features(diff, NULL, book_features(before), book_features(after));
    diff_parts(diff, before, after);
    return g_steal_pointer(&diff);
}

Diff *diff_books(Book *before, Book *after, GError **error)
{
    return compare_books(before, after, true, error);
}

Diff *diff_books_in_place(Book *before, Book *after, GError **error)
{
    return compare_books(before, after, false, error);
}

/* Reports */

static char *change_line(const Change *change)
{
    GString *line = g_string_new(NULL);
    if (change->sheet) {
        brief_append_place(line, change->sheet, change->cells);
        g_string_append(line, ": ");
    }
    return g_string_free(g_string_append(line, change->message), false);
}

static json_t *change_as_line(const Change *change)
{
    return json_take_text(change_line(change));
}

static json_t *change_as_object(const Change *change)
{
    static const char *const kinds[] = {"structure", "added",  "value", "formula",
                                        "cleared",   "format", "result"};
    bool placed = !range_is_empty(change->cells);
    return json_pack("{s:s, s:o, s:o, s:I, s:o}", "kind", kinds[change->kind], "sheet",
                     json_text(change->sheet), "range",
                     json_text(placed ? range_name(change->cells).text : NULL), "cells",
                     (json_int_t)change->count, "message", json_text(change->message));
}

/* When not all fit, formats and results give way to the other changes. */
static json_t *list_changes(const Diff *diff, json_t *(*convert)(const Change *), size_t characters)
{
    g_autofree json_t **items = g_new0(json_t *, diff->changes->len + 1);
    size_t used = 40;
    for (int minor = 0; minor <= 1; minor++)
        for (guint i = 0; i < diff->changes->len && (!characters || used < characters); i++) {
            const Change *change = &g_array_index(diff->changes, Change, i);
            if ((change->kind >= CHANGE_FORMAT) != minor)
                continue;
            g_autoptr(json_t) item = convert(change);
            used += json_characters(item) + 1;
            items[i] = !characters || used <= characters ? g_steal_pointer(&item) : NULL;
        }
    json_t *list = json_array();
    for (guint i = 0; i < diff->changes->len; i++)
        if (items[i])
            json_array_append_new(list, items[i]);
    return list;
}

json_t *diff_to_json(const Diff *diff, size_t characters)
{
    json_t *changes = list_changes(diff, change_as_object, characters);
    json_int_t omitted = (json_int_t)(diff->changes->len - json_array_size(changes));
    return json_pack("{s:o, s:I}", "changes", changes, "omitted", omitted);
}

json_t *diff_to_lines(const Diff *diff, size_t characters)
{
    json_t *lines = list_changes(diff, change_as_line, characters);
    size_t omitted = diff->changes->len - json_array_size(lines);
    if (omitted)
        json_array_append_new(lines, json_sprintf("and %zu more", omitted));
    return lines;
}

char *diff_to_text(const Diff *diff, size_t characters)
{
    g_autoptr(json_t) lines = diff_to_lines(diff, characters);
    GString *text = g_string_new(NULL);
    EACH_JSON (line, lines)
        g_string_append_printf(text, "%s\n", json_string_value(line));
    return g_string_free(text, false);
}
