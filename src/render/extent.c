#include "render/extent.h"

#include "book/layout.h"
#include "book/sparkline.h"
#include "render/measure/measure.h"
#include "render/measure/typeset.h"

#define NEAR_VALUES 12
#define FORM_ROWS 80 /* A printed form may end in a page or two of empty, ruled rows. */
#define ROWS_AT_A_GLANCE 400
#define LONGEST_OVERFLOW 1000.0 /* Pixels. */

bool cell_shows(Sheet *sheet, const Cell *cell)
{
    if (!value_is_blank(cell_value(cell)))
        return true;
    const Style *style = book_style(sheet->book, (int)cell->style);
    bool bordered = false;
    for (Side side = 0; side < SIDE_COUNT; side++)
        bordered |= style->borders[side].line != LINE_NONE;
    return bordered || (style->fill != COLOR_NONE && style->fill != COLOR_WHITE);
}

Range row_end_extent(Sheet *sheet, int number, Range bounds)
{
    const Row *row = sheet_row(sheet, number);
    Range extent = {0};
    for (int i = row_seek(row, bounds.right + 1) - 1; i >= 0; i--) {
        const Cell *cell = &row->cells[i];
        if (!cell_shows(sheet, cell))
            continue;
        const TextStyle *style = text_style_at(sheet->book, (int)cell->style);
        Address at = {number, cell_column(cell)};
        Range merge = sheet_merge_at(sheet, at);
        double room = measure_column_pixels(sheet, at.column);
        if (room == 0)
            continue;
        if (cell->kind == VALUE_TEXT && !style->wraps && range_width(merge) == 1 &&
            style->style->align <= ALIGN_LEFT) {
            double excess = measure_cell_width(sheet, cell) - room;
            merge.right = measure_overflow(sheet, at, 1, fmin(excess, LONGEST_OVERFLOW));
        }
        extent = range_union(extent, merge);
        if (cell->kind != VALUE_EMPTY)
            break;
    }
    return extent;
}

bool drawing_shows(const Drawing *drawing, bool on_paper)
{
    const XmlNode *options = xml_child(drawing->anchor_node, "clientData");
    return !drawing->hidden && (!on_paper || xml_get_flag(options, "fPrintsWithSheet", true));
}

Range shown_extent(Sheet *sheet, bool on_paper)
{
    Range extent = sheet_extent(sheet);
    int last_row =
        on_paper ? extent.bottom + FORM_ROWS : MIN(extent.bottom + NEAR_VALUES, ROWS_AT_A_GLANCE);
    Range near = {1, 1, MIN(last_row, sheet->row_count), extent.right + NEAR_VALUES - 1};
    for (int row = 1; row <= near.bottom; row = sheet_next_row(sheet, row))
        extent = range_union(extent, row_end_extent(sheet, row, near));
    g_autoptr(GArray) sparklines = sheet_sparklines(sheet);
    EACH_ITEM (const Sparkline, line, sparklines)
        extent = range_union(extent, range_of(line->at));
    g_autoptr(GArray) drawings = drawings_read(sheet);
    EACH_ITEM (const Drawing, drawing, drawings)
        if (drawing_shows(drawing, on_paper))
            extent = range_union(extent, measure_anchor_cells(sheet, &drawing->anchor));
    return extent;
}
