/* Emptying cells. */
#include "book/comment.h"
#include "book/hyperlink.h"
#include "book/layout.h"
#include "book/nodes.h"
#include "book/sparkline.h"
#include "book/walk.h"
#include "edit/cells/cells.h"
#include "edit/cells/roles.h"
#include "edit/edit.h"
#include "edit/follow/follow.h"

static void clear_cells(Sheet *sheet, Range range, bool contents, bool formats)
{
    EACH_CELL_IN (cell, at, sheet, range) {
        if (contents && cell_is_filled(sheet, cell))
            sheet_set(sheet, at, value_empty(), NULL);
        if (formats && cell->style)
            sheet_set_style(sheet, at, 0);
    }
}

static void clear_line_styles(Sheet *sheet, Range range)
{
    for (int row = range.top;
         range_width(range) == MAX_COLUMNS && row <= MIN(range.bottom, sheet->row_count); row++) {
        RowFormat format = sheet_row_format(sheet, row);
        bool styled = format.style >= 0;
        format.style = -1;
        if (styled)
            sheet_set_row_format(sheet, row, format);
    }
    for (int column = range.left; range_height(range) == MAX_ROWS && column <= range.right;
         column++) {
        ColumnFormat format = sheet_column_format(sheet, column);
        int last = columns_alike_until(sheet, column, range.right), style = format.style;
        format.style = 0;
        if (style > 0)
            sheet_set_column_format(sheet, column, last, format);
        column = last;
    }
}

bool cells_clear(Sheet *sheet, Range range, const char *what, GString *effect, GError **error)
{
    bool all = g_str_equal(what, "all");
    bool contents = all || g_str_equal(what, "contents"),
         formats = all || g_str_equal(what, "formats");
    if ((formats && !check_whole_merges(sheet, range, error)) ||
        (contents && !follow_overwrite(sheet, range, SPILLS_STAY_WHOLE, error)) ||
        (all && !erase_tables(sheet, range, effect, error)))
        return false;
    clear_cells(sheet, range, contents, formats);
    if (formats) {
        clear_line_styles(sheet, range);
        sheet_remove_merges(sheet, range);
        erase_conditional_formats(sheet, range);
    }
    if (all) {
        erase_validations(sheet, range);
        erase_notes(sheet, range);
        sheet_remove_sparklines(sheet, range);
    }
    if (contents)
        sheet_remove_hyperlinks(sheet, range);
    return !contents || follow_written(sheet, range, error);
}

static bool run_clear(OperationCall *call, GError **error)
{
    Range range;
    const char *what = json_get_text(call->arguments, "what", "contents");
    if (!operation_range_to_write(call, &range, error))
        return false;
    g_string_append_printf(call->effect, "cleared %s of %s", what, range_name(range).text);
    return cells_clear(call->sheet, range, what, call->effect, error);
}

static const Param clear_params[] = {
    {"range", PARAM_TEXT, .required = true},
    {"what", PARAM_TEXT, "contents by default; all also takes validations, notes and whole tables",
     .choices = "contents|formats|all"},
    {0},
};

const Operation clear_operations[] = {
    {"clear", "Empty cells, or remove their formats, or both", true, clear_params,
     "{\"op\":\"clear\",\"range\":\"B2:B9\"}", run_clear},
    {0},
};
