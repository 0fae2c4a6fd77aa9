/* Reading and writing cells and ranges. */
#include "api/handles.h"
#include "base/cancel.h"
#include "book/walk.h"
#include "calc/calc.h"
#include "calc/entry.h"
#include "render/measure/measure.h"

#include <math.h>

_Static_assert(XM_MAX_ROWS == MAX_ROWS && XM_MAX_COLUMNS == MAX_COLUMNS, "the header's limits");

static Sheet *sheet_at(const xm_sheet *sheet, Address at, xm_error **error)
{
    return address_check(at, AS_GERROR(error)) ? handle_loaded_sheet(sheet, error) : NULL;
}

static Sheet *sheet_over(const xm_sheet *sheet, Range range, xm_error **error)
{
    if (!address_check((Address){range.bottom, range.right}, AS_GERROR(error)))
        return NULL;
    if (range.bottom < range.top || range.right < range.left)
        return fail_null(AS_GERROR(error), FAIL_USAGE, "the range ends before it begins");
    return sheet_at(sheet, range_corner(range), error);
}

static Range own_range(xm_range range)
{
    return (Range){range.top, range.left, range.bottom, range.right};
}

bool xm_range_parse(const char *text, xm_range *range, xm_error **error)
{
    Range parsed;
    if (!GIVEN(text, error) || !GIVEN(range, error) ||
        !range_parse(text, &parsed, AS_GERROR(error)))
        return false;
    *range = (xm_range){parsed.top, parsed.left, parsed.bottom, parsed.right};
    return true;
}

bool xm_sheet_get(xm_sheet *sheet, int row, int column, xm_value *value, xm_error **error)
{
    Address at = {row, column};
    Sheet *own = sheet_at(sheet, at, error);
    Value got;
    if (!own || !GIVEN(value, error) || !calc_get(own, at, &got, AS_GERROR(error)))
        return false;
    if (got.kind == VALUE_NUMBER)
        *value = (xm_value){XM_NUMBER, got.number, ""};
    else if (got.kind == VALUE_TEXT)
        *value = (xm_value){XM_TEXT, 0, got.text};
    else if (got.kind == VALUE_BOOLEAN)
        *value = (xm_value){XM_BOOLEAN, got.boolean, ""};
    else if (got.kind == VALUE_ERROR)
        *value = (xm_value){XM_CELL_ERROR, 0, value_error_name(got)};
    else
        *value = (xm_value){XM_EMPTY, 0, ""};
    return true;
}

bool xm_sheet_size(xm_sheet *sheet, int *rows, int *columns, xm_error **error)
{
    Sheet *own = handle_loaded_sheet(sheet, error);
    if (!own || !GIVEN(rows, error) || !GIVEN(columns, error) ||
        !calc_update(own->book, AS_GERROR(error)))
        return false;
    Range extent = sheet_extent(own);
    *rows = extent.bottom;
    *columns = extent.right;
    return true;
}

char *xm_sheet_formula(xm_sheet *sheet, int row, int column, xm_error **error)
{
    Address at = {row, column};
    Sheet *own = sheet_at(sheet, at, error);
    if (!own)
        return NULL;
    g_autofree char *typed = calc_typed_formula(own, at);
    return typed ? g_strconcat("=", typed, NULL) : g_strdup("");
}

char *xm_sheet_text(xm_sheet *sheet, int row, int column, xm_error **error)
{
    xm_value value;
    if (!xm_sheet_get(sheet, row, column, &value, error))
        return NULL;
    return measure_cell_text(sheet->sheet, (Address){row, column});
}

bool xm_sheet_read(xm_sheet *sheet, xm_range range, xm_cell *cells, xm_error **error)
{
    Range wanted = own_range(range);
    Sheet *own = sheet_over(sheet, wanted, error);
    if (!own || !GIVEN(cells, error))
        return false;
    EACH_ADDRESS (at, wanted) {
        Value value;
        if (!calc_get(own, at, &value, AS_GERROR(error)))
            return false;
        *cells++ = typed_cell_read(own->book, sheet_cell(own, at));
    }
    return true;
}

static bool put(xm_sheet *sheet, Address at, const xm_cell *cell, xm_error **error)
{
    if (!typed_cell_write(sheet->sheet, at, cell, AS_GERROR(error)))
        return false;
    journal_note_cell(sheet->owner->journal, sheet->sheet, at, cell);
    sheet->owner->was_changed = true;
    return true;
}

static bool set(xm_sheet *sheet, int row, int column, xm_cell cell, xm_error **error)
{
    Address at = {row, column};
    return sheet_at(sheet, at, error) && put(sheet, at, &cell, error);
}

bool xm_sheet_set_number(xm_sheet *sheet, int row, int column, double number, xm_error **error)
{
    /* Here NaN is a mistake, and is refused as infinity is. */
    xm_cell cell = {.type = XM_TYPE_NUMBER, .number = isnan(number) ? INFINITY : number};
    return set(sheet, row, column, cell, error);
}

bool xm_sheet_set_boolean(xm_sheet *sheet, int row, int column, bool boolean, xm_error **error)
{
    return set(sheet, row, column, (xm_cell){.type = XM_TYPE_BOOLEAN, .number = boolean}, error);
}

bool xm_sheet_set_text(xm_sheet *sheet, int row, int column, const char *text, xm_error **error)
{
    xm_cell cell = {.type = text ? XM_TYPE_TEXT : XM_TYPE_EMPTY, .text = text};
    return set(sheet, row, column, cell, error);
}

bool xm_sheet_set_formula(xm_sheet *sheet, int row, int column, const char *formula,
                          xm_error **error)
{
    return GIVEN(formula, error) &&
           set(sheet, row, column, (xm_cell){.type = TYPE_FORMULA, .text = formula}, error);
}

bool xm_sheet_write(xm_sheet *sheet, xm_range range, const xm_cell *cells, xm_error **error)
{
    Range wanted = own_range(range);
    if (!sheet_over(sheet, wanted, error) || !GIVEN(cells, error))
        return false;
    EACH_ADDRESS (at, wanted) {
        bool starts_later_row = at.column == wanted.left && at.row > wanted.top;
        if ((starts_later_row && !keep_going(AS_GERROR(error))) || !put(sheet, at, cells++, error))
            return false;
    }
    return true;
}

int xm_sheet_append(xm_sheet *sheet, const xm_cell *cells, int count, xm_error **error)
{
    Sheet *own = handle_loaded_sheet(sheet, error);
    if (!own)
        return 0;
    /* A row that holds nothing, or only such values, still takes its place. */
    int row = MAX(sheet_extent(own).bottom, sheet->last_blank_row) + 1;
    if (count && !xm_sheet_write(sheet, (xm_range){row, 1, row, count}, cells, error))
        return 0;
    sheet->last_blank_row = sheet_extent(own).bottom < row ? row : 0;
    return row;
}
