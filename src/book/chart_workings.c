#include "book/chart_workings.h"

static const char *const kind_names[] = {
    [DERIVED_NONE] = "",
    [DERIVED_WATERFALL] = "waterfall",
    [DERIVED_HISTOGRAM] = "histogram",
    [DERIVED_PARETO] = "pareto",
};

const char *derived_kind_name(DerivedKind kind)
{
    return kind_names[kind];
}

DerivedKind derived_kind_parse(const char *name)
{
    DerivedKind kind = G_N_ELEMENTS(kind_names) - 1;
    while (kind != DERIVED_NONE && !g_str_equal(kind_names[kind], name))
        kind--;
    return kind;
}

bool sheet_may_be_workings(const Sheet *sheet)
{
    return sheet->is_worksheet && g_str_has_prefix(sheet->name, WORKINGS_SHEET_NAME);
}

static const char *text_at(const Sheet *sheet, Address at)
{
    Value value = sheet_value(sheet, at);
    return value.kind == VALUE_TEXT ? value.text : "";
}

bool sheet_is_workings(const Sheet *sheet)
{
    return sheet_may_be_workings(sheet) &&
           g_str_equal(text_at(sheet, (Address){WORKINGS_KIND_ROW, 1}), WORKINGS_MARK);
}

static Area source_in(const Sheet *workings, int row)
{
    g_autofree char *formula = sheet_formula_text(workings, (Address){row, 2});
    return formula_first_area(workings->book, formula);
}

ChartWorkings chart_workings_read(Book *book, const Chart *chart)
{
    const XmlNode *first = xml_find(xml_find(chart->xml, NULL, "val"), NULL, "f");
    Sheet *sheet = formula_first_area(book, xml_text(first)).sheet;
    if (!sheet || !sheet_may_be_workings(sheet) || !sheet_load(sheet, NULL) ||
        !sheet_is_workings(sheet))
        return (ChartWorkings){0};
    return (ChartWorkings){.kind =
                               derived_kind_parse(text_at(sheet, (Address){WORKINGS_KIND_ROW, 2})),
                           .sheet = sheet,
                           .values = source_in(sheet, WORKINGS_VALUES_ROW),
                           .categories = source_in(sheet, WORKINGS_CATEGORIES_ROW)};
}

bool workings_lack_points(const ChartWorkings *workings)
{
    enum { SHARE_COLUMN = 7 }; /* Of a Pareto chart; its last row reaches 100% unless some lack. */
    const double rounding = 1e-9;
    int last = WORKINGS_HEADER_ROW;
    while (workings->kind && sheet_formula_at(workings->sheet, (Address){last + 1, 1}))
        last++;
    if (workings->kind == DERIVED_WATERFALL && workings->values.sheet)
        return range_size(workings->values.range) > (size_t)(last - WORKINGS_HEADER_ROW);
    if (workings->kind != DERIVED_PARETO)
        return false;
    Value share = sheet_value(workings->sheet, (Address){last, SHARE_COLUMN});
    return share.kind == VALUE_NUMBER && share.number != 0 && share.number < 1 - rounding;
}
