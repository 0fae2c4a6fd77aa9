/* inspect_workbook: the outline, a range's cells, a search, or what a cell reads and feeds. */
#include "base/cancel.h"
#include "base/text.h"
#include "base/value/number.h"
#include "book/name.h"
#include "book/table.h"
#include "calc/calc.h"
#include "calc/trace.h"
#include "check/brief.h"
#include "formula/rewrite.h"
#include "tools/outline.h"
#include "tools/tool.h"

#define OUTLINE_CHARACTERS 6000
#define PAGE_CHARACTERS 6000
#define PAGE_COLUMNS 40
#define CELL_CHARACTERS 100
#define LONE_CELL_CHARACTERS 7000
#define MOST_MATCHES 40
#define MOST_TRACED 30

static char *formula_in(const Sheet *sheet, const Cell *cell, int row)
{
    const Formula *formula = cell_formula(sheet, cell);
    return formula ? formula_text_at(formula, (Address){row, cell_column(cell)}) : NULL;
}

/* "Data!B4 =A4*2 → 12" */
static json_t *describe_cell(Sheet *sheet, const Cell *cell, Address at)
{
    GString *out = g_string_new(NULL);
    g_autofree char *formula = formula_in(sheet, cell, at.row);
    brief_append_place(out, sheet->name, range_of(at));
    g_string_append_c(out, ' ');
    if (formula) {
        brief_append_formula(out, formula);
        g_string_append(out, " → ");
    }
    brief_append_value(out, sheet->book, cell_value(cell), cell ? cell->style : 0);
    return json_take_string(out);
}

/* A range */

typedef struct {
    Address at;
    char *text;
} Shown;

typedef struct {
    bool formulas;
    size_t limit, skip, characters;
    GArray *cells; /* Shown */
    int first_column, next_row, next_column;
    bool cut;
} CellListing;

static char *cell_text(CellListing *page, Sheet *sheet, const Cell *cell, int row)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char *formula = page->formulas ? formula_in(sheet, cell, row) : NULL;
    g_autofree char *typed = formula ? formula_typed_form(formula) : NULL;
    Value value = cell_value(cell);
    double number;
    if (typed)
        g_string_append_printf(text, "=%s", typed);
    else if (value.kind == VALUE_TEXT &&
             (*value.text == '=' || number_parse(value.text, value.length, &number)))
        g_string_append_printf(text, "'%s",
                               value.text); /* As it would be typed, to tell it from a number. */
    else
        brief_append_plain(text, sheet->book, value, cell->style);
    g_string_replace(text, "\n", "\\n", 0);
    const char *start =
        g_utf8_offset_to_pointer(text->str, MIN((glong)page->skip, g_utf8_strlen(text->str, -1)));
    page->cut |= g_utf8_strlen(start, -1) > (glong)page->limit;
    char *shown = text_shorten(start, page->limit);
    for (char *at = shown; *at; at++)
        *at = g_ascii_iscntrl(*at) ? ' ' : *at;
    return shown;
}

static bool add_row(void *data, Sheet *sheet, int number, const Row *row,
                    GError **error G_GNUC_UNUSED)
{
    CellListing *page = data;
    guint start = page->cells->len;
    for (int i = 0; i < row->count; i++) {
        const Cell *cell = &row->cells[i];
        if (value_is_blank(cell_value(cell)) && !(page->formulas && cell_formula(sheet, cell)))
            continue;
        if (page->characters > PAGE_CHARACTERS && page->cells->len == start) {
            page->next_row = number;
            return false;
        }
        if (cell_column(cell) >= page->first_column + PAGE_COLUMNS) {
            page->next_column =
                MIN(page->next_column ? page->next_column : MAX_COLUMNS, cell_column(cell));
            break;
        }
        Shown shown = {{number, cell_column(cell)}, cell_text(page, sheet, cell, number)};
        g_array_append_val(page->cells, shown);
        page->characters += strlen(shown.text) + 2;
        /* Quotes and backslashes count twice in JSON. */
        for (const char *at = shown.text; (at = strpbrk(at, "\"\\")); at++)
            page->characters++;
    }
    page->characters += page->cells->len > start ? PAGE_COLUMNS : 0;
    return true;
}

/* A line of column letters, then each row that holds something, after its number. */
static char *lay_out(const CellListing *page)
{
    int places[PAGE_COLUMNS] = {0}, count = 0;
    const Shown *cells = (const Shown *)page->cells->data;
    for (guint i = 0; i < page->cells->len; i++)
        places[cells[i].at.column - page->first_column] = 1;
    GString *out = g_string_new(NULL);
    for (int i = 0; i < PAGE_COLUMNS; i++)
        if (places[i]) {
            places[i] = ++count;
            g_string_append_printf(out, "\t%s", column_name(page->first_column + i).text);
        }
    int place = 0;
    for (guint i = 0; i < page->cells->len; i++) {
        if (!i || cells[i].at.row != cells[i - 1].at.row) {
            g_string_append_printf(out, "\n%d", cells[i].at.row);
            place = 0;
        }
        for (; place < places[cells[i].at.column - page->first_column]; place++)
            g_string_append_c(out, '\t');
        g_string_append(out, cells[i].text);
    }
    return g_string_free(out, false);
}

static void shown_clear(void *shown)
{
    g_free(((Shown *)shown)->text);
}

static json_t *show_range(Sheet *sheet, Range range, const json_t *arguments, GError **error)
{
    g_autoptr(GArray) cells = g_array_new(false, false, sizeof(Shown));
    g_array_set_clear_func(cells, shown_clear);
    bool alone = range_is_cell(range);
    CellListing page = {json_get_flag(arguments, "formulas", false),
                        alone ? LONE_CELL_CHARACTERS : CELL_CHARACTERS,
                        alone ? MAX(json_get_int(arguments, "offset", 0), 0) : 0, .cells = cells,
                        .first_column = range.left};
    if (!calc_scan(sheet, range, add_row, &page, error))
        return NULL;
    json_t *answer = json_pack("{s:o, s:o}", "sheet", json_text(sheet->name), "cells",
                               json_take_text(lay_out(&page)));
    if (page.next_row)
        json_object_set_new(
            answer, "next_rows",
            json_string(
                range_name((Range){page.next_row, range.left, range.bottom, range.right}).text));
    if (page.next_column)
        json_object_set_new(
            answer, "next_columns",
            json_string(
                range_name((Range){range.top, page.next_column, range.bottom, range.right}).text));
    if (page.cut)
        json_object_set_new(
            answer, "cut",
            alone ? json_sprintf("for the rest, give offset %zu", page.skip + page.limit - 1)
                  : json_string("ask for one cell to see all of it"));
    return answer;
}

/* Search */

typedef struct {
    GRegex *regex;
    GString *text;
    json_t *matches;
    int skip, count;
    bool may_be_number;
} Search;

static bool cell_matches(Search *search, Sheet *sheet, const Cell *cell, int row)
{
    if (cell->kind != VALUE_TEXT)
        brief_append_plain(g_string_truncate(search->text, 0), sheet->book, cell_value(cell),
                           cell->style);
    if (g_regex_match(search->regex,
                      cell->kind == VALUE_TEXT ? cell->string->text : search->text->str, 0, NULL))
        return true;
    g_autofree char *formula = formula_in(sheet, cell, row);
    return formula && g_regex_match(search->regex, formula, 0, NULL);
}

static bool search_row(void *data, Sheet *sheet, int number, const Row *row,
                       GError **error G_GNUC_UNUSED)
{
    Search *search = data;
    for (int i = 0; i < row->count; i++) {
        const Cell *cell = &row->cells[i];
        if ((cell->kind == VALUE_NUMBER && !cell->detail && !search->may_be_number) ||
            !cell_matches(search, sheet, cell, number))
            continue;
        if (search->count++ >= search->skip && json_array_size(search->matches) < MOST_MATCHES)
            json_array_append_new(search->matches,
                                  describe_cell(sheet, cell, (Address){number, cell_column(cell)}));
    }
    return true;
}

static json_t *search_book(Book *book, Sheet *only, Range range, const json_t *arguments,
                           GError **error)
{
    const char *wanted = json_get_text(arguments, "search", "");
    g_autofree char *pattern = g_regex_escape_string(wanted, -1);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_OPTIMIZE, 0, error);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(json_t) matches = json_array();
    Search search = {regex, text, matches, MAX(json_get_int(arguments, "offset", 0), 0),
                     .may_be_number = !wanted[strspn(wanted, "0123456789.-:TE")]};
    for (int i = 0; regex && i < book_sheet_count(book); i++) {
        Sheet *sheet = book_sheet_at(book, i);
        if (sheet->is_worksheet && (!only || sheet == only) &&
            !calc_scan(sheet, range, search_row, &search, error))
            return NULL;
    }
    json_t *answer =
        regex ? json_pack("{s:i, s:O}", "found", search.count, "matches", matches) : NULL;
    if (search.count - MOST_MATCHES > search.skip)
        json_object_set_new(answer, "more",
                            json_sprintf("give offset %d", search.skip + MOST_MATCHES));
    return answer;
}

/* Tracing */

static json_t *list_areas(const GArray *areas, guint skip)
{
    json_t *list = json_array();
    guint end = MIN(areas->len, skip + MOST_TRACED);
    for (guint i = skip; i < end; i++) {
        const Area *area = &g_array_index(areas, Area, i);
        Address at = range_corner(area->range);
        Value unused;
        if (range_equal(area->range, range_of(at)) && calc_get(area->sheet, at, &unused, NULL)) {
            json_array_append_new(list,
                                  describe_cell(area->sheet, sheet_cell(area->sheet, at), at));
            continue;
        }
        GString *place = g_string_new(NULL);
        brief_append_place(place, area->sheet->name, area->range);
        json_array_append_new(list, json_take_string(place));
    }
    if (end < areas->len)
        json_array_append_new(list,
                              json_sprintf("and %u more: give offset %u", areas->len - end, end));
    return list;
}

static json_t *trace_cell(Sheet *sheet, Range range, const json_t *arguments, GError **error)
{
    Address at = range_corner(range);
    Value unused;
    g_autoptr(GArray) precedents =
        calc_get(sheet, at, &unused, error) ? calc_precedents(sheet, at, error) : NULL;
    g_autoptr(GArray) dependents = precedents ? calc_dependents(sheet, range, error) : NULL;
    if (!dependents)
        return NULL;
    guint skip = MAX(json_get_int(arguments, "offset", 0), 0);
    return json_pack("{s:o, s:o, s:o}", "cell", describe_cell(sheet, sheet_cell(sheet, at), at),
                     "precedents", list_areas(precedents, skip), "dependents",
                     list_areas(dependents, skip));
}

/* The tool */

/* "B2:D9", "Data!B2:D9", a defined name or a table. It does not load the sheet. */
static bool find_place(Book *book, const char *text, Sheet **sheet, Range *range, GError **error)
{
    const Table *table = book_find_table(book, text);
    const DefinedName *name = book_find_name(book, *sheet, text);
    const char *mark = strrchr(text, '!');
    if (table) {
        *sheet = table->sheet;
        *range = table->range;
    }
    if (table || (name && name_range(book, name, sheet, range)))
        return true;
    g_autoptr(GString) qualifier = g_string_new_len(text, mark ? mark - text : 0);
    if (qualifier->len > 2 && *text == '\'')
        g_string_replace(g_string_erase(g_string_truncate(qualifier, qualifier->len - 1), 0, 1),
                         "''", "'", 0);
    if (mark || !*sheet)
        *sheet = book_choose_sheet(book, mark ? qualifier->str : NULL, error);
    return *sheet && range_parse(mark ? mark + 1 : text, range, error);
}

static json_t *answer_for(Book *book, const json_t *arguments, GError **error)
{
    const char *name = json_get_text(arguments, "sheet", ""),
               *trace = json_get_text(arguments, "trace", "");
    const char *place = *trace ? trace : json_get_text(arguments, "range", "");
    bool searches = *json_get_text(arguments, "search", "");
    if (!*place && !searches)
        return outline_book(book, *name ? name : NULL,
                            *name ? 0 : MAX(json_get_int(arguments, "offset", 0), 0),
                            *name ? MAX_ANSWER_CHARACTERS - 2000 : OUTLINE_CHARACTERS, error);
    Sheet *sheet = *name ? book_choose_sheet(book, name, error) : NULL;
    Range range = WHOLE_SHEET;
    if ((*name && !sheet) || (*place && !find_place(book, place, &sheet, &range, error)))
        return NULL;
    if (*trace)
        return trace_cell(sheet, range, arguments, error);
    return searches ? search_book(book, sheet, range, arguments, error)
                    : show_range(sheet, range, arguments, error);
}

static bool run(ToolContext *context, json_t *arguments, ToolAnswer *answer, GError **error)
{
    g_autoptr(Book) book = tool_open_book(context, json_get_text(arguments, "path", ""), error);
    answer->json = book ? answer_for(book, arguments, error) : NULL;
    return answer->json;
}

const Tool inspect_workbook_tool = {
    .name = "inspect_workbook",
    .title = "Inspect a workbook",
    .description =
        "Outline a workbook: sheets, data blocks, columns, formulas, charts. Or show a range, "
        "search all cells, or trace a cell's precedents and dependents.",
    .params =
        (const Param[]){
            {"path", PARAM_TEXT, .required = true},
            {"sheet", PARAM_TEXT},
            {"range", PARAM_TEXT, "A1:F20"},
            {"formulas", PARAM_FLAG, "Show formulas, not values"},
            {"search", PARAM_TEXT},
            {"trace", PARAM_TEXT, "A cell"},
            {"offset", PARAM_INTEGER, "Where to go on, as an answer says", .unlisted = true},
            {0},
        },
    .offered = IN_EDIT | IN_ASK | OVER_MCP,
    .read_only = true,
    .run = run,
};
