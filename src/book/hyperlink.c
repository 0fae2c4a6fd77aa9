#include "book/hyperlink.h"

#include "book/placed.h"

static const PlacedKind link_kind = {.element = "hyperlink", .ranges = node_ref_ranges};

static XmlNode *link_list(const Sheet *sheet)
{
    return xml_child(sheet_xml(sheet), "hyperlinks");
}

bool sheet_has_hyperlinks(const Sheet *sheet)
{
    return link_list(sheet) != NULL;
}

int sheet_hyperlink_count(const Sheet *sheet)
{
    return xml_count(link_list(sheet), NULL);
}

static void read_link(GArray *links, const Sheet *sheet, XmlNode *node)
{
    const char *id = xml_get(node, "id", "");
    Hyperlink link = {.url = *id ? package_target(sheet->book->package, sheet->part, id) : NULL,
                      .location = xml_get(node, "location", NULL),
                      .tooltip = xml_get(node, "tooltip", NULL),
                      .xml = node};
    link.is_broken = !node_range(node, "ref", &link.cells) || (*id && !link.url);
    g_array_append_val(links, link);
}

GArray *sheet_hyperlinks(const Sheet *sheet)
{
    GArray *links = g_array_new(false, false, sizeof(Hyperlink));
    XML_EACH (node, link_list(sheet), "hyperlink")
        read_link(links, sheet, node);
    return links;
}

GArray *sheet_hyperlinks_in(const Sheet *sheet, Range range)
{
    GArray *links = g_array_new(false, false, sizeof(Hyperlink));
    g_autoptr(GPtrArray) nodes = nodes_placed_in(link_list(sheet), &link_kind, range);
    EACH (XmlNode, node, nodes)
        read_link(links, sheet, node);
    return links;
}

void sheet_add_hyperlink(Sheet *sheet, Hyperlink link)
{
    Package *package = sheet->book->package;
    XmlNode *node = xml_append(sheet_ensure(sheet, "hyperlinks"), "<hyperlink ref=\"%s\"/>",
                               range_name(link.cells).text);
    if (link.url)
        package_set_link_id(package, node,
                            package_link(package, sheet->part, "hyperlink", link.url, true));
    xml_set(node, "location", link.location);
    xml_set(node, "tooltip", link.tooltip);
}

void hyperlinks_follow(Sheet *sheet, const Move *move)
{
    XML_EACH (link, link_list(sheet), "hyperlink")
        if (!node_follow(link, "ref", move))
            remove_listed(link);
}

void sheet_remove_hyperlinks(Sheet *sheet, Range range)
{
    Range cells;
    g_autoptr(GPtrArray) links = nodes_placed_in(link_list(sheet), &link_kind, range);
    EACH (XmlNode, link, links)
        if (node_range(link, "ref", &cells) && range_covers(range, cells))
            remove_listed(link);
}
