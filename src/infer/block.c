#include "infer/block.h"

#include "base/cancel.h"
#include "base/text.h"
#include "book/table.h"
#include "formula/rewrite.h"

#define HEAD_TEXT 120
#define LAST_TEXT_BYTES 64 /* Enough for a total's label. */
#define HEADER_DEPTH 4     /* How far down a block the header of an Excel table may be. */

/* A column of a block that is still open. A column belongs to one such block at a time. */
typedef struct {
    BlockColumn column;
    bool head_is_formula[BLOCK_HEAD_CELLS];
    char *pattern;  /* Of its last formula. */
    Address shared; /* That formula's origin, when it is shared. */
    /* For telling whether the block ends in a total: */
    int last_row;
    Value last; /* Text is in `last_text`, and a longer one is cut. */
    char last_text[LAST_TEXT_BYTES];
    double sum; /* Of the numbers below the head. */
} ColumnTally;

typedef struct {
    Sheet *sheet;
    Range interest;
    Blocks *found;
    GArray *tallies;          /* By column, from 0. */
    GArray *open, *following; /* Range, from left to right. */
    GString *pattern;
} Finder;

static ColumnTally *tally_of(const Finder *finder, int column)
{
    return &g_array_index(finder->tallies, ColumnTally, column - 1);
}

static Value keep_value(Value value)
{
    return value.kind == VALUE_TEXT ? value_text(text_shorten(value.text, HEAD_TEXT)) : value;
}

static void value_clear(Value value)
{
    if (value.kind == VALUE_TEXT)
        g_free((char *)value.text);
}

static void run_clear(FormulaRun *run)
{
    g_free(run->text);
    value_clear(run->value);
}

static void column_clear(BlockColumn *column)
{
    for (int i = 0; i < column->head_count; i++)
        value_clear(column->head[i].value);
    for (int i = 0; i < MIN(column->run_count, BLOCK_FORMULA_RUNS); i++)
        run_clear(&column->runs[i]);
}

static void block_clear(void *data)
{
    Block *block = data;
    for (int i = 0; i < range_width(block->range); i++)
        column_clear(&block->columns[i]);
    g_free(block->columns);
}

void blocks_free(Blocks *blocks)
{
    g_array_unref(blocks->blocks);
    g_free(blocks);
}

const Block *blocks_nth(const Blocks *blocks, guint index)
{
    return index < blocks->blocks->len ? &g_array_index(blocks->blocks, Block, index) : NULL;
}

Range block_data(const Block *block)
{
    Range data = block->range;
    data.top = block->header_row ? block->header_row + 1 : data.top;
    data.bottom = block->totals_row ? block->totals_row - 1 : data.bottom;
    return data;
}

const HeadCell *block_head_cell(const BlockColumn *column, int row)
{
    for (int i = 0; i < column->head_count; i++)
        if (column->head[i].row == row)
            return &column->head[i];
    return NULL;
}

/* Tallying */

static inline void count_constant(const Finder *finder, BlockColumn *column, ValueKind kind,
                                  double number, int style)
{
    column->counts[kind]++;
    if (kind != VALUE_NUMBER)
        return;
    FormatKind format = book_style(finder->sheet->book, style)->format_kind;
    NumberSpread *spread = format_kind_is_temporal(format) ? &column->dates : &column->amounts;
    if (!spread->count || number < spread->lowest)
        spread->lowest = number;
    if (!spread->count || number > spread->highest) {
        spread->highest = number;
        spread->style = style;
    }
    spread->count++;
}

static FormulaRun *last_run(BlockColumn *column)
{
    return column->run_count ? &column->runs[MIN(column->run_count, BLOCK_FORMULA_RUNS) - 1] : NULL;
}

static void count_if_summing(BlockColumn *column, Address at, const char *text)
{
    if (!g_str_has_prefix(text, "SUM(") && !g_str_has_prefix(text, "SUBTOTAL("))
        return;
    Range summed = formula_totalled_cells(text, at.column);
    if (range_is_empty(summed) || summed.bottom >= at.row)
        return;
    if (column->summing_count < BLOCK_SUBTOTALS)
        column->summing_rows[column->summing_count] = at.row;
    column->summing_count++;
    column->last_summing_row = at.row;
}

static void count_formula(Finder *finder, Address at, const Cell *cell, const Formula *formula)
{
    ColumnTally *tally = tally_of(finder, at.column);
    FormulaRun *run = last_run(&tally->column);
    Address origin = formula->kind == FORMULA_SHARED ? formula->origin : (Address){0};
    bool adjacent = run && run->bottom == at.row - 1;
    if (!adjacent || !origin.row || !address_equal(origin, tally->shared)) {
        formula_append_pattern(g_string_truncate(finder->pattern, 0), formula->text,
                               formula->origin);
        tally->shared = origin;
        adjacent = adjacent && g_str_equal(finder->pattern->str, tally->pattern);
    }
    if (adjacent) {
        run->bottom = at.row;
        return;
    }
    if (tally->column.run_count++ >= BLOCK_FORMULA_RUNS)
        run_clear(run);
    *last_run(&tally->column) = (FormulaRun){at.row, at.row, formula_text_at(formula, at),
                                             keep_value(cell_value(cell)), cell->style};
    count_if_summing(&tally->column, at, last_run(&tally->column)->text);
    g_free(tally->pattern);
    tally->pattern = g_strdup(finder->pattern->str);
}

static inline void count_cell(Finder *finder, int row, const Cell *cell, const Formula *formula)
{
    ColumnTally *tally = tally_of(finder, cell_column(cell));
    BlockColumn *column = &tally->column;
    if (formula)
        count_formula(finder, (Address){row, cell_column(cell)}, cell, formula);
    tally->last_row = row;
    tally->last = cell->kind == VALUE_EMPTY ? PENDING_VALUE : cell_value(cell);
    if (cell->kind == VALUE_TEXT) {
        tally->last.length = MIN(tally->last.length, LAST_TEXT_BYTES - 1);
        memcpy(tally->last_text, tally->last.text, tally->last.length);
    } else if (cell->kind == VALUE_NUMBER && column->head_count == BLOCK_HEAD_CELLS) {
        tally->sum += cell->number;
    }
    /* The head is counted once it is known where the header is. */
    if (column->head_count < BLOCK_HEAD_CELLS) {
        tally->head_is_formula[column->head_count] = formula;
        column->head[column->head_count++] =
            (HeadCell){row, cell->style, keep_value(cell_value(cell))};
    } else if (!formula) {
        count_constant(finder, column, cell->kind, cell->number, cell->style);
    }
}

/* Headers and totals */

/* All that is kept of a block's cells: its head, and its last row. */
static GridCell kept_cell(const void *data, Address at)
{
    const Finder *finder = data;
    ColumnTally *tally = tally_of(finder, at.column);
    const HeadCell *head = block_head_cell(&tally->column, at.row);
    if (head)
        return (GridCell){.value = head->value.kind == VALUE_EMPTY ? PENDING_VALUE : head->value,
                          .style = book_style(finder->sheet->book, head->style)};
    if (at.row != tally->last_row || tally->last.kind != VALUE_TEXT)
        return (GridCell){.value = at.row == tally->last_row ? tally->last : value_empty()};
    const char *end;
    g_utf8_validate_len(tally->last_text, tally->last.length, &end);
    tally->last_text[end - tally->last_text] = '\0';
    return (GridCell){.value = value_text(tally->last_text)};
}

/* Of the column's numbers in these rows, but for the last. */
static double sum_above_last(const ColumnTally *tally, Range rows)
{
    double sum = tally->sum;
    for (int i = 0; i < tally->column.head_count; i++) {
        const HeadCell *cell = &tally->column.head[i];
        sum += cell->row >= rows.top && cell->value.kind == VALUE_NUMBER ? cell->value.number : 0;
    }
    bool ends_in_number = tally->last_row == rows.bottom && tally->last.kind == VALUE_NUMBER;
    return ends_in_number ? sum - tally->last.number : sum;
}

static const char *totals_reason(const Finder *finder, Range data)
{
    if (data.bottom <= data.top)
        return NULL;
    g_autofree double *sums = g_new(double, range_width(data));
    for (int column = data.left; column <= data.right; column++) {
        ColumnTally *tally = tally_of(finder, column);
        const FormulaRun *run = last_run(&tally->column);
        Range summed =
            run && run->top == data.bottom ? formula_totalled_cells(run->text, column) : (Range){0};
        if (summed.bottom == data.bottom - 1 && summed.top <= data.top + 1)
            return "has a formula over the column above it";
        sums[column - data.left] = sum_above_last(tally, data);
    }
    return table_total_reason(&(CellGrid){.range = data, .cell = kept_cell, .data = finder}, sums);
}

/* The Excel table that begins at the block's top, or NULL. */
static const Table *table_heading(const Sheet *sheet, Range range)
{
    EACH_ITEM (const Table, table, book_tables(sheet->book))
        if (table->sheet == sheet && range_overlaps(table->range, range) &&
            table->range.top >= range.top && table->range.top < range.top + HEADER_DEPTH)
            return table;
    return NULL;
}

static void find_edges(const Finder *finder, Block *block)
{
    static const char DECLARED[] = "is marked so in its table";
    const Table *table = table_heading(finder->sheet, block->range);
    CellGrid head = {.range = block->range, .cell = kept_cell, .data = finder};
    head.range.bottom = MIN(head.range.bottom, head.range.top + BLOCK_HEAD_CELLS - 1);
    RowVerdict header =
        table ? (RowVerdict){.row = table->range.top, .why = table->has_header ? DECLARED : NULL}
              : table_find_header(&head);
    block->header_why = header.why;
    block->header_row = header.why ? header.row : 0;
    bool declared = table && table->has_totals && table->range.bottom == block->range.bottom;
    block->totals_why = declared ? DECLARED : totals_reason(finder, block_data(block));
    block->totals_row = block->totals_why ? block->range.bottom : 0;
}

/* Opening and closing blocks */

/* Larger ones first, and of equal ones the upper or left. */
static bool comes_before(const Block *a, const Block *b)
{
    if (range_size(a->range) != range_size(b->range))
        return range_size(a->range) > range_size(b->range);
    return address_compare(range_corner(a->range), range_corner(b->range)) < 0;
}

static void keep_block(Finder *finder, Range range)
{
    GArray *blocks = finder->found->blocks;
    Block block = {.range = range};
    guint place = blocks->len;
    while (place > 0 && comes_before(&block, blocks_nth(finder->found, place - 1)))
        place--;
    if (place == BLOCKS_KEPT)
        return;
    block.columns = g_new(BlockColumn, range_width(range));
    find_edges(finder, &block);
    Range data = block_data(&block);
    for (int i = 0; i < range_width(range); i++) {
        ColumnTally *tally = tally_of(finder, range.left + i);
        BlockColumn *column = &tally->column;
        for (int k = 0; k < column->head_count; k++) {
            const HeadCell *cell = &column->head[k];
            if (cell->row >= data.top && cell->row <= data.bottom && !tally->head_is_formula[k])
                count_constant(finder, column, cell->value.kind, cell->value.number, cell->style);
        }
        block.columns[i] = *column;
        column->head_count = column->run_count = 0;
    }
    g_array_insert_val(blocks, place, block);
    g_array_set_size(blocks, MIN(blocks->len, BLOCKS_KEPT));
}

static void close_block(Finder *finder, Range range)
{
    if (range_overlaps(range, finder->interest)) {
        finder->found->count++;
        keep_block(finder, range);
    }
    for (int column = range.left; column <= range.right; column++) {
        ColumnTally *tally = tally_of(finder, column);
        column_clear(&tally->column);
        g_free(tally->pattern);
        *tally = (ColumnTally){0};
    }
}

static void close_blocks_above(Finder *finder, int row)
{
    guint kept = 0;
    Range *open = (Range *)finder->open->data;
    for (guint i = 0; i < finder->open->len; i++) {
        if (open[i].bottom < row - 1)
            close_block(finder, open[i]);
        else
            open[kept++] = open[i];
    }
    g_array_set_size(finder->open, kept);
}

/* Ranges must come by their left edges. */
static void add_touching(GArray *ranges, Range range)
{
    Range *last = ranges->len ? &g_array_index(ranges, Range, ranges->len - 1) : NULL;
    if (last && range.left <= last->right + 1)
        *last = range_union(*last, range);
    else
        g_array_append_val(ranges, range);
}

static void add_stretch(Finder *finder, guint *next_open, Range stretch)
{
    const Range *open = (const Range *)finder->open->data;
    while (*next_open < finder->open->len && open[*next_open].left <= stretch.left)
        add_touching(finder->following, open[(*next_open)++]);
    if (stretch.right)
        add_touching(finder->following, stretch);
}

static bool visit_row(void *data, Sheet *sheet, int number, const Row *row, GError **error)
{
    Finder *finder = data;
    close_blocks_above(finder, number);
    if (row->count && finder->tallies->len < (guint)cell_column(&row->cells[row->count - 1]))
        g_array_set_size(finder->tallies, cell_column(&row->cells[row->count - 1]));
    g_array_set_size(finder->following, 0);
    guint next_open = 0;
    Range stretch = {number, 0, number, 0};
    for (const Cell *cell = row->cells; cell && cell < row->cells + row->count; cell++) {
        const Formula *formula = cell_formula(sheet, cell);
        if (cell->kind == VALUE_EMPTY && !formula)
            continue;
        count_cell(finder, number, cell, formula);
        if (!stretch.right || cell_column(cell) > stretch.right + 1) {
            add_stretch(finder, &next_open, stretch);
            stretch.left = cell_column(cell);
        }
        stretch.right = cell_column(cell);
    }
    add_stretch(finder, &next_open, stretch);
    add_stretch(finder, &next_open, (Range){.left = MAX_COLUMNS});
    GArray *open = finder->following;
    finder->following = finder->open;
    finder->open = open;
    return number % 4096 || keep_going(error);
}

Blocks *blocks_find(Sheet *sheet, Range interest, GError **error)
{
    g_autoptr(Blocks) found = g_new0(Blocks, 1);
    found->blocks = g_array_new(false, false, sizeof(Block));
    g_array_set_clear_func(found->blocks, block_clear);
    g_autoptr(GArray) tallies = g_array_new(false, true, sizeof(ColumnTally));
    g_autoptr(GArray) open = g_array_new(false, false, sizeof(Range));
    g_autoptr(GArray) following = g_array_new(false, false, sizeof(Range));
    g_autoptr(GString) pattern = g_string_new(NULL);
    Finder finder = {.sheet = sheet,
                     .interest = interest,
                     .found = found,
                     .tallies = tallies,
                     .open = open,
                     .following = following,
                     .pattern = pattern};
    bool done = sheet_scan(sheet, visit_row, &finder, error);
    close_blocks_above(&finder, MAX_ROWS + 2);
    return done ? g_steal_pointer(&found) : NULL;
}
