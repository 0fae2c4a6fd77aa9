/*
 * Scenarios. An assumption has a value for each, side by side, and its own cell picks the one that
 * the switch names. So formulas know nothing of scenarios.
 */
#include "spec/statement.h"

#include "base/text.h"
#include "book/walk.h"
#include "calc/calc.h"
#include "render/measure/measure.h"
#include "spec/paint.h"

#include <math.h>

#define MOST_SCENARIOS 12
#define CASE_PIXELS 92
#define BREATH 14

static const json_t *scenario_names(const Blueprint *blueprint)
{
    return json_object_get(blueprint->spec, "scenarios");
}

static bool check_names(const json_t *names, GError **error)
{
    if (json_array_size(names) < 2 || json_array_size(names) > MOST_SCENARIOS)
        return fail(error, FAIL_USAGE,
                    "scenarios lists 2 to %d names, as in [\"Base\",\"Downside\"]", MOST_SCENARIOS);
    EACH_JSON_AT (i, item, names) {
        const char *name = json_string_value(item);
        /* MATCH would take these for wildcards. */
        if (!*name || strpbrk(name, "*?~"))
            return fail(error, FAIL_USAGE, "the scenario '%s' needs a name without * ? or ~", name);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (text_equal_nocase(name, json_string_value(json_array_get(names, earlier))))
                return fail(error, FAIL_USAGE, "two scenarios are called '%s'", name);
    }
    return true;
}

static bool read_cases(Blueprint *blueprint, Figure *figure, GError **error)
{
    const json_t *given = json_object_get(figure->field.spec, "values");
    int count = (int)json_array_size(scenario_names(blueprint));
    if (figure->kind != FIGURE_ASSUMPTION ||
        !g_str_equal(json_get_text(figure->field.spec, "value", ""), SPEC_BY_SCENARIO) ||
        json_object_get(figure->field.spec, "choices"))
        return fail(error, FAIL_USAGE,
                    "only an assumption takes a list of values, in place of value and choices");
    if ((int)json_array_size(given) != count)
        return fail(error, FAIL_USAGE,
                    "it has %zu values for %d scenarios; name those in \"scenarios\", or for a "
                    "value in each period, make it one of a statement's lines",
                    json_array_size(given), count);
    figure->cases = ARENA_NEW(&blueprint->arena, Value, count);
    EACH_JSON_AT (i, item, given) {
        figure->cases[i] = json_to_value(item);
        if (value_is_blank(figure->cases[i]))
            return fail(error, FAIL_USAGE, "its value for scenario %zu is missing", i + 1);
    }
    figure->page->case_count = count;
    Records *records = values_as_records(blueprint, NULL, count);
    int place = values_add_field(records, figure->field.name, figure->cases);
    return values_read(blueprint, &figure->field, records, place, figure->cases, error);
}

/* It stands above the first assumptions that it chooses among. */
static bool add_switch(Blueprint *blueprint, SpecSheet *page, GError **error)
{
    const json_t *names = scenario_names(blueprint);
    const char *label = caption(blueprint, CAPTION_SCENARIO);
    EACH (const Figure, figure, blueprint->figures)
        if (figure->kind == FIGURE_ASSUMPTION && names_alike(figure->field.name, label))
            return fail(error, FAIL_USAGE,
                        "scenarios adds the switch '%s' by itself; leave that assumption out",
                        label);
    json_t *spec =
        json_pack("{sssOsO}", "label", label, "value", json_array_get(names, 0), "choices", names);
    json_array_append_new(blueprint->made, spec);
    Figure *figure = blueprint->scenario = ARENA_NEW(&blueprint->arena, Figure, 1);
    *figure = (Figure){.field = {.spec = spec, .name = label, .type = TYPE_TEXT},
                       .kind = FIGURE_ASSUMPTION,
                       .page = page,
                       .value = json_to_value(json_array_get(names, 0))};
    /* As the first of its name, it keeps that name when a tile shows it under the same label. */
    g_ptr_array_insert(blueprint->figures, 0, figure);
    g_ptr_array_insert(page->figures, 0, figure);
    return true;
}

bool scenarios_read(Blueprint *blueprint, GError **error)
{
    if (scenario_names(blueprint) && !check_names(scenario_names(blueprint), error))
        return false;
    EACH (Figure, figure, blueprint->figures)
        if (json_object_get(figure->field.spec, "values") && !read_cases(blueprint, figure, error))
            return fail_at(error, "'%s'", figure->field.name);
    EACH (SpecSheet, page, blueprint->pages)
        if (page->case_count)
            return add_switch(blueprint, page, error);
    return !scenario_names(blueprint) ||
           fail(error, FAIL_USAGE,
                "no assumption differs among the scenarios; give one a list of values, as in "
                "{\"label\":\"Growth\",\"value\":[\"2%%\",\"4%%\"]}");
}

static Range case_cells(const SpecSheet *page, int row)
{
    return row_cells(row, 3, 2 + page->case_count);
}

bool scenarios_write(Blueprint *blueprint, Figure *figure, GError **error)
{
    SpecSheet *page = figure->page;
    Range cells = case_cells(page, figure->cells.top),
          names = case_cells(page, page->assumptions_row);
    FormulaSite place = {.page = page, .figure = figure, .traits = &figure->traits};
    EACH_ADDRESS (at, cells) {
        int index = at.column - cells.left;
        Value value = figure->cases[index];
        g_autofree char *formula = typed_is_formula(value)
                                       ? formula_from_spec(blueprint, &place, value.text, error)
                                       : NULL;
        if (typed_is_formula(value)
                ? !formula || !calc_set_formula(page->sheet, range_of(at), formula, error)
                : !sheet_set(page->sheet, at, value, error))
            return false;
        if (!sheet_set(page->sheet, (Address){names.top, at.column},
                       json_to_value(json_array_get(scenario_names(blueprint), (size_t)index)),
                       error))
            return false;
    }
    return calc_set_formula(
        page->sheet, range_of(figure_cell(figure)),
        blueprint_text(blueprint, "=INDEX(%s,MATCH(%s,%s,0))", range_name(cells).text,
                       blueprint->scenario->defined_name, range_name_absolute(names).text),
        error);
}

void scenarios_fit(const Blueprint *blueprint, const SpecSheet *page, double *widths)
{
    if (!page->case_count)
        return;
    double needed = fmax(widths[2], CASE_PIXELS);
    EACH_JSON (name, scenario_names(blueprint))
        needed =
            fmax(needed, measure_text_width(blueprint->book, 0, json_string_value(name)) * 1.1 +
                             2 * BREATH);
    for (int column = 2; column <= 2 + page->case_count; column++)
        widths[column] = fmax(widths[column], needed + BREATH);
}

static bool paint_cases(Blueprint *blueprint, const Figure *figure, GError **error)
{
    Sheet *sheet = figure->page->sheet;
    EACH_ADDRESS (at, case_cells(figure->page, figure->cells.top)) {
        Style style = *sheet_style_at(sheet, figure_cell(figure));
        bool is_input = !sheet_formula_at(sheet, at);
        style.font.bold = false;
        style.font.color = is_input ? blueprint->look.input.text : style.font.color;
        style.fill = is_input ? blueprint->look.input.fill : style.fill;
        if (!paint(blueprint, sheet, range_of(at), paint_set_apart(style, at.column), error))
            return false;
    }
    return true;
}

bool scenarios_paint(Blueprint *blueprint, SpecSheet *page, GError **error)
{
    EACH (const Figure, figure, page->figures)
        if (figure->cases && !paint_cases(blueprint, figure, error))
            return false;
    int row = page->assumptions_row;
    Range names = case_cells(page, row);
    Style header = paint_toned(blueprint, blueprint->look.header), right = header;
    right.align = ALIGN_RIGHT;
    paint_height(blueprint, page->sheet, row, HEADER_HEIGHT);
    const char *is_chosen =
        blueprint_text(blueprint, "=%s=%s", address_name(range_corner(names)).text,
                       blueprint->scenario->defined_name);
    return paint(blueprint, page->sheet, row_cells(row, 1, page->column_count), header, error) &&
           paint_label(blueprint, page->sheet, row_cells(row, 1, 1),
                       blueprint->look.locale.assumptions, header, error) &&
           paint_label(blueprint, page->sheet, row_cells(row, 2, 2),
                       caption(blueprint, CAPTION_IN_USE), right, error) &&
           paint(blueprint, page->sheet, names, right, error) &&
           paint_when(blueprint, page, names, is_chosen,
                      (Tone){.text = blueprint->look.total.text, .fill = blueprint->look.bar},
                      error);
}
