/* The grid: lines, fills, data bars, borders, icons and filter buttons. */
#include "render/scene.h"

#include "base/cancel.h"
#include "book/filter.h"
#include "book/layout.h"
#include "book/table.h"

#define GRID_COLOR 0xE0E0E0
#define PRINTED_GRID_COLOR 0x999999
#define ICON_SIZE 14
#define BUTTON_SIZE 16

static CellLook cell_look(Sheet *sheet, Conditions *conditions, Address at)
{
    CellLook look = {*sheet_style_at(sheet, at), conditions_at(conditions, at)};
    table_style_apply(sheet, at, &look.style);
    for (int i = look.conditional.fired_count - 1; i >= 0; i--) {
        StyleChange change =
            differential_style_from_xml(sheet->book, look.conditional.fired[i]->format);
        change.properties &= ~(unsigned)(STYLE_FONT_NAME | STYLE_FONT_SIZE | STYLE_ALIGNMENT);
        style_apply(&look.style, &change);
    }
    if (look.conditional.has_scale)
        look.style.fill = (Color)look.conditional.scale_color;
    return look;
}

/* A cell that shows. */
typedef struct {
    Address at;
    Range merge;
    bool leads; /* It is the first of its merge to show, and draws for all of it. */
    CellLook look;
} Tile;

static void draw_grid(Scene *scene)
{
    if (!scene->gridlines)
        return;
    Paint paint = scene->on_paper ? paint_line(PRINTED_GRID_COLOR, 0.5) : paint_line(GRID_COLOR, 1);
    for (int i = 0; i <= scene->rows.count; i++) {
        Box line = scene_place(scene, (Box){0, scene->rows.edges[i], scene->area.width, 0});
        canvas_line(scene->canvas, box_point(line, 0, 0), box_point(line, 1, 0), paint);
    }
    for (int i = 0; i <= scene->columns.count; i++) {
        Box line = scene_place(scene, (Box){scene->columns.edges[i], 0, 0, scene->area.height});
        canvas_line(scene->canvas, box_point(line, 0, 0), box_point(line, 0, 1), paint);
    }
}

static void draw_fill(Scene *scene, const Tile *tile)
{
    Color fill = tile->look.style.fill;
    bool hides_grid = scene->gridlines && !range_is_cell(tile->merge);
    if (!tile->leads || (fill == COLOR_NONE && !hides_grid))
        return;
    Box box = scene_box(scene, tile->merge);
    /* A fill hides the grid lines around it; a merge only those inside it. */
    if (fill == COLOR_NONE)
        canvas_box(scene->canvas,
                   scene->on_paper ? box_inset(box, 0.5, 0.5)
                                   : (Box){box.x, box.y, box.width - 1.5, box.height - 1.5},
                   paint_fill(COLOR_WHITE));
    else
        canvas_box(scene->canvas, box, (Paint){fill, fill, 1});
}

static void draw_bar(Scene *scene, const Tile *tile)
{
    const ConditionalLook *look = &tile->look.conditional;
    Box box = box_inset(scene_box(scene, tile->merge), 2, 2);
    double start = scene->right_to_left ? 1 - look->bar_start : look->bar_start;
    double end = scene->right_to_left ? 1 - look->bar_end : look->bar_end;
    Point from = box_point(box, start, 0), to = box_point(box, end, 1);
    Color color = (Color)look->bar_color;
    if (look->bar_gradient)
        canvas_fading_box(scene->canvas, box_between(from, to), color, from.x, to.x);
    else
        canvas_box(scene->canvas, box_between(from, to), paint_fill(color));
    if (look->bar_start > 0)
        canvas_line(scene->canvas, from, box_point(box, start, 1),
                    (Paint){COLOR_NONE, COLOR_BLACK, 1, DASH_DOTS});
}

static void draw_border(Canvas *canvas, Box box, Side side, Border border)
{
    static const struct {
        double width;
        Dash dash;
    } lines[] = {
        [LINE_THIN] = {1},
        [LINE_MEDIUM] = {2},
        [LINE_DASHED] = {1, DASH_DASHES},
        [LINE_DOTTED] = {1, DASH_DOTS},
        [LINE_THICK] = {3},
        [LINE_DOUBLE] = {1},
        [LINE_HAIR] = {0.5, DASH_DOTS},
        [LINE_MEDIUM_DASHED] = {2, DASH_DASHES},
        [LINE_DASH_DOT] = {1, DASH_MIXED},
        [LINE_MEDIUM_DASH_DOT] = {2, DASH_MIXED},
        [LINE_DASH_DOT_DOT] = {1, DASH_MIXED},
        [LINE_MEDIUM_DASH_DOT_DOT] = {2, DASH_MIXED},
        [LINE_SLANT_DASH_DOT] = {2, DASH_MIXED},
    };
    Point from = box_point(box, side == SIDE_RIGHT, side == SIDE_BOTTOM);
    Point to = box_point(box, side != SIDE_LEFT, side != SIDE_TOP);
    Paint paint = {COLOR_NONE, border.color == COLOR_NONE ? COLOR_BLACK : border.color,
                   lines[border.line].width, lines[border.line].dash};
    if (border.line != LINE_DOUBLE) {
        canvas_line(canvas, from, to, paint);
        return;
    }
    canvas_line(canvas, from, to, paint_line(COLOR_WHITE, 1));
    for (int offset = -1; offset <= 1; offset += 2) {
        double x = from.x == to.x ? offset : 0, y = offset - x;
        canvas_line(canvas, (Point){from.x + x, from.y + y}, (Point){to.x + x, to.y + y}, paint);
    }
}

static void draw_borders(Scene *scene, const Tile *tile)
{
    Address at = tile->at;
    bool is_outer[SIDE_COUNT] = {at.column == tile->merge.left, at.column == tile->merge.right,
                                 at.row == tile->merge.top, at.row == tile->merge.bottom};
    const Style *style = range_contains(range_of(at), range_corner(tile->merge))
                             ? &tile->look.style
                             : sheet_style_at(scene->sheet, at);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        bool mirrored = scene->right_to_left && side <= SIDE_RIGHT;
        if (is_outer[side] && style->borders[side].line != LINE_NONE)
            draw_border(scene->canvas, scene_box(scene, range_of(at)),
                        mirrored ? SIDE_RIGHT - side : side, style->borders[side]);
    }
}

static void draw_content(Scene *scene, Typeset *set, const Tile *tile)
{
    const ConditionalLook *conditional = &tile->look.conditional;
    if (conditional->has_bar)
        draw_bar(scene, tile);
    if (conditional->icon_set) {
        Box box = scene_box(scene, tile->merge);
        double size = fmin(ICON_SIZE, box.height - 2);
        double down = tile->look.style.valign == VALIGN_BOTTOM ? 1
                      : tile->look.style.valign == VALIGN_TOP  ? 0
                                                               : 0.5;
        Box room = {box.x + 3, box.y + 2, box.width - 6 - size, box.height - 5 - size};
        Point corner = box_point(room, scene->right_to_left, down);
        draw_icon(scene->canvas, (Box){corner.x, corner.y, size, size}, conditional->icon_set,
                  conditional->icon);
    }
    if (!conditional->hides_value)
        draw_cell_text(scene, set, &tile->look, tile->merge);
}

/* Text from a cell beside the picture may run into it. */
static void draw_overflow_from_outside(Scene *scene, Typeset *set, Conditions *conditions,
                                       int number)
{
    const Row *row = sheet_row(scene->sheet, number);
    int index = row_seek(row, scene->columns.numbers[0]) - 1;
    while (index >= 0 && row->cells[index].kind == VALUE_EMPTY)
        index--;
    if (index < 0 || row->cells[index].kind != VALUE_TEXT)
        return;
    Address at = {number, cell_column(&row->cells[index])};
    CellLook look = cell_look(scene->sheet, conditions, at);
    if (range_equal(sheet_merge_at(scene->sheet, at), range_of(at)))
        draw_cell_text(scene, set, &look, range_of(at));
}

static void draw_filter_buttons(Scene *scene, const XmlNode *owner)
{
    int header = filter_range(owner).top;
    for (int i = 0; i < scene->columns.count; i++) {
        Address at = {header, scene->columns.numbers[i]};
        bool shown = range_contains(scene_range(scene), at) && filter_has_button(owner, at);
        Box cell = shown ? scene_box(scene, range_of(at)) : (Box){0};
        if (cell.height < BUTTON_SIZE || cell.width < BUTTON_SIZE)
            continue;
        Box button = {scene->right_to_left ? cell.x + 2 : cell.x + cell.width - BUTTON_SIZE - 1,
                      cell.y + cell.height - BUTTON_SIZE - 1, BUTTON_SIZE - 1, BUTTON_SIZE - 1};
        Point arrow[] = {box_point(button, 0.25, 0.38), box_point(button, 0.72, 0.38),
                         box_point(button, 0.48, 0.65)};
        canvas_box(scene->canvas, button, (Paint){0xF7F7F7, 0xB4B4B4, 1});
        canvas_polygon(scene->canvas, arrow, G_N_ELEMENTS(arrow), paint_fill(0x595959));
    }
}

static void draw_filters(Scene *scene)
{
    draw_filter_buttons(scene, sheet_xml(scene->sheet));
    EACH_TABLE (table, scene->sheet)
        if (table->has_header)
            draw_filter_buttons(scene, table->xml);
}

static Tile tile_at(Scene *scene, Conditions *conditions, int row, int column)
{
    const int *rows = scene->rows.numbers, *columns = scene->columns.numbers;
    Tile tile = {{rows[row], columns[column]}};
    tile.merge = sheet_merge_at(scene->sheet, tile.at);
    tile.leads = (row == 0 || rows[row - 1] < tile.merge.top) &&
                 (column == 0 || columns[column - 1] < tile.merge.left);
    if (tile.leads)
        tile.look = cell_look(scene->sheet, conditions, range_corner(tile.merge));
    return tile;
}

bool draw_cells(Scene *scene, GError **error)
{
    Conditions *conditions = scene->layers->conditions;
    int width = scene->columns.count, count = scene->rows.count * width;
    g_autofree Tile *tiles = g_new(Tile, count);
    g_auto(Typeset) set = {0};
    draw_grid(scene);
    for (int i = 0; i < count; i++) {
        if (!keep_going(error))
            return false;
        tiles[i] = tile_at(scene, conditions, i / width, i % width);
        draw_fill(scene, &tiles[i]);
    }
    for (int i = 0; i < count; i++) {
        if (i % width == 0)
            draw_overflow_from_outside(scene, &set, conditions, tiles[i].at.row);
        if (tiles[i].leads)
            draw_content(scene, &set, &tiles[i]);
    }
    for (int i = 0; i < count; i++)
        draw_borders(scene, &tiles[i]);
    if (!scene->on_paper)
        draw_filters(scene);
    return true;
}
