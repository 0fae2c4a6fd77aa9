#include "render/picture.h"

#include "book/layout.h"
#include "book/sparkline.h"
#include "book/view.h"
#include "calc/calc.h"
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

static bool shows_something(const Style *style)
{
    bool bordered = false;
    for (Side side = 0; side < SIDE_COUNT; side++)
        bordered |= style->borders[side].line != LINE_NONE;
    return bordered || (style->fill != COLOR_NONE && style->fill != COLOR_WHITE);
}

/* The cells of a row that show, with their merges and the text that runs on from the last. */
static Range row_extent(Sheet *sheet, int number, Range values)
{
    enum { NEAR_VALUES = 12 };
    const Row *row = sheet_row(sheet, number);
    Range extent = {0};
    for (int i = row_seek(row, values.right + NEAR_VALUES) - 1; i >= 0; i--) {
        const Cell *cell = &row->cells[i];
        const TextStyle *style = text_style_at(sheet->book, (int)cell->style);
        Address at = {number, cell_column(cell)};
        if (cell->kind == VALUE_EMPTY &&
            (number > values.bottom + NEAR_VALUES || !shows_something(style->style)))
            continue;
        Range merge = sheet_merge_at(sheet, at);
        if (cell->kind == VALUE_TEXT && !style->wraps && range_width(merge) == 1 &&
            style->style->align <= ALIGN_LEFT) {
            double excess =
                measure_cell_width(sheet, cell) - measure_column_pixels(sheet, at.column);
            merge.right = measure_overflow(sheet, at, 1, fmin(excess, GLANCE_WIDTH / 2.0));
        }
        extent = range_union(extent, merge);
        if (cell->kind != VALUE_EMPTY)
            break;
    }
    return extent;
}

static Range visible_extent(Sheet *sheet, const GArray *drawings)
{
    Range values = sheet_extent(sheet), extent = values;
    for (int row = 1; row <= MIN(sheet->row_count, MOST_ROWS); row++)
        extent = range_union(extent, row_extent(sheet, row, values));
    g_autoptr(GArray) sparklines = sheet_sparklines(sheet);
    EACH_ITEM (const Sparkline, line, sparklines)
        extent = range_union(extent, range_of(line->at));
    EACH_ITEM (const Drawing, drawing, drawings)
        if (!drawing->hidden)
            extent = range_union(extent, measure_anchor_cells(sheet, &drawing->anchor));
    if (range_is_empty(extent))
        return (Range){1, 1, 10, 5};
    /* A margin before the first cell is part of the design; a long way there is not. */
    return (Range){extent.top <= 30 ? 1 : extent.top, extent.left <= 10 ? 1 : extent.left,
                   extent.bottom, extent.right};
}

static void draw_heading(Scene *scene, const Font *font, Box box, const char *text)
{
    canvas_box(scene->canvas, box, (Paint){0xF3F3F3, 0xC8C8C8, 1});
    if (box.height >= 11 && box.width >= 11)
        canvas_label(scene->canvas, font, text, (Placement){box_point(box, 0.5, 0.5), 0.5, 0.5});
}

static void draw_headings(Scene *scene, double margin)
{
    Font font = {book_default_font(scene->sheet->book)->name, 9, 0x555555};
    Range all = scene_range(scene);
    for (int i = 0; i < scene->columns.count; i++) {
        int column = scene->columns.numbers[i];
        Box box = scene_box(scene, (Range){all.top, column, all.top, column});
        draw_heading(scene, &font, (Box){box.x, 0, box.width, HEADING_HEIGHT},
                     column_name(column).text);
    }
    double x = scene->right_to_left ? scene->area.width : 0;
    for (int i = 0; i < scene->rows.count; i++) {
        int row = scene->rows.numbers[i];
        g_autofree char *number = g_strdup_printf("%d", row);
        Box box = scene_box(scene, (Range){row, all.left, row, all.left});
        draw_heading(scene, &font, (Box){x, box.y, margin, box.height}, number);
    }
    draw_heading(scene, &font, (Box){x, 0, margin, HEADING_HEIGHT}, "");
}

static void draw_objects(Scene *scene, const GArray *drawings)
{
    Range shown = scene_range(scene);
    Box corner =
        measure_range_box(scene->sheet, (Range){shown.top, shown.left, shown.top, shown.left});
    EACH_ITEM (const Drawing, drawing, drawings) {
        if (drawing->hidden ||
            !range_overlaps(shown, measure_anchor_cells(scene->sheet, &drawing->anchor)))
            continue;
        Box anchor = measure_anchor_box(scene->sheet, &drawing->anchor);
        anchor.x -= corner.x;
        anchor.y -= corner.y;
        Box box = box_between(box_point(anchor, drawing->left, drawing->top),
                              box_point(anchor, drawing->right, drawing->bottom));
        draw_object(scene, drawing, scene_place(scene, box));
    }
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

static bool draw_chart_sheet(Scene *scene, const GArray *drawings, PictureOptions options,
                             GError **error)
{
    if (!open_canvas(scene, chart_sheet.width, chart_sheet.height, options, error))
        return false;
    EACH_ITEM (Drawing, drawing, drawings)
        if (drawing->kind == DRAWING_CHART)
            draw_object(scene, drawing, box_inset(chart_sheet, 4, 4));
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

static bool frame(Scene *scene, Range asked, const GArray *drawings, GError **error)
{
    Sheet *sheet = scene->sheet;
    bool chosen = !range_is_empty(asked);
    Range extent = visible_extent(sheet, drawings), range = chosen ? asked : extent;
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

static bool draw_worksheet(Scene *scene, const GArray *drawings, PictureOptions options,
                           GError **error)
{
    if (!frame(scene, options.range, drawings, error))
        return false;

    double digits = fmax(floor(log10(scene_range(scene).bottom)) + 1, 2);
    double margin = options.no_headings ? 0 : 12 + 7 * digits;
    scene->right_to_left = xml_get_flag(sheet_view(scene->sheet), "rightToLeft", false);
    scene->area =
        (Box){scene->right_to_left ? 0 : margin, options.no_headings ? 0 : HEADING_HEIGHT,
              scene->columns.edges[scene->columns.count], scene->rows.edges[scene->rows.count]};
    if (!open_canvas(scene, margin + scene->area.width, scene->area.y + scene->area.height, options,
                     error))
        return false;
    canvas_clip(scene->canvas, scene->area);
    if (!draw_cells(scene, error))
        return false;
    draw_sparklines(scene);
    draw_objects(scene, drawings);
    canvas_unclip(scene->canvas);
    if (!options.no_headings)
        draw_headings(scene, margin);
    return true;
}

bool picture_draw(Sheet *sheet, PictureOptions options, Picture *picture, GError **error)
{
    *picture = (Picture){.notes = g_ptr_array_new_with_free_func(g_free)};
    if (options.scale != 0 && !(options.scale >= 0.25 && options.scale <= 4))
        return fail(error, FAIL_USAGE, "the zoom must be from 25 to 400 percent");
    if (!sheet_load(sheet, error) || !calc_update(sheet->book, error))
        return false;
    Scene scene = {sheet, .notes = picture->notes};
    g_autoptr(GArray) drawings = drawings_read(sheet);
    bool drawn = sheet->is_worksheet ? draw_worksheet(&scene, drawings, options, error)
                                     : draw_chart_sheet(&scene, drawings, options, error);
    if (drawn) {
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
