/* A note is its text in one part, and its box in a VML drawing. */
#include "book/comment.h"
#include "book/placed.h"
#include "book/related.h"

#define SHAPES_PER_BLOCK 1024
#define CHARACTERS_PER_LINE 30
#define VML_TYPE "application/vnd.openxmlformats-officedocument.vmlDrawing"
#define VML_NAMESPACES                                                                             \
    "xmlns:v=\"urn:schemas-microsoft-com:vml\" "                                                   \
    "xmlns:o=\"urn:schemas-microsoft-com:office:office\" "                                         \
    "xmlns:x=\"urn:schemas-microsoft-com:office:excel\""

/* Shape ids are unique in a workbook: each drawing claims blocks of them. */
static int unused_block(Package *package)
{
    g_autoptr(GPtrArray) parts = package_parts(package);
    int last = 0;
    for (unsigned i = 0; i < parts->len; i++) {
        if (!g_str_has_suffix(parts->pdata[i], ".vml"))
            continue;
        const char *blocks =
            xml_get(xml_path(package_xml(package, parts->pdata[i], NULL), "shapelayout/idmap"),
                    "data", "0");
        const char *comma = strrchr(blocks, ',');
        last = MAX(last + 1,
                   (int)MIN(g_ascii_strtoull(comma ? comma + 1 : blocks, NULL, 10), G_MAXINT16));
    }
    return last + 1;
}

static XmlNode *boxes_of(Sheet *sheet, GError **error)
{
    Package *package = sheet->book->package;
    const char *part = package_target(
        package, sheet->part, xml_get(xml_child(sheet_xml(sheet), "legacyDrawing"), "id", ""));
    if (!part) {
        g_autofree char *markup =
            g_strdup_printf("<xml " VML_NAMESPACES "><o:shapelayout v:ext=\"edit\">"
                            "<o:idmap v:ext=\"edit\" data=\"%d\"/></o:shapelayout></xml>",
                            unused_block(package));
        g_autoptr(GBytes) content = g_bytes_new(markup, strlen(markup));
        part = package_add(package, "xl/drawings/vmlDrawing#.vml", VML_TYPE, content);
        package_set_link_id(package, sheet_ensure(sheet, "legacyDrawing"),
                            package_link(package, sheet->part, "vmlDrawing", part, false));
    }
    XmlNode *root = package_xml(package, part, error);
    if (!root)
        fail_at(error, "the sheet's notes and controls cannot be added to");
    return root;
}

static XmlNode *notes_of(Sheet *sheet, GError **error)
{
    Package *package = sheet->book->package;
    const char *part = package_related(package, sheet->part, "comments");
    if (!part) {
        part = package_add_xml(
            package, "xl/comments#.xml",
            "application/vnd.openxmlformats-officedocument.spreadsheetml.comments+xml",
            "<comments xmlns=\"http://schemas.openxmlformats.org/spreadsheetml/2006/main\"/>");
        package_link(package, sheet->part, "comments", part, false);
    }
    return package_xml(package, part, error);
}

static XmlNode *find_note(Sheet *sheet, Address at)
{
    const XmlNode *root = related_root(sheet->book, sheet->part, "comments");
    return node_placed_in(root, &note_kind, range_of(at));
}

static XmlNode *add_note(XmlNode *root, Address at, const char *author, const char *text)
{
    static const char order[] = "authors commentList extLst";
    XmlNode *authors = xml_ensure(root, order, "authors"), *known = xml_child(authors, "author");
    int index = 0;
    for (; known && !g_str_equal(known->text, author); known = xml_next(known, "author"))
        index++;
    if (!known)
        xml_append(authors, "<author>%s</author>", author);
    g_autofree char *encoded = xstring_encode(text);
    return xml_append(xml_ensure(root, order, "commentList"),
                      "<comment ref=\"%s\" authorId=\"%d\"><text><r><rPr><sz val=\"9\"/><rFont "
                      "val=\"Tahoma\"/></rPr>"
                      "<t xml:space=\"preserve\">%s</t></r></text></comment>",
                      address_name(at).text, index, encoded);
}

static int unused_shape_id(const XmlNode *root)
{
    const char *blocks = xml_get(xml_path(root, "shapelayout/idmap"), "data", "1");
    int last = SHAPES_PER_BLOCK * (int)MIN(g_ascii_strtoull(blocks, NULL, 10), G_MAXINT16);
    for (const XmlNode *shape = root->last; shape; shape = shape->previous) {
        const char *digits = strrchr(xml_get(shape, "spid", xml_get(shape, "id", "")), 's');
        if (digits)
            last = MAX(last, (int)MIN(g_ascii_strtoull(digits + 1, NULL, 10), G_MAXINT / 2));
        if (xml_get(shape, "xmlns:x", NULL) && xml_is(shape, "type", "#_x0000_t202"))
            break; /* One of ours, which was the highest when it was added. */
    }
    return last + 1;
}

/* An id past the drawing's last block claims the next one. */
static void claim_block(XmlNode *root, int id)
{
    XmlNode *map = xml_path(root, "shapelayout/idmap");
    if (!map || id % SHAPES_PER_BLOCK)
        return;
    g_autofree char *blocks =
        g_strdup_printf("%s,%d", xml_get(map, "data", "1"), id / SHAPES_PER_BLOCK);
    xml_set(map, "data", blocks);
}

static int rows_for(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    int rows = 1;
    for (char **line = lines; *line; line++)
        rows += 1 + (int)g_utf8_strlen(*line, -1) / CHARACTERS_PER_LINE;
    return CLAMP(rows, 3, 30);
}

static void add_box(XmlNode *root, Address at, int rows)
{
    const XmlNode *type = xml_child(root, "shapetype");
    while (type && !xml_is(type, "id", "_x0000_t202"))
        type = xml_next(type, "shapetype");
    if (!type)
        xml_insert(root, NULL,
                   "<v:shapetype " VML_NAMESPACES
                   " id=\"_x0000_t202\" coordsize=\"21600,21600\" o:spt=\"202\" "
                   "path=\"m,l,21600r21600,l21600,xe\"><v:stroke joinstyle=\"miter\"/>"
                   "<v:path gradientshapeok=\"t\" o:connecttype=\"rect\"/></v:shapetype>");
    int id = unused_shape_id(root);
    claim_block(root, id);
    int left = MIN(at.column, MAX_COLUMNS - 4), top = MIN(at.row - 1, MAX_ROWS - 1 - rows);
    xml_append(root,
               "<v:shape " VML_NAMESPACES " id=\"_x0000_s%d\" type=\"#_x0000_t202\" "
               "style=\"position:absolute;width:150pt;height:%dpt;visibility:hidden\" "
               "fillcolor=\"#ffffe1\" o:insetmode=\"auto\">"
               "<v:fill color2=\"#ffffe1\"/><v:shadow on=\"t\" color=\"black\" "
               "obscured=\"t\"/><v:path o:connecttype=\"none\"/>"
               "<v:textbox style=\"mso-direction-alt:auto\"/><x:ClientData "
               "ObjectType=\"Note\"><x:MoveWithCells/><x:SizeWithCells/>"
               "<x:Anchor>%d, 15, %d, 2, %d, 15, %d, 2</x:Anchor><x:AutoFill>False</x:AutoFill>"
               "<x:Row>%d</x:Row><x:Column>%d</x:Column></x:ClientData></v:shape>",
               id, rows * 15, left, top, left + 3, top + rows, at.row - 1, at.column - 1);
}

const XmlNode *note_rich_text(Sheet *sheet, Address at)
{
    const XmlNode *note = find_note(sheet, at);
    const XmlNode *author = note ? xml_child_at(xml_child(note->parent->parent, "authors"),
                                                xml_get_int(note, "authorId", 0))
                                 : NULL;
    return g_str_has_prefix(xml_text(author), "tc=") ? NULL : xml_child(note, "text");
}

bool sheet_has_note(Sheet *sheet, Address at)
{
    return find_note(sheet, at) != NULL;
}

bool sheet_add_note(Sheet *sheet, Address at, const char *author, const char *text,
                    const XmlNode *rich, GError **error)
{
    XmlNode *boxes = boxes_of(sheet, error);
    XmlNode *notes = boxes ? notes_of(sheet, error) : NULL;
    if (!notes)
        return false;
    XmlNode *note = add_note(notes, at, author, text);
    if (rich && g_str_equal(rich->full_name, note->first->full_name)) {
        xml_remove(note->first);
        xml_insert_copy(note, NULL, rich);
    }
    add_box(boxes, at, rows_for(text));
    return true;
}
