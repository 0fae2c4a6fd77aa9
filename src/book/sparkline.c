#include "book/sparkline.h"

#include "book/placed.h"

#define SPARKLINES_URI "{05C60535-1F16-4fd2-B633-F4F36F0B64E0}"

XmlNode *sparkline_groups(Sheet *sheet)
{
    return extension_find(sheet, "sparklineGroups");
}

GArray *sheet_sparklines(Sheet *sheet)
{
    GArray *lines = g_array_new(false, false, sizeof(Sparkline));
    Range cell;
    XML_EACH (group, sparkline_groups(sheet), "sparklineGroup")
        XML_EACH (node, xml_child(group, "sparklines"), "sparkline") {
            if (!range_parse(xml_text(xml_child(node, "sqref")), &cell, NULL))
                continue;
            Sparkline line = {.at = range_corner(cell),
                              .data = xml_text(xml_child(node, "f")),
                              .xml = node,
                              .group = group};
            g_array_append_val(lines, line);
        }
    return lines;
}

XmlNode *sheet_add_sparkline_group(Sheet *sheet, const char *type, Color color, bool markers)
{
    Label rgb = color_name(color);
    return xml_append(
        extension_ensure(sheet, "sparklineGroups", SPARKLINES_URI),
        "<sparklineGroup xmlns:xm=\"" XM_NAMESPACE "\" type=\"%s\" displayEmptyCellsAs=\"gap\" "
        "lineWeight=\"1.25\" markers=\"%d\" negative=\"%d\"><colorSeries rgb=\"FF%s\"/>"
        "<colorNegative rgb=\"FFC00000\"/><colorAxis rgb=\"FF000000\"/>"
        "<colorMarkers rgb=\"FF%s\"/><sparklines/></sparklineGroup>",
        type, markers, !g_str_equal(type, "line"), rgb.text, rgb.text);
}

void sparkline_group_add(XmlNode *group, Address at, const char *data)
{
    xml_append(group->last, "<sparkline><xm:f>%s</xm:f><xm:sqref>%s</xm:sqref></sparkline>", data,
               address_name(at).text);
}

/* Excel repairs a group without lines. */
static void remove_line(XmlNode *line)
{
    XmlNode *list = line->parent;
    xml_remove(line);
    if (!list->first)
        remove_listed(list->parent);
}

void sheet_remove_sparklines(Sheet *sheet, Range range)
{
    static const PlacedKind kind = {.element = "sparkline", .ranges = node_ranges};
    g_autoptr(GPtrArray) lines = nodes_placed_in(sparkline_groups(sheet), &kind, range);
    EACH (XmlNode, line, lines)
        remove_line(line);
}

void sparklines_follow(Sheet *sheet, const Move *move)
{
    g_autoptr(GArray) lines = sheet_sparklines(sheet);
    EACH_ITEM (Sparkline, line, lines) {
        if (move_cell(move, &line->at))
            xml_set_text(xml_child(line->xml, "sqref"), address_name(line->at).text);
        else
            remove_line(line->xml);
    }
}
