#include "edit/cells/records.h"

#include "book/walk.h"
#include "infer/gap.h"
#include "infer/label.h"
#include "infer/table.h"

#include <stdlib.h>

bool listing_find_whole(const OperationCall *call, bool move, Listing *out, GError **error)
{
    if (!listing_find(call, out, error))
        return false;
    if (out->is_stated || range_is_empty(out->rows))
        return true;
    Range near = listing_range(out), far = table_past_gaps(out->sheet, near, out->rows, move);
    return range_equal(near, far) ||
           fail(error, FAIL_REFUSED,
                "the data may go on past an empty %s; give range %s if all of that is one table, "
                "or %s if the rest is separate",
                range_height(far) > range_height(near) ? "row" : "column", range_name(far).text,
                range_name(near).text);
}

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
