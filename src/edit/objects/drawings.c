#include "edit/objects/drawings.h"

#include "base/text.h"
#include "book/chart.h"
#include "book/layout.h"
#include "edit/arguments.h"
#include "edit/edit.h"
#include "render/measure/measure.h"

#define MAX_DRAWING_PIXELS 20000
#define SCREEN_PIXELS 1000 /* Beside data wider than this, a drawing would be out of sight. */
#define SCREEN_ROWS 30

bool drawing_is_called(Book *book, const Drawing *drawing, const char *name)
{
    g_autoptr(Chart) chart = drawing->kind == DRAWING_CHART && drawing->part
                                 ? chart_read(book, drawing->part, NULL)
                                 : NULL;
    return text_equal_nocase(drawing->name, name) ||
           (chart && chart->title && text_equal_nocase(chart->title, name));
}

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

bool drawings_add(OperationCall *call, DrawingKind kind, const char *part, const Anchor *anchor,
                  const char *description, GError **error)
{
    Drawing drawing = {.kind = kind,
                       .anchor = *anchor,
                       .name = json_get_text(call->arguments, "name", NULL),
                       .description = description,
                       .part = part};
    const char *name = sheet_add_drawing(call->sheet, &drawing, error);
    if (name)
        g_string_append_printf(call->effect, "added '%s' over %s", name,
                               range_name(measure_anchor_cells(call->sheet, anchor)).text);
    return name != NULL;
}

/* Copying */

/* A member of a group cannot go alone, and an absolute anchor is tied to no cell. */
static bool is_loose_picture(const Drawing *drawing)
{
    return drawing->kind == DRAWING_PICTURE && drawing->node->parent == drawing->anchor_node &&
           drawing->anchor.kind != ANCHOR_ABSOLUTE;
}

bool pictures_copy(Sheet *to, Range target, Sheet *from, Range source, GError **error)
{
    g_autoptr(GArray) drawings = drawings_read(from);
    g_autoptr(GArray) links =
        to != from && drawings->len ? package_links(to->book->package, drawing_part(from)) : NULL;
    PicturePaste paste = {.to = to, .links = links};
    EACH_ITEM (const Drawing, drawing, drawings) {
        Range cells = measure_anchor_cells(from, &drawing->anchor);
        g_autoptr(GArray) places = g_array_new(false, false, sizeof(Range));
        if (is_loose_picture(drawing))
            ranges_add_repeats(places, cells, source, target);
        EACH_ITEM (const Range, place, places) {
            if (to == from && range_equal(*place, cells))
                continue;
            if (!picture_paste(&paste, drawing, place->top - cells.top, place->left - cells.left,
                               error))
                return false;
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
