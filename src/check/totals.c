#include "check/totals.h"

#include "book/style.h"
#include "formula/token.h"
#include "infer/line.h"
#include "infer/table.h"

#define MOST_LEFT_OUT 200

static bool is_aggregate(const char *name)
{
    static const char *const names[] = {"SUM",   "SUBTOTAL", "AVERAGE", "MEDIAN", "MIN", "MAX",
                                        "COUNT", "COUNTA",   "NPV",     "IRR",    NULL};
    return g_strv_contains(names, name);
}

bool total_read(Sheet *sheet, Address at, TotalledCells *total)
{
    const Formula *formula = sheet_formula_at(sheet, at);
    if (!formula || !strchr(formula->text, ':') || strlen(formula->text) > 200)
        return false;
    char scratch[512];
    Lexer lexer = lexer_start(formula->text, scratch);
    bool aggregating = false, is_rate = false;
    *total = (TotalledCells){0};
    for (Token token; lexer_next(&lexer, &token);) {
        if (token.kind == TOKEN_FUNCTION) {
            aggregating = is_aggregate(token.name);
            is_rate = g_str_equal(token.name, "NPV");
        }
        is_rate &= token.kind != TOKEN_SYMBOL || token.symbol != ',';
        if (token.kind != TOKEN_REFERENCE || is_rate)
            continue;
        if (total->sheet || !aggregating || token.reference.shape != SHAPE_AREA || token.book ||
            token.last_sheet)
            return false;
        total->sheet = token.sheet ? book_find_sheet(sheet->book, token.sheet) : sheet;
        total->range = reference_seen_from(&token.reference, formula->origin, at);
    }
    return total->sheet && !range_is_empty(total->range);
}

bool cell_is_subtotal(Sheet *sheet, Address at, Axis axis)
{
    const Formula *formula = sheet_formula_at(sheet, at);
    if (!formula)
        return false;
    int in_line = 0;
    EACH_TOKEN (token, formula->text) {
        if (token.kind == TOKEN_FUNCTION && g_str_equal(token.name, "SUBTOTAL"))
            return true;
        if (token.kind != TOKEN_REFERENCE || token.sheet)
            continue;
        Range range = reference_seen_from(&token.reference, formula->origin, at);
        if (axis == AXIS_COLUMNS ? range.left == at.column && range.right == at.column
                                 : range.top == at.row && range.bottom == at.row)
            in_line += token.reference.shape == SHAPE_CELL ? 1 : 2;
    }
    return in_line >= 2;
}

/* Whether a number beside the range is more of the same data, not a heading or a subtotal. */
static bool continues_block(Sheet *sheet, Address at, const Cell *edge, Axis axis)
{
    const Cell *cell = sheet_cell(sheet, at);
    if (cell_value(cell).kind != VALUE_NUMBER ||
        (figure_is_year(cell->number) && !figure_is_year(edge->number)) ||
        cell_is_subtotal(sheet, at, axis))
        return false;
    const Style *style = book_style(sheet->book, (int)cell->style);
    const Style *usual = book_style(sheet->book, (int)edge->style);
    return !(style_differences(style, usual) & (STYLE_FORMAT | STYLE_BOLD));
}

static int count_beyond(Sheet *sheet, Address edge, Axis axis, int side, Address total)
{
    const Cell *last = sheet_cell(sheet, edge);
    int count = 0;
    for (; cell_value(last).kind == VALUE_NUMBER && count < MOST_LEFT_OUT; count++) {
        Address at = line_step(edge, axis, side * (count + 1));
        if (address_equal(total, at) || !continues_block(sheet, at, last, axis))
            break;
    }
    return count;
}

Range total_whole_block(Sheet *sheet, Address at, TotalledCells total, Axis axis)
{
    Range range = total.range;
    Address first = range_corner(range), last = {range.bottom, range.right};
    Address self = total.sheet == sheet ? at : (Address){0};
    int length = axis == AXIS_COLUMNS ? range_height(range) : range_width(range);
    int before = count_beyond(total.sheet, first, axis, -1, self);
    int after = count_beyond(total.sheet, last, axis, 1, self);
    bool closes_block = false;
    for (int gap = 1; gap <= 2; gap++)
        closes_block |= range_contains(range_of(self), line_step(last, axis, after + gap));
    /* Away from the block, or across it, part of a block is often meant: a quarter, a forecast. */
    bool is_slip = before == 0 && after * 4 <= length;
    if (closes_block)
        is_slip = axis == AXIS_COLUMNS ? before <= 2 && before < length
                                       : before == 0 && after * 2 <= length;
    if (!is_slip || after == MOST_LEFT_OUT)
        return range;
    return range_union(range_of(line_step(first, axis, -before)),
                       range_of(line_step(last, axis, after)));
}
