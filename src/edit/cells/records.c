#include "edit/cells/records.h"

#include "book/walk.h"
#include "infer/label.h"
#include "infer/table.h"

#include <stdlib.h>

#define WIDEST_GAP 3 /* Empty rows or columns. What lies further off is another table. */

/* Gaps */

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
static int reach_past_empty_rows(const Listing *listing, int edge, int step)
{
    Range rows = listing->rows;
    CellGrid grid =
        grid_of_sheet(listing->sheet, range_with_span(rows, AXIS_ROWS, (Lines){1, MAX_ROWS}));
    if (listing_row_is_filled(listing, edge + step))
        return edge; /* A title. */
    for (int row = edge + step, gap = 0; gap <= WIDEST_GAP; row += step) {
        if (!listing_row_is_filled(listing, row)) {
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
static bool runs_alongside(const Listing *listing, int column)
{
    const Sheet *sheet = listing->sheet;
    Range whole = listing_range(listing);
    if (value_is_blank(sheet_value(sheet, (Address){whole.top, column})) ||
        sheet_table_at(sheet, (Address){whole.top, column}) ||
        !value_is_blank(sheet_value(sheet, (Address){whole.bottom + 1, column})))
        return false;
    int last = listing->rows.bottom, gaps = 0;
    while (last > whole.top && value_is_blank(sheet_value(sheet, (Address){last, column})))
        last--;
    for (int row = whole.top; row < last; row++)
        gaps += value_is_blank(sheet_value(sheet, (Address){row, column}));
    /* A short list of its own has no gaps, but remarks on a few records do. */
    return gaps || (last - listing->rows.top + 1) * 2 > range_height(listing->rows);
}

static bool repeats_header(const Listing *listing, int column)
{
    Value header = sheet_value(listing->sheet, (Address){listing->header_row, MAX(column, 1)});
    return column >= 1 && header.kind == VALUE_TEXT && listing_header_column(listing, header.text);
}

/* The last column, going left or right from `edge`, that may hold more of each record. */
static int reach_past_empty_columns(const Listing *listing, int edge, int step)
{
    int top = listing_range(listing).top;
    bool joined = false;
    for (int column = edge + step; column >= 1 && abs(column - edge) <= WIDEST_GAP + 1;
         column += step) {
        /* The same headers again belong to a copy or a summary. */
        if (repeats_header(listing, column) && repeats_header(listing, column + step))
            break;
        bool goes_on = joined && column == edge + step &&
                       !value_is_blank(sheet_value(listing->sheet, (Address){top, column}));
        if (goes_on || runs_alongside(listing, column)) {
            edge = column;
            joined = true;
        }
    }
    return edge;
}

bool listing_find_whole(const OperationCall *call, bool move, Listing *out, GError **error)
{
    if (!listing_find(call, out, error))
        return false;
    if (out->is_stated || range_is_empty(out->rows))
        return true;
    Range near = listing_range(out), far = near;
    if (!out->totals_row)
        far.bottom = reach_past_empty_rows(out, near.bottom, 1);
    /* Above one column of text, a title cannot be told from an entry. */
    if (range_width(near) > 1 || !out->header_row)
        far.top = reach_past_empty_rows(out, near.top, -1);
    if (move) {
        far.left = reach_past_empty_columns(out, near.left, -1);
        far.right = reach_past_empty_columns(out, near.right, 1);
    }
    return range_equal(near, far) ||
           fail(error, FAIL_REFUSED,
                "the data may go on past an empty %s; give range %s if all of that is one table, "
                "or %s if the rest is separate",
                range_height(far) > range_height(near) ? "row" : "column", range_name(far).text,
                range_name(near).text);
}

/* Subtotals */

/* Marks the rows in which a formula sums other rows of its own column. */
static void mark_summing_rows(const Sheet *sheet, Range rows, bool *is_total)
{
    const Formula *seen = NULL;
    EACH_FORMULA_CELL (cell, at, sheet, rows) {
        const Formula *formula = cell_formula(sheet, cell);
        bool sums = formula != seen &&
                    (strstr(formula->text, "SUM(") || strstr(formula->text, "SUBTOTAL("));
        seen = formula;
        if (!sums)
            continue;
        g_autofree char *text = sheet_formula_text(sheet, at);
        Range summed = formula_totalled_cells(text, at.column);
        if (!range_is_empty(summed) && range_overlaps(summed, rows))
            is_total[at.row - rows.top] = true;
    }
}

GArray *listing_subtotals(Listing *listing)
{
    Range rows = listing->rows;
    GArray *numbers = g_array_new(false, false, sizeof(int));
    if (range_is_empty(rows))
        return numbers;
    rows.bottom = MAX(rows.bottom, listing->totals_row);
    CellGrid grid = grid_of_sheet(listing->sheet, rows);
    g_autoptr(GArray) labelled = table_find_totals(&grid);
    g_autofree bool *is_total = g_new0(bool, range_height(rows));
    EACH_ITEM (const RowVerdict, verdict, labelled)
        is_total[verdict->row - rows.top] = true;
    mark_summing_rows(listing->sheet, rows, is_total);
    if (!listing->totals_row && rows.bottom > rows.top && is_total[rows.bottom - rows.top])
        listing->totals_row = listing->rows.bottom--;
    for (int row = rows.top; row <= listing->rows.bottom; row++)
        if (is_total[row - rows.top])
            g_array_append_val(numbers, row);
    return numbers;
}

bool listing_require_no_subtotals(Listing *listing, const char *action, GError **error)
{
    g_autoptr(GArray) subtotals = listing_subtotals(listing);
    if (!subtotals->len)
        return true;
    int first = g_array_index(subtotals, int, 0);
    Range group = listing->rows;
    if (first > group.top) {
        group.bottom = first - 1;
    } else { /* The subtotals stand above their groups. */
        group.top = first + 1;
        group.bottom = subtotals->len > 1 ? g_array_index(subtotals, int, 1) - 1 : group.bottom;
    }
    return fail(error, FAIL_REFUSED,
                "row %d is a subtotal, so the rows are in groups; to %s one group, give its range, "
                "such as %s",
                first, action, range_name(group).text);
}
