#include "tools/outline.h"

#include "base/file.h"
#include "book/style.h"
#include "book/walk.h"
#include "check/brief.h"
#include "check/diff/feature.h"
#include "formula/rewrite.h"
#include "infer/block.h"
#include "infer/column_type.h"
#include "template/file.h"
#include "tools/outline_lines.h"

#define SMALL_BLOCK_CELLS 24

/* How many of each thing are listed. */
typedef struct {
    int blocks, columns, items;
} Detail;

static const Detail details[] = {
    {BLOCKS_KEPT, 200, 40}, {12, 60, 12}, {6, 30, 6}, {3, 14, 3}, {1, 6, 1}, {0, 0, 0}};

typedef struct {
    Sheet *sheet;
    Blocks *blocks;
    GArray *features;
} SheetOutline;

static void sheet_outline_clear(void *data)
{
    SheetOutline *survey = data;
    g_clear_pointer(&survey->blocks, blocks_free);
    g_clear_pointer(&survey->features, g_array_unref);
}

/* Columns */

/* Whether a date's format hides its day or its year, or adds its weekday. */
static bool shows_another_date(const Style *style)
{
    g_autofree char *code = g_ascii_strdown(style->format, -1);
    return style->format_kind == FORMAT_DATE &&
           (strstr(code, "ddd") || !strchr(code, 'd') || !strchr(code, 'y'));
}

static void append_spread(GString *out, Book *book, const NumberSpread *spread)
{
    const Style *style = book_style(book, spread->style);
    g_string_append(out, format_kind_is_temporal(style->format_kind) ? "dates " : "numbers ");
    brief_append_plain(out, book, value_number(spread->lowest), spread->style);
    if (spread->highest > spread->lowest)
        brief_append_plain(g_string_append(out, " to "), book, value_number(spread->highest),
                           spread->style);
    if (style->format_kind != FORMAT_NUMERIC && style->format_kind != FORMAT_PERCENT &&
        !shows_another_date(style))
        return;
    g_autoptr(Format) format = format_new(style->format);
    g_autoptr(GString) shown = g_string_new(NULL);
    format_append(shown, format, value_number(spread->highest), book->date1904);
    if (!g_str_has_suffix(out->str, g_strstrip(shown->str)))
        g_string_append_printf(out, " (shown as %s)", shown->str);
}

static void append_numbers(GString *out, Book *book, const BlockColumn *column)
{
    if (column->amounts.count)
        append_spread(out, book, &column->amounts);
    if (column->dates.count)
        append_spread(g_string_append(out, column->amounts.count ? " and " : ""), book,
                      &column->dates);
}

static void append_texts(GString *out, Book *book, const BlockColumn *column, Range data)
{
    const char *shown = NULL;
    g_string_append(out, "text");
    for (int i = 0; i < column->head_count; i++) {
        Value value = column->head[i].value;
        if (column->head[i].row < data.top || value.kind != VALUE_TEXT ||
            g_strcmp0(shown, value.text) == 0)
            continue;
        brief_append_value(g_string_append(out, shown ? ", " : " like "), book, value, 0);
        if (shown || value.length > 20)
            return;
        shown = value.text;
    }
}

static void append_runs(GString *out, Book *book, const BlockColumn *column, int number,
                        const char **separator)
{
    for (int i = 0; i < MIN(column->run_count, BLOCK_FORMULA_RUNS); i++) {
        const FormulaRun *run = &column->runs[i];
        if (i == BLOCK_FORMULA_RUNS - 1 && column->run_count > BLOCK_FORMULA_RUNS)
            g_string_append_printf(out, "; %d more formulas",
                                   column->run_count - BLOCK_FORMULA_RUNS);
        g_string_append_printf(out, "%s%s ", *separator,
                               range_name((Range){run->top, number, run->bottom, number}).text);
        brief_append_formula(out, run->text);
        if (run->value.kind != VALUE_EMPTY)
            brief_append_value(g_string_append(out, " → "), book, run->value, run->style);
        *separator = "; ";
    }
}

/* "C 'Price': numbers 1.5 to 90 (shown as $90.00)" */
static json_t *describe_column(Book *book, const Block *block, int number)
{
    const BlockColumn *column = &block->columns[number - block->range.left];
    const HeadCell *header = block_head_cell(column, block->header_row);
    Range data = block_data(block);
    GString *out = g_string_new(column_name(number).text);
    if (header)
        brief_append_value(g_string_append_c(out, ' '), book, header->value, header->style);
    const char *separator = ": ";
    int constants = 0, kinds = column->run_count > (block->totals_row != 0);
    for (ValueKind kind = VALUE_NUMBER; kind <= VALUE_ERROR; kind++) {
        constants += column->counts[kind];
        kinds += column->counts[kind] > 0;
    }
    for (ValueKind kind = VALUE_NUMBER; kind <= VALUE_ERROR; kind++) {
        if (!column->counts[kind])
            continue;
        g_string_append(out, separator);
        separator = "; ";
        if (kinds > 1 || constants < range_height(data))
            g_string_append_printf(out, "%d× ", column->counts[kind]);
        if (kind == VALUE_NUMBER)
            append_numbers(out, book, column);
        else if (kind == VALUE_TEXT)
            append_texts(out, book, column, data);
        else
            g_string_append(out, kind == VALUE_BOOLEAN ? "TRUE or FALSE" : "errors");
    }
    append_runs(out, book, column, number, &separator);
    if (*separator == ':')
        g_string_append(out, ": empty");
    return json_take_string(out);
}

/* Blocks */

static const FormulaRun *run_starting(const BlockColumn *column, int row)
{
    for (int i = 0; i < MIN(column->run_count, BLOCK_FORMULA_RUNS); i++)
        if (column->runs[i].top == row)
            return &column->runs[i];
    return NULL;
}

/* "A1 'Rate'; B1 0.2" for the rows from the block's top. */
static json_t *list_cells(Book *book, const Block *block, int bottom)
{
    GString *out = g_string_new(NULL);
    int shown = 0;
    for (Address at = {block->range.top, 0}; at.row <= bottom; at.row++)
        for (at.column = block->range.left; at.column <= block->range.right; at.column++) {
            const BlockColumn *column = &block->columns[at.column - block->range.left];
            const HeadCell *cell = block_head_cell(column, at.row);
            const FormulaRun *run = run_starting(column, at.row);
            if (!cell || shown++ >= SMALL_BLOCK_CELLS)
                continue;
            g_string_append_printf(out, "%s%s ", out->len ? "; " : "", address_name(at).text);
            if (run)
                brief_append_formula(out, run->text);
            if (run && run->bottom > run->top)
                g_string_append_printf(out, " (down to row %d)", run->bottom);
            if (cell->value.kind != VALUE_EMPTY)
                brief_append_value(g_string_append(out, run ? " → " : ""), book, cell->value,
                                   cell->style);
        }
    return json_take_text(
        g_string_free(g_string_append(out, shown > SMALL_BLOCK_CELLS ? "…" : ""), false));
}

static bool is_small(const Block *block)
{
    Range range = block->range;
    bool small = !block->header_row && range_height(range) <= BLOCK_HEAD_CELLS &&
                 range_width(range) <= BLOCK_HEAD_CELLS / 2 &&
                 range_height(range) * range_width(range) <= SMALL_BLOCK_CELLS;
    for (int i = 0; small && i < range_width(range); i++)
        small = block->columns[i].run_count <= BLOCK_FORMULA_RUNS;
    return small;
}

/* Whether the column holds the formulas of the one before it, filled right. */
static bool continues_right(const Block *block, int number)
{
    const BlockColumn *column = &block->columns[number - block->range.left], *left = column - 1;
    bool same = column->run_count && column->run_count == left->run_count &&
                column->run_count <= BLOCK_FORMULA_RUNS &&
                memcmp(column->counts, left->counts, sizeof left->counts) == 0;
    for (int i = 0; same && i < column->run_count; i++) {
        g_autofree char *filled = formula_translate(left->runs[i].text, 0, 1);
        same = column->runs[i].top == left->runs[i].top &&
               column->runs[i].bottom == left->runs[i].bottom &&
               g_str_equal(filled, column->runs[i].text);
    }
    /* Beside a totals row, that is not enough to pass over columns of constants. */
    return same && column->counts[VALUE_NUMBER] + column->counts[VALUE_TEXT] <= 1;
}

static json_t *describe_alike(Book *book, const Block *block, int first, int last)
{
    GString *out = g_string_new(NULL);
    g_string_printf(out, "%s to %s", column_name(first).text, column_name(last).text);
    for (int i = 0; i < 2; i++) {
        const HeadCell *header = block_head_cell(
            &block->columns[(i ? last : first) - block->range.left], block->header_row);
        if (header)
            brief_append_value(g_string_append(out, i ? " … " : ", "), book, header->value,
                               header->style);
    }
    g_string_append_printf(out, ": as %s, filled right", column_name(first - 1).text);
    return json_take_string(out);
}

static json_t *describe_columns(Book *book, const Block *block, Detail detail)
{
    json_t *columns = json_array();
    int number = block->range.left;
    while (number <= block->range.right && (int)json_array_size(columns) < detail.columns) {
        json_array_append_new(columns, describe_column(book, block, number++));
        int end = number;
        while (end <= block->range.right && continues_right(block, end))
            end++;
        if (end - number > 2) {
            json_array_append_new(columns, describe_alike(book, block, number, end - 1));
            number = end;
        }
    }
    if (number <= block->range.right)
        json_array_append_new(columns,
                              json_sprintf("and %d more", block->range.right - number + 1));
    return columns;
}

/* "5, 9, 13 and 40 more", by the column that has the most of them; or NULL. */
static json_t *describe_subtotals(const Block *block)
{
    const BlockColumn *most = block->columns;
    for (int i = 1; i < range_width(block->range); i++)
        most = block->columns[i].summing_count > most->summing_count ? &block->columns[i] : most;
    int count = most->summing_count;
    if (count && most->last_summing_row == block->totals_row)
        count--;
    if (!count)
        return NULL;
    GString *rows = g_string_new(NULL);
    for (int i = 0; i < MIN(count, BLOCK_SUBTOTALS); i++)
        g_string_append_printf(rows, "%s%d", i ? ", " : "", most->summing_rows[i]);
    if (count > BLOCK_SUBTOTALS)
        g_string_append_printf(rows, " and %d more", count - BLOCK_SUBTOTALS);
    return json_take_string(rows);
}

static json_t *describe_block(Sheet *sheet, const Block *block, Detail detail)
{
    Book *book = sheet->book;
    Range range = block->range, data = block_data(block);
    json_t *out = json_pack("{s:s}", "range", range_name(range).text);
    if (is_small(block)) {
        json_object_set_new(out, "cells", list_cells(book, block, range.bottom));
        return out;
    }
    if (block_is_model(sheet, block)) {
        json_object_set_new(out, "rows", outline_lines(sheet, range, detail.columns));
        return out;
    }
    if (block->header_row > range.top)
        json_object_set_new(out, "title", list_cells(book, block, block->header_row - 1));
    if (block->header_row)
        json_object_set_new(out, "header_row", json_integer(block->header_row));
    if (!range_is_empty(data) && !range_equal(data, range))
        json_object_set_new(out, "data", json_string(range_name(data).text));
    if (block->totals_row)
        json_object_set_new(out, "totals_row", json_integer(block->totals_row));
    json_t *subtotals = describe_subtotals(block);
    if (subtotals)
        json_object_set_new(out, "subtotal_rows", subtotals);
    if (detail.blocks == BLOCKS_KEPT) {
        if (block->header_row)
            json_object_set_new(out, "header_evidence", json_string(block->header_why));
        if (block->totals_row)
            json_object_set_new(out, "totals_evidence", json_string(block->totals_why));
    }
    json_object_set_new(out, "columns", describe_columns(book, block, detail));
    return out;
}

static int from_the_top(const void *first, const void *second)
{
    Range a = ((const Block *)first)->range, b = ((const Block *)second)->range;
    return address_compare(range_corner(a), range_corner(b));
}

static json_t *describe_blocks(Sheet *sheet, const Blocks *found, Detail detail)
{
    g_autoptr(GArray) largest = g_array_new(false, false, sizeof(Block));
    g_array_append_vals(largest, found->blocks->data,
                        MIN(found->blocks->len, (guint)detail.blocks));
    g_array_sort(largest, from_the_top);
    json_t *list = json_array();
    EACH_ITEM (Block, block, largest)
        json_array_append_new(list, describe_block(sheet, block, detail));
    return list;
}

/* Sheets */

/* Each kind becomes a list: "tables", "conditional_formats". */
static void add_features(json_t *out, const GArray *features, Detail detail)
{
    for (guint i = 0, end; i < features->len; i = end) {
        const Feature *first = &g_array_index(features, Feature, i);
        for (end = i; end < features->len &&
                      g_str_equal(g_array_index(features, Feature, end).kind, first->kind);)
            end++;
        if (g_str_equal(first->kind, "hidden name") || g_str_equal(first->kind, "page setting"))
            continue;
        g_autofree char *key = g_strdelimit(g_strconcat(first->kind, "s", NULL), " ", '_');
        json_t *list = json_array();
        int count = (int)(end - i), shown = MIN(count, detail.items);
        for (int k = 0; k < shown; k++)
            json_array_append_new(list, json_text(first[k].text));
        if (shown < count)
            json_array_append_new(
                list, json_sprintf(shown ? "and %d more" : "%d of them", count - shown));
        json_object_set_new(out, key, list);
    }
}

static json_t *describe_sheet(const SheetOutline *survey, Detail detail)
{
    Sheet *sheet = survey->sheet;
    json_t *out = json_pack("{s:o}", "name", json_text(sheet->name));
    if (sheet_visibility(sheet) != SHEET_VISIBLE)
        json_object_set_new(out, "hidden", json_true());
    if (sheet->is_worksheet) {
        Range extent = sheet_extent(sheet);
        json_t *blocks = describe_blocks(sheet, survey->blocks, detail);
        int omitted = survey->blocks->count - (int)json_array_size(blocks);
        json_object_set_new(out, "range",
                            json_text(range_is_empty(extent) ? NULL : range_name(extent).text));
        json_object_set_new(out, "blocks", blocks);
        if (omitted)
            json_object_set_new(out, "more_blocks", json_integer(omitted));
    }
    if (detail.blocks)
        add_features(out, survey->features, detail);
    return out;
}

static json_t *describe_book(Book *book, const GArray *surveys, const GArray *features,
                             Detail detail)
{
    json_t *sheets = json_array(), *out = json_pack("{s:o}", "sheets", sheets);
    EACH_ITEM (SheetOutline, survey, surveys)
        json_array_append_new(sheets, describe_sheet(survey, detail));
    add_features(out, features, detail);
    if (package_related(book->package, book->part, "vbaProject"))
        json_object_set_new(out, "has_macros", json_true());
    g_autoptr(json_t) tolerated = json_array();
    for (guint i = 0; i < MIN(book->tolerated->len, (guint)MAX(detail.items, 3)); i++)
        json_array_append_new(tolerated, json_text(book->tolerated->pdata[i]));
    if (json_array_size(tolerated))
        json_object_set(out, "tolerated", tolerated);
    return out;
}

Book *outline_open(const char *path, GError **error)
{
    g_autoptr(Book) book = template_open(path, error);
    if (!book || !template_name_is_text(path))
        return g_steal_pointer(&book);
    Sheet *sheet = book_sheet_at(book, 0);
    EACH_CELL (cell, at, sheet) {
        Value value = typing_numeric(cell_value(cell));
        if (value.kind == VALUE_NUMBER && !sheet_set(sheet, at, value, error))
            return NULL;
    }
    return g_steal_pointer(&book);
}

static GArray *outline_sheets(Book *book, const char *only, int first, GError **error)
{
    const Sheet *chosen = only ? book_find_sheet(book, only) : NULL;
    if (only && !chosen && !(chosen = book_choose_sheet(book, only, error)))
        return NULL;
    g_autoptr(GArray) surveys = g_array_new(false, false, sizeof(SheetOutline));
    g_array_set_clear_func(surveys, sheet_outline_clear);
    for (int i = first; i < book_sheet_count(book); i++) {
        SheetOutline survey = {book_sheet_at(book, i)};
        if (chosen && survey.sheet != chosen)
            continue;
        survey.blocks = blocks_find(survey.sheet, WHOLE_SHEET, error);
        survey.features =
            survey.blocks && sheet_peek(survey.sheet, error) ? sheet_features(survey.sheet) : NULL;
        g_array_append_val(surveys, survey);
        if (!survey.features)
            return NULL;
    }
    return g_steal_pointer(&surveys);
}

json_t *outline_book(Book *book, const char *only, int first_sheet, size_t characters,
                     GError **error)
{
    g_autoptr(GArray) surveys = outline_sheets(book, only, first_sheet, error);
    if (!surveys)
        return NULL;
    g_autoptr(GArray) features = book_features(book);
    json_t *outline = NULL;
    size_t level = !characters && !only;
    for (; level < G_N_ELEMENTS(details); level++) {
        json_decref(outline);
        outline = describe_book(book, surveys, features, details[level]);
        if (!characters || json_characters(outline) <= characters)
            break;
    }
    if (characters && level > 1 && !only)
        json_object_set_new(outline, "more", json_string("give sheet to see more of one"));
    json_t *sheets = json_object_get(outline, "sheets");
    while (level == G_N_ELEMENTS(details) && json_array_size(sheets) > 1 &&
           json_characters(outline) > characters) {
        for (size_t keep = json_array_size(sheets) * 7 / 8; json_array_size(sheets) > keep;)
            json_array_remove(sheets, keep);
        json_object_set_new(outline, "more",
                            json_sprintf("for the next sheets, give offset %zu",
                                         first_sheet + json_array_size(sheets)));
    }
    return outline;
}

/* For people */

static void append_lists(GString *out, json_t *object, const char *indent)
{
    EACH_MEMBER (key, list, object) {
        if (!json_is_string(json_array_get(list, 0)))
            continue;
        g_autofree char *title = g_strdelimit(g_strdup(key), "_", ' ');
        bool is_short = json_characters(list) < 80;
        g_string_append_printf(out, "%s%s:", indent, title);
        for (size_t i = 0; i < json_array_size(list); i++) {
            g_autofree char *item =
                g_strdelimit(g_strdup(json_string_value(json_array_get(list, i))), "\r\n", ' ');
            if (is_short)
                g_string_append_printf(out, "%s %s", i ? ";" : "", item);
            else
                g_string_append_printf(out, "\n%s  %s", indent, item);
        }
        g_string_append_c(out, '\n');
    }
}

static void append_block(GString *out, const json_t *block)
{
    const json_t *columns = json_object_get(block, "columns");
    columns = columns ? columns : json_object_get(block, "rows");
    if (!columns) {
        g_string_append_printf(out, "  %s\n", json_get_text(block, "cells", ""));
        return;
    }
    g_string_append_printf(out, "  block %s", json_get_text(block, "range", ""));
    if (json_get_int(block, "header_row", 0))
        g_string_append_printf(out, ", header in row %d", json_get_int(block, "header_row", 0));
    if (json_get_text(block, "subtotal_rows", NULL))
        g_string_append_printf(out, ", subtotals in row(s) %s",
                               json_get_text(block, "subtotal_rows", ""));
    if (json_get_int(block, "totals_row", 0))
        g_string_append_printf(out, ", totals in row %d", json_get_int(block, "totals_row", 0));
    if (json_get_text(block, "title", NULL))
        g_string_append_printf(out, "\n    %s", json_get_text(block, "title", ""));
    EACH_JSON (column, columns)
        g_string_append_printf(out, "\n    %s", json_string_value(column));
    g_string_append_c(out, '\n');
}

char *outline_to_text(const json_t *outline)
{
    GString *out = g_string_new(NULL);
    EACH_JSON_AT (i, sheet, json_object_get(outline, "sheets")) {
        const json_t *blocks = json_object_get(sheet, "blocks");
        g_string_append_printf(out, "%s%s: %s%s\n", i ? "\n" : "", json_get_text(sheet, "name", ""),
                               json_get_text(sheet, "range", blocks ? "empty" : "no cells"),
                               json_get_flag(sheet, "hidden", false) ? ", hidden" : "");
        EACH_JSON (block, blocks)
            append_block(out, block);
        if (json_get_int(sheet, "more_blocks", 0))
            g_string_append_printf(out, "  and %d smaller blocks\n",
                                   json_get_int(sheet, "more_blocks", 0));
        append_lists(out, sheet, "  ");
    }
    g_string_append(out, json_object_size(outline) > 1 ? "\n" : "");
    g_string_append(out, json_get_flag(outline, "has_macros", false) ? "has macros\n" : "");
    append_lists(out, (json_t *)outline, "");
    return g_string_free(out, false);
}
