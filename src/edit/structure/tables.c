#include "edit/structure/tables.h"

#include "base/text.h"
#include "book/filter.h"
#include "book/layout.h"
#include "book/name.h"
#include "book/nodes.h"
#include "book/walk.h"
#include "calc/calc.h"
#include "edit/arguments.h"
#include "edit/cells/cells.h"
#include "edit/follow/follow.h"
#include "edit/structure/names.h"
#include "render/measure/measure.h"

static bool check_place(Sheet *sheet, Range range, GError **error)
{
    Label name = range_name(range);
    const Table *other = sheet_table_overlapping(sheet, range);
    if (other)
        return fail(error, FAIL_REFUSED, "%s overlaps table '%s'", name.text, other->name);
    Range merge = sheet_merge_overlapping(sheet, range);
    if (!range_is_empty(merge))
        return fail(error, FAIL_REFUSED, "a table cannot hold the merged cells %s; unmerge them",
                    range_name(merge).text);
    return cells_check_plain(sheet, range, error);
}

/* Each header as it is displayed. Excel wants them to be distinct text. */
static GPtrArray *read_headers(Sheet *sheet, Range range, GError **error)
{
    g_autoptr(GPtrArray) headers = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (Address at = range_corner(range); at.column <= range.right; at.column++) {
        char *text = measure_cell_text(sheet, at);
        g_ptr_array_add(headers, text);
        const char *problem =
            sheet_formula_at(sheet, at)                                ? "is a formula"
            : !*text                                                   ? "is empty"
            : text_utf16_length(text, strlen(text)) > MAX_TABLE_HEADER ? "is too long"
            : !g_hash_table_add(seen, g_utf8_casefold(text, -1))       ? "repeats another"
                                                                       : NULL;
        if (problem)
            return fail_null(error, FAIL_REFUSED,
                             "the header in %s %s; a table needs distinct texts in its first row",
                             address_name(at).text, problem);
    }
    return g_steal_pointer(&headers);
}

static char *choose_name(const OperationCall *call, GError **error)
{
    const char *name = json_get_text(call->arguments, "name", NULL);
    if (!name)
        return names_unused(call->book, call->sheet->name);
    if (!names_check(name, error))
        return NULL;
    if (!names_is_taken(call->book, name))
        return g_strdup(name);
    return fail_null(error, FAIL_REFUSED, "a table or name is called '%s' already", name);
}

static bool run_table(OperationCall *call, GError **error)
{
    Sheet *sheet = call->sheet;
    Range range;
    if (!operation_range(call, "range", &range, error))
        return false;
    range = cells_extend(sheet, range);
    if (range_height(range) == MAX_ROWS)
        range.bottom = MAX(sheet_extent(sheet).bottom, 1);
    if (range.top == MAX_ROWS)
        return fail(error, FAIL_USAGE, "a table needs a row below its header");
    range.bottom = MAX(range.bottom, range.top + 1);
    if (!g_regex_match_simple("^(none|TableStyle(Light([1-9]|1[0-9]|2[01])|Medium([1-9]|1[0-9]|2[0-"
                              "8])|Dark([1-9]|1[01])))$",
                              json_get_text(call->arguments, "style", "none"), 0, 0))
        return fail(error, FAIL_USAGE,
                    "style must be TableStyleLight1 to 21, TableStyleMedium1 to 28, "
                    "TableStyleDark1 to 11, or none");
    g_autofree char *name = check_place(sheet, range, error) ? choose_name(call, error) : NULL;
    g_autoptr(GPtrArray) headers = name ? read_headers(sheet, range, error) : NULL;
    if (!headers)
        return false;

    for (unsigned i = 0; i < headers->len; i++) {
        Address at = {range.top, range.left + (int)i};
        Value text = value_text(headers->pdata[i]);
        if (!value_identical(sheet_value(sheet, at), text) && !sheet_set(sheet, at, text, error))
            return false;
    }
    if (range_overlaps(filter_range(sheet_xml(sheet)), range))
        sheet_remove_filter(sheet);
    const char *style = json_get_text(call->arguments, "style", "TableStyleMedium2");
    TableLook look = {.name = name,
                      .style = g_str_equal(style, "none") ? NULL : style,
                      .has_filter = json_get_flag(call->arguments, "filter", true),
                      .is_banded = json_get_flag(call->arguments, "banded", true)};
    sheet_add_table(sheet, range, headers, look);
    g_string_append_printf(call->effect, "made %s the table %s", range_name(range).text, name);
    return true;
}

/* Removal */

typedef struct {
    const Table *table;
    bool inside, found;
} Search;

static void find_use(void *data, const Token *token)
{
    Search *search = data;
    if (token->kind == TOKEN_TABLE || token->kind == TOKEN_NAME)
        search->found |=
            token->name ? text_equal_nocase(token->name, search->table->name) : search->inside;
}

static bool uses_table(const Table *table, const char *formula, bool inside)
{
    Search search = {table, inside};
    formula_visit(formula, find_use, &search);
    return search.found;
}

static bool check_unused_on(const Table *table, Sheet *sheet, GError **error)
{
    EACH_FORMULA_CELL (cell, at, sheet, WHOLE_SHEET) {
        if (uses_table(table, cell_formula(sheet, cell)->text,
                       sheet == table->sheet && range_contains(table->range, at)))
            return fail(error, FAIL_REFUSED,
                        "%s!%s refers to table '%s'; rewrite that formula first", sheet->name,
                        address_name(at).text, table->name);
    }
    return true;
}

static bool check_unused(const Table *table, GError **error)
{
    Book *book = table->sheet->book;
    if (table_feeds_others(table))
        return fail(error, FAIL_REFUSED, "a slicer, pivot table or query depends on table '%s'",
                    table->name);
    EACH_ITEM (const DefinedName, name, book_names(book))
        if (uses_table(table, name->formula, false))
            return fail(error, FAIL_REFUSED, "the name '%s' refers to table '%s'; change it first",
                        name->name, table->name);
    bool unused = book_load_sheets(book, error);
    for (int i = 0; unused && i < book_sheet_count(book); i++)
        unused = check_unused_on(table, book_sheet_at(book, i), error);
    return unused;
}

bool tables_remove(const Table *table, GError **error)
{
    if (!check_unused(table, error))
        return false;
    table_remove(table);
    book_restructured(table->sheet->book);
    return true;
}

static const Param table_params[] = {
    {"range", PARAM_TEXT, "The header and its data; one cell or the header alone finds the rest",
     .required = true},
    {"name", PARAM_TEXT, "Default: after the sheet"},
    {"style", PARAM_TEXT, "One of Excel's, such as TableStyleMedium2 (the default), or none"},
    {"banded", PARAM_FLAG},
    {"filter", PARAM_FLAG},
    {0},
};

const Operation table_operations[] = {
    {"table", "Make a range an Excel table", true, table_params,
     "{\"op\":\"table\",\"range\":\"A1:D9\",\"name\":\"Orders\"}", run_table},
    {0},
};
