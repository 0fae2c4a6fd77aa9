/*
 * Each deletion walks every formula of the workbook. So that a loop which tests and deletes one row
 * at a time stays quick, its deletions wait, and are made together when anything could tell.
 */
#include "edit/follow/follow.h"
#include "script/binding.h"

static bool may_spill(const Sheet *sheet)
{
    for (unsigned i = 1; i < sheet->formula_count; i++)
        if (formula_record(sheet, i)->kind >= FORMULA_ARRAY)
            return true;
    return false;
}

/* Without array formulas, where all of these rows may be deleted, so may any of them. */
static Lines deletable_around(Sheet *sheet, int row)
{
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(Lines));
    g_autoptr(GArray) generated = generated_areas(sheet);
    if (generated->len || may_spill(sheet))
        return (Lines){0};
    for (int reach = row / 2; reach > 1; reach /= 8) {
        Lines span = {row - reach, MIN(row + reach, MAX_ROWS)};
        g_array_set_size(spans, 0);
        g_auto(Move) move = move_deletion(AXIS_ROWS, WHOLE_SHEET, g_array_append_val(spans, span));
        if (follow_move_check(sheet, &move, NULL))
            return span;
    }
    return (Lines){0};
}

void deletions_clear(Deletions *deletions)
{
    g_clear_pointer(&deletions->rows, g_array_unref);
    *deletions = (Deletions){0};
}

bool deletions_make(Deletions *deletions, GError **error)
{
    if (!deletions->sheet)
        return true;
    g_auto(Move) move = move_deletion(AXIS_ROWS, WHOLE_SHEET, deletions->rows);
    bool done = follow_move(deletions->sheet, &move, NULL, error);
    deletions_clear(deletions);
    return done;
}

int deletions_stored_row(const Deletions *deletions, int row)
{
    const GArray *rows = deletions->rows;
    int stored = row + (int)rows->len;
    if (row < g_array_index(rows, Lines, 0).first)
        return row;
    return stored > g_array_index(rows, Lines, rows->len - 1).last && stored <= MAX_ROWS ? stored
                                                                                         : 0;
}

bool deletions_add(Deletions *deletions, Sheet *sheet, int row)
{
    if (!deletions->sheet) {
        Lines safe = deletable_around(sheet, row);
        if (!safe.first)
            return false;
        *deletions = (Deletions){sheet, g_array_new(false, false, sizeof(Lines)), safe};
        g_array_append_vals(deletions->rows, &(Lines){row, row}, 1);
        return true;
    }
    int stored = deletions->sheet == sheet ? deletions_stored_row(deletions, row) : 0;
    if (!span_contains(deletions->safe, stored))
        return false;
    g_array_insert_vals(deletions->rows, stored == row ? 0 : deletions->rows->len,
                        &(Lines){stored, stored}, 1);
    return true;
}
