#include "edit/cells/records.h"

#include "book/table.h"
#include "edit/cells/roles.h"
#include "formula/rewrite.h"
#include "infer/gap.h"
#include "infer/label.h"
#include "infer/quantity.h"
#include "infer/row.h"
#include "infer/vocabulary.h"
#include "render/measure/measure.h"

#define MOST_ROWS_BEFORE_TOTAL 3 /* Empty ones. What lies further off is another table. */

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

bool listing_require_one_group(Listing *listing, bool sorts, GError **error)
{
    g_auto(RowRoles) roles = listing_roles(listing);
    listing_keep_records(listing, &roles);
    Range group = listing->rows;
    int subtotal = roles_find(&roles, group, ROLE_TOTAL);
    int heading = sorts && !listing->is_stated ? roles_find(&roles, group, ROLE_CAPTION) : 0;
    if (!subtotal && !heading)
        return true;
    int row = subtotal && (!heading || subtotal < heading) ? subtotal : heading;
    group.bottom = MAX(row - 1, group.top);
    return fail(error, FAIL_REFUSED,
                "row %d is a %s, so the rows are in groups; to %s one group, give its range, "
                "such as %s",
                row, row == subtotal ? "subtotal" : "heading", sorts ? "sort" : "add to",
                range_name(group).text);
}

static bool totals_listing(const Listing *listing, int row)
{
    Range rows = listing->rows;
    CellGrid grid =
        grid_of_sheet(listing->sheet, range_with_span(rows, AXIS_ROWS, (Lines){row, row}));
    bool has_label = false, has_sum = false;
    for (Address at = {row, rows.left}; at.column <= rows.right; at.column++) {
        g_autofree char *text = sheet_formula_text(listing->sheet, at);
        EACH_TOKEN (token, text ? text : "") {
            Range read = token.reference.range;
            if (token.kind != TOKEN_REFERENCE || token.sheet || read.left != at.column)
                continue;
            /* It takes in other blocks too. */
            if (read.top < listing_range(listing).top)
                return false;
            has_sum |= range_covers(read, listing_cells(listing, at.column)) && strstr(text, "SU");
        }
        has_label |= label_is_total(sheet_value(listing->sheet, at));
    }
    return has_sum || (has_label && grid_profile(&grid, row).figures);
}

void listing_reach_distant_total(Listing *listing)
{
    if (listing->totals_row || range_is_empty(listing->rows) ||
        sheet_table_overlapping(listing->sheet, listing->rows))
        return;
    int first = listing->rows.bottom + 1, row = first;
    while (row < first + MOST_ROWS_BEFORE_TOTAL && !listing_row_is_filled(listing, row))
        row++;
    if (row > first && row <= MAX_ROWS && totals_listing(listing, row))
        listing->totals_row = row;
}

/* "2025" and "2026", "Q1" and "Q2", "May" and "June". */
static bool are_of_one_series(const char *one, const char *other)
{
    if (!strpbrk(one, "0123456789") || !strpbrk(other, "0123456789"))
        return quantity_is(one, "ordinal") && quantity_is(other, "ordinal");
    g_autofree char *first = g_strdelimit(g_strdup(one), "0123456789", ' ');
    g_autofree char *second = g_strdelimit(g_strdup(other), "0123456789", ' ');
    g_autofree char *words = vocabulary_fold(first), *other_words = vocabulary_fold(second);
    return g_str_equal(words, other_words) ||
           (quantity_is(words, "ordinal") && quantity_is(other_words, "ordinal"));
}

Lines listing_series_before(const Listing *listing, int column, const char *header)
{
    Lines series = {column, column - 1};
    for (; listing->header_row && series.first > listing->rows.left; series.first--) {
        g_autofree char *name =
            measure_cell_text(listing->sheet, (Address){listing->header_row, series.first - 1});
        if (!are_of_one_series(name, header))
            break;
    }
    return series;
}

int listing_total_of_series(const Listing *listing, const char *header)
{
    g_auto(RowRoles) roles = listing_roles(listing);
    int row = roles_find(&roles, listing->rows, ROLE_RECORD);
    for (int column = listing->rows.right; row && column > listing->rows.left; column--) {
        g_autofree char *text = sheet_formula_text(listing->sheet, (Address){row, column});
        EACH_TOKEN (token, text ? text : "") {
            Range read = token.reference.range;
            if (token.kind == TOKEN_REFERENCE && !token.sheet && read.top == row &&
                read.bottom == row && read.right == column - 1 && range_width(read) > 1 &&
                listing_series_before(listing, column, header).first == read.left)
                return column;
        }
    }
    return 0;
}
