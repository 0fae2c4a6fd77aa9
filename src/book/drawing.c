#include "book/drawing.h"

#include "base/value/number.h"

typedef struct {
    Package *package;
    const char *part;
    GArray *drawings;
} Reader;

static double child_number(const XmlNode *parent, const char *name)
{
    g_autofree char *text = g_strstrip(g_strdup(xml_text(xml_child(parent, name))));
    double number = 0;
    return number_parse(text, strlen(text), &number) ? number : 0;
}

/* Far beyond any sheet, and small enough that sums of them stay exact. */
static double length_within_reason(double emu)
{
    return CLAMP(emu, 0, 1e13);
}

static Marker read_marker(const XmlNode *node)
{
    double row = child_number(node, "row"), column = child_number(node, "col");
    return (Marker){
        {(int)CLAMP(row + 1, 1, MAX_ROWS), (int)CLAMP(column + 1, 1, MAX_COLUMNS)},
        length_within_reason(child_number(node, "colOff")),
        length_within_reason(child_number(node, "rowOff")),
    };
}

static Anchor read_anchor(const XmlNode *node)
{
    Anchor anchor = {.from = read_marker(xml_child(node, "from"))};
    if (xml_child(node, "to")) {
        anchor.to = read_marker(xml_child(node, "to"));
        return anchor;
    }
    const XmlNode *size = xml_child(node, "ext"), *position = xml_child(node, "pos");
    anchor.kind = position ? ANCHOR_ABSOLUTE : ANCHOR_ONE_CELL;
    anchor.width = length_within_reason(xml_get_number(size, "cx", 0));
    anchor.height = length_within_reason(xml_get_number(size, "cy", 0));
    if (position) {
        anchor.from.x = length_within_reason(xml_get_number(position, "x", 0));
        anchor.from.y = length_within_reason(xml_get_number(position, "y", 0));
    }
    return anchor;
}

static const XmlNode *transform_of(const XmlNode *node)
{
    const XmlNode *transform = xml_path(node, "spPr/xfrm");
    if (!transform)
        transform = xml_path(node, "grpSpPr/xfrm");
    return transform ? transform : xml_child(node, "xfrm");
}

/* Narrows a group's share of the anchor to one member's. */
static void place_in_group(Drawing *place, const XmlNode *group, const XmlNode *member)
{
    const XmlNode *outer = transform_of(group), *inner = transform_of(member);
    const XmlNode *origin = xml_child(outer, "chOff"), *span = xml_child(outer, "chExt");
    const XmlNode *corner = xml_child(inner, "off"), *size = xml_child(inner, "ext");
    double width = xml_get_number(span, "cx", 0), height = xml_get_number(span, "cy", 0);
    if (!inner || width < 1 || height < 1)
        return;
    double across = (place->right - place->left) / width;
    double down = (place->bottom - place->top) / height;
    place->left += (xml_get_number(corner, "x", 0) - xml_get_number(origin, "x", 0)) * across;
    place->top += (xml_get_number(corner, "y", 0) - xml_get_number(origin, "y", 0)) * down;
    place->right = place->left + xml_get_number(size, "cx", 0) * across;
    place->bottom = place->top + xml_get_number(size, "cy", 0) * down;
}

static void add_object(Reader *reader, XmlNode *node, Drawing drawing)
{
    const XmlNode *properties = xml_find(node, NULL, "cNvPr");
    const XmlNode *chart = xml_path(node, "graphic/graphicData/chart");
    drawing.node = node;
    drawing.name = xml_get(properties, "name", "");
    drawing.description = xml_get(properties, "descr", "");
    drawing.hidden = xml_get_flag(properties, "hidden", false);
    drawing.kind = DRAWING_SHAPE;
    if (chart) {
        drawing.kind = DRAWING_CHART;
        drawing.link_id = xml_get(chart, "id", NULL);
    } else if (g_str_equal(node->name, "pic")) {
        drawing.kind = DRAWING_PICTURE;
        drawing.link_id = xml_get(xml_find(node, NULL, "blip"), "embed", NULL);
    }
    const char *part =
        drawing.link_id ? package_target(reader->package, reader->part, drawing.link_id) : NULL;
    drawing.part = part && package_has(reader->package, part) ? part : NULL;
    g_array_append_val(reader->drawings, drawing);
}

static void read_objects(Reader *reader, XmlNode *parent, Drawing within)
{
    static const char *const objects[] = {"graphicFrame", "pic", "sp", "cxnSp", NULL};
    XML_EACH (node, parent, NULL) {
        Drawing drawing = within;
        if (g_str_equal(parent->name, "grpSp"))
            place_in_group(&drawing, parent, node);
        if (g_str_has_suffix(node->name, "Anchor") && !within.anchor_node) {
            drawing.anchor_node = node;
            drawing.anchor = read_anchor(node);
            read_objects(reader, node, drawing);
        } else if (g_str_equal(node->name, "AlternateContent") && node->first) {
            read_objects(reader, node->first, drawing);
        } else if (g_str_equal(node->name, "grpSp")) {
            read_objects(reader, node, drawing);
        } else if (within.anchor_node && g_strv_contains(objects, node->name)) {
            add_object(reader, node, drawing);
        }
    }
}

const char *drawing_part(Sheet *sheet)
{
    Package *package = sheet->book->package;
    const char *part = sheet->part ? package_related(package, sheet->part, "drawing") : NULL;
    return part && package_has(package, part) ? part : NULL;
}

GArray *drawings_read(Sheet *sheet)
{
    Reader reader = {sheet->book->package, drawing_part(sheet),
                     g_array_new(false, false, sizeof(Drawing))};
    XmlNode *root = reader.part ? package_xml(reader.package, reader.part, NULL) : NULL;
    if (root)
        read_objects(&reader, root, (Drawing){.right = 1, .bottom = 1});
    return reader.drawings;
}
