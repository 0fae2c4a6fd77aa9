/* Column widths, in pixels: first what the text needs, then what the page's other blocks do. */
#include "spec/statement.h"

#include "book/layout.h"
#include "edit/cells/cells.h"
#include "render/measure/measure.h"
#include "spec/pivots.h"

#include <math.h>

#define NARROWEST 64
#define WIDEST_TEXT 380
#define BREATH 14 /* Fonts differ a little from machine to machine, and values grow. */
#define FILTER_BUTTON 16
#define BUTTON_CHARACTERS 3
#define ROOMY_CHARACTERS 10 /* From this width, a header that wraps stays clear of the button. */
#define SPARKLINE_WIDTH 120
#define NARROWEST_TILE 140
#define NOTE_WIDTH 230
#define PAGE_WITH_CHART 640
#define PAGE_WITH_TWO_CHARTS 940
#define NARROWEST_PAGE 360

static double cell_width(Sheet *sheet, int row, int column)
{
    const Cell *cell = sheet_cell(sheet, (Address){row, column});
    return cell ? measure_cell_width(sheet, cell) : 0;
}

static double sum_of(const double *widths, int first, int last)
{
    double sum = 0;
    for (int column = first; column <= last; column++)
        sum += widths[column];
    return sum;
}

static void widen(double *widths, int first, int last, double wanted)
{
    double factor = fmax(wanted / sum_of(widths, first, last), 1);
    for (int column = first; column <= last; column++)
        widths[column] *= factor;
}

static bool is_centred(const SpecColumn *column)
{
    return g_str_equal(json_get_text(column->field.spec, "align", ""), "center");
}

bool column_is_narrow(const SpecColumn *column)
{
    double width = json_get_number(column->field.spec, "width", ROOMY_CHARACTERS);
    long needed =
        g_utf8_strlen(column->field.name, -1) + (is_centred(column) ? 2 : 1) * BUTTON_CHARACTERS;
    return width < ROOMY_CHARACTERS && width < (double)needed;
}

/* Long text wraps in a column of a readable width. */
static bool fit_column(SpecTable *table, SpecColumn *column, double *width, bool *wraps,
                       GError **error)
{
    Sheet *sheet = table->page->sheet;
    Range cells = column_cells(table, column);
    double data =
        measure_width_to_pixels(sheet->book, measure_fit_column(sheet, column->index, cells.top,
                                                                cells.bottom + table->has_totals));
    bool has_room = sheet_style_at(sheet, (Address){table->header_row, column->index})->indent > 1;
    int button = !table->is_filtered || has_room ? 0
                 : is_centred(column)            ? 2 * FILTER_BUTTON
                                                 : FILTER_BUTTON;
    double header = cell_width(sheet, table->header_row, column->index) + button;
    double characters = table->is_filtered && column_is_narrow(column)
                            ? ROOMY_CHARACTERS
                            : json_get_number(column->field.spec, "width", 0);
    double given = measure_width_to_pixels(sheet->book, CLAMP(characters, 0, 255));
    double widest = given > 0 ? given : WIDEST_TEXT;
    if (header > widest || (column->field.type == TYPE_TEXT && data > widest)) {
        cells.top = table->header_row;
        cells.bottom = column->field.type == TYPE_TEXT ? cells.bottom : cells.top;
        if (!cells_restyle(sheet, cells, &(StyleChange){STYLE_WRAP, {.wrap = true}}, error))
            return false;
        *wraps = true;
    }
    double needed = column->field.type == TYPE_TEXT
                        ? fmin(fmax(data, header) + BREATH, widest)
                        : fmax(data + BREATH, fmin(header + BREATH / 2.0, widest));
    *width = fmax(*width, json_object_get(column->field.spec, "sparkline") ? SPARKLINE_WIDTH
                                                                           : fmax(needed, given));
    return true;
}

/* Neighbours of one type look tidier at one width, unless that wastes much room. */
static void even_out(const SpecTable *table, double *widths)
{
    for (int first = 1, last; first <= table_width(table); first = last + 1) {
        ValueType type = table_column(table, first - 1)->field.type;
        double widest = widths[first];
        for (last = first;
             last < table_width(table) && table_column(table, last)->field.type == type; last++)
            widest = fmax(widest, widths[last + 1]);
        for (int column = first; type != TYPE_TEXT && column <= last; column++)
            widths[column] = widest < 1.4 * widths[column] ? widest : widths[column];
    }
}

static void fit_groups(const SpecTable *table, double *widths)
{
    Sheet *sheet = table->page->sheet;
    for (int column = 1; table->group_row && column <= table_width(table); column++) {
        Range group = sheet_merge_at(sheet, (Address){table->group_row, column});
        widen(widths, group.left, group.right,
              cell_width(sheet, table->group_row, column) + BREATH);
    }
}

/* Widens for a figure's label and value; for a tile, returns what it needs instead. -1 on failure.
 */
static double fit_figure(Blueprint *blueprint, Figure *figure, double *widths, GError **error)
{
    Sheet *sheet = figure->page->sheet;
    int style = paint_figure_style(blueprint, figure, error);
    if (style < 0)
        return -1;
    sheet_set_style(sheet, figure_cell(figure), style);
    double value = cell_width(sheet, figure->cells.top, figure->cells.left) + BREATH;
    double label = measure_text_width(blueprint->book, 0, figure->field.name) *
                       blueprint->look.size / book_default_font(blueprint->book)->size +
                   BREATH;
    if (figure->kind == FIGURE_KPI)
        return fmax(fmax(value + BREATH, label), NARROWEST_TILE);
    Range name = figure_label_cells(figure);
    widen(widths, name.left, name.right,
          label * 1.08 + BREATH); /* It is indented, and may be bold. */
    widen(widths, figure->cells.left, figure->cells.right,
          figure->kind == FIGURE_DETAIL ? fmin(value, WIDEST_TEXT) : value);
    if (figure->kind == FIGURE_ASSUMPTION && json_object_get(figure->field.spec, "note"))
        widen(widths, 3 + figure->page->case_count, figure->page->column_count, NOTE_WIDTH);
    return 0;
}

static double page_width(const SpecSheet *page, double tile)
{
    double width =
        page->chart_columns == 2 ? PAGE_WITH_TWO_CHARTS
        : page->chart_columns || page_statement(page) || (page->notes->len && !page->charts->len)
            ? PAGE_WITH_CHART
            : NARROWEST_PAGE;
    return fmax(fmax(width, tile * page->tiles_across), cell_width(page->sheet, 1, 1) + 2 * BREATH);
}

/* Splits the columns among the tiles of one row, as evenly as their edges allow. */
static void share_columns(const double *widths, int columns, Figure **tiles, int count)
{
    double share = sum_of(widths, 1, columns) / count;
    for (int i = 0, first = 1; i < count; i++) {
        int last = first;
        while (
            last < columns - (count - 1 - i) &&
            (i == count - 1 || sum_of(widths, 1, last) + widths[last + 1] / 2 <= share * (i + 1)))
            last++;
        tiles[i]->cells.left = first;
        tiles[i]->cells.right = last;
        first = last + 1;
    }
}

static bool place_tiles(Blueprint *blueprint, SpecSheet *page, double *widths, double needed,
                        GError **error)
{
    g_autoptr(GPtrArray) tiles = g_ptr_array_new();
    EACH (Figure, figure, page->figures)
        if (figure->kind == FIGURE_KPI) {
            g_ptr_array_add(tiles, figure);
            sheet_erase(page->sheet, figure->cells);
        }
    int across = page->tiles_across;
    for (int first = 0; first < (int)tiles->len; first += across)
        share_columns(widths, page->column_count, (Figure **)tiles->pdata + first,
                      MIN(across, (int)tiles->len - first));

    /* Equal tiles are worth some stretching, but not any. */
    double widest = 0,
           total = fmax(sum_of(widths, 1, page->column_count), page_width(page, needed));
    for (int i = 0; i < across; i++)
        widest = fmax(widest, sum_of(widths, ((Figure *)tiles->pdata[i])->cells.left,
                                     ((Figure *)tiles->pdata[i])->cells.right));
    /* Stretching one of a statement's periods would stretch them all. */
    bool may_stretch = !page_statement(page) || page->column_count == across;
    needed = fmax(needed, may_stretch && widest * across <= 1.3 * total ? widest : 0);
    EACH (Figure, tile, tiles) {
        widen(widths, tile->cells.left, tile->cells.right, needed);
        if (!write_figure(blueprint, tile, error))
            return false;
    }
    return true;
}

static void fit_wrapped_rows(const SpecTable *table)
{
    Sheet *sheet = table->page->sheet;
    for (int row = table->header_row; row <= table->header_row + table->count; row++)
        row_set_height(sheet, row,
                       fmax(sheet_row_format(sheet, row).height, measure_fit_row(sheet, row) + 3));
}

bool widths_fit(Blueprint *blueprint, SpecSheet *page, GError **error)
{
    g_autofree double *widths = g_new(double, page->last_column + 1);
    for (int column = 0; column <= page->last_column; column++)
        widths[column] = page->tables->len ? NARROWEST : NARROWEST_TILE;
    bool wraps = false;
    EACH (SpecTable, table, page->tables) {
        if (table->timeline) {
            statement_fit(table, widths);
            continue;
        }
        EACH (SpecColumn, column, table->columns)
            if (!fit_column(table, column, &widths[column->index], &wraps, error))
                return false;
        even_out(table, widths);
        fit_groups(table, widths);
        if (table->gantt)
            gantt_fit(table, widths);
    }
    pivots_fit(page, widths);
    double tile = 0;
    EACH (Figure, figure, page->figures) {
        double needed = fit_figure(blueprint, figure, widths, error);
        if (needed < 0)
            return fail_at(error, "'%s'", figure->field.name);
        tile = fmax(tile, needed);
    }
    scenarios_fit(blueprint, page, widths);
    sensitivities_fit(page, widths);
    if (page->tiles_across && !place_tiles(blueprint, page, widths, tile, error))
        return false;
    widen(widths, 1, page->column_count, page_width(page, tile));
    EACH (SpecTable, table, page->tables)
        if (table->timeline)
            statement_even_out(table, widths);
        else if (table->gantt)
            gantt_fit(table, widths);
    for (int column = 1; column <= page->last_column; column++)
        column_set_width(page->sheet, column,
                         measure_pixels_to_width(blueprint->book, ceil(widths[column])));
    EACH (SpecTable, table, page->tables)
        if (wraps && !table->timeline)
            fit_wrapped_rows(table);
    return true;
}
