#include "edit/cells/period_blocks.h"

#include "book/style.h"
#include "book/walk.h"
#include "edit/follow/follow.h"
#include "formula/token.h"
#include "infer/table.h"

#define HEADER_ROWS 4       /* Years, dates and "Forecast" stand this near each other. */
#define DEEPEST_HEADER 2000 /* Lower down, a sheet is a list of records. */

static bool is_filled(const Sheet *sheet, int row, int column)
{
    return cell_is_filled(sheet, sheet_cell(sheet, (Address){row, column}));
}

/* A roll-up of one year so far: the formulas below pick their months by its heading. */
static PeriodHeader lone_header_in(Sheet *sheet, int row)
{
    PeriodHeader header = periods_lone(sheet, row);
    g_autofree char *key =
        header.row ? g_strdup_printf("%s$%d", column_name(header.columns.last).text, row) : NULL;
    for (int below = row + 1; key && below <= row + HEADER_ROWS; below++) {
        g_autofree char *text = sheet_formula_text(sheet, (Address){below, header.columns.last});
        if (text && strstr(text, key))
            return header;
    }
    return (PeriodHeader){0};
}

/* Figures such as 1, 2, 3 may count on too, but only a header is set off from the rest. */
static PeriodHeader header_in(Sheet *sheet, int row)
{
    PeriodHeader header = periods_in_row(sheet, row);
    if (!header.row || header.is_doubtful)
        return lone_header_in(sheet, row);
    if (!header.is_count)
        return header;
    const Style *style = sheet_style_at(sheet, (Address){row, header.columns.last});
    bool is_first = !is_filled(sheet, row - 1, header.columns.last);
    return is_first || (style->font.bold && style->fill != COLOR_NONE) ? header : (PeriodHeader){0};
}

/* Two different typed texts side by side head a table of another kind. */
static bool heads_other_table(Sheet *sheet, int row, Lines columns)
{
    for (int column = columns.first; column < columns.last; column++) {
        Address left = {row, column}, right = {row, column + 1};
        Value first = sheet_value(sheet, left), second = sheet_value(sheet, right);
        if (first.kind == VALUE_TEXT && second.kind == VALUE_TEXT &&
            !value_identical(first, second) && !sheet_formula_at(sheet, left) &&
            !sheet_formula_at(sheet, right) && sheet_style_at(sheet, right)->font.bold)
            return true;
    }
    return false;
}

/* The last row that can belong to a block: a data table, with its header, is none of its lines. */
static int lowest_row(Sheet *sheet, const PeriodHeader *header)
{
    g_autoptr(GArray) areas = generated_areas(sheet);
    int lowest = sheet->row_count;
    EACH_ITEM (const Range, area, areas)
        if (area->top > header->row && range_height(*area) > 1)
            lowest = MIN(lowest, area->top - 2);
    return lowest;
}

static PeriodBlock block_under(Sheet *sheet, PeriodHeader header)
{
    PeriodBlock block = {.sheet = sheet, .header = header, .rows = {header.row, header.row}};
    int last = header.columns.last, lowest = lowest_row(sheet, &header);
    for (int next; header.is_interrupted && (next = periods_neighbour(sheet, &header, last, 1));)
        last = next;
    while (block.rows.first > MAX(header.row - HEADER_ROWS, 1) &&
           is_filled(sheet, block.rows.first - 1, last) &&
           is_filled(sheet, block.rows.first - 1, last - 1) &&
           sheet_style_at(sheet, (Address){block.rows.first - 1, last})->format_kind !=
               FORMAT_PERCENT)
        block.rows.first--;
    bool follows_gap = false;
    for (int row = header.row + 1; row <= lowest; row++) {
        bool is_line = is_filled(sheet, row, last) || is_filled(sheet, row, last - 1);
        bool is_below_header = row > header.row + HEADER_ROWS || follows_gap;
        if (is_below_header && (heads_other_table(sheet, row, header.columns) ||
                                (follows_gap && header_in(sheet, row).row)))
            break;
        block.rows.last = is_line ? row : block.rows.last;
        follows_gap = !is_line;
    }
    return block;
}

static void add_blocks(GArray *blocks, Sheet *sheet, int first_row)
{
    for (int row = MAX(first_row, 1); row <= MIN(sheet->row_count, DEEPEST_HEADER); row++) {
        PeriodHeader header = row == first_row ? periods_in_row(sheet, row) : header_in(sheet, row);
        /* Numbered periods often stand just above their dates, which say more. */
        PeriodHeader below = header.is_count ? periods_in_row(sheet, row + 1) : header;
        if (!header.row || (row != first_row && below.row && !below.is_count && header.is_count))
            continue;
        PeriodBlock block = block_under(sheet, header);
        g_array_append_val(blocks, block);
        row = block.rows.last;
    }
}

/* Sets links[a * count + b] for each two sheets of which one reads the other. */
static void note_links(Sheet *sheet, bool *links)
{
    int count = book_sheet_count(sheet->book), own = sheet_index(sheet);
    const Formula *previous = NULL;
    EACH_FORMULA_CELL (cell, at, sheet, WHOLE_SHEET) {
        const Formula *formula = cell_formula(sheet, cell);
        if (formula == previous || !strchr(formula->text, '!'))
            continue;
        previous = formula;
        EACH_TOKEN (token, formula->text) {
            Sheet *other =
                token.sheet && !token.book ? book_find_sheet(sheet->book, token.sheet) : NULL;
            if (other)
                links[own * count + sheet_index(other)] = links[sheet_index(other) * count + own] =
                    true;
        }
    }
}

GArray *period_blocks_find(Sheet *sheet, int row)
{
    Book *book = sheet->book;
    int count = book_sheet_count(book);
    g_autofree bool *links = g_new0(bool, (size_t)count *count);
    EACH_SHEET (each, book)
        note_links(each, links);
    GArray *blocks = g_array_new(false, false, sizeof(PeriodBlock));
    g_autoptr(GPtrArray) linked = g_ptr_array_new();
    g_ptr_array_add(linked, sheet);
    EACH (Sheet, each, linked) {
        add_blocks(blocks, each, each == sheet ? row : 0);
        EACH_SHEET (other, book)
            if (links[sheet_index(each) * count + sheet_index(other)] &&
                !g_ptr_array_find(linked, other, NULL))
                g_ptr_array_add(linked, other);
    }
    return blocks;
}

static Value heading_of(const PeriodBlock *block, int column)
{
    return sheet_value(block->sheet, (Address){block->header.row, column});
}

bool period_blocks_end_alike(const PeriodBlock *a, const PeriodBlock *b)
{
    return value_identical(heading_of(a, a->header.columns.last),
                           heading_of(b, b->header.columns.last)) &&
           value_identical(heading_of(a, a->header.columns.last - 1),
                           heading_of(b, b->header.columns.last - 1)) &&
           (!a->header.is_count ||
            g_str_equal(
                sheet_style_at(a->sheet, (Address){a->header.row, a->header.columns.last})->format,
                sheet_style_at(b->sheet, (Address){b->header.row, b->header.columns.last})
                    ->format));
}

/* By a row of the source that names the longer period of each of its own; -1 without one. */
static int count_new_keys(const PeriodBlock *block, const PeriodBlock *source)
{
    Sheet *sheet = source->sheet;
    Lines columns = source->header.columns;
    for (int row = source->rows.first;
         row <= MIN(source->header.row + HEADER_ROWS, source->rows.last); row++) {
        if (!value_identical(sheet_value(sheet, (Address){row, columns.first}),
                             heading_of(block, block->header.columns.first)) ||
            !value_identical(sheet_value(sheet, (Address){row, columns.last}),
                             heading_of(block, block->header.columns.last)))
            continue;
        int count = 0;
        for (int column = columns.last + 1; column <= columns.last + source->count; column++) {
            Value key = sheet_value(sheet, (Address){row, column});
            if (!value_is_blank(key) &&
                !value_identical(key, sheet_value(sheet, (Address){row, column - 1})))
                count++;
        }
        return count;
    }
    return -1;
}

void period_block_find_again(PeriodBlock *block)
{
    block->header = header_in(block->sheet, block->header.row);
}

int period_block_lacks(const PeriodBlock *block, const PeriodBlock *source)
{
    int keys = count_new_keys(block, source);
    if (keys >= 0)
        return keys;
    /* Else it must have covered just the same months, and gains only the periods that are whole. */
    int own = block->header.months, other = source->header.months;
    bool covers_same =
        other && own > other &&
        own * span_length(block->header.columns) == other * span_length(source->header.columns);
    return covers_same ? source->count * other / own : 0;
}

/* What reads the last period */

typedef struct {
    bool reads_all;  /* By a range over all of the periods, which will grow. */
    bool reads_last; /* By a cell or a shorter range, which will not. */
} Reading;

static Reading reading_of(const Sheet *home, const Formula *formula, Address at,
                          const PeriodBlock *block)
{
    Reading reading = {0};
    Range cells = period_block_cells(block);
    EACH_TOKEN (token, formula->text) {
        if (token.kind != TOKEN_REFERENCE || token.book ||
            (token.sheet ? book_find_sheet(home->book, token.sheet) : home) != block->sheet)
            continue;
        Range read = reference_seen_from(&token.reference, formula->origin, at);
        if (read.right != cells.right || !range_overlaps(read, cells))
            continue;
        bool grows = read.left <= cells.left && token.reference.shape != SHAPE_CELL;
        reading.reads_all |= grows;
        reading.reads_last |= !grows;
    }
    return reading;
}

static bool is_in_blocks(const GArray *blocks, const Sheet *sheet, Address at)
{
    EACH_ITEM (const PeriodBlock, block, blocks)
        if (block->sheet == sheet && range_contains(period_block_cells(block), at))
            return true;
    return false;
}

/* Whether the nearest heading above the cell names a year, as 2026 and "FY26 total" do. */
static bool is_headed_by_year(Sheet *sheet, Address at)
{
    for (Address above = at; --above.row >= 1;) {
        Value value = sheet_value(sheet, above);
        if (value.kind == VALUE_TEXT)
            return g_regex_match_simple("\\b(19|20)\\d\\d(?!\\d)|\\bFY", value.text, 0, 0);
        if (value.kind == VALUE_NUMBER && !sheet_formula_at(sheet, above))
            return figure_is_year(value.number);
    }
    return false;
}

GPtrArray *period_block_readers(const PeriodBlock *block, const GArray *blocks, PeriodReader kind)
{
    GPtrArray *places = g_ptr_array_new_with_free_func(g_free);
    EACH_SHEET (sheet, block->sheet->book)
        EACH_FORMULA_CELL (cell, at, sheet, WHOLE_SHEET) {
            const Formula *formula = cell_formula(sheet, cell);
            if ((sheet != block->sheet && !strchr(formula->text, '!')) ||
                is_in_blocks(blocks, sheet, at))
                continue;
            Reading reading = reading_of(sheet, formula, at, block);
            if (kind == READER_OF_LAST
                    ? reading.reads_last
                    : reading.reads_all && g_str_has_prefix(formula->text, "SUM(") &&
                          is_headed_by_year(sheet, at))
                g_ptr_array_add(places,
                                g_strdup_printf("%s!%s", sheet->name, address_name(at).text));
        }
    return places;
}

/* Typed cells */

bool period_input_repeats(const PeriodBlock *block, Address last, Address before)
{
    Value value = sheet_value(block->sheet, last);
    bool names_period = last.row <= block->header.row + PERIOD_HEADER_ROWS &&
                        (value.kind == VALUE_TEXT ? strpbrk(value.text, "0123456789") != NULL
                                                  : figure_is_year(value.number));
    return !names_period && (value_identical(value, sheet_value(block->sheet, before)) ||
                             sheet_style_at(block->sheet, last)->format_kind == FORMAT_PERCENT);
}

Value extension_heading(Extension *extension, Sheet *sheet, const PeriodHeader *header, int steps,
                        GError **error)
{
    Value value = extension->labels
                      ? json_to_value(json_array_get(extension->labels, (size_t)steps - 1))
                      : periods_later(sheet, header, steps, &extension->arena);
    if (value.kind == VALUE_EMPTY)
        fail(error, FAIL_USAGE, "the names of the next months are not known; give them in labels");
    return value;
}

void extension_note_input(Extension *extension, const Sheet *sheet, Range cells, Value value,
                          bool repeats)
{
    if (!repeats || (value.kind == VALUE_NUMBER && value.number != 0))
        g_ptr_array_add(repeats ? extension->repeated : extension->emptied,
                        g_strdup_printf("%s!%s", sheet->name, range_name(cells).text));
}
