#include "book/arrange.h"

#include "book/book_private.h"
#include "book/leftovers.h"

unsigned sheet_copy_detail(Sheet *to, const Sheet *from, unsigned detail)
{
    if (!detail)
        return 0;
    Formula copy = *formula_record(from, detail);
    copy.shared_index = -1;
    return sheet_add_detail(to, &copy);
}

void formula_reshare(Formula *formula, Address at, bool in_order)
{
    formula->area = range_union(formula->area, range_of(at));
    formula->shared_index = in_order ? formula->shared_index : -1;
}

void sheet_arrange_rows(Sheet *sheet, int first, int last, const int *targets)
{
    if (last < first)
        return;
    sheet_ensure_row(sheet, last);
    sheet->untouched_count = 0;
    size_t size = sizeof(Row) * (last - first + 1);
    g_autofree Row *lifted = g_memdup2(&sheet->rows[first], size);
    memset(&sheet->rows[first], 0, size);
    for (int i = 0; i <= last - first; i++) {
        if (targets[i]) {
            sheet->rows[targets[i]] = lifted[i];
            continue;
        }
        g_free(lifted[i].cells);
        sheet_note_deletion(sheet);
    }
    while (sheet->row_count && !sheet->rows[sheet->row_count].cells &&
           !sheet->rows[sheet->row_count].format)
        sheet->row_count--;
    sheet_note_move(sheet);
}
