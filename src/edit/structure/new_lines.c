/* Inserting rows and columns in the look of their neighbours. */
#include "book/layout.h"
#include "edit/cells/cells.h"
#include "edit/edit.h"
#include "edit/follow/follow.h"

static Address address_in(Axis axis, int line, int across)
{
    return axis == AXIS_ROWS ? (Address){line, across} : (Address){across, line};
}

#define LOOK_SAMPLE 200

static bool look_alike(Sheet *sheet, Axis axis, int first, int second)
{
    int length = axis == AXIS_ROWS ? sheet->column_count : sheet->row_count;
    if (MIN(first, second) < 1 || MAX(first, second) > axis_length(axis))
        return false;
    for (int i = 1; i <= MIN(length, LOOK_SAMPLE); i++)
        if (sheet_style(sheet, address_in(axis, first, i)) !=
            sheet_style(sheet, address_in(axis, second, i)))
            return false;
    return true;
}

static bool row_is_filled(const Sheet *sheet, int number)
{
    const Row *row = sheet_row(sheet, number);
    for (int i = 0; i < row->count; i++)
        if (cell_is_filled(sheet, &row->cells[i]))
            return true;
    return false;
}

/* The line before, as in Excel; but a row under a header looks like the data, and one above it
 * plain. */
int lines_model(Sheet *sheet, Axis axis, int line)
{
    if (axis == AXIS_COLUMNS)
        return MAX(line - 1, 1);
    bool data_follows =
        row_is_filled(sheet, line) && row_is_filled(sheet, line + 1) &&
        (look_alike(sheet, axis, line, line + 1) || look_alike(sheet, axis, line, line + 2));
    bool data_precedes = line > 2 && row_is_filled(sheet, line - 2) &&
                         row_is_filled(sheet, line - 1) &&
                         (look_alike(sheet, axis, line - 1, line - 2) ||
                          look_alike(sheet, axis, line - 1, line - 3));
    EACH_TABLE (table, sheet)
        if (table->has_header && table->range.top == line - 1)
            return line;
    return data_follows && !data_precedes && line > 1 ? line : line - 1;
}

static void repeat_merges(Sheet *sheet, Range fresh, int like)
{
    g_autoptr(GArray) merges = sheet_merges_in(sheet, (Range){like, 1, like, MAX_COLUMNS});
    int beyond = like < fresh.top ? like - 1 : like + 1;
    g_autoptr(GArray) repeated = g_array_new(false, false, sizeof(Range));
    EACH_ITEM (const Range, range, merges) {
        Range merge = *range,
              target = range_with_span(merge, AXIS_ROWS, range_span(fresh, AXIS_ROWS));
        if (merge.top != like || merge.bottom != like || !range_covers(fresh, target) || beyond < 1)
            continue;
        /* A title is merged once; lines of a form are merged alike. */
        bool is_pattern = range_equal(sheet_merge_at(sheet, (Address){beyond, merge.left}),
                                      range_shifted(merge, beyond - like, 0));
        int opposite = like < fresh.top ? fresh.bottom + 1 : fresh.top - 1;
        if (is_pattern ||
            range_equal(sheet_merge_at(sheet, (Address){MAX(opposite, 1), merge.left}),
                        range_shifted(merge, opposite - like, 0)))
            for (target.bottom = target.top; target.top <= fresh.bottom;
                 target = range_shifted(target, 1, 0))
                g_array_append_val(repeated, target);
    }
    sheet_add_merges(sheet, (const Range *)repeated->data, repeated->len);
}

void rows_take_shape(Sheet *sheet, Range fresh, int like)
{
    RowFormat format = sheet_row_format(sheet, like);
    format.hidden = format.collapsed = false;
    format.height = format.custom_height ? format.height : 0;
    if (range_width(fresh) == MAX_COLUMNS && (format.height || format.outline || format.style >= 0))
        for (int row = fresh.top; row <= fresh.bottom; row++)
            sheet_set_row_format(sheet, row, format);
    repeat_merges(sheet, fresh, like);
}

static void take_look(Sheet *sheet, Axis axis, Range fresh, int like)
{
    if (axis == AXIS_ROWS) {
        rows_take_shape(sheet, fresh, like);
    } else if (range_height(fresh) == MAX_ROWS) {
        ColumnFormat format = sheet_column_format(sheet, like),
                     own = sheet_column_format(sheet, fresh.left);
        format.width = format.hidden ? 0 : format.width;
        format.hidden = format.collapsed = false;
        if (own.hidden || own.width != format.width || own.style != format.style ||
            own.outline != format.outline)
            sheet_set_column_format(sheet, fresh.left, fresh.right, format);
    }
    fresh = range_in_use(sheet, fresh);
    cells_copy(sheet, fresh, sheet, range_with_span(fresh, axis, (Lines){like, like}),
               COPY_FORMATS);
}

void rows_continue_calculated_columns(Sheet *sheet, Range fresh)
{
    EACH_TABLE (table, sheet) {
        Range data = table_data(table);
        int model_row = fresh.top > data.top ? fresh.top - 1 : fresh.bottom + 1;
        for (int k = 0; range_overlaps(data, fresh) && k < table->column_count; k++) {
            Address model = {model_row, data.left + k};
            Range cells = range_with_span(fresh, AXIS_COLUMNS, (Lines){model.column, model.column});
            if (table->columns[k].formula && sheet_formula_at(sheet, model) &&
                !cells_first_filled(sheet, cells).row)
                cells_copy(sheet, cells, sheet, range_of(model), COPY_FORMULAS);
        }
    }
    follow_calculated_columns(sheet);
}

bool lines_insert(Sheet *sheet, Axis axis, Range band, Lines fresh, int like, SheetGroup group,
                  GError **error)
{
    Range area = range_with_span(band, axis, fresh), used = range_in_use(sheet, area);
    if (fresh.last > axis_length(axis))
        return fail(error, FAIL_LIMIT, "a sheet ends at %s",
                    lines_name(axis, (Lines){axis_length(axis), axis_length(axis)}).text);
    if (like && (int64_t)range_height(used) * range_width(used) > MAX_WRITTEN_CELLS)
        return fail(error, FAIL_LIMIT,
                    "%s is too many cells to format; insert fewer, or give like: none",
                    range_name(used).text);
    g_auto(Move) move = move_insertion(axis, band, fresh);
    move.like = like;
    move.group = group;
    if (!follow_move(sheet, &move, NULL, error))
        return false;
    if (like && move_line(&move, like))
        take_look(sheet, axis, area, move_line(&move, like));
    if (axis == AXIS_ROWS)
        rows_continue_calculated_columns(sheet, area);
    return true;
}
