/*
 * Filling new periods that have totals among them. A copy would read the wrong column wherever a
 * total intervenes, so references move by periods: "the month before" stays that, on every sheet.
 */
#include "edit/cells/period_cycles.h"

#include "book/layout.h"
#include "book/walk.h"
#include "edit/edit.h"
#include "edit/follow/follow.h"
#include "formula/rewrite.h"

typedef struct {
    const GArray *cycles;
    Sheet *home;
    int periods;
    bool is_total; /* The formula is a total's, and not a period's. */
    bool is_lost, keeps_total;
} Advance;

static const PeriodCycle *cycle_read(const Advance *advance, const Token *token)
{
    Sheet *sheet =
        token->sheet ? book_find_sheet(advance->home->book, token->sheet) : advance->home;
    EACH_ITEM (const PeriodCycle, cycle, advance->cycles) {
        Range cells = period_block_cells(&cycle->block);
        cells.right += cycle->block.count;
        if (cycle->block.sheet == sheet && !token->book &&
            range_overlaps(cells, token->reference.range))
            return cycle;
    }
    return NULL;
}

static bool has_column(const PeriodCycle *cycle, int column)
{
    Lines columns = cycle->block.header.columns;
    return column >= columns.first && column <= columns.last + cycle->block.count;
}

static int column_later(const PeriodCycle *cycle, int column, int periods)
{
    if (!cycle || !has_column(cycle, column))
        return 0;
    PeriodSlot slot = period_cycle_slot(cycle, column);
    slot.period += periods;
    return period_cycle_column(cycle, slot);
}

static bool holds_total(const PeriodCycle *cycle, Range range)
{
    for (int column = range.left; cycle && column <= range.right; column++)
        if (has_column(cycle, column) && period_cycle_slot(cycle, column).rank)
            return true;
    return false;
}

static bool advance_reference(void *data, Token *token)
{
    Advance *advance = data;
    Reference *reference = &token->reference;
    if (token->kind != TOKEN_REFERENCE || range_is_empty(reference->range) ||
        reference->shape == SHAPE_ROWS)
        return false;
    const PeriodCycle *cycle = cycle_read(advance, token);
    Range *range = &reference->range;
    bool moves_left = !(reference->fixed & FIXED_LEFT),
         moves_right = !(reference->fixed & FIXED_RIGHT);
    bool held_total = holds_total(cycle, *range);
    if (!moves_left && !moves_right) {
        /* A total is filled down, so SUM($B5:$D5) means its own months; $B$5 is a fixed base. */
        bool is_base = reference->shape == SHAPE_CELL && reference->fixed & FIXED_TOP;
        advance->keeps_total |= !advance->is_total && held_total && range_width(*range) == 1;
        if (!advance->is_total || is_base || !cycle || !has_column(cycle, range->left))
            return false;
        moves_left = moves_right = true;
    }
    if (moves_left)
        range->left = column_later(cycle, range->left, advance->periods);
    if (moves_right)
        range->right = column_later(cycle, range->right, advance->periods);
    /* The last three months must not come to include their quarter. */
    advance->is_lost |=
        !range->left || !range->right || (!held_total && holds_total(cycle, *range));
    return !advance->is_lost;
}

static void note_cell(GPtrArray *places, const Sheet *sheet, Range cells)
{
    g_autofree char *place = g_strdup_printf("%s!%s", sheet->name, range_name(cells).text);
    if (!places->len || !g_str_equal(places->pdata[places->len - 1], place))
        g_ptr_array_add(places, g_steal_pointer(&place));
}

typedef struct {
    const GArray *cycles;
    const PeriodCycle *cycle;
    Sheet *sheet;
    Extension *extension;
} CycleFiller;

static bool advance_formula(const CycleFiller *filler, Address from, int column, GError **error)
{
    PeriodSlot source = period_cycle_slot(filler->cycle, from.column);
    Advance advance = {.cycles = filler->cycles,
                       .home = filler->sheet,
                       .periods = period_cycle_slot(filler->cycle, column).period - source.period,
                       .is_total = source.rank > 0};
    g_autofree char *own = sheet_formula_text(filler->sheet, from);
    g_autofree char *later = formula_rewrite(own, advance_reference, &advance);
    if (advance.is_lost)
        return fail(error, FAIL_REFUSED,
                    "%s!%s cannot go on past the totals among the periods: it would take them in, "
                    "or it reads a cell without $ that belongs to no period; mend it, or use "
                    "insert_columns and copy",
                    filler->sheet->name, address_name(from).text);
    if (advance.keeps_total)
        note_cell(filler->extension->left, filler->sheet, range_of(from));
    sheet_set_formula(filler->sheet, (Address){from.row, column},
                      &(Formula){.text = later ? later : own, .kind = FORMULA_PLAIN});
    return true;
}

static Address period_cell(const PeriodCycle *cycle, int row, int period)
{
    return (Address){row, period_cycle_column(cycle, (PeriodSlot){.period = period})};
}

/* The cell whose formula goes on: the last period's, unless it is odd. Row 0 for none. */
static Address usual_formula_cell(const CycleFiller *filler, int row)
{
    Address last = period_cell(filler->cycle, row, filler->cycle->known - 1);
    Address before = period_cell(filler->cycle, row, filler->cycle->known - 2);
    const Formula *own = sheet_formula_at(filler->sheet, last),
                  *other = sheet_formula_at(filler->sheet, before);
    bool stands_alone = !cell_is_filled(filler->sheet, sheet_cell(filler->sheet, before));
    if (!stands_alone && (!other || formula_shape(own->text) == formula_shape(other->text)))
        return last;
    note_cell(filler->extension->left, filler->sheet, range_of(last));
    return stands_alone ? (Address){0} : before;
}

static bool continue_formulas(const CycleFiller *filler, int row, GError **error)
{
    const PeriodCycle *cycle = filler->cycle;
    Address from = usual_formula_cell(filler, row);
    for (int period = cycle->known; from.row && period < (int)cycle->columns->len; period++)
        if (!advance_formula(filler, from, period_cell(cycle, row, period).column, error))
            return false;
    return true;
}

static bool continue_headings(const CycleFiller *filler, GError **error)
{
    const PeriodCycle *cycle = filler->cycle;
    PeriodHeader header = cycle->block.header;
    header.columns.last = period_cell(cycle, header.row, cycle->known - 1).column;
    for (int period = cycle->known; period < (int)cycle->columns->len; period++) {
        Value value = extension_heading(filler->extension, filler->sheet, &header,
                                        period - cycle->known + 1, error);
        if (value.kind == VALUE_EMPTY ||
            !sheet_set(filler->sheet, period_cell(cycle, header.row, period), value, error))
            return false;
    }
    return true;
}

/* What a heading such as Q1 or FY26 reads a cycle later; empty for other cells. */
static Value heading_later(const CycleFiller *filler, Address from)
{
    const PeriodCycle *cycle = filler->cycle;
    PeriodHeader own = {.row = from.row,
                        .columns = {from.column, from.column},
                        .months = periods_months_named(filler->sheet, from)};
    int months = cycle->length * cycle->block.header.months;
    if (!own.months || !months || months % own.months ||
        from.row > cycle->block.header.row + PERIOD_HEADER_ROWS)
        return value_empty();
    return periods_later(filler->sheet, &own, months / own.months, &filler->extension->arena);
}

static bool continue_typed(const CycleFiller *filler, int row, GError **error)
{
    const PeriodCycle *cycle = filler->cycle;
    Sheet *sheet = filler->sheet;
    Address last = period_cell(cycle, row, cycle->known - 1),
            before = period_cell(cycle, row, cycle->known - 2);
    bool repeats = period_input_repeats(&cycle->block, last, before);
    bool is_named = !repeats && heading_later(filler, last).kind != VALUE_EMPTY;
    int count = (int)cycle->columns->len;
    for (int period = cycle->known; period < count; period++) {
        Address at = period_cell(cycle, row, period);
        if (repeats)
            cells_copy(sheet, range_of(at), sheet, range_of(last), COPY_VALUES);
        else if (is_named &&
                 !sheet_set(sheet, at,
                            heading_later(filler, period_cell(cycle, row, period - cycle->length)),
                            error))
            return false;
    }
    Range fresh = range_union(range_of(period_cell(cycle, row, cycle->known)),
                              range_of(period_cell(cycle, row, count - 1)));
    if (!is_named)
        extension_note_input(filler->extension, sheet, fresh, sheet_value(sheet, last), repeats);
    return true;
}

static bool continue_total(const CycleFiller *filler, Address from, int column, GError **error)
{
    Sheet *sheet = filler->sheet;
    Address at = {from.row, column};
    if (sheet_formula_at(sheet, from))
        return advance_formula(filler, from, column, error);
    Value value = sheet_value(sheet, from), later = heading_later(filler, from);
    if (later.kind != VALUE_EMPTY)
        return sheet_set(sheet, at, later, error);
    if (value.kind == VALUE_TEXT)
        cells_copy(sheet, range_of(at), sheet, range_of(from), COPY_VALUES);
    else if (!value_is_blank(value))
        note_cell(filler->extension->emptied, sheet, range_of(at));
    return true;
}

/* Each new column looks like the last period, or like the total that it repeats. */
static bool fill_columns(const CycleFiller *filler, GError **error)
{
    const PeriodCycle *cycle = filler->cycle;
    Sheet *sheet = filler->sheet;
    Range cells = period_block_cells(&cycle->block);
    for (int column = cells.right + 1; column <= cells.right + cycle->block.count; column++) {
        PeriodSlot like = period_cycle_slot(cycle, column);
        like.period = like.rank ? like.period - cycle->length : cycle->known - 1;
        int from = period_cycle_column(cycle, like);
        g_assert(from);
        Range source = range_with_span(cells, AXIS_COLUMNS, (Lines){from, from});
        Range target = range_with_span(cells, AXIS_COLUMNS, (Lines){column, column});
        cells_copy(sheet, target, sheet, source, COPY_FORMATS);
        copy_rules(sheet, target, sheet, source);
        sheet_set_column_format(sheet, column, column, sheet_column_format(sheet, from));
        for (int row = cells.top; like.rank && row <= cells.bottom; row++)
            if (!continue_total(filler, (Address){row, from}, column, error))
                return false;
    }
    return true;
}

static bool fill_row(const CycleFiller *filler, int row, GError **error)
{
    Address last = period_cell(filler->cycle, row, filler->cycle->known - 1);
    if (sheet_formula_at(filler->sheet, last))
        return continue_formulas(filler, row, error);
    if (row == filler->cycle->block.header.row)
        return continue_headings(filler, error);
    return value_is_blank(sheet_value(filler->sheet, last)) || continue_typed(filler, row, error);
}

bool period_cycles_fill(const GArray *cycles, Extension *extension, GError **error)
{
    EACH_ITEM (const PeriodCycle, cycle, cycles) {
        const PeriodBlock *block = &cycle->block;
        CycleFiller filler = {
            .cycles = cycles, .cycle = cycle, .sheet = block->sheet, .extension = extension};
        if (!fill_columns(&filler, error))
            return false;
        for (int row = block->rows.first; row <= block->rows.last; row++)
            if (!fill_row(&filler, row, error))
                return false;
        if (!follow_written(block->sheet, period_block_fresh_cells(block), error))
            return false;
    }
    return true;
}
