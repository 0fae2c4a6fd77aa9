/* Charts: what they plot, and what they cover. */
#include "check/fault.h"

#include "base/text.h"
#include "book/chart_workings.h"
#include "book/layout.h"
#include "calc/series.h"
#include "render/measure/measure.h"

/* Pixels by which things may overlap before anything is hidden. */
#define GRAZE 10
#define MOST_CHARTS_COMPARED 500

typedef struct {
    char *label; /* For messages: chart "Revenue". */
    Range cells;
    Box box;
    const XmlNode *anchor_node;
} Placed;

static void placed_clear(void *placed)
{
    g_free(((Placed *)placed)->label);
}

static Range corner_of(Range cells)
{
    return range_of(range_corner(cells));
}

static bool has_number(const GArray *values)
{
    EACH_ITEM (const Value, value, values) {
        /* #N/A is how a formula leaves a point out. */
        if (value->kind == VALUE_NUMBER || (value->kind == VALUE_ERROR && value->error == ERR_NA))
            return true;
    }
    return false;
}

static void check_series(Checker *checker, Sheet *sheet, const Placed *placed,
                         const ChartSeries *series)
{
    g_auto(SeriesValues) values = series_values(sheet, &series->values, false);
    g_auto(SeriesValues) categories = series_values(sheet, &series->categories, false);
    const char *reference = series->values.reference;
    if (values.is_broken || categories.is_broken)
        fault_add(checker, CODE_CHART_SOURCE, sheet, corner_of(placed->cells),
                  "%s points at %s, which does not exist; point it at the data", placed->label,
                  values.is_broken ? reference : series->categories.reference);
    else if (!has_number(values.values) && (!reference || !strchr(reference, '(')))
        fault_add(checker, CODE_CHART_SOURCE, sheet, corner_of(placed->cells),
                  "%s plots %s, which holds no numbers; point it at the numbers", placed->label,
                  reference ? reference : "a series");
}

static void check_content(Checker *checker, Sheet *sheet, const Placed *placed, const Chart *chart)
{
    guint count = 0;
    EACH_ITEM (const ChartPlot, plot, chart->plots) {
        const GArray *series = plot->series;
        EACH_ITEM (ChartSeries, one, series)
            check_series(checker, sheet, placed, one);
        count += series->len;
    }
    Range corner = corner_of(placed->cells);
    if (chart->plots->len && !count)
        fault_add(checker, CODE_CHART_SOURCE, sheet, corner, "%s has no series; give it data",
                  placed->label);
    ChartWorkings workings = chart_workings_read(sheet->book, chart);
    if (workings_lack_points(&workings))
        fault_add(checker, CODE_CHART_SOURCE, sheet, corner,
                  "%s lacks points that were added to its cells; run change_chart with labels true",
                  placed->label);
    if (chart->title && text_is_placeholder(chart->title, strlen(chart->title)))
        fault_add(checker, CODE_PLACEHOLDER, sheet, corner,
                  "%s has a placeholder for a title; say what it shows", placed->label);
    if (checker->options.designed && chart->plots->len && !xml_path(chart->xml, "chart/title"))
        fault_add(checker, CODE_OFF_DESIGN, sheet, corner, "%s has no title; say what it shows",
                  placed->label);
}

static bool boxes_overlap(Box a, Box b)
{
    return MIN(a.x + a.width, b.x + b.width) - MAX(a.x, b.x) > GRAZE &&
           MIN(a.y + a.height, b.y + b.height) - MAX(a.y, b.y) > GRAZE;
}

/* The cells under the chart, without those at its edges that it covers by less than half. */
static Range cells_hidden(Sheet *sheet, const Placed *placed)
{
    Range cells = placed->cells;
    Box outer = measure_range_box(sheet, cells), box = placed->box;
    cells.left += 2 * (box.x - outer.x) > measure_column_pixels(sheet, cells.left);
    cells.top += 2 * (box.y - outer.y) > measure_row_pixels(sheet, cells.top);
    cells.right -= 2 * (outer.x + outer.width - box.x - box.width) >
                   measure_column_pixels(sheet, placed->cells.right);
    cells.bottom -= 2 * (outer.y + outer.height - box.y - box.height) >
                    measure_row_pixels(sheet, placed->cells.bottom);
    return cells;
}

static Range data_within(Sheet *sheet, Range range)
{
    Range data = {0};
    EACH_CELL_IN (cell, at, sheet, range)
        if (!value_is_blank(cell_value(cell)) && sheet_row_height(sheet, at.row) > 0 &&
            sheet_column_width(sheet, at.column) > 0)
            data = range_union(data, range_of(at));
    return data;
}

/* To the right of the data, and below the charts that are there. */
static Address free_place(Sheet *sheet, const GArray *charts, const Placed *moving)
{
    Address at = {2, MIN(sheet_extent(sheet).right + 2, MAX_COLUMNS)};
    EACH_ITEM (const Placed, other, charts)
        if (other != moving && other->cells.right >= at.column)
            at.row = CLAMP(other->cells.bottom + 2, at.row, MAX_ROWS);
    return at;
}

static void check_overlap(Checker *checker, Sheet *sheet, const GArray *charts, guint index)
{
    const Placed *placed = &g_array_index(charts, Placed, index);
    Label place = address_name(free_place(sheet, charts, placed));
    Range data = data_within(sheet, cells_hidden(sheet, placed));
    if (!range_is_empty(data))
        fault_add(checker, CODE_OVERLAP, sheet, corner_of(placed->cells),
                  "%s covers the data in %s; move it, for instance to %s", placed->label,
                  range_name(data).text, place.text);
    for (guint i = 0; i < index; i++) {
        const Placed *other = &g_array_index(charts, Placed, i);
        if (other->anchor_node != placed->anchor_node && boxes_overlap(placed->box, other->box))
            fault_add(checker, CODE_OVERLAP, sheet, corner_of(placed->cells),
                      "%s covers %s; move it, for instance to %s", placed->label, other->label,
                      place.text);
    }
}

static Placed place(Sheet *sheet, const Drawing *drawing, const Chart *chart)
{
    g_autofree char *name = text_shorten(chart->title ? chart->title : drawing->name, 40);
    Placed placed = {g_strdup_printf("the chart \"%s\"", g_strdelimit(name, "\n", ' ')),
                     .anchor_node = drawing->anchor_node};
    if (sheet->is_worksheet) {
        placed.cells = measure_anchor_cells(sheet, &drawing->anchor);
        placed.box = measure_anchor_box(sheet, &drawing->anchor);
    }
    return placed;
}

void check_charts(Checker *checker, Sheet *sheet)
{
    g_autoptr(GArray) drawings = drawings_read(sheet);
    g_autoptr(GArray) charts = g_array_new(false, false, sizeof(Placed));
    g_array_set_clear_func(charts, placed_clear);
    EACH_ITEM (const Drawing, drawing, drawings) {
        bool shows = drawing->kind == DRAWING_CHART && drawing->part && !drawing->hidden;
        g_autoptr(Chart) chart = shows ? chart_read(sheet->book, drawing->part, NULL) : NULL;
        if (!chart)
            continue;
        Placed placed = place(sheet, drawing, chart);
        g_array_append_val(charts, placed);
        check_content(checker, sheet, &placed, chart);
    }
    for (guint i = 0; sheet->is_worksheet && i < MIN(charts->len, MOST_CHARTS_COMPARED); i++)
        check_overlap(checker, sheet, charts, i);
}
