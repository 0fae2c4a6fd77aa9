/* A move from start to end: first every refusal, then the changes, which cannot fail. */
#include "base/cancel.h"
#include "base/text.h"
#include "book/arrange.h"
#include "book/layout.h"
#include "book/walk.h"
#include "calc/calc.h"
#include "edit/follow/private.h"

#define MOST_SEAMS 64
#define SPAN_ADVICE                                                                                \
    "to insert, delete or move rows or columns on them all, give the first as sheet and the last " \
    "as through; or give keep_spans: true to leave it reading the old address"

/* Refusals */

static bool check_readable(Book *book, const char *part, int depth, GError **error)
{
    static const char *const followed[] = {
        "drawing",         "vmlDrawing", "chart",      "chartEx",  "comments",
        "threadedComment", "table",      "pivotTable", "ctrlProp", NULL};
    for (const char *const *kind = followed; *kind; kind++) {
        g_autoptr(GArray) links = package_parts_linked(book->package, part, *kind);
        EACH_ITEM (const Link, link, links) {
            if (!package_has(book->package, link->target))
                continue;
            g_autoptr(GError) problem = NULL;
            if (!package_xml(book->package, link->target, &problem))
                return fail(
                    error, FAIL_REFUSED,
                    "a part of this sheet cannot be read, so it could not follow the cells: %s",
                    problem ? problem->message : link->target);
            if (depth && !check_readable(book, link->target, depth - 1, error))
                return false;
        }
    }
    return true;
}

static bool check_room(Sheet *sheet, const Move *move, GError **error)
{
    int end = axis_length(move->axis);
    if (move->kind != MOVE_LINES || !move->fresh.first)
        return true;
    Lines last_lines = {MAX(end - span_length(move->fresh) + 1, move->fresh.first), end};
    Range lost = range_with_span(move->area, move->axis, last_lines);
    if (lost.top > sheet->row_count || lost.left > sheet->column_count)
        return true;
    lost = range_intersection(lost, sheet_extent(sheet));
    return range_is_empty(lost) ||
           fail(error, FAIL_REFUSED,
                "this would push the cells in %s off the sheet; clear them first",
                range_name(lost).text);
}

static bool check_merges(Sheet *sheet, const Move *move, GError **error)
{
    g_autoptr(GArray) merges = sheet_merges_in(sheet, move_reach(move));
    EACH_ITEM (const Range, merge, merges)
        if (move_fate(move, *merge) == FATE_TORN)
            return fail(error, FAIL_REFUSED,
                        "this would tear the merged cells %s apart; unmerge them first",
                        range_name(*merge).text);
    return true;
}

static bool is_broken_up(const Move *move, Range range)
{
    Fate fate = move->kind == MOVE_GROWTH ? FATE_WHOLE : move_fate(move, range);
    return fate == FATE_CHANGED || fate == FATE_TORN;
}

static bool fail_array(const Formula *formula, GError **error)
{
    return fail(error, FAIL_REFUSED,
                "this would change part of the %s in %s; include all of it, or clear it first",
                formula->kind == FORMULA_DATA_TABLE ? "data table" : "array formula",
                range_name(formula->area).text);
}

static bool check_arrays(Sheet *sheet, const Move *move, GError **error)
{
    g_autoptr(GPtrArray) formulas = sheet_area_formulas(sheet);
    EACH (const Formula, formula, formulas) {
        if (formula->kind != FORMULA_DYNAMIC && is_broken_up(move, formula->area))
            return fail_array(formula, error);
        Address at;
        for (int k = 0; k < 2 && formula->kind == FORMULA_DATA_TABLE; k++)
            if (move_fate(move, formula->area) != FATE_GONE &&
                data_table_input(formula, k ? "r2" : "r1", &at) && !move_cell(move, &at))
                return fail(error, FAIL_REFUSED,
                            "this would delete an input cell of the data table in %s",
                            range_name(formula->area).text);
    }
    return true;
}

/* With a move, those that it would break up; without, those that reach into the range. */
static bool check_pivots(Sheet *sheet, const Move *move, Range range, GError **error)
{
    g_autoptr(GArray) pivots = sheet_pivots(sheet);
    EACH_ITEM (const PivotTable, pivot, pivots) {
        bool changes =
            move ? is_broken_up(move, pivot->range) || move_fate(move, pivot->range) == FATE_GONE
                 : range_overlaps(pivot->range, range);
        if (changes)
            return fail(
                error, FAIL_REFUSED,
                "this would change pivot table %s in %s; change its source instead, or remove it",
                pivot->name, range_name(pivot->range).text);
    }
    return true;
}

static bool check_pivot_sources(Sheet *sheet, const Move *move, GError **error)
{
    g_autoptr(GPtrArray) sources = sheet_pivot_sources(sheet);
    Range range;
    for (guint i = 0; i < sources->len; i++)
        if (node_range(sources->pdata[i], "ref", &range) && move_fate(move, range) == FATE_GONE)
            return fail(error, FAIL_REFUSED, "this would delete %s, all of a pivot table's source",
                        range_name(range).text);
    return true;
}

/* SUM(Jan:Dec!B2) reads the same cell on each sheet, so it cannot follow a move on one. */
static bool find_spanning_reference(Rewriter *rewriter, Token *token)
{
    const Move *move = rewriter->data;
    Lines tabs = token_tabs(rewriter->target->book, token);
    if (token->kind == TOKEN_REFERENCE && span_contains(tabs, sheet_index(rewriter->target) + 1) &&
        !span_covers(move->group.tabs, tabs))
        rewriter->broken += !range_equal(token->reference.range,
                                         move_range(rewriter->data, token->reference.range));
    return false;
}

static bool may_span_sheets(const char *text)
{
    for (const char *mark = strchr(text, '!'); mark; mark = strchr(mark + 1, '!')) {
        const char *stops = mark > text && mark[-1] == '\'' ? ":" : ":(,+-*/&=<> ", *at = mark;
        while (at > text && !strchr(stops, at[-1]))
            at--;
        if (at > text && at[-1] == ':')
            return true;
    }
    return false;
}

static bool check_spans_on(Rewriter *rewriter, Sheet *sheet, GError **error)
{
    const Formula *cleared = NULL;
    EACH_FORMULA_CELL (cell, at, sheet, unsorted_formulas(rewriter->target, sheet)) {
        const Formula *formula = cell_formula(sheet, cell);
        if (formula == cleared)
            continue;
        if (!may_span_sheets(formula->text)) {
            cleared = formula;
            continue;
        }
        g_autofree char *text = sheet_formula_text(sheet, at);
        g_free(rewrite_text(rewriter, text));
        if (rewriter->broken)
            return fail(error, FAIL_REFUSED,
                        "%s!%s reads the same cells across several sheets (=%s), and cannot "
                        "follow a move on one of them; " SPAN_ADVICE,
                        sheet->name, address_name(at).text, text);
    }
    return true;
}

static bool check_sheet_spans(Sheet *sheet, const Move *move, GError **error)
{
    Rewriter rewriter = {find_spanning_reference, move, sheet};
    if (move->kind == MOVE_GROWTH || move->group.leaves)
        return true;
    EACH_SHEET (other, sheet->book)
        if (!check_spans_on(&rewriter, other, error))
            return false;
    EACH_ITEM (const DefinedName, name, book_names(sheet->book)) {
        g_free(rewrite_text(&rewriter, name->formula));
        if (rewriter.broken)
            return fail(error, FAIL_REFUSED,
                        "the name %s reads the same cells across several sheets, and cannot follow "
                        "a move on one of them; " SPAN_ADVICE,
                        name->name);
    }
    return true;
}

bool follow_move_check(Sheet *sheet, const Move *move, GError **error)
{
    return keep_going(error) && book_load_sheets(sheet->book, error) &&
           check_readable(sheet->book, sheet->part, 1, error) && check_room(sheet, move, error) &&
           check_merges(sheet, move, error) && check_arrays(sheet, move, error) &&
           check_pivots(sheet, move, (Range){0}, error) &&
           check_pivot_sources(sheet, move, error) && check_table_moves(sheet, move, error) &&
           check_sheet_spans(sheet, move, error);
}

GArray *generated_areas(Sheet *sheet)
{
    GArray *areas = g_array_new(false, false, sizeof(Range));
    g_autoptr(GPtrArray) formulas = sheet_area_formulas(sheet);
    EACH (const Formula, formula, formulas) {
        Range area = formula->area;
        if (range_height(area) > 1 || range_width(area) > 1)
            g_array_append_val(areas, area);
    }
    g_autoptr(GArray) pivots = sheet_pivots(sheet);
    EACH_ITEM (const PivotTable, pivot, pivots)
        g_array_append_val(areas, pivot->range);
    return areas;
}

bool check_whole_merges(Sheet *sheet, Range range, GError **error)
{
    return check_merges(sheet, &(Move){.kind = MOVE_BLOCK, .area = range}, error);
}

/* Changes */

static void take_back_spill(Sheet *sheet, Formula *formula)
{
    Range area = formula->area;
    EACH_CELL_IN (cell, at, sheet, area)
        sheet_store_result(sheet, cell, value_empty());
    formula->area = range_of(range_corner(area));
    sheet_note_change(sheet, area);
}

bool follow_overwrite(Sheet *sheet, Range range, SpillRule spills, GError **error)
{
    g_autoptr(GPtrArray) formulas = sheet_area_formulas(sheet);
    g_autoptr(GPtrArray) replaced = g_ptr_array_new();
    EACH (Formula, formula, formulas) {
        if (!range_overlaps(formula->area, range) || range_covers(range, formula->area))
            continue;
        bool is_spill = formula->kind == FORMULA_DYNAMIC;
        if (is_spill && range_contains(range, range_corner(formula->area)))
            g_ptr_array_add(replaced, formula);
        else if (!is_spill || spills == SPILLS_STAY_WHOLE)
            return fail_array(formula, error);
    }
    if (!check_pivots(sheet, NULL, range, error))
        return false;
    for (guint i = 0; i < replaced->len; i++)
        take_back_spill(sheet, replaced->pdata[i]);
    return true;
}

bool follow_overwrite_cell(Sheet *sheet, Address at, GError **error)
{
    Formula *formula = sheet_formula_at(sheet, at);
    if (!formula)
        return calc_check_writable(sheet, at, error);
    if (formula->kind < FORMULA_ARRAY || range_is_cell(formula->area))
        return true;
    if (formula->kind != FORMULA_DYNAMIC)
        return fail_array(formula, error);
    take_back_spill(sheet, formula);
    return true;
}

/* A spill that is broken up spills again from wherever its formula goes. */
static void take_back_spills(Sheet *sheet, const Move *move)
{
    g_autoptr(GPtrArray) formulas = sheet_area_formulas(sheet);
    EACH (Formula, formula, formulas)
        if (is_broken_up(move, formula->area))
            take_back_spill(sheet, formula);
}

static void note_lines(Sheet *sheet, const Move *move, int first, int last)
{
    Lines lines = {CLAMP(first, 1, axis_length(move->axis)),
                   CLAMP(last, 1, axis_length(move->axis))};
    sheet_note_change(sheet, range_with_span(move->area, move->axis, lines));
}

/*
 * Tells calc/ what changed. When whole lines shift, that is only the seams, so that formulas which
 * cannot be calculated here keep their stored values.
 */
static void note_changes(Sheet *sheet, const Move *move)
{
    sheet_follow_changes(sheet, move);
    Range reach = move_reach(move);
    if (move->kind != MOVE_LINES || !move_takes_whole_lines(move) || move->runs->len > MOST_SEAMS) {
        sheet_note_change(sheet, (Range){MAX(reach.top - 1, 1), MAX(reach.left - 1, 1),
                                         reach.bottom, reach.right});
    } else if (move->fresh.first) {
        note_lines(sheet, move, move->fresh.first, move->fresh.last);
    } else {
        note_lines(sheet, move, range_span(reach, move->axis).first - 1,
                   range_span(reach, move->axis).first);
        for (guint i = 1; i < move->runs->len; i++) {
            Run run = g_array_index(move->runs, Run, i);
            note_lines(sheet, move, run.lines.first + run.offset - 1, run.lines.first + run.offset);
        }
    }
}

bool follow_move(Sheet *sheet, const Move *move, GString *effect, GError **error)
{
    Book *book = sheet->book;
    if (!follow_move_check(sheet, move, error))
        return false;
    take_back_spills(sheet, move);
    prepare_table_moves(sheet, move);
    Rewriter rewriter = {rewrite_by_move, move, sheet, .tabs = move->group.tabs};
    rewrite_fixed_sites(&rewriter, book);
    follow_moved_formulas(&rewriter);
    EACH_SHEET (each, book)
        if (each->is_worksheet)
            follow_rules(&rewriter, each);
    follow_tables(&rewriter, book);
    follow_places(sheet, move);
    drawings_follow(sheet, move);
    note_changes(sheet, move);
    if (move->group.leaves) /* What was left reads other cells now. */
        sheet_note_change(sheet, move_reach(move));
    relocate_cells(sheet, move);
    book_restructured(book);
    ties_note_moved(sheet, move);
    rewriter_report(&rewriter, effect);
    if (!follow_table_headers(sheet, error))
        return false;
    follow_calculated_columns(sheet);
    return move->kind != MOVE_BLOCK ||
           (follow_written(sheet, move->area, error) &&
            follow_written(sheet, range_shifted(move->area, move->rows, move->columns), error));
}
