/*
 * Departures from the design system, in a workbook that is being made. Only a sheet that is one
 * plain table is held to its layout: a dashboard, an invoice or a form has a layout of its own.
 */
#include "check/fault.h"

#include "book/conditional.h"
#include "book/drawing.h"
#include "book/layout.h"
#include "book/style.h"
#include "book/table.h"
#include "infer/block.h"
#include "infer/label.h"
#include "infer/periods.h"

#define LOWEST_HEADER 5 /* Below a title, a gap and group headers. */
#define FEWEST_DATA_ROWS 4
#define MOST_ROWS_BELOW 2 /* More make it a form, or one table of several. */
#define EDGE_ROWS 500     /* Deeper in a list than any report's totals, no label is looked up. */
#define TITLE_HEIGHT 28
#define GAP_HEIGHT 6
#define HEADER_HEIGHT 22

static RowProfile span_of(const Sheet *sheet, int number)
{
    CellGrid grid = grid_of_sheet(sheet, (Range){number, 1, number, sheet->column_count});
    return grid_profile(&grid, number);
}

static bool is_heading(RowProfile row)
{
    return row.texts == row.filled && row.filled >= 2 && row.filled == row.right - row.left + 1;
}

/* Labels with gaps between them, right above a full row of headers. */
static bool is_group_row(Sheet *sheet, int number)
{
    RowProfile own = span_of(sheet, number), below = span_of(sheet, number + 1);
    return number > 1 && own.filled && own.texts == own.filled && !is_heading(own) &&
           is_heading(below) && own.right > below.left;
}

/* The header and data of the table that makes up the sheet; empty when it is something else. */
static Range find_table(Sheet *sheet, const Block *block)
{
    if (!block || !block->header_row || block->header_row > LOWEST_HEADER)
        return (Range){0};
    RowProfile header = span_of(sheet, block->header_row);
    Range table = {block->header_row, header.left, block->range.bottom, header.right};
    bool is_plain =
        is_heading(header) && header.filled >= 3 && table.bottom - table.top >= FEWEST_DATA_ROWS;
    for (int row = 1; is_plain && row < table.top; row++) {
        RowProfile above = span_of(sheet, row);
        is_plain = above.filled <= 1 || is_group_row(sheet, row) ||
                   range_width(sheet_merge_at(sheet, (Address){row, above.right})) > 1;
    }
    /* An invoice ends in a few sparse rows, within its block or below it. */
    while (table.bottom > table.top && span_of(sheet, table.bottom).filled * 2 < header.filled)
        table.bottom--;
    int rows_below = 0;
    for (int row = table.bottom + 1; row <= sheet->row_count && rows_below <= MOST_ROWS_BELOW;
         row++)
        rows_below += sheet_row(sheet, row)->count > 1 && span_of(sheet, row).filled > 1;
    return is_plain && rows_below <= MOST_ROWS_BELOW ? table : (Range){0};
}

static const Style *style_at(Sheet *sheet, int row, int column)
{
    return sheet_style_at(sheet, (Address){row, column});
}

static bool is_banded(Sheet *sheet, Range table)
{
    g_autoptr(GArray) rules = conditional_rules_read(sheet);
    EACH_ITEM (const ConditionalRule, rule, rules) {
        const char *formula = rule->formulas[0];
        if (formula && (strstr(formula, "ROW(") || strstr(formula, "SUBTOTAL(")))
            return true;
    }
    for (int column = table.left; column <= table.right; column++)
        for (int row = table.top + 2; row <= MIN(table.bottom, table.top + 8); row++)
            if (style_at(sheet, row, column)->fill != style_at(sheet, table.top + 1, column)->fill)
                return true;
    return false;
}

/* Lines over periods are parted by rules and headings, and not by bands. They may span pages. */
static bool is_statement(Sheet *sheet, Range table)
{
    PeriodHeader header = periods_in_row(sheet, table.top);
    return header.columns.last == table.right && header.columns.first <= table.left + 2;
}

static void lack(GString *list, const char *what)
{
    g_string_append_printf(list, "%s%s", list->len ? "; " : "", what);
}

/* A larger font or a wrapped header needs more, so only less is a departure. */
static void check_heights(Sheet *sheet, Range table, GString *lacks)
{
    if (sheet_row_height(sheet, 1) < TITLE_HEIGHT)
        lack(lacks, "a height of 28 for row 1");
    if (table.top == 2 || span_of(sheet, 2).filled || sheet_row_height(sheet, 2) > GAP_HEIGHT)
        lack(lacks, "a blank row 2 of height 6");
    if (sheet_row_height(sheet, table.top) < HEADER_HEIGHT)
        lack(lacks, "a height of 22 for its header");
}

/* A group's label that is followed by empty cells, or repeated, covers them. */
static void check_groups(Sheet *sheet, Range table, GString *lacks)
{
    if (!is_group_row(sheet, table.top - 1))
        return;
    for (Address at = {table.top - 1, table.left + 1}; at.column < table.right; at.column++) {
        Value label = sheet_value(sheet, at),
              next = sheet_value(sheet, (Address){at.row, at.column + 1});
        Range merge = sheet_merge_at(sheet, at);
        if (!value_is_blank(label) && range_equal(merge, range_of(at)) &&
            (value_is_blank(next) || value_identical(label, next)) &&
            style_at(sheet, at.row, at.column)->fill ==
                style_at(sheet, at.row, at.column + 1)->fill) {
            lack(lacks, "a merge across the columns of the group in ");
            g_string_append(lacks, address_name(at).text);
            return;
        }
    }
}

static void check_layout(Checker *checker, Sheet *sheet, Range table)
{
    g_autoptr(GString) lacks = g_string_new(NULL);
    Address corner = range_corner(table), title = {1, span_of(sheet, 1).left};
    const Style *header = style_at(sheet, table.top, table.left);
    bool styled_table = sheet_table_at(sheet, corner) != NULL;
    if (table.top == 1 || !title.column)
        lack(lacks, "a title bar in row 1 (merged across the data, height 28), then a blank row 2 "
                    "(height 6)");
    else if (sheet_merge_at(sheet, title).right < table.right && !is_statement(sheet, table))
        lack(lacks, "a title that is merged across the data");
    if (table.top > 1 && title.column)
        check_heights(sheet, table, lacks);
    check_groups(sheet, table, lacks);
    if (!styled_table && (!header->font.bold || header->fill == COLOR_NONE))
        lack(lacks, "a bold header on a filled band (white on #1F4E78, height 22)");
    if (!styled_table && !is_statement(sheet, table) && !is_banded(sheet, table))
        lack(lacks, "banded data rows");
    if (sheet_frozen(sheet).row < table.top) {
        lack(lacks, "panes frozen at ");
        g_string_append(lacks, address_name((Address){table.top + 1, table.left + 1}).text);
    }
    if (lacks->len)
        fault_add(checker, CODE_OFF_DESIGN, sheet, table, "the table lacks %s", lacks->str);
}

static void check_accents(Checker *checker, Sheet *sheet, Range table)
{
    g_autoptr(GArray) rules = conditional_rules_read(sheet);
    bool has_drawing = false;
    EACH_SHEET (other, sheet->book)
        has_drawing |= drawing_part(other) != NULL;
    if (!has_drawing && !rules->len && !is_statement(sheet, table))
        fault_add(checker, CODE_OFF_DESIGN, sheet, table,
                  "nothing points to what matters; consider a chart, or a conditional format")
            ->severity = SEVERITY_NOTE;
}

/* In the main table's totals row, and beside any other label of a total. */
static void check_totals(Checker *checker, Sheet *sheet, const Block *block)
{
    Range records = block_data(block);
    records.top += EDGE_ROWS;
    records.bottom -= EDGE_ROWS;
    Value label = value_empty(); /* The last text, which labels the numbers right of it. */
    int label_row = 0;
    EACH_CELL (cell, at, sheet) {
        if (range_contains(records, at))
            continue;
        if (cell->kind == VALUE_TEXT) {
            label = cell_value(cell);
            label_row = at.row;
        }
        const Cell *above =
            at.row == label_row ? sheet_cell(sheet, (Address){at.row - 1, at.column}) : NULL;
        if (!above || above->kind != VALUE_NUMBER || cell->kind != VALUE_NUMBER ||
            cell_formula(sheet, cell))
            continue;
        if (at.row != block->totals_row && !label_is_total(label))
            label_row = 0;
        else
            fault_add(checker, CODE_OFF_DESIGN, sheet, range_of(at),
                      "a total is typed in; make it a formula, so that it follows the data");
    }
}

void check_design(Checker *checker, Sheet *sheet)
{
    g_autoptr(Blocks) blocks = blocks_find(sheet, WHOLE_SHEET, NULL);
    const Block *block = blocks ? blocks_nth(blocks, 0) : NULL;
    Range table = find_table(sheet, block);
    if (!range_is_empty(table)) {
        check_layout(checker, sheet, table);
        check_accents(checker, sheet, table);
    }
    if (block)
        check_totals(checker, sheet, block);
}
