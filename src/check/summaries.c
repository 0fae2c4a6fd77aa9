#include "check/summaries.h"

#include "book/chart.h"
#include "book/name.h"
#include "calc/calc.h"
#include "check/fault.h"
#include "formula/parse.h"
#include "formula/rewrite.h"
#include "infer/block.h"
#include "infer/label.h"

#include <math.h>

#define ROUNDING_ERROR 1e-9 /* Of the amounts' size: sums in another order differ by less. */

static bool may_summarise(const Formula *formula)
{
    return formula &&
           (g_str_has_prefix(formula->text, "SUMIF") || g_str_has_prefix(formula->text, "COUNTIF"));
}

bool sheet_may_summarise(const Sheet *sheet)
{
    EACH_FORMULA_CELL (cell, at, sheet, WHOLE_SHEET)
        if (may_summarise(cell_formula(sheet, cell)))
            return true;
    return false;
}

/* Whether it reads other cells in each row that it is filled into. */
static bool follows_row(const Node *node)
{
    const unsigned rows = FIXED_TOP | FIXED_BOTTOM;
    if (node->kind == NODE_LEAF)
        return node->token.table_rows == TABLE_THIS_ROW ||
               (node->token.kind == TOKEN_REFERENCE &&
                (node->token.reference.fixed & rows) != rows);
    for (const Node *child = node->first; child; child = child->next)
        if (follows_row(child))
            return true;
    return false;
}

static void append_argument(GString *out, const char *text, const Node *node)
{
    g_string_append_printf(out, ",%.*s", node->end - node->start, text + node->start);
}

typedef struct {
    Sheet *home;
    Range rows; /* Of the data in the first whole column; empty until that is met. */
    bool is_unknown;
} WholeColumns;

/* A whole column also holds its header, and often a total. */
static bool narrow_to_data(void *data, Token *token)
{
    WholeColumns *columns = data;
    if (token->kind != TOKEN_REFERENCE || token->reference.shape != SHAPE_COLUMNS ||
        columns->is_unknown)
        return false;
    if (range_is_empty(columns->rows)) {
        Sheet *sheet =
            token->sheet ? book_find_sheet(columns->home->book, token->sheet) : columns->home;
        g_autoptr(Blocks) blocks =
            sheet && !token->book ? blocks_find(sheet, token->reference.range, NULL) : NULL;
        const Block *block = blocks ? blocks_nth(blocks, 0) : NULL,
                    *other = block ? blocks_nth(blocks, 1) : NULL;
        columns->is_unknown = !block || (other && other->range.bottom > block->range.top);
        if (columns->is_unknown)
            return false;
        columns->rows = block_data(block);
    }
    token->reference.range.top = columns->rows.top;
    token->reference.range.bottom = columns->rows.bottom;
    token->reference.shape = SHAPE_AREA;
    token->reference.fixed = FIXED_ALL;
    return !range_is_empty(columns->rows);
}

/* The same call without the criteria that pick the row's group; NULL when it is no summary. */
static char *formula_of_all(const char *text)
{
    g_auto(Arena) arena = {0};
    const Node *call = formula_parse(text, &arena, NULL);
    if (!call || call->kind != NODE_CALL || call->count < 2)
        return NULL;
    bool counts = g_str_has_prefix(call->token.name, "COUNT");
    bool sums_first = g_str_equal(call->token.name, "SUMIFS");
    const Node *pair = sums_first ? call->first->next : call->first;
    const Node *values =
        !counts && !sums_first && call->count == 3 ? pair->next->next : call->first;
    if (follows_row(values) || values->token.reference.shape == SHAPE_COLUMNS)
        return NULL;
    g_autoptr(GString) kept = g_string_new(NULL), range = g_string_new(NULL);
    append_argument(range, text, values);
    bool has_groups = false;
    for (; pair && pair->next; pair = pair->next->next) {
        if (follows_row(pair))
            return NULL;
        has_groups |= follows_row(pair->next);
        if (follows_row(pair->next))
            continue;
        append_argument(kept, text, pair);
        append_argument(kept, text, pair->next);
    }
    if (!has_groups)
        return NULL;
    if (counts)
        return kept->len ? g_strdup_printf("COUNTIFS(%s)", kept->str + 1)
                         : g_strdup_printf("COUNTA(%s)", range->str + 1);
    return g_strdup_printf("%s(%s%s)", kept->len ? "SUMIFS" : "SUM", range->str + 1, kept->str);
}

bool summary_differs(Sheet *sheet, Range cells, Reconciliation *out)
{
    Address top = range_corner(cells);
    const Formula *formula = sheet_formula_at(sheet, top);
    if (!may_summarise(formula))
        return false;
    g_autofree char *text = formula_text_at(formula, top);
    g_autofree char *narrowed =
        formula_rewrite(text, narrow_to_data, &(WholeColumns){.home = sheet});
    g_autofree char *all = formula_of_all(narrowed ? narrowed : text);
    Value whole = all ? calc_figure(sheet, top, all) : value_empty();
    if (whole.kind != VALUE_NUMBER)
        return false;
    out->data = whole.number;
    double size = fabs(out->data);
    out->groups = 0;
    EACH_ADDRESS (at, cells) {
        Value value = sheet_value(sheet, at);
        if (value.kind != VALUE_NUMBER)
            return false;
        out->groups += value.number;
        size += fabs(value.number);
    }
    /* A count may have a group for the rows without a key, which COUNTA leaves out. */
    bool counts_blanks = g_str_has_prefix(all, "COUNTA") && out->groups > out->data;
    return !counts_blanks && fabs(out->groups - out->data) > ROUNDING_ERROR * MAX(size, 1);
}

/* A plain "Total" below them claims that the groups are all that there are. */
static bool has_total(Sheet *sheet, Range cells)
{
    Address below = {cells.bottom + 1, cells.left};
    const Formula *formula = sheet_formula_at(sheet, below);
    if (!formula ||
        !(g_str_has_prefix(formula->text, "SUM(") || g_str_has_prefix(formula->text, "SUBTOTAL(")))
        return false;
    for (Address at = below; --at.column >= 1;)
        if (sheet_value(sheet, at).kind == VALUE_TEXT)
            return label_is_total(sheet_value(sheet, at));
    return false;
}

/* Without a total it may list some groups on purpose. Then only a change makes it a fault. */
static bool was_there(const Checker *checker, const Sheet *sheet, Range cells)
{
    Book *original = checker->options.original;
    Sheet *twin = original ? book_find_sheet(original, sheet->name) : NULL;
    return twin && sheet_load(twin, NULL) &&
           may_summarise(sheet_formula_at(twin, range_corner(cells)));
}

/* Whether the cell below the range is one more typed value like its last. */
static bool goes_on_below(Sheet *data, Range range)
{
    const Cell *last = sheet_cell(data, (Address){range.bottom, range.left});
    const Cell *next = sheet_cell(data, (Address){range.bottom + 1, range.left});
    return last && next && last->kind != VALUE_EMPTY && next->kind == last->kind &&
           next->style == last->style && !label_may_be_subtotal(cell_value(next)) &&
           (!cell_formula(data, next) ||
            formulas_fill_alike(cell_formula(data, next), cell_formula(data, last)));
}

/* Rows that were typed below the data are in none of the groups. */
static void check_reach(Checker *checker, Sheet *sheet, Range cells)
{
    g_autofree char *text = sheet_formula_text(sheet, range_corner(cells));
    Range read = {0};
    EACH_TOKEN (token, text) {
        if (token.kind != TOKEN_REFERENCE || token.reference.shape != SHAPE_AREA)
            continue;
        Sheet *data = token.sheet && !token.book ? book_find_sheet(sheet->book, token.sheet) : NULL;
        read = token.reference.range;
        if (!data || !data->loaded || !(token.reference.fixed & FIXED_BOTTOM) ||
            range_width(read) > 1 || !goes_on_below(data, read))
            return;
    }
    if (!range_is_empty(read))
        fault_add(checker, CODE_SHORT_RANGE, sheet, cells,
                  "these groups read their data down to row %d, but it goes on below that; extend "
                  "their ranges",
                  read.bottom);
}

static void check_run(Checker *checker, Sheet *sheet, Range cells)
{
    Reconciliation sums;
    if (cells.top && has_total(sheet, cells))
        check_reach(checker, sheet, cells);
    if (!cells.top || !(has_total(sheet, cells) || was_there(checker, sheet, cells)) ||
        !summary_differs(sheet, cells, &sums))
        return;
    fault_add(checker, CODE_SHORT_SUMMARY, sheet, cells,
              "these groups add up to %.12g, but the data that they summarise comes to %.12g; give "
              "each value in the data one row here, or build the summary again",
              sums.groups, sums.data);
}

/* A formula for the group that is not shown but beats one that is; NULL when it cannot be told. */
static char *overtaker_formula(Sheet *sheet, Range cells, bool ascends)
{
    g_autofree char *text = sheet_formula_text(sheet, range_corner(cells));
    if (!text)
        return NULL;
    g_autofree char *data = NULL;
    g_autoptr(GString) sizes = g_string_new(NULL);
    Range keys = {0};
    int copied = 0;
    EACH_TOKEN (token, text) {
        bool is_key = token.kind == TOKEN_REFERENCE && !token.sheet &&
                      token.reference.range.top == cells.top &&
                      range_is_cell(token.reference.range) && !(token.reference.fixed & FIXED_TOP);
        if (is_key) {
            keys = token.reference.range;
            g_string_append_printf(sizes, "%.*shidden", token.start - copied, text + copied);
            copied = token.start + token.length;
        } else if (!copied && (token.kind == TOKEN_REFERENCE || token.kind == TOKEN_TABLE)) {
            /* A criterion follows the range that it picks from. */
            g_free(data);
            data = g_strndup(text + token.start, (size_t)token.length);
        }
    }
    if (!data || !copied)
        return NULL;
    keys.bottom = cells.bottom;
    return g_strdup_printf(
        "=LET(shown,%s,every,UNIQUE(%s),"
        "hidden,FILTER(every,(every<>\"\")*ISNA(XMATCH(every,shown))*(COUNTIF(shown,every)=0)),"
        "sizes,%s%s,best,%s(sizes),"
        "IF(AND(COUNT(sizes)>0,best%s(%s)),INDEX(hidden,XMATCH(best,sizes))&\"\",FALSE))",
        range_name_absolute(keys).text, data, sizes->str, text + copied, ascends ? "MIN" : "MAX",
        ascends ? "<MAX" : ">MIN", range_name_absolute(cells).text);
}

static void check_ranking(Checker *checker, Sheet *sheet, const DefinedName *name)
{
    Area area = formula_first_area(sheet->book, name->formula);
    bool ascends = g_str_has_prefix(name->name, SMALLEST_GROUPS_NAME);
    g_autofree char *formula =
        area.sheet == sheet ? overtaker_formula(sheet, area.range, ascends) : NULL;
    Address top = range_corner(area.range);
    g_autoptr(Expression) overtaker = formula ? expression_new(sheet, top, formula, NULL) : NULL;
    Value group;
    if (overtaker && expression_value(overtaker, top, &group, NULL) && group.kind == VALUE_TEXT)
        fault_add(checker, CODE_SHORT_SUMMARY, sheet, area.range,
                  "these are no longer the %s groups, as '%s' has overtaken one; type it in that "
                  "one's place, or build the summary again (with other, it ranks itself)",
                  ascends ? "smallest" : "largest", group.text);
}

void check_summaries(Checker *checker, Sheet *sheet)
{
    EACH_ITEM (const DefinedName, name, book_names(sheet->book))
        if (name->scope == sheet && name_marks_ranking(name->name))
            check_ranking(checker, sheet, name);
    /* By column: the cells of one filled formula that reach down to the walk, and the last of them.
     */
    g_autofree Range *runs = g_new0(Range, sheet->column_count + 1);
    g_autofree const Formula **above = g_new0(const Formula *, sheet->column_count + 1);
    EACH_FORMULA_CELL (cell, at, sheet, WHOLE_SHEET) {
        const Formula *formula = cell_formula(sheet, cell);
        Range *run = &runs[at.column];
        if (!may_summarise(formula))
            continue;
        if (run->bottom != at.row - 1 || !formulas_fill_alike(formula, above[at.column])) {
            check_run(checker, sheet, *run);
            *run = range_of(at);
        }
        run->bottom = at.row;
        above[at.column] = formula;
    }
    for (int column = 1; column <= sheet->column_count; column++)
        check_run(checker, sheet, runs[column]);
}
