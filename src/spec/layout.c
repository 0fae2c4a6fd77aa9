/* Stacking a sheet's blocks from the top down. */
#include "spec/statement.h"

#include "infer/quantity.h"

#include <math.h>

#define HALF_A_CENT 0.005
#define MOST_STATEMENT_LINES 200 /* A longer table is a list of records. */
#define FIRST_ROW 3              /* Below the title and its gap. */
#define MOST_TILES_ACROSS 5
#define TILE_ROWS 3         /* A label, a value and a gap. */
#define SHORT_TABLE_ROWS 26 /* Below longer tables, charts would be out of sight. */
#define COLUMNS_FOR_TWO_CHARTS 4

int page_figure_count(const SpecSheet *page, FigureKind kind)
{
    int count = 0;
    EACH (Figure, figure, page->figures)
        count += figure->kind == kind;
    return count;
}

static bool has_summary(const SpecTable *table)
{
    return json_object_get(table->spec, "summary") != NULL;
}

static bool has_money(const SpecTable *table)
{
    EACH (SpecColumn, column, table->columns)
        if (column->field.type == TYPE_CURRENCY)
            return true;
    return false;
}

/* Whether the number in this row is an earlier one, less all of those between them. */
static bool is_remainder(const Value *values, int row)
{
    double between = 0;
    for (int above = row - 1;
         values[row].kind == VALUE_NUMBER && above >= 0 && values[above].kind == VALUE_NUMBER;
         above--) {
        /* Costs may be written with a minus sign or without. */
        if (between &&
            fabs(values[above].number - fabs(between) - values[row].number) < HALF_A_CENT)
            return true;
        between += values[above].number;
    }
    return false;
}

/* A statement with typed results: a line such as "Gross profit" is what others leave over. */
static bool is_typed_statement(const SpecTable *table)
{
    const Value *labels = table_column(table, 0)->values;
    if (table->from || !labels || table->count > MOST_STATEMENT_LINES)
        return false;
    for (int row = 0; row < table->count; row++) {
        if (labels[row].kind != VALUE_TEXT || !quantity_has(labels[row].text, "difference"))
            continue;
        EACH (const SpecColumn, column, table->columns)
            if (column->values && is_remainder(column->values, row))
                return true;
    }
    return false;
}

static bool wants_totals(const SpecTable *table)
{
    const json_t *given = json_object_get(table->spec, "totals");
    const char *word = json_string_value(given);
    if (json_is_false(given) || (word && word_is_one_of(word, "false no none")))
        return false;
    bool is_plan = json_object_get(table->spec, "gantt"); /* Its tasks overlap in time. */
    bool asked = (given && !json_is_null(given)) || table->had_total_row, is_summed = !is_plan,
         adds_up = false;
    EACH (SpecColumn, column, table->columns) {
        asked |= !g_str_equal(json_get_text(column->field.spec, "total", "none"), "none");
        /* Neither a statement's lines add up, nor marks that are averaged. */
        is_summed &=
            !column->has_formula_cells &&
            !(formula_uses(column->field.formula, "AVERAGE") &&
              formula_uses(column->field.formula, ", :") && !table->from && !has_money(table));
        adds_up |= column->index > 1 && !column->may_be_codes && field_may_add_up(&column->field) &&
                   !json_object_get(column->field.spec, "total");
    }
    return asked || (adds_up && table->count > 1 && is_summed && !has_summary(table) &&
                     !is_typed_statement(table));
}

/* Lines that all speak of one column stand under it; any others under the last. */
static int summary_column(const SpecTable *table)
{
    if (table->timeline)
        return 2;
    const SpecColumn *named = NULL;
    bool agree = true;
    EACH (Figure, figure, table->page->figures) {
        g_auto(GStrv) pieces = g_strsplit_set(
            figure->table == table && figure->field.formula ? figure->field.formula : "", "[]", -1);
        for (unsigned i = 1; i < g_strv_length(pieces); i += 2) {
            const SpecColumn *column = table_find(table, pieces[i], NULL, NULL);
            agree &= !column || !named || column == named;
            named = column ? column : named;
        }
    }
    return named && agree && named->index > 1 ? named->index : MAX(table_width(table), 2);
}

static int place_rows(Blueprint *blueprint, SpecTable *table, int row)
{
    bool grouped = json_object_get(table->spec, "gantt");
    EACH (SpecColumn, column, table->columns)
        grouped |= column->group != NULL;
    table->group_row = grouped ? row++ : 0;
    table->header_row = row;
    table->has_totals = wants_totals(table);
    const char *label = json_get_text(table->spec, "totals", "true");
    table->total_label =
        word_is_one_of(label, "true yes sum") ? blueprint->look.locale.total : label;
    if (table->is_limited)
        table->total_label =
            blueprint_text(blueprint, "%s (1–%d)", table->total_label, table->count);
    return row + 1 + table->count + table->has_totals;
}

static int place_table(Blueprint *blueprint, SpecTable *table, int row)
{
    SpecSheet *page = table->page;
    bool titled = table->spec != page->spec &&
                  page->tables->len + page_figure_count(page, FIGURE_ASSUMPTION) > 1 &&
                  (json_object_get(table->spec, "title") || json_object_get(table->spec, "name"));
    table->heading_row = titled ? row++ : 0;
    row = table->timeline ? statement_place(table, row) + has_summary(table)
                          : place_rows(blueprint, table, row);
    EACH (Figure, figure, page->figures)
        if (figure->table == table) {
            figure->cells = range_of((Address){row, summary_column(table)});
            row++;
        }
    return row + 1;
}

static int place_list(const Blueprint *blueprint, SpecSheet *page, FigureKind kind, int row)
{
    int first = row;
    EACH (Figure, figure, page->figures)
        if (figure->kind == kind && figure != blueprint->scenario) {
            row += figure_section(figure) ? 1 : 0;
            figure->cells = (Range){row, 2, row, kind == FIGURE_DETAIL ? page->column_count : 2};
            row++;
        }
    return row + (row > first);
}

/* Each in one column for now: the widths decide the rest. */
static int place_tiles(SpecSheet *page, int row)
{
    int index = 0, end = row;
    EACH (Figure, figure, page->figures)
        if (figure->kind == FIGURE_KPI) {
            int top = row + index / page->tiles_across * TILE_ROWS;
            figure->cells = range_of((Address){top + 1, 1 + index++ % page->tiles_across});
            end = top + TILE_ROWS;
        }
    return end;
}

static int place_charts(SpecSheet *page, int row)
{
    if (!page->chart_columns)
        return row;
    page->chart_row = row;
    return row +
           ((int)page->charts->len + page->chart_columns - 1) / page->chart_columns * CHART_ROWS;
}

static void count_columns(SpecSheet *page)
{
    int columns = MAX(sensitivities_width(page), 1), table_rows = 0;
    EACH (SpecTable, table, page->tables) {
        if (table->timeline) {
            int labels = statement_first_column(table) - 1;
            columns = MAX(columns, labels + statement_page_periods(table));
            page->last_column = MAX(page->last_column, labels + table->count);
            continue;
        }
        columns = MAX(columns, table_width(table));
        table_rows += table->count;
    }
    EACH (Figure, figure, page->figures) {
        bool noted =
            figure->kind == FIGURE_ASSUMPTION && json_object_get(figure->field.spec, "note");
        columns = MAX(columns, 2 + page->case_count + noted);
    }
    int tiles = page_figure_count(page, FIGURE_KPI);
    int room = page->tables->len ? MIN(columns, MOST_TILES_ACROSS) : MOST_TILES_ACROSS;
    int tile_rows = MAX((tiles + room - 1) / room, 1);
    page->tiles_across = (tiles + tile_rows - 1) / tile_rows;
    page->column_count = MAX(columns, page->tiles_across);
    page->last_column = MAX(page->last_column, page->column_count);

    bool is_dashboard = tiles && page->tables->len > 1;
    bool is_narrow =
        page->tables->len && !page->figures->len && page->column_count < COLUMNS_FOR_TWO_CHARTS;
    bool beside = !page_statement(page) && !json_object_get(page->spec, "gantt") &&
                  (is_narrow || (table_rows > SHORT_TABLE_ROWS && !is_dashboard));
    bool is_wide = page->column_count >= COLUMNS_FOR_TWO_CHARTS || !page->tables->len;
    page->chart_columns = !page->charts->len || beside       ? 0
                          : page->charts->len > 1 && is_wide ? 2
                                                             : 1;
}

bool layout_rows(Blueprint *blueprint, SpecSheet *page, GError **error)
{
    count_columns(page);
    int row = place_tiles(page, place_list(blueprint, page, FIGURE_DETAIL, FIRST_ROW));
    bool is_its_title = row == FIRST_ROW && !page->tables->len && !page->case_count &&
                        names_alike(page_title(page), blueprint->look.locale.assumptions);
    if (blueprint->scenario && blueprint->scenario->page == page) {
        blueprint->scenario->cells = range_of((Address){row, 2});
        row += 2;
    }
    page->assumptions_row = page_figure_count(page, FIGURE_ASSUMPTION) && !is_its_title ? row++ : 0;
    row = place_list(blueprint, page, FIGURE_ASSUMPTION, row);
    bool charts_first = page->tiles_across && page->tables->len > 1;
    if (charts_first)
        row = place_charts(page, row);
    EACH (SpecTable, table, page->tables)
        if (row < MAX_ROWS)
            row = place_table(blueprint, table, row);
    row = sensitivities_place(page, row);
    if (!charts_first)
        row = place_charts(page, row);
    page->notes_row = row;
    return row + page->notes->len < MAX_ROWS ||
           fail(error, FAIL_LIMIT, "sheet '%s' would need more than Excel's %d rows", page->name,
                MAX_ROWS);
}
