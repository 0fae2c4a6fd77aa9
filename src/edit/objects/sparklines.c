/* The sparkline operation. */
#include "book/sparkline.h"
#include "book/walk.h"
#include "edit/arguments.h"
#include "formula/rewrite.h"

/* Whether each of the cells shows a row of the data, or a column. */
static bool find_direction(Range cells, Range data, Axis *axis, GError **error)
{
    int count = MAX(range_height(cells), range_width(cells));
    bool down = range_width(cells) == 1;
    bool by_rows = range_height(data) == count && (down || range_width(data) != count);
    *axis = by_rows ? AXIS_ROWS : AXIS_COLUMNS;
    if ((!down && range_height(cells) > 1) || (!by_rows && range_width(data) != count))
        return fail(
            error, FAIL_USAGE,
            "range must be one row or column, with a cell for each row or each column of data");
    return range_height(cells) < MAX_ROWS || fail(error, FAIL_USAGE, "name the rows, as in F2:F9");
}

static bool run_sparkline(OperationCall *call, GError **error)
{
    Range cells;
    Area data;
    Axis axis;
    Color color = book_theme(call->book)->colors[THEME_ACCENT1];
    if (!operation_range(call, "range", &cells, error) ||
        !area_parse(call->sheet, json_get_text(call->arguments, "data", ""), &data, error) ||
        !argument_color(call->arguments, "color", &color, error) ||
        !find_direction(cells, data.range, &axis, error))
        return false;
    const char *type = json_get_text(call->arguments, "type", "line");
    sheet_remove_sparklines(call->sheet, cells);
    XmlNode *group =
        sheet_add_sparkline_group(call->sheet, g_str_equal(type, "win_loss") ? "stacked" : type,
                                  color, json_get_flag(call->arguments, "markers", false));
    g_autofree char *sheet = sheet_name_quote(data.sheet->name);
    int line = range_span(data.range, axis).first;
    EACH_ADDRESS (at, cells) {
        Range shown = range_with_span(data.range, axis, (Lines){line, line});
        g_autofree char *reference = g_strconcat(sheet, "!", range_name(shown).text, NULL);
        sparkline_group_add(group, at, reference);
        line++;
    }
    g_string_append_printf(call->effect, "put sparklines in %s", range_name(cells).text);
    return true;
}

static const Param sparkline_params[] = {
    {"range", PARAM_TEXT, "The cells that show them", .required = true},
    {"data", PARAM_TEXT, "A row or column for each of those", .required = true},
    {"type", PARAM_TEXT, .choices = "line|column|win_loss"},
    {"color", PARAM_TEXT},
    {"markers", PARAM_FLAG},
    {0},
};

const Operation sparkline_operations[] = {
    {"sparkline", "Draw small charts in cells", true, sparkline_params,
     "{\"op\":\"sparkline\",\"range\":\"F2:F9\",\"data\":\"B2:D9\"}", run_sparkline},
    {0},
};
