#include "book/nodes.h"

#include "book/schema.h"

GPtrArray *nodes_below(const XmlNode *top, const char *name)
{
    GPtrArray *nodes = g_ptr_array_new();
    XML_EACH_BELOW (node, top, name)
        g_ptr_array_add(nodes, node);
    return nodes;
}

void recount(XmlNode *list)
{
    if (xml_get(list, "count", NULL))
        xml_set_int(list, "count", xml_count(list, NULL));
}

void settle_list(XmlNode *list)
{
    if (!list->first && list->parent)
        remove_listed(list);
    else
        recount(list);
}

void remove_listed(XmlNode *node)
{
    XmlNode *list = node->parent;
    xml_remove(node);
    settle_list(list);
}

bool node_range(const XmlNode *node, const char *attribute, Range *out)
{
    return range_parse(xml_get(node, attribute, ""), out, NULL);
}

bool node_overlaps(const XmlNode *node, Range range)
{
    Range own;
    return node_range(node, "ref", &own) && range_overlaps(own, range);
}

char *guid_new(void)
{
    g_autofree char *uuid = g_uuid_string_random();
    g_autofree char *upper = g_ascii_strup(uuid, -1);
    return g_strdup_printf("{%s}", upper);
}

void node_set_range(XmlNode *node, const char *attribute, Range range)
{
    Range present;
    if (!node_range(node, attribute, &present) || !range_equal(present, range))
        xml_set(node, attribute, range_name(range).text);
}

bool node_follow(XmlNode *node, const char *attribute, const Move *move)
{
    g_autoptr(GArray) old = range_list_parse(xml_get(node, attribute, ""));
    g_autoptr(GArray) ranges =
        g_str_equal(attribute, "sqref") ? move_pieces(move, old) : g_array_ref(old);
    bool changed = false;
    for (guint i = ranges->len; i-- > 0;) {
        Range *range = &g_array_index(ranges, Range, i), after = move_range(move, *range);
        changed |= !range_equal(*range, after);
        *range = after;
        if (range_is_empty(after))
            g_array_remove_index(ranges, i);
    }
    if (changed && ranges->len) {
        g_autofree char *list = range_list_name(ranges);
        xml_set(node, attribute, list);
    }
    return !changed || ranges->len;
}

GArray *node_ranges(const XmlNode *node)
{
    return range_list_parse(xml_get(node, "sqref", xml_text(xml_child(node, "sqref"))));
}

Address ranges_origin(const GArray *ranges)
{
    Range all = {0};
    EACH_ITEM (const Range, range, ranges)
        all = range_union(all, *range);
    return range_corner(all);
}

GPtrArray *linked_roots(Book *book, const char *part, const char *kind)
{
    GPtrArray *roots = g_ptr_array_new();
    if (!part)
        return roots;
    g_autoptr(GArray) links = package_parts_linked(book->package, part, kind);
    EACH_ITEM (const Link, link, links) {
        XmlNode *root = package_xml(book->package, link->target, NULL);
        if (root && !g_ptr_array_find(roots, root, NULL))
            g_ptr_array_add(roots, root);
    }
    return roots;
}

XmlNode *extension_find(Sheet *sheet, const char *name)
{
    XML_EACH (extension, xml_child(sheet_xml(sheet), "extLst"), "ext")
        if (xml_child(extension, name))
            return xml_child(extension, name);
    return NULL;
}

/* A list that the order does not name comes last. */
static size_t extension_rank(const char *name)
{
    const char *found = strstr(extension_order, name);
    return found ? (size_t)(found - extension_order) : SIZE_MAX;
}

XmlNode *extension_ensure(Sheet *sheet, const char *name, const char *uri)
{
    XmlNode *list = extension_find(sheet, name);
    if (list)
        return list;
    XmlNode *extensions = sheet_ensure(sheet, "extLst"), *before = extensions->first;
    while (before && before->first && extension_rank(before->first->name) < extension_rank(name))
        before = before->next;
    g_autofree char *markup = g_strdup_printf(
        "<ext uri=\"%s\" xmlns:x14=\"" X14_NAMESPACE "\"><x14:%s/></ext>", uri, name);
    return xml_insert(extensions, before, markup)->first;
}

void node_declare_prefixes(XmlNode *holder, const XmlNode *user)
{
    for (const XmlNode *node = user->parent; node; node = node->parent)
        for (int i = 0; i < node->attribute_count; i++) {
            const XmlAttribute *attribute = &node->attributes[i];
            /* A root keeps its own default namespace, or its lack of one. */
            const char *wanted = holder->parent ? "xmlns" : "xmlns:";
            if (g_str_has_prefix(attribute->name, wanted) &&
                !xml_get(holder, attribute->name, NULL))
                xml_set(holder, attribute->name, attribute->value);
        }
}
