/* The design system: fills, fonts, borders, number formats and heights. */
#include "spec/paint.h"

#include "base/cancel.h"
#include "book/layout.h"
#include "book/walk.h"
#include "edit/cells/cells.h"
#include "infer/quantity.h"
#include "render/measure/measure.h"
#include "spec/statement.h"

#include <math.h>

#define TITLE_HEIGHT 28
#define TITLE_GAP_HEIGHT 6
#define TOTAL_HEIGHT 20
#define TILE_VALUE_HEIGHT 32
#define GAP_HEIGHT 10

Style paint_plain(const Blueprint *blueprint)
{
    return (Style){.font = {blueprint->look.font, blueprint->look.size, COLOR_BLACK},
                   .fill = COLOR_NONE,
                   .align = ALIGN_LEFT,
                   .valign = VALIGN_CENTER,
                   .indent = 1,
                   .format = "General"};
}

Style paint_toned(const Blueprint *blueprint, Tone tone)
{
    Style style = paint_plain(blueprint);
    style.font.bold = true;
    style.font.color = tone.text;
    style.fill = tone.fill;
    return style;
}

Style paint_small(const Blueprint *blueprint)
{
    Style style = paint_plain(blueprint);
    style.font.size = MAX(style.font.size - 1.5, 1);
    style.font.color = blueprint->look.muted;
    return style;
}

/* A font without a name is the theme's in an entry of its own, which lacks the default's family. */
static int intern(Blueprint *blueprint, Style style, GError **error)
{
    StyleChange other_font = {STYLE_FONT_NAME, {.font.name = "Cambria"}};
    int base = style.font.name ? 0 : book_derive_style(blueprint->book, 0, &other_font, error);
    style.font.name = blueprint->look.font;
    return base < 0 ? -1
                    : book_derive_style(blueprint->book, base,
                                        &(StyleChange){STYLE_LOCKED - 1, style}, error);
}

bool paint(Blueprint *blueprint, Sheet *sheet, Range range, Style style, GError **error)
{
    int index = intern(blueprint, style, error);
    if (index < 0)
        return false;
    EACH_ADDRESS (at, range)
        sheet_set_style(sheet, at, index);
    return true;
}

bool paint_label(Blueprint *blueprint, Sheet *sheet, Range range, const char *text, Style style,
                 GError **error)
{
    return paint(blueprint, sheet, range, style, error) &&
           sheet_set(sheet, range_corner(range), value_text(text), error) &&
           cells_merge(sheet, range, error);
}

void paint_height(const Blueprint *blueprint, Sheet *sheet, int row, double height)
{
    row_set_height(sheet, row, height * MAX(blueprint->look.size / 11, 1));
}

void paint_fit_height(const Blueprint *blueprint, Sheet *sheet, int row, double least)
{
    paint_height(blueprint, sheet, row, least);
    double needed = measure_fit_row(sheet, row) + 3;
    if (needed > sheet_row_format(sheet, row).height)
        row_set_height(sheet, row, needed);
}

/* Tables */

/*
 * LibreOffice drops the right indent of a cell that differs from the one before only in its number
 * format or its rules. So every other column takes a second entry for the same font.
 */
Style paint_set_apart(Style style, int position)
{
    if (style.align == ALIGN_RIGHT && position % 2)
        style.font.name = NULL;
    return style;
}

static Style aligned(Style style, const SpecTable *table, const SpecColumn *column)
{
    const SpecField *field = &column->field;
    bool is_figure =
        field->type > TYPE_TEXT &&
        !(column->index == 1 && (field->type >= TYPE_DATE || field_is_identifier(field)));
    style.align = style_word_index(
        alignment_names, json_get_text(field->spec, "align", is_figure ? "right" : "left"));
    /* A filter's button needs room beside a right-aligned header, and the numbers stay in line. */
    style.indent = style.align == ALIGN_CENTER                        ? 0
                   : style.align == ALIGN_RIGHT && table->is_filtered ? 2
                                                                      : 1;
    return style;
}

static bool is_input(const SpecTable *table, const SpecColumn *column)
{
    bool calculates = false;
    EACH (SpecColumn, other, table->columns)
        calculates |= other->field.formula || other->has_formula_cells;
    return calculates && !table->is_bound && !table->from && !column->field.formula &&
           !field_is_identifier(&column->field) &&
           (type_is_amount(column->field.type) || column->field.type == TYPE_PERCENT ||
            (table->gantt && column->field.type == TYPE_DATE)) &&
           json_get_flag(table->page->spec, "mark_inputs", true);
}

static Style body_style(const Blueprint *blueprint, const SpecTable *table,
                        const SpecColumn *column, int row)
{
    Style style = aligned(paint_plain(blueprint), table, column);
    style.format = column->field.format;
    style.fill = row % 2 ? blueprint->look.band : COLOR_NONE;
    if (is_input(table, column))
        style.font.color = blueprint->look.input.text;
    if (row == table->count - 1 && !table->has_totals)
        style.borders[SIDE_BOTTOM] = (Border){LINE_THIN, blueprint->look.line};
    return paint_set_apart(style, column->index);
}

/* In a statement, a row of formulas is a subtotal or a ratio. */
static bool paint_line_of_formulas(Blueprint *blueprint, SpecTable *table, int row, GError **error)
{
    Sheet *sheet = table->page->sheet;
    Address at = {table->header_row + 1 + row, 1};
    Value name = sheet_value(sheet, at);
    bool is_ratio = name.kind == VALUE_TEXT && quantity_may_be_share(name.text);
    bool is_subtotal = !is_ratio;
    EACH (SpecColumn, column, table->columns)
        if (column->has_formula_cells)
            is_subtotal &= sheet_formula_at(sheet, (Address){at.row, column->index}) != NULL;
    EACH (SpecColumn, column, table->columns) {
        at.column = column->index;
        Style style = body_style(blueprint, table, column, row);
        if (column->has_formula_cells && sheet_formula_at(sheet, at)) {
            style.font.color = COLOR_BLACK;
            Value value = sheet_value(sheet, at);
            bool fits = value.kind != VALUE_NUMBER || fabs(value.number) <= LARGEST_NAMED_SHARE;
            const char *formula = column->values[row].text;
            if (is_ratio && fits && formula_uses(formula, "/") && !formula_uses(formula, "*"))
                style.format = "0.0%";
        }
        style.font.bold = is_subtotal;
        if (is_subtotal)
            style.borders[SIDE_TOP] = (Border){LINE_THIN, blueprint->look.line};
        if (!paint(blueprint, sheet, range_of(at), style, error))
            return false;
    }
    return true;
}

static bool paint_body(Blueprint *blueprint, SpecTable *table, GError **error)
{
    Sheet *sheet = table->page->sheet;
    g_autofree int *styles = g_new(int, 2 * table_width(table));
    for (int row = 0; row < table->count; row++) {
        Address at = {table->header_row + 1 + row, 1};
        bool has_formulas = false;
        if (!keep_going(error))
            return false;
        for (; at.column <= table_width(table); at.column++) {
            SpecColumn *column = table_column(table, at.column - 1);
            int *style = &styles[2 * (at.column - 1) + row % 2];
            if ((row < 2 || row == table->count - 1) &&
                (*style = intern(blueprint, body_style(blueprint, table, column, row), error)) < 0)
                return false;
            sheet_set_style(sheet, at, *style);
            has_formulas |= column->has_formula_cells && sheet_formula_at(sheet, at);
        }
        if (has_formulas && !paint_line_of_formulas(blueprint, table, row, error))
            return false;
        paint_height(blueprint, sheet, at.row, ROW_HEIGHT);
    }
    return true;
}

static bool paint_groups(Blueprint *blueprint, SpecTable *table, GError **error)
{
    Sheet *sheet = table->page->sheet;
    for (int first = 1, last; first <= table_width(table); first = last + 1) {
        const char *group = table_column(table, first - 1)->group;
        for (last = first;
             last < table_width(table) && g_strcmp0(table_column(table, last)->group, group) == 0;)
            last++;
        Style style =
            paint_toned(blueprint, group ? blueprint->look.group : blueprint->look.header);
        style.align = ALIGN_CENTER;
        style.indent = 0;
        if (group)
            style.borders[SIDE_LEFT] = style.borders[SIDE_RIGHT] =
                (Border){LINE_THIN, blueprint->look.header.fill};
        Range cells = row_cells(table->group_row, first, last);
        if (!(group ? paint_label(blueprint, sheet, cells, group, style, error)
                    : paint(blueprint, sheet, cells, style, error)))
            return false;
    }
    paint_height(blueprint, sheet, table->group_row, TOTAL_HEIGHT);
    return true;
}

static Style total_style(const Blueprint *blueprint)
{
    Style style = paint_toned(blueprint, blueprint->look.total);
    style.borders[SIDE_TOP] = (Border){LINE_THIN, blueprint->look.header.fill};
    return style;
}

static bool paint_ends(Blueprint *blueprint, SpecTable *table, SpecColumn *column, GError **error)
{
    Sheet *sheet = table->page->sheet;
    int position = 0;
    EACH (SpecColumn, other, table->columns)
        position += other->total && other->index < column->index;
    Style total = paint_set_apart(aligned(total_style(blueprint), table, column), position);
    total.format = g_strcmp0(column->total, "count") == 0 ? "#,##0" : column->field.format;
    return paint(blueprint, sheet, row_cells(table->header_row, column->index, column->index),
                 aligned(paint_toned(blueprint, blueprint->look.header), table, column), error) &&
           (!table->has_totals ||
            paint(blueprint, sheet, row_cells(table_total_row(table), column->index, column->index),
                  total, error));
}

bool paint_tables(Blueprint *blueprint, SpecSheet *page, GError **error)
{
    EACH (SpecTable, table, page->tables) {
        if (table->timeline) {
            if (!statement_paint(blueprint, table, error))
                return fail_at(error, "table '%s'", table->name);
            continue;
        }
        formats_settle_table(blueprint, table);
        EACH (SpecColumn, column, table->columns) {
            page->marks_inputs |= is_input(table, column);
            if (!paint_ends(blueprint, table, column, error))
                return fail_at(error, "column '%s'", column->field.name);
        }
        if (!paint_body(blueprint, table, error) ||
            (table->group_row && !paint_groups(blueprint, table, error)) ||
            (table->gantt && !gantt_paint(blueprint, table, error)))
            return false;
        paint_height(blueprint, page->sheet, table->header_row, HEADER_HEIGHT);
        if (table->has_totals)
            paint_height(blueprint, page->sheet, table_total_row(table), TOTAL_HEIGHT);
    }
    return true;
}

/* Figures */

static bool is_last_line(const Figure *figure)
{
    const json_t *lines = json_object_get(figure->table->spec, "summary");
    return figure->field.spec == json_array_get(lines, json_array_size(lines) - 1);
}

static Style tile_style(const Blueprint *blueprint, const Figure *figure, Style style)
{
    style.fill = blueprint->look.tile.fill;
    style.align = ALIGN_CENTER;
    style.indent = 0;
    /* White lines part the tiles. */
    Border gap = {LINE_THICK, COLOR_WHITE};
    if (figure->cells.left > 1)
        style.borders[SIDE_LEFT] = gap;
    if (figure->cells.right < figure->page->column_count)
        style.borders[SIDE_RIGHT] = gap;
    return style;
}

static Style line_style(const Blueprint *blueprint, const Figure *figure)
{
    Style style = figure->kind == FIGURE_SUMMARY && is_last_line(figure) ? total_style(blueprint)
                                                                         : paint_plain(blueprint);
    if (figure->kind == FIGURE_SUMMARY && !figure->table->timeline)
        style.align = ALIGN_RIGHT;
    if (figure->kind == FIGURE_ASSUMPTION)
        style.borders[SIDE_BOTTOM] = (Border){LINE_THIN, blueprint->look.line};
    return style;
}

static Style value_style(const Blueprint *blueprint, const Figure *figure)
{
    Style style = line_style(blueprint, figure);
    if (figure->kind == FIGURE_KPI) {
        style = tile_style(blueprint, figure, paint_toned(blueprint, blueprint->look.tile));
        style.font.size = MIN(style.font.size + 7, MAX_FONT_SIZE);
    } else if (figure->kind == FIGURE_ASSUMPTION) {
        style.align = ALIGN_RIGHT;
        bool is_input = !figure->field.formula && !figure->cases;
        style.font.color = is_input ? blueprint->look.input.text : style.font.color;
        style.fill = is_input ? blueprint->look.input.fill : style.fill;
        style.font.bold = figure == blueprint->scenario;
    } else if (figure->kind == FIGURE_SUMMARY) {
        style.align = ALIGN_RIGHT;
    } else if (figure->kind == FIGURE_DETAIL) {
        style.wrap = figure->field.type == TYPE_TEXT;
    }
    style.format = figure->field.format;
    return style;
}

int paint_figure_style(Blueprint *blueprint, Figure *figure, GError **error)
{
    formats_settle_figure(blueprint, figure);
    return intern(blueprint, value_style(blueprint, figure), error);
}

static bool paint_tile_label(Blueprint *blueprint, const Figure *figure, GError **error)
{
    Sheet *sheet = figure->page->sheet;
    Range cells = figure->cells;
    Style style = tile_style(blueprint, figure, paint_small(blueprint));
    style.valign = VALIGN_BOTTOM;
    paint_height(blueprint, sheet, cells.top - 1, HEADER_HEIGHT);
    paint_height(blueprint, sheet, cells.top, TILE_VALUE_HEIGHT);
    paint_height(blueprint, sheet, cells.top + 1, GAP_HEIGHT);
    return paint_label(blueprint, sheet, row_cells(cells.top - 1, cells.left, cells.right),
                       figure->field.name, style, error);
}

static bool paint_section(Blueprint *blueprint, const Figure *figure, GError **error)
{
    const SpecSheet *page = figure->page;
    int row = figure->cells.top - 1;
    paint_height(blueprint, page->sheet, row, TOTAL_HEIGHT);
    return paint(blueprint, page->sheet, row_cells(row, 1, page->column_count),
                 paint_toned(blueprint, blueprint->look.total), error) &&
           sheet_set(page->sheet, (Address){row, 1}, value_text(figure_section(figure)), error);
}

static bool paint_line_label(Blueprint *blueprint, const Figure *figure, GError **error)
{
    SpecSheet *page = figure->page;
    int row = figure->cells.top;
    Style style = line_style(blueprint, figure), note = paint_small(blueprint);
    if (figure->kind != FIGURE_ASSUMPTION && !(figure->table && figure->table->timeline))
        style.font.color = style.font.bold ? blueprint->look.header.fill : blueprint->look.muted;
    style.font.bold |= figure == blueprint->scenario;
    if (figure_section(figure) && !paint_section(blueprint, figure, error))
        return false;
    if (!paint_label(blueprint, page->sheet, figure_label_cells(figure), figure->field.name, style,
                     error))
        return false;
    note.borders[SIDE_BOTTOM] = style.borders[SIDE_BOTTOM];
    note.wrap = true;
    const char *text = json_get_text(figure->field.spec, "note", NULL);
    Range rest = row_cells(row, 3, page->column_count), noted = rest;
    noted.left += page->case_count;
    if (figure->kind == FIGURE_ASSUMPTION && figure != blueprint->scenario &&
        !(paint(blueprint, page->sheet, rest, note, error) &&
          (!text || paint_label(blueprint, page->sheet, noted, text, note, error))))
        return false;
    paint_fit_height(blueprint, page->sheet, row,
                     figure->table && is_last_line(figure) ? HEADER_HEIGHT : ROW_HEIGHT);
    return true;
}

static bool paint_figure(Blueprint *blueprint, const Figure *figure, GError **error)
{
    return paint(blueprint, figure->page->sheet, figure->cells, value_style(blueprint, figure),
                 error) &&
           cells_merge(figure->page->sheet, figure->cells, error) &&
           (figure->kind == FIGURE_KPI ? paint_tile_label : paint_line_label)(blueprint, figure,
                                                                              error);
}

/* The frame */

const char *page_title(const SpecSheet *page)
{
    const SpecTable *only = page->tables->len == 1 ? page->tables->pdata[0] : NULL;
    return json_get_text(page->spec, "title",
                         only ? json_get_text(only->spec, "title", page->name) : page->name);
}

static Style title_style(const Blueprint *blueprint)
{
    Style style = paint_toned(blueprint, blueprint->look.title);
    style.font.size = MIN(style.font.size + 4, MAX_FONT_SIZE);
    return style;
}

/* Row 2 is a gap, so a subtitle follows the title in its bar. */
bool paint_title(Blueprint *blueprint, SpecSheet *page, GError **error)
{
    const char *title = page_title(page), *subtitle = json_get_text(page->spec, "subtitle", "");
    if (page == blueprint->pages->pdata[0] && json_get_flag(blueprint->spec, "illustrative", false))
        subtitle = blueprint_text(blueprint, "%s%s%s", subtitle, *subtitle ? "  ·  " : "",
                                  blueprint->look.locale.illustrative);
    Style style = title_style(blueprint);
    paint_height(blueprint, page->sheet, 1, TITLE_HEIGHT);
    row_set_height(page->sheet, 2, TITLE_GAP_HEIGHT);
    /* Merged across several printed pages, the bar would run past the edge of each. */
    int merged = page->last_column > page->column_count ? 1 : page->column_count;
    if (!paint(blueprint, page->sheet, row_cells(1, 1, page->last_column), style, error) ||
        !paint_label(blueprint, page->sheet, row_cells(1, 1, merged), title, style, error))
        return false;
    if (!*subtitle)
        return true;
    subtitle = blueprint_text(blueprint, "     %s", subtitle);
    g_autoptr(GString) runs = g_string_new(NULL);
    cells_write_run(runs, &style.font, title);
    Font font = {blueprint->look.font, MAX(blueprint->look.size - 1, 1),
                 color_blend(style.font.color, style.fill, 0.15)};
    cells_write_run(runs, &font, subtitle);
    return sheet_set_rich(page->sheet, (Address){1, 1},
                          blueprint_text(blueprint, "%s%s", title, subtitle), runs->str, error);
}

bool paint_heading(Blueprint *blueprint, SpecSheet *page, int row, const char *text, GError **error)
{
    Style style = paint_toned(blueprint, (Tone){blueprint->look.tile.text, COLOR_NONE});
    style.font.size = MIN(style.font.size + 1, MAX_FONT_SIZE);
    if (row == page->assumptions_row)
        style.borders[SIDE_BOTTOM] = (Border){LINE_MEDIUM, blueprint->look.header.fill};
    paint_height(blueprint, page->sheet, row, HEADER_HEIGHT);
    return paint_label(blueprint, page->sheet, row_cells(row, 1, page->column_count), text, style,
                       error);
}

static bool paint_notes(Blueprint *blueprint, SpecSheet *page, GError **error)
{
    Style style = paint_small(blueprint);
    style.wrap = true;
    if (page->marks_inputs)
        g_ptr_array_add(page->notes, (char *)blueprint->look.locale.inputs_note);
    int row = page->notes_row;
    EACH (char, note, page->notes) {
        if (!paint_label(blueprint, page->sheet, row_cells(row, 1, page->column_count), note, style,
                         error))
            return false;
        paint_fit_height(blueprint, page->sheet, row++, 15);
    }
    page->last_row = row - 1;
    return true;
}

bool paint_frame(Blueprint *blueprint, SpecSheet *page, GError **error)
{
    EACH (Figure, figure, page->figures)
        if (!paint_figure(blueprint, figure, error))
            return fail_at(error, "'%s'", figure->field.name);
    EACH (SpecTable, table, page->tables)
        if (table->heading_row &&
            !paint_heading(blueprint, page, table->heading_row,
                           json_get_text(table->spec, "title", table->name), error))
            return false;
    if (page->case_count
            ? !scenarios_paint(blueprint, page, error)
            : page->assumptions_row && !paint_heading(blueprint, page, page->assumptions_row,
                                                      blueprint->look.locale.assumptions, error))
        return false;
    return sensitivities_finish(blueprint, page, error) && paint_notes(blueprint, page, error);
}
