/* Adding, copying and removing charts and pictures. */
#include "book/drawing.h"
#include "book/nodes.h"
#include "package/xml_digest.h"

#include <math.h>

/* Adding */

static const char *ensure_part(Sheet *sheet)
{
    Package *package = sheet->book->package;
    const char *part = drawing_part(sheet);
    if (part && package_has(package, part))
        return part;
    part = package_add_xml(
        package, "xl/drawings/drawing#.xml",
        "application/vnd.openxmlformats-officedocument.drawing+xml",
        "<xdr:wsDr "
        "xmlns:xdr=\"http://schemas.openxmlformats.org/drawingml/2006/spreadsheetDrawing\"/>");
    package_set_link_id(package, sheet_ensure(sheet, "drawing"),
                        package_link(package, sheet->part, "drawing", part, false));
    return part;
}

static int unused_id(const XmlNode *root)
{
    static const XmlSerial ids = {.element = "cNvPr", .attribute = "id"};
    int id = xml_next_serial(root, &ids);
    return MAX(id, 2); /* As Excel starts. */
}

static void write_marker(GString *out, const char *name, Marker marker)
{
    xml_printf(out, "<%s><col>%d</col><colOff>%ld</colOff><row>%d</row><rowOff>%ld</rowOff></%s>",
               name, marker.cell.column - 1, lround(marker.x), marker.cell.row - 1,
               lround(marker.y), name);
}

static void write_object(GString *out, DrawingKind kind, const Anchor *anchor,
                         const char *namespaces)
{
    g_autofree char *place =
        g_strdup_printf("<a:off x=\"0\" y=\"0\"/><a:ext cx=\"%ld\" cy=\"%ld\"/>",
                        lround(anchor->width), lround(anchor->height));
    if (kind == DRAWING_CHART)
        g_string_append_printf(
            out,
            "<graphicFrame "
            "macro=\"\"><nvGraphicFramePr><cNvPr/><cNvGraphicFramePr/></nvGraphicFramePr>"
            "<xfrm>%s</xfrm><a:graphic><a:graphicData uri=\"%schart\"><c:chart "
            "xmlns:c=\"%schart\"/></a:graphicData>"
            "</a:graphic></graphicFrame>",
            place, namespaces, namespaces);
    else
        g_string_append_printf(out,
                               "<pic><nvPicPr><cNvPr/><cNvPicPr><a:picLocks "
                               "noChangeAspect=\"1\"/></cNvPicPr></nvPicPr>"
                               "<blipFill><a:blip/><a:stretch><a:fillRect/></a:stretch></"
                               "blipFill><spPr><a:xfrm>%s</a:xfrm>"
                               "<a:prstGeom prst=\"rect\"><a:avLst/></a:prstGeom></spPr></pic>",
                               place);
}

/* `frame` is the markup of an object that is neither a chart nor a picture, or NULL. */
static XmlNode *add_anchor(Package *package, XmlNode *root, DrawingKind kind, const Anchor *anchor,
                           const char *frame)
{
    const char *namespaces = package_is_strict(package)
                                 ? "http://purl.oclc.org/ooxml/drawingml/"
                                 : "http://schemas.openxmlformats.org/drawingml/2006/";
    g_autoptr(GString) out = g_string_new(NULL);
    xml_printf(out, "<twoCellAnchor editAs=\"oneCell\" xmlns:a=\"%smain\">", namespaces);
    write_marker(out, "from", anchor->from);
    write_marker(out, "to", anchor->to);
    if (frame)
        g_string_append(out, frame);
    else
        write_object(out, kind, anchor, namespaces);
    g_string_append(out, "<clientData/></twoCellAnchor>");
    return xml_insert(root, NULL, out->str);
}

const char *sheet_add_drawing(Sheet *sheet, const Drawing *new, GError **error)
{
    Package *package = sheet->book->package;
    const char *drawing = ensure_part(sheet);
    XmlNode *root = package_xml(package, drawing, error);
    if (!root) {
        package_remove(package, new->part);
        return NULL;
    }
    bool is_chart = new->kind == DRAWING_CHART;
    int id = unused_id(root);
    g_autofree char *usual_name = g_strdup_printf("%s %d", is_chart ? "Chart" : "Picture", id - 1);
    const char *name = new->name ? new->name : usual_name;
    XmlNode *node = add_anchor(package, root, new->kind, &new->anchor, NULL);
    XmlNode *properties = xml_find(node, NULL, "cNvPr");
    xml_set_int(properties, "id", id);
    xml_set(properties, "name", name);
    xml_set(properties, "descr", new->description);

    const char *link =
        package_link(package, drawing, is_chart ? "chart" : "image", new->part, false);
    XmlNode *user = xml_find(node, NULL, is_chart ? "chart" : "blip");
    package_set_link_id(package, user, link);
    if (!is_chart) { /* An image's link has another name, under the same prefix. */
        xml_set(user, "r:id", NULL);
        xml_set(user, "r:embed", link);
    }
    return xml_get(properties, "name", "");
}

bool sheet_add_frame(Sheet *sheet, const Anchor *anchor, const char *markup, GError **error)
{
    Package *package = sheet->book->package;
    XmlNode *root = package_xml(package, ensure_part(sheet), error);
    if (!root)
        return false;
    int id = unused_id(root);
    XmlNode *node = add_anchor(package, root, DRAWING_SHAPE, anchor, markup);
    xml_set_int(xml_find(node, NULL, "cNvPr"), "id", id);
    return true;
}

/* Copying */

/* Gives a copied element the links that its original has from another drawing part. */
static void relink(Package *package, XmlNode *copy, const char *to, const GArray *links)
{
    XML_EACH_BELOW (node, copy, NULL)
        for (int i = 0; i < node->attribute_count; i++) {
            XmlAttribute attribute = node->attributes[i];
            EACH_ITEM (const Link, link, links)
                if (strchr(attribute.name, ':') && g_str_equal(attribute.value, link->id))
                    xml_set(node, attribute.name,
                            package_link(package, to, link->type, link->target, link->external));
        }
}

static void set_corner(XmlNode *marker, Address cell)
{
    if (!marker)
        return;
    g_autofree char *row = g_strdup_printf("%d", CLAMP(cell.row, 1, MAX_ROWS) - 1);
    g_autofree char *column = g_strdup_printf("%d", CLAMP(cell.column, 1, MAX_COLUMNS) - 1);
    xml_set_text(xml_ensure(marker, "col colOff row rowOff", "row"), row);
    xml_set_text(xml_ensure(marker, "col colOff row rowOff", "col"), column);
}

static void place_copy(XmlNode *copy, const Anchor *anchor, int rows, int columns, int id)
{
    Address from = anchor->from.cell, to = anchor->to.cell;
    set_corner(xml_child(copy, "from"), (Address){from.row + rows, from.column + columns});
    set_corner(xml_child(copy, "to"), (Address){to.row + rows, to.column + columns});
    xml_set_int(xml_find(copy, NULL, "cNvPr"), "id", id);
}

bool picture_paste(PicturePaste *paste, const Drawing *picture, int rows, int columns,
                   GError **error)
{
    Package *package = paste->to->book->package;
    const char *part = ensure_part(paste->to);
    XmlNode *root = package_xml(package, part, error);
    if (!root)
        return false;
    paste->last_id = paste->last_id ? paste->last_id + 1 : unused_id(root);
    XmlNode *copy = xml_insert_copy(root, NULL, picture->anchor_node);
    place_copy(copy, &picture->anchor, rows, columns, paste->last_id);
    if (paste->links) {
        relink(package, copy, part, paste->links);
        node_declare_prefixes(copy, picture->anchor_node);
    }
    return true;
}

/* Moving */

bool drawing_move(const Drawing *drawing, const Anchor *anchor)
{
    static const char *const places[] = {"from", "to", "pos", "ext", NULL};
    XmlNode *old = drawing->anchor_node;
    if (xml_find(old, NULL, "grpSp"))
        return false;
    g_autoptr(GString) out = g_string_new("<twoCellAnchor>");
    write_marker(out, "from", anchor->from);
    write_marker(out, "to", anchor->to);
    XmlNode *moved = xml_insert(old->parent, old, g_string_append(out, "</twoCellAnchor>")->str);
    if (drawing->anchor.kind != ANCHOR_TWO_CELLS)
        xml_set(moved, "editAs", drawing->anchor.kind == ANCHOR_ONE_CELL ? "oneCell" : "absolute");
    for (int i = 0; i < old->attribute_count; i++)
        xml_set(moved, old->attributes[i].name, old->attributes[i].value);
    XML_EACH (child, old, NULL)
        if (!g_strv_contains(places, child->name))
            xml_insert_copy(moved, NULL, child);
    xml_remove(old);
    return true;
}

/* Removing */

void drawings_remove(Sheet *sheet, const Drawing *drawing)
{
    Package *package = sheet->book->package;
    XmlNode *node =
        drawing->node->parent == drawing->anchor_node ? drawing->anchor_node : drawing->node;
    while (node->parent && !g_str_equal(node->parent->name, "wsDr") &&
           !g_str_equal(node->parent->name, "grpSp"))
        node = node->parent; /* Out of any alternatives. */
    xml_remove(node);
    if (!drawing->link_id)
        return;

    g_autoptr(GArray) rest = drawings_read(sheet);
    for (unsigned i = 0; i < rest->len; i++)
        if (g_strcmp0(g_array_index(rest, Drawing, i).link_id, drawing->link_id) == 0)
            return;
    package_unlink(package, drawing_part(sheet), drawing->link_id);
    if (drawing->part)
        package_release(package, drawing->part);
}
