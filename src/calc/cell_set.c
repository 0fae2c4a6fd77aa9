#include "calc/cell_set.h"

#include <string.h>

#define WORDS_PER_PAGE 64
#define ROWS_PER_PAGE (64 * WORDS_PER_PAGE)

typedef struct {
    int count;
    uint64_t words[WORDS_PER_PAGE];
} RowBits;

typedef struct CellSetColumn {
    RowBits **pages;
    int page_count, count;
} ColumnBits;

void cell_set_clear(CellSet *set)
{
    for (int i = 0; i < set->column_count; i++) {
        for (int k = 0; k < set->columns[i].page_count; k++)
            g_free(set->columns[i].pages[k]);
        g_free(set->columns[i].pages);
    }
    g_free(set->columns);
    *set = (CellSet){0};
}

/* Makes `index` valid, with zeros in the new items. */
static void *grow(void *items, size_t size, int *count, int index)
{
    if (index < *count)
        return items;
    int wanted = MAX(index + 1, 2 * *count);
    char *grown = g_realloc_n(items, (size_t)wanted, size);
    memset(grown + *count * size, 0, (wanted - *count) * size);
    *count = wanted;
    return grown;
}

static RowBits *find_page(const CellSet *set, Address at)
{
    if (at.column >= set->column_count)
        return NULL;
    const ColumnBits *column = &set->columns[at.column];
    return at.row / ROWS_PER_PAGE < column->page_count ? column->pages[at.row / ROWS_PER_PAGE]
                                                       : NULL;
}

static void put(CellSet *set, RowBits *page, Address at, bool member)
{
    uint64_t *word = &page->words[at.row % ROWS_PER_PAGE / 64], bit = (uint64_t)1 << at.row % 64;
    if (((*word & bit) != 0) == member)
        return;
    int change = member ? 1 : -1;
    *word ^= bit;
    page->count += change;
    set->columns[at.column].count += change;
    set->count += (size_t)change;
}

void cell_set_add(CellSet *set, Address at)
{
    RowBits *page = find_page(set, at);
    if (!page) {
        set->columns = grow(set->columns, sizeof(ColumnBits), &set->column_count, at.column);
        ColumnBits *column = &set->columns[at.column];
        int index = at.row / ROWS_PER_PAGE;
        column->pages = grow(column->pages, sizeof(RowBits *), &column->page_count, index);
        page = column->pages[index] = g_new0(RowBits, 1);
    }
    put(set, page, at, true);
}

void cell_set_remove(CellSet *set, Address at)
{
    RowBits *page = find_page(set, at);
    if (page)
        put(set, page, at, false);
}

void cell_set_remove_range(CellSet *set, Range range)
{
    for (Address at = range_corner(range); set->count && cell_set_seek(set, range, &at);)
        cell_set_remove(set, at);
}

/* The first row from `row` whose membership is as wanted, or any row past `bottom`. */
static int seek_down(const ColumnBits *column, int row, int bottom, bool member)
{
    while (row <= bottom) {
        int index = row / ROWS_PER_PAGE;
        if (index >= column->page_count)
            return member ? bottom + 1 : row;
        const RowBits *page = column->pages[index];
        if (!page && !member)
            return row;
        if (!page || page->count == (member ? 0 : ROWS_PER_PAGE)) {
            row = (index + 1) * ROWS_PER_PAGE;
            continue;
        }
        uint64_t word = page->words[row % ROWS_PER_PAGE / 64];
        word = (member ? word : ~word) >> row % 64;
        if (word)
            return row + __builtin_ctzll(word);
        row += 64 - row % 64;
    }
    return row;
}

bool cell_set_seek(const CellSet *set, Range range, Address *at)
{
    int right = MIN(range.right, set->column_count - 1);
    for (int column = at->column, row = at->row; column <= right; column++, row = range.top) {
        if (!set->columns[column].count)
            continue;
        row = seek_down(&set->columns[column], row, range.bottom, true);
        if (row <= range.bottom) {
            *at = (Address){row, column};
            return true;
        }
    }
    return false;
}

int cell_set_next_absent(const CellSet *set, Address at)
{
    return at.column < set->column_count
               ? seek_down(&set->columns[at.column], at.row, MAX_ROWS, false)
               : at.row;
}
