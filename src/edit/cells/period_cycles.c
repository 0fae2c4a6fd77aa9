/* Where a header's periods and totals stand, and where the next ones will. */
#include "edit/cells/period_cycles.h"

static void cycle_clear(void *data)
{
    PeriodCycle *cycle = data;
    g_array_unref(cycle->slots);
    g_array_unref(cycle->columns);
}

static int own_column(const PeriodCycle *cycle, int period)
{
    return g_array_index(cycle->columns, int, period);
}

int period_cycle_column(const PeriodCycle *cycle, PeriodSlot slot)
{
    if (slot.period < 0 || slot.period >= (int)cycle->columns->len)
        return 0;
    int column = own_column(cycle, slot.period) + slot.rank;
    bool is_within = column < own_column(cycle, 0) + (int)cycle->slots->len;
    return is_within && period_cycle_slot(cycle, column).period == slot.period ? column : 0;
}

static PeriodCycle cycle_of(const PeriodBlock *block)
{
    PeriodCycle cycle = {.block = *block,
                         .slots = g_array_new(false, false, sizeof(PeriodSlot)),
                         .columns = g_array_new(false, false, sizeof(int))};
    int column = block->header.columns.first;
    for (int earlier; (earlier = periods_neighbour(block->sheet, &block->header, column, -1));)
        column = earlier;
    for (; column; column = periods_neighbour(block->sheet, &block->header, column, 1))
        g_array_append_val(cycle.columns, column);
    cycle.known = (int)cycle.columns->len;
    cycle.block.header.columns =
        (Lines){own_column(&cycle, 0), own_column(&cycle, cycle.known - 1)};
    return cycle;
}

/* The totals after a period that is not the last. */
static int totals_after(const PeriodCycle *cycle, int period)
{
    return own_column(cycle, period + 1) - own_column(cycle, period) - 1;
}

static bool is_calculated(const PeriodBlock *block, int column)
{
    bool has_formula = false;
    for (int row = block->header.row + 1; row <= block->rows.last; row++)
        has_formula |= sheet_formula_at(block->sheet, (Address){row, column}) != NULL;
    return has_formula &&
           !value_is_blank(sheet_value(block->sheet, (Address){block->header.row, column}));
}

static bool are_headed_alike(const PeriodBlock *block, int one, int other)
{
    Address first = {block->header.row, one}, second = {block->header.row, other};
    return value_is_blank(sheet_value(block->sheet, first)) ==
               value_is_blank(sheet_value(block->sheet, second)) &&
           periods_months_named(block->sheet, first) == periods_months_named(block->sheet, second);
}

/* Settles the cycle's length. Gives the number of totals after the last period, or -1. */
static int find_length(PeriodCycle *cycle)
{
    const PeriodBlock *block = &cycle->block;
    int last = cycle->known - 1, group = 1;
    while (group <= last && !totals_after(cycle, group - 1))
        group++;
    if (group > last)
        return 0;
    int year = block->header.months ? 12 / block->header.months : 0;
    cycle->length = year && cycle->known >= year ? year : group;
    for (int period = 0; period < last; period++)
        if ((totals_after(cycle, period) > 0) != ((period + 1) % group == 0) ||
            (period >= cycle->length &&
             totals_after(cycle, period) != totals_after(cycle, period - cycle->length)))
            return -1;
    if (year % group)
        return -1;
    int like = last >= cycle->length ? last - cycle->length : group - 1;
    int usual = totals_after(cycle, like), trailing = usual;
    for (int rank = 1; rank <= usual; rank++)
        if (!are_headed_alike(block, own_column(cycle, like) + rank,
                              own_column(cycle, last) + rank))
            return -1;
    /* The first year's own totals follow those of its last quarter. */
    while (cycle->known == year && trailing < 2 * usual &&
           is_calculated(block, own_column(cycle, last) + trailing + 1))
        trailing++;
    return trailing;
}

/* As Jan, Feb, Mar, Q1 does. */
static bool ends_with_own_total(const PeriodCycle *cycle)
{
    const PeriodBlock *block = &cycle->block;
    Address heading = {block->header.row, block->header.columns.last + 1};
    return block->header.months && cycle->known > 1 && is_calculated(block, heading.column) &&
           periods_months_named(block->sheet, heading) == cycle->known * block->header.months;
}

static void add_slots(PeriodCycle *cycle, int period, int totals)
{
    for (PeriodSlot slot = {.period = period}; slot.rank <= totals; slot.rank++)
        g_array_append_val(cycle->slots, slot);
}

/* A total can be the pattern for a later one when it recurs with the cycle, and lacks no period. */
static bool can_recur(const PeriodCycle *cycle, PeriodSlot slot)
{
    const PeriodBlock *block = &cycle->block;
    int months = periods_months_named(
        block->sheet, (Address){block->header.row, period_cycle_column(cycle, slot)});
    int covered = (slot.period + 1) * block->header.months;
    return !months || (covered >= months && cycle->length * block->header.months % months == 0);
}

static bool lay_out(PeriodCycle *cycle, int count, bool repeats_lone_total)
{
    int trailing = find_length(cycle);
    if (!trailing && !cycle->length && repeats_lone_total && ends_with_own_total(cycle)) {
        cycle->length = cycle->known;
        trailing = 1;
    }
    if (trailing < 0)
        return false;
    for (int period = 0; period < cycle->known; period++)
        add_slots(cycle, period,
                  period + 1 < cycle->known ? totals_after(cycle, period) : trailing);
    cycle->block.header.columns.last += trailing;
    for (int period = cycle->known; period < cycle->known + count; period++) {
        int column = own_column(cycle, 0) + (int)cycle->slots->len, like = period - cycle->length;
        g_array_append_val(cycle->columns, column);
        int totals = cycle->length ? totals_after(cycle, like) : 0;
        for (int rank = 1; rank <= totals && like < cycle->known; rank++)
            if (!can_recur(cycle, (PeriodSlot){.period = like, .rank = rank}))
                return false;
        add_slots(cycle, period, totals);
    }
    cycle->block.count = (int)cycle->slots->len - span_length(cycle->block.header.columns);
    return true;
}

static bool end_alike(const PeriodCycle *one, const PeriodCycle *other)
{
    if (one->known < 2 || other->known < 2)
        return false;
    for (int back = 1; back <= 2; back++) {
        Address own = {one->block.header.row, own_column(one, one->known - back)};
        Address theirs = {other->block.header.row, own_column(other, other->known - back)};
        if (!value_identical(sheet_value(one->block.sheet, own),
                             sheet_value(other->block.sheet, theirs)))
            return false;
    }
    return true;
}

/* New columns for one block would part another on its sheet that ends elsewhere. */
static bool fits_beside(const GArray *cycles, const PeriodCycle *cycle)
{
    EACH_ITEM (const PeriodCycle, other, cycles)
        if (other->block.sheet == cycle->block.sheet && (other->length || cycle->length) &&
            (other->block.header.columns.last != cycle->block.header.columns.last ||
             other->block.count != cycle->block.count))
            return false;
    return true;
}

GArray *period_cycles_plan(const GArray *blocks, int count, bool repeats_lone_total, GError **error)
{
    g_autoptr(GArray) cycles = g_array_new(false, false, sizeof(PeriodCycle));
    g_array_set_clear_func(cycles, cycle_clear);
    EACH_ITEM (const PeriodBlock, block, blocks) {
        PeriodCycle cycle = cycle_of(block);
        if (cycles->len && !end_alike(&cycle, &g_array_index(cycles, PeriodCycle, 0))) {
            cycle_clear(&cycle);
            continue;
        }
        bool is_regular = lay_out(&cycle, count, repeats_lone_total) && fits_beside(cycles, &cycle);
        g_array_append_val(cycles, cycle);
        if (!is_regular)
            return fail_null(error, FAIL_REFUSED,
                             "the columns among the periods in row %d of '%s' do not recur after "
                             "whole quarters or years; use insert_columns and copy",
                             block->header.row, block->sheet->name);
    }
    return g_steal_pointer(&cycles);
}
