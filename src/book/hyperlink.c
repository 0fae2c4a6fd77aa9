#include "book/hyperlink.h"

#include "book/nodes.h"

static XmlNode *link_list(const Sheet *sheet)
{
    return xml_child(sheet_xml(sheet), "hyperlinks");
}

bool sheet_has_hyperlinks(const Sheet *sheet)
{
    return link_list(sheet) != NULL;
}

GArray *sheet_hyperlinks(const Sheet *sheet)
{
    GArray *links = g_array_new(false, false, sizeof(Hyperlink));
    if (!link_list(sheet))
        return links;
    g_autoptr(GArray) related = package_links(sheet->book->package, sheet->part);
    g_autoptr(GHashTable) urls = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_ITEM (const Link, link, related)
        g_hash_table_insert(urls, (char *)link->id, (char *)link->target);
    XML_EACH (node, link_list(sheet), "hyperlink") {
        const char *id = xml_get(node, "id", "");
        Hyperlink link = {.url = g_hash_table_lookup(urls, id),
                          .location = xml_get(node, "location", NULL),
                          .tooltip = xml_get(node, "tooltip", NULL),
                          .xml = node};
        link.is_broken = !node_range(node, "ref", &link.cells) || (*id && !link.url);
        g_array_append_val(links, link);
    }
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
    XML_EACH (link, link_list(sheet), "hyperlink")
        if (node_range(link, "ref", &cells) && range_covers(range, cells))
            remove_listed(link);
}
