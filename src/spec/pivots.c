#include "spec/pivots.h"

#include "book/layout.h"
#include "book/pivot_layout.h"
#include "book/table.h"
#include "calc/calc.h"
#include "calc/pivot/view.h"
#include "edit/arguments.h"
#include "edit/pivot/params.h"
#include "formula/rewrite.h"
#include "render/measure/measure.h"
#include "spec/paint.h"
#include "spec/statement.h"

#include <math.h>

/* Pixels. */
#define GUTTER 12
#define BUTTON_WIDTH 96
#define SLICER_HEIGHT 74 /* With one row of buttons. */
#define BUTTON_PITCH 29
#define LABEL_COLUMN 150
#define FIGURE_COLUMN 100
#define PAGE_WITH_CHART 640
#define PAGE_WITH_TWO_CHARTS 940

#define SLICER_ROWS 2 /* One for the slicers, and a gap. */
#define MOST_BUTTON_ROWS 3
#define POINTS_PER_PIXEL 0.75

const Param PIVOT_SPEC[] = {
    {"from", PARAM_TEXT, "The table of data, if there are several"},
    {"title", PARAM_TEXT},
    PIVOT_PARAMS,
    {0},
};

static json_t *as_list_in(json_t *owner, const char *key)
{
    json_t *given = json_object_get(owner, key);
    if (json_is_object(given))
        json_object_set_new(owner, key, json_pack("[O]", given));
    return json_object_get(owner, key);
}

void pivots_mend(json_t *sheet)
{
    EACH_JSON (pivot, as_list_in(sheet, "pivots"))
        pivot_mend(pivot);
    pivot_mend_fields(sheet, "slicers");
}

static const json_t *pivots_of(const SpecSheet *page)
{
    return json_object_get(page->spec, "pivots");
}

static int count_charts(const SpecSheet *page)
{
    int count = 0;
    EACH_JSON (pivot, pivots_of(page))
        if (json_object_get(pivot, "chart"))
            count++;
    return count;
}

static int slicer_rows(const SpecSheet *page)
{
    return json_array_size(json_object_get(page->spec, "slicers")) ? SLICER_ROWS : 0;
}

/* The tables */

static SpecTable *source_of(Blueprint *blueprint, const json_t *pivot, GError **error)
{
    const char *name = json_get_text(pivot, "from", NULL);
    const json_t *first = json_array_get(json_object_get(pivot, "values"), 0);
    if (json_object_get(first, "formula"))
        first = json_array_get(json_object_get(pivot, "rows"), 0);
    SpecTable *table = name ? blueprint_find_table(blueprint, name, error)
                            : blueprint_table_with(blueprint, NULL,
                                                   json_get_text(first, "field", ""), NULL, error);
    if (table && table->timeline)
        return fail_null(error, FAIL_USAGE, "'%s' is a statement; a pivot table needs records",
                         table->name);
    return table;
}

/* An Excel table by its name, so that the pivot table takes in the rows that are added. */
static char *source_text(const Blueprint *blueprint, const SpecTable *table)
{
    Area area = {.sheet = book_find_sheet(blueprint->book, table->sheet_name),
                 .range =
                     range_union(column_cells(table, table_column(table, 0)),
                                 column_cells(table, table_column(table, table_width(table) - 1)))};
    area.range.top = table->header_row;
    const Table *native = sheet_table_at(area.sheet, range_corner(area.range));
    return native ? g_strdup(native->name) : area_reference(area);
}

/* On a designed sheet, a sum is called "Revenue" and not "Sum of Revenue". */
static void name_sums(const SpecTable *table, const json_t *values)
{
    EACH_JSON (entry, values) {
        const SpecColumn *column = table_find(table, json_get_text(entry, "field", ""), NULL, NULL);
        bool is_sum =
            column && g_str_equal(json_get_text(entry, "summary",
                                                type_is_amount(column->field.type) ? "sum" : ""),
                                  "sum");
        if (is_sum && !json_object_get(entry, "name") && !json_object_get(entry, "show"))
            json_object_set_new(entry, "name", json_text(column->field.name));
    }
}

static PivotTable last_pivot(const Sheet *sheet)
{
    g_autoptr(GArray) pivots = sheet_pivots(sheet);
    return g_array_index(pivots, PivotTable, pivots->len - 1);
}

/* Returns the row below it, or 0. */
static int add_pivot(Blueprint *blueprint, SpecSheet *page, const json_t *spec, int row,
                     GError **error)
{
    const SpecTable *source = source_of(blueprint, spec, error);
    if (!source)
        return 0;
    json_t *operation = json_deep_copy(spec);
    json_object_del(operation, "from");
    json_object_del(operation, "title");
    json_object_del(operation, "chart");
    name_sums(source, json_object_get(operation, "values"));
    size_t filters = json_array_size(json_object_get(spec, "filters"));
    Address corner = {row + (filters ? (int)filters + 1 : 0), 1};
    json_object_update_new(operation, json_pack("{s:s, s:o, s:s}", "op", "pivot", "source",
                                                json_take_text(source_text(blueprint, source)),
                                                "at", address_name(corner).text));
    json_object_update_missing_new(operation,
                                   json_pack("{s:s}", "total_label", blueprint->look.locale.total));
    g_autoptr(GString) effect = g_string_new(NULL);
    if (!page_apply(blueprint, page, operation, effect, error))
        return 0;
    json_array_append_new(page->effects, json_text(effect->str));
    PivotTable pivot = last_pivot(page->sheet);
    for (int line = row; line <= pivot.range.bottom; line++)
        paint_height(blueprint, page->sheet, line, ROW_HEIGHT);
    page->column_count = MAX(page->column_count, pivot.range.right);
    page->last_column = MAX(page->last_column, page->column_count);
    return pivot.range.bottom + 1;
}

bool pivots_add(Blueprint *blueprint, SpecSheet *page, GError **error)
{
    if (!page_has_pivots(page))
        return !slicer_rows(page) ||
               fail(error, FAIL_USAGE, "slicers need \"pivots\" on their sheet");
    page->pivots_row = page->notes_row;
    int row = page->pivots_row + slicer_rows(page) + (count_charts(page) + 1) / 2 * CHART_ROWS;
    EACH_JSON_AT (i, spec, pivots_of(page)) {
        bool has_heading = json_object_get(spec, "title") != NULL;
        if (!(row = add_pivot(blueprint, page, spec, has_heading ? row + 1 : row, error)))
            return fail_at(error, "pivot %zu", i + 1);
        row++;
    }
    page->notes_row = row;
    return true;
}

void pivots_fit(const SpecSheet *page, double *widths)
{
    if (!page_has_pivots(page))
        return;
    double total = 0;
    for (int column = 1; column <= page->column_count; column++) {
        double least = column == 1 ? LABEL_COLUMN : FIGURE_COLUMN;
        widths[column] = fmax(page->tables->len ? widths[column] : 0,
                              fmax(measure_column_pixels(page->sheet, column), least));
        total += widths[column];
    }
    bool is_wide =
        count_charts(page) > 1 || json_array_size(json_object_get(page->spec, "slicers")) > 1;
    double wanted = is_wide                                   ? PAGE_WITH_TWO_CHARTS
                    : count_charts(page) || slicer_rows(page) ? PAGE_WITH_CHART
                                                              : 0;
    /* The narrow ones grow first: equal columns make equal tiles. */
    double even = wanted / page->column_count, lacking = 0;
    for (int column = 1; column <= page->column_count; column++)
        lacking += fmax(even - widths[column], 0);
    for (int column = 1; total < wanted && column <= page->column_count; column++)
        widths[column] += fmax(even - widths[column], 0) * (wanted - total) / lacking;
}

/* Slicers and charts */

static double page_pixels(const SpecSheet *page)
{
    return measure_range_box(page->sheet, row_cells(1, 1, page->column_count)).width;
}

/* Of the field, in the cache of the sheet's first pivot table; 1 for an unknown field. */
static int count_buttons(const SpecSheet *page, const json_t *slicer)
{
    Book *book = page->sheet->book;
    g_autoptr(GArray) pivots = sheet_pivots(page->sheet);
    const char *part = g_array_index(pivots, PivotTable, 0).cache_part;
    g_autoptr(PivotCache) cache = pivot_cache_read(book, part, NULL);
    int index = cache ? pivot_field_named(cache->xml, json_get_text(slicer, "field", "")) : -1;
    if (index < 0 || !cache->fields[index].values)
        return 1;
    const PivotField *field = &cache->fields[index];
    if (field->items.keys)
        return key_set_count(field->items.keys);
    g_autoptr(KeySet) values = key_set_new();
    for (int record = 0; record < cache->record_count; record++)
        key_set_add(values, field->values[record]);
    return key_set_count(values);
}

/* Side by side, each as wide as its share of the buttons. */
static bool add_slicers(Blueprint *blueprint, SpecSheet *page, GError **error)
{
    const json_t *slicers = json_object_get(page->spec, "slicers");
    size_t count = json_array_size(slicers);
    g_autofree int *buttons = g_new0(int, count + 1);
    double room = page_pixels(page) - GUTTER * ((double)count - 1), offset = 0;
    int across = MAX((int)(room / BUTTON_WIDTH), 1), total = 0;
    EACH_JSON_AT (i, slicer, slicers) {
        buttons[i] = MIN(count_buttons(page, slicer), across * MOST_BUTTON_ROWS);
        total += buttons[i];
    }
    int rows = CLAMP((total + across - 1) / across, 1, MOST_BUTTON_ROWS);
    double height = SLICER_HEIGHT + (rows - 1) * BUTTON_PITCH;
    if (count) {
        row_set_height(page->sheet, page->pivots_row, (height + 1) * POINTS_PER_PIXEL);
        row_set_height(page->sheet, page->pivots_row + 1, GUTTER * POINTS_PER_PIXEL);
    }
    EACH_JSON_AT (i, slicer, slicers) {
        double width = room * buttons[i] / total;
        int columns = CLAMP((buttons[i] + rows - 1) / rows, 1, MAX((int)(width / BUTTON_WIDTH), 1));
        json_t *operation =
            json_pack("{s:s, s:s, s:f, s:f, s:f, s:i}", "op", "slicer", "at",
                      address_name((Address){page->pivots_row, 1}).text, "offset", offset, "width",
                      fmax(width - 1, 1), "height", height, "columns", columns);
        json_object_update(operation, slicer);
        if (!page_apply(blueprint, page, operation, NULL, error))
            return fail_at(error, "slicer %zu", i + 1);
        offset += width + GUTTER;
    }
    return true;
}

static bool add_chart(Blueprint *blueprint, SpecSheet *page, const json_t *spec,
                      const PivotTable *pivot, int index, GError **error)
{
    int top = page->pivots_row + slicer_rows(page) + index / 2 * CHART_ROWS;
    Box box =
        measure_range_box(page->sheet, (Range){top, 1, top + CHART_ROWS - 2, page->column_count});
    bool is_alone = index % 2 == 0 && index == count_charts(page) - 1;
    double width = is_alone ? box.width : (box.width - GUTTER) / 2;
    json_t *colors = json_array();
    for (int i = 0; i < THEME_ACCENT_COUNT; i++)
        json_array_append_new(colors, json_string(color_name(blueprint->look.chart[i]).text));
    json_t *operation =
        json_pack("{s:s, s:s, s:s, s:f, s:f, s:f, s:o, s:O*}", "op", "pivot_chart", "pivot",
                  pivot->name, "at", address_name((Address){top, 1}).text, "width", width - 1,
                  "height", box.height - 1, "offset", index % 2 * (width + GUTTER), "colors",
                  colors, "title", json_object_get(spec, "title"));
    json_object_update(operation, json_object_get(spec, "chart"));
    g_autoptr(GString) effect = g_string_new(NULL);
    if (!page_apply(blueprint, page, operation, effect, error))
        return fail_at(error, "chart");
    json_array_append_new(page->effects, json_text(effect->str));
    return true;
}

/* Tiles */

/* Whether its grand totals are of all the records that the slicers choose. */
static bool shows_all_records(const json_t *spec)
{
    static const char *const lists[] = {"rows", "columns", "filters"};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        EACH_JSON (field, json_object_get(spec, lists[i]))
            if (json_object_get(field, "only") || json_object_get(field, "top") ||
                json_object_get(field, "bottom"))
                return false;
    return g_str_equal(json_get_text(spec, "totals", "both"), "both") &&
           !json_array_size(json_object_get(spec, "filters"));
}

/* Puts GETPIVOTDATA for each total of the data that the pivot table has too. */
static void read_from_pivot(Blueprint *blueprint, Figure *tile, const json_t *spec,
                            const PivotTable *pivot, GString *formula)
{
    static const char *const functions[][2] = {{"sum", "SUM"},         {"count", "COUNTA"},
                                               {"countNums", "COUNT"}, {"average", "AVERAGE"},
                                               {"min", "MIN"},         {"max", "MAX"}};
    const SpecTable *source = source_of(blueprint, spec, NULL);
    const XmlNode *values = xml_path(pivot->xml, "dataFields/dataField");
    EACH_JSON (entry, json_object_get(spec, "values")) {
        g_autofree char *name = xstring_decode(xml_get(values, "name", ""));
        g_autofree char *quoted = formula_quote_text(name);
        g_autofree char *call =
            g_strdup_printf("GETPIVOTDATA(%s,%s)", quoted,
                            range_name_absolute(range_of(range_corner(pivot->range))).text);
        Target target = {.table = (SpecTable *)source,
                         .column =
                             table_find(source, json_get_text(entry, "field", ""), NULL, NULL)};
        for (size_t i = 0; target.column && i < G_N_ELEMENTS(functions); i++) {
            if (json_object_get(entry, "show") ||
                !g_str_equal(xml_get(values, "subtotal", "sum"), functions[i][0]))
                continue;
            g_autoptr(GString) total = g_string_new(functions[i][1]);
            g_string_append_c(total, '(');
            reference_column(total, &(FormulaSite){.page = tile->page, .figure = tile}, target);
            g_string_append_c(total, ')');
            g_string_replace(formula, total->str, call, 0);
        }
        values = xml_next(values, "dataField");
    }
}

static bool reads_data(const char *formula)
{
    EACH_TOKEN (token, formula)
        if (token.kind == TOKEN_TABLE ||
            (token.kind == TOKEN_REFERENCE && !range_is_cell(token.reference.range)))
            return true;
    return false;
}

/* For the workbook's reader, who does not see the build's notes. */
static bool label_unfiltered(Blueprint *blueprint, const Figure *tile, GError **error)
{
    const double two_lines = 30; /* Points. */
    Sheet *sheet = tile->page->sheet;
    Range cells = row_cells(tile->cells.top - 1, tile->cells.left, tile->cells.right);
    Style style = *sheet_style_at(sheet, range_corner(cells));
    style.wrap = true;
    paint_height(blueprint, sheet, cells.top, two_lines);
    const char *label = blueprint_text(blueprint, "%s (%s)", tile->field.name,
                                       caption(blueprint, CAPTION_UNFILTERED));
    return paint(blueprint, sheet, cells, style, error) &&
           sheet_set(sheet, range_corner(cells), value_text(label), error);
}

/* Slicers filter only pivot tables, so a tile that is to agree with those reads one. */
static bool tie_tile(Blueprint *blueprint, Figure *tile, const GArray *pivots, GError **error)
{
    Sheet *sheet = tile->page->sheet;
    g_autofree char *text = sheet_formula_text(sheet, figure_cell(tile));
    if (!text || !reads_data(text))
        return true;
    g_autoptr(GString) formula = g_string_new(text);
    EACH_JSON_AT (i, spec, pivots_of(tile->page))
        if (shows_all_records(spec))
            read_from_pivot(blueprint, tile, spec, &g_array_index(pivots, PivotTable, i), formula);
    if (!reads_data(formula->str))
        return calc_set_formula(sheet, range_of(figure_cell(tile)), formula->str, error);
    blueprint_note(blueprint,
                   "'%s' is of all the data, whatever the slicers choose; to follow them, it may "
                   "use only totals that a pivot table without filters has among its values",
                   tile->field.name);
    return label_unfiltered(blueprint, tile, error);
}

bool pivots_finish(Blueprint *blueprint, SpecSheet *page, GError **error)
{
    if (!page_has_pivots(page))
        return true;
    if (!add_slicers(blueprint, page, error))
        return false;
    g_autoptr(GArray) pivots = sheet_pivots(page->sheet);
    int charts = 0;
    EACH_JSON_AT (i, spec, pivots_of(page)) {
        const PivotTable *pivot = &g_array_index(pivots, PivotTable, i);
        const char *title = json_get_text(spec, "title", NULL);
        if ((title &&
             !paint_heading(blueprint, page, pivot_whole_range(pivot).top - 1, title, error)) ||
            (json_object_get(spec, "chart") &&
             !add_chart(blueprint, page, spec, pivot, charts++, error)))
            return fail_at(error, "pivot %zu", i + 1);
    }
    EACH (Figure, figure, page->figures)
        if (slicer_rows(page) && figure->kind == FIGURE_KPI &&
            !tie_tile(blueprint, figure, pivots, error))
            return fail_at(error, "'%s'", figure->field.name);
    return true;
}
