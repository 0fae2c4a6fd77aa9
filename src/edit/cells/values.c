/* Writing values, formulas and rich text, and merging cells. */
#include "edit/cells/cells.h"

#include "base/text.h"
#include "book/layout.h"
#include "book/table.h"
#include "book/walk.h"
#include "edit/arguments.h"
#include "edit/cells/roles.h"
#include "edit/cells/write.h"
#include "edit/edit.h"
#include "edit/follow/follow.h"
#include "infer/block.h"

Address cells_first_filled(const Sheet *sheet, Range range)
{
    EACH_CELL_IN (cell, at, sheet, range)
        if (cell_is_filled(sheet, cell))
            return at;
    return (Address){0};
}

Range cells_table_within(Sheet *sheet, Range interest)
{
    g_autoptr(Blocks) blocks = blocks_find(sheet, interest, NULL);
    const Block *block = blocks ? blocks_nth(blocks, 0) : NULL;
    Range range = block ? block_data(block) : (Range){0};
    range.top -= block && block->header_row;
    return range;
}

bool cells_hold_only_numbers(const Sheet *sheet, Range cells)
{
    int numbers = 0;
    EACH_CELL_IN (cell, at, sheet, cells) {
        if (cell->kind == VALUE_TEXT)
            return false;
        numbers += cell->kind == VALUE_NUMBER;
    }
    return numbers > 0;
}

Range cells_extend(Sheet *sheet, Range range)
{
    Range table = range_height(range) == 1 ? cells_table_within(sheet, range) : (Range){0};
    if (range_is_empty(table))
        return range;
    return range_width(range) == 1
               ? table
               : (Range){range.top, range.left, MAX(table.bottom, range.top), range.right};
}

bool cells_check_plain(Sheet *sheet, Range range, GError **error)
{
    g_autoptr(GArray) areas = generated_areas(sheet);
    EACH_ITEM (const Range, area, areas)
        if (range_overlaps(*area, range))
            return fail(error, FAIL_REFUSED,
                        "%s reaches into %s, which an array formula or a pivot table fills",
                        range_name(range).text, range_name(*area).text);
    return true;
}

/* set */

/* A list of rows. A flat list is one row, or runs down a range that is one column. */
static json_t *as_rows(json_t *list, Range range)
{
    if (json_is_array(json_array_get(list, 0)))
        return json_incref(list);
    if (range_width(range) > 1 || range_height(range) == 1)
        return json_pack("[O]", list);
    json_t *rows = json_array();
    EACH_JSON (item, list)
        json_array_append_new(rows, json_pack("[O]", item));
    return rows;
}

/* Narrows or widens the range to the block that the rows fill. */
static bool fit_rows(Range *range, const json_t *rows, GError **error)
{
    size_t width = 0, height = json_array_size(rows);
    for (size_t i = 0; i < height; i++) {
        if (!json_is_array(json_array_get(rows, i)))
            return fail(error, FAIL_USAGE, "row %zu is not a list", i + 1);
        width = MAX(width, json_array_size(json_array_get(rows, i)));
    }
    bool is_corner = range_is_cell(*range);
    Range room = is_corner ? (Range){range->top, range->left, MAX_ROWS, MAX_COLUMNS} : *range;
    if (width == 0)
        return fail(error, FAIL_USAGE, "there are no values to write");
    if (height > (size_t)range_height(room) || width > (size_t)range_width(room))
        return fail(error, FAIL_USAGE, "%zu rows of %zu values do not fit in %s", height, width,
                    range_name(room).text);
    range->bottom = range->top + (int)height - 1;
    range->right = range->left + (int)width - 1;
    return true;
}

static bool run_set(OperationCall *call, GError **error)
{
    Range range;
    json_t *value = json_object_get(call->arguments, "rows");
    value = value ? value : json_object_get(call->arguments, "value");
    if (!operation_range_to_write(call, &range, error))
        return false;
    if (json_is_object(value))
        return fail(error, FAIL_USAGE, "value takes text, a number, a boolean or a list of rows");
    g_autoptr(json_t) rows = json_is_array(value) ? as_rows(value, range) : NULL;
    if (rows && !fit_rows(&range, rows, error))
        return false;
    if (range_height(range) == MAX_ROWS ||
        (int64_t)range_height(range) * range_width(range) > MAX_WRITTEN_CELLS)
        return fail(error, FAIL_LIMIT,
                    "%s is too many cells to write; name the rows, as in B2:B100",
                    range_name(range).text);

    const char *word = json_get_text(call->arguments, "as", "");
    WriteAs as = g_str_equal(word, "text")   ? WRITE_AS_IS
                 : g_str_equal(word, "date") ? WRITE_AS_DATE
                                             : WRITE_AS_TYPED;
    StyleChange format;
    if (!argument_style(call->arguments, &format, error) ||
        (format.properties && !cells_restyle(call->sheet, range, &format, error)))
        return false;
    g_string_append_printf(call->effect, "set %s", range_name(range).text);
    return rows ? cells_write_rows(call->sheet, range, rows, as, error)
                : cells_write(call->sheet, range, json_to_value(value), as, error);
}

/* rich_text */

void cells_write_run(GString *runs, const Font *font, const char *text)
{
    if (!*text)
        return;
    g_autofree char *encoded = xstring_encode(text);
    g_string_append(runs, "<r>");
    font_write_run(runs, font);
    xml_printf(runs, "<t xml:space=\"preserve\">%s</t></r>", encoded);
}

static bool run_rich_text(OperationCall *call, GError **error)
{
    Address at;
    if (!argument_cell(call->arguments, "cell", &at, error) ||
        !follow_overwrite(call->sheet, range_of(at), SPILLS_MAY_BE_BLOCKED, error))
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) markup = g_string_new(NULL);
    EACH_JSON_AT (i, run, json_object_get(call->arguments, "runs")) {
        Style style = *sheet_style_at(call->sheet, at);
        StyleChange change;
        if (!argument_style(run, &change, error))
            return fail_at(error, "run %zu", i + 1);
        style_apply(&style, &change);
        g_string_append(text, json_get_text(run, "text", ""));
        cells_write_run(markup, &style.font, json_get_text(run, "text", ""));
    }
    if (!text->len)
        return fail(error, FAIL_USAGE, "the runs hold no text");
    g_string_append_printf(call->effect, "set %s", address_name(at).text);
    return sheet_set_rich(call->sheet, at, text->str, markup->str, error) &&
           follow_written(call->sheet, range_of(at), error);
}

/* merge and unmerge */

static bool check_merge(Sheet *sheet, Range range, GError **error)
{
    Label name = range_name(range);
    const Table *table = sheet_table_overlapping(sheet, range);
    if (table)
        return fail(error, FAIL_REFUSED,
                    "%s reaches into table '%s', which cannot hold merged cells", name.text,
                    table->name);
    if (!cells_check_plain(sheet, range, error))
        return false;
    Address hidden =
        cells_first_filled(sheet, (Range){range.top, range.left + 1, range.top, range.right});
    if (!hidden.row)
        hidden = cells_first_filled(sheet,
                                    (Range){range.top + 1, range.left, range.bottom, range.right});
    return !hidden.row ||
           fail(error, FAIL_REFUSED, "merging %s would hide the value in %s; clear it first",
                name.text, address_name(hidden).text);
}

bool cells_merge(Sheet *sheet, Range range, GError **error)
{
    Range other = sheet_merge_overlapping(sheet, range);
    if (range_is_cell(range) || range_equal(other, range))
        return true;
    if (!range_is_empty(other))
        return fail(error, FAIL_REFUSED, "%s overlaps the merged cells %s; unmerge those first",
                    range_name(range).text, range_name(other).text);
    if (!check_merge(sheet, range, error))
        return false;
    sheet_add_merges(sheet, &range, 1);
    return true;
}

static bool run_merge(OperationCall *call, GError **error)
{
    Range range;
    if (!operation_range(call, "range", &range, error) || !cells_merge(call->sheet, range, error))
        return false;
    g_string_append_printf(call->effect, "merged %s", range_name(range).text);
    return true;
}

static bool run_unmerge(OperationCall *call, GError **error)
{
    Range range;
    if (!operation_range(call, "range", &range, error))
        return false;
    int count = sheet_remove_merges(call->sheet, range);
    g_string_append_printf(call->effect, "unmerged %d range(s)", count);
    return true;
}

static const Param set_params[] = {
    {"range", PARAM_TEXT, "A cell, a range, or the top left corner for rows", .required = true},
    {"value", PARAM_ANY, "For every cell; \"=...\" is a formula, written for the top left one"},
    {"rows", PARAM_SCALAR, "A block of values and formulas, in place of value", .list_depth = 2},
    {"as", PARAM_TEXT,
     "text keeps \"=...\" as text; date turns 2026-03-31 into a date, as a cell with a date format "
     "does anyway",
     .choices = "text|date"},
    {"format", PARAM_TEXT, "A number format, such as #,##0.00"},
    {0},
};

static const Param run_params[] = {
    {"text", PARAM_TEXT, .required = true}, FONT_PARAMS, TYPEFACE_PARAMS, {0}};

static const Param rich_text_params[] = {
    {"cell", PARAM_TEXT, .required = true},
    {"runs", PARAM_OBJECT, "Pieces of text, each in the cell's font unless it says otherwise", true,
     1, .fields = run_params},
    {0},
};

static const Param range_params[] = {{"range", PARAM_TEXT, .required = true}, {0}};

const Operation value_operations[] = {
    {"set", "Write a value, a formula or a block of rows", true, set_params,
     "{\"op\":\"set\",\"range\":\"D2:D9\",\"value\":\"=B2*C2\"}", run_set},
    {"rich_text", "Write text with several fonts in one cell", true, rich_text_params,
     "{\"op\":\"rich_text\",\"cell\":\"A1\",\"runs\":[{\"text\":\"Due: "
     "\",\"bold\":true},{\"text\":\"Friday\"}]}",
     run_rich_text},
    {"merge", "Merge cells", true, range_params, "{\"op\":\"merge\",\"range\":\"F1:H1\"}",
     run_merge},
    {"unmerge", "Split the merged cells that a range touches", true, range_params,
     "{\"op\":\"unmerge\",\"range\":\"A1:D1\"}", run_unmerge},
    {0},
};
