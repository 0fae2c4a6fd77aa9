#include "infer/gap.h"

#include "book/table.h"
#include "book/walk.h"
#include "formula/move.h"
#include "infer/column_name.h"
#include "infer/label.h"
#include "infer/row.h"

#define WIDEST_GAP 3 /* Empty rows or columns. What lies further off is another table. */

typedef struct {
    const Sheet *sheet;
    Range whole, rows;
} GapSearch;

static bool row_is_filled(const GapSearch *search, int row)
{
    return sheet_has_content(search->sheet,
                             (Range){row, search->rows.left, row, search->rows.right});
}

/* Whether two rows hold the same kinds of values in most columns, and have the same weight. */
static bool rows_are_alike(const CellGrid *grid, int record, int other)
{
    int filled = 0, alike = 0;
    for (int column = grid->range.left; column <= grid->range.right; column++) {
        GridCell own = grid_cell(grid, record, column), theirs = grid_cell(grid, other, column);
        if (label_is_total(theirs.value))
            return false;
        filled += !value_is_blank(own.value);
        alike += !value_is_blank(own.value) && own.value.kind == theirs.value.kind &&
                 own.style->font.bold == theirs.style->font.bold;
    }
    return alike * 2 > filled;
}

/* The last row, going up or down from `edge`, of the records past each gap. */
static int reach_past_empty_rows(const GapSearch *search, int edge, int step)
{
    Range rows = search->rows;
    CellGrid grid =
        grid_of_sheet(search->sheet, range_with_span(rows, AXIS_ROWS, (Lines){1, MAX_ROWS}));
    if (row_is_filled(search, edge + step))
        return edge; /* A title. */
    for (int row = edge + step, gap = 0; gap <= WIDEST_GAP; row += step) {
        if (!row_is_filled(search, row)) {
            gap++;
            continue;
        }
        /* A table of its own begins with a header, which shows above figures. */
        bool heads_table = gap && step > 0 && !grid_profile(&grid, row).figures &&
                           grid_profile(&grid, rows.bottom).figures &&
                           grid_profile(&grid, row + 1).figures;
        if (gap && (heads_table || !rows_are_alike(&grid, rows.bottom, row)))
            break;
        edge = row;
        gap = 0;
    }
    return edge;
}

/* Whether a column begins in the same row as the data, and ends in its lower half. */
static bool runs_alongside(const GapSearch *search, int column)
{
    const Sheet *sheet = search->sheet;
    Range whole = search->whole;
    if (value_is_blank(sheet_value(sheet, (Address){whole.top, column})) ||
        sheet_table_at(sheet, (Address){whole.top, column}) ||
        !value_is_blank(sheet_value(sheet, (Address){whole.bottom + 1, column})))
        return false;
    int last = search->rows.bottom, gaps = 0;
    while (last > whole.top && value_is_blank(sheet_value(sheet, (Address){last, column})))
        last--;
    for (int row = whole.top; row < last; row++)
        gaps += value_is_blank(sheet_value(sheet, (Address){row, column}));
    /* A short list of its own has no gaps, but remarks on a few records do. */
    return gaps || (last - search->rows.top + 1) * 2 > range_height(search->rows);
}

static bool repeats_header(const GapSearch *search, int column)
{
    Value header = sheet_value(search->sheet, (Address){search->whole.top, MAX(column, 1)});
    if (column < 1 || header.kind != VALUE_TEXT || search->whole.top == search->rows.top)
        return false;
    g_autoptr(ColumnNames) names =
        column_names_in_row(search->sheet, search->whole.top, search->rows);
    g_autoptr(GArray) namesakes = column_names_find(names, header.text);
    return namesakes->len > 0;
}

/* The last column, going left or right from `edge`, that may hold more of each record. */
static int reach_past_empty_columns(const GapSearch *search, int edge, int step)
{
    int top = search->whole.top;
    bool joined = false;
    for (int column = edge + step; column >= 1 && abs(column - edge) <= WIDEST_GAP + 1;
         column += step) {
        /* The same headers again belong to a copy or a summary. */
        if (repeats_header(search, column) && repeats_header(search, column + step))
            break;
        bool goes_on = joined && column == edge + step &&
                       !value_is_blank(sheet_value(search->sheet, (Address){top, column}));
        if (goes_on || runs_alongside(search, column)) {
            edge = column;
            joined = true;
        }
    }
    return edge;
}

Range table_past_gaps(const Sheet *sheet, Range whole, Range rows, bool sideways)
{
    GapSearch search = {.sheet = sheet, .whole = whole, .rows = rows};
    Range far = whole;
    if (whole.bottom == rows.bottom) /* Totals end a table. */
        far.bottom = reach_past_empty_rows(&search, whole.bottom, 1);
    /* Above one column of text, a title cannot be told from an entry. */
    if (range_width(whole) > 1 || whole.top == rows.top)
        far.top = reach_past_empty_rows(&search, whole.top, -1);
    if (sideways) {
        far.left = reach_past_empty_columns(&search, whole.left, -1);
        far.right = reach_past_empty_columns(&search, whole.right, 1);
    }
    return far;
}
