/* Reading a sheet's values, and calculating only if the file lacks some. */
#include "base/cancel.h"
#include "calc/engine.h"

typedef struct {
    RowVisitor visit;
    void *data;
    Range range; /* What is still to be visited. */
    bool calculated, lacks_value;
} ValueScan;

static bool row_is_due(const Sheet *sheet, int number, const Row *row, Range wanted)
{
    for (int i = 0; sheet->formula_count && i < row->count; i++) {
        const Cell *cell = &row->cells[i];
        const Formula *formula = cell_formula(sheet, cell);
        if (formula && calc_is_due(sheet, cell) &&
            range_overlaps(formula_area(formula, (Address){number, cell_column(cell)}), wanted))
            return true;
    }
    return false;
}

static bool visit_in_range(void *data, Sheet *sheet, int number, const Row *row, GError **error)
{
    ValueScan *scan = data;
    if (!scan->calculated && row_is_due(sheet, number, row, scan->range)) {
        scan->lacks_value = true;
        scan->range.top = MAX(scan->range.top, number);
        return false;
    }
    if (number < scan->range.top || number > scan->range.bottom)
        return number < scan->range.top;
    int first = row_seek(row, scan->range.left);
    Row part = {.cells = row->count ? row->cells + first : NULL,
                .count = row_seek(row, scan->range.right + 1) - first};
    return keep_going(error) && scan->visit(scan->data, sheet, number, &part, error);
}

bool calc_scan(Sheet *sheet, Range range, RowVisitor visit, void *data, GError **error)
{
    ValueScan scan = {.visit = visit, .data = data, .range = range};
    if (!sheet_scan(sheet, visit_in_range, &scan, error))
        return false;
    scan.calculated = true;
    return !scan.lacks_value || (sheet_load(sheet, error) && calc_update(sheet->book, error) &&
                                 sheet_scan(sheet, visit_in_range, &scan, error));
}
