/* Making room beside a block, and adding rows to it. */
#include "base/value/date.h"
#include "book/layout.h"
#include "book/style.h"
#include "book/walk.h"
#include "calc/calc.h"
#include "edit/cells/cells.h"
#include "edit/cells/records.h"
#include "edit/cells/roles.h"
#include "edit/edit.h"
#include "edit/follow/follow.h"
#include "formula/rewrite.h"
#include "infer/block.h"
#include "infer/column_type.h"
#include "infer/gap.h"
#include "infer/row.h"
#include "render/measure/measure.h"

bool range_is_vacant(Sheet *sheet, Range range)
{
    if (sheet_has_content(sheet, range) || sheet_has_merge_in(sheet, range) ||
        sheet_table_overlapping(sheet, range))
        return false;
    g_autoptr(GArray) drawings = drawings_read(sheet);
    EACH_ITEM (Drawing, drawing, drawings)
        if (range_overlaps(measure_anchor_cells(sheet, &drawing->anchor), range))
            return false;
    return true;
}

/* Whether inserting whole lines before `line` would part other content, outside the band. */
static bool would_part_others(Sheet *sheet, Axis axis, Range band, int line)
{
    int length = axis == AXIS_ROWS ? sheet->column_count : sheet->row_count;
    for (int i = 1; i <= length; i++) {
        Address after = axis == AXIS_ROWS ? (Address){line, i} : (Address){i, line};
        Address before = axis == AXIS_ROWS ? (Address){line - 1, i} : (Address){i, line - 1};
        if (!span_contains(range_span(band, axis_across(axis)), i) &&
            cell_is_filled(sheet, sheet_cell(sheet, before)) &&
            cell_is_filled(sheet, sheet_cell(sheet, after)))
            return true;
    }
    return false;
}

bool listing_make_room(Sheet *sheet, Axis axis, Range block, Lines fresh, char **formula,
                       GError **error)
{
    if (fresh.last >= axis_length(axis))
        return fail(error, FAIL_LIMIT, "there is no room left on the sheet");
    bool at_end = fresh.first > range_span(block, axis).last;
    g_auto(Move) growth = move_growth(axis, block, span_length(fresh));
    if (at_end && !follow_move_check(sheet, &growth, error))
        return false;
    if (!at_end || !range_is_vacant(
                       sheet, range_with_span(block, axis, (Lines){fresh.first, fresh.last + 1}))) {
        Range band = would_part_others(sheet, axis, block, fresh.first) ? block : WHOLE_SHEET;
        if (!lines_insert(sheet, axis, band, fresh, 0, (SheetGroup){0}, error))
            return false;
        g_auto(Move) insertion = move_insertion(axis, band, fresh);
        if (formula && *formula)
            follow_loose_formula(sheet, &insertion, formula);
    }
    return !at_end || follow_move(sheet, &growth, NULL, error);
}

bool listing_write(const OperationCall *call, Sheet *sheet, Address corner, json_t *rows,
                   GError **error)
{
    g_autoptr(json_t) operation =
        json_pack("{s:s, s:s, s:s, s:O}", "op", "set", "sheet", sheet->name, "range",
                  address_name(corner).text, "rows", rows);
    return operation_apply(call->book, call->root, operation, NULL, error);
}

/* Stripes go on, and a closing border moves to the new last row. */
static void continue_look(Sheet *sheet, Range rows, int column, Lines fresh)
{
    int last = sheet_style(sheet, (Address){rows.bottom, column});
    int previous = sheet_style(sheet, (Address){MAX(rows.bottom - 1, rows.top), column});
    bool striped =
        range_height(rows) > 2 && last == sheet_style(sheet, (Address){rows.bottom - 2, column});
    bool closes = !striped && !(style_differences(book_style(sheet->book, last),
                                                  book_style(sheet->book, previous)) &
                                ~STYLE_BORDERS);
    for (Address at = {rows.bottom, column}; at.row <= fresh.last; at.row++) {
        int style = (striped && (at.row - rows.bottom) % 2) || (closes && at.row < fresh.last)
                        ? previous
                        : last;
        if (sheet_style(sheet, at) != style)
            sheet_set_style(sheet, at, style);
    }
}

/* Lists of values from the first column on; a row may also be an object of values by header. */
static json_t *rows_as_lists(const Listing *listing, json_t *given, GError **error)
{
    bool is_one_row =
        !json_is_array(json_array_get(given, 0)) && !json_is_object(json_array_get(given, 0));
    g_autoptr(json_t) rows = is_one_row ? json_pack("[O]", given) : json_copy(given);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        g_autoptr(json_t) list = json_is_array(row) ? json_incref(row) : json_array();
        int column;
        EACH_MEMBER (header, value, row) {
            if (!listing_column(listing, header, &column, error))
                return NULL;
            while ((int)json_array_size(list) <= column - listing->rows.left)
                json_array_append_new(list, json_null());
            json_array_set(list, column - listing->rows.left, value);
        }
        if (!json_array_size(list) || (int)json_array_size(list) > range_width(listing->rows))
            return fail_null(
                error, FAIL_USAGE,
                "row %zu must be a list of 1 to %d values, or an object of values by header", i + 1,
                range_width(listing->rows));
        json_array_set(rows, i, list);
    }
    return g_steal_pointer(&rows);
}

/* The last row's formulas go on into the cells that were given no value. */
static void continue_formulas(Sheet *sheet, Address model, int last_row)
{
    for (Address at = {model.row + 1, model.column};
         sheet_formula_at(sheet, model) && at.row <= last_row; at.row++) {
        int first = at.row;
        while (at.row <= last_row && !cell_is_filled(sheet, sheet_cell(sheet, at)))
            at.row++;
        if (at.row > first)
            cells_copy(sheet, (Range){first, at.column, at.row - 1, at.column}, sheet,
                       range_of(model), COPY_FORMULAS);
    }
}

typedef struct {
    Range cells;
    int named; /* How many of them the formula names singly. */
} Addends;

static void count_addend(void *data, const Token *token)
{
    Addends *addends = data;
    addends->named += token->kind == TOKEN_REFERENCE && !token->sheet &&
                      token->reference.shape == SHAPE_CELL &&
                      range_covers(addends->cells, token->reference.range);
}

/* A total such as =B2+B3+B4 has no range that could grow. */
static bool extend_spelled_total(Sheet *sheet, Address at, Range cells, Lines fresh, GError **error)
{
    g_autofree char *text = sheet_formula_text(sheet, at);
    Addends addends = {.cells = cells};
    if (text)
        formula_visit(text, count_addend, &addends);
    if (addends.named < MAX(range_height(cells), 2))
        return true;
    if (strpbrk(text, "(-*/&^<>="))
        return fail(error, FAIL_REFUSED,
                    "the total =%s names its rows one by one, so it would leave the new ones out; "
                    "first set it to a formula over %s",
                    text, range_name(cells).text);
    g_autoptr(GString) longer = g_string_new(text);
    for (int row = fresh.first; row <= fresh.last; row++)
        g_string_append_printf(longer, "+%s", address_name((Address){row, at.column}).text);
    return calc_set_formula(sheet, range_of(at), longer->str, error);
}

static bool renew_typed_totals(const Listing *listing, Lines fresh, GError **error)
{
    bool has_typed = false;
    Range totals =
        range_with_span(listing->rows, AXIS_ROWS, (Lines){fresh.last + 1, fresh.last + 1});
    EACH_CELL_IN (cell, at, listing->sheet, totals)
        has_typed |= cell_constant(listing->sheet, cell).kind == VALUE_NUMBER;
    if (!has_typed)
        return true;
    Lines rows = {listing->rows.top, fresh.last + 1};
    g_auto(RowRoles) roles = {.rows = rows, .roles = g_new0(RowRole, span_length(rows))};
    g_autofree bool *is_new = g_new0(bool, span_length(rows));
    roles.roles[rows.last - rows.first] = ROLE_TOTAL;
    for (int row = fresh.first; row <= fresh.last; row++)
        is_new[row - rows.first] = true;
    return listing_renew_typed_totals(listing, &roles, is_new, true, error);
}

/* Sums and sorts would pass over "1,5" or "05.01.2026". A code such as "007" has to be text. */
static bool check_figures(const Listing *listing, const json_t *rows, int index, GError **error)
{
    Sheet *sheet = listing->sheet;
    Range cells = listing_cells(listing, listing->rows.left + index);
    const Style *style = sheet_style_at(sheet, (Address){cells.bottom, cells.left});
    bool shows_dates = format_kind_is_temporal(style->format_kind);
    EACH_JSON_AT (i, row, rows) {
        Value value = json_to_value(json_array_get(row, index));
        if (value.kind != VALUE_TEXT || !value_is_figure(value) ||
            (shows_dates && date_parse_iso(value.text, sheet->book->date1904, &(double){0})))
            continue;
        bool is_code = strspn(value.text, "0123456789") == value.length &&
                       typing_general(value).kind == VALUE_TEXT;
        if (is_code)
            continue;
        return !cells_hold_only_numbers(sheet, cells) ||
               fail(error, FAIL_USAGE, "row %zu: \"%s\" is text, but column %s holds %s", i + 1,
                    value.text, column_name(cells.left).text,
                    shows_dates ? "dates; write it like 2026-03-31"
                                : "numbers; write it without quotes, like 1234.5");
    }
    return true;
}

/* Finding the data reads all of it, so the next rows go on from the last where that is safe. */
typedef struct {
    Listing listing; /* With the rows that were added. */
    Lines added;
    const Sheet *asked_of;
    json_t *arguments; /* All but the rows. */
    unsigned structure_revision;
} Extended;

static void extended_free(void *data)
{
    Extended *extended = data;
    json_decref(extended->arguments);
    g_free(extended);
}

static GQuark extended_key(void)
{
    BOOK_KEY(key, "extended listing");
    return key;
}

static json_t *listing_arguments(const OperationCall *call)
{
    json_t *arguments = json_copy(call->arguments);
    json_object_del(arguments, "rows");
    return arguments;
}

static void note_extended(const OperationCall *call, Listing listing, Lines added)
{
    /* A block's header is told from its first rows, and a range of cells does not grow. */
    const char *range = json_get_text(call->arguments, "range", "");
    if (range_height(listing.rows) < BLOCK_HEAD_CELLS ||
        (*range && !book_find_table(call->book, range) &&
         !address_parse(range, &(Address){0}, NULL)))
        return;
    listing.rows.bottom = added.last;
    listing.totals_row += listing.totals_row ? span_length(added) : 0;
    listing.sheet->new_content = (Range){0};
    Extended extended = {.listing = listing,
                         .added = added,
                         .asked_of = call->sheet,
                         .arguments = listing_arguments(call),
                         .structure_revision = call->book->structure_revision};
    book_attach(call->book, extended_key(), g_memdup2(&extended, sizeof extended), extended_free);
}

/* Whether the added rows are records, and have brought the data near to no other. */
static bool stays_one_group(const Extended *extended)
{
    const Listing *listing = &extended->listing;
    for (int row = extended->added.first; row <= extended->added.last; row++)
        if (!listing_row_is_plain(listing, row))
            return false;
    Range whole = listing_range(listing);
    Range left = {extended->added.first, whole.left - 1, whole.bottom + 1, whole.left - 1};
    Range right = range_shifted(left, 0, range_width(whole) + 1);
    return !sheet_has_content(listing->sheet, left) && !sheet_has_content(listing->sheet, right) &&
           range_equal(table_past_gaps(listing->sheet, whole, listing->rows, false), whole);
}

static bool find_listing(const OperationCall *call, Listing *out, GError **error)
{
    const Extended *last = book_attachment(call->book, extended_key());
    g_autoptr(json_t) arguments = listing_arguments(call);
    if (last && last->structure_revision == call->book->structure_revision &&
        last->asked_of == call->sheet && json_equal(last->arguments, arguments)) {
        *out = last->listing;
        Range written = out->sheet->new_content;
        Range added = range_with_span(out->rows, AXIS_ROWS, last->added);
        if ((range_is_empty(written) || range_covers(added, written)) && stays_one_group(last))
            return true;
    }
    return listing_find_whole(call, false, out, error) &&
           listing_require_one_group(out, false, error);
}

static bool run_add_rows(OperationCall *call, GError **error)
{
    Listing listing;
    g_autoptr(json_t) values =
        find_listing(call, &listing, error)
            ? rows_as_lists(&listing, json_object_get(call->arguments, "rows"), error)
            : NULL;
    if (!values)
        return false;
    Sheet *sheet = listing.sheet;
    Range rows = listing.rows,
          block = range_is_empty(rows)
                      ? range_shifted((Range){rows.top, rows.left, rows.top, rows.right}, -1, 0)
                      : rows;
    Lines fresh = {rows.bottom + 1, rows.bottom + (int)json_array_size(values)};
    for (int i = 0; !range_is_empty(rows) && i < range_width(rows); i++)
        if (!check_figures(&listing, values, i, error))
            return false;
    if (!listing_make_room(sheet, AXIS_ROWS, block, fresh, NULL, error))
        return false;
    if (!range_is_empty(rows))
        rows_take_shape(sheet,
                        range_with_span(listing_stands_alone(&listing, fresh) ? WHOLE_SHEET : rows,
                                        AXIS_ROWS, fresh),
                        rows.bottom);
    for (int column = rows.left; !range_is_empty(rows) && column <= rows.right; column++)
        continue_look(sheet, rows, column, fresh);
    if (!listing_write(call, sheet, (Address){fresh.first, rows.left}, values, error))
        return false;
    for (int column = rows.left; !range_is_empty(rows) && column <= rows.right; column++)
        continue_formulas(sheet, (Address){rows.bottom, column}, fresh.last);
    for (Address at = {listing.totals_row + span_length(fresh), rows.left};
         listing.totals_row && at.column <= rows.right; at.column++)
        if (!extend_spelled_total(sheet, at, listing_cells(&listing, at.column), fresh, error))
            return false;
    g_string_append_printf(call->effect, "added %s",
                           range_name(range_with_span(rows, AXIS_ROWS, fresh)).text);
    if (listing.totals_row && !renew_typed_totals(&listing, fresh, error))
        return false;
    note_extended(call, listing, fresh);
    return true;
}

static const Param rows_params[] = {
    {"rows", PARAM_ANY,
     "Lists of values, or objects of values by header. Leave calculated columns out, or null",
     true},
    LISTING_PARAMS,
    {0},
};

const Operation extend_operations[] = {
    {"add_rows",
     "Add rows at the end of a block or table; its formulas, totals, charts and rules take them in",
     true, rows_params, "{\"op\":\"add_rows\",\"rows\":[[\"Lamp\",3,19.5]]}", run_add_rows},
    {0},
};
