/*
 * Rows that are inserted, deleted or added again and again, without visiting every formula each
 * time.
 *
 * A shared formula is written for one cell, and each other cell sees it shifted. So =B7*C7 can move
 * with its row at no cost once it is shared, and so can =D7+E6, unless the rows part just there.
 * After a few moves, each formula is therefore sorted into one of these kinds:
 *
 * - Loose: it reads only rows near its own, and fixed rows. It shares a record with its like above.
 *   If it has a reference with fixed rows, such as $D$2:$D$99, that record is also anchored, and is
 *   rewritten once for all of its cells.
 * - Tied: any other that a move can change. It is followed cell by cell.
 *
 * The cells around the place of the move are followed like tied ones, and then sorted again.
 */
#include "book/arrange.h"
#include "book/walk.h"
#include "edit/follow/private.h"

#define NEAR_ROWS 3 /* A row's formula seldom reads further, and each row costs time. */
/* Sorting costs as much as a few moves, and a formula that the file shared is spelled out after. */
#define MOVES_BEFORE_SORTING 8
/* Tied cells cost more than when all are visited, so beyond this many most must be loose. */
#define FEW_TIED 64

typedef struct {
    Sheet *sheet;
    Address at;
} TiedCell;

typedef struct {
    Sheet *sheet;
    Formula *formula;
} AnchoredRecord;

typedef struct {
    Sheet *target;
    unsigned revision; /* Of the book's structure, after the last move. */
    int moves, moves_before_sorting;

    bool is_sorted;
    GArray *tied, *anchored;
    GHashTable *last_records; /* By column_key: the index of the column's latest loose record. */
    size_t loose_count;
    int last_fixed_row; /* In a loose reference with one fixed edge, such as $D$2:D7. */
} Ties;

static void ties_forget(Ties *ties)
{
    g_array_set_size(ties->tied, 0);
    g_array_set_size(ties->anchored, 0);
    g_hash_table_remove_all(ties->last_records);
    ties->is_sorted = false;
    ties->loose_count = 0;
    ties->moves = ties->last_fixed_row = 0;
}

static void ties_free(void *data)
{
    Ties *ties = data;
    g_array_unref(ties->tied);
    g_array_unref(ties->anchored);
    g_hash_table_unref(ties->last_records);
    g_free(ties);
}

static GQuark ties_key(void)
{
    BOOK_KEY(key, "ties");
    return key;
}

/* Empty ones, if anything but moves on this sheet has restructured the book. */
static Ties *ties_of(Sheet *target)
{
    Book *book = target->book;
    Ties *ties = book_attachment(book, ties_key());
    if (ties && ties->target == target && ties->revision == book->structure_revision)
        return ties;
    ties = g_new(Ties, 1);
    *ties = (Ties){.target = target,
                   .revision = book->structure_revision,
                   .moves_before_sorting = MOVES_BEFORE_SORTING,
                   .tied = g_array_new(false, false, sizeof(TiedCell)),
                   .anchored = g_array_new(false, false, sizeof(AnchoredRecord)),
                   .last_records = g_hash_table_new(NULL, NULL)};
    book_attach(book, ties_key(), ties, ties_free);
    return ties;
}

/* Sorting */

typedef struct {
    const Rewriter *rewriter;
    int row;
    bool is_tied, is_anchored, spans_sheets;
    int last_fixed_row;
} Reading;

static bool has_fixed_rows(const Reference *reference)
{
    return (reference->fixed & (FIXED_TOP | FIXED_BOTTOM)) == (FIXED_TOP | FIXED_BOTTOM);
}

static void read_edge(Reading *reading, int row, bool is_fixed)
{
    if (is_fixed)
        reading->last_fixed_row = MAX(reading->last_fixed_row, row);
    else if (ABS(row - reading->row) > NEAR_ROWS)
        reading->is_tied = true;
}

static void read_reference(void *data, const Token *token)
{
    Reading *reading = data;
    const Reference *reference = &token->reference;
    reading->spans_sheets |= token->last_sheet != NULL;
    if (token->kind != TOKEN_REFERENCE || range_is_empty(reference->range) ||
        reference->shape == SHAPE_COLUMNS)
        return;
    bool reads_target = rewriter_targets(reading->rewriter, token);
    bool lies_on_target = reading->rewriter->home == reading->rewriter->target;
    if (has_fixed_rows(reference)) {
        reading->is_anchored |= reads_target;
    } else if (reads_target && lies_on_target) {
        read_edge(reading, reference->range.top, reference->fixed & FIXED_TOP);
        read_edge(reading, reference->range.bottom, reference->fixed & FIXED_BOTTOM);
    } else {
        /* One of the two moves, and the other stays. */
        reading->is_tied |= reads_target || lies_on_target;
    }
}

static bool can_be_shared(const Formula *formula)
{
    return formula->kind <= FORMULA_SHARED && !formula->attributes && !formula->cell_markup &&
           !formula->literal;
}

static void *column_key(const Sheet *sheet, int column)
{
    return GSIZE_TO_POINTER((size_t)sheet->id * MAX_COLUMNS + (size_t)column);
}

static void loosen(Ties *ties, Sheet *sheet, Cell *cell, Address at, const char *text,
                   const Reading *reading)
{
    void *key = column_key(sheet, at.column);
    unsigned record = GPOINTER_TO_UINT(g_hash_table_lookup(ties->last_records, key));
    g_autofree char *like_last = record ? formula_text_at(formula_record(sheet, record), at) : NULL;
    if (g_strcmp0(like_last, text) != 0) {
        record = sheet_add_shared_detail(sheet, text, at);
        g_hash_table_insert(ties->last_records, key, GUINT_TO_POINTER(record));
        AnchoredRecord anchored = {.sheet = sheet, .formula = formula_record(sheet, record)};
        if (reading->is_anchored)
            g_array_append_val(ties->anchored, anchored);
    }
    cell->detail = record;
    sheet->cells_changed = true;
    ties->loose_count++;
    ties->last_fixed_row = MAX(ties->last_fixed_row, reading->last_fixed_row);
}

/* False when a formula reads across sheets: each move must then look whether it could follow. */
static bool sort_cells(Ties *ties, const Rewriter *rewriter, Range range)
{
    Sheet *sheet = rewriter->home;
    bool is_target = sheet == ties->target;
    for (guint i = ties->tied->len; i-- > 0;) {
        TiedCell tied = g_array_index(ties->tied, TiedCell, i);
        if (tied.sheet == sheet && range_contains(range, tied.at))
            g_array_remove_index_fast(ties->tied, i);
    }
    EACH_FORMULA_CELL (cell, at, sheet, range) {
        const Formula *formula = cell_formula(sheet, cell);
        if (!is_target && !strchr(formula->text, '!'))
            continue;
        g_autofree char *text = formula_text_at(formula, at);
        Reading reading = {.rewriter = rewriter, .row = at.row};
        formula_visit(text, read_reference, &reading);
        if (reading.spans_sheets)
            return false;
        TiedCell tied = {.sheet = sheet, .at = at};
        if (!is_target && !reading.is_tied && !reading.is_anchored)
            continue;
        if (reading.is_tied || !can_be_shared(formula))
            g_array_append_val(ties->tied, tied);
        else
            loosen(ties, sheet, cell, at, text, &reading);
    }
    return true;
}

static bool sort_new_formulas(Ties *ties, Rewriter rewriter)
{
    EACH_SHEET (sheet, ties->target->book) {
        Range unsorted = ties->is_sorted ? sheet->new_formulas : WHOLE_SHEET;
        rewriter.home = sheet;
        sheet->new_formulas = (Range){0};
        if (!range_is_empty(unsorted) && !sort_cells(ties, &rewriter, unsorted))
            return false;
    }
    ties->is_sorted = true;
    return ties->tied->len <= FEW_TIED + ties->loose_count / 2;
}

Range unsorted_formulas(Sheet *target, const Sheet *sheet)
{
    return ties_of(target)->is_sorted ? sheet->new_formulas : WHOLE_SHEET;
}

/* Following */

/* The rows whose loose formulas the move may affect; empty for a move of another kind. */
static Range rows_around(const Sheet *sheet, const Move *move)
{
    bool shifts_rows = move->kind == MOVE_LINES && move_takes_whole_lines(move);
    if (move->axis != AXIS_ROWS || (!shifts_rows && move->kind != MOVE_GROWTH))
        return (Range){0};
    Lines place = {move->fresh.first, move->fresh.first};
    if (!move->fresh.first) {
        const Run *last =
            move->runs->len ? &g_array_index(move->runs, Run, move->runs->len - 1) : NULL;
        if (!last || last->lines.last != MAX_ROWS)
            return (Range){0};
        place = (Lines){move->area.top, last->lines.first};
    }
    /* What is pushed off the sheet becomes #REF!. */
    if (sheet->row_count + span_length(move->fresh) + NEAR_ROWS >= MAX_ROWS)
        return (Range){0};
    return (Range){MAX(place.first - NEAR_ROWS - 1, 1), 1, MIN(place.last + NEAR_ROWS, MAX_ROWS),
                   MAX_COLUMNS};
}

static bool rewrite_fixed_rows(Rewriter *rewriter, Token *token)
{
    return has_fixed_rows(&token->reference) && rewrite_by_move(rewriter, token);
}

/* Their texts after the move, or NULL for those that stay; NULL when a reference would break. */
static GPtrArray *anchored_texts(const Ties *ties, Rewriter rewriter)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    rewriter.rewrite = rewrite_fixed_rows;
    rewriter.broken = 0;
    EACH_ITEM (const AnchoredRecord, record, ties->anchored) {
        rewriter.home = record->sheet;
        g_ptr_array_add(texts, rewrite_text(&rewriter, record->formula->text));
    }
    return rewriter.broken ? NULL : g_steal_pointer(&texts);
}

static void follow_one_by_one(Rewriter *rewriter, Sheet *sheet, Range range)
{
    sheet_unshare_formulas(sheet, range);
    follow_cell_formulas(rewriter, sheet, range);
}

static void follow_tied_cells(Ties *ties, Rewriter *rewriter, Range around)
{
    for (guint i = ties->tied->len; i-- > 0;) {
        TiedCell *tied = &g_array_index(ties->tied, TiedCell, i);
        if (tied->sheet == ties->target && range_contains(around, tied->at)) {
            g_array_remove_index_fast(ties->tied, i);
            continue;
        }
        follow_one_by_one(rewriter, tied->sheet, range_of(tied->at));
        if (tied->sheet == ties->target)
            move_cell(rewriter->data, &tied->at);
    }
}

static bool follow_sorted(Ties *ties, Rewriter *rewriter, Range around)
{
    if (!sort_new_formulas(ties, *rewriter))
        return false;
    const Move *move = rewriter->data;
    int first_changed = move->kind == MOVE_GROWTH ? move->area.bottom : move->area.top;
    g_autoptr(GPtrArray) texts =
        ties->last_fixed_row < first_changed ? anchored_texts(ties, *rewriter) : NULL;
    if (!texts)
        return false;
    follow_tied_cells(ties, rewriter, around);
    follow_one_by_one(rewriter, ties->target, around);
    for (guint i = 0; i < texts->len; i++) {
        AnchoredRecord record = g_array_index(ties->anchored, AnchoredRecord, i);
        if (texts->pdata[i])
            replace_formula_text(record.sheet, record.formula, texts->pdata[i]);
    }
    return true;
}

void follow_moved_formulas(Rewriter *rewriter)
{
    Ties *ties = ties_of(rewriter->target);
    Range around = rows_around(rewriter->target, rewriter->data);
    if (range_is_empty(around)) {
        ties_forget(ties);
    } else if (++ties->moves > ties->moves_before_sorting) {
        if (follow_sorted(ties, rewriter, around))
            return;
        ties_forget(ties);
        ties->moves_before_sorting *= 2;
    }
    EACH_SHEET (sheet, rewriter->target->book)
        if (sheet->is_worksheet)
            follow_cell_formulas(rewriter, sheet, WHOLE_SHEET);
}

void ties_note_moved(Sheet *target, const Move *move)
{
    Ties *ties = book_attachment(target->book, ties_key());
    Range around = rows_around(target, move);
    ties->revision = target->book->structure_revision;
    if (range_is_empty(around))
        ties_forget(ties);
    else
        around.bottom += move->fresh.first ? span_length(move->fresh) : 0;
    target->new_formulas = around;
}
