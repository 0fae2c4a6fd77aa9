/*
 * Sensitivity tables, as Excel's data tables. With one assumption, its values run down the side
 * and each result has a column. With two, one result fills the grid and its formula is the corner.
 */
#include "spec/statement.h"

#include "base/text.h"
#include "calc/calc.h"
#include "render/measure/measure.h"
#include "spec/paint.h"

#include <math.h>

#define MOST_TRIED 100 /* Each value, or pair of values, calculates the model once more. */
#define RESULT_PIXELS 84
#define BREATH 16

/* An assumption, and the values to try for it. */
typedef struct {
    Figure *figure;
    Value *values;
    int count;
} Variation;

struct Sensitivity {
    const json_t *spec;
    Figure **results;
    int result_count;
    Variation down, across; /* The second has no figure when only one varies. */
    int heading_row;
};

/* The header has two rows. Its second, with the first column, holds what Excel reads. */
static Range body_of(const Sensitivity *table)
{
    int width = table->across.figure ? table->across.count : table->result_count;
    return (Range){table->heading_row + 3, 2, table->heading_row + 2 + table->down.count,
                   1 + width};
}

static Figure *find_figure(const Blueprint *blueprint, const SpecSheet *page, const char *name,
                           bool is_input, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    Figure *found = NULL;
    EACH (Figure, figure, blueprint->figures) {
        if (is_input ? figure->kind != FIGURE_ASSUMPTION : !figure->field.formula)
            continue;
        g_ptr_array_add(names, (char *)figure->field.name);
        if (names_alike(figure->field.name, name) && (!found || figure->page == page))
            found = figure;
    }
    if (!found)
        fail_unknown(error, is_input ? "assumption" : "calculated figure", name,
                     (const char *const *)names->pdata, names->len);
    return found;
}

/* {"Rate": [values]}, or the name alone of an assumption that has choices. */
static bool read_variation(Blueprint *blueprint, const SpecSheet *page, const json_t *given,
                           Variation *out, GError **error)
{
    const char *name = json_string_value(given);
    const json_t *values = NULL;
    EACH_MEMBER (key, value, given) {
        name = json_object_size(given) == 1 ? key : NULL;
        values = value;
    }
    if (name && !(out->figure = find_figure(blueprint, page, name, true, error)))
        return false;
    if (name && !values)
        values = json_object_get(out->figure->field.spec, "choices");
    out->count = (int)json_array_size(values);
    if (!name || !out->count || out->count > MOST_TRIED)
        return fail(
            error, FAIL_USAGE,
            "name one assumption and 1 to %d values to try, as in {\"Rate\":[\"4%%\",\"5%%\"]}",
            MOST_TRIED);
    if (out->figure->page != page)
        return fail(error, FAIL_USAGE,
                    "Excel keeps a data table on the sheet of the assumptions that it varies; move "
                    "this one to '%s', where '%s' is",
                    out->figure->page->name, name);
    out->values = ARENA_NEW(&blueprint->arena, Value, out->count);
    EACH_JSON_AT (i, item, values) {
        out->values[i] = json_to_value(item);
        if (value_is_blank(out->values[i]) || typed_is_formula(out->values[i]))
            return fail(error, FAIL_USAGE, "value %zu of '%s' must be typed", i + 1, name);
    }
    SpecField field = out->figure->field;
    Records *records = values_as_records(blueprint, NULL, out->count);
    return values_read(blueprint, &field, records, values_add_field(records, name, out->values),
                       out->values, error);
}

static bool read_table(Blueprint *blueprint, const SpecSheet *page, Sensitivity *table,
                       GError **error)
{
    const json_t *results = json_object_get(table->spec, "of"),
                 *across = json_object_get(table->spec, "across");
    table->result_count = (int)json_array_size(results);
    if (!table->result_count || (across && table->result_count > 1))
        return fail(error, FAIL_USAGE, "of names one figure, or several when there is no across");
    table->results = ARENA_NEW(&blueprint->arena, Figure *, table->result_count);
    EACH_JSON_AT (i, name, results)
        if (!(table->results[i] =
                  find_figure(blueprint, page, json_string_value(name), false, error)))
            return fail_at(error, "of");
    if (!read_variation(blueprint, page, json_object_get(table->spec, "down"), &table->down, error))
        return fail_at(error, "down");
    if (across && !read_variation(blueprint, page, across, &table->across, error))
        return fail_at(error, "across");
    return table->down.figure != table->across.figure ||
           fail(error, FAIL_USAGE, "down and across must vary two different assumptions");
}

bool sensitivities_read(Blueprint *blueprint, SpecSheet *page, GError **error)
{
    const json_t *given = json_object_get(page->spec, "sensitivity");
    page->sensitivity_count = (int)json_array_size(given);
    page->sensitivities = ARENA_NEW(&blueprint->arena, Sensitivity, page->sensitivity_count + 1);
    EACH_JSON_AT (i, spec, given) {
        page->sensitivities[i].spec = spec;
        if (!read_table(blueprint, page, &page->sensitivities[i], error))
            return fail_at(error, "sheet '%s', sensitivity %zu", page->name, i + 1);
    }
    return true;
}

#define EACH_SENSITIVITY(table, page)                                                              \
    for (Sensitivity * (table) = (page)->sensitivities;                                            \
         (table) < (page)->sensitivities + (page)->sensitivity_count; (table)++)

int sensitivities_width(const SpecSheet *page)
{
    int width = 0;
    EACH_SENSITIVITY (table, page)
        width = MAX(width, body_of(table).right);
    return width;
}

int sensitivities_place(SpecSheet *page, int row)
{
    EACH_SENSITIVITY (table, page) {
        table->heading_row = row;
        row = body_of(table).bottom + 2;
    }
    return row;
}

static Style figure_style(Style style, const char *format, int column)
{
    style.align = ALIGN_RIGHT;
    style.format = format;
    return paint_set_apart(style, column);
}

/* As the assumption shows, but with the decimals that these values need. */
static const char *tried_format(Blueprint *blueprint, const Variation *variation)
{
    SpecField field = variation->figure->field;
    field.formula = NULL;
    return type_format(blueprint, &field, variation->values, variation->count, G_MAXINT);
}

static bool put(Blueprint *blueprint, Sheet *sheet, Address at, Value value, Style style,
                GError **error)
{
    return paint(blueprint, sheet, range_of(at), style, error) &&
           (typed_is_formula(value) ? calc_set_formula(sheet, range_of(at), value.text, error)
                                    : sheet_set(sheet, at, value, error));
}

/*
 * LibreOffice opens a data table empty, Excel's own too, unless the formula that it shows is one
 * which it calculates on every opening. FORMULATEXT makes it so, and is not volatile in Excel.
 */
static Value formula_of(Blueprint *blueprint, const Figure *figure)
{
    const char *name = figure->defined_name;
    return value_text(blueprint_text(blueprint, "=IF(ISTEXT(FORMULATEXT(%s)),%s)", name, name));
}

/* The corner has to hold the result's formula, and its format shows a label instead. */
static bool write_grid_header(Blueprint *blueprint, Sheet *sheet, const Sensitivity *table,
                              GError **error)
{
    Range body = body_of(table);
    Style header = paint_toned(blueprint, blueprint->look.header), name = header;
    name.align = ALIGN_CENTER;
    name.indent = 0;
    g_autofree char *label = g_strdelimit(g_strdup(table->down.figure->field.name), "\"", '\'');
    const char *corner = blueprint_text(blueprint, "\"%s\";\"%s\"", label, label);
    const char *format = tried_format(blueprint, &table->across);
    for (int i = 0; i < table->across.count; i++)
        if (!put(blueprint, sheet, (Address){body.top - 1, 2 + i}, table->across.values[i],
                 figure_style(header, format, i), error))
            return false;
    return paint(blueprint, sheet, row_cells(body.top - 2, 1, 1), header, error) &&
           paint_label(blueprint, sheet, row_cells(body.top - 2, 2, body.right),
                       table->across.figure->field.name, name, error) &&
           put(blueprint, sheet, (Address){body.top - 1, 1},
               formula_of(blueprint, table->results[0]), figure_style(header, corner, 0), error);
}

static bool write_list_header(Blueprint *blueprint, Sheet *sheet, const Sensitivity *table,
                              GError **error)
{
    Range body = body_of(table);
    Style header = figure_style(paint_toned(blueprint, blueprint->look.header), "General", 0);
    Style in_use = paint_small(blueprint);
    header.wrap = true;
    in_use.fill = blueprint->look.band;
    for (int i = 0; i < table->result_count; i++) {
        const Figure *result = table->results[i];
        if (!paint_label(blueprint, sheet, row_cells(body.top - 2, 2 + i, 2 + i),
                         result->field.name, header, error) ||
            !put(blueprint, sheet, (Address){body.top - 1, 2 + i}, formula_of(blueprint, result),
                 figure_style(in_use, result->field.format, i), error))
            return false;
    }
    return paint_label(blueprint, sheet, row_cells(body.top - 2, 1, 1),
                       table->down.figure->field.name, header, error) &&
           paint_label(blueprint, sheet, row_cells(body.top - 1, 1, 1),
                       caption(blueprint, CAPTION_IN_USE), figure_style(in_use, "General", 1),
                       error);
}

static bool write_body(Blueprint *blueprint, Sheet *sheet, const Sensitivity *table, GError **error)
{
    Range body = body_of(table);
    const char *format = tried_format(blueprint, &table->down);
    Style style = paint_plain(blueprint), side = paint_toned(blueprint, blueprint->look.tile);
    style.borders[SIDE_BOTTOM] = side.borders[SIDE_BOTTOM] =
        (Border){LINE_THIN, blueprint->look.line};
    for (int i = 0; i < table->down.count; i++) {
        paint_height(blueprint, sheet, body.top + i, ROW_HEIGHT);
        if (!put(blueprint, sheet, (Address){body.top + i, 1}, table->down.values[i],
                 figure_style(side, format, 0), error))
            return false;
    }
    for (int column = body.left; column <= body.right; column++) {
        const Figure *result = table->results[table->across.figure ? 0 : column - body.left];
        if (!paint(blueprint, sheet, (Range){body.top, column, body.bottom, column},
                   figure_style(style, result->field.format, column), error))
            return false;
    }
    return true;
}

static bool add_table(Blueprint *blueprint, SpecSheet *page, const Sensitivity *table,
                      GError **error)
{
    Range body = body_of(table), whole = {body.top - 1, 1, body.bottom, body.right};
    const Figure *down = table->down.figure, *across = table->across.figure;
    for (int i = 0; i < table->result_count; i++)
        formats_settle_figure(blueprint, table->results[i]);
    if (!(across ? write_grid_header : write_list_header)(blueprint, page->sheet, table, error) ||
        !write_body(blueprint, page->sheet, table, error))
        return false;
    json_t *operation = json_pack("{ssssss}", "op", "data_table", "range", range_name(whole).text,
                                  "column_input", address_name(figure_cell(down)).text);
    const char *is_current = blueprint_text(blueprint, "$A%d=%s", body.top, down->defined_name);
    if (across) {
        json_object_set_new(operation, "row_input",
                            json_string(address_name(figure_cell(across)).text));
        is_current = blueprint_text(blueprint, "AND(%s,B$%d=%s)", is_current, body.top - 1,
                                    across->defined_name);
    }
    return page_apply(blueprint, page, operation, NULL, error) &&
           paint_when(blueprint, page, body, is_current, blueprint->look.total, error);
}

bool sensitivities_add(Blueprint *blueprint, SpecSheet *page, GError **error)
{
    EACH_SENSITIVITY (table, page)
        if (!add_table(blueprint, page, table, error))
            return fail_at(error, "sensitivity %td", table - page->sensitivities + 1);
    return !page->sensitivity_count || calc_update(blueprint->book, error);
}

void sensitivities_fit(const SpecSheet *page, double *widths)
{
    EACH_SENSITIVITY (table, page) {
        Range body = body_of(table);
        double widest = RESULT_PIXELS;
        for (int column = body.left; column <= body.right; column++) {
            double digits = measure_fit_column(page->sheet, column, body.top - 2, body.bottom);
            widest = fmax(widest, measure_width_to_pixels(page->sheet->book, digits) + BREATH);
        }
        for (int column = body.left; column <= body.right; column++)
            widths[column] = fmax(widths[column], widest);
    }
}

bool sensitivities_finish(Blueprint *blueprint, SpecSheet *page, GError **error)
{
    EACH_SENSITIVITY (table, page) {
        const Figure *subject = table->result_count > 1 ? table->down.figure : table->results[0];
        if (!paint_heading(blueprint, page, table->heading_row,
                           json_get_text(table->spec, "title", subject->field.name), error))
            return false;
        paint_fit_height(blueprint, page->sheet, table->heading_row + 1,
                         table->across.figure ? ROW_HEIGHT : HEADER_HEIGHT);
        paint_height(blueprint, page->sheet, table->heading_row + 2, ROW_HEIGHT);
    }
    return true;
}
