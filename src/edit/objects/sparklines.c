/* The sparkline operation. */
#include "edit/objects/rules.h"

#include "book/nodes.h"
#include "edit/arguments.h"
#include "edit/elements.h"
#include "formula/rewrite.h"

#define SPARKLINES_URI "{05C60535-1F16-4fd2-B633-F4F36F0B64E0}"

int sparklines_remove(Sheet *sheet, Range range)
{
    int count = 0;
    XML_EACH (group, extension_find(sheet, "sparklineGroups"), "sparklineGroup") {
        XmlNode *list = xml_child(group, "sparklines");
        Range cell;
        XML_EACH (line, list, "sparkline")
            if (range_parse(xml_text(xml_child(line, "sqref")), &cell, NULL) &&
                range_overlaps(cell, range)) {
                xml_remove(line);
                count++;
            }
        if (!xml_child(list, NULL))
            remove_listed(group);
    }
    return count;
}

static void write_line(GString *out, Area data, Address at)
{
    g_autofree char *sheet = sheet_name_quote(data.sheet->name);
    xml_printf(out, "<sparkline><xm:f>%s!%s</xm:f><xm:sqref>%s</xm:sqref></sparkline>", sheet,
               range_name(data.range).text, address_name(at).text);
}

static bool write_lines(GString *out, Range cells, Area data, GError **error)
{
    int count = range_height(cells) * (range_height(cells) == 1 ? range_width(cells) : 1);
    bool down = range_width(cells) == 1;
    bool by_rows = range_height(data.range) == count && (down || range_width(data.range) != count);
    if ((!down && range_height(cells) > 1) || (!by_rows && range_width(data.range) != count))
        return fail(
            error, FAIL_USAGE,
            "range must be one row or column, with a cell for each row or each column of data");
    if (range_height(cells) == MAX_ROWS)
        return fail(error, FAIL_USAGE, "name the rows, as in F2:F9");
    for (int i = 0; i < count; i++) {
        Area line = data;
        if (by_rows)
            line.range.top = line.range.bottom = data.range.top + i;
        else
            line.range.left = line.range.right = data.range.left + i;
        write_line(out, line, (Address){cells.top + (down ? i : 0), cells.left + (down ? 0 : i)});
    }
    return true;
}

static bool run_sparkline(OperationCall *call, GError **error)
{
    Range cells;
    Area data;
    Color color = book_theme(call->book)->colors[THEME_ACCENT1];
    if (!operation_range(call, "range", &cells, error) ||
        !area_parse(call->sheet, json_get_text(call->arguments, "data", ""), &data, error) ||
        !argument_color(call->arguments, "color", &color, error))
        return false;
    const char *type = json_get_text(call->arguments, "type", "line");
    Label rgb = color_name(color);
    g_autoptr(GString) out = g_string_new(NULL);
    xml_printf(out,
               "<sparklineGroup xmlns:xm=\"" XM_NAMESPACE
               "\" type=\"%s\" displayEmptyCellsAs=\"gap\" "
               "lineWeight=\"1.25\" markers=\"%d\" negative=\"%d\"><colorSeries rgb=\"FF%s\"/>"
               "<colorNegative rgb=\"FFC00000\"/><colorAxis rgb=\"FF000000\"/><colorMarkers "
               "rgb=\"FF%s\"/><sparklines>",
               g_str_equal(type, "win_loss") ? "stacked" : type,
               json_get_flag(call->arguments, "markers", false), !g_str_equal(type, "line"),
               rgb.text, rgb.text);
    if (!write_lines(out, cells, data, error))
        return false;
    g_string_append(out, "</sparklines></sparklineGroup>");
    sparklines_remove(call->sheet, cells);
    xml_insert(extension_ensure(call->sheet, "sparklineGroups", SPARKLINES_URI), NULL, out->str);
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
