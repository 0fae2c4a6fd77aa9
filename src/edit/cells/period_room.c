/* Making room for new periods, and widening what spans the old ones. */
#include "edit/cells/period_blocks.h"

#include "book/layout.h"
#include "book/style.h"
#include "book/walk.h"
#include "edit/edit.h"
#include "edit/follow/follow.h"

#define TITLE_ROWS 2

/* A title or a section's bar that reached the last period reaches the new last. */
static void widen_bar(const PeriodBlock *block, int row)
{
    Sheet *sheet = block->sheet;
    Address last = {row, block->header.columns.last};
    Range merge = sheet_merge_at(sheet, last), fresh = period_block_fresh_row(block, row);
    Color fill = sheet_style_at(sheet, last)->fill;
    bool is_merged = merge.left < block->header.columns.first && merge.right == last.column &&
                     range_height(merge) == 1;
    bool is_bar = range_is_cell(merge) && fill != COLOR_NONE &&
                  fill == sheet_style_at(sheet, (Address){row, 1})->fill;
    if ((!is_merged && !is_bar) || !range_is_vacant(sheet, fresh))
        return;
    cells_copy(sheet, fresh, sheet, range_of(last), COPY_FORMATS);
    if (!is_merged)
        return;
    Range wider = range_union(merge, fresh);
    sheet_remove_merges(sheet, merge);
    sheet_add_merges(sheet, &wider, 1);
}

static bool widen_totals(const PeriodBlock *block, GError **error)
{
    g_auto(Move) growth = move_growth(AXIS_COLUMNS, period_block_cells(block), block->count);
    growth.continues_series = true;
    return follow_move(block->sheet, &growth, NULL, error);
}

bool period_block_free_columns(const PeriodBlock *block, GError **error)
{
    Range cells = period_block_cells(block);
    Lines fresh = range_span(period_block_fresh_cells(block), AXIS_COLUMNS);
    if (!listing_make_room(block->sheet, AXIS_COLUMNS, cells, fresh, NULL, error))
        return false;
    for (int row = 1; row <= cells.bottom; row++)
        if (row <= TITLE_ROWS || row >= cells.top - 1)
            widen_bar(block, row);
    return true;
}

bool period_block_make_room(const PeriodBlock *block, bool widens_totals, GError **error)
{
    Sheet *sheet = block->sheet;
    Range cells = period_block_cells(block),
          last = range_with_span(cells, AXIS_COLUMNS, (Lines){cells.right, cells.right});
    Range fresh = period_block_fresh_cells(block);
    if (!period_block_free_columns(block, error) || (widens_totals && !widen_totals(block, error)))
        return false;
    cells_copy(sheet, fresh, sheet, last, COPY_FORMATS);
    copy_rules(sheet, fresh, sheet, last);
    double width = sheet_column_width(sheet, cells.right);
    for (int column = fresh.left; column <= fresh.right; column++)
        if (sheet_column_width(sheet, column) < width)
            column_set_width(sheet, column, width);
    return true;
}

bool period_blocks_widen_outer_totals(const GArray *blocks, GError **error)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    EACH_ITEM (const PeriodBlock, block, blocks)
        EACH_ADDRESS (at, range_union(period_block_cells(block), period_block_fresh_cells(block)))
            g_ptr_array_add(texts, sheet_formula_text(block->sheet, at));
    EACH_ITEM (const PeriodBlock, block, blocks)
        if (!widen_totals(block, error))
            return false;
    guint next = 0;
    EACH_ITEM (const PeriodBlock, block, blocks)
        EACH_ADDRESS (at, range_union(period_block_cells(block), period_block_fresh_cells(block))) {
            const char *before = texts->pdata[next++];
            g_autofree char *after = sheet_formula_text(block->sheet, at);
            if (g_strcmp0(before, after) != 0)
                sheet_set_formula(block->sheet, at,
                                  &(Formula){.text = before, .kind = FORMULA_PLAIN});
        }
    return true;
}
