#include "edit/objects/drawings.h"

#include "book/layout.h"
#include "book/nodes.h"
#include "edit/arguments.h"
#include "edit/edit.h"
#include "render/measure/measure.h"

#include <math.h>

#define MAX_DRAWING_PIXELS 20000
#define SCREEN_PIXELS 1000 /* Beside data wider than this, a drawing would be out of sight. */
#define SCREEN_ROWS 30

/* Placing */

static Range occupied_cells(Sheet *sheet)
{
    Range used = sheet_extent(sheet);
    EACH_ITEM (const Range, merge, sheet_merges(sheet))
        used = range_union(used, *merge);
    return used;
}

static Address first_free_corner(Sheet *sheet)
{
    Range used = occupied_cells(sheet);
    if (range_is_empty(used))
        return (Address){2, 2};
    bool wide = measure_range_box(sheet, (Range){1, 1, 1, used.right}).width > SCREEN_PIXELS;
    if ((wide && used.bottom <= SCREEN_ROWS) || used.right > MAX_COLUMNS - 2)
        return (Address){MIN(used.bottom + 2, MAX_ROWS), used.left};
    return (Address){MAX(used.top, sheet_frozen(sheet).row + 1), used.right + 2};
}

static Address free_corner(Sheet *sheet, double width, double height)
{
    g_autoptr(GArray) others = drawings_read(sheet);
    Address corner = first_free_corner(sheet);
    for (bool moved = true; moved && corner.row < MAX_ROWS;) {
        Anchor anchor = measure_anchor_at(sheet, corner, width, height);
        Range wanted = measure_anchor_cells(sheet, &anchor);
        moved = false;
        for (unsigned i = 0; !moved && i < others->len; i++) {
            Range taken = measure_anchor_cells(sheet, &g_array_index(others, Drawing, i).anchor);
            moved = range_overlaps(wanted, taken);
            corner.row = moved ? MIN(taken.bottom + 2, MAX_ROWS) : corner.row;
        }
    }
    return corner;
}

bool drawings_place(const OperationCall *call, double width, double height, Anchor *out,
                    GError **error)
{
    const json_t *arguments = call->arguments;
    Range at = {0};
    if (!argument_within(arguments, "width", 1, MAX_DRAWING_PIXELS, error) ||
        !argument_within(arguments, "height", 1, MAX_DRAWING_PIXELS, error) ||
        !argument_within(arguments, "offset", 0, MAX_DRAWING_PIXELS, error) ||
        (json_object_get(arguments, "at") && !operation_range(call, "at", &at, error)))
        return false;
    if (range_height(at) > 1 || range_width(at) > 1) {
        Box box = measure_range_box(call->sheet, at);
        width = CLAMP(box.width, 1, MAX_DRAWING_PIXELS);
        height = CLAMP(box.height, 1, MAX_DRAWING_PIXELS);
    }
    width = json_get_number(arguments, "width", width);
    height = json_get_number(arguments, "height", height);
    double offset = json_get_number(arguments, "offset", 0);
    Address corner = at.top ? range_corner(at) : free_corner(call->sheet, offset + width, height);
    *out = measure_anchor_at(call->sheet, corner, offset + width, height);
    if (offset > 0) {
        Marker start = measure_anchor_at(call->sheet, corner, offset, 0).to;
        out->from.cell.column = start.cell.column;
        out->from.x = start.x;
    }
    out->width = width * EMU_PER_PIXEL;
    out->height = height * EMU_PER_PIXEL;
    return true;
}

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
    int last = 1;
    XML_EACH_BELOW (properties, root, "cNvPr")
        last = MAX(last, xml_get_int(properties, "id", 0) % G_MAXINT);
    return last + 1;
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

static XmlNode *add_anchor(Package *package, XmlNode *root, DrawingKind kind, const Anchor *anchor)
{
    const char *namespaces = package_is_strict(package)
                                 ? "http://purl.oclc.org/ooxml/drawingml/"
                                 : "http://schemas.openxmlformats.org/drawingml/2006/";
    g_autoptr(GString) out = g_string_new(NULL);
    xml_printf(out, "<twoCellAnchor editAs=\"oneCell\" xmlns:a=\"%smain\">", namespaces);
    write_marker(out, "from", anchor->from);
    write_marker(out, "to", anchor->to);
    write_object(out, kind, anchor, namespaces);
    g_string_append(out, "<clientData/></twoCellAnchor>");
    return xml_insert(root, NULL, out->str);
}

bool drawings_add(OperationCall *call, DrawingKind kind, const char *part, const Anchor *anchor,
                  const char *description, GError **error)
{
    Package *package = call->book->package;
    const char *drawing = ensure_part(call->sheet);
    XmlNode *root = package_xml(package, drawing, error);
    if (!root) {
        package_remove(package, part);
        return false;
    }
    bool is_chart = kind == DRAWING_CHART;
    int id = unused_id(root);
    g_autofree char *usual_name = g_strdup_printf("%s %d", is_chart ? "Chart" : "Picture", id - 1);
    const char *name = json_get_text(call->arguments, "name", usual_name);
    XmlNode *node = add_anchor(package, root, kind, anchor);
    XmlNode *properties = xml_find(node, NULL, "cNvPr");
    xml_set_int(properties, "id", id);
    xml_set(properties, "name", name);
    xml_set(properties, "descr", description);

    const char *link = package_link(package, drawing, is_chart ? "chart" : "image", part, false);
    XmlNode *user = xml_find(node, NULL, is_chart ? "chart" : "blip");
    package_set_link_id(package, user, link);
    if (!is_chart) { /* An image's link has another name, under the same prefix. */
        xml_set(user, "r:id", NULL);
        xml_set(user, "r:embed", link);
    }
    g_string_append_printf(call->effect, "added '%s' over %s", name,
                           range_name(measure_anchor_cells(call->sheet, anchor)).text);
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

static void paste_picture(XmlNode *copy, const Anchor *anchor, int rows, int columns, int id)
{
    Address from = anchor->from.cell, to = anchor->to.cell;
    set_corner(xml_child(copy, "from"), (Address){from.row + rows, from.column + columns});
    set_corner(xml_child(copy, "to"), (Address){to.row + rows, to.column + columns});
    xml_set_int(xml_find(copy, NULL, "cNvPr"), "id", id);
}

/* A member of a group cannot go alone, and an absolute anchor is tied to no cell. */
static bool is_loose_picture(const Drawing *drawing)
{
    return drawing->kind == DRAWING_PICTURE && drawing->node->parent == drawing->anchor_node &&
           drawing->anchor.kind != ANCHOR_ABSOLUTE;
}

bool pictures_copy(Sheet *to, Range target, Sheet *from, Range source, GError **error)
{
    Package *package = to->book->package;
    g_autoptr(GArray) drawings = drawings_read(from);
    g_autoptr(GArray) links =
        to != from && drawings->len ? package_links(package, drawing_part(from)) : NULL;
    int id = 0;
    EACH_ITEM (const Drawing, drawing, drawings) {
        Range cells = measure_anchor_cells(from, &drawing->anchor);
        g_autoptr(GArray) places = g_array_new(false, false, sizeof(Range));
        if (is_loose_picture(drawing))
            ranges_add_repeats(places, cells, source, target);
        EACH_ITEM (const Range, place, places) {
            if (to == from && range_equal(*place, cells))
                continue;
            const char *part = ensure_part(to);
            XmlNode *root = package_xml(package, part, error);
            if (!root)
                return false;
            id = id ? id + 1 : unused_id(root);
            XmlNode *copy = xml_insert_copy(root, NULL, drawing->anchor_node);
            paste_picture(copy, &drawing->anchor, place->top - cells.top, place->left - cells.left,
                          id);
            if (links) {
                relink(package, copy, part, links);
                node_declare_prefixes(copy, drawing->anchor_node);
            }
        }
    }
    return true;
}

void pictures_remove(Sheet *sheet, Range range)
{
    g_autoptr(GArray) drawings = drawings_read(sheet);
    EACH_ITEM (const Drawing, drawing, drawings)
        if (is_loose_picture(drawing) &&
            range_covers(range, measure_anchor_cells(sheet, &drawing->anchor)))
            drawings_remove(sheet, drawing);
}

void drawings_report_left(Sheet *sheet, Range source, GString *effect)
{
    g_autoptr(GArray) drawings = drawings_read(sheet);
    int count = 0;
    EACH_ITEM (const Drawing, drawing, drawings)
        if (!is_loose_picture(drawing) &&
            range_covers(source, measure_anchor_cells(sheet, &drawing->anchor)))
            count++;
    if (count)
        g_string_append_printf(
            effect, "; %d chart(s), shape(s) or grouped picture(s) there were left behind", count);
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

    g_autoptr(GArray) rest = drawings_read(sheet);
    for (unsigned i = 0; i < rest->len; i++)
        if (g_strcmp0(g_array_index(rest, Drawing, i).link_id, drawing->link_id) == 0)
            return;
    package_unlink(package, drawing_part(sheet), drawing->link_id);
    if (drawing->part)
        package_release(package, drawing->part);
}
