/* Moving the cells themselves, and their formulas' references. */
#include "book/arrange.h"
#include "book/walk.h"
#include "edit/follow/private.h"

#define INPUT_PATTERN "\\b%s=[\"']([$A-Z0-9]+)"

/* Ranges take in new rows, bar those that slide along with the rows themselves. */
static bool takes_growth(const Rewriter *rewriter, const Reference *reference)
{
    const Move *move = rewriter->data;
    if (reference->shape == SHAPE_CELL)
        return false;
    if (move->axis == AXIS_COLUMNS && !move->continues_series)
        return rewriter->name && g_str_has_prefix(rewriter->name->name, "_xlnm.");
    return rewriter->home != rewriter->target || !range_contains(move->area, rewriter->at) ||
           reference->fixed & (move->axis == AXIS_ROWS ? FIXED_BOTTOM : FIXED_RIGHT);
}

/* A name's relative edges are distances from whichever cell uses it, so only fixed ones follow. */
static Range follow_fixed_edges(const Move *move, Reference *reference)
{
    unsigned first = move->axis == AXIS_ROWS ? FIXED_TOP : FIXED_LEFT, last = first << 2;
    unsigned fixed = reference->fixed & (first | last);
    if (move->runs ? fixed == (first | last) : reference->fixed == FIXED_ALL)
        return move_range(move, reference->range);
    if (!fixed || !move_takes_whole_lines(move))
        return reference->range;
    Lines lines = range_span(reference->range, move->axis);
    int *edge = fixed == first ? &lines.first : &lines.last,
        kept = move_next_kept_line(move, *edge);
    *edge = kept ? move_line(move, kept) : *edge;
    if (lines.first > lines.last) {
        lines = (Lines){lines.last, lines.first};
        reference->fixed ^= first | last;
    }
    return range_with_span(reference->range, move->axis, lines);
}

/* A running total that is moved among its lines, as in SUM($B$2:B5), still ends in its own. */
static bool ends_with_own_line(const Rewriter *rewriter, Range range)
{
    const Move *move = rewriter->data;
    Lines span = range_span(range, move->axis);
    return move->kind == MOVE_REORDER && rewriter->home == rewriter->target &&
           span.last == address_line(rewriter->at, move->axis) &&
           span.first < range_span(move->area, move->axis).first;
}

static Range follow_reference(const Rewriter *rewriter, Reference *reference)
{
    const Move *move = rewriter->data;
    if (move->kind == MOVE_GROWTH && !takes_growth(rewriter, reference))
        return reference->range;
    if (rewriter->name && !g_str_has_prefix(rewriter->name->name, "_xlnm."))
        return follow_fixed_edges(move, reference);
    if (!(reference->fixed & (move->axis == AXIS_ROWS ? FIXED_BOTTOM : FIXED_RIGHT)) &&
        ends_with_own_line(rewriter, reference->range)) {
        Lines span = range_span(reference->range, move->axis);
        return range_with_span(reference->range, move->axis,
                               (Lines){span.first, move_line(move, span.last)});
    }
    return move_range(move, reference->range);
}

bool rewrite_by_move(Rewriter *rewriter, Token *token)
{
    Range before = token->reference.range;
    if (token->kind != TOKEN_REFERENCE || range_is_empty(before) ||
        !rewriter_targets(rewriter, token))
        return false;
    token->reference.range = follow_reference(rewriter, &token->reference);
    rewriter->broken += range_is_empty(token->reference.range);
    return !range_equal(before, token->reference.range);
}

void follow_loose_formula(Sheet *sheet, const Move *move, char **formula)
{
    char *followed = rewrite_text(&(Rewriter){rewrite_by_move, move, sheet, sheet}, *formula);
    if (!followed)
        return;
    g_free(*formula);
    *formula = followed;
}

/*
 * A shared formula stays shared among the cells whose references still lie alike afterwards. That
 * is told from the numbers alone, so its text is rewritten once a group, not once a cell.
 */
typedef struct {
    Reference reference;
    bool moves;
    Range distance; /* In the current group: its relative edges from the cell. */
} SharedReference;

typedef struct {
    Formula original;
    GArray *references;
    bool any_moves;
    unsigned group; /* The record of the current group, or 0. */
    const Rewriter *rewriter;
} Shared;

static void shared_free(void *data)
{
    Shared *shared = data;
    if (shared)
        g_array_unref(shared->references);
    g_free(shared);
}

static void collect_reference(void *data, const Token *token)
{
    Shared *shared = data;
    if (token->kind != TOKEN_REFERENCE || range_is_empty(token->reference.range))
        return;
    SharedReference reference = {token->reference, rewriter_targets(shared->rewriter, token)};
    g_array_append_val(shared->references, reference);
    shared->any_moves |= reference.moves;
}

static Shared *shared_new(const Rewriter *rewriter, const Formula *formula)
{
    Shared *shared = g_new(Shared, 1);
    *shared = (Shared){*formula, g_array_new(false, false, sizeof(SharedReference)),
                       .rewriter = rewriter};
    formula_visit(formula->text, collect_reference, shared);
    return shared;
}

static Range distance_from(Range range, unsigned fixed, Address at)
{
    if (range_is_empty(range))
        return (Range){INT32_MIN};
    return (Range){range.top - (fixed & FIXED_TOP ? 0 : at.row),
                   range.left - (fixed & FIXED_LEFT ? 0 : at.column),
                   range.bottom - (fixed & FIXED_BOTTOM ? 0 : at.row),
                   range.right - (fixed & FIXED_RIGHT ? 0 : at.column)};
}

/* Whether the cell belongs to the current group. If not, the next group starts with it. */
static bool stays_in_group(Shared *shared, Address from, Address to)
{
    bool stays = shared->group;
    Address origin = shared->original.origin;
    EACH_ITEM (SharedReference, each, shared->references) {
        Reference here = each->reference;
        here.range = reference_seen_from(&here, origin, from);
        Range distance = distance_from(
            each->moves ? follow_reference(shared->rewriter, &here) : here.range, here.fixed, to);
        stays &= range_equal(distance, each->distance);
        each->distance = distance;
    }
    return stays;
}

static void set_text(Sheet *sheet, Formula *formula, const char *text, Address origin)
{
    formula->text = text ? sheet_keep_text(sheet, text) : formula->text;
    formula->origin = origin;
    formula->compiled = NULL;
    sheet->cells_changed = true;
}

static void follow_shared(Rewriter *rewriter, Shared *shared, Cell *cell, Address to)
{
    Sheet *sheet = rewriter->home;
    Address from = rewriter->at, origin = shared->original.origin;
    if (!shared->any_moves && sheet != rewriter->target)
        return;
    const Move *move = rewriter->data;
    /* When only some columns shift, a later cell of the formula can overtake its first. */
    bool in_order =
        sheet != rewriter->target || (move->kind == MOVE_LINES && move_takes_whole_lines(move));
    if (stays_in_group(shared, from, to)) {
        cell->detail = shared->group;
        formula_reshare(cell_formula(sheet, cell), to, in_order);
        return;
    }
    bool is_first = !shared->group;
    shared->group = cell->detail =
        is_first ? cell->detail : sheet_copy_detail(sheet, sheet, cell->detail);
    g_autofree char *text = formula_translate(shared->original.text, from.row - origin.row,
                                              from.column - origin.column);
    g_autofree char *followed = rewrite_text(rewriter, text);
    Formula *formula = cell_formula(sheet, cell);
    if (followed || !is_first || !address_equal(origin, to))
        set_text(sheet, formula, followed ? followed : text, to);
    formula->area = range_of(to);
    formula_reshare(formula, to, in_order && is_first);
}

static GMatchInfo *match_input(const Formula *formula, const char *attribute)
{
    g_autofree char *pattern = g_strdup_printf(INPUT_PATTERN, attribute);
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    GMatchInfo *match = NULL;
    g_regex_match(regex, formula->attributes ? formula->attributes : "", 0, &match);
    return match;
}

bool data_table_input(const Formula *formula, const char *attribute, Address *at)
{
    g_autoptr(GMatchInfo) match = match_input(formula, attribute);
    g_autofree char *text = g_match_info_matches(match) ? g_match_info_fetch(match, 1) : NULL;
    return text && address_parse(text, at, NULL);
}

static void follow_input(Sheet *sheet, Formula *formula, const char *attribute, const Move *move)
{
    Address at;
    int start, end;
    if (!data_table_input(formula, attribute, &at) || !move_cell(move, &at))
        return;
    g_autoptr(GMatchInfo) match = match_input(formula, attribute);
    g_match_info_fetch_pos(match, 1, &start, &end);
    g_autofree char *markup = g_strdup_printf("%.*s%s%s", start, formula->attributes,
                                              address_name(at).text, formula->attributes + end);
    formula->attributes = sheet_keep_text(sheet, markup);
}

static void follow_single(Rewriter *rewriter, Formula *formula, Address to)
{
    Sheet *sheet = rewriter->home;
    bool moves = sheet == rewriter->target;
    g_autofree char *text =
        moves || strchr(formula->text, '!') ? rewrite_text(rewriter, formula->text) : NULL;
    if (text || !address_equal(to, formula->origin))
        set_text(sheet, formula, text, to);
    if (moves && formula->kind >= FORMULA_ARRAY && !range_is_empty(formula->area))
        formula->area = range_shifted(formula->area, to.row - rewriter->at.row,
                                      to.column - rewriter->at.column);
    if (moves && formula->kind == FORMULA_DATA_TABLE) {
        follow_input(sheet, formula, "r1", rewriter->data);
        follow_input(sheet, formula, "r2", rewriter->data);
    }
}

void follow_cell_formulas(Rewriter *rewriter, Sheet *sheet, Range range)
{
    g_autoptr(GPtrArray) shared = g_ptr_array_new_with_free_func(shared_free);
    rewriter->home = sheet;
    EACH_FORMULA_CELL (cell, at, sheet, range) {
        Formula *formula = cell_formula(sheet, cell);
        Address to = rewriter->at = at;
        if (sheet == rewriter->target && !move_cell(rewriter->data, &to))
            continue;
        if (formula->kind != FORMULA_SHARED) {
            follow_single(rewriter, formula, to);
            continue;
        }
        if (!shared->len)
            g_ptr_array_set_size(shared, (int)sheet->formula_count);
        if (!shared->pdata[cell->detail])
            shared->pdata[cell->detail] = shared_new(rewriter, formula);
        follow_shared(rewriter, shared->pdata[cell->detail], cell, to);
    }
    rewriter->at = (Address){0};
}

/* Relocating */

typedef struct {
    Address to;
    Cell cell;
} Lifted;

static void lift_and_drop(Sheet *sheet, const Move *move)
{
    Range area = move->area;
    g_autoptr(GArray) lifted = g_array_new(false, false, sizeof(Lifted));
    EACH_CELL_IN (cell, at, sheet, area) {
        Lifted item = {at, *cell};
        if (move_cell(move, &item.to))
            g_array_append_val(lifted, item);
    }
    sheet_erase(sheet, area);
    sheet_erase(sheet, range_shifted(area, move->rows, move->columns));
    for (guint i = 0; i < lifted->len; i++)
        sheet_put_cell(sheet, g_array_index(lifted, Lifted, i).to,
                       g_array_index(lifted, Lifted, i).cell);
}

static void relocate_rows(Sheet *sheet, const Move *move)
{
    int first = move->area.top, last = MIN(move->area.bottom, sheet->row_count);
    if (move->kind == MOVE_REORDER && last >= first)
        last = move->area.bottom;
    g_autofree int *targets = g_new(int, MAX(last - first + 1, 1));
    for (int row = first; row <= last; row++)
        targets[row - first] = move_line(move, row);
    sheet_arrange_rows(sheet, first, last, targets);
}

/* From the last run to the first, so that each is still where it was. */
static void shift_lines(Sheet *sheet, const Move *move)
{
    void (*shift)(Sheet *, int, int) =
        move->axis == AXIS_ROWS ? sheet_shift_rows : sheet_shift_columns;
    if (move->fresh.first) {
        shift(sheet, move->fresh.first, span_length(move->fresh));
        return;
    }
    int end = axis_length(move->axis) + 1;
    for (int i = (int)move->runs->len - 1; i >= -1; i--) {
        Lines kept = i < 0 ? (Lines){0} : g_array_index(move->runs, Run, i).lines;
        if (kept.last + 1 < end)
            shift(sheet, kept.last + 1, kept.last + 1 - end);
        end = kept.first;
    }
}

void relocate_cells(Sheet *sheet, const Move *move)
{
    bool whole_lines = move_takes_whole_lines(move);
    if (whole_lines && move->kind == MOVE_LINES &&
        (move->axis == AXIS_COLUMNS || move->runs->len <= 2))
        shift_lines(sheet, move);
    else if (whole_lines && move->axis == AXIS_ROWS)
        relocate_rows(sheet, move);
    else if (move->kind != MOVE_GROWTH)
        lift_and_drop(sheet, move);
}
