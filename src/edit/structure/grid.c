/* Operations on rows and columns as such: sizes, hiding and outlines. */
#include "base/cancel.h"
#include "book/layout.h"
#include "calc/calc.h"
#include "edit/arguments.h"
#include "edit/edit.h"
#include "edit/elements.h"
#include "render/measure/measure.h"

#define MAX_OUTLINE_LEVEL 7
#define WIDEST_FITTED 80

/* What to change in some rows or columns; a negative field is left as it is. */
typedef struct {
    double size;
    int hidden, outline, collapsed;
} LineChange;

static void change_columns(Sheet *sheet, int left, int right, LineChange change)
{
    for (int first = left, last; first <= right; first = last + 1) {
        ColumnFormat format = sheet_column_format(sheet, first);
        last = columns_alike_until(sheet, first, right);
        format.width = change.size < 0 ? format.width : change.size;
        format.hidden = change.hidden < 0 ? format.hidden : change.hidden;
        format.outline = change.outline < 0 ? format.outline : change.outline;
        format.collapsed = change.collapsed < 0 ? format.collapsed : change.collapsed;
        sheet_set_column_format(sheet, first, last, format);
    }
}

static void change_rows(Sheet *sheet, int top, int bottom, LineChange change)
{
    /* Rows that the sheet lacks are already shown and ungrouped. */
    if (change.size < 0 && change.hidden <= 0 && change.outline <= 0 && change.collapsed <= 0)
        bottom = MIN(bottom, sheet->row_count);
    for (int row = top; row <= bottom; row++) {
        RowFormat format = sheet_row_format(sheet, row);
        format.height = change.size < 0 ? format.height : change.size;
        format.custom_height |= change.size >= 0;
        format.hidden = change.hidden < 0 ? format.hidden : change.hidden;
        format.outline = change.outline < 0 ? format.outline : change.outline;
        format.collapsed = change.collapsed < 0 ? format.collapsed : change.collapsed;
        sheet_set_row_format(sheet, row, format);
    }
}

static bool is_columns(Range lines)
{
    return range_height(lines) == MAX_ROWS && range_width(lines) < MAX_COLUMNS;
}

static void change_lines(Sheet *sheet, Range lines, LineChange change)
{
    if (is_columns(lines))
        change_columns(sheet, lines.left, lines.right, change);
    else
        change_rows(sheet, lines.top, lines.bottom, change);
}

/* Here a header stands for its whole column. */
static bool argument_whole_lines(const OperationCall *call, Range *lines, GError **error)
{
    const char *text = json_get_text(call->arguments, "range", "");
    Listing listing;
    if (!argument_lines(call, "range", lines, error))
        return false;
    if (range_width(*lines) == 1 && range_height(*lines) < MAX_ROWS &&
        listing_with_header(call->sheet, text, &listing, NULL) == lines->left)
        *lines = range_with_span(*lines, AXIS_ROWS, (Lines){1, MAX_ROWS});
    return true;
}

static bool whole_lines(const OperationCall *call, Range *lines, GError **error)
{
    return argument_whole_lines(call, lines, error) &&
           (range_height(*lines) == MAX_ROWS || range_width(*lines) == MAX_COLUMNS ||
            fail(error, FAIL_USAGE,
                 "range must be whole columns, like C:E, or whole rows, like 4:9"));
}

static bool run_column_width(OperationCall *call, GError **error)
{
    Range range;
    if (!argument_lines(call, "columns", &range, error) ||
        !argument_within(call->arguments, "width", 1, MAX_COLUMN_WIDTH, error))
        return false;
    if (range_width(range) == MAX_COLUMNS && range_height(range) < MAX_ROWS)
        return fail(error, FAIL_USAGE, "name columns by their letters, like B or B:D");
    change_columns(call->sheet, range.left, range.right,
                   (LineChange){json_get_number(call->arguments, "width", 0), -1, -1, -1});
    g_string_append_printf(call->effect, "set the width of %s:%s", column_name(range.left).text,
                           column_name(range.right).text);
    return true;
}

static bool run_row_height(OperationCall *call, GError **error)
{
    Range range;
    if (!argument_lines(call, "rows", &range, error) ||
        !argument_within(call->arguments, "height", 1, MAX_ROW_HEIGHT, error))
        return false;
    if (is_columns(range))
        return fail(error, FAIL_USAGE, "name rows by their numbers, like 4 or 4:9");
    change_rows(call->sheet, range.top, range.bottom,
                (LineChange){json_get_number(call->arguments, "height", 0), -1, -1, -1});
    g_string_append_printf(call->effect, "set the height of %d:%d", range.top, range.bottom);
    return true;
}

static bool run_fit(OperationCall *call, GError **error)
{
    Sheet *sheet = call->sheet;
    Range range = WHOLE_SHEET;
    if ((json_object_get(call->arguments, "range") && !argument_whole_lines(call, &range, error)) ||
        !argument_within(call->arguments, "max_width", 1, MAX_COLUMN_WIDTH, error) ||
        !calc_update(call->book, error))
        return false;
    bool rows = range_width(range) == MAX_COLUMNS && range_height(range) < MAX_ROWS;
    range = range_intersection(range, sheet_extent(sheet));
    if (range_is_empty(range))
        return true;
    for (int row = range.top; rows && row <= range.bottom; row++)
        row_set_height(sheet, row, measure_fit_row(sheet, row));
    for (int column = range.left; !rows && column <= range.right; column++) {
        if (!keep_going(error))
            return false;
        double width = measure_fit_column(sheet, column, range.top, range.bottom);
        if (width > 0)
            column_set_width(
                sheet, column,
                MIN(width + 1, json_get_number(call->arguments, "max_width", WIDEST_FITTED)));
    }
    g_string_append_printf(call->effect, "fitted the %s of %s", rows ? "rows" : "columns",
                           range_name(range).text);
    return true;
}

static bool run_hide(OperationCall *call, GError **error)
{
    Range lines;
    if (!whole_lines(call, &lines, error))
        return false;
    bool hidden = json_get_flag(call->arguments, "hidden", true);
    change_lines(call->sheet, lines, (LineChange){-1, hidden, -1, -1});
    g_string_append_printf(call->effect, "%s %s", hidden ? "hid" : "showed",
                           json_get_text(call->arguments, "range", ""));
    return true;
}

/* Excel sizes the outline's margin from this. */
static void note_outline_depth(Sheet *sheet, const char *attribute, int level)
{
    XmlNode *format = sheet_ensure(sheet, "sheetFormatPr");
    if (!xml_get(format, "defaultRowHeight", NULL))
        xml_set_int(format, "defaultRowHeight", 15);
    xml_set_int(format, attribute, MAX(level, xml_get_int(format, attribute, 0)));
}

static bool run_group(OperationCall *call, GError **error)
{
    Range lines;
    if (!whole_lines(call, &lines, error) ||
        !argument_within(call->arguments, "level", 0, MAX_OUTLINE_LEVEL, error))
        return false;
    Sheet *sheet = call->sheet;
    bool columns = is_columns(lines);
    int level = json_get_int(call->arguments, "level", 1);
    int collapsed = json_object_get(call->arguments, "collapsed") || !level
                        ? level && json_get_flag(call->arguments, "collapsed", false)
                        : -1;
    change_lines(sheet, lines, (LineChange){-1, collapsed, level, -1});
    note_outline_depth(sheet, columns ? "outlineLevelCol" : "outlineLevelRow", level);

    const char *side = columns ? "summaryRight" : "summaryBelow";
    if (json_object_get(call->arguments, "summary_after"))
        element_set_flag(sheet_property(sheet, "outlinePr"), side, call->arguments,
                         "summary_after");
    bool after = xml_get_flag(xml_path(sheet_xml(sheet), "sheetPr/outlinePr"), side, true);
    int summary = columns ? (after ? lines.right + 1 : lines.left - 1)
                          : (after ? lines.bottom + 1 : lines.top - 1);
    if (collapsed >= 0 && summary >= 1 && summary <= (columns ? MAX_COLUMNS : MAX_ROWS))
        (columns ? change_columns : change_rows)(sheet, summary, summary,
                                                 (LineChange){-1, -1, -1, collapsed});
    g_string_append_printf(call->effect, "%s %s", level ? "grouped" : "ungrouped",
                           json_get_text(call->arguments, "range", ""));
    return true;
}

static const Param column_width_params[] = {
    {"columns", PARAM_TEXT, "B or B:D", .required = true},
    {"width", PARAM_NUMBER, "In characters", .required = true},
    {0},
};

static const Param row_height_params[] = {
    {"rows", PARAM_TEXT, "4 or 4:9", .required = true},
    {"height", PARAM_NUMBER, "In points", .required = true},
    {0},
};

static const Param fit_params[] = {
    {"range", PARAM_TEXT,
     "Columns or cells to fit widths to, or rows (4:9) to fit heights; default: all columns"},
    {"max_width", PARAM_NUMBER, "Default: " G_STRINGIFY(WIDEST_FITTED)},
    {0},
};

static const Param hide_params[] = {
    {"range", PARAM_TEXT, "Columns (C:E) or rows (4:9)", .required = true},
    {"hidden", PARAM_FLAG, "false shows them again"},
    {0},
};

static const Param group_params[] = {
    {"range", PARAM_TEXT, "Columns (C:E) or rows (4:9)", .required = true},
    {"level", PARAM_INTEGER, "1 (the default) to 7; 0 ungroups"},
    {"collapsed", PARAM_FLAG},
    {"summary_after", PARAM_FLAG, "false when totals stand above or left of their groups"},
    {0},
};

const Operation grid_operations[] = {
    {"column_width", "Set the width of columns", true, column_width_params,
     "{\"op\":\"column_width\",\"columns\":\"B:D\",\"width\":14}", run_column_width},
    {"row_height", "Set the height of rows", true, row_height_params,
     "{\"op\":\"row_height\",\"rows\":\"1\",\"height\":28}", run_row_height},
    {"fit", "Fit column widths or row heights to the measured text", true, fit_params,
     "{\"op\":\"fit\",\"range\":\"A:D\"}", run_fit},
    {"hide", "Hide or show rows or columns", true, hide_params,
     "{\"op\":\"hide\",\"range\":\"C:D\"}", run_hide},
    {"group", "Put rows or columns in an outline", true, group_params,
     "{\"op\":\"group\",\"range\":\"2:5\",\"collapsed\":true}", run_group},
    {0},
};
