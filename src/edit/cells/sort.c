/* Sorting rows, and deleting those that repeat or that meet a condition. */
#include "base/arena.h"
#include "base/cancel.h"
#include "base/text.h"
#include "base/value/coerce.h"
#include "book/arrange.h"
#include "book/layout.h"
#include "book/style.h"
#include "calc/calc.h"
#include "edit/cells/cells.h"
#include "edit/cells/deletion.h"
#include "edit/cells/records.h"
#include "edit/chart_upkeep.h"
#include "edit/edit.h"
#include "edit/follow/follow.h"
#include "edit/sort_order.h"

/* The order */

typedef struct {
    int column;
    bool descending;
} Key;

typedef struct {
    const GArray *keys;
    const Value *values; /* Row by row, one for each key. */
} Ordering;

/* "Price desc" or "-Price". A header that ends in such a word is still that header. */
static bool parse_key(const Listing *listing, char *text, Key *key, GError **error)
{
    if (listing_header_column(listing, text) && *text != '-')
        return listing_column(listing, text, &key->column, error);
    SortOrder order = sort_order_take(text);
    if (order)
        key->descending = order == SORT_DESCENDING;
    key->descending |= *text == '-';
    return listing_column(listing, text + (*text == '-'), &key->column, error);
}

static GArray *argument_keys(const OperationCall *call, const char *name, const Listing *listing,
                             GError **error)
{
    const json_t *given = json_object_get(call->arguments, name);
    g_autoptr(json_t) whole =
        json_is_string(given) && listing_header_column(listing, json_string_value(given))
            ? json_pack("[O]", given)
            : NULL;
    g_autoptr(GPtrArray) items = argument_items(whole ? whole : given);
    g_autoptr(GArray) keys = g_array_new(false, false, sizeof(Key));
    for (guint i = 0; i < items->len; i++) {
        Key key = {.descending =
                       g_str_has_prefix(json_get_text(call->arguments, "order", ""), "desc")};
        if (!parse_key(listing, items->pdata[i], &key, error))
            return NULL;
        g_array_append_val(keys, key);
    }
    for (int column = listing->rows.left; !items->len && column <= listing->rows.right; column++)
        g_array_append_vals(keys, &(Key){column}, 1);
    return g_steal_pointer(&keys);
}

static int compare_rows(const void *first, const void *second, void *data)
{
    const Ordering *ordering = data;
    size_t count = ordering->keys->len;
    const Value *a = &ordering->values[*(const int *)first * count],
                *b = &ordering->values[*(const int *)second * count];
    for (size_t i = 0; i < count; i++) {
        /* Blanks come last in either direction. */
        bool a_blank = value_is_blank(a[i]), b_blank = value_is_blank(b[i]);
        if (a_blank != b_blank)
            return a_blank - b_blank;
        if (a_blank ||
            (a[i].kind == VALUE_TEXT && b[i].kind == VALUE_TEXT && a[i].text == b[i].text))
            continue;
        int order = coerce_compare(a[i], b[i]);
        if (order)
            return g_array_index(ordering->keys, Key, i).descending ? -order : order;
    }
    return 0;
}

/*
 * The rows' indexes from 0, in their new order; equal rows keep theirs. `repeats`, if given, tells
 * for each place whether its row equals the one before.
 */
static int *sorted_rows(const Listing *listing, const GArray *keys, bool *repeats)
{
    int height = range_height(listing->rows);
    g_autofree Value *values = g_new(Value, (size_t)height * keys->len);
    GArray *list = g_array_sized_new(false, false, sizeof(int), height);
    for (int i = 0; i < height; i++) {
        g_array_append_val(list, i);
        for (guint k = 0; k < keys->len; k++)
            values[(size_t)i * keys->len + k] =
                sheet_value(listing->sheet,
                            (Address){listing->rows.top + i, g_array_index(keys, Key, k).column});
    }
    Ordering ordering = {keys, values};
    g_array_sort_with_data(list, compare_rows, &ordering);
    int *order = (int *)g_array_free(list, false);
    for (int i = 0; repeats && i < height; i++)
        repeats[i] = i && compare_rows(&order[i - 1], &order[i], &ordering) == 0;
    return order;
}

/* Moving the rows */

typedef struct {
    int running;        /* Its formulas that read other rows. */
    bool styles_differ; /* From the row two above: they belong to the data, not to stripes. */
    const Formula *seen;
    bool seen_runs, seen_slides;
} SortColumn;

typedef struct {
    Sheet *sheet;
    Range rows;
    const Move *move;
    SortColumn *columns;
    /* The formula in hand: */
    Address from;
    bool runs;   /* It reads other rows by their distance, as a running total does. */
    bool slides; /* All its references are to its own row, or fixed. */
} Sorter;

static bool reads_rows(const Sorter *sorter, const Token *token)
{
    Range rows = sorter->rows;
    rows.top -= rows.top > 1;
    return !token->book &&
           (!token->sheet || text_equal_nocase(token->sheet, sorter->sheet->name)) &&
           range_overlaps(token->reference.range, rows);
}

static bool has_relative_row(const Token *token)
{
    return token->kind == TOKEN_REFERENCE && !range_is_empty(token->reference.range) &&
           (token->reference.fixed & (FIXED_TOP | FIXED_BOTTOM)) != (FIXED_TOP | FIXED_BOTTOM);
}

static void classify_reference(void *data, const Token *token)
{
    Sorter *sorter = data;
    Range range = token->reference.range;
    if (!has_relative_row(token))
        return;
    bool own_row = range.top == sorter->from.row && range.bottom == range.top &&
                   !(token->reference.fixed & (FIXED_TOP | FIXED_BOTTOM));
    sorter->runs |= reads_rows(sorter, token) && !own_row;
    sorter->slides &= reads_rows(sorter, token) && own_row;
}

static SortColumn *classify(Sorter *sorter, const Formula *formula, Address at)
{
    SortColumn *column = &sorter->columns[at.column - sorter->rows.left];
    if (formula != column->seen) {
        g_autofree char *text = formula_text_at(formula, at);
        sorter->from = at;
        sorter->runs = false;
        sorter->slides = true;
        formula_visit(text, classify_reference, sorter);
        column->seen = formula;
        column->seen_runs = sorter->runs;
        column->seen_slides = sorter->slides;
    }
    return column;
}

static bool follow_sorted_reference(void *data, Token *token)
{
    const Sorter *sorter = data;
    Range *range = &token->reference.range;
    if (!has_relative_row(token) || !reads_rows(sorter, token) || range->top != range->bottom)
        return false;
    range->top = range->bottom = move_line(sorter->move, range->top);
    return true;
}

/* A formula goes on reading what it read: its own row's cells where they went, others where they
 * are. */
static void carry_formula(Sorter *sorter, Cell *cell, Address from, Address to)
{
    Formula *formula = cell_formula(sorter->sheet, cell);
    if (!formula)
        return;
    if (formula->kind == FORMULA_SHARED && classify(sorter, formula, from)->seen_slides) {
        formula_reshare(formula, to, false);
        return;
    }
    g_autofree char *text = formula_text_at(formula, from);
    g_autofree char *followed = formula_rewrite(text, follow_sorted_reference, sorter);
    if (formula->kind == FORMULA_SHARED) {
        cell->detail = sheet_copy_detail(sorter->sheet, sorter->sheet, cell->detail);
        formula = cell_formula(sorter->sheet, cell);
        formula->kind = FORMULA_PLAIN;
    }
    formula->text = sheet_keep_text(sorter->sheet, followed ? followed : text);
    formula->origin = to;
    formula->area = formula->kind == FORMULA_PLAIN ? formula->area : range_of(to);
    formula->compiled = NULL;
}

/* Copies the rows' cells, and learns how each column behaves. */
static Row *lift_rows(Sorter *sorter, Arena *arena)
{
    Range rows = sorter->rows;
    Row *lifted = ARENA_NEW(arena, Row, range_height(rows));
    for (int i = 0; i < range_height(rows); i++) {
        const Row *row = sheet_row(sorter->sheet, rows.top + i);
        int first = row_seek(row, rows.left), count = row_seek(row, rows.right + 1) - first;
        lifted[i] = (Row){arena_alloc(arena, sizeof(Cell) * count), .count = count};
        for (int k = 0; k < count; k++) {
            const Cell *cell = &row->cells[first + k];
            Address at = {rows.top + i, cell_column(cell)};
            const Formula *formula = cell_formula(sorter->sheet, cell);
            SortColumn *column = &sorter->columns[at.column - rows.left];
            lifted[i].cells[k] = *cell;
            column->running += formula && classify(sorter, formula, at)->seen_runs;
            column->styles_differ |=
                range_height(rows) < 4 ||
                cell->style !=
                    sheet_style(sorter->sheet, (Address){at.row + (i < 2 ? 2 : -2), at.column});
        }
    }
    return lifted;
}

/* As in Excel, borders stay where they are. */
static int carry_style(Book *book, int carried, int local)
{
    if (carried == local ||
        !(style_differences(book_style(book, carried), book_style(book, local)) & STYLE_BORDERS))
        return carried;
    int style = book_derive_style(book, carried,
                                  &(StyleChange){STYLE_BORDERS, *book_style(book, local)}, NULL);
    return style < 0 ? carried : style;
}

/* The first column after `column` in which the row has a cell. */
static int next_column(const Row *row, int column)
{
    int index = row_seek(row, column + 1);
    return index < row->count ? cell_column(&row->cells[index]) : MAX_COLUMNS + 1;
}

static void drop_row(Sorter *sorter, const Row *lifted, int index, int source)
{
    Sheet *sheet = sorter->sheet;
    Range rows = sorter->rows;
    for (int number = 0;;) {
        int own = next_column(&lifted[index], number), other = next_column(&lifted[source], number);
        if ((number = MIN(own, other)) > rows.right)
            return;
        const SortColumn *column = &sorter->columns[number - rows.left];
        Address from = {rows.top + source, number}, to = {rows.top + index, number};
        const Cell *local = row_cell(&lifted[index], number),
                   *carried = row_cell(&lifted[source], number);
        bool stays = column->running * 2 >= range_height(rows);
        if (stays && !local)
            continue;
        Cell cell = stays ? *local : carried ? *carried : (Cell){.style = sheet_style(sheet, to)};
        int style = local ? local->style : sheet_style(sheet, to);
        cell.style =
            column->styles_differ && !stays ? carry_style(sheet->book, cell.style, style) : style;
        if (!stays)
            carry_formula(sorter, &cell, from, to);
        sheet_put_cell(sheet, to, cell);
    }
}

static void carry_row_formats(Sheet *sheet, Range rows, const int *order)
{
    g_autofree RowFormat *formats = g_new(RowFormat, range_height(rows));
    for (int i = 0; i < range_height(rows); i++)
        formats[i] = sheet_row_format(sheet, rows.top + i);
    for (int i = 0; i < range_height(rows); i++) {
        RowFormat format = formats[i], carried = formats[order[i]];
        if (format.height == carried.height && format.hidden == carried.hidden)
            continue;
        format.height = carried.height;
        format.custom_height = carried.custom_height;
        format.hidden = carried.hidden;
        sheet_set_row_format(sheet, rows.top + i, format);
    }
}

static void rearrange(const Listing *listing, const int *order)
{
    Sheet *sheet = listing->sheet;
    Range rows = listing->rows;
    g_autofree int *targets = g_new(int, range_height(rows));
    for (int i = 0; i < range_height(rows); i++)
        targets[order[i]] = rows.top + i;
    g_auto(Move) move = move_by_targets(MOVE_SHUFFLE, AXIS_ROWS, rows, targets, 0);
    g_autofree SortColumn *columns = g_new0(SortColumn, range_width(rows));
    g_auto(Arena) arena = {0};
    Sorter sorter = {sheet, rows, &move, columns};
    const Row *lifted = lift_rows(&sorter, &arena);
    if (listing_stands_alone(listing, range_span(rows, AXIS_ROWS)))
        carry_row_formats(sheet, rows, order);
    sheet_erase(sheet, rows);
    for (int i = 0; i < range_height(rows); i++)
        drop_row(&sorter, lifted, i, order[i]);
    follow_shuffle(sheet, &move);
    sheet_note_change(sheet, rows);
    book_restructured(sheet->book);
}

/* Merges may stay only when every row has the same ones. */
static bool check_sortable(Sheet *sheet, Range rows, GError **error)
{
    if (!cells_check_plain(sheet, rows, error))
        return false;
    EACH_TABLE (table, sheet) {
        Range totals = range_with_span(table->range, AXIS_ROWS,
                                       (Lines){table->range.bottom, table->range.bottom});
        if (table->has_totals && range_overlaps(totals, rows))
            return fail(error, FAIL_REFUSED,
                        "%s takes in the totals row of table %s; end the range above row %d",
                        range_name(rows).text, table->name, totals.top);
    }
    const GArray *merges = sheet_merges(sheet);
    g_autofree int *counts = g_new0(int, range_width(rows));
    for (int pass = 0; pass < 2; pass++)
        EACH_ITEM (const Range, merge, merges) {
            if (!range_overlaps(*merge, rows))
                continue;
            int *count = &counts[MAX(merge->left - rows.left, 0)];
            *count += !pass;
            if (!range_covers(rows, *merge) || range_height(*merge) > 1 ||
                (pass && *count != range_height(rows)))
                return fail(error, FAIL_REFUSED,
                            "%s is merged, so its rows cannot be sorted; unmerge it first",
                            range_name(*merge).text);
        }
    return true;
}

bool cells_rearrange(Sheet *sheet, Range rows, const int *order, GError **error)
{
    if (!check_sortable(sheet, rows, error))
        return false;
    rearrange(&(Listing){.sheet = sheet, .rows = rows}, order);
    return follow_written(sheet, rows, error) && charts_follow_sort(sheet, rows, order, error);
}

static bool find_rows(const OperationCall *call, Listing *listing, GError **error)
{
    return calc_update(call->book, error) && listing_find_whole(call, true, listing, error) &&
           (!range_is_empty(listing->rows) ||
            fail(error, FAIL_USAGE, "there are no rows under the header in row %d",
                 listing->header_row));
}

static bool run_sort(OperationCall *call, GError **error)
{
    Listing listing;
    g_autoptr(GArray) keys =
        find_rows(call, &listing, error) ? argument_keys(call, "by", &listing, error) : NULL;
    if (!keys || !listing_require_one_group(&listing, true, error) ||
        !check_sortable(listing.sheet, listing.rows, error))
        return false;
    g_autofree int *order = sorted_rows(&listing, keys, NULL);
    if (!keep_going(error))
        return false;
    rearrange(&listing, order);
    Key first = g_array_index(keys, Key, 0);
    g_string_append_printf(call->effect, "sorted %s by column %s, %s",
                           range_name(listing.rows).text, column_name(first.column).text,
                           first.descending ? "descending" : "ascending");
    return follow_written(listing.sheet, listing.rows, error) &&
           charts_follow_sort(listing.sheet, listing.rows, order, error);
}

/* Deleting rows */

static bool run_remove_duplicates(OperationCall *call, GError **error)
{
    Listing listing;
    g_autoptr(GArray) keys =
        find_rows(call, &listing, error) ? argument_keys(call, "columns", &listing, error) : NULL;
    if (!keys)
        return false;
    g_auto(RowRoles) roles = listing_roles(&listing);
    int height = range_height(listing.rows);
    bool keeps_last = g_str_equal(json_get_text(call->arguments, "keep", ""), "last");
    g_autofree bool *repeats = g_new(bool, height), *doomed = g_new0(bool, span_length(roles.rows));
    g_autofree int *order = sorted_rows(&listing, keys, repeats);
    for (int i = 0, kept = -1; i < height; i++) {
        kept = repeats[i] ? kept : -1;
        if (role_of(&roles, listing.rows.top + order[i]) != ROLE_RECORD)
            continue;
        if (kept >= 0)
            doomed[keeps_last ? kept : order[i]] = true;
        if (kept < 0 || keeps_last)
            kept = order[i];
    }
    return records_delete(call, &listing, &roles, doomed, error);
}

static bool run_delete_where(OperationCall *call, GError **error)
{
    Listing listing;
    if (!find_rows(call, &listing, error))
        return false;
    Address at = range_corner(listing.rows);
    g_autofree char *formula = listing_formula(
        &listing, at.row, json_get_text(call->arguments, "formula", ""), false, error);
    g_autoptr(Expression) condition =
        formula ? expression_new(listing.sheet, at, formula, error) : NULL;
    if (!condition)
        return false;
    g_auto(RowRoles) roles = listing_roles(&listing);
    g_autofree bool *doomed = g_new0(bool, span_length(roles.rows));
    for (Value value; at.row <= listing.rows.bottom; at.row++) {
        if (role_of(&roles, at.row) != ROLE_RECORD)
            continue;
        if (!expression_value(condition, at, &value, error))
            return false;
        if (value.kind == VALUE_ERROR || value.kind == VALUE_TEXT) {
            g_autofree char *text = value_to_string(value);
            return fail(error, FAIL_USAGE,
                        "the formula must give TRUE or FALSE, but gives '%s' in row %d", text,
                        at.row);
        }
        doomed[at.row - listing.rows.top] = value_is_true(value);
    }
    return records_delete(call, &listing, &roles, doomed, error);
}

/* "descending": true and "ascending": false give the order. */
static void mend_order(json_t *object)
{
    for (int down = 0; down < 2; down++) {
        const char *key = down ? "descending" : "ascending";
        if (!json_is_boolean(json_object_get(object, key)))
            continue;
        bool descends = json_is_true(json_object_get(object, key)) == down;
        json_object_set_new(object, "order", json_string(descends ? "desc" : "asc"));
        json_object_del(object, key);
    }
}

/* A key may also be {"column": "Price", "order": "desc"}. */
static void mend_sort(json_t *arguments)
{
    json_t *by = json_object_get(arguments, "by");
    mend_order(arguments);
    if (!json_is_object(by) && !json_is_object(json_array_get(by, 0)))
        return;
    g_autoptr(json_t) keys =
        json_is_object(by) ? json_pack("[o]", json_deep_copy(by)) : json_deep_copy(by);
    for (size_t i = 0; i < json_array_size(keys); i++) {
        json_t *key = json_array_get(keys, i);
        if (!json_is_object(key))
            continue;
        mend_order(key);
        g_autofree char *column = json_scalar_text(json_object_get(key, "column"));
        json_array_set_new(keys, i,
                           json_sprintf("%s %s", column, json_get_text(key, "order", "asc")));
    }
    json_object_set(arguments, "by", keys);
}

static const Param sort_params[] = {
    {"by", PARAM_ANY, "A header or column letter, or several: \"Region, Price desc\"", true},
    {"order", PARAM_TEXT, "For the columns that do not say",
     .choices = "ascending|descending|asc|desc"},
    LISTING_PARAMS,
    {0},
};

static const Param duplicates_params[] = {
    {"columns", PARAM_ANY,
     "The headers or letters that must be equal, letter case aside; all by default"},
    {"keep", PARAM_TEXT, "first by default", .choices = "first|last"},
    LISTING_PARAMS,
    {0},
};

static const Param where_params[] = {
    {"formula", PARAM_TEXT,
     "Written for the first row of data, or with [Header] for a cell of the row", true},
    LISTING_PARAMS,
    {0},
};

const Operation sort_operations[] = {
    {"sort", "Sort rows, leaving the header and the totals in place", true, sort_params,
     "{\"op\":\"sort\",\"by\":\"Price desc\"}", run_sort, mend_sort},
    {"remove_duplicates", "Delete the rows that repeat another", true, duplicates_params,
     "{\"op\":\"remove_duplicates\",\"columns\":\"Item\"}", run_remove_duplicates},
    {"delete_where", "Delete the rows for which a formula is TRUE", true, where_params,
     "{\"op\":\"delete_where\",\"formula\":\"=[Price]=0\"}", run_delete_where},
    {0},
};
