/* What floats above the cells: charts, pictures, shapes, controls and notes. */
#include "book/comment.h"
#include "book/drawing.h"
#include "book/placed.h"

/* Where the cells under an object go. It keeps its size unless it `stretches` with them. */
static Range follow_box(const Move *move, Range box, bool stretches)
{
    Fate fate = move_fate(move, box);
    Address corner = range_corner(box), moved = corner;
    if (move->kind == MOVE_LINES && fate == FATE_CHANGED && stretches) {
        Range after = move_range(move, box);
        /* Within one line, the far corner could come before the near one. */
        if (span_length(range_span(after, move->axis)) > 1)
            return after;
    }
    if (move->kind == MOVE_SHUFFLE ? range_height(box) > 2
                                   : fate == FATE_TORN && !move_takes_whole_lines(move))
        return box;
    if (!move_cell(move, &moved)) {
        int kept = move->runs ? move_next_kept_line(move, address_line(corner, move->axis)) : 0;
        if (!kept)
            return box;
        kept = move_line(move, kept);
        moved = range_corner(range_with_span(box, move->axis, (Lines){kept, kept}));
    }
    return range_intersection(
        range_shifted(box, moved.row - corner.row, moved.column - corner.column), WHOLE_SHEET);
}

static int line_in(const XmlNode *node, int limit)
{
    return CLAMP(g_ascii_strtoll(xml_text(node), NULL, 10), 0, limit - 1) + 1;
}

static void set_line(XmlNode *node, int before, int after)
{
    char text[16];
    g_snprintf(text, sizeof text, "%d", after - 1);
    if (node && before != after)
        xml_set_text(node, text);
}

static Address cell_in(const XmlNode *parent, const char *row, const char *column)
{
    return (Address){line_in(xml_child(parent, row), MAX_ROWS),
                     line_in(xml_child(parent, column), MAX_COLUMNS)};
}

/* An anchor has <from>, and most have <to>. */
static void follow_anchor(XmlNode *anchor, const Move *move)
{
    XmlNode *from = xml_child(anchor, "from"), *to = xml_child(anchor, "to");
    Range box = range_union(range_of(cell_in(from, "row", "col")),
                            range_of(cell_in(to ? to : from, "row", "col")));
    if (xml_is(anchor, "editAs", "absolute") ||
        (move->kind == MOVE_SHUFFLE && xml_child(anchor, "graphicFrame")))
        return;
    /* A picture in a row, such as a product's, goes with it. A chart always stays. */
    if (move->kind == MOVE_LINES && xml_child(anchor, "pic") && move_fate(move, box) == FATE_GONE &&
        (to || move->axis == AXIS_ROWS)) {
        xml_remove(anchor);
        return;
    }
    Range after = follow_box(move, box, to && !xml_is(anchor, "editAs", "oneCell"));
    set_line(xml_child(from, "row"), box.top, after.top);
    set_line(xml_child(from, "col"), box.left, after.left);
    set_line(xml_child(to, "row"), box.bottom, after.bottom);
    set_line(xml_child(to, "col"), box.right, after.right);
}

static void follow_anchors(XmlNode *top, const Move *move)
{
    g_autoptr(GPtrArray) corners = nodes_below(top, "from");
    EACH (XmlNode, corner, corners)
        if (xml_child(corner, "row"))
            follow_anchor(corner->parent, move);
}

/* The older drawing format lists column and row, from 0, each with its offset, for two corners. */
static bool read_legacy_anchor(const XmlNode *anchor, int numbers[8], Range *box)
{
    g_auto(GStrv) words = g_strsplit(xml_text(anchor), ",", -1);
    if (g_strv_length(words) != 8)
        return false;
    for (int i = 0; i < 8; i++)
        numbers[i] = CLAMP(g_ascii_strtoll(words[i], NULL, 10), 0, MAX_ROWS);
    *box = (Range){numbers[2] + 1, numbers[0] + 1, numbers[6] + 1, numbers[4] + 1};
    return !range_is_empty(*box);
}

static void write_legacy_anchor(XmlNode *anchor, const int numbers[8], Range before, Range box)
{
    g_autofree char *text = g_strdup_printf(
        "%d, %d, %d, %d, %d, %d, %d, %d", CLAMP(box.left, 1, MAX_COLUMNS) - 1, numbers[1],
        CLAMP(box.top, 1, MAX_ROWS) - 1, numbers[3], CLAMP(box.right, 1, MAX_COLUMNS) - 1,
        numbers[5], CLAMP(box.bottom, 1, MAX_ROWS) - 1, numbers[7]);
    if (!range_equal(before, box))
        xml_set_text(anchor, text);
}

/* Notes within `erased` go, and the others follow the move, if there is one. */
typedef struct {
    const Move *move;
    Range erased;
} NoteChange;

static bool note_stays(NoteChange change, Address *at)
{
    return !range_contains(change.erased, *at) && (!change.move || move_cell(change.move, at));
}

static void follow_legacy_shape(XmlNode *data, NoteChange change)
{
    XmlNode *anchor = xml_child(data, "Anchor");
    int numbers[8];
    Range box = {0};
    bool anchored = read_legacy_anchor(anchor, numbers, &box);
    if (!xml_is(data, "ObjectType", "Note") || !xml_child(data, "Row")) {
        if (anchored && change.move)
            write_legacy_anchor(anchor, numbers, box, follow_box(change.move, box, true));
        return;
    }
    Address before = cell_in(data, "Row", "Column"), after = before;
    if (!note_stays(change, &after)) {
        xml_remove(data->parent);
        return;
    }
    set_line(xml_child(data, "Row"), before.row, after.row);
    set_line(xml_child(data, "Column"), before.column, after.column);
    if (anchored)
        write_legacy_anchor(
            anchor, numbers, box,
            range_shifted(box, after.row - before.row, after.column - before.column));
}

static void follow_note(XmlNode *note, NoteChange change)
{
    Range before;
    if (!node_range(note, "ref", &before))
        return;
    Address at = range_corner(before);
    if (!note_stays(change, &at))
        xml_remove(note);
    else if (!range_equal(before, range_of(at)))
        xml_set(note, "ref", address_name(at).text);
}

/* The cell of a note's box. */
static GArray *box_ranges(const XmlNode *data)
{
    Range cell = range_of(cell_in(data, "Row", "Column"));
    return g_array_append_val(g_array_new(false, false, sizeof(Range)), cell);
}

static void follow_notes(Sheet *sheet, NoteChange change)
{
    static const PlacedKind boxes = {.element = "ClientData", .ranges = box_ranges};
    static const struct {
        const char *link;
        const PlacedKind *kind;
        void (*follow)(XmlNode *node, NoteChange change);
    } parts[] = {
        {"comments", &note_kind, follow_note},
        {"threadedComment", &post_kind, follow_note},
        {"vmlDrawing", &boxes, follow_legacy_shape},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autoptr(GPtrArray) roots = linked_roots(sheet->book, sheet->part, parts[i].link);
        EACH (const XmlNode, root, roots) {
            g_autoptr(GPtrArray) nodes = change.move
                                             ? nodes_below(root, parts[i].kind->element)
                                             : nodes_placed_in(root, parts[i].kind, change.erased);
            EACH (XmlNode, node, nodes)
                parts[i].follow(node, change);
        }
    }
}

void erase_notes(Sheet *sheet, Range range)
{
    follow_notes(sheet, (NoteChange){.erased = range});
}

void drawings_follow(Sheet *sheet, const Move *move)
{
    if (move->kind == MOVE_GROWTH)
        return;
    g_autoptr(GPtrArray) drawings = linked_roots(sheet->book, sheet->part, "drawing");
    for (guint i = 0; i < drawings->len; i++)
        follow_anchors(drawings->pdata[i], move);
    follow_anchors(sheet_xml(sheet), move);
    follow_notes(sheet, (NoteChange){move});
}
