#include "render/picture.h"

#include "calc/calc.h"
#include "render/extent.h"
#include "render/scene.h"

/* Without a range, no more than can be read at a glance. */
#define GLANCE_WIDTH 2000
#define GLANCE_HEIGHT 1600
#define MOST_ROWS 400
#define MOST_COLUMNS 200
#define HEADING_HEIGHT 20

static const Box chart_sheet = {0, 0, 960, 640};

void picture_clear(Picture *picture)
{
    g_clear_pointer(&picture->png, g_bytes_unref);
    g_clear_pointer(&picture->notes, g_ptr_array_unref);
}

Sheet *picture_choose_sheet(Book *book, const char *name, GError **error)
{
    Sheet *sheet = name ? book_find_sheet(book, name) : NULL;
    return sheet ? sheet : book_choose_sheet(book, name, error);
}

static Range visible_extent(Sheet *sheet)
{
    Range extent = shown_extent(sheet, false);
    if (range_is_empty(extent))
        return (Range){1, 1, 10, 5};
    /* A margin before the first cell is part of the design; a long way there is not. */
    return (Range){extent.top <= 30 ? 1 : extent.top, extent.left <= 10 ? 1 : extent.left,
                   extent.bottom, extent.right};
}

/* A canvas rounds its size up. */
static double scale_to_fit(double width, double height, int longest_side)
{
    return (longest_side - 0.5) / fmax(width, height);
}

static bool open_canvas(Scene *scene, double width, double height, PictureOptions options,
                        GError **error)
{
    double longest = fmax(width, height), scale = options.scale;
    if (scale == 0)
        scale = longest <= 800 ? 2 : longest <= 1400 ? 1.5 : 1;
    int limit = options.longest_side ? options.longest_side : 2 * MAX_PICTURE_SIDE;
    scene->canvas =
        canvas_new(width, height, fmin(scale, scale_to_fit(width, height, limit)), error);
    return scene->canvas != NULL;
}

static bool draw_whole_chart(Scene *scene, PictureOptions options, GError **error)
{
    if (!open_canvas(scene, chart_sheet.width, chart_sheet.height, options, error))
        return false;
    draw_chart_sheet(scene, box_inset(chart_sheet, 4, 4));
    return true;
}

/* Whether a row or column that is not hidden was left out. */
static bool is_cut_short(Sheet *sheet, const VisibleLines *lines, int last)
{
    for (int number = lines->numbers[lines->count - 1] + 1; number <= last; number++)
        if (lines->size_of(sheet, number) > 0)
            return true;
    return false;
}

static bool frame(Scene *scene, Range asked, GError **error)
{
    Sheet *sheet = scene->sheet;
    bool chosen = !range_is_empty(asked);
    Range extent = visible_extent(sheet), range = chosen ? asked : extent;
    if (range.bottom == MAX_ROWS && range.top == 1)
        range.bottom = extent.bottom;
    if (range.right == MAX_COLUMNS && range.left == 1)
        range.right = extent.right;
    scene->rows = lines_new(sheet, measure_row_pixels, range.top, range.bottom, MOST_ROWS,
                            chosen ? MAX_PICTURE_SIDE : GLANCE_HEIGHT);
    scene->columns = lines_new(sheet, measure_column_pixels, range.left, range.right, MOST_COLUMNS,
                               chosen ? MAX_PICTURE_SIDE : GLANCE_WIDTH);
    if (!scene->rows.count || !scene->columns.count)
        return fail(error, FAIL_USAGE, "all of %s is hidden; choose another range",
                    range_name(range).text);
    if (is_cut_short(sheet, &scene->rows, range.bottom) ||
        is_cut_short(sheet, &scene->columns, range.right))
        scene_note(scene,
                   "%s is too large for one picture, which shows %s; give a range to see the rest",
                   range_name(range).text, range_name(scene_range(scene)).text);
    return true;
}

static bool draw_worksheet(Scene *scene, PictureOptions options, GError **error)
{
    if (!frame(scene, options.range, error))
        return false;

    double digits = fmax(floor(log10(scene_range(scene).bottom)) + 1, 2);
    double margin = options.no_headings ? 0 : 12 + 7 * digits;
    scene->area =
        (Box){scene->right_to_left ? 0 : margin, options.no_headings ? 0 : HEADING_HEIGHT,
              scene->columns.edges[scene->columns.count], scene->rows.edges[scene->rows.count]};
    if (!open_canvas(scene, margin + scene->area.width, scene->area.y + scene->area.height, options,
                     error))
        return false;
    if (!draw_scene(scene, error))
        return false;
    if (!options.no_headings) {
        draw_column_headings(scene, HEADING_HEIGHT);
        draw_row_headings(scene, margin);
    }
    return true;
}

bool picture_draw(Sheet *sheet, PictureOptions options, Picture *picture, GError **error)
{
    *picture = (Picture){.notes = g_ptr_array_new_with_free_func(g_free)};
    if (options.scale != 0 && !(options.scale >= 0.25 && options.scale <= 4))
        return fail(error, FAIL_USAGE, "the zoom must be from 25 to 400 percent");
    g_auto(SheetLayers) layers = {0};
    if (!sheet_load(sheet, error) || !calc_update(sheet->book, error) ||
        !sheet_layers_read(sheet, false, &layers, error))
        return false;
    Scene scene = scene_new(sheet, &layers, picture->notes);
    if (!separators_choose(sheet->book, options.locale, &scene.separators, error))
        return false;
    bool drawn = sheet->is_worksheet ? draw_worksheet(&scene, options, error)
                                     : draw_whole_chart(&scene, options, error);
    if (drawn) {
        canvas_note_missing_characters(scene.canvas, picture->notes);
        picture->png = canvas_png(scene.canvas, &picture->width, &picture->height);
        picture->range = sheet->is_worksheet ? scene_range(&scene) : (Range){0};
    }
    canvas_free(scene.canvas);
    lines_clear(&scene.rows);
    lines_clear(&scene.columns);
    return drawn;
}

static double read_png_side(const uint8_t *at)
{
    uint32_t side;
    memcpy(&side, at, sizeof side);
    return GUINT32_FROM_BE(side);
}

GBytes *picture_shrink(GBytes *png, int longest_side)
{
    enum { WIDTH_AT = 16, HEIGHT_AT = 20, HEADER_BYTES = 24 };
    if (g_bytes_get_size(png) < HEADER_BYTES)
        return NULL;
    const uint8_t *header = g_bytes_get_data(png, NULL);
    double width = read_png_side(header + WIDTH_AT), height = read_png_side(header + HEIGHT_AT);
    if (fmax(width, height) <= longest_side)
        return g_bytes_ref(png);
    g_autoptr(Canvas) canvas =
        canvas_new(width, height, scale_to_fit(width, height, longest_side), NULL);
    if (!canvas || !canvas_image(canvas, png, (Box){0, 0, width, height}, (Box){0, 0, 1, 1}))
        return NULL;
    int columns, rows;
    return canvas_png(canvas, &columns, &rows);
}
