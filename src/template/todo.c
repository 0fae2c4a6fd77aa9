#include "template/todo.h"

#include "base/cancel.h"
#include "base/text.h"
#include "book/style.h"
#include "book/walk.h"
#include "edit/operation.h"
#include "source/todo.h"

#define FAULT_FILL 0xFFC7CE /* Excel's own "bad" red. */

enum {
    REASONS_WIDTH = 90,
    REASON_CHARACTERS = 400,
    MOST_NOTES = 300, /* Excel slows down with many notes; the column of reasons has them all. */
};

/* Takes the operation. */
static bool apply(Sheet *sheet, json_t *operation, GError **error)
{
    g_autoptr(json_t) owned = operation;
    json_object_set_new(owned, "sheet", json_text(sheet->name));
    return operation_apply(sheet->book, NULL, owned, NULL, error);
}

static bool restyle(Sheet *sheet, Address at, const StyleChange *change, GError **error)
{
    int style = book_derive_style(sheet->book, sheet_style(sheet, at), change, error);
    if (style >= 0)
        sheet_set_style(sheet, at, style);
    return style >= 0;
}

static bool name_cells(Sheet *sheet, const char *name, Range cells, GError **error)
{
    return apply(sheet,
                 json_pack("{ss ss ss}", "op", "define_name", "name", name, "refers_to",
                           range_name(cells).text),
                 error);
}

static bool add_headings(const Survey *survey, Sheet *sheet, int reasons, GError **error)
{
    static const StyleChange heading = {STYLE_BOLD | STYLE_FILL,
                                        {.font.bold = true, .fill = FAULT_FILL}};
    Address title = {survey->header_row, reasons}, family = {survey->header_row, reasons + 1};
    Range band = {survey->header_row, 1, survey->data_start_row - 1, survey->column_count};
    return sheet_set(sheet, title, value_text("To do"), error) &&
           restyle(sheet, title, &heading, error) &&
           sheet_set(sheet, family, value_text("Product no."), error) &&
           restyle(sheet, family, &heading, error) &&
           apply(sheet,
                 json_pack("{ss ss si}", "op", "column_width", "columns", column_name(reasons).text,
                           "width", REASONS_WIDTH),
                 error) &&
           apply(sheet,
                 json_pack(
                     "{ss so sb}", "op", "hide", "range",
                     json_sprintf("%s:%s", column_name(reasons).text, column_name(reasons).text),
                     "hidden", false),
                 error) &&
           name_cells(sheet, TODO_BAND_NAME, band, error) &&
           name_cells(sheet, TODO_FAMILY_NAME,
                      (Range){family.row, family.column, family.row, family.column}, error);
}

/* The defaults that a template repeats down its free rows would be read back as products. */
static bool clear_below(const Survey *survey, Sheet *sheet, int last_row, GError **error)
{
    Range below = {last_row + 1, 1, MAX_ROWS, survey->column_count};
    EACH_CELL_IN (cell, at, sheet, below)
        if (cell->kind != VALUE_EMPTY && !cell_formula(sheet, cell) &&
            !sheet_set(sheet, at, value_empty(), error))
            return false;
    return true;
}

static bool mark_row(const Survey *survey, Sheet *sheet, const TodoRow *row, int reasons,
                     int *notes, GError **error)
{
    static const StyleChange marked = {STYLE_FILL, {.fill = FAULT_FILL}};
    g_autoptr(GString) all = g_string_new(NULL);
    for (guint i = 0; i < row->faults->len; i++) {
        const TodoFault *fault = &g_array_index(row->faults, TodoFault, i);
        Address at = {row->row, fault->column};
        g_autofree char *title = survey_column_title(survey, at.column);
        g_autofree char *reason = text_shorten(fault->reason, REASON_CHARACTERS);
        g_string_append_printf(all, "%s%s: %s", i ? " | " : "", title, reason);
        if (!restyle(sheet, at, &marked, error))
            return false;
        if ((*notes)++ < MOST_NOTES &&
            !apply(sheet,
                   json_pack("{ss ss so}", "op", "comment", "cell", address_name(at).text, "text",
                             json_text(reason)),
                   error))
            return false;
    }
    g_autofree char *text =
        text_shorten(all->len ? all->str : "Nothing: it waits for another variant of its product.",
                     MAX_CELL_TEXT / 2);
    return sheet_set(sheet, (Address){row->row, reasons}, value_text(text), error) &&
           (!row->family ||
            sheet_set(sheet, (Address){row->row, reasons + 1}, value_number(row->family), error));
}

bool todo_mark(const Survey *survey, Sheet *sheet, const GArray *rows, GError **error)
{
    g_assert(rows->len > 0);
    int reasons = MAX(survey->column_count, sheet_extent(sheet).right) + 1, notes = 0;
    if (reasons + 1 > MAX_COLUMNS)
        return fail(error, FAIL_LIMIT, "the sheet has no free column for the reasons");
    if (!add_headings(survey, sheet, reasons, error) ||
        !clear_below(survey, sheet, g_array_index(rows, TodoRow, rows->len - 1).row, error))
        return false;
    EACH_ITEM (TodoRow, row, rows)
        if (!keep_going(error) || !mark_row(survey, sheet, row, reasons, &notes, error))
            return false;
    return true;
}
