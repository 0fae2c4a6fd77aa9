#include "render/scene.h"

/* How far beyond the picture a merge or an overflow is followed. */
#define FARTHEST_PIXELS 20000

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
