/* What operations add to a painted sheet: dropdowns, highlights, sparklines, panes and printing. */
#include "spec/statement.h"

#include "edit/arguments.h"
#include "edit/objects/rules.h"
#include "formula/rewrite.h"
#include "infer/quantity.h"
#include "render/measure/measure.h"
#include "spec/paint.h"
#include "spec/pivots.h"

#include <math.h>

#define LOWEST_FROZEN_HEADER 8
#define ROWS_ON_SCREEN 20
#define COLUMNS_ON_SCREEN 10
#define MOST_BARS 60
#define PORTRAIT_PIXELS 960
#define TALL_MODEL_PIXELS 1200
#define LANDSCAPE_PIXELS 1500
#define ONE_PAGE_ROWS 60
#define LISTS_SHEET "Dropdown lists"

bool page_apply(Blueprint *blueprint, SpecSheet *page, json_t *operation, GString *effect,
                GError **error)
{
    G_GNUC_UNUSED g_autoptr(json_t) owned = operation;
    if (!json_object_get(operation, "sheet"))
        json_object_set_new(operation, "sheet", json_string(page->name));
    return operation_apply(blueprint->book, blueprint->root, operation, effect, error);
}

static json_t *on_range(const char *name, Range range)
{
    return json_pack("{ssss}", "op", name, "range", range_name(range).text);
}

static bool apply_with(Blueprint *blueprint, SpecSheet *page, json_t *operation, json_t *more,
                       GError **error)
{
    json_object_update_new(operation, more);
    return page_apply(blueprint, page, operation, NULL, error);
}

/* Dropdowns */

/* Choices that a rule cannot spell out go on a hidden sheet. */
static char *list_in_cells(Blueprint *blueprint, const json_t *choices, GError **error)
{
    Sheet *lists = book_find_sheet(blueprint->book, LISTS_SHEET);
    if (!lists && (lists = book_add_sheet(blueprint->book, LISTS_SHEET, error)))
        xml_set(lists->entry, "state", "hidden");
    if (!lists || !sheet_load(lists, error))
        return NULL;
    Range cells = {1, lists->column_count + 1, (int)json_array_size(choices),
                   lists->column_count + 1};
    for (int row = 1; row <= cells.bottom; row++)
        if (!sheet_set(lists, (Address){row, cells.left},
                       json_to_value(json_array_get(choices, row - 1)), error))
            return NULL;
    return area_reference((Area){lists, cells});
}

static bool add_dropdown(Blueprint *blueprint, SpecSheet *page, const SpecField *field, Range cells,
                         GError **error)
{
    json_t *choices = json_object_get(field->spec, "choices");
    if (!json_array_size(choices) || field->formula)
        return true;
    g_autofree char *spelled = validation_list_formula(choices, NULL);
    g_autofree char *source = spelled ? NULL : list_in_cells(blueprint, choices, error);
    return (spelled || source) && apply_with(blueprint, page, on_range("validation", cells),
                                             source ? json_pack("{ss}", "source", source)
                                                    : json_pack("{sO}", "list", choices),
                                             error);
}

/* Highlights */

static json_t *tone_look(Tone tone, bool filled)
{
    return json_pack("{ssss*}", "color", color_name(tone.text).text, "fill",
                     filled ? color_name(tone.fill).text : NULL);
}

static bool add_rule(Blueprint *blueprint, SpecSheet *page, Range cells, json_t *test, json_t *look,
                     GError **error)
{
    json_object_update_new(test, look);
    return apply_with(blueprint, page, on_range("conditional_format", cells), test, error);
}

bool paint_when(Blueprint *blueprint, SpecSheet *page, Range cells, const char *formula, Tone tone,
                GError **error)
{
    return add_rule(blueprint, page, cells, json_pack("{ss}", "formula", formula),
                    tone_look(tone, tone.fill != COLOR_NONE), error);
}

static const Tone *status_tone(const Look *look, const char *status)
{
    return quantity_is(status, "good")      ? &look->good
           : quantity_is(status, "warning") ? &look->warning
           : quantity_is(status, "bad")     ? &look->bad
                                            : NULL;
}

/* For the choices, the texts in the formula, and the values that there are. */
static bool highlight_statuses(Blueprint *blueprint, SpecTable *table, const SpecColumn *column,
                               GError **error)
{
    g_autoptr(json_t) statuses = json_object();
    EACH_JSON (choice, json_object_get(column->field.spec, "choices"))
        json_object_set(statuses, json_string_value(choice), json_true());
    g_auto(GStrv) pieces = g_strsplit(column->field.formula ? column->field.formula : "", "\"", -1);
    for (unsigned i = 1; i < g_strv_length(pieces); i += 2)
        json_object_set(statuses, pieces[i], json_true());
    for (int row = 0;
         column->values && row < table->count && json_object_size(statuses) < MOST_BARS; row++)
        if (column->values[row].kind == VALUE_TEXT)
            json_object_set(statuses, column->values[row].text, json_true());
    EACH_MEMBER (status, unused, statuses) {
        const Tone *tone = status_tone(&blueprint->look, status);
        if (tone && !add_rule(blueprint, table->page, column_cells(table, column),
                              json_pack("{ss}", "value", status), tone_look(*tone, true), error))
            return false;
    }
    return true;
}

static json_t *compared(const char *comparison)
{
    return json_pack("{sssi}", "is", comparison, "value", 0);
}

static bool highlight(Blueprint *blueprint, SpecTable *table, const SpecColumn *column,
                      const char *kind, GError **error)
{
    const Look *look = &blueprint->look;
    SpecSheet *page = table->page;
    Range cells = column_cells(table, column);
    if (g_str_equal(kind, "none"))
        return true;
    if (g_str_equal(kind, "status"))
        return highlight_statuses(blueprint, table, column, error);
    if (g_str_equal(kind, "bars")) {
        bool is_progress = column->field.type == TYPE_PERCENT && !column->field.formula;
        return add_rule(blueprint, page, cells,
                        json_pack("{ssso*}", "type", "bars", "at",
                                  is_progress ? json_pack("[ii]", 0, 1) : NULL),
                        json_pack("{ss}", "color", color_name(look->bar).text), error);
    }
    if (g_str_equal(kind, "scale"))
        return add_rule(blueprint, page, cells, json_object(),
                        json_pack("{s[ss]}", "colors", "FFFFFF", color_name(look->bar).text),
                        error);
    if (g_str_equal(kind, "icons"))
        return add_rule(blueprint, page, cells, json_pack("{ss}", "icons", "3Arrows"),
                        json_object(), error);
    cells.bottom += column->total != NULL;
    return add_rule(blueprint, page, cells, compared("<"), tone_look(look->bad, false), error) &&
           (g_str_equal(kind, "negative") ||
            add_rule(blueprint, page, cells, compared(">"), tone_look(look->good, false), error));
}

SpecColumn *table_main_measure(const SpecTable *table)
{
    SpecColumn *best = NULL;
    double largest = -1;
    EACH (SpecColumn, column, table->columns) {
        if (column->index == 1 || !field_may_add_up(&column->field))
            continue;
        double sum = 0;
        for (int row = 0; row < table->count; row++) {
            Value value = table->page && table->page->sheet ? column_value(table, column, row)
                          : column->values                  ? column->values[row]
                                                            : value_number(G_MAXFLOAT);
            sum += value.kind == VALUE_NUMBER ? fabs(value.number) : 0;
        }
        if (sum >= largest) {
            best = column;
            largest = sum;
        }
    }
    return best;
}

static bool is_constant(const SpecTable *table, const SpecColumn *column)
{
    for (int row = 1; row < table->count; row++)
        if (!value_identical(column_value(table, column, 0), column_value(table, column, row)))
            return false;
    return true;
}

static const char *usual_highlight(const SpecTable *table, const SpecColumn *column, bool is_main)
{
    const SpecField *field = &column->field;
    if (table->timeline || formula_is_check(field->formula))
        return "none";
    if (field->type == TYPE_TEXT)
        return quantity_has(field->name, "status") ? "status" : "none";
    if (field->formula && quantity_has(field->name, "difference"))
        return "negative";
    bool is_document = json_object_get(table->spec, "summary");
    if (!is_main)
        return "none";
    return is_document || !column->total || table->count <= 2 || table->count > MOST_BARS ||
                   is_constant(table, column)
               ? "negative"
               : "bars";
}

static bool add_highlights(Blueprint *blueprint, SpecTable *table, GError **error)
{
    bool chosen = json_object_get(table->spec, "rules") || table->gantt;
    EACH (SpecColumn, column, table->columns)
        chosen |= json_object_get(column->field.spec, "highlight") ||
                  !g_str_equal(usual_highlight(table, column, false), "none");
    const SpecColumn *main = chosen ? NULL : table_main_measure(table);
    EACH (SpecColumn, column, table->columns)
        if (!highlight(blueprint, table, column,
                       json_get_text(
                           column->field.spec, "highlight",
                           usual_highlight(table, column,
                                           column == main || (main && column->has_formula_cells))),
                       error))
            return false;
    return true;
}

static bool add_rules(Blueprint *blueprint, SpecTable *table, GError **error)
{
    EACH_JSON_AT (i, rule, json_object_get(table->spec, "rules")) {
        const char *name = json_get_text(rule, "column", NULL),
                   *color = json_get_text(rule, "color", "red");
        const SpecColumn *column =
            name ? table_find(table, name, NULL, error) : table_column(table, 0);
        g_autofree char *formula =
            column ? formula_from_spec(blueprint, &(FormulaSite){table->page, table},
                                       json_get_text(rule, "when", ""), error)
                   : NULL;
        if (!formula)
            return fail_at(error, "rule %zu", i + 1);
        Range cells = name ? column_cells(table, column) : table_cells(table);
        const Look *look = &blueprint->look;
        Tone tone = *color == 'r'                 ? look->bad
                    : *color == 'a'               ? look->warning
                    : g_str_equal(color, "green") ? look->good
                                                  : look->neutral;
        if (!paint_when(blueprint, table->page, cells, formula, tone, error))
            return fail_at(error, "rule %zu", i + 1);
    }
    return true;
}

/* Columns */

static bool add_sparklines(Blueprint *blueprint, SpecTable *table, const SpecColumn *column,
                           GError **error)
{
    const json_t *ends = json_object_get(column->field.spec, "sparkline");
    Range data = {0};
    EACH_JSON (item, ends) {
        const SpecColumn *end = table_find(table, json_string_value(item), NULL, error);
        if (!end)
            return false;
        data = range_union(data, column_cells(table, end));
    }
    return range_is_empty(data) ||
           apply_with(blueprint, table->page, on_range("sparkline", column_cells(table, column)),
                      json_pack("{ssss}", "data", range_name(data).text, "color",
                                color_name(blueprint->look.chart[0]).text),
                      error);
}

static bool add_note(Blueprint *blueprint, SpecSheet *page, const SpecField *field, Address at,
                     GError **error)
{
    const char *note = json_get_text(field->spec, "note", NULL);
    return !note || page_apply(blueprint, page,
                               json_pack("{ssssss}", "op", "comment", "cell", address_name(at).text,
                                         "text", note),
                               NULL, error);
}

static bool finish_table(Blueprint *blueprint, SpecTable *table, GError **error)
{
    EACH (SpecColumn, column, table->columns)
        if (!add_dropdown(blueprint, table->page, &column->field, column_cells(table, column),
                          error) ||
            !add_sparklines(blueprint, table, column, error) ||
            !add_note(blueprint, table->page, &column->field,
                      table->timeline ? (Address){column->row, 1}
                                      : (Address){table->header_row, column->index},
                      error))
            return fail_at(error, "column '%s'", column->field.name);
    if (table->gantt && !gantt_draw_bars(blueprint, table, error))
        return fail_at(error, "gantt");
    Range filtered = {table->header_row, 1, table->header_row + table->count, table_width(table)};
    return add_rules(blueprint, table, error) && add_highlights(blueprint, table, error) &&
           (!table->is_filtered ||
            page_apply(blueprint, table->page, on_range("filter", filtered), NULL, error));
}

/* The sheet */

static bool freeze(Blueprint *blueprint, SpecSheet *page, GError **error)
{
    const SpecTable *table = page->tables->len == 1 ? page->tables->pdata[0] : NULL;
    bool leads = table && !page->tiles_across && !page->assumptions_row &&
                 !page_figure_count(page, FIGURE_DETAIL);
    Address first = {1, 1};
    if (table && table->timeline)
        first.row = leads ? statement_last_header_row(table) + 1 : 1;
    else if (table && (leads || (table->header_row <= LOWEST_FROZEN_HEADER &&
                                 table->count > ROWS_ON_SCREEN)))
        first.row = table->header_row + 1;
    if ((leads && table_width(table) > 1) || ((page_statement(page) || (table && table->gantt)) &&
                                              page->last_column > COLUMNS_ON_SCREEN))
        first.column = 2;
    if (address_equal(first, (Address){1, 1}))
        return true;
    return page_apply(blueprint, page,
                      json_pack("{ssss}", "op", "freeze", "cell", address_name(first).text), NULL,
                      error);
}

static bool set_up_printing(Blueprint *blueprint, SpecSheet *page, GError **error)
{
    g_autoptr(GArray) drawings = drawings_read(page->sheet);
    Range area = {1, 1, page->last_row, page->column_count};
    EACH_ITEM (Drawing, drawing, drawings)
        area = range_union(area, measure_anchor_cells(page->sheet, &drawing->anchor));
    double width = measure_range_box(page->sheet, (Range){1, 1, 1, area.right}).width;
    bool is_short = area.bottom <= ONE_PAGE_ROWS;
    /* A tall model reads better whole, a little smaller, than parted over two pages. */
    bool is_tall_model =
        page_statement(page) && area.bottom > ONE_PAGE_ROWS * 2 / 3 && width < TALL_MODEL_PIXELS;
    bool landscape =
        (width > PORTRAIT_PIXELS && !is_tall_model) ||
        (is_short && width > 1.2 * measure_range_box(page->sheet, area).height && width > 720);
    json_t *setup =
        json_pack("{ss ss ss si si sf sb ss}", "op", "print_setup", "paper", blueprint->look.paper,
                  "orientation", landscape ? "landscape" : "portrait", "fit_width",
                  (int)ceil(width / LANDSCAPE_PIXELS), "fit_height",
                  is_short && (!landscape || area.bottom <= ONE_PAGE_ROWS * 2 / 3), "margin", 0.5,
                  "center", true, "footer", "{sheet}|{page} / {pages}");
    const SpecTable *table = page->tables->len == 1 ? page->tables->pdata[0] : NULL;
    if (table && !page->sensitivity_count)
        json_object_set_new(
            setup, "repeat_rows",
            json_sprintf("%d:%d", table->header_row - (table->group_row != 0), table->header_row));
    EACH (const SpecTable, statement, page->tables)
        if (statement->timeline)
            statement_set_pages(statement, area, setup);
    return page_apply(blueprint, page, setup, NULL, error);
}

bool finish_page(Blueprint *blueprint, SpecSheet *page, GError **error)
{
    EACH (SpecTable, table, page->tables)
        if (!finish_table(blueprint, table, error))
            return fail_at(error, "table '%s'", table->name);
    EACH (Figure, figure, page->figures)
        if (!add_dropdown(blueprint, page, &figure->field, range_of(figure_cell(figure)), error) ||
            (figure->kind != FIGURE_ASSUMPTION &&
             !add_note(blueprint, page, &figure->field, figure_cell(figure), error)))
            return false;
    json_t *view = json_pack("{sssbss}", "op", "view", "gridlines", false, "tab_color",
                             color_name(blueprint->look.header.fill).text);
    return page_apply(blueprint, page, view, NULL, error) &&
           tie_outs_colour(blueprint, page, error) && freeze(blueprint, page, error) &&
           charts_add(blueprint, page, error) && pivots_finish(blueprint, page, error) &&
           set_up_printing(blueprint, page, error) && charts_keep_whole(blueprint, page, error);
}
