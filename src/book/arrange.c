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

unsigned sheet_add_shared_detail(Sheet *sheet, const char *text, Address origin)
{
    return sheet_add_detail(sheet, &(Formula){.text = sheet_keep_text(sheet, text),
                                              .origin = origin,
                                              .area = range_of(origin),
                                              .kind = FORMULA_SHARED,
                                              .shared_index = -1});
}

static int by_columns_then_top(const void *first, const void *second)
{
    const Range *a = first, *b = second;
    if (a->left != b->left)
        return a->left - b->left;
    return a->right != b->right ? a->right - b->right : a->top - b->top;
}

/* Joins those that overlap or touch within the same columns, and returns how many are left. */
static unsigned join_changes(Range *changes, unsigned count)
{
    unsigned kept = 0;
    if (count > 1)
        qsort(changes, count, sizeof *changes, by_columns_then_top);
    for (unsigned i = 0; i < count; i++) {
        Range *last = kept ? &changes[kept - 1] : NULL;
        if (last && last->left == changes[i].left && last->right == changes[i].right &&
            changes[i].top <= last->bottom + 1)
            *last = range_union(*last, changes[i]);
        else
            changes[kept++] = changes[i];
    }
    return kept;
}

/* Moves that go down a sheet leave their changes behind, and those that go up join them. */
void sheet_follow_changes(Sheet *sheet, const Move *move)
{
    const unsigned still_growing = 2; /* The last ones, in sheet_note_change. */
    struct SheetPrivate *own = sheet->private;
    unsigned count = sheet->changes->len;
    if (!count)
        return;
    Range *changes = &g_array_index(sheet->changes, Range, 0);
    int first_row = move_reach(move).top - 1;
    unsigned above = own->changes_end <= first_row ? own->changes_above : 0;
    int end = above ? own->changes_end : 0;
    for (unsigned i = above; i < count; i++) {
        Range change = range_union(changes[i], move_range(move, changes[i]));
        changes[i] = change;
        if (change.bottom >= first_row)
            continue;
        changes[i] = changes[above];
        changes[above++] = change;
        end = MAX(end, change.bottom + 1);
    }
    count = above + join_changes(changes + above, count - above);
    g_array_set_size(sheet->changes, count);
    own->changes_above = count > still_growing ? MIN(above, count - still_growing) : 0;
    own->changes_end = end;
}
