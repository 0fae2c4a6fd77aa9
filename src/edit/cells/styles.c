/* The style operation. */
#include "edit/cells/cells.h"

#include "base/cancel.h"
#include "book/layout.h"
#include "book/walk.h"
#include "edit/arguments.h"

/* Neighbours mostly share a style, so the last answer is kept. */
typedef struct {
    Sheet *sheet;
    const StyleChange *change;
    int from, to;
} Restyler;

static bool restyle(Restyler *restyler, int *style, GError **error)
{
    if (*style != restyler->from) {
        restyler->from = *style;
        restyler->to = book_derive_style(restyler->sheet->book, *style, restyler->change, error);
    }
    *style = restyler->to;
    return *style >= 0;
}

static bool restyle_cell(Restyler *restyler, Address at, GError **error)
{
    int before = sheet_style(restyler->sheet, at), style = before;
    if (!restyle(restyler, &style, error))
        return false;
    if (style != before)
        sheet_set_style(restyler->sheet, at, style);
    return true;
}

static bool restyle_span(Restyler *restyler, int row, Range range, GError **error)
{
    for (int column = range.left; column <= range.right; column++)
        if (!restyle_cell(restyler, (Address){row, column}, error))
            return false;
    return true;
}

static bool restyle_existing(Restyler *restyler, int number, Range range, GError **error)
{
    range.top = range.bottom = number;
    EACH_CELL_IN (cell, at, restyler->sheet, range)
        if (!restyle_cell(restyler, at, error))
            return false;
    return true;
}

static bool restyle_row_format(Restyler *restyler, int row, GError **error)
{
    RowFormat format = sheet_row_format(restyler->sheet, row);
    format.style = MAX(format.style, 0);
    if (!restyle(restyler, &format.style, error))
        return false;
    sheet_set_row_format(restyler->sheet, row, format);
    return true;
}

static bool restyle_columns(Restyler *restyler, Range range, GError **error)
{
    Sheet *sheet = restyler->sheet;
    for (int row = 1; row <= sheet->row_count; row++) {
        /* A row's style outranks its columns', so there the cells must say it. */
        bool own_style = sheet_row_format(sheet, row).style >= 0;
        bool everything = range_width(range) == MAX_COLUMNS;
        if (own_style && everything && !restyle_row_format(restyler, row, error))
            return false;
        if (!(own_style && !everything ? restyle_span : restyle_existing)(restyler, row, range,
                                                                          error))
            return false;
    }
    for (int first = range.left, last; first <= range.right; first = last + 1) {
        ColumnFormat format = sheet_column_format(sheet, first);
        last = columns_alike_until(sheet, first, range.right);
        if (!restyle(restyler, &format.style, error))
            return false;
        sheet_set_column_format(sheet, first, last, format);
    }
    return true;
}

static bool restyle_whole_row(Restyler *restyler, int row, GError **error)
{
    Sheet *sheet = restyler->sheet;
    if (!restyle_existing(restyler, row, WHOLE_SHEET, error))
        return false;
    /* The row's new style would hide those of its columns. */
    for (int column = 1; column <= sheet->column_count; column++)
        if (!sheet_cell(sheet, (Address){row, column}) &&
            sheet_column_format(sheet, column).style &&
            !restyle_cell(restyler, (Address){row, column}, error))
            return false;
    return restyle_row_format(restyler, row, error);
}

bool cells_restyle(Sheet *sheet, Range range, const StyleChange *change, GError **error)
{
    Restyler restyler = {sheet, change, .from = -1};
    if (range_height(range) == MAX_ROWS)
        return restyle_columns(&restyler, range, error);
    bool whole_rows = range_width(range) == MAX_COLUMNS;
    if (!whole_rows && (int64_t)range_height(range) * range_width(range) > MAX_WRITTEN_CELLS)
        return fail(error, FAIL_LIMIT, "%s is too many cells; style whole columns, as in A:F",
                    range_name(range).text);
    for (int row = range.top; row <= range.bottom; row++)
        if (!keep_going(error) || !(whole_rows ? restyle_whole_row(&restyler, row, error)
                                               : restyle_span(&restyler, row, range, error)))
            return false;
    return true;
}

static Range edge_of(Range range, Side side)
{
    return (Range){side == SIDE_BOTTOM ? range.bottom : range.top,
                   side == SIDE_RIGHT ? range.right : range.left,
                   side == SIDE_TOP ? range.top : range.bottom,
                   side == SIDE_LEFT ? range.left : range.right};
}

static bool draw_border(Sheet *sheet, Range range, unsigned sides, const char *line, Color color,
                        GError **error)
{
    StyleChange change = {sides};
    for (Side side = 0; side < SIDE_COUNT; side++)
        change.to.borders[side] = (Border){style_word_index(line_names, line), color};
    return cells_restyle(sheet, range, &change, error);
}

static bool draw_borders(const OperationCall *call, Range range, Color color, GError **error)
{
    const char *all = json_get_text(call->arguments, "border", NULL);
    if (all && !draw_border(call->sheet, range, STYLE_BORDERS, all, color, error))
        return false;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        g_autofree char *key = g_strconcat("border_", side_names[side], NULL);
        const char *line =
            json_get_text(call->arguments, key, json_get_text(call->arguments, "outline", NULL));
        if (line && !draw_border(call->sheet, edge_of(range, side), STYLE_BORDER_LEFT << side, line,
                                 color, error))
            return false;
    }
    return true;
}

/* Puts all of another cell's style under the change. */
static bool start_from_like(const OperationCall *call, StyleChange *change, GError **error)
{
    const char *like = json_get_text(call->arguments, "like", NULL);
    Area model;
    if (!like)
        return true;
    if (!area_parse(call->sheet, like, &model, error))
        return fail_at(error, "like");
    Style style = *sheet_style_at(model.sheet, range_corner(model.range));
    style_apply(&style, change);
    *change = (StyleChange){STYLE_FORMULA_HIDDEN * 2 - 1, style};
    return true;
}

static bool run_style(OperationCall *call, GError **error)
{
    Range range;
    StyleChange change;
    Color border_color = COLOR_BLACK;
    if (!argument_lines(call, "range", &range, error) ||
        !argument_style(call->arguments, &change, error) ||
        !argument_color(call->arguments, "border_color", &border_color, error) ||
        !start_from_like(call, &change, error))
        return false;
    g_string_append_printf(call->effect, "styled %s", json_get_text(call->arguments, "range", ""));
    return (!change.properties || cells_restyle(call->sheet, range, &change, error)) &&
           draw_borders(call, range, MAX(border_color, COLOR_BLACK), error);
}

#define LINE_CHOICES "none|hair|thin|medium|thick|double|dashed|dotted"

static const Param style_params[] = {
    {"range", PARAM_TEXT, "Cells, or whole columns or rows", .required = true},
    FONT_PARAMS,
    TYPEFACE_PARAMS,
    {"fill", PARAM_TEXT, "A colour, or none"},
    {"format", PARAM_TEXT, "A number format, such as #,##0.00, 0.0% or yyyy-mm-dd"},
    {"align", PARAM_TEXT,
     .choices = "general|left|center|right|fill|justify|centerContinuous|distributed"},
    {"valign", PARAM_TEXT, .choices = "top|center|bottom|justify|distributed"},
    {"wrap", PARAM_FLAG},
    {"shrink", PARAM_FLAG, "Shrink the text to fit"},
    {"indent", PARAM_INTEGER},
    {"rotation", PARAM_INTEGER, "Degrees, -90 to 90"},
    {"border", PARAM_TEXT, "Around every cell", .choices = LINE_CHOICES},
    {"outline", PARAM_TEXT, "Around the range", .choices = LINE_CHOICES},
    {"border_top", PARAM_TEXT, "Along that edge of the range", .choices = LINE_CHOICES},
    {"border_bottom", PARAM_TEXT, .choices = LINE_CHOICES},
    {"border_left", PARAM_TEXT, .choices = LINE_CHOICES},
    {"border_right", PARAM_TEXT, .choices = LINE_CHOICES},
    {"border_color", PARAM_TEXT},
    {"locked", PARAM_FLAG, "false leaves the cells editable in a protected sheet"},
    {"hide_formula", PARAM_FLAG, "In a protected sheet"},
    {"like", PARAM_TEXT, "A cell whose whole style is taken first"},
    {0},
};

const Operation style_operations[] = {
    {"style", "Change some of the cells' look, and keep the rest", true, style_params,
     "{\"op\":\"style\",\"range\":\"A1:D1\",\"bold\":true,\"color\":\"white\",\"fill\":\"#"
     "1F4E78\"}",
     run_style},
    {0},
};
