/* Rows of cells, with whatever people put above and below the table, as records. */
#include "source/readers.h"

#include "base/address.h"
#include "base/option.h"
#include "base/text.h"
#include "infer/spelling.h"

enum { HEADER_SEARCH_ROWS = 30 };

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

static bool is_figure(Value value)
{
    SpelledNumber number;
    SpelledDate date;
    if (value.kind != VALUE_TEXT)
        return value.kind != VALUE_EMPTY;
    return spelled_number(value.text, value.length, &number) ||
           spelled_date(value.text, value.length, &date);
}

typedef struct {
    int filled, figures, extent;
} Shape;

static Shape shape_of(const Record *row)
{
    Shape shape = {0};
    for (int i = 0; i < row->count; i++) {
        if (row->values[i].kind == VALUE_EMPTY)
            continue;
        shape.filled++;
        shape.figures += is_figure(row->values[i]);
        shape.extent = i + 1;
    }
    return shape;
}

/* A title, "Exported: 2026-01-05", or group names that each span several columns. */
static bool can_precede(Shape above, Shape header)
{
    if (above.filled == 1)
        return header.filled > 1;
    if (header.figures)
        return false;
    return (above.filled == 2 && (above.figures || header.filled > 2) && above.extent == 2) ||
           above.filled * 2 <= header.filled + 1;
}

/* The first row of names that is about as wide as the table, if only a preamble is above it. */
static int find_header(const Records *records)
{
    int count = MIN(records->count, HEADER_SEARCH_ROWS), widest = 0;
    Shape shapes[HEADER_SEARCH_ROWS];
    for (int row = 0; row < count; row++) {
        shapes[row] = shape_of(records_row(records, row));
        widest = MAX(widest, shapes[row].filled);
    }
    for (int row = 0; row < count; row++) {
        bool fits =
            shapes[row].filled * 5 >= widest * 4 && shapes[row].figures * 2 < shapes[row].filled;
        for (int above = 0; fits && above < row; above++)
            fits = can_precede(shapes[above], shapes[row]);
        if (fits)
            return row;
    }
    int row = 0;
    while (widest > 2 && shapes[row].filled == 1)
        row++;
    return row;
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

static bool is_total_label(Value value)
{
    static const char *const LABELS[] = {"total", "totals", "grandtotal", "sum",
                                         "summe", "gesamt", "totale",     "totaal",
                                         "итого", "合计",   "合計",       NULL};
    g_autofree char *key = value.kind == VALUE_TEXT ? text_match_key(value.text) : NULL;
    return key && g_strv_contains(LABELS, key);
}

static bool is_total_row(const Record *row)
{
    Shape shape = shape_of(row);
    bool labelled = false;
    for (int i = 0; i < row->count; i++)
        labelled |= is_total_label(row->values[i]);
    return labelled && shape.figures && shape.filled == shape.figures + 1;
}

/* Short words, such as "kg" or "(EUR)", and only above figures. */
static bool is_units_row(const Record *row, const Record *next)
{
    Shape shape = shape_of(row);
    for (int i = 0; i < row->count; i++) {
        Value value = row->values[i];
        if (value.kind != VALUE_EMPTY &&
            (value.length > 10 || i >= next->count || !is_figure(next->values[i])))
            return false;
    }
    return !shape.figures && shape.filled < shape_of(next).filled;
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

static void drop_rows_that_are_no_data(Records *records, const Record *header)
{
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
    if (records->count > 1 && is_total_row(records_row(records, records->count - 1)))
        drop_row(records, records->count - 1, "a total");
    if (records->count > 1 && is_units_row(records_row(records, 0), records_row(records, 1)))
        drop_row(records, 0, "a row of units");
}

/* An unquoted delimiter shifts every later value into the wrong field. */
static bool check_widths(const Records *records, const Record *header, GError **error)
{
    for (int index = 0; index < records->count; index++) {
        const Record *row = records_row(records, index);
        if (row->count > header->count && shape_of(row).extent > header->count)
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
    int width = shape_of(header).extent;
    for (int index = 0; index < records->count; index++) {
        const Record *row = records_row(records, index);
        for (int i = width; i < row->count; i++)
            width = row->values[i].kind == VALUE_EMPTY ? width : i + 1;
    }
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
        int index = !line ? find_header(records) : 0;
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
        drop_rows_that_are_no_data(records, &header);
        if (g_str_equal(records->kind, "csv") && !check_widths(records, &header, error))
            return false;
    }
    name_fields(records, &header);
    return true;
}
