/* Rows of cells, with whatever people put above and below the table, as records. */
#include "source/readers.h"

#include "base/address.h"
#include "base/option.h"
#include "base/text.h"
#include "infer/label.h"
#include "infer/meaning.h"
#include "infer/table.h"
#include "source/shape/family.h"

enum {
    LONGEST_UNIT_BYTES = 30, /* "EUR per piece, incl. VAT" */
    ROWS_BELOW_UNITS = 20,   /* The first product may lack a figure that others have. */
};

bool table_add_row(void *data, int number, const Value *cells, int count, GError **error)
{
    Records *records = data;
    Arena mark = records->cells;
    Record *row = records_add_row(records, count, number);
    bool filled = false;
    for (int i = 0; i < count; i++) {
        row->values[i] = records_keep(records, cells[i]);
        filled |= row->values[i].kind != VALUE_EMPTY;
    }
    if (!filled) {
        g_array_set_size(records->rows, (guint)--records->count);
        arena_rewind(&records->cells, mark);
    }
    return (size_t)records->count * (size_t)count <= MAX_SOURCE_CELLS ||
           fail(error, FAIL_LIMIT, "it has more than %zu cells, the limit for a source: split it",
                MAX_SOURCE_CELLS);
}

static GridCell record_cell(const void *records, Address at)
{
    return (GridCell){.value = records_value(records, at.row - 1, at.column - 1)};
}

/* Its rows count from 1, and those of the records from 0. */
static CellGrid grid_of_records(const Records *records)
{
    CellGrid grid = {.range = {1, 1, records->count, 0}, .cell = record_cell, .data = records};
    for (int row = 0; row < records->count; row++)
        grid.range.right = MAX(grid.range.right, records_row(records, row)->count);
    return grid;
}

static GridCell lone_record_cell(const void *record, Address at)
{
    return (GridCell){.value = ((const Record *)record)->values[at.column - 1]};
}

static RowProfile shape_of(const Record *row)
{
    CellGrid grid = {.range = {1, 1, 1, row->count}, .cell = lone_record_cell, .data = row};
    return grid_profile(&grid, 1);
}

/* The cells up to the last that is filled. */
static int extent_of(const Record *row)
{
    int extent = row->count;
    while (extent > 0 && row->values[extent - 1].kind == VALUE_EMPTY)
        extent--;
    return extent;
}

static char *describe(const Record *row)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < row->count && text->len < 200; i++) {
        if (row->values[i].kind != VALUE_EMPTY && text->len)
            g_string_append(text, ", ");
        value_append(text, row->values[i]);
    }
    return text_shorten(text->str, 40);
}

static void drop_row(Records *records, int index, const char *what)
{
    g_autofree char *text = describe(records_row(records, index));
    records_note(records, "row %d ('%s') is left out, as %s", records_row(records, index)->line,
                 text, what);
    g_array_remove_index(records->rows, (guint)index);
    records->count--;
}

/* Total is also a brand. Where the word stands among brands, the row must show that it is a sum. */
static bool is_of_a_brand(const Records *records, const RowVerdict *verdict)
{
    bool is_brand = false, is_catalogue = false, has_titles = false, is_titled = false,
         is_coded = false;
    for (int field = 0; field < records_field_count(records); field++) {
        const char *name = records_field_name(records, field);
        Value value = records_value(records, verdict->row - 1, field);
        FieldRole role = field_role(name, NULL);
        bool is_filled = !value_is_blank(value) && !label_is_blank(value);
        if (label_may_be_subtotal(value) && meaning_of_name(name).kind == MEANING_BRAND)
            is_brand = true;
        is_catalogue |= role == ROLE_PRICE || role == ROLE_SKU;
        has_titles |= role == ROLE_TITLE;
        is_titled |= is_filled && role == ROLE_TITLE && !value_is_figure(value);
        is_coded |= is_filled && role == ROLE_SKU && !value_is_figure(value);
    }
    return is_brand && is_catalogue &&
           (is_titled || is_coded || (!has_titles && !verdict->adds_up));
}

void records_drop_totals(Records *records)
{
    if (records->had_totals)
        return;
    CellGrid grid = grid_of_records(records);
    g_autoptr(GArray) totals = table_find_totals(&grid);
    /* A brand's product would be the last row, and any earlier verdict rests on that one. */
    if (totals->len && is_of_a_brand(records, &g_array_index(totals, RowVerdict, totals->len - 1)))
        return;
    guint next = 0;
    int kept = 0;
    for (int row = 0; totals->len && row < records->count; row++) {
        const Record *record = records_row(records, row);
        if (next == totals->len || g_array_index(totals, RowVerdict, next).row != row + 1) {
            g_array_index(records->rows, Record, kept++) = *record;
        } else if (++next == 1 || next == totals->len) {
            g_autofree char *text = describe(record);
            records_note(records, "row %d ('%s') is left out, as a total", record->line, text);
        }
    }
    if (totals->len > 2)
        records_note(records, "so are %u subtotal(s) between those", totals->len - 2);
    records->count -= (int)totals->len;
    g_array_set_size(records->rows, (guint)records->count);
    records->had_totals = totals->len > 0;
}

static bool heads_figures(const Records *records, int field)
{
    for (int row = 1; row < MIN(records->count, ROWS_BELOW_UNITS); row++) {
        Value value = records_value(records, row, field);
        if (value.kind != VALUE_EMPTY && !label_is_blank(value))
            return value_is_figure(value);
    }
    return true;
}

/* Words such as "kg" or "(EUR)" above figures. Above text it has only dashes or asides. */
static bool opens_with_units(const Records *records)
{
    const Record *row = records_row(records, 0);
    RowProfile shape = shape_of(row);
    int units = 0;
    for (int i = 0; i < row->count && !shape.figures; i++) {
        Value value = row->values[i];
        if (value.kind == VALUE_EMPTY || label_is_blank(value))
            continue;
        if (value.length <= LONGEST_UNIT_BYTES && heads_figures(records, i))
            units++;
        else if (!strchr("([", *value.text) && !label_is_of_units(value))
            return false;
    }
    /* A lone word in the first column is a section's heading. */
    bool is_heading = shape.filled == 1 && shape.left == 1;
    return units && !is_heading &&
           (units < shape_of(records_row(records, 1)).filled || shape.asides == shape.filled);
}

static bool repeats(const Record *row, const Record *header)
{
    for (int i = 0; i < header->count; i++)
        if (!value_identical(i < row->count ? row->values[i] : value_empty(), header->values[i]))
            return false;
    return header->count > 1;
}

static bool is_code_fence(const Record *row)
{
    return row->values[0].kind == VALUE_TEXT && g_str_has_prefix(row->values[0].text, "```") &&
           shape_of(row).filled == 1;
}

/* The line that a report or a Markdown table draws below its header. */
static bool is_ruled_line(const Record *row)
{
    for (int i = 0; i < row->count; i++) {
        Value value = row->values[i];
        if (value.kind != VALUE_EMPTY &&
            (value.kind != VALUE_TEXT || value.length < 3 || value.text[strspn(value.text, "-=:")]))
            return false;
    }
    return true;
}

/* A printed report's "Page 1 of 2", alone or beside the report's name or date. */
static bool is_page_line(const Record *row, const Record *header)
{
    int filled = 0;
    for (int i = 0; i < row->count && filled <= 2; i++)
        filled += row->values[i].kind != VALUE_EMPTY;
    for (int i = 0; filled <= 2 && filled * 2 <= header->count && i < row->count; i++)
        if (label_is_page_mark(row->values[i])) {
            /* Beside a number or a code, it is a product's name. A date is a figure and a token. */
            RowProfile shape = shape_of(row);
            return filled == 1 || (!shape.numbers && shape.tokens <= shape.figures);
        }
    return false;
}

static void drop_page_lines(Records *records, const Record *header)
{
    g_autofree bool *goes = g_new(bool, records->count);
    int count = 0;
    for (int row = 0; row < records->count; row++) {
        goes[row] = is_page_line(records_row(records, row), header);
        count += goes[row];
    }
    if (!count)
        return;
    records_note(records, "%d row(s) that number the pages are left out; %s keeps them", count,
                 SOURCE_OPTION("as_is", NULL));
    records_remove_rows(records, goes);
}

static void drop_rows_that_are_no_data(Records *records, const Record *header)
{
    if (!records->settings->as_is)
        drop_page_lines(records, header);
    int kept = 0;
    for (int row = 0; row < records->count; row++)
        if (!repeats(records_row(records, row), header))
            g_array_index(records->rows, Record, kept++) = *records_row(records, row);
    if (kept < records->count)
        records_note(records, "%d row(s) that repeat the header are left out",
                     records->count - kept);
    g_array_set_size(records->rows, (guint)kept);
    records->count = kept;
    if (records->count && is_code_fence(records_row(records, records->count - 1)))
        drop_row(records, records->count - 1, "a code fence");
    if (records->count && is_ruled_line(records_row(records, 0)))
        drop_row(records, 0, "a ruled line");
    records_drop_totals(records);
    if (records->count > 1 && opens_with_units(records))
        drop_row(records, 0, "a row of units");
}

/* An unquoted delimiter shifts every later value into the wrong field. */
static bool check_widths(const Records *records, const Record *header, GError **error)
{
    for (int index = 0; index < records->count; index++) {
        const Record *row = records_row(records, index);
        if (row->count > header->count && extent_of(row) > header->count)
            return fail(
                error, FAIL_INPUT,
                "row %d has %d cells, but the header in row %d has %d: put values that hold "
                "the delimiter in quotes. If the file is right, name its delimiter with "
                "%s, or its header with %s",
                row->line, row->count, header->line, header->count,
                SOURCE_OPTION("delimiter", NULL), SOURCE_OPTION("source_header_row", NULL));
    }
    return true;
}

static void name_fields(Records *records, const Record *header)
{
    int width = extent_of(header);
    for (int index = 0; index < records->count; index++)
        if (records_row(records, index)->count > width)
            width = MAX(width, extent_of(records_row(records, index)));
    for (int i = 0; i < width; i++) {
        g_autofree char *name = i < header->count && header->values[i].kind != VALUE_EMPTY
                                    ? value_to_string(header->values[i])
                                    : g_strconcat("column ", column_name(i + 1).text, NULL);
        int field = records_add_field(records, g_strdelimit(name, "\r\n\t", ' '));
        if (!g_str_equal(name, records_field_name(records, field)))
            records_note(records, "the name '%s' is repeated: column %s is field '%s'", name,
                         column_name(i + 1).text, records_field_name(records, field));
    }
}

bool table_finish(Records *records, GError **error)
{
    int line = records->settings->header_row;
    Record header = {0};
    if (records->count && line != HEADER_ROW_NONE) {
        CellGrid grid = grid_of_records(records);
        int index = !line ? table_find_header(&grid).row - 1 : 0;
        while (index < records->count && records_row(records, index)->line < line)
            index++;
        if (line > 0 && (index == records->count || records_row(records, index)->line != line))
            return fail(error, FAIL_USAGE, "row %d is empty, so it cannot name the fields", line);
        header = *records_row(records, index);
        if (!line && index) {
            g_autofree char *title = describe(records_row(records, 0));
            records_note(records,
                         "row %d is taken as the header, and what is above it ('%s') is left out; "
                         "%s overrules that",
                         header.line, title, SOURCE_OPTION("source_header_row", NULL));
        }
        g_array_remove_range(records->rows, 0, (guint)index + 1);
        records->count -= index + 1;
    }
    if (!line && header.count) {
        if (shape_of(&header).figures)
            records_note(records,
                         "row %d names the fields, though it holds figures; if the file has no "
                         "header, give %s",
                         header.line, SOURCE_OPTION("source_header_row", "0"));
        name_fields(records, &header);
        drop_rows_that_are_no_data(records, &header);
        return !g_str_equal(records->kind, "csv") || check_widths(records, &header, error);
    }
    name_fields(records, &header);
    return true;
}
