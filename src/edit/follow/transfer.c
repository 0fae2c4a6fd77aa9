/* Cells that are cut from one sheet and pasted on another. */
#include "book/walk.h"
#include "edit/follow/private.h"

typedef struct {
    const Transfer *transfer;
    bool carried; /* The formula in hand is one of those that move. */
} Carrier;

static Range carried_range(const Transfer *transfer, Range range)
{
    return range_shifted(range, transfer->target.top - transfer->source.top,
                         transfer->target.left - transfer->source.left);
}

static bool carry_token(Rewriter *rewriter, Token *token)
{
    const Carrier *carrier = rewriter->data;
    const Transfer *transfer = carrier->transfer;
    Range *range = &token->reference.range;
    const DefinedName *name = rewriter->name;
    if (token->kind != TOKEN_REFERENCE || range_is_empty(*range) ||
        (name && (token->reference.fixed != FIXED_ALL || g_str_has_prefix(name->name, "_xlnm."))))
        return false;
    if (rewriter_targets(&(Rewriter){.target = transfer->to, .home = rewriter->home}, token))
        return range_covers(transfer->target, *range) && rewriter_break(rewriter, token);
    if (!rewriter_targets(rewriter, token))
        return false;
    bool moves = range_covers(transfer->source, *range);
    if (moves) {
        *range = carried_range(transfer, *range);
        token->sheet = carrier->carried ? NULL : transfer->to->name;
    } else if (carrier->carried) {
        token->sheet = transfer->from->name;
    }
    return moves || carrier->carried;
}

static char *carry_text(const Transfer *transfer, const char *text)
{
    char *carried = rewrite_text(
        &(Rewriter){carry_token, &(Carrier){transfer, true}, transfer->from, transfer->from}, text);
    return carried ? carried : g_strdup(text);
}

/* Refusals */

typedef struct {
    Rewriter on_sheet;
    Range changed;
    Address reach; /* From the rule's first cell to its last. */
    bool splits;
} RuleTest;

static void test_rule_token(void *data, const Token *token)
{
    RuleTest *test = data;
    if (token->kind != TOKEN_REFERENCE || !rewriter_targets(&test->on_sheet, token))
        return;
    Range first = token->reference.range;
    Range all =
        range_union(first, reference_moved(&token->reference, test->reach.row, test->reach.column));
    test->splits |= !range_equal(first, all) && range_overlaps(test->changed, all) &&
                    !range_covers(test->changed, all);
}

/* Whether only some of these cells of a rule read cells that move, or that are replaced. */
static bool rule_would_split(const Transfer *transfer, Sheet *sheet, const XmlNode *rule,
                             Range cells)
{
    g_autoptr(GArray) ranges = node_ranges(rule);
    g_autoptr(GPtrArray) formulas = rule_formulas(rule);
    Address reach = {range_height(cells) - 1, range_width(cells) - 1};
    RuleTest source = {{.target = transfer->from, .home = sheet}, transfer->source, reach},
             target = {{.target = transfer->to, .home = sheet}, transfer->target, reach};
    for (guint i = 0; !range_is_empty(cells) && i < formulas->len; i++) {
        g_autofree char *text = formula_seen_from(xml_text(formulas->pdata[i]),
                                                  ranges_origin(ranges), range_corner(cells));
        formula_visit(text, test_rule_token, &source);
        formula_visit(text, test_rule_token, &target);
    }
    return source.splits || target.splits;
}

static bool check_rules(const Transfer *transfer, Sheet *sheet, GError **error)
{
    g_autoptr(GPtrArray) rules = rule_nodes(sheet);
    Range cut = sheet == transfer->from ? transfer->source
                : sheet == transfer->to ? transfer->target
                                        : (Range){0};
    for (guint i = 0; i < rules->len; i++) {
        g_autoptr(GArray) pieces = node_ranges(rules->pdata[i]);
        ranges_cut(pieces, cut);
        Range staying = {0}, leaving = {0};
        EACH_ITEM (const Range, range, pieces) {
            Range piece = *range, *side = range_overlaps(piece, cut) ? &leaving : &staying;
            *side = range_union(*side, piece);
        }
        if (rule_would_split(transfer, sheet, rules->pdata[i], staying) ||
            (sheet == transfer->from &&
             rule_would_split(transfer, sheet, rules->pdata[i], leaving)))
            return fail(error, FAIL_REFUSED,
                        "the rule on %s!%s would read cells on two sheets; move all that it reads",
                        sheet->name, range_name(range_union(staying, leaving)).text);
    }
    return true;
}

/* What only a move within the sheet can take along; or NULL. */
static const char *rooted_feature(Sheet *sheet, Range range)
{
    if (sheet_table_overlapping(sheet, range))
        return "a table";
    g_autoptr(GArray) pivots = sheet_pivots(sheet);
    EACH_ITEM (const PivotTable, pivot, pivots)
        if (range_overlaps(pivot->range, range))
            return "a pivot table";
    g_autoptr(GPtrArray) threads = linked_roots(sheet->book, sheet->part, "threadedComment");
    for (guint i = 0; i < threads->len; i++)
        XML_EACH (comment, threads->pdata[i], "threadedComment")
            if (node_overlaps(comment, range))
                return "a threaded comment";
    g_autoptr(GPtrArray) sources = sheet_pivot_sources(sheet);
    for (guint i = 0; i < sources->len; i++)
        if (node_overlaps(sources->pdata[i], range))
            return "a pivot table's source";
    g_autoptr(GPtrArray) formulas = sheet_area_formulas(sheet);
    EACH (const Formula, formula, formulas)
        if (formula->kind == FORMULA_DATA_TABLE && range_overlaps(formula->area, range))
            return "a data table";
    g_autoptr(GArray) sparklines = sheet_sparklines(sheet);
    EACH_ITEM (const Sparkline, line, sparklines)
        if (range_contains(range, line->at))
            return "a sparkline";
    return NULL;
}

static bool check_transfer(const Transfer *transfer, GError **error)
{
    Book *book = transfer->from->book;
    /* To its own sheet, it is as if the cells were overwritten. */
    Range source = transfer->source;
    Move away =
        move_block(range_shifted(source, MAX_ROWS - source.bottom, MAX_COLUMNS - source.right),
                   range_corner(source));
    const char *rooted = rooted_feature(transfer->from, transfer->source);
    if (rooted)
        return fail(error, FAIL_REFUSED,
                    "%s holds %s, which cannot move to another sheet; copy the cells instead",
                    range_name(transfer->source).text, rooted);
    if (!follow_move_check(transfer->from, &away, error))
        return false;
    EACH_SHEET (sheet, book)
        if (sheet->is_worksheet && !check_rules(transfer, sheet, error))
            return false;
    return true;
}

/* Changes */

typedef struct {
    Address at;
    char *text;
} CarriedFormula;

static void carried_clear(void *data)
{
    g_free(((CarriedFormula *)data)->text);
}

static GArray *carry_formulas(const Transfer *transfer)
{
    GArray *formulas = g_array_new(false, false, sizeof(CarriedFormula));
    g_array_set_clear_func(formulas, carried_clear);
    EACH_FORMULA_CELL (cell, at, transfer->from, transfer->source) {
        g_autofree char *text = sheet_formula_text(transfer->from, at);
        CarriedFormula carried = {range_corner(carried_range(transfer, range_of(at))),
                                  carry_text(transfer, text)};
        g_array_append_val(formulas, carried);
    }
    return formulas;
}

static void put_formulas(Sheet *sheet, const GArray *formulas)
{
    EACH_ITEM (const CarriedFormula, carried, formulas) {
        Formula *formula = sheet_formula_at(sheet, carried->at);
        if (formula)
            formula->text = sheet_keep_text(sheet, carried->text);
    }
}

/* The formulas of the rules that were just copied, as they are to read: XmlNode to text. */
static GHashTable *carry_rules(const Transfer *transfer)
{
    GHashTable *texts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GPtrArray) rules = rule_nodes(transfer->to);
    for (guint i = 0; i < rules->len; i++) {
        g_autoptr(GArray) ranges = node_ranges(rules->pdata[i]);
        g_autoptr(GPtrArray) formulas = rule_formulas(rules->pdata[i]);
        bool is_new =
            ranges->len && range_covers(transfer->target, g_array_index(ranges, Range, 0));
        for (guint k = 0; is_new && k < formulas->len; k++) {
            g_autofree char *text =
                formula_seen_from(xml_text(formulas->pdata[k]), range_corner(transfer->target),
                                  range_corner(transfer->source));
            g_hash_table_insert(texts, formulas->pdata[k], carry_text(transfer, text));
        }
    }
    return texts;
}

static void put_rule_text(void *node, void *text, G_GNUC_UNUSED void *unused)
{
    xml_set_text(node, text);
}

static bool names_sheets(const Sheet *sheet)
{
    for (unsigned i = 1; i < sheet->formula_count; i++)
        if (formula_record(sheet, i)->kind == FORMULA_SHARED &&
            strchr(formula_record(sheet, i)->text, '!'))
            return true;
    return false;
}

bool follow_transfer(const Transfer *transfer, bool (*copy_and_clear)(const Transfer *, GError **),
                     GError **error)
{
    Book *book = transfer->from->book;
    if (!check_transfer(transfer, error))
        return false;
    g_autoptr(GArray) formulas = carry_formulas(transfer);
    if (!copy_and_clear(transfer, error))
        return false;
    g_autoptr(GHashTable) rules = carry_rules(transfer);
    EACH_SHEET (sheet, book)
        if (sheet == transfer->from || sheet == transfer->to || names_sheets(sheet))
            sheet_unshare_formulas(sheet, WHOLE_SHEET);
    /* What was carried is right already, and stays out of the rewriting. */
    for (guint i = 0; i < formulas->len; i++) {
        Formula *formula =
            sheet_formula_at(transfer->to, g_array_index(formulas, CarriedFormula, i).at);
        if (formula)
            formula->text = "";
    }
    Rewriter rewriter = {carry_token, &(Carrier){transfer}, transfer->from};
    rewrite_book(&rewriter, book);
    put_formulas(transfer->to, formulas);
    g_hash_table_foreach(rules, put_rule_text, NULL);
    book_restructured(book);
    return true;
}
