/* The draft's rows a page at a time, one cell in full, and a cell's dropdown list. */
#include "base/text.h"
#include "check/brief.h"
#include "render/measure/measure.h"
#include "tools/preview/state.h"

enum {
    SHOWN_CHARACTERS = 100, /* More than the widest column of a grid has room for. */
    MOST_ROWS = 500,        /* In one page. */
    ENTRIES_SHOWN = 50,
};

char *preview_shown_text(const Preview *preview, guint place, int column)
{
    Address at = {preview_row(preview, place)->row, column};
    g_autofree char *text = measure_cell_text(preview->reviewed->sheet, at);
    return text_excerpt(text, SHOWN_CHARACTERS);
}

char *preview_typed_text(const Preview *preview, Address at)
{
    Sheet *sheet = preview->reviewed->sheet;
    GString *text = g_string_new(NULL);
    brief_append_plain(text, sheet->book, sheet_value(sheet, at), sheet_style(sheet, at));
    return g_string_free(text, false);
}

static json_t *sign_names(unsigned signs)
{
    static const struct {
        CellSign sign;
        const char *name;
    } names[] = {
        {SIGN_FAULT, "fault"},       {SIGN_ACCEPTED, "accepted"}, {SIGN_REJECTED, "rejected"},
        {SIGN_EDITED, "edited"},     {SIGN_MODEL, "model"},       {SIGN_CHANGED, "changed"},
        {SIGN_REMARKED, "remarked"},
    };
    json_t *list = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (signs & names[i].sign)
            json_array_append_new(list, json_string(names[i].name));
    return list;
}

/* Choosing rows */

static bool is_in_view(const PreviewRow *row, const char *view)
{
    if (g_str_equal(view, "faults"))
        return row->signs & SIGN_FAULT;
    if (g_str_equal(view, "changed"))
        return row->is_new || row->signs & SIGN_CHANGED;
    if (g_str_equal(view, "rejected"))
        return row->signs & (SIGN_REJECTED | SIGN_REMARKED);
    return !g_str_equal(view, "model") || row->signs & SIGN_MODEL;
}

static bool row_holds(const Preview *preview, int number, const GRegex *wanted)
{
    const Row *row = sheet_row(preview->reviewed->sheet, number);
    for (int i = 0; i < row->count; i++) {
        Value value = cell_value(&row->cells[i]);
        g_autofree char *spelled = value.kind == VALUE_TEXT ? NULL : value_to_string(value);
        if (g_regex_match(wanted, spelled ? spelled : value.text, 0, NULL))
            return true;
    }
    return false;
}

static GArray *choose_rows(const Preview *preview, RowChoice choice)
{
    g_autoptr(GHashTable) asked = choice.question ? g_hash_table_new(NULL, NULL) : NULL;
    g_autoptr(GPtrArray) faults =
        asked ? preview_question_faults(preview, preview->open->pdata[choice.question - 1]) : NULL;
    EACH (const CellFault, fault, faults)
        g_hash_table_add(asked, GINT_TO_POINTER(fault->at.row));
    g_autofree char *literal = g_regex_escape_string(choice.search, -1);
    g_autoptr(GRegex) wanted =
        *literal ? g_regex_new(literal, G_REGEX_CASELESS | G_REGEX_OPTIMIZE, 0, NULL) : NULL;
    GArray *places = g_array_new(false, false, sizeof(guint));
    for (guint place = 0; place < preview->rows->len; place++) {
        const PreviewRow *row = preview_row(preview, place);
        if (is_in_view(row, choice.view) &&
            (!asked || g_hash_table_contains(asked, GINT_TO_POINTER(row->row))) &&
            (!*literal || (wanted && row_holds(preview, row->row, wanted))))
            g_array_append_val(places, place);
    }
    return places;
}

static json_t *row_to_json(const Preview *preview, guint place)
{
    json_t *cells = json_object();
    for (int column = 1; column <= preview->survey->column_count; column++) {
        Value value = preview_value(preview, place, column);
        unsigned signs = preview_signs(preview, place, column);
        if (value_is_blank(value) && !signs)
            continue;
        json_object_set_new(cells, column_name(column).text,
                            json_pack("{so so* so*}", "text",
                                      json_take_text(preview_shown_text(preview, place, column)),
                                      "marks", signs ? sign_names(signs) : NULL, "is_number",
                                      value.kind == VALUE_NUMBER ? json_true() : NULL));
    }
    const PreviewRow *row = preview_row(preview, place);
    const char *state = row->signs & SIGN_FAULT      ? "faulty"
                        : row->is_held               ? "waiting"
                        : row->signs & SIGN_REJECTED ? "rejected"
                                                     : "ready";
    const char *news = row->is_new ? "new" : row->signs & SIGN_CHANGED ? "changed" : NULL;
    return json_pack("{si ss ss* so}", "row", row->row, "state", state, "news", news, "cells",
                     cells);
}

json_t *preview_rows(Preview *preview, RowChoice choice, guint first, guint count, GError **error)
{
    static const char *const views[] = {"all", "faults", "changed", "rejected", "model", NULL};
    if (!g_strv_contains(views, choice.view)) {
        fail_unknown(error, "view", choice.view, views, G_N_ELEMENTS(views) - 1);
        return NULL;
    }
    if (choice.question && !preview_question(preview, choice.question, error))
        return NULL;
    g_autofree char *key = g_strdup_printf("%s %d %s", choice.view, choice.question, choice.search);
    if (g_strcmp0(key, preview->choice_key) != 0) {
        g_clear_pointer(&preview->chosen, g_array_unref);
        g_free(preview->choice_key);
        preview->chosen = choose_rows(preview, choice);
        preview->choice_key = g_steal_pointer(&key);
    }
    json_t *rows = json_array();
    for (guint i = first; i < preview->chosen->len && i - first < MIN(count, MOST_ROWS); i++)
        json_array_append_new(rows, row_to_json(preview, g_array_index(preview->chosen, guint, i)));
    return json_pack("{si so}", "total", (int)preview->chosen->len, "rows", rows);
}

/* One cell */

static const GPtrArray *list_of(Preview *preview, Address at)
{
    if (preview->list && address_equal(at, preview->list_place))
        return preview->list;
    g_clear_pointer(&preview->list, g_ptr_array_unref);
    preview->list =
        preview->rules ? rules_entries_at(preview->rules, preview->survey, at) : g_ptr_array_new();
    preview->list_place = at;
    return preview->list;
}

json_t *preview_entries(Preview *preview, int question, Address at, const char *terms,
                        GError **error)
{
    const FillQuestion *asked = question ? preview_question(preview, question, error) : NULL;
    if (question && !asked)
        return NULL;
    if (!asked && (at.column < 1 || at.column > preview->survey->column_count))
        return fail_null(error, FAIL_USAGE, "the template has no column %d", at.column);
    if (preview_place(preview, at.row) < 0)
        at.row = preview->rows->len ? preview_row(preview, 0)->row : 1;
    const GPtrArray *list = asked ? asked->entries : list_of(preview, at);
    g_autoptr(GPtrArray) found =
        *terms ? question_search(list, terms, ENTRIES_SHOWN) : g_ptr_array_new();
    for (guint i = 0; !*terms && i < MIN(list->len, ENTRIES_SHOWN); i++)
        g_ptr_array_add(found, list->pdata[i]);
    return json_pack("{si so}", "size", (int)list->len, "entries", json_texts(found));
}

static json_t *reasons_at(const Preview *preview, Address at)
{
    json_t *reasons = json_array();
    EACH_ITEM (const CellFault, fault, preview->reviewed->faults)
        if (address_equal(fault->at, at))
            json_array_append_new(reasons, json_text(fault->reason));
    return reasons;
}

static json_t *objections_at(const Preview *preview, Address at)
{
    json_t *messages = json_array();
    EACH_ITEM (const PlacedObjection, placed, preview->objections)
        if (address_equal(placed->at, at) && !placed->is_met)
            json_array_append_new(messages,
                                  json_text(json_get_text(placed->objection, "message", "")));
    return messages;
}

/* A price or stock as the last upload had it, or NULL. */
static const char *earlier_value(const Preview *preview, Address at)
{
    EACH_ITEM (const ProductChange, change, preview->changes ? preview->changes->list : NULL)
        if (change->column && address_equal(change->at, at))
            return change->before;
    return NULL;
}

json_t *preview_cell(Preview *preview, Address at, GError **error)
{
    int place = preview_require(preview, at, error);
    if (place < 0)
        return NULL;
    g_autoptr(GArray) like = preview_like_cells(preview, (guint)place, at.column);
    const Validation *validation = rules_at(preview->rules, at);
    return json_pack("{so so so so so si sb sb}", "earlier", json_text(earlier_value(preview, at)),
                     "text", json_take_text(preview_typed_text(preview, at)), "faults",
                     reasons_at(preview, at), "objections", objections_at(preview, at), "marks",
                     sign_names(preview_signs(preview, (guint)place, at.column)), "like",
                     (int)like->len, "has_list", validation && validation->kind == VALIDATE_LIST,
                     "is_formula", sheet_formula_at(preview->reviewed->sheet, at) != NULL);
}
