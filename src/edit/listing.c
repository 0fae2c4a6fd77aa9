/* Finding the data that an operation means. */
#include "base/text.h"
#include "book/filter.h"
#include "book/layout.h"
#include "book/walk.h"
#include "calc/calc.h"
#include "edit/cells/cells.h"
#include "edit/edit.h"

#include "infer/block.h"
#include "infer/column_name.h"

Range range_in_use(const Sheet *sheet, Range range)
{
    if (range_height(range) == MAX_ROWS)
        range.bottom = MAX(sheet->row_count, 1);
    if (range_width(range) == MAX_COLUMNS)
        range.right = MAX(sheet->column_count, 1);
    return range;
}

GPtrArray *argument_items(const json_t *value)
{
    GPtrArray *items = g_ptr_array_new_with_free_func(g_free);
    EACH_JSON (item, value)
        g_ptr_array_add(items, json_scalar_text(item));
    if (json_is_array(value) || json_to_value(value).kind == VALUE_EMPTY)
        return items;
    g_autofree char *text = json_scalar_text(value);
    g_auto(GStrv) pieces = g_strsplit(text, ",", -1);
    for (char **piece = pieces; *piece; piece++)
        g_ptr_array_add(items, g_strdup(g_strstrip(*piece)));
    return items;
}

Range listing_range(const Listing *listing)
{
    Range range = listing->rows;
    range.top = listing->header_row ? listing->header_row : range.top;
    range.bottom = listing->totals_row ? listing->totals_row : range.bottom;
    return range;
}

static Listing listing_of_table(const Table *table)
{
    return (Listing){.sheet = table->sheet,
                     .rows = table_data(table),
                     .header_row = table->has_header ? table->range.top : 0,
                     .totals_row = table->has_totals ? table->range.bottom : 0,
                     .is_stated = true};
}

bool listing_row_is_filled(const Listing *listing, int row)
{
    return sheet_has_content(listing->sheet,
                             (Range){row, listing->rows.left, row, listing->rows.right});
}

/* A filter holds its rows together over empty rows and columns, and takes in what touches it. */
static void widen_to_filter(Listing *listing)
{
    Sheet *sheet = listing->sheet;
    Range filter = filter_range(sheet_xml(sheet)), block = listing_range(listing);
    filter = range_is_empty(filter) ? filter : range_intersection(filter, sheet_extent(sheet));
    if (range_is_empty(filter) || !range_overlaps(filter, block))
        return;
    listing->is_stated = true;
    listing->header_row = filter.top;
    listing->rows = range_union(filter, block);
    listing->rows.top = filter.top + 1;
    int *bottom = &listing->rows.bottom;
    while (*bottom > filter.top && !listing_row_is_filled(listing, *bottom))
        --*bottom;
    while (*bottom > block.bottom && listing_row_is_filled(listing, *bottom + 1))
        ++*bottom;
    if (listing->totals_row == *bottom)
        --*bottom;
    else
        listing->totals_row = 0;
}

static Listing listing_of_block(Sheet *sheet, const Block *block, Address within)
{
    Range data = block_data(block);
    const Table *table = sheet_table_at(sheet, within.row ? within : range_corner(data));
    if (!table) {
        Listing listing = {.sheet = sheet,
                           .rows = data,
                           .header_row = block->header_row,
                           .totals_row = block->totals_row};
        widen_to_filter(&listing);
        return listing;
    }
    Listing listing = listing_of_table(table);
    /* Totals are often typed just below a table. */
    if (block->totals_row == table->range.bottom + 1 && !table->has_totals)
        listing.totals_row = block->totals_row;
    return listing;
}

Range listing_cells(const Listing *listing, int column)
{
    return range_with_span(listing->rows, AXIS_COLUMNS, (Lines){column, column});
}

/* A named range keeps the header and totals of the block that it lies in. */
static void narrow(Listing *listing, Range range)
{
    range.bottom = MIN(range.bottom, MAX(sheet_extent(listing->sheet).bottom, range.top));
    range = range_in_use(listing->sheet, range);
    listing->is_stated = true;
    if (listing->header_row > range.bottom)
        listing->header_row = 0;
    if (listing->totals_row != range.bottom)
        listing->totals_row = 0;
    range.top = MAX(range.top, listing->header_row + 1);
    range.bottom -= listing->totals_row != 0;
    listing->rows = range;
}

/* Of a table with empty rows in it, the first part has the header and the last the totals. */
static void join_parts(Listing *largest, const Blocks *blocks)
{
    /* In a part that holds only text, the first record passes for a header. */
    RowProfile header = row_profile(largest->sheet, largest->header_row);
    bool has_header =
        largest->header_row &&
        (header.bold || row_profile(largest->sheet, largest->rows.top).figures > header.figures);
    for (guint i = 1; !largest->is_stated && i < blocks->blocks->len; i++) {
        const Block *part = blocks_nth(blocks, i);
        largest->totals_row = MAX(largest->totals_row, part->totals_row);
        if (has_header || part->range.bottom >= largest->rows.top - 1 ||
            range_width(part->range) * 2 <= range_width(largest->rows))
            continue;
        largest->rows.top = block_data(part).top;
        largest->header_row = part->header_row;
        /* A header that stands alone above an empty row has no body to show it. */
        if (range_height(part->range) == 1 && !row_profile(largest->sheet, part->range.top).figures)
            largest->header_row = part->range.top;
    }
}

static bool find_in_blocks(Sheet *sheet, const Range *wanted, Listing *out, GError **error)
{
    g_autoptr(Blocks) blocks = blocks_find(sheet, wanted ? *wanted : WHOLE_SHEET, error);
    if (!blocks)
        return false;
    const Block *block = blocks_nth(blocks, 0), *rival = blocks_nth(blocks, 1);
    if (!block)
        return fail(error, FAIL_USAGE, "there is no data in %s",
                    wanted ? range_name(*wanted).text : sheet->name);
    bool is_cell = wanted && range_equal(*wanted, range_of(range_corner(*wanted)));
    *out = listing_of_block(sheet, block, is_cell ? range_corner(*wanted) : (Address){0});
    if (!wanted && rival && range_height(rival->range) > 2 &&
        range_size(rival->range) * 2 > range_size(block->range) &&
        !(out->is_stated && range_overlaps(rival->range, listing_range(out))))
        return fail(error, FAIL_USAGE,
                    "sheet '%s' has several blocks of data; give range, such as %s or %s, or %s if "
                    "they are one table",
                    sheet->name, range_name(block->range).text, range_name(rival->range).text,
                    range_name(range_union(block->range, rival->range)).text);
    if (wanted && !is_cell) {
        join_parts(out, blocks);
        narrow(out, *wanted);
    }
    return true;
}

bool listing_at(Sheet *sheet, Address at, Listing *out)
{
    Range cell = range_of(at);
    return find_in_blocks(sheet, &cell, out, NULL);
}

int listing_with_header(Sheet *sheet, const char *header, Listing *out, GError **error)
{
    size_t length = strlen(header), bracket = *header == '[' && header[length - 1] == ']';
    g_autofree char *name = g_strndup(header + bracket, length - 2 * bracket);
    /* Headers match whatever their punctuation, which would make "A:B" a column "AB". */
    bool is_exact = !bracket && strpbrk(name, ":!,[");
    g_autoptr(Blocks) blocks = blocks_find(sheet, WHOLE_SHEET, NULL);
    int found = 0;
    for (guint i = 0; blocks && i < blocks->blocks->len; i++) {
        Listing listing =
            listing_of_block(sheet, &g_array_index(blocks->blocks, Block, i), (Address){0});
        int column = listing_header_column(&listing, name);
        Value value = sheet_value(sheet, (Address){listing.header_row, MAX(column, 1)});
        if (!column || range_is_empty(listing.rows) ||
            (found && listing.header_row == out->header_row && column == found) ||
            (is_exact && (value.kind != VALUE_TEXT || !text_equal_nocase(value.text, name))))
            continue;
        if (found) {
            fail(error, FAIL_USAGE,
                 "several columns are headed '%s'; give a range, such as %s or %s", name,
                 range_name(listing_cells(out, found)).text,
                 range_name(listing_cells(&listing, column)).text);
            return -1;
        }
        if (!listing_column(&listing, name, &found, error))
            return -1;
        *out = listing;
    }
    return found;
}

static bool find_named(const OperationCall *call, Listing *out, Range *stated, GError **error)
{
    const char *text = json_get_text(call->arguments, "range", NULL);
    const Table *table = text ? book_find_table(call->book, text) : NULL;
    Range range = {0};
    if (table) {
        if (!sheet_load(table->sheet, error))
            return false;
        if (!listing_at(table->sheet, range_corner(table->range), out))
            *out = listing_of_table(table);
        return true;
    }
    /* A header stands for all of its data: sorting one column alone would mix up the rows. */
    int column = text && !range_parse(text, &range, NULL)
                     ? listing_with_header(call->sheet, text, out, error)
                     : 0;
    if (column)
        return column > 0;
    if (text && !operation_range(call, "range", stated, error))
        return false;
    return find_in_blocks(call->sheet, text ? stated : NULL, out, error);
}

bool listing_find(const OperationCall *call, Listing *out, GError **error)
{
    Range stated = {0};
    if (!find_named(call, out, &stated, error))
        return false;
    const json_t *given = json_object_get(call->arguments, "has_header");
    if (!json_is_boolean(given))
        return true;
    bool has_header = json_is_true(given);
    int top = range_height(stated) > 1 ? stated.top : listing_range(out).top;
    const Table *table = sheet_table_at(out->sheet, (Address){top, out->rows.left});
    if (table && top == table->range.top && table->has_header != has_header)
        return fail(error, FAIL_USAGE, "table '%s' has %s header row; leave has_header out",
                    table->name, table->has_header ? "a" : "no");
    out->header_row = has_header ? top : 0;
    out->rows.top = has_header ? top + 1 : top;
    return true;
}

/* A header that is merged with the cell above it has its text there. */
static char *header_at(const Listing *listing, int row, int column)
{
    Address at = {row, column};
    if (row > 0 && value_is_blank(sheet_value(listing->sheet, at))) {
        Range merge = sheet_merge_at(listing->sheet, at);
        at = merge.top < row || row < listing->header_row ? range_corner(merge) : at;
    }
    return g_strstrip(value_to_string(sheet_value(listing->sheet, at)));
}

/* Plan, below the merged heading Q1, is also "Q1 Plan". */
static ColumnNames *headers_of(const Listing *listing)
{
    ColumnNames *names = column_names_new();
    for (int column = listing->rows.left; column <= listing->rows.right; column++) {
        g_autofree char *text = header_at(listing, listing->header_row, column);
        g_autofree char *group = header_at(listing, MAX(listing->header_row - 1, 0), column);
        g_autofree char *both = g_strconcat(group, " ", text, NULL);
        column_names_add(names, column, text, true);
        if (*group && *text)
            column_names_add(names, column, both, false);
    }
    return names;
}

int listing_header_column(const Listing *listing, const char *header)
{
    g_autoptr(ColumnNames) names = headers_of(listing);
    g_autoptr(GArray) columns = column_names_find(names, header);
    return columns->len ? g_array_index(columns, int, 0) : 0;
}

bool listing_column(const Listing *listing, const char *name, int *out, GError **error)
{
    Lines columns = range_span(listing->rows, AXIS_COLUMNS);
    gint64 number = 0;
    g_autoptr(ColumnNames) names = headers_of(listing);
    *out = column_names_choose(names, name, error);
    if (*out < 0)
        return false;
    if (!*out)
        *out = g_ascii_string_to_signed(name, 10, 1, MAX_COLUMNS, &number, NULL)
                   ? (int)number
                   : column_parse(name);
    if (span_contains(columns, *out))
        return true;
    g_autoptr(GPtrArray) choices = g_ptr_array_new_with_free_func(g_free);
    for (int column = columns.first; column <= columns.last; column++) {
        g_autofree char *header = header_at(listing, listing->header_row, column);
        g_ptr_array_add(choices, g_strdup(*header ? header : column_name(column).text));
    }
    return fail_unknown(error, "column", name, (const char *const *)choices->pdata, choices->len);
}

bool listing_stands_alone(const Listing *listing, Lines rows)
{
    const Sheet *sheet = listing->sheet;
    return !sheet_has_content(sheet, (Range){rows.first, 1, rows.last, listing->rows.left - 1}) &&
           !sheet_has_content(sheet,
                              (Range){rows.first, listing->rows.right + 1, rows.last, MAX_COLUMNS});
}
