/* What would print badly. */
#include "check/fault.h"

#include "base/text.h"
#include "render/extent.h"
#include "render/measure/measure.h"
#include "render/pages.h"

static void check_chart_pages(Checker *checker, const Pagination *pagination, const Drawing *chart)
{
    Sheet *sheet = pagination->sheet;
    Range cells = measure_anchor_cells(sheet, &chart->anchor);
    g_autofree char *name = text_excerpt(chart->name, 40);
    int row = pagination_cut(pagination, cells, AXIS_ROWS);
    int column = pagination_cut(pagination, cells, AXIS_COLUMNS);
    Range corner = range_of(range_corner(cells));
    if (column)
        fault_add(checker, CODE_SPLIT_CHART, sheet, corner,
                  "the chart \"%s\" prints across two pages, cut before column %s; move it, or "
                  "fit the sheet to one page across (print_setup with fit_width 1)",
                  name, column_name(column).text);
    else if (row)
        fault_add(checker, CODE_SPLIT_CHART, sheet, corner,
                  "the chart \"%s\" prints across two pages, cut before row %d; move it, or "
                  "start a page at row %d (print_setup with breaks)",
                  name, row, cells.top);
}

void check_printing(Checker *checker, Sheet *sheet)
{
    g_autoptr(GArray) drawings = drawings_read(sheet);
    g_autoptr(Pagination) pagination = NULL;
    EACH_ITEM (const Drawing, drawing, drawings) {
        if (drawing->kind != DRAWING_CHART || !drawing_shows(drawing, true))
            continue;
        if (!pagination)
            pagination = pagination_new(sheet, (Range){0});
        check_chart_pages(checker, pagination, drawing);
    }
}
