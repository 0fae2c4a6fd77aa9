#include "edit/objects/chart_workings.h"

#include "book/layout.h"
#include "calc/calc.h"
#include "edit/cells/cells.h"
#include "edit/cells/write.h"
#include "infer/label.h"

#define COLUMN_WIDTH 20 /* Digits; for whoever unhides the sheet. */

G_STATIC_ASSERT(WORKINGS_FIRST_ROW == 9); /* The tables' formulas spell it out. */

static const DerivedChart *const kinds[] = {
    [DERIVED_WATERFALL] = &waterfall_chart,
    [DERIVED_HISTOGRAM] = &histogram_chart,
    [DERIVED_PARETO] = &pareto_chart,
};

static void spell_source(GString *formula, const char *mark, Area area)
{
    g_autofree char *reference = area.sheet ? area_reference(area) : NULL;
    if (reference)
        g_string_replace(formula, mark, reference, 0);
}

static bool write_formula(const ChartWorkings *workings, Range cells, const char *pattern,
                          GError **error)
{
    /* A sheet's name may hold braces, but no square brackets. */
    g_autoptr(GString) formula = g_string_new(pattern);
    g_string_replace(formula, "{v}", "[v]", 0);
    g_string_replace(formula, "{c}", "[c]", 0);
    spell_source(formula, "[v]", workings->values);
    spell_source(formula, "[c]", workings->categories);
    return cells_write(workings->sheet, cells, value_text(formula->str), WRITE_AS_FORMULA, error);
}

bool workings_format(const ChartWorkings *workings, Range cells, const char *code, GError **error)
{
    StyleChange change = {.properties = STYLE_FORMAT, .to = {.format = code}};
    return !code || cells_restyle(workings->sheet, cells, &change, error);
}

bool workings_write_table(const ChartWorkings *workings, const WorkingsColumn *columns, int count,
                          int rows, GError **error)
{
    for (int i = 0; i < count; i++) {
        Range cells = {WORKINGS_FIRST_ROW, i + 1, WORKINGS_HEADER_ROW + rows, i + 1};
        if (!cell_write(workings->sheet, (Address){WORKINGS_HEADER_ROW, i + 1},
                        value_text(columns[i].header), WRITE_AS_IS, error) ||
            (columns[i].formula && !write_formula(workings, cells, columns[i].formula, error)) ||
            !workings_format(workings, cells, columns[i].format, error))
            return false;
    }
    sheet_set_column_format(workings->sheet, 1, count, (ColumnFormat){.width = COLUMN_WIDTH});
    return true;
}

bool workings_write_setting(const ChartWorkings *workings, int row, const char *label, Value value,
                            GError **error)
{
    return cell_write(workings->sheet, (Address){row, 1}, value_text(label), WRITE_AS_IS, error) &&
           cell_write(workings->sheet, (Address){row, 2}, value, WRITE_AS_IS, error);
}

static bool write_source(const ChartWorkings *workings, int row, const char *label, Area area,
                         const char *formula, GError **error)
{
    return !area.sheet || (workings_write_setting(workings, row, label, value_empty(), error) &&
                           write_formula(workings, range_of((Address){row, 2}), formula, error));
}

Area workings_column(const ChartWorkings *workings, char letter)
{
    int column = letter - 'A' + 1, last = WORKINGS_FIRST_ROW;
    while (sheet_formula_at(workings->sheet, (Address){last + 1, 1}))
        last++;
    return (Area){workings->sheet, {WORKINGS_FIRST_ROW, column, last, column}};
}

SeriesDesign *workings_plot(const ChartWorkings *workings, ChartDesign *design, char letter,
                            PlotKind kind, Color color)
{
    Area values = workings_column(workings, letter);
    SeriesDesign series = {
        .values = values,
        .header = {values.sheet, range_of((Address){WORKINGS_HEADER_ROW, values.range.left})},
        .kind = kind,
        .color = color};
    g_array_append_val(design->series, series);
    return design_series(design, design->series->len - 1);
}

bool derived_check_arguments(DerivedKind kind, const json_t *arguments, GError **error)
{
    static const struct {
        const char *name;
        DerivedKind kind;
    } own[] = {{"totals", DERIVED_WATERFALL},
               {"subtract", DERIVED_WATERFALL},
               {"bins", DERIVED_HISTOGRAM},
               {"bin_width", DERIVED_HISTOGRAM},
               {"bin_start", DERIVED_HISTOGRAM}};
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
        if (own[i].kind != kind && json_object_get(arguments, own[i].name))
            return fail(error, FAIL_USAGE, "%s is for a %s; give that type, or leave it out",
                        own[i].name, derived_kind_name(own[i].kind));
    static const char *const foreign[] = {"stacked", "percent", "trend", NULL};
    for (const char *const *name = foreign; kind && *name; name++)
        if (json_object_get(arguments, *name))
            return fail(error, FAIL_USAGE, "a %s takes no %s; leave it out",
                        derived_kind_name(kind), *name);
    return kind != DERIVED_HISTOGRAM || !json_object_get(arguments, "categories") ||
           fail(error, FAIL_USAGE, "a histogram makes its own categories; give only its values");
}

/* Counted as nothing, it would shift every step after it. */
static bool refuse_text(Area values, GError **error)
{
    for (int i = 0; i < area_length(values); i++) {
        Value value = area_value(values, i);
        if (value.kind == VALUE_TEXT && !value_is_blank(value) && !label_is_blank(value))
            return fail(error, FAIL_USAGE, "%s holds text; write a number there, or leave it empty",
                        address_name(area_cell(values, i)).text);
    }
    return true;
}

bool workings_take_source(ChartWorkings *workings, const ChartDesign *design, GError **error)
{
    const char *name = derived_kind_name(workings->kind);
    if (design->series->len > 1)
        return fail(error, FAIL_USAGE,
                    "a %s shows one column or row of numbers, not %u; name that one in data", name,
                    design->series->len);
    if (design->stretches)
        return fail(error, FAIL_USAGE,
                    "subtotals or headings lie among these rows, and a %s would count them; give "
                    "data without them",
                    name);
    workings->values = design->series->len ? design_series(design, 0)->values : (Area){0};
    workings->categories = workings->kind == DERIVED_HISTOGRAM ? (Area){0} : design->categories;
    return workings->kind != DERIVED_WATERFALL || refuse_text(workings->values, error);
}

static Sheet *add_hidden_sheet(Book *book, GError **error)
{
    g_autoptr(GString) name = g_string_new(WORKINGS_SHEET_NAME);
    for (int number = 2; book_find_sheet(book, name->str); number++)
        g_string_printf(name, WORKINGS_SHEET_NAME " %d", number);
    Sheet *sheet = book_add_sheet(book, name->str, error);
    if (sheet)
        xml_set(sheet->entry, "state", "hidden");
    return sheet;
}

static bool fill_sheet(const ChartWorkings *workings, const json_t *arguments, const char *format,
                       GString *effect, GError **error)
{
    return workings_write_setting(workings, WORKINGS_KIND_ROW, WORKINGS_MARK,
                                  value_text(derived_kind_name(workings->kind)), error) &&
           write_source(workings, WORKINGS_VALUES_ROW, "Values", workings->values,
                        "=ROWS({v})*COLUMNS({v})", error) &&
           write_source(workings, WORKINGS_CATEGORIES_ROW, "Categories", workings->categories,
                        "=ROWS({c})*COLUMNS({c})", error) &&
           workings_write_setting(workings, WORKINGS_FORMAT_ROW, "Format", value_text(format),
                                  error) &&
           kinds[workings->kind]->write(workings, arguments, format, effect, error) &&
           calc_update(workings->sheet->book, error);
}

/* That of its first number: the first cell may be an empty one. */
static const char *source_format(Area values)
{
    for (int i = 0; values.sheet && i < area_length(values); i++)
        if (area_value(values, i).kind == VALUE_NUMBER)
            return sheet_style_at(values.sheet, area_cell(values, i))->format;
    return "General";
}

bool workings_write(Book *book, ChartWorkings *workings, const json_t *arguments,
                    const char *format, GString *effect, GError **error)
{
    if ((workings->values.sheet && !sheet_load(workings->values.sheet, error)) ||
        (workings->categories.sheet && !sheet_load(workings->categories.sheet, error)))
        return false;
    bool is_new = !workings->sheet;
    if (is_new && !(workings->sheet = add_hidden_sheet(book, error)))
        return false;
    sheet_erase(workings->sheet, WHOLE_SHEET);
    if (fill_sheet(workings, arguments, format ? format : source_format(workings->values), effect,
                   error))
        return true;
    if (is_new)
        book_remove_sheet(book, g_steal_pointer(&workings->sheet));
    return false;
}

void workings_design(const ChartWorkings *workings, ChartDesign *design)
{
    const SeriesDesign *source = design->series->len ? design_series(design, 0) : NULL;
    SeriesDesign named = source ? *source : (SeriesDesign){.color = COLOR_NONE};
    if (named.color != COLOR_NONE)
        g_array_index(design->palette, Color, 0) = named.color;
    g_array_set_size(design->series, 0);
    design->stacking = STACKING_NONE;
    kinds[workings->kind]->design(workings, design);
    if (workings->kind == DERIVED_PARETO && (named.name || named.header.sheet)) {
        design_series(design, 0)->name = named.name;
        design_series(design, 0)->header = named.header;
    }
}

json_t *workings_settings(const ChartWorkings *workings)
{
    json_t *settings = kinds[workings->kind]->settings(workings);
    Value format = sheet_value(workings->sheet, (Address){WORKINGS_FORMAT_ROW, 2});
    if (format.kind == VALUE_TEXT)
        json_object_set_new(settings, "format", json_text(format.text));
    return settings;
}

bool workings_are_outgrown(const ChartWorkings *workings)
{
    Area source = workings->values.sheet ? workings->values : workings->categories;
    bool lost_values = !workings->values.sheet &&
                       sheet_formula_at(workings->sheet, (Address){WORKINGS_VALUES_ROW, 2});
    return source.sheet && !lost_values && sheet_load(source.sheet, NULL) &&
           kinds[workings->kind]->is_outgrown && kinds[workings->kind]->is_outgrown(workings);
}

void workings_fit_chart(const ChartWorkings *workings, const Chart *chart)
{
    Book *book = workings->sheet->book;
    int last = workings_column(workings, 'A').range.bottom;
    XML_EACH_BELOW (formula, chart->xml, "f") {
        Area area = formula_first_area(book, formula->text);
        if (!area.sheet || !sheet_may_be_workings(area.sheet))
            continue;
        area.sheet = workings->sheet;
        if (!g_str_equal(formula->parent->parent->name, "tx"))
            area.range.bottom = last;
        g_autofree char *reference = area_reference(area);
        xml_set_text(formula, reference);
    }
    if (workings->kind == DERIVED_WATERFALL && waterfall_has_labels(chart->xml))
        waterfall_set_labels(workings, chart->xml, true);
}
