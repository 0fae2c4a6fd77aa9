/*
 * Adding periods to a model. Every block that has the same periods gains them, on all the sheets
 * that formulas link; then the blocks that roll those up gain the quarters or years that they lack.
 */
#include "base/value/date.h"
#include "book/style.h"
#include "book/walk.h"
#include "calc/calc.h"
#include "edit/arguments.h"
#include "edit/cells/period_cycles.h"
#include "edit/edit.h"
#include "edit/follow/follow.h"
#include "infer/line.h"
#include "infer/table.h"
#include "render/measure/measure.h"

#define MOST_ADDED 1200
#define MOST_NAMED 8 /* Cells or lines of one kind, in the answer. */

static void extension_clear(Extension *extension)
{
    g_ptr_array_unref(extension->repeated);
    g_ptr_array_unref(extension->emptied);
    g_ptr_array_unref(extension->left);
    arena_clear(&extension->arena);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Extension, extension_clear)

/* Formulas */

typedef struct {
    GArray *before; /* Range: what the formula one period earlier reads, in order. */
    guint next;
    int steps;
    bool strides, is_irregular;
} Stride;

static bool stride_on(void *data, Token *token)
{
    Stride *stride = data;
    if (token->kind != TOKEN_REFERENCE || stride->next >= stride->before->len)
        return false;
    Range *own = &token->reference.range,
          before = g_array_index(stride->before, Range, stride->next++);
    int left = own->left - before.left, right = own->right - before.right;
    stride->strides |= right > 1;
    own->left += left * stride->steps;
    own->right += right * stride->steps;
    stride->is_irregular |= own->top != before.top || own->bottom != before.bottom || left < 0 ||
                            right < left || own->right > MAX_COLUMNS;
    return !stride->is_irregular;
}

/* A year that adds the next twelve months. NULL unless the last two formulas go on in such steps.
 */
static char *formula_by_stride(Sheet *sheet, Address last, int steps)
{
    g_autofree char *own = sheet_formula_text(sheet, last);
    g_autofree char *before = sheet_formula_text(sheet, (Address){last.row, last.column - 1});
    if (!own || !before || formula_shape(own) != formula_shape(before))
        return NULL;
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(Range));
    EACH_TOKEN (token, before)
        if (token.kind == TOKEN_REFERENCE)
            g_array_append_val(ranges, token.reference.range);
    Stride stride = {.before = ranges, .steps = steps};
    g_autofree char *text = formula_rewrite(own, stride_on, &stride);
    return stride.strides && !stride.is_irregular ? g_steal_pointer(&text) : NULL;
}

/* `was_filled_on` is from before the ranges grew, which a running total's last one should not have.
 */
static void continue_formula(Extension *extension, const PeriodBlock *block, int row,
                             bool was_filled_on)
{
    Sheet *sheet = block->sheet;
    Address last = {row, block->header.columns.last}, before = {row, last.column - 1};
    Range fresh = period_block_fresh_row(block, row);
    if (was_filled_on) {
        fresh.left--;
        cells_copy(sheet, fresh, sheet, range_of(before), COPY_FORMULAS);
        return;
    }
    bool has_strides = false;
    EACH_ADDRESS (at, fresh) {
        g_autofree char *text = formula_by_stride(sheet, last, at.column - last.column);
        has_strides |= text != NULL;
        if (text)
            sheet_set_formula(sheet, at, &(Formula){.text = text, .kind = FORMULA_PLAIN});
    }
    if (has_strides)
        return;
    /* A formula of the last period alone, such as a terminal value, is not for the later ones. */
    bool stands_alone =
        !cell_is_filled(sheet, sheet_cell(sheet, before)) && span_length(block->header.columns) > 2;
    bool is_odd = line_continues_fill(sheet, before, AXIS_ROWS);
    if (stands_alone || is_odd)
        g_ptr_array_add(extension->left,
                        g_strdup_printf("%s!%s", sheet->name, address_name(last).text));
    if (!stands_alone)
        cells_copy(sheet, fresh, sheet, range_of(is_odd ? before : last), COPY_FORMULAS);
}

/* Typed cells */

static bool write_headings(Extension *extension, const PeriodBlock *block,
                           const PeriodHeader *header, GError **error)
{
    for (int step = 1; step <= block->count; step++) {
        Value value = extension_heading(extension, block->sheet, header, step, error);
        if (value.kind == VALUE_EMPTY ||
            !sheet_set(block->sheet, (Address){header->row, header->columns.last + step}, value,
                       error))
            return false;
    }
    return true;
}

/* The year of the date that heads the column; else empty. */
static Value year_above(const PeriodBlock *block, int column)
{
    Address at = {block->header.row, column};
    Value date = sheet_value(block->sheet, at);
    bool date1904 = block->sheet->book->date1904;
    if (date.kind != VALUE_NUMBER || !date_is_valid(date.number, date1904) ||
        sheet_style_at(block->sheet, at)->format_kind != FORMAT_DATE)
        return value_empty();
    return value_number(date_from_serial((int)date.number, date1904).year);
}

static bool lists_years(const PeriodBlock *block, int row)
{
    for (int column = block->header.columns.first; column <= block->header.columns.last; column++)
        if (!value_identical(sheet_value(block->sheet, (Address){row, column}),
                             year_above(block, column)))
            return false;
    return true;
}

/* A rate or a steady amount is an assumption, which goes on. Any other figure is not made up. */
static bool continue_typed(Extension *extension, const PeriodBlock *block, int row, GError **error)
{
    Sheet *sheet = block->sheet;
    Address last = {row, block->header.columns.last};
    Value value = sheet_value(sheet, last);
    bool is_near_header = row <= block->header.row + PERIOD_HEADER_ROWS;
    PeriodHeader own = is_near_header ? periods_in_row(sheet, row) : (PeriodHeader){0};
    if (own.columns.last == last.column && own.columns.first <= block->header.columns.first) {
        /* The labels are for the header alone. */
        const json_t *labels = g_steal_pointer(&extension->labels);
        bool written = write_headings(extension, block, &own, error);
        extension->labels = labels;
        return written;
    }
    if (is_near_header && lists_years(block, row)) {
        EACH_ADDRESS (at, period_block_fresh_row(block, row))
            if (!sheet_set(sheet, at, year_above(block, at.column), error))
                return false;
        return true;
    }
    bool repeats = period_input_repeats(block, last, (Address){row, last.column - 1});
    if (repeats)
        cells_copy(sheet, period_block_fresh_row(block, row), sheet, range_of(last), COPY_VALUES);
    extension_note_input(extension, sheet, period_block_fresh_row(block, row), value, repeats);
    return true;
}

static bool fill_block(Extension *extension, const PeriodBlock *block, const bool *were_filled_on,
                       GError **error)
{
    Sheet *sheet = block->sheet;
    Address header = {block->header.row, block->header.columns.last};
    if (!sheet_formula_at(sheet, header) &&
        !write_headings(extension, block, &block->header, error))
        return false;
    for (Address at = {block->rows.first, header.column}; at.row <= block->rows.last; at.row++)
        if (sheet_formula_at(sheet, at))
            continue_formula(extension, block, at.row, were_filled_on[at.row - block->rows.first]);
    if (!calc_update(sheet->book, error))
        return false;
    for (Address at = {block->rows.first, header.column}; at.row <= block->rows.last; at.row++)
        if (at.row != header.row && !sheet_formula_at(sheet, at) &&
            !value_is_blank(sheet_value(sheet, at)) &&
            !continue_typed(extension, block, at.row, error))
            return false;
    return follow_written(sheet, period_block_fresh_cells(block), error);
}

/* The operation */

static bool check_block(const PeriodBlock *block, GError **error)
{
    g_autoptr(GArray) areas = generated_areas(block->sheet);
    EACH_ITEM (const Range, area, areas)
        if (range_overlaps(*area, period_block_cells(block)))
            return fail(
                error, FAIL_REFUSED,
                "%s!%s is filled by one array formula or a pivot table; change that instead",
                block->sheet->name, range_name(*area).text);
    return true;
}

static bool check_year_totals(const PeriodBlock *block, const GArray *all, GError **error)
{
    int months = block->header.months * (span_length(block->header.columns) + block->count);
    g_autoptr(GPtrArray) totals = period_block_readers(block, all, READER_YEAR_TOTAL);
    return months <= 12 || !totals->len ||
           fail(error, FAIL_REFUSED,
                "%s adds up all the periods under the name of one year; give totals: keep to leave "
                "such ranges as they are, or extend to take in the new periods",
                (const char *)totals->pdata[0]);
}

static void describe_added(GString *effect, const GArray *blocks)
{
    EACH_ITEM (const PeriodBlock, block, blocks) {
        Range fresh = period_block_fresh_cells(block);
        g_autofree char *name =
            measure_cell_text(block->sheet, (Address){block->header.row, fresh.right});
        g_string_append_printf(effect, "%s%s!%s up to %s",
                               block == (void *)blocks->data ? "added " : ", ", block->sheet->name,
                               range_name(fresh).text, g_strstrip(name));
    }
}

/* All make room before any is filled, or formulas that read another's new cells would be moved. */
static bool extend_blocks(OperationCall *call, Extension *extension, const GArray *all,
                          const GArray *chosen, GError **error)
{
    g_autoptr(GPtrArray) were_filled_on = g_ptr_array_new_with_free_func(g_free);
    EACH_ITEM (const PeriodBlock, block, chosen) {
        if (!check_block(block, error) ||
            (!json_object_get(call->arguments, "totals") && !check_year_totals(block, all, error)))
            return false;
        bool *flags = g_new(bool, span_length(block->rows));
        for (int row = block->rows.first; row <= block->rows.last; row++)
            flags[row - block->rows.first] = line_continues_fill(
                block->sheet, (Address){row, block->header.columns.last}, AXIS_ROWS);
        g_ptr_array_add(were_filled_on, flags);
    }
    EACH_ITEM (const PeriodBlock, block, chosen)
        if (!period_block_make_room(block, extension->widens_totals, error))
            return false;
    EACH_ITEM (const PeriodBlock, block, chosen)
        g_ptr_array_extend_and_steal(extension->left,
                                     period_block_readers(block, all, READER_OF_LAST));
    for (guint i = 0; i < chosen->len; i++)
        if (!fill_block(extension, &g_array_index(chosen, PeriodBlock, i), were_filled_on->pdata[i],
                        error))
            return false;
    if (!calc_update(call->book, error))
        return false;
    describe_added(call->effect, chosen);
    return true;
}

static bool is_among(const GArray *blocks, const PeriodBlock *block)
{
    EACH_ITEM (const PeriodBlock, other, blocks)
        if (other->sheet == block->sheet && other->header.row == block->header.row)
            return true;
    return false;
}

/* A chart may end with the last period, or with the totals after it. */
static bool widen_over_cycles(const GArray *cycles, GError **error)
{
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(PeriodBlock));
    EACH_ITEM (const PeriodCycle, cycle, cycles) {
        PeriodBlock periods = cycle->block;
        periods.header.columns.last = g_array_index(cycle->columns, int, cycle->known - 1);
        periods.count = g_array_index(cycle->columns, int, cycle->columns->len - 1) -
                        periods.header.columns.last;
        g_array_append_val(spans, cycle->block);
        if (periods.header.columns.last < cycle->block.header.columns.last)
            g_array_append_val(spans, periods);
    }
    return period_blocks_widen_outer_totals(spans, error);
}

/* For a model in which some header has totals among its periods. */
static bool extend_cycles(OperationCall *call, Extension *extension, const GArray *all,
                          const GArray *cycles, GPtrArray *others, GError **error)
{
    g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(PeriodBlock));
    EACH_ITEM (const PeriodCycle, cycle, cycles)
        g_array_append_val(chosen, cycle->block);
    EACH_ITEM (const PeriodCycle, cycle, cycles) {
        bool may_widen_year = !cycle->length && !json_object_get(call->arguments, "totals");
        if (!check_block(&cycle->block, error) ||
            (may_widen_year && !check_year_totals(&cycle->block, chosen, error)))
            return false;
    }
    EACH_ITEM (const PeriodBlock, block, chosen)
        if (!period_block_free_columns(block, error))
            return false;
    EACH_ITEM (const PeriodCycle, cycle, cycles) {
        /* What reads the last period, or one of the totals after it. */
        PeriodBlock block = cycle->block;
        int last = period_cycle_column(cycle, (PeriodSlot){.period = cycle->known - 1});
        for (; block.header.columns.last >= last; block.header.columns.last--)
            g_ptr_array_extend_and_steal(extension->left,
                                         period_block_readers(&block, chosen, READER_OF_LAST));
    }
    if (!period_cycles_fill(cycles, extension, error) ||
        (extension->widens_totals && !widen_over_cycles(cycles, error)) ||
        !calc_update(call->book, error))
        return false;
    describe_added(call->effect, chosen);
    EACH_ITEM (const PeriodBlock, block, all)
        if (!is_among(chosen, block))
            g_ptr_array_add(others,
                            g_strdup_printf("%s row %d", block->sheet->name, block->rows.first));
    return true;
}

static bool extend_side_by_side(OperationCall *call, Extension *extension, GArray *blocks,
                                int count, GPtrArray *others, GError **error)
{
    const PeriodBlock *main = &g_array_index(blocks, PeriodBlock, 0);
    g_autoptr(GArray) alike = g_array_new(false, false, sizeof(PeriodBlock));
    g_autoptr(GArray) longer = g_array_new(false, false, sizeof(PeriodBlock));
    EACH_ITEM (PeriodBlock, block, blocks) {
        block->is_alike = period_blocks_end_alike(block, main);
        block->count = block->is_alike ? count : 0;
        g_array_append_vals(alike, block, block->count ? 1 : 0);
    }
    if (!extend_blocks(call, extension, blocks, alike, error))
        return false;
    EACH_ITEM (PeriodBlock, block, blocks) {
        if (block->count)
            continue;
        period_block_find_again(block);
        EACH_ITEM (const PeriodBlock, source, alike)
            block->count = block->header.row && !block->header.is_interrupted
                               ? MAX(block->count, period_block_lacks(block, source))
                               : 0;
        if (block->count)
            g_array_append_vals(longer, block, 1);
        else
            g_ptr_array_add(others,
                            g_strdup_printf("%s row %d", block->sheet->name, block->rows.first));
    }
    extension->labels = NULL;
    EACH_ITEM (PeriodBlock, block, blocks)
        if (block->is_alike)
            block->header.columns.last += count;
    g_string_append(call->effect, longer->len ? "; " : "");
    return extend_blocks(call, extension, blocks, longer, error);
}

static void report(GString *effect, const char *words, const GPtrArray *places)
{
    for (guint i = 0; i < MIN(places->len, MOST_NAMED); i++)
        g_string_append_printf(effect, "%s %s", i ? "," : words, (const char *)places->pdata[i]);
    if (places->len > MOST_NAMED)
        g_string_append_printf(effect, " and %u more", places->len - MOST_NAMED);
}

static bool read_count(const OperationCall *call, const PeriodBlock *block, int *count,
                       GError **error)
{
    const json_t *labels = json_object_get(call->arguments, "labels");
    *count = json_get_int(call->arguments, "count", labels ? (int)json_array_size(labels) : 1);
    if (*count < 1 || *count > MOST_ADDED || (labels && (int)json_array_size(labels) != *count))
        return fail(error, FAIL_USAGE, "count must be 1 to %d, and the number of any labels",
                    MOST_ADDED);
    Address last = {block->header.row, block->header.columns.last};
    return !labels ||
           (sheet_value(block->sheet, last).kind == VALUE_TEXT &&
            !sheet_formula_at(block->sheet, last)) ||
           fail(error, FAIL_USAGE,
                "labels is for headings that are typed text; these go on by themselves");
}

static bool run_add_periods(OperationCall *call, GError **error)
{
    int row = json_get_int(call->arguments, "row", 0), count = 0;
    EACH_SHEET (sheet, call->book)
        if (!sheet_load(sheet, error))
            return false;
    if (!argument_within(call->arguments, "row", 1, MAX_ROWS, error) ||
        !calc_update(call->book, error))
        return false;
    g_autoptr(GArray) blocks = period_blocks_find(call->sheet, row);
    const PeriodBlock *main = blocks->len ? &g_array_index(blocks, PeriodBlock, 0) : NULL;
    if (!main || main->sheet != call->sheet || (row && main->header.row != row))
        return fail(
            error, FAIL_USAGE,
            "no %s of '%s' has periods side by side, such as months or years; name the sheet "
            "that has, or for periods down the rows use add_rows",
            row ? "such row" : "row", call->sheet->name);
    if (!read_count(call, main, &count, error))
        return false;
    g_auto(Extension) extension = {
        .repeated = g_ptr_array_new_with_free_func(g_free),
        .emptied = g_ptr_array_new_with_free_func(g_free),
        .left = g_ptr_array_new_with_free_func(g_free),
        .labels = json_object_get(call->arguments, "labels"),
        .widens_totals = g_str_equal(json_get_text(call->arguments, "totals", "extend"), "extend")};
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) cycles =
        period_cycles_plan(blocks, count, !json_object_get(call->arguments, "totals"), error);
    if (!cycles)
        return false;
    bool has_totals = false;
    EACH_ITEM (const PeriodCycle, cycle, cycles)
        has_totals |= cycle->length > 0;
    if (has_totals ? !extend_cycles(call, &extension, blocks, cycles, others, error)
                   : !extend_side_by_side(call, &extension, blocks, count, others, error))
        return false;
    report(call->effect, "; repeated the last input in", extension.repeated);
    report(call->effect, "; left empty for you to fill:", extension.emptied);
    report(call->effect, "; check what is still tied to the former last period:", extension.left);
    report(call->effect, "; other periods, which gained none:", others);
    return true;
}

static const Param period_params[] = {
    {"count", PARAM_INTEGER, "Default: 1"},
    {"row", PARAM_INTEGER, "That of the periods' headings; default: the first such"},
    {"labels", PARAM_TEXT, "The new headings, where they cannot be worked out", .list_depth = 1},
    {"totals", PARAM_TEXT,
     "Whether ranges over all the periods, as in totals and charts, take in the new ones",
     .choices = "extend|keep"},
    {0},
};

const Operation period_operations[] = {
    {"add_periods",
     "Add months, quarters or years to a model, on all its sheets; formulas, totals, roll-ups and "
     "charts go on",
     true, period_params, "{\"op\":\"add_periods\",\"count\":12}", run_add_periods},
    {0},
};
