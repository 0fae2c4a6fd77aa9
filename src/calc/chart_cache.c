#include "calc/chart_cache.h"

#include "base/value/number.h"
#include "book/chart.h"
#include "book/style.h"
#include "calc/calc.h"

static Sheet *first_worksheet(Book *book)
{
    for (int i = 0; i < book_sheet_count(book); i++)
        if (book_sheet_at(book, i)->is_worksheet)
            return book_sheet_at(book, i);
    return NULL;
}

static void write_point(GString *out, int index, const char *text)
{
    g_string_append_printf(out, "<pt idx=\"%d\"><v>", index);
    xml_escape(out, text);
    g_string_append(out, "</v></pt>");
}

static void write_points(GString *out, Sheet *sheet, Range range, bool numeric)
{
    const char *code =
        book_style(sheet->book, sheet_style(sheet, (Address){range.top, range.left}))->format;
    g_autoptr(Format) format = format_new(code);
    g_autoptr(GString) text = g_string_new(NULL);
    if (numeric)
        xml_printf(out, "<formatCode>%s</formatCode>", code);
    int count = MAX(range_height(range), range_width(range));
    xml_printf(out, "<ptCount val=\"%d\"/>", count);
    bool down = range_width(range) == 1;
    for (int i = 0; i < (down ? MIN(count, sheet->row_count) : count); i++) {
        Value value =
            sheet_value(sheet, (Address){range.top + (down ? i : 0), range.left + (down ? 0 : i)});
        if (numeric ? value.kind != VALUE_NUMBER : value.kind == VALUE_EMPTY)
            continue;
        g_string_truncate(text, 0);
        if (numeric || !format_append(text, format, value, sheet->book->date1904))
            value_append(text, value);
        write_point(out, i, text->str);
    }
}

static void refresh_data(Sheet *home, const ChartData *data)
{
    const char *kind = data->cache ? data->cache->name : "";
    bool numeric = g_str_equal(kind, "numCache");
    if (!data->reference || (!numeric && !g_str_equal(kind, "strCache")))
        return;
    Outcome outcome;
    g_autoptr(Expression) expression = expression_new(home, (Address){1, 1}, data->reference, NULL);
    if (!expression || !expression_evaluate(expression, (Address){1, 1}, &outcome, NULL) ||
        !outcome.sheet || (range_height(outcome.range) > 1 && range_width(outcome.range) > 1))
        return;
    g_autoptr(GString) points = g_string_new(NULL);
    write_points(points, outcome.sheet, outcome.range, numeric);
    XML_EACH (child, data->cache, NULL)
        if (!g_str_equal(child->name, "extLst"))
            xml_remove(child);
    xml_insert(data->cache, data->cache->first, points->str);
}

void chart_cache_refresh(Book *book, const char *part)
{
    g_autoptr(Chart) chart = chart_read(book, part, NULL);
    Sheet *home = first_worksheet(book);
    for (unsigned p = 0; chart && home && p < chart->plots->len; p++) {
        const GArray *all = g_array_index(chart->plots, ChartPlot, p).series;
        for (unsigned s = 0; s < all->len; s++) {
            const ChartSeries *series = &g_array_index(all, ChartSeries, s);
            refresh_data(home, &series->name);
            refresh_data(home, &series->categories);
            refresh_data(home, &series->values);
            refresh_data(home, &series->sizes);
        }
    }
}

void chart_caches_refresh(Book *book)
{
    g_autoptr(GPtrArray) parts = package_parts(book->package);
    for (unsigned i = 0; i < parts->len; i++) {
        const char *type = package_content_type(book->package, parts->pdata[i]);
        if (!type || !g_str_has_suffix(type, "drawingml.chart+xml"))
            continue;
        const XmlNode *root = package_xml(book->package, parts->pdata[i], NULL);
        if (root && xml_revision(root))
            chart_cache_refresh(book, parts->pdata[i]);
    }
}
