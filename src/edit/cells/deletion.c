#include "edit/cells/deletion.h"

#include "book/layout.h"
#include "calc/calc.h"
#include "edit/follow/follow.h"
#include "infer/row.h"

/* Only the top cell of a merge holds its value, and only that row is seen to have it. */
static bool check_merges(const Listing *listing, const bool *doomed, GError **error)
{
    Range rows = listing->rows;
    EACH_ITEM (const Range, merge, sheet_merges(listing->sheet)) {
        if (!range_contains(rows, range_corner(*merge)) || !doomed[merge->top - rows.top])
            continue;
        for (int row = merge->top; row <= MIN(merge->bottom, rows.bottom); row++)
            if (!doomed[row - rows.top])
                return fail(error, FAIL_REFUSED,
                            "%s is merged, so row %d would lose its value; unmerge it, and fill "
                            "its column with only_blanks first",
                            range_name(*merge).text, row);
    }
    return true;
}

typedef struct {
    Lines gap;      /* Rows that are about to go. */
    int references; /* How many the formula has. */
} Bridge;

static bool read_across_gap(void *data, Token *token)
{
    Bridge *bridge = data;
    Range *range = &token->reference.range;
    if (token->kind != TOKEN_REFERENCE)
        return false;
    bridge->references++;
    if (token->sheet || token->reference.fixed & FIXED_TOP || range->top != bridge->gap.last ||
        range->bottom != range->top)
        return false;
    range->top = range->bottom = MAX(bridge->gap.first - 1, 1);
    return true;
}

static bool are_filled_alike(const Sheet *sheet, int column, int row, int other)
{
    return formulas_fill_alike(sheet_formula_at(sheet, (Address){row, column}),
                               sheet_formula_at(sheet, (Address){other, column}));
}

/* A running balance below the gap goes on from the row above it, or starts as the first did. */
static bool bridge_cell(const Listing *listing, Lines gap, Address at, GError **error)
{
    Sheet *sheet = listing->sheet;
    Bridge bridge = {.gap = gap};
    g_autofree char *text = sheet_formula_text(sheet, at);
    g_autofree char *bridged = text ? formula_rewrite(text, read_across_gap, &bridge) : NULL;
    bool runs = bridged && (are_filled_alike(sheet, at.column, at.row, at.row - 1) ||
                            are_filled_alike(sheet, at.column, at.row, at.row + 1));
    if (!runs)
        return true;
    if (are_filled_alike(sheet, at.column, at.row, gap.first))
        return calc_set_formula(sheet, range_of(at), bridged, error);
    Address first = {gap.first, at.column};
    /* A typed start suits a counter. A typed balance includes the entries that are going. */
    bool is_typed = cell_constant(sheet, sheet_cell(sheet, first)).kind != VALUE_EMPTY;
    if (gap.first == listing->rows.top && (!is_typed || bridge.references == 1))
        cells_copy(sheet, range_of(at), sheet, range_of(first), COPY_FORMULAS);
    return true;
}

static bool bridge_gaps(const Listing *listing, const RowRoles *roles, const GArray *gaps,
                        GError **error)
{
    EACH_ITEM (const Lines, gap, gaps) {
        if (!listing->sheet->formula_count || role_of(roles, gap->last + 1) != ROLE_RECORD)
            continue;
        for (Address at = {gap->last + 1, listing->rows.left}; at.column <= listing->rows.right;
             at.column++)
            if (!bridge_cell(listing, *gap, at, error))
                return false;
    }
    return true;
}

bool records_delete(OperationCall *call, const Listing *listing, const RowRoles *roles,
                    const bool *doomed, GError **error)
{
    Range rows = listing->rows;
    g_autoptr(GArray) gaps = g_array_new(false, false, sizeof(Lines));
    int count = 0;
    for (int i = 0; i < range_height(rows); i++) {
        if (doomed[i] && (!i || !doomed[i - 1]))
            g_array_append_vals(gaps, &(Lines){rows.top + i}, 1);
        if (doomed[i])
            g_array_index(gaps, Lines, gaps->len - 1).last = rows.top + i;
        count += doomed[i];
    }
    g_string_append_printf(call->effect, "deleted %d of the %d row(s) in %s", count,
                           range_height(rows), range_name(rows).text);
    if (!count)
        return true;
    Lines affected = {g_array_index(gaps, Lines, 0).first, rows.bottom};
    g_auto(Move) move = move_deletion(
        AXIS_ROWS, listing_stands_alone(listing, affected) ? WHOLE_SHEET : rows, gaps);
    return check_merges(listing, doomed, error) &&
           follow_move_check(listing->sheet, &move, error) &&
           listing_renew_typed_totals(listing, roles, doomed, false, error) &&
           bridge_gaps(listing, roles, gaps, error) &&
           follow_move(listing->sheet, &move, call->effect, error);
}
