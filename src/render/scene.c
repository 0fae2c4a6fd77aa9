#include "render/scene.h"

#include "book/sparkline.h"
#include "book/view.h"
#include "render/extent.h"

/* How far beyond the picture a merge or an overflow is followed. */
#define FARTHEST_PIXELS 20000

bool sheet_layers_read(Sheet *sheet, bool on_paper, SheetLayers *layers, GError **error)
{
    Conditions *conditions = conditions_new(sheet, error);
    if (!conditions)
        return false;
    *layers = (SheetLayers){.conditions = conditions,
                            .sparklines = sheet_sparklines(sheet),
                            .objects = g_array_new(false, false, sizeof(FloatingObject))};
    g_autoptr(GArray) drawings = drawings_read(sheet);
    EACH_ITEM (const Drawing, drawing, drawings) {
        if (!drawing_shows(drawing, on_paper))
            continue;
        FloatingObject object = {*drawing, measure_anchor_cells(sheet, &drawing->anchor)};
        g_array_append_val(layers->objects, object);
    }
    return true;
}

void sheet_layers_clear(SheetLayers *layers)
{
    g_clear_pointer(&layers->conditions, conditions_free);
    g_clear_pointer(&layers->sparklines, g_array_unref);
    g_clear_pointer(&layers->objects, g_array_unref);
}

Scene scene_new(Sheet *sheet, const SheetLayers *layers, GPtrArray *notes)
{
    const XmlNode *view = sheet_view(sheet);
    return (Scene){.sheet = sheet,
                   .layers = layers,
                   .right_to_left = xml_get_flag(view, "rightToLeft", false),
                   .gridlines = xml_get_flag(view, "showGridLines", true),
                   .notes = notes};
}

VisibleLines lines_new(Sheet *sheet, double (*size_of)(Sheet *, int), int first, int last, int most,
                       double most_pixels)
{
    VisibleLines lines = {0, g_new0(int, most), g_new0(double, most + 1), size_of};
    for (int number = first; number <= last && lines.count < most; number++) {
        double size = size_of(sheet, number), end = lines.edges[lines.count] + size;
        if (end > most_pixels && lines.count)
            break;
        if (size > 0) {
            lines.numbers[lines.count++] = number;
            lines.edges[lines.count] = end;
        }
    }
    return lines;
}

void lines_clear(VisibleLines *lines)
{
    g_free(lines->numbers);
    g_free(lines->edges);
}

/* Where a row or column starts, or would if it were not hidden. */
static double edge_before(Sheet *sheet, const VisibleLines *lines, int number)
{
    int first = lines->numbers[0], last = lines->numbers[lines->count - 1];
    int low = 0, high = lines->count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (lines->numbers[middle] < number)
            low = middle + 1;
        else
            high = middle;
    }
    double edge = lines->edges[low];
    for (int line = first - 1; line >= number && edge > -FARTHEST_PIXELS; line--)
        edge -= lines->size_of(sheet, line);
    for (int line = last + 1; line < number && edge < FARTHEST_PIXELS; line++)
        edge += lines->size_of(sheet, line);
    return edge;
}

Range scene_range(const Scene *scene)
{
    const VisibleLines *rows = &scene->rows, *columns = &scene->columns;
    return (Range){rows->numbers[0], columns->numbers[0], rows->numbers[rows->count - 1],
                   columns->numbers[columns->count - 1]};
}

Box scene_place(const Scene *scene, Box box)
{
    if (scene->right_to_left)
        box.x = scene->area.width - box.x - box.width;
    return (Box){scene->area.x + box.x, scene->area.y + box.y, box.width, box.height};
}

Box scene_box(const Scene *scene, Range cells)
{
    Sheet *sheet = scene->sheet;
    Point start = {edge_before(sheet, &scene->columns, cells.left),
                   edge_before(sheet, &scene->rows, cells.top)};
    Point end = {edge_before(sheet, &scene->columns, cells.right + 1),
                 edge_before(sheet, &scene->rows, cells.bottom + 1)};
    return scene_place(scene, box_between(start, end));
}

void scene_note(Scene *scene, const char *format, ...)
{
    enum { MOST_NOTES = 10 };
    g_autofree char *note = FORMATTED(format);
    if (scene->notes->len < MOST_NOTES &&
        !g_ptr_array_find_with_equal_func(scene->notes, note, g_str_equal, NULL))
        g_ptr_array_add(scene->notes, g_steal_pointer(&note));
}

static Box object_box(const Scene *scene, const Drawing *drawing)
{
    Box anchor =
        measure_anchor_box_from(scene->sheet, &drawing->anchor, range_corner(scene_range(scene)));
    Box box = box_between(box_point(anchor, drawing->left, drawing->top),
                          box_point(anchor, drawing->right, drawing->bottom));
    double stretch = scene->on_paper ? measure_print_stretch(scene->sheet->book) : 1;
    box.x *= stretch;
    /* A picture keeps its shape. */
    box.width *= drawing->kind == DRAWING_PICTURE ? fmin(stretch, 1) : stretch;
    return scene_place(scene, box);
}

bool draw_scene(Scene *scene, GError **error)
{
    const double border_room = 1.5; /* Half of the thickest, which a page's edge must not cut. */
    double spill = scene->on_paper ? border_room : 0;
    canvas_clip(scene->canvas, box_inset(scene->area, -spill, -spill));
    bool drawn = draw_cells(scene, error);
    draw_sparklines(scene);
    EACH_ITEM (const FloatingObject, object, scene->layers->objects)
        if (drawn && range_overlaps(scene_range(scene), object->cells))
            draw_object(scene, &object->drawing, object_box(scene, &object->drawing));
    canvas_unclip(scene->canvas);
    return drawn;
}

static void draw_heading(Scene *scene, Box box, const char *text)
{
    const double smallest_for_text = 11;
    Font font = {book_default_font(scene->sheet->book)->name, 9, 0x555555};
    canvas_box(scene->canvas, box, (Paint){0xF3F3F3, 0xC8C8C8, 1});
    if (box.height >= smallest_for_text && box.width >= smallest_for_text)
        canvas_label(scene->canvas, &font, text, (Placement){box_point(box, 0.5, 0.5), 0.5, 0.5});
}

void draw_column_headings(Scene *scene, double height)
{
    int top = scene->rows.numbers[0];
    for (int i = 0; i < scene->columns.count; i++) {
        int column = scene->columns.numbers[i];
        Box box = scene_box(scene, range_of((Address){top, column}));
        draw_heading(scene, (Box){box.x, box.y - height, box.width, height},
                     column_name(column).text);
    }
}

void draw_row_headings(Scene *scene, double width)
{
    double x = scene->area.x + (scene->right_to_left ? scene->area.width : -width);
    for (int i = 0; i < scene->rows.count; i++) {
        int row = scene->rows.numbers[i];
        g_autofree char *number = g_strdup_printf("%d", row);
        Box box = scene_box(scene, range_of((Address){row, scene->columns.numbers[0]}));
        draw_heading(scene, (Box){x, box.y, width, box.height}, number);
    }
}

void draw_chart_sheet(Scene *scene, Box box)
{
    EACH_ITEM (const FloatingObject, object, scene->layers->objects)
        if (object->drawing.kind == DRAWING_CHART)
            draw_object(scene, &object->drawing, box);
}
