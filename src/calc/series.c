#include "calc/series.h"

#include "book/layout.h"
#include "book/pivot_layout.h"
#include "book/style.h"
#include "book/walk.h"
#include "calc/calc.h"
#include "formula/token.h"

static bool runs_down(Range range)
{
    return range_height(range) >= range_width(range);
}

/* Appends to `cells`, unless that is NULL, an Area for each point: its cell in every level. */
static void read_cells(SeriesValues *series, Area area, bool down, bool skip_hidden, GArray *cells)
{
    Sheet *sheet = area.sheet;
    Range range = area.range;
    int count = down ? range_height(range) : range_width(range);
    /* Whole columns end with their cells. */
    if (range_height(range) == MAX_ROWS)
        count = sheet->row_count;
    for (int i = 0; i < count; i++) {
        Address at =
            down ? (Address){range.top + i, range.right} : (Address){range.bottom, range.left + i};
        if (skip_hidden &&
            (sheet_row_height(sheet, at.row) <= 0 || sheet_column_width(sheet, at.column) <= 0))
            continue;
        Value value = sheet_value(sheet, at);
        g_array_append_val(series->values, value);
        if (!series->format && value.kind == VALUE_NUMBER)
            series->format = sheet_style_at(sheet, at)->format;
        if (!cells)
            continue;
        Address outermost = down ? (Address){at.row, range.left} : (Address){range.top, at.column};
        Area levels = {.sheet = sheet, .range = range_union(range_of(outermost), range_of(at))};
        g_array_append_val(cells, levels);
    }
}

static void read_array(SeriesValues *series, Sheet *sheet, const Outcome *outcome)
{
    for (int i = 0; i < outcome->rows * outcome->columns; i++) {
        Value value = outcome->values[i];
        if (value.kind == VALUE_TEXT)
            value.text = sheet_keep_text(sheet, value.text);
        g_array_append_val(series->values, value);
    }
}

/* (Data!B2:B3,Data!B5:B6) leaves rows out. False when a part is no range of this workbook. */
static bool read_union(SeriesValues *series, Sheet *sheet, const char *reference, bool skip_hidden,
                       GArray *cells)
{
    Address corner = {1, 1};
    g_autoptr(GArray) parts = g_array_new(false, false, sizeof(Area));
    EACH_TOKEN (token, reference) {
        if (token.kind == TOKEN_SYMBOL)
            continue;
        g_autofree char *text = g_strndup(reference + token.start, token.length);
        g_autoptr(Expression) part = token.book ? NULL : expression_new(sheet, corner, text, NULL);
        Outcome outcome;
        if (!part || !expression_evaluate(part, corner, &outcome, NULL) || !outcome.sheet)
            return false;
        g_array_append_vals(parts, &(Area){.sheet = outcome.sheet, .range = outcome.range}, 1);
    }
    /* Parts in the same columns run down, even one that is a single row of several levels. */
    bool is_stacked = cells && parts->len > 1;
    EACH_ITEM (const Area, part, parts) {
        Range first = g_array_index(parts, Area, 0).range;
        is_stacked &= part->range.left == first.left && part->range.right == first.right;
    }
    series->values = g_array_new(false, false, sizeof(Value));
    EACH_ITEM (const Area, part, parts)
        read_cells(series, *part, is_stacked || runs_down(part->range), skip_hidden, cells);
    return true;
}

static SeriesValues read_series(Sheet *sheet, const ChartData *data, bool skip_hidden,
                                GArray *cells)
{
    SeriesValues series = {0};
    const char *reference = data->reference ? data->reference : "";
    /* In a chart, [0] is this workbook. */
    if (g_str_has_prefix(reference, "[0]!"))
        reference += strlen("[0]!");
    if (*reference == '(' && read_union(&series, sheet, reference, skip_hidden, cells))
        return series;
    bool readable = *reference && *reference != '(' && !strchr(reference, '[');
    Address corner = {1, 1};
    g_autoptr(Expression) expression =
        readable ? expression_new(sheet, corner, reference, NULL) : NULL;
    Outcome outcome;
    if (expression && expression_evaluate(expression, corner, &outcome, NULL)) {
        series.is_broken = !outcome.sheet && outcome.rows * outcome.columns == 1 &&
                           outcome.values[0].kind == VALUE_ERROR;
        if (!series.is_broken) {
            series.values = g_array_new(false, false, sizeof(Value));
            if (outcome.sheet)
                read_cells(&series, (Area){.sheet = outcome.sheet, .range = outcome.range},
                           runs_down(outcome.range), skip_hidden, cells);
            else
                read_array(&series, sheet, &outcome);
            return series;
        }
    }
    series.is_broken |= (readable && !expression) || strstr(reference, "#REF!");
    series.values = chart_cached_values(data);
    const XmlNode *format = xml_child(data->cache, "formatCode");
    series.format = format ? format->text : NULL;
    return series;
}

SeriesValues series_values(Sheet *sheet, const ChartData *data, bool skip_hidden)
{
    return read_series(sheet, data, skip_hidden, NULL);
}

/* Categories in several levels */

/* A pivot table may give each outer item a row of its own, above the rows that a chart plots. */
typedef struct {
    int top;
    GArray *lines; /* PivotLine; NULL when the categories are no pivot table's rows. */
} PivotRows;

static PivotRows pivot_rows_at(Area levels)
{
    g_autoptr(GArray) pivots = sheet_pivots(levels.sheet);
    EACH_ITEM (const PivotTable, pivot, pivots)
        if (range_overlaps(pivot->range, levels.range))
            return (PivotRows){.top = pivot_body(pivot).top,
                               .lines = pivot_lines(pivot->xml, AXIS_ROWS)};
    return (PivotRows){0};
}

static bool heads_next_row(PivotRows rows, int row)
{
    int index = row - rows.top;
    if (!rows.lines || index < 0 || index + 1 >= (int)rows.lines->len)
        return false;
    const PivotLine *line = &g_array_index(rows.lines, PivotLine, index);
    return line->kind == PIVOT_ITEM && line[1].kind == PIVOT_ITEM &&
           line[1].repeated >= line->depth;
}

static char *outer_label(Area levels, PivotRows rows)
{
    Range range = levels.range;
    while (heads_next_row(rows, range.top - 1))
        range.top--;
    GString *label = g_string_new(NULL);
    EACH_CELL_IN (cell, at, levels.sheet, range) {
        if ((at.row == range.bottom && at.column == range.right) ||
            value_is_blank(cell_value(cell)))
            continue;
        g_autofree char *text = pivot_item_text(levels.sheet->book, cell_value(cell),
                                                sheet_style_at(levels.sheet, at)->format);
        g_string_append_printf(label, label->len ? " %s" : "%s", text);
    }
    return g_string_free(label, false);
}

SeriesValues series_categories(Sheet *sheet, const ChartData *data, bool skip_hidden)
{
    g_autoptr(GArray) cells = g_array_new(false, false, sizeof(Area));
    SeriesValues series = read_series(sheet, data, skip_hidden, cells);
    if (!cells->len)
        return series;
    Area first = g_array_index(cells, Area, 0);
    PivotRows rows = pivot_rows_at(first);
    if (!range_is_cell(first.range) || heads_next_row(rows, first.range.top - 1)) {
        series.groups = g_ptr_array_new_with_free_func(g_free);
        EACH_ITEM (const Area, levels, cells)
            g_ptr_array_add(series.groups, outer_label(*levels, rows));
    }
    g_clear_pointer(&rows.lines, g_array_unref);
    return series;
}

void series_values_clear(SeriesValues *series)
{
    g_clear_pointer(&series->values, g_array_unref);
    g_clear_pointer(&series->groups, g_ptr_array_unref);
}

char *series_name(Sheet *sheet, const ChartSeries *series)
{
    g_auto(SeriesValues) parts = series_values(sheet, &series->name, false);
    GString *name = g_string_new(NULL);
    for (guint i = 0; i < MIN(parts.values->len, 8); i++) {
        if (name->len)
            g_string_append_c(name, ' ');
        value_append(name, g_array_index(parts.values, Value, i));
    }
    if (!name->len)
        g_string_printf(name, "Series %u", (unsigned)series->index + 1);
    return g_string_free(name, false);
}
