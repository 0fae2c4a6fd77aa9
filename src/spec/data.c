/* The values of tables and figures: written in the spec, bound from a source, or in the workbook.
 */
#include "spec/blueprint.h"

#include "base/cancel.h"
#include "base/value/date.h"
#include "book/table.h"
#include "book/walk.h"
#include "book/wrapping.h"
#include "calc/calc.h"
#include "edit/cells/cells.h"
#include "edit/cells/roles.h"
#include "infer/table.h"
#include "render/measure/measure.h"

bool data_read_figure(Blueprint *blueprint, Figure *figure, GError **error)
{
    figure->value = json_to_value(json_object_get(figure->field.spec, "value"));
    bool lacks_sign = figure->kind != FIGURE_DETAIL && figure->value.kind == VALUE_TEXT &&
                      g_regex_match_simple("^[A-Za-z]+\\(.*\\[.*\\)$", figure->value.text, 0, 0);
    if (typed_is_formula(figure->value) || lacks_sign) {
        figure->field.formula = wording_in_english(figure->value.text, &blueprint->arena);
        return true;
    }
    if (figure->kind == FIGURE_DETAIL && figure->field.type == TYPE_UNKNOWN &&
        figure->value.kind == VALUE_TEXT &&
        !date_parse_iso(figure->value.text, blueprint->book->date1904, &(double){0}))
        figure->field.type = TYPE_TEXT;
    Records *records = values_as_records(blueprint, NULL, 1);
    int place = values_add_field(records, figure->field.name, &figure->value);
    return values_read(blueprint, &figure->field, records, place, &figure->value, error);
}

/* Tables with rows */

static bool is_typed_in(const SpecColumn *column)
{
    return !column->field.formula && !json_object_get(column->field.spec, "sparkline");
}

static bool convert_rows(Blueprint *blueprint, SpecTable *table, GError **error)
{
    g_autoptr(SourceSettings) settings =
        source_settings(json_object_get(table->spec, "source_settings"), NULL, error);
    if (!settings)
        return false;
    Records *records = values_as_records(blueprint, settings, table->count);
    EACH (SpecColumn, column, table->columns)
        if (column->values)
            values_add_field(records, column->field.name, column->values);
    int place = 0;
    EACH (SpecColumn, column, table->columns)
        if (column->values &&
            !values_read(blueprint, &column->field, records, place++, column->values, error))
            return fail_at(error, "column '%s'", column->field.name);
    return true;
}

static bool repeats_header(const SpecTable *table, const json_t *row)
{
    EACH_JSON (item, row)
        if (!json_is_string(item) || !table_find(table, json_string_value(item), NULL, NULL))
            return false;
    return json_array_size(row) > 1;
}

static bool place_row(SpecTable *table, int index, const json_t *row, GError **error)
{
    size_t size = json_array_size(row), inputs = 0, last_input = 0, next = 0;
    EACH (SpecColumn, column, table->columns)
        if (is_typed_in(column)) {
            inputs++;
            last_input = (size_t)column->index;
        }
    /* A row that reaches the last typed column has places for the calculated ones before it. */
    bool whole = size >= last_input && size <= table->columns->len;
    if (!whole && size > inputs)
        return fail(error, FAIL_USAGE, "row %d has %zu values, but there are %zu columns to fill",
                    index + 1, size, inputs);
    EACH (SpecColumn, column, table->columns) {
        const json_t *item = whole || is_typed_in(column) ? json_array_get(row, next++) : NULL;
        if (!is_typed_in(column))
            continue;
        column->values[index] = json_to_value(item);
        column->has_formula_cells |= typed_is_formula(column->values[index]);
    }
    return true;
}

static GridCell given_cell(const void *rows, Address at)
{
    Value value = json_to_value(json_array_get(json_array_get(rows, at.row - 1), at.column - 1));
    return (GridCell){.value = typed_is_formula(value) ? PENDING_VALUE : value};
}

static bool read_rows(Blueprint *blueprint, SpecTable *table, GError **error)
{
    const json_t *rows = json_object_get(table->spec, "rows");
    int first = repeats_header(table, json_array_get(rows, 0));
    CellGrid grid = {.range = {first + 1, 1, (int)json_array_size(rows), table_width(table)},
                     .cell = given_cell,
                     .data = rows};
    /* A total that the model worked out gives way to a real one.  */
    g_autoptr(GArray) totals = table_find_totals(&grid);
    table->had_total_row = totals->len > 0;
    int given = range_height(grid.range) - (int)totals->len;
    table->count = MAX(given, json_get_int(table->spec, "count", 0));
    if (table->count < 1)
        return fail(error, FAIL_USAGE,
                    "it has no rows; give rows, a source file, group_by, or a count of rows");
    if (table->count > MAX_ROWS || (int64_t)table->count * table_width(table) > MAX_WRITTEN_CELLS)
        return fail(error, FAIL_LIMIT, "%d rows are too many for a sheet", table->count);
    EACH (SpecColumn, column, table->columns)
        if (is_typed_in(column))
            column->values = ARENA_NEW(&blueprint->arena, Value, table->count);
    guint skipped = 0;
    for (int row = first + 1, placed = 0; placed < given; row++) {
        if (skipped < totals->len && g_array_index(totals, RowVerdict, skipped).row == row)
            skipped++;
        else if (!place_row(table, placed++, json_array_get(rows, row - 1), error))
            return false;
    }
    if (totals->len > 1)
        blueprint_note(blueprint, "table '%s': %u rows that add up others give way to one total",
                       table->name, totals->len);
    return convert_rows(blueprint, table, error);
}

/* Tables with a source */

static bool bind_column(Blueprint *blueprint, SpecColumn *column, Records *records, GError **error)
{
    SpecField *field = &column->field;
    int place = records_require(records, json_get_text(field->spec, "field", field->name), error);
    if (place < 0)
        return false;
    column->values = ARENA_NEW(&blueprint->arena, Value, records->count);
    for (int row = 0; row < records->count; row++)
        column->values[row] = records_value(records, row, place);
    return values_read(blueprint, field, records, place, column->values, error);
}

/* "unit_price" as "Unit price". */
static const char *heading_for(Blueprint *blueprint, const char *field)
{
    char *heading = arena_strdup(&blueprint->arena, field);
    if (!strchr(heading, ' '))
        g_strdelimit(heading, "_", ' ');
    if (!g_ascii_isupper(heading[*heading != '\0']))
        *heading = g_ascii_toupper(*heading);
    return heading;
}

/* A spec that lists only calculated columns, or none, wants all the fields before them. */
static void add_fields(Blueprint *blueprint, SpecTable *table, const Records *records)
{
    EACH_JSON (column, json_object_get(table->spec, "columns"))
        if (!json_object_get(column, "formula") && !json_object_get(column, "sparkline"))
            return;
    for (int i = 0; i < records_field_count(records); i++) {
        json_t *spec = json_pack("{so}", "field", json_text(records_field_name(records, i)));
        json_array_append_new(blueprint->made, spec);
        blueprint_add_column(blueprint, table, spec,
                             heading_for(blueprint, records_field_name(records, i)));
    }
}

static Records *open_source(Blueprint *blueprint, SpecTable *table, GError **error)
{
    g_autoptr(SourceSettings) settings =
        source_settings(json_object_get(table->spec, "source_settings"), NULL, error);
    Records *records = settings
                           ? records_open(blueprint->root, json_get_text(table->spec, "source", ""),
                                          settings, error)
                           : NULL;
    if (!records)
        return NULL;
    g_ptr_array_add(blueprint->sources, records);
    book_take_password(blueprint->book, records->password);
    /* Among the data, an export's own total would be counted twice. */
    records_drop_totals(records);
    table->had_total_row = records->had_totals;
    EACH (char, note, records->notes)
        blueprint_note(blueprint, "%s: %s", records->name, note);
    if (records->count)
        return records;
    return fail_null(error, FAIL_INPUT, "%s has no rows", records->name);
}

bool data_read_table(Blueprint *blueprint, SpecTable *table, GError **error)
{
    Records *records = NULL;
    table->is_bound = json_object_get(table->spec, "source");
    if (table->is_bound && !(records = open_source(blueprint, table, error)))
        return false;
    if (records)
        add_fields(blueprint, table, records);
    EACH_JSON (spec, json_object_get(table->spec, "columns"))
        blueprint_add_column(blueprint, table, spec, json_get_text(spec, "name", ""));
    if (!table_width(table) || table_width(table) > MAX_COLUMNS - 32)
        return fail(error, FAIL_USAGE, "it needs columns, and no more than a sheet has");
    if (!records)
        return read_rows(blueprint, table, error);
    table->count = records->count;
    EACH (SpecColumn, column, table->columns)
        if (is_typed_in(column) && !bind_column(blueprint, column, records, error))
            return fail_at(error, "column '%s'", column->field.name);
    return true;
}

/* Data that the workbook already has */

Value *data_harvest(Blueprint *blueprint, Sheet *sheet, Range cells)
{
    Value *values = ARENA_NEW(&blueprint->arena, Value, range_size(cells)), *next = values;
    EACH_ADDRESS (at, cells)
        *next++ = sheet_value(sheet, at);
    return values;
}

static void adopt_column(Blueprint *blueprint, SpecTable *table, Sheet *sheet, int index,
                         const char *name)
{
    SpecColumn *column =
        blueprint_add_column(blueprint, table, NULL, arena_strdup(&blueprint->arena, name));
    column->index = index;
    column->values = data_harvest(blueprint, sheet, column_cells(table, column));
    int row = 0;
    while (row < table->count - 1 && value_is_blank(column->values[row]))
        row++;
    const Style *style = sheet_style_at(sheet, (Address){table->header_row + 1 + row, index});
    bool is_money = g_regex_match_simple("\\p{Sc}|\"\\s*[A-Za-z]{3}\\s*\"", style->format, 0, 0);
    column->field.type =
        column->values[row].kind != VALUE_NUMBER                                      ? TYPE_TEXT
        : style->format_kind == FORMAT_PERCENT                                        ? TYPE_PERCENT
        : style->format_kind == FORMAT_DATE || style->format_kind == FORMAT_DATE_TIME ? TYPE_DATE
        : is_money ? TYPE_CURRENCY
                   : type_of_numbers(blueprint, name, column->values, table->count);
    if (style->format_kind != FORMAT_GENERAL)
        column->field.format = style->format;
}

SpecTable *data_adopt(Blueprint *blueprint, const char *name, GError **error)
{
    const Table *own = book_find_table(blueprint->book, name);
    Sheet *sheet = own ? own->sheet : book_find_sheet(blueprint->book, name);
    EACH (SpecSheet, page, blueprint->pages)
        sheet = page->sheet == sheet ? NULL : sheet;
    if (!sheet || !sheet_load(sheet, NULL) || !calc_update(blueprint->book, NULL))
        return NULL;
    Range range = own ? table_data(own) : cells_table_within(sheet, WHOLE_SHEET);
    range.top += !own;
    if (range_is_empty(range))
        return NULL;
    int names_row = range.top - 1, subtotal = 0;
    Listing listing;
    if (!own && listing_at(sheet, range_corner(range), &listing)) {
        listing.rows = range;
        subtotal = listing_narrow_to_records(&listing);
        range = listing.rows;
    }
    if (subtotal)
        return fail_null(
            error, FAIL_REFUSED,
            "row %d of '%s' is a subtotal, which would be counted twice; give the "
            "workbook as the source of a new sheet, or build on a copy without subtotals",
            subtotal, sheet->name);
    SpecTable *table = blueprint_add_table(blueprint, NULL, NULL);
    table->name = arena_strdup(&blueprint->arena, own ? own->name : sheet->name);
    table->sheet_name = arena_strdup(&blueprint->arena, sheet->name);
    table->is_excel_table = own != NULL;
    table->header_row = range.top - 1;
    table->count = range_height(range);
    for (int column = range.left; column <= range.right; column++) {
        g_autofree char *header = own ? g_strdup(own->columns[column - range.left].name)
                                      : measure_cell_text(sheet, (Address){names_row, column});
        adopt_column(blueprint, table, sheet, column, header);
    }
    return table;
}
