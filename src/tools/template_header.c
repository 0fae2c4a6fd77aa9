#include "tools/template_header.h"

#include "render/measure/measure.h"
#include "render/picture.h"

enum {
    ROWS_BELOW = 4,       /* Enough to show the examples, and to move the start past them. */
    WIDEST_PIXELS = 1500, /* The first columns tell the rows apart as well as all would. */
    TALLEST_PIXELS = 1500,
};

typedef struct {
    Range cells;
    double width;
} HeaderFrame;

static HeaderFrame frame_header(const Survey *survey)
{
    Sheet *sheet = survey->sheet;
    int bottom = MIN(survey->data_start_row + ROWS_BELOW, MAX_ROWS);
    HeaderFrame frame = {.cells = {.top = bottom, .left = 1, .bottom = bottom}};
    double height = measure_row_pixels(sheet, bottom);
    while (frame.cells.top > 1 && height < TALLEST_PIXELS)
        height += measure_row_pixels(sheet, --frame.cells.top);
    while (frame.cells.right < MAX(survey->column_count, 1) && frame.width < WIDEST_PIXELS)
        frame.width += measure_column_pixels(sheet, ++frame.cells.right);
    return frame;
}

json_t *template_header_to_json(const Survey *survey)
{
    json_t *sheets = json_array(), *rows = json_array();
    EACH_SHEET (sheet, survey->sheet->book)
        if (sheet == survey->sheet ||
            (sheet->is_worksheet && sheet_visibility(sheet) == SHEET_VISIBLE))
            json_array_append_new(sheets, json_text(sheet->name));
    HeaderFrame frame = frame_header(survey);
    for (int row = frame.cells.top; row <= frame.cells.bottom; row++)
        json_array_append_new(rows, json_pack("{si sf}", "row", row, "height",
                                              measure_row_pixels(survey->sheet, row)));
    return json_pack("{so so si si si si so sf so}", "sheets", sheets, "sheet",
                     json_text(survey->sheet->name), "header_row", survey->header_row,
                     "data_start_row", survey->data_start_row, "columns", survey->column_count,
                     "occupied", (int)survey->occupied->len, "evidence",
                     json_texts(survey->evidence), "width", frame.width, "rows", rows);
}

GBytes *template_header_picture(const Survey *survey, GError **error)
{
    /* Twice the size stays sharp on a dense screen. */
    PictureOptions options = {.range = frame_header(survey).cells, .scale = 2, .no_headings = true};
    g_auto(Picture) picture = {0};
    return picture_draw(survey->sheet, options, &picture, error) ? g_steal_pointer(&picture.png)
                                                                 : NULL;
}
