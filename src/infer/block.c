#include "infer/block.h"

#include "base/cancel.h"
#include "base/text.h"
#include "book/style.h"
#include "book/table.h"
#include "formula/rewrite.h"

#include <math.h>

#define HEAD_TEXT 120
#define HEADER_DEPTH 4 /* How far down a block its header may be. */

/* A column of a block that is still open. A column belongs to one such block at a time. */
typedef struct {
    BlockColumn column;
    bool head_is_formula[BLOCK_HEAD_CELLS];
    char *pattern;  /* Of its last formula. */
    Address shared; /* That formula's origin, when it is shared. */
    int total_label_row;
} Tally;

typedef struct {
    Sheet *sheet;
    Range interest;
    Blocks *found;
    GArray *tallies;          /* By column, from 0. */
    GArray *open, *following; /* Range, from left to right. */
    GString *pattern;
} Finder;

static Tally *tally_of(const Finder *finder, int column)
{
    return &g_array_index(finder->tallies, Tally, column - 1);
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

static inline void count_constant(BlockColumn *column, ValueKind kind, double number, int style)
{
    if (kind == VALUE_NUMBER) {
        bool first = !column->counts[VALUE_NUMBER];
        column->lowest = first || number < column->lowest ? number : column->lowest;
        column->highest = first || number > column->highest ? number : column->highest;
        column->number_style = first ? style : column->number_style;
    }
    column->counts[kind]++;
}

static FormulaRun *last_run(BlockColumn *column)
{
    return column->run_count ? &column->runs[MIN(column->run_count, BLOCK_FORMULA_RUNS) - 1] : NULL;
}

static void count_formula(Finder *finder, Address at, const Cell *cell, const Formula *formula)
{
    Tally *tally = tally_of(finder, at.column);
    FormulaRun *run = last_run(&tally->column);
    Address origin = formula->kind == FORMULA_SHARED ? formula->origin : (Address){0};
    bool adjacent = run && run->bottom == at.row - 1;
    if (!adjacent || !origin.row || !range_equal(range_of(origin), range_of(tally->shared))) {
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
    *last_run(&tally->column) =
        (FormulaRun){at.row, at.row,
                     formula_translate(formula->text, at.row - formula->origin.row,
                                       at.column - formula->origin.column),
                     keep_value(cell_value(cell)), cell->style};
    g_free(tally->pattern);
    tally->pattern = g_strdup(finder->pattern->str);
}

static inline void count_cell(Finder *finder, int row, const Cell *cell, const Formula *formula)
{
    Tally *tally = tally_of(finder, cell_column(cell));
    BlockColumn *column = &tally->column;
    if (formula)
        count_formula(finder, (Address){row, cell_column(cell)}, cell, formula);
    /* The head is counted once it is known where the header is. */
    if (column->head_count < BLOCK_HEAD_CELLS) {
        tally->head_is_formula[column->head_count] = formula;
        column->head[column->head_count++] =
            (HeadCell){row, cell->style, keep_value(cell_value(cell))};
    } else if (!formula) {
        count_constant(column, cell->kind, cell->number, cell->style);
    }
}

/* Headers and totals */

typedef struct {
    int filled, texts, emphasised;
} RowLook;

static RowLook row_look(const Finder *finder, Range range, int row)
{
    RowLook look = {0};
    for (int column = range.left; column <= range.right; column++) {
        const HeadCell *cell = block_head_cell(&tally_of(finder, column)->column, row);
        if (!cell)
            continue;
        look.filled++;
        look.texts += cell->value.kind == VALUE_TEXT;
        look.emphasised += cell->style && book_style(finder->sheet->book, cell->style)->font.bold;
    }
    return look;
}

/* A label, then numbers or dates that climb in step: years, months, weeks. */
static bool is_period_row(const Finder *finder, Range range, int row)
{
    double previous = NAN, step = NAN;
    for (int column = range.left + 1; column <= range.right; column++) {
        const HeadCell *cell = block_head_cell(&tally_of(finder, column)->column, row);
        if (!cell || cell->value.kind != VALUE_NUMBER || cell->value.number < 1900)
            return false;
        double rise = cell->value.number - previous;
        if (rise <= 0 || rise > 366 || fabs(rise - step) > step / 8)
            return false;
        previous = cell->value.number;
        step = rise;
    }
    return range_width(range) > 3;
}

/* "01.02" and "AB-17" read as "0.0" and "AB-0". */
static void append_code_shape(GString *out, const HeadCell *cell)
{
    for (const char *at = cell && cell->value.kind == VALUE_TEXT ? cell->value.text : ""; *at; at++)
        if (!g_ascii_isdigit(*at) || !g_ascii_isdigit(at[1]))
            g_string_append_c(out, g_ascii_isdigit(*at) ? '0' : *at);
}

/* Whether the row holds nothing but codes like those below it. */
static bool is_code_row(const Finder *finder, Range range, int row)
{
    bool alike = true;
    for (int column = range.left; alike && column <= range.right; column++) {
        const BlockColumn *cells = &tally_of(finder, column)->column;
        g_autoptr(GString) own = g_string_new(NULL);
        g_autoptr(GString) below = g_string_new(NULL);
        append_code_shape(own, block_head_cell(cells, row));
        append_code_shape(below, block_head_cell(cells, row + 1));
        alike = strchr(own->str, '0') && g_string_equal(own, below);
    }
    return alike;
}

static int find_header(const Finder *finder, Range range)
{
    RowLook looks[HEADER_DEPTH + 2] = {0};
    int widest = 0;
    for (int i = 0; i < HEADER_DEPTH + 2; i++) {
        looks[i] = row_look(finder, range, range.top + i);
        widest = MAX(widest, looks[i].filled);
    }
    for (int i = 0; i < HEADER_DEPTH && range.top + i <= range.bottom; i++) {
        RowLook look = looks[i], next = looks[i + 1];
        if (look.filled * 2 <= widest)
            continue;
        bool bold = look.emphasised * 2 > look.filled;
        /* Of two bold rows, the upper one groups the columns. */
        if (bold && next.emphasised == next.filled && next.texts == next.filled &&
            next.filled >= look.filled && looks[i + 2].emphasised * 2 < looks[i + 2].filled)
            continue;
        bool stands_out =
            bold && next.emphasised < look.emphasised && next.emphasised * 2 <= next.filled;
        bool has_body = range.top + i < range.bottom || look.filled > 2;
        if (has_body &&
            ((look.texts == look.filled && !is_code_row(finder, range, range.top + i)) ||
             stands_out || is_period_row(finder, range, range.top + i)))
            return range.top + i;
        break;
    }
    return 0;
}

typedef struct {
    Address at;
    int top;
    bool found;
} TotalSearch;

static void note_total_range(void *data, const Token *token)
{
    TotalSearch *search = data;
    Range range = token->reference.range;
    search->found |= token->kind == TOKEN_REFERENCE && !token->sheet &&
                     token->reference.shape == SHAPE_AREA && range.left == search->at.column &&
                     range.right == range.left && range.bottom == search->at.row - 1 &&
                     range.top <= search->top;
}

static int find_totals(const Finder *finder, const Block *block)
{
    Range data = block_data(block);
    for (int column = data.left; column <= data.right && data.bottom > data.top; column++) {
        Tally *tally = tally_of(finder, column);
        const FormulaRun *run = last_run(&tally->column);
        TotalSearch search = {{data.bottom, column}, data.top + 1};
        if (run && run->top == data.bottom)
            formula_visit(run->text, note_total_range, &search);
        if (search.found || tally->total_label_row == data.bottom)
            return data.bottom;
    }
    return 0;
}

static bool is_total_label(const String *text)
{
    static const char *const labels[] = {"total", "totals", "total:", "grand total"};
    for (size_t i = 0; text->length <= 11 && i < G_N_ELEMENTS(labels); i++)
        if (g_ascii_tolower(*text->text) == *labels[i] &&
            g_ascii_strcasecmp(text->text, labels[i]) == 0)
            return true;
    return false;
}

static void find_edges(const Finder *finder, Block *block)
{
    const GArray *tables = book_tables(finder->sheet->book);
    for (guint i = 0; i < tables->len; i++) {
        const Table *table = &g_array_index(tables, Table, i);
        if (table->sheet != finder->sheet || !range_overlaps(table->range, block->range) ||
            table->range.top < block->range.top ||
            table->range.top >= block->range.top + HEADER_DEPTH)
            continue;
        block->header_row = table->has_header ? table->range.top : 0;
        block->totals_row = table->has_totals && table->range.bottom == block->range.bottom
                                ? table->range.bottom
                                : find_totals(finder, block);
        return;
    }
    block->header_row = find_header(finder, block->range);
    block->totals_row = find_totals(finder, block);
}

/* Opening and closing blocks */

static double area_of(Range range)
{
    return (double)range_height(range) * range_width(range);
}

/* Makes room for a block among the largest, unless it is not one of them. */
static bool make_room(GArray *blocks, Range range)
{
    if (blocks->len < BLOCKS_KEPT)
        return true;
    guint smallest = 0;
    for (guint i = 1; i < blocks->len; i++)
        if (area_of(g_array_index(blocks, Block, i).range) <=
            area_of(g_array_index(blocks, Block, smallest).range))
            smallest = i;
    if (area_of(g_array_index(blocks, Block, smallest).range) >= area_of(range))
        return false;
    g_array_remove_index(blocks, smallest);
    return true;
}

static void keep_block(Finder *finder, Range range)
{
    Block block = {range, .columns = g_new(BlockColumn, range_width(range))};
    find_edges(finder, &block);
    Range data = block_data(&block);
    for (int i = 0; i < range_width(range); i++) {
        Tally *tally = tally_of(finder, range.left + i);
        BlockColumn *column = &tally->column;
        for (int k = 0; k < column->head_count; k++) {
            const HeadCell *cell = &column->head[k];
            if (cell->row >= data.top && cell->row <= data.bottom && !tally->head_is_formula[k])
                count_constant(column, cell->value.kind, cell->value.number, cell->style);
        }
        block.columns[i] = *column;
        column->head_count = column->run_count = 0;
    }
    g_array_append_val(finder->found->blocks, block);
}

static void close_block(Finder *finder, Range range)
{
    if (range_overlaps(range, finder->interest)) {
        finder->found->count++;
        if (make_room(finder->found->blocks, range))
            keep_block(finder, range);
    }
    for (int column = range.left; column <= range.right; column++) {
        Tally *tally = tally_of(finder, column);
        column_clear(&tally->column);
        g_free(tally->pattern);
        *tally = (Tally){0};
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
            if (cell->kind == VALUE_TEXT && is_total_label(cell->string))
                tally_of(finder, stretch.left)->total_label_row = number;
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

static int from_the_top(const void *first, const void *second)
{
    Range a = ((const Block *)first)->range, b = ((const Block *)second)->range;
    return a.top != b.top ? a.top - b.top : a.left - b.left;
}

Blocks *blocks_find(Sheet *sheet, Range interest, GError **error)
{
    g_autoptr(Blocks) found = g_new0(Blocks, 1);
    found->blocks = g_array_new(false, false, sizeof(Block));
    g_array_set_clear_func(found->blocks, block_clear);
    g_autoptr(GArray) tallies = g_array_new(false, true, sizeof(Tally));
    g_autoptr(GArray) open = g_array_new(false, false, sizeof(Range));
    g_autoptr(GArray) following = g_array_new(false, false, sizeof(Range));
    g_autoptr(GString) pattern = g_string_new(NULL);
    Finder finder = {sheet, interest, found, tallies, open, following, pattern};
    bool done = sheet_scan(sheet, visit_row, &finder, error);
    close_blocks_above(&finder, MAX_ROWS + 2);
    g_array_sort(found->blocks, from_the_top);
    return done ? g_steal_pointer(&found) : NULL;
}
