#include "edit/cells/roles.h"

#include "base/value/coerce.h"
#include "book/layout.h"
#include "book/walk.h"
#include "calc/calc.h"
#include "edit/cells/write.h"
#include "formula/rewrite.h"
#include "infer/label.h"
#include "infer/table.h"

#include <math.h>

#define ROUNDING_ERROR 1e-9 /* Of a sum's size: adding in another order differs by less. */

void row_roles_clear(RowRoles *roles)
{
    g_clear_pointer(&roles->roles, g_free);
}

static void give_role(RowRoles *roles, int row, RowRole role)
{
    g_assert(span_contains(roles->rows, row));
    roles->roles[row - roles->rows.first] = role;
}

int roles_find(const RowRoles *roles, Range rows, RowRole role)
{
    for (int row = rows.top; row <= rows.bottom; row++)
        if (role_of(roles, row) == role)
            return row;
    return 0;
}

/* The nearest record from this row on, going up or down; or 0. */
static int next_record(const RowRoles *roles, int row, int step)
{
    for (; span_contains(roles->rows, row); row += step)
        if (role_of(roles, row) == ROLE_RECORD)
            return row;
    return 0;
}

/* Totals */

/* MAX(A$1:A4)+1 numbers the records, so all but a sum must be the whole formula. */
static bool may_aggregate(const char *text)
{
    static const char *const calls[] = {"AVERAGE(", "MEDIAN(", "MIN(", "MAX(", "COUNT(", "COUNTA("};
    if (!strchr(text, ':'))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++)
        if (g_str_has_prefix(text, calls[i]) && strchr(text, ')') == text + strlen(text) - 1)
            return true;
    return strstr(text, "SUM(") || strstr(text, "SUBTOTAL(");
}

/* Marks the rows in which a formula sums up other rows of its own column. */
static void mark_summing_rows(const Sheet *sheet, Range rows, RowRoles *roles)
{
    const Formula *seen = NULL;
    EACH_FORMULA_CELL (cell, at, sheet, rows) {
        const Formula *formula = cell_formula(sheet, cell);
        bool sums = formula != seen && may_aggregate(formula->text);
        seen = formula;
        if (!sums)
            continue;
        g_autofree char *text = sheet_formula_text(sheet, at);
        Range summed = formula_totalled_cells(text, at.column);
        /* ROWS(C$2:C5) in row 5 only counts the records. */
        if (!range_is_empty(summed) && range_overlaps(summed, rows) && !range_contains(summed, at))
            give_role(roles, at.row, ROLE_TOTAL);
    }
}

/* Whether most of the record's columns hold the same there: a formula, or that kind of value. */
static bool is_like_record(const Listing *listing, int row, int record)
{
    const Sheet *sheet = listing->sheet;
    int filled = 0, alike = 0;
    EACH_CELL_IN (cell, at, sheet,
                  range_with_span(listing->rows, AXIS_ROWS, (Lines){record, record})) {
        const Cell *other = sheet_cell(sheet, (Address){row, at.column});
        if (!cell_is_filled(sheet, cell))
            continue;
        filled++;
        if (cell_formula(sheet, cell) || cell_formula(sheet, other))
            alike += cell_formula(sheet, cell) && cell_formula(sheet, other);
        else
            alike += other && other->kind == cell->kind;
    }
    return alike * 2 > filled;
}

/* Below the last records' total, an invoice goes on with its tax and its shipping. */
static void mark_closing_lines(const Listing *listing, RowRoles *roles)
{
    int first_total = roles_find(roles, listing->rows, ROLE_TOTAL);
    int model = first_total ? next_record(roles, first_total, -1) : 0;
    int closing = 0;
    for (int row = roles->rows.last; model && row > model; row--) {
        if (role_of(roles, row) == ROLE_RECORD && is_like_record(listing, row, model))
            break;
        if (role_of(roles, row) == ROLE_TOTAL && row != listing->totals_row)
            closing = row;
    }
    for (int row = closing; closing && row <= roles->rows.last; row++)
        if (role_of(roles, row) == ROLE_RECORD)
            give_role(roles, row, ROLE_TOTAL);
}

/* Captions */

/* The column of the row's only cell, when that is typed text; 0 for other rows, -1 for empty ones.
 */
static int lone_text_column(const Listing *listing, int row)
{
    const Sheet *sheet = listing->sheet;
    int column = -1;
    EACH_CELL_IN (cell, at, sheet, range_with_span(listing->rows, AXIS_ROWS, (Lines){row, row})) {
        if (!cell_is_filled(sheet, cell))
            continue;
        if (column > 0 || cell->kind != VALUE_TEXT || cell_formula(sheet, cell))
            return 0;
        column = at.column;
    }
    return column;
}

/* A record may lack all but its name, so a caption must show that it is one. */
static bool is_caption(const Listing *listing, const RowRoles *roles, Address at, int full_row,
                       bool has_groups)
{
    Sheet *sheet = listing->sheet;
    const Style *own = sheet_style_at(sheet, at);
    const Style *usual = sheet_style_at(sheet, (Address){full_row, at.column});
    const char *text = sheet_value(sheet, at).text;
    if ((own->font.bold && !usual->font.bold) || (own->font.italic && !usual->font.italic))
        return true;
    if (at.row == listing->rows.bottom && !listing->totals_row &&
        (*text == '*' || strstr(text, ": ") || strstr(text, "：") || strstr(text, "※")))
        return true;
    bool opens_group = at.row == listing->rows.top || role_of(roles, at.row - 1) == ROLE_TOTAL;
    return (has_groups && opens_group) ||
           (range_width(sheet_merge_at(sheet, at)) > 1 &&
            range_width(sheet_merge_at(sheet, (Address){full_row, at.column})) == 1);
}

static void mark_captions(const Listing *listing, RowRoles *roles)
{
    Range rows = listing->rows;
    int full_row = next_record(roles, rows.top, 1);
    while (full_row && lone_text_column(listing, full_row))
        full_row = next_record(roles, full_row + 1, 1);
    int first_total = roles_find(roles, rows, ROLE_TOTAL);
    bool has_groups = first_total && next_record(roles, first_total, 1);
    for (int row = rows.top; row <= rows.bottom; row++) {
        int column = lone_text_column(listing, row);
        if (column < 0)
            give_role(roles, row, ROLE_EMPTY);
        else if (column && full_row &&
                 is_caption(listing, roles, (Address){row, column}, full_row, has_groups))
            give_role(roles, row, ROLE_CAPTION);
    }
}

/* "kg" and "EUR" below a header: it names no record, and has words where the next has numbers. */
static bool holds_units(const Listing *listing, int row)
{
    CellGrid grid = grid_of_sheet(listing->sheet, listing->rows);
    int units = 0;
    for (int column = grid.range.left; column <= grid.range.right; column++) {
        Value own = grid_cell(&grid, row, column).value;
        if (value_is_blank(own))
            continue;
        if (value_is_figure(own) || label_is_blank(own) ||
            grid_cell(&grid, row + 1, column).value.kind != VALUE_NUMBER)
            return false;
        units++;
    }
    return units > 0 && listing->header_row && range_width(grid.range) > 1;
}

/* Whether the next row's formula adds that row's entries to this typed number, which has none. */
static bool opens_balance(const Sheet *sheet, Address at)
{
    g_autofree char *text = sheet_formula_text(sheet, (Address){at.row + 1, at.column});
    bool carries = false, has_entries = false;
    EACH_TOKEN (token, text ? text : "") {
        Range read = token.reference.range;
        if (token.kind != TOKEN_REFERENCE || token.sheet || !range_is_cell(read))
            continue;
        carries |= range_contains(read, at);
        if (read.top != at.row + 1)
            continue;
        if (!value_is_blank(sheet_value(sheet, (Address){at.row, read.left})))
            return false;
        has_entries = true;
    }
    return carries && has_entries;
}

static void mark_opening_row(const Listing *listing, RowRoles *roles)
{
    const Sheet *sheet = listing->sheet;
    int row = listing->rows.top;
    bool opens = holds_units(listing, row);
    EACH_CELL_IN (cell, at, sheet, range_with_span(listing->rows, AXIS_ROWS, (Lines){row, row}))
        opens |= cell->kind == VALUE_NUMBER && opens_balance(sheet, at);
    if (opens)
        give_role(roles, row, ROLE_CAPTION);
}

RowRoles listing_roles(const Listing *listing)
{
    Range rows = listing->rows;
    rows.bottom = MAX(rows.bottom, listing->totals_row);
    RowRoles roles = {.rows = range_span(rows, AXIS_ROWS),
                      .roles = g_new0(RowRole, MAX(range_height(rows), 1))};
    if (listing->totals_row)
        give_role(&roles, listing->totals_row, ROLE_TOTAL);
    if (range_is_empty(listing->rows))
        return roles;
    for (int row = listing->rows.bottom + 1; row < listing->totals_row; row++)
        give_role(&roles, row, ROLE_EMPTY);
    CellGrid grid = grid_of_sheet(listing->sheet, rows);
    g_autoptr(GArray) labelled = table_find_totals(&grid);
    EACH_ITEM (const RowVerdict, verdict, labelled)
        give_role(&roles, verdict->row, ROLE_TOTAL);
    mark_summing_rows(listing->sheet, rows, &roles);
    mark_captions(listing, &roles);
    mark_opening_row(listing, &roles);
    mark_closing_lines(listing, &roles);
    return roles;
}

bool listing_row_is_plain(const Listing *listing, int row)
{
    Sheet *sheet = listing->sheet;
    EACH_CELL_IN (cell, at, sheet, range_with_span(listing->rows, AXIS_ROWS, (Lines){row, row})) {
        g_autofree char *text = sheet_formula_text(sheet, at);
        Range summed = text ? formula_totalled_cells(text, at.column) : (Range){0};
        if ((!range_is_empty(summed) && !range_contains(summed, at)) ||
            label_is_total(cell_value(cell)) || label_may_be_subtotal(cell_value(cell)))
            return false;
    }
    int column = lone_text_column(listing, row);
    return column == 0 ||
           (column > 0 &&
            !is_caption(listing, &(RowRoles){0}, (Address){row, column}, listing->rows.top, false));
}

void listing_keep_records(Listing *listing, const RowRoles *roles)
{
    int first = next_record(roles, listing->rows.top, 1);
    int last = next_record(roles, listing->rows.bottom, -1);
    if (!first || !last)
        return;
    /* Empty rows that a range or a table takes in are room for records. */
    while (first > listing->rows.top && role_of(roles, first - 1) == ROLE_EMPTY)
        first--;
    while (last < listing->rows.bottom && role_of(roles, last + 1) == ROLE_EMPTY)
        last++;
    listing->rows = range_with_span(listing->rows, AXIS_ROWS, (Lines){first, last});
    listing->totals_row = role_of(roles, last + 1) == ROLE_TOTAL ? last + 1 : 0;
}

int listing_narrow_to_records(Listing *listing)
{
    g_auto(RowRoles) roles = listing_roles(listing);
    listing_keep_records(listing, &roles);
    return roles_find(&roles, listing->rows, ROLE_TOTAL);
}

bool operation_range_to_write(const OperationCall *call, Range *out, GError **error)
{
    const char *text = json_get_text(call->arguments, "range", "");
    Listing listing;
    bool is_header =
        !range_parse(text, out, NULL) && listing_with_header(call->sheet, text, &listing, NULL) > 0;
    int subtotal = is_header ? listing_narrow_to_records(&listing) : 0;
    if (subtotal)
        return fail(error, FAIL_REFUSED,
                    "column '%s' has a subtotal in row %d, which would be lost; give the cells of "
                    "each group by their addresses",
                    text, subtotal);
    return operation_range(call, "range", out, error);
}

/* Typed totals */

typedef struct {
    double before, after;
} Sums;

static bool renew_typed_total(Sheet *sheet, Address at, Sums group, Sums whole, GError **error)
{
    Value typed = cell_constant(sheet, sheet_cell(sheet, at));
    const Sums readings[] = {group, whole};
    for (size_t i = 0; typed.kind == VALUE_NUMBER && i < G_N_ELEMENTS(readings); i++)
        if (fabs(typed.number - readings[i].before) < fabs(typed.number) * ROUNDING_ERROR)
            return cell_write(sheet, at, value_number(coerce_to_15_digits(readings[i].after)),
                              WRITE_AS_IS, error);
    return true;
}

static bool has_typed_total(const Sheet *sheet, const RowRoles *roles, int column)
{
    for (Address at = {roles->rows.first, column}; at.row <= roles->rows.last; at.row++)
        if (role_of(roles, at.row) == ROLE_TOTAL &&
            cell_constant(sheet, sheet_cell(sheet, at)).kind == VALUE_NUMBER)
            return true;
    return false;
}

static bool renew_column(Sheet *sheet, const RowRoles *roles, int column, const bool *changed,
                         bool are_added, GError **error)
{
    Sums group = {0}, whole = {0};
    for (Address at = {roles->rows.first, column}; at.row <= roles->rows.last; at.row++) {
        Value value = value_empty();
        if (role_of(roles, at.row) == ROLE_TOTAL) {
            if (!renew_typed_total(sheet, at, group, whole, error))
                return false;
            group = (Sums){0};
        } else if (role_of(roles, at.row) == ROLE_RECORD && !calc_get(sheet, at, &value, error)) {
            return false;
        }
        if (value.kind != VALUE_NUMBER)
            continue;
        bool is_changed = changed[at.row - roles->rows.first];
        double before = is_changed && are_added ? 0 : value.number;
        double after = is_changed && !are_added ? 0 : value.number;
        group = (Sums){.before = group.before + before, .after = group.after + after};
        whole = (Sums){.before = whole.before + before, .after = whole.after + after};
    }
    return true;
}

bool listing_renew_typed_totals(const Listing *listing, const RowRoles *roles, const bool *changed,
                                bool are_added, GError **error)
{
    for (int column = listing->rows.left; column <= listing->rows.right; column++)
        if (has_typed_total(listing->sheet, roles, column) &&
            !renew_column(listing->sheet, roles, column, changed, are_added, error))
            return false;
    return true;
}
