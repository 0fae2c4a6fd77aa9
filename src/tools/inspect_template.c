/* inspect_xlsx_template: an overview, pages of columns, a search, or cells whole. */
#include "base/text.h"
#include "book/layout.h"
#include "book/walk.h"
#include "template/survey/describe.h"
#include "tools/draft.h"

/* Well within the limit, to leave a small model room for the rest of its job. */
#define ANSWER_CHARACTERS 12000
#define PREVIEW_CHARACTERS 3000
#define SHEET_LIST_CHARACTERS 5000
#define FEWEST_COLUMN_CHARACTERS 2500
#define LATER_LABELS_CHARACTERS 1500
#define PREVIEW_DATA_ROWS 3
#define MOST_PREVIEW_ROWS 40
#define MOST_WARNINGS 8
#define BRIEF_TEXT 64
#define FULL_TEXT 200
#define WHOLE_TEXT 800

static bool add_sheets(json_t *result, Book *book, const json_t *arguments, GError **error)
{
    json_t *sheets = json_array();
    json_object_set_new(result, "sheets", sheets);
    size_t used = 0;
    int i = MAX(json_get_int(arguments, "from_sheet", 1), 1) - 1;
    for (; i < book_sheet_count(book) && used < SHEET_LIST_CHARACTERS; i++) {
        Sheet *sheet = book_sheet_at(book, i);
        if (!sheet_peek(sheet, error))
            return false;
        Range extent = sheet_extent(sheet);
        json_t *entry = json_pack("{so sb si si}", "name", json_text(sheet->name), "visible",
                                  sheet_visibility(sheet) == SHEET_VISIBLE, "max_row",
                                  extent.bottom, "max_column", extent.right);
        used += json_characters(entry) + 1;
        json_array_append_new(sheets, entry);
    }
    if (i < book_sheet_count(book))
        json_object_set_new(result, "more_sheets", json_sprintf("give from_sheet %d", i + 1));
    return true;
}

static json_t *preview_row(const Survey *survey, int number, int width, size_t characters,
                           bool *cut)
{
    Sheet *sheet = survey->sheet;
    json_t *cells = json_array();
    while (width > 0 && value_is_blank(sheet_value(sheet, (Address){number, width})))
        width--;
    for (int column = 1; column <= width; column++) {
        g_autofree char *text = value_to_string(sheet_value(sheet, (Address){number, column}));
        char *shown = text_shorten(text, characters);
        *cut |= strcmp(shown, text) != 0;
        json_array_append_new(cells, json_take_text(shown));
    }
    return json_pack("{si sb so}", "row", number, "hidden", sheet_row_format(sheet, number).hidden,
                     "cells", cells);
}

static void add_preview(json_t *result, const Survey *survey)
{
    Range extent = sheet_extent(survey->sheet);
    int last = MIN(survey->data_start_row + PREVIEW_DATA_ROWS - 1, extent.bottom);
    last = MIN(last, MAX(survey->append_row - 1, survey->data_start_row));
    last = MIN(last, MOST_PREVIEW_ROWS);
    int width = MIN(extent.right, PREVIEW_CHARACTERS / 10);
    for (size_t characters = FULL_TEXT;;) {
        bool cut = width < extent.right || last < MIN(survey->append_row - 1, extent.bottom);
        g_autoptr(json_t) rows = json_array();
        for (int r = 1; r <= last; r++)
            json_array_append_new(rows, preview_row(survey, r, width, characters, &cut));
        if (json_characters(rows) <= PREVIEW_CHARACTERS || (width <= 1 && characters < FULL_TEXT)) {
            json_object_set(result, "preview", rows);
            json_object_set_new(result, "preview_truncated", json_boolean(cut));
            return;
        }
        if (characters > BRIEF_TEXT / 2)
            characters = BRIEF_TEXT / 2;
        else
            width = width * 2 / 3;
    }
}

static json_t *text_list(const GPtrArray *texts, unsigned most)
{
    json_t *list = json_array();
    for (unsigned i = 0; i < MIN(texts->len, most); i++)
        json_array_append_new(list, json_short_text(texts->pdata[i], FULL_TEXT));
    return list;
}

/* One quirk of another sheet stands for them all. */
static json_t *tolerated_list(const Sheet *sheet)
{
    const GPtrArray *all = sheet->book->tolerated;
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    g_autofree char *own = g_strdup_printf("sheet '%s'", sheet->name);
    for (unsigned i = 0; i < all->len; i++)
        if (!i || !g_str_has_prefix(all->pdata[i], "sheet '") ||
            g_str_has_prefix(all->pdata[i], own))
            g_ptr_array_add(shown, all->pdata[i]);
    return text_list(shown, MOST_WARNINGS);
}

static void add_rows(json_t *result, const Survey *survey)
{
    static const char *const occupants[] = {[OCCUPANTS_EXAMPLES] = "call themselves examples",
                                            [OCCUPANTS_FEW] = "are examples or earlier products",
                                            [OCCUPANTS_PRODUCTS] = "seem to be earlier products"};
    json_object_set_new(result, "suggested_header_row", json_integer(survey->header_row));
    if (survey->code_row)
        json_object_set_new(result, "code_row", json_integer(survey->code_row));
    json_object_set_new(result, "suggested_data_start_row", json_integer(survey->data_start_row));
    json_object_set_new(result, "first_free_row", json_integer(survey->first_free_row));
    json_object_set_new(result, "evidence", text_list(survey->evidence, UINT_MAX));
    if (survey->occupants)
        json_object_set_new(
            result, "occupied",
            json_sprintf("%u row(s) up to row %d %s; choose existing: keep, replace "
                         "or update",
                         survey->occupied->len, survey->append_row - 1,
                         occupants[survey->occupants]));
}

/* Makes the entry stand for the columns up to `last` too. Gives the characters that this adds. */
static size_t extend_series(json_t *entry, const json_t *last)
{
    size_t before = json_characters(entry);
    const char *label = json_get_text(last, "label", "");
    const char *name = g_str_equal(label, json_get_text(entry, "label", ""))
                           ? json_get_text(last, "code", label)
                           : label;
    json_object_set_new(entry, "series_to",
                        json_sprintf("%s (%s)", json_get_text(last, "column", ""), name));
    return MAX(json_characters(entry), before) - before;
}

/* Lists the columns that fit, and returns how many did. */
static unsigned add_columns(json_t *result, Describer *describer, const GArray *columns,
                            size_t characters, size_t reserved)
{
    json_t *list = json_array();
    json_object_set_new(result, "columns", list);
    size_t used =
        MIN(json_characters(result) + reserved, ANSWER_CHARACTERS - FEWEST_COLUMN_CHARACTERS);
    g_autoptr(json_t) previous = NULL;
    for (unsigned i = 0; i < columns->len; i++) {
        g_autoptr(json_t) column =
            describe_column(describer, g_array_index(columns, int, i), characters);
        if (previous && describe_continues(previous, column)) {
            used += extend_series(json_array_get(list, json_array_size(list) - 1), column);
        } else {
            used += json_characters(column) + 1;
            if (used > ANSWER_CHARACTERS && i > 0)
                return i;
            json_array_append_new(list, json_copy(column));
        }
        json_decref(previous);
        previous = g_steal_pointer(&column);
    }
    return columns->len;
}

/* What a search looks at: the column's names, or all that is shown of it. */
static char *searched_text(const Survey *survey, Describer *describer, int column, bool names_only)
{
    if (!names_only) {
        g_autoptr(json_t) details = describe_column(describer, column, WHOLE_TEXT);
        return json_compact(details);
    }
    g_autofree char *label = survey_label(survey, column), *code = survey_code(survey, column);
    return g_strconcat(label, " ", code, NULL);
}

static bool column_matches(const Survey *survey, Describer *describer, int column,
                           const char *search, bool names_only)
{
    g_autofree char *text = searched_text(survey, describer, column, names_only);
    g_autofree char *key = text_match_key(text);
    g_auto(GStrv) terms = g_strsplit_set(search, ",|", -1);
    for (char **term = terms; *term; term++) {
        g_autofree char *wanted = text_match_key(*term);
        if (*wanted && strstr(key, wanted))
            return true;
    }
    return false;
}

/* A search looks at labels and codes, and at all else only when those give nothing. */
static GArray *choose_columns(const Survey *survey, Describer *describer, const json_t *arguments,
                              GError **error)
{
    const char *search = json_get_text(arguments, "search", "");
    const char *from = json_get_text(arguments, "from_column", "");
    int first = *from ? survey_find_column(survey, from, error) : 0;
    if (*from && !first)
        return NULL;
    g_autoptr(GArray) order = describe_order(describer);
    unsigned start = 0;
    while (first && start < order->len && g_array_index(order, int, start) != first)
        start++;
    GArray *columns = g_array_new(false, false, sizeof(int));
    for (int pass = 0; pass < 2 && !columns->len; pass++)
        for (unsigned i = start; i < order->len; i++)
            if (!*search ||
                column_matches(survey, describer, g_array_index(order, int, i), search, pass == 0))
                g_array_append_val(columns, g_array_index(order, int, i));
    return columns;
}

/* With the mere labels of the columns that did not fit, most jobs need no second page. */
static json_t *later_labels(const Survey *survey, const GArray *columns, unsigned first)
{
    g_autoptr(GString) titles = g_string_new(NULL);
    g_autofree char *previous = NULL;
    for (unsigned i = first; i < columns->len; i++) {
        int column = g_array_index(columns, int, i);
        g_autofree char *label = survey_label(survey, column),
                        *title = survey_column_title(survey, column);
        if (*label && !(previous && describe_counts_on(previous, label)) &&
            !sheet_column_format(survey->sheet, column).hidden)
            g_string_append_printf(titles, "%s%s", titles->len ? ", " : "", title);
        g_free(previous);
        previous = g_steal_pointer(&label);
    }
    return json_short_text(titles->str, LATER_LABELS_CHARACTERS);
}

static bool add_column_page(json_t *result, const Survey *survey, Describer *describer,
                            const json_t *arguments, GError **error)
{
    g_autoptr(GArray) columns = choose_columns(survey, describer, arguments, error);
    if (!columns)
        return false;
    json_object_set_new(result, "usual_header", json_string(describe_usual_header(describer)));
    bool has_room = columns->len <= 3 && !json_object_get(result, "preview");
    size_t characters = has_room ? WHOLE_TEXT : FULL_TEXT;
    unsigned shown = add_columns(result, describer, columns, characters, 0);
    bool overview = json_object_get(result, "preview") != NULL;
    if (shown < columns->len)
        shown = add_columns(result, describer, columns, BRIEF_TEXT,
                            overview ? LATER_LABELS_CHARACTERS : 0);
    if (shown == columns->len)
        return true;
    if (overview)
        json_object_set_new(result, "later_columns", later_labels(survey, columns, shown));
    json_object_set_new(result, "more",
                        json_sprintf("%u more columns: give from_column \"%s\", or search by name",
                                     columns->len - shown,
                                     column_name(g_array_index(columns, int, shown)).text));
    return true;
}

/* Only a first cell that is longer than an answer is cut. */
static bool add_whole_cell(json_t *result, Sheet *sheet, Address at, long offset, size_t *used)
{
    g_autofree char *text = value_to_string(sheet_value(sheet, at));
    g_autofree char *formula = sheet_formula_text(sheet, at);
    if (formula) {
        g_autofree char *value = text;
        text = g_strdup_printf("%s (=%s)", value, formula);
    }
    long length = g_utf8_strlen(text, -1), start = MIN(offset, length), end = length;
    g_autoptr(json_t) shown = json_take_text(g_utf8_substring(text, start, end));
    if (*used && *used + json_characters(shown) > ANSWER_CHARACTERS)
        return false;
    while (json_characters(shown) > ANSWER_CHARACTERS) {
        end = start + MIN(ANSWER_CHARACTERS - 2, (end - start) * 3 / 4);
        json_decref(shown);
        shown = json_take_text(g_utf8_substring(text, start, end));
    }
    *used += json_characters(shown) + sizeof "\"AA100\":,";
    if (*text)
        json_object_set(json_object_get(result, "cells"), address_name(at).text, shown);
    if (end < length)
        json_object_set_new(
            result, "rest_of_cell",
            json_sprintf("give cells \"%s\" and offset %ld", address_name(at).text, end));
    return true;
}

static bool add_cells(json_t *result, Sheet *sheet, const json_t *arguments, GError **error)
{
    Range range;
    if (!range_parse(json_get_text(arguments, "cells", ""), &range, error))
        return false;
    json_object_set_new(result, "cells", json_object());
    size_t used = 0;
    long offset = MAX(json_get_int(arguments, "offset", 0), 0);
    EACH_CELL_IN (cell, at, sheet, range) {
        if (value_is_blank(cell_value(cell)) && !cell_formula(sheet, cell))
            continue;
        if (!add_whole_cell(result, sheet, at, used ? 0 : offset, &used)) {
            json_object_set_new(result, "more",
                                json_sprintf("stopped before %s: ask for a range from there",
                                             address_name(at).text));
            return true;
        }
    }
    return true;
}

static bool add_suggestion(json_t *result, Book *book, GError **error)
{
    g_autoptr(GString) why = g_string_new(NULL);
    if (!survey_suggest_sheet(book, why, error))
        return false;
    json_object_set_new(
        result, "sheet_is_suggested",
        json_sprintf("a suggestion, from: %s; give sheet_name for another", why->str));
    return true;
}

static bool add_overview(json_t *result, ToolContext *context, const Survey *survey,
                         const Describer *describer, const json_t *arguments, GError **error)
{
    Book *book = survey->sheet->book;
    bool named = json_get_text(arguments, "sheet_name", NULL) ||
                 (context->job && context->job->choices.sheet);
    if ((!named && !add_suggestion(result, book, error)) ||
        !add_sheets(result, book, arguments, error))
        return false;
    add_rows(result, survey);
    add_preview(result, survey);
    json_object_set_new(result, "warnings", tolerated_list(survey->sheet));
    g_autoptr(json_t) required = describe_required(describer);
    if (json_object_size(required))
        json_object_set(result, "seems_required", required);
    return true;
}

static bool run(ToolContext *context, json_t *arguments, ToolAnswer *answer, GError **error)
{
    g_autoptr(Book) book = tool_open_template(context, json_get_text(arguments, "path", ""), error);
    g_autoptr(Survey) survey = book ? tool_survey(context, book, arguments, error) : NULL;
    if (!survey)
        return false;
    g_autoptr(json_t) result = json_pack("{so}", "sheet_name", json_text(survey->sheet->name));
    if (*json_get_text(arguments, "cells", "")) {
        if (!add_cells(result, survey->sheet, arguments, error))
            return false;
    } else {
        g_autoptr(Describer) describer = describer_new(survey, error);
        bool overview = !*json_get_text(arguments, "search", "") &&
                        !*json_get_text(arguments, "from_column", "");
        if (!describer ||
            (overview && !add_overview(result, context, survey, describer, arguments, error)) ||
            !add_column_page(result, survey, describer, arguments, error))
            return false;
    }
    answer->json = g_steal_pointer(&result);
    return true;
}

const Tool inspect_template_tool = {
    .name = "inspect_xlsx_template",
    .title = "Inspect a template",
    .description = "Show an upload template (xlsx, xlsm, csv): its sheets, header rows, where data "
                   "starts, and each column's help and rule.",
    .params =
        (const Param[]){
            {"path", PARAM_TEXT, .required = true},
            {"sheet_name", PARAM_TEXT},
            {"search", PARAM_TEXT, "Find columns: \"price, size\""},
            {"from_column", PARAM_TEXT},
            {"cells", PARAM_TEXT, "A range to read whole"},
            {"header_row", PARAM_INTEGER, "The row of labels, if not the suggested one",
             .unlisted = true},
            {"offset", PARAM_INTEGER, "Characters to skip in a very long cell", .unlisted = true},
            {"from_sheet", PARAM_INTEGER, "Where the list of sheets begins, from 1",
             .unlisted = true},
            {0},
        },
    .offered = IN_FILL | OVER_MCP,
    .read_only = true,
    .run = run,
};
