#include "tools/outline_lines.h"

#include "book/walk.h"
#include "check/brief.h"
#include "infer/line.h"

#define FEWEST_PERIODS 3
#define TALLEST_MODEL 5000 /* A taller sheet is a list, and is not loaded to find out. */
#define MOST_STRETCHES 5

bool block_is_model(Sheet *sheet, const Block *block)
{
    int with_formulas = 0;
    for (int i = 0; i < range_width(block->range); i++)
        with_formulas += block->columns[i].run_count > 0;
    if (with_formulas < FEWEST_PERIODS || sheet_extent(sheet).bottom > TALLEST_MODEL ||
        !sheet_load(sheet, NULL))
        return false;
    int across = 0, down = 0;
    EACH_FORMULA_CELL (cell, at, sheet, block->range) {
        const Formula *formula = cell_formula(sheet, cell);
        /* A row of totals is filled across in any table. */
        across +=
            at.row != block->totals_row &&
            formulas_fill_alike(formula, sheet_formula_at(sheet, line_step(at, AXIS_ROWS, 1)));
        down +=
            formulas_fill_alike(formula, sheet_formula_at(sheet, line_step(at, AXIS_COLUMNS, 1)));
    }
    return across >= FEWEST_PERIODS - 1 && across > down;
}

/* One filled formula, or typed values of one kind. */
static int stretch_length(const Sheet *sheet, Address at)
{
    if (sheet_formula_at(sheet, at))
        return line_filled_length(sheet, at, AXIS_ROWS);
    int length = 1;
    for (Address next; (next = line_step(at, AXIS_ROWS, length)).row; length++)
        if (sheet_formula_at(sheet, next) ||
            sheet_value(sheet, next).kind != sheet_value(sheet, at).kind)
            break;
    return length;
}

static void append_value_at(GString *out, Sheet *sheet, Address at)
{
    brief_append_value(out, sheet->book, sheet_value(sheet, at), sheet_style(sheet, at));
}

static void append_stretch(GString *out, Sheet *sheet, Address first, Address last)
{
    g_autofree char *formula = sheet_formula_text(sheet, first);
    g_string_append_printf(out, "%s ",
                           range_name(range_union(range_of(first), range_of(last))).text);
    if (formula)
        brief_append_formula(out, formula);
    if (sheet_value(sheet, first).kind == VALUE_EMPTY)
        return;
    append_value_at(g_string_append(out, formula ? " → " : ""), sheet, first);
    if (last.column > first.column)
        append_value_at(g_string_append(out, last.column > first.column + 1 ? " … " : ", "), sheet,
                        last);
}

static json_t *describe_line(Sheet *sheet, Range row)
{
    GString *out = g_string_new(NULL);
    g_string_printf(out, "%d", row.top);
    int done = 0, stretches = 0;
    EACH_CELL_IN (cell, at, sheet, row) {
        if (at.column <= done || !cell_is_filled(sheet, cell))
            continue;
        bool is_label = !done && cell->kind == VALUE_TEXT && !cell_formula(sheet, cell);
        done = at.column + (is_label ? 0 : stretch_length(sheet, at) - 1);
        if (is_label)
            append_value_at(g_string_append_c(out, ' '), sheet, at);
        else if (++stretches <= MOST_STRETCHES)
            append_stretch(g_string_append(out, stretches > 1 ? "; " : ": "), sheet, at,
                           (Address){at.row, done});
    }
    if (stretches > MOST_STRETCHES)
        g_string_append_printf(out, "; %d more", stretches - MOST_STRETCHES);
    return json_take_string(out);
}

json_t *outline_lines(Sheet *sheet, Range range, int most)
{
    json_t *lines = json_array();
    int row = range.top;
    for (; row <= range.bottom && row < range.top + most; row++)
        json_array_append_new(lines,
                              describe_line(sheet, (Range){row, range.left, row, range.right}));
    if (row <= range.bottom)
        json_array_append_new(lines, json_sprintf("and %d more", range.bottom - row + 1));
    return lines;
}
