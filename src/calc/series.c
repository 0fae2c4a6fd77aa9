#include "calc/series.h"

#include "book/layout.h"
#include "book/style.h"
#include "calc/calc.h"
#include "formula/token.h"

static void read_cells(SeriesValues *series, Sheet *sheet, Range range, bool skip_hidden)
{
    bool down = range_height(range) >= range_width(range);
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
static bool read_union(SeriesValues *series, Sheet *sheet, const char *reference, bool skip_hidden)
{
    Address corner = {1, 1};
    series->values = g_array_new(false, false, sizeof(Value));
    EACH_TOKEN (token, reference) {
        if (token.kind == TOKEN_SYMBOL)
            continue;
        g_autofree char *text = g_strndup(reference + token.start, token.length);
        g_autoptr(Expression) part = token.book ? NULL : expression_new(sheet, corner, text, NULL);
        Outcome outcome;
        if (!part || !expression_evaluate(part, corner, &outcome, NULL) || !outcome.sheet) {
            series_values_clear(series);
            return false;
        }
        read_cells(series, outcome.sheet, outcome.range, skip_hidden);
    }
    return true;
}

SeriesValues series_values(Sheet *sheet, const ChartData *data, bool skip_hidden)
{
    SeriesValues series = {0};
    const char *reference = data->reference ? data->reference : "";
    /* In a chart, [0] is this workbook. */
    if (g_str_has_prefix(reference, "[0]!"))
        reference += strlen("[0]!");
    if (*reference == '(' && read_union(&series, sheet, reference, skip_hidden))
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
                read_cells(&series, outcome.sheet, outcome.range, skip_hidden);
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

void series_values_clear(SeriesValues *series)
{
    g_clear_pointer(&series->values, g_array_unref);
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
