/*
 * Validations and conditional formats. A rule's formulas are written as seen from the corner of its
 * ranges, so a move changes both; where its cells come to need different formulas, it is split.
 */
#include "edit/follow/private.h"

typedef struct {
    Rewriter *rewriter;
    const Move *move;
    bool moves;                    /* The rule is on the sheet where cells move. */
    bool spreads;                  /* It covers several lines. */
    Lines span;                    /* From its first line to its last. */
    Address origin, before, after; /* `before` is the cell in hand, which goes to `after`. */
    GArray *cuts;                  /* Lines where the formulas may start to differ. */
    bool reaches_out;              /* It reads lines other than its own, by their distance. */
} Rule;

static bool is_relative(const Reference *reference, Axis axis, bool last)
{
    return !(reference->fixed & (axis == AXIS_ROWS ? FIXED_TOP : FIXED_LEFT) << 2 * last);
}

/* "This row", "the row above" and "the row below" keep that meaning through any change of lines. */
static bool is_neighbourly(const Rule *rule, const Reference *reference, bool last)
{
    Axis axis = rule->move->axis;
    Lines span = range_span(reference->range, axis);
    int distance = (last ? span.last : span.first) - address_line(rule->origin, axis);
    return rule->moves && rule->spreads && rule->move->kind != MOVE_BLOCK &&
           is_relative(reference, axis, last) &&
           (ABS(distance) <= 1 || ABS(distance) == axis_length(axis) - 1);
}

static Range keep_neighbours(const Rule *rule, const Reference *reference, Range moved)
{
    Axis axis = rule->move->axis;
    bool first = is_neighbourly(rule, reference, false),
         last = is_neighbourly(rule, reference, true);
    Range copied = reference_seen_from(reference, rule->origin, rule->after);
    if (first && last)
        return copied;
    if (range_is_empty(moved) || (!first && !last))
        return moved;
    Lines span = range_span(moved, axis), near = range_span(copied, axis);
    span = (Lines){first ? near.first : span.first, last ? near.last : span.last};
    return range_with_span(moved, axis,
                           (Lines){MIN(span.first, span.last), MAX(span.first, span.last)});
}

/* From the origin's view before the move, to the view of the cell in hand after it. */
static bool follow_rule_token(void *data, Token *token)
{
    Rule *rule = data;
    Reference old = token->reference;
    if (token->kind != TOKEN_REFERENCE || range_is_empty(old.range))
        return false;
    Range range = reference_seen_from(&old, rule->origin, rule->before);
    if (rewriter_targets(rule->rewriter, token)) {
        bool grows = old.shape != SHAPE_CELL && !is_relative(&old, rule->move->axis, true);
        if (rule->move->kind != MOVE_GROWTH || (grows && rule->move->axis == AXIS_ROWS))
            range = keep_neighbours(rule, &old, move_range(rule->move, range));
        rule->rewriter->broken += range_is_empty(range);
    }
    token->reference.range = range;
    return !range_equal(range, old.range);
}

static char *follow_rule_text(Rule *rule, const char *text, Address new_origin)
{
    g_autofree char *moved = formula_rewrite(text, follow_rule_token, rule);
    return formula_seen_from(moved ? moved : text, rule->after, new_origin);
}

static void add_cuts(Rule *rule, int distance)
{
    const GArray *runs = rule->move->runs;
    for (guint i = move_seek_run(rule->move, rule->span.first + distance); i < runs->len; i++) {
        Lines lines = g_array_index(runs, Run, i).lines;
        if (lines.first - distance > rule->span.last)
            break;
        int cuts[] = {lines.first - distance, lines.last + 1 - distance};
        g_array_append_vals(rule->cuts, cuts, 2);
    }
}

static void find_cuts(void *data, const Token *token)
{
    Rule *rule = data;
    Axis axis = rule->move->axis;
    if (token->kind != TOKEN_REFERENCE)
        return;
    bool targets = rewriter_targets(rule->rewriter, token);
    Lines span = range_span(token->reference.range, axis);
    for (int last = 0; last <= 1; last++) {
        if (!is_relative(&token->reference, axis, last) ||
            (targets && is_neighbourly(rule, &token->reference, last)))
            continue;
        int distance = (last ? span.last : span.first) - address_line(rule->origin, axis);
        rule->reaches_out |= distance || targets != rule->moves;
        if (targets)
            add_cuts(rule, distance);
        if (rule->moves)
            add_cuts(rule, 0);
    }
}

static GArray *cut_at_lines(const GArray *ranges, Axis axis, GArray *cuts)
{
    GArray *pieces = g_array_new(false, false, sizeof(Range));
    g_array_sort(cuts, compare_ints);
    EACH_ITEM (const Range, range, ranges) {
        Lines rest = range_span(*range, axis);
        for (guint k = 0; k <= cuts->len; k++) {
            int cut = k < cuts->len ? g_array_index(cuts, int, k) : rest.last + 1;
            if (cut <= rest.first || cut > rest.last + 1)
                continue;
            Range piece = range_with_span(*range, axis, (Lines){rest.first, cut - 1});
            g_array_append_val(pieces, piece);
            rest.first = cut;
        }
    }
    return pieces;
}

/* Takes the first cell of the piece that is left in hand; false when none is. */
static bool take_piece(Rule *rule, Range piece)
{
    const Move *move = rule->move;
    rule->before = range_corner(piece);
    if (rule->moves && move->runs && range_overlaps(piece, move->area)) {
        Lines span = range_span(piece, move->axis);
        span.first = move_next_kept_line(move, span.first);
        if (!span.first || span.first > span.last)
            return false;
        rule->before = range_corner(range_with_span(piece, move->axis, span));
    }
    rule->after = rule->before;
    return !rule->moves || move_cell(move, &rule->after);
}

/* New lines also take the rules of the line whose look they take. */
static Range place_piece(const Rule *rule, Range piece)
{
    const Move *move = rule->move;
    if (!rule->moves)
        return piece;
    Range moved = move_range(move, piece);
    Lines span = range_span(piece, move->axis);
    Range band = range_with_span(move->area, move->axis, span);
    if (move->like && span_contains(span, move->like) && range_covers(band, piece))
        moved = range_union(moved, range_with_span(piece, move->axis, move->fresh));
    return moved;
}

/* The cells of a rule that share their formulas afterwards. */
typedef struct {
    Rule view;
    GArray *ranges;
} RulePart;

static char *group_key(Rule *rule, const GPtrArray *formulas)
{
    GString *key = g_string_new(NULL);
    for (guint i = 0; i < formulas->len; i++) {
        g_autofree char *text = follow_rule_text(rule, xml_text(formulas->pdata[i]), rule->origin);
        g_string_append_printf(key, "%s\n", text);
    }
    return g_string_free(key, false);
}

static GArray *group_pieces(Rule *rule, const GArray *pieces, const GPtrArray *formulas)
{
    GArray *groups = g_array_new(false, false, sizeof(RulePart));
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < pieces->len; i++) {
        Range piece = g_array_index(pieces, Range, i);
        if (!take_piece(rule, piece))
            continue;
        char *key = group_key(rule, formulas);
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, key));
        if (!place) {
            RulePart group = {*rule, g_array_new(false, false, sizeof(Range))};
            place = g_array_append_val(groups, group)->len;
        }
        g_hash_table_insert(places, key, GUINT_TO_POINTER(place));
        piece = place_piece(rule, piece);
        g_array_append_val(g_array_index(groups, RulePart, place - 1).ranges, piece);
    }
    return groups;
}

static void give_group(XmlNode *node, RulePart *group)
{
    g_autoptr(GPtrArray) formulas = rule_formulas(node);
    EACH (XmlNode, formula, formulas) {
        g_autofree char *text =
            follow_rule_text(&group->view, formula->text, ranges_origin(group->ranges));
        xml_set_text(formula, text);
    }
    rule_set_ranges(node, group->ranges);
}

static Rule start_rule(Rewriter *rewriter, const GArray *ranges)
{
    Rule rule = {rewriter, rewriter->data, rewriter->home == rewriter->target,
                 .origin = ranges_origin(ranges)};
    Range bounds = {0};
    EACH_ITEM (const Range, range, ranges)
        bounds = range_union(bounds, *range);
    rule.span = range_span(bounds, rule.move->axis);
    rule.spreads = rule.span.last > address_line(rule.origin, rule.move->axis);
    return rule;
}

/* Returns whether the rule is of a kind that moves can split. */
static bool follow_rule(Rewriter *rewriter, XmlNode *node)
{
    g_autoptr(GArray) ranges = node_ranges(node);
    g_autoptr(GPtrArray) formulas = rule_formulas(node);
    g_autoptr(GArray) cuts = g_array_new(false, false, sizeof(int));
    if (!ranges->len)
        return false;
    Rule rule = start_rule(rewriter, ranges);
    rule.cuts = cuts;
    for (guint i = 0; rule.move->runs && i < formulas->len; i++)
        formula_visit(xml_text(formulas->pdata[i]), find_cuts, &rule);
    g_autoptr(GArray) whole = rule.moves ? move_pieces(rule.move, ranges) : g_array_ref(ranges);
    g_autoptr(GArray) pieces = cut_at_lines(whole, rule.move->axis, cuts);
    g_autoptr(GArray) groups = group_pieces(&rule, pieces, formulas);
    if (!groups->len)
        remove_listed(node);
    /* The node itself comes last, because the clones start from its old formulas. */
    for (guint i = groups->len; i-- > 0;) {
        RulePart *group = &g_array_index(groups, RulePart, i);
        if (pieces->len > ranges->len)
            ranges_join(group->ranges);
        give_group(i ? rule_clone(node->parent, node->next, node) : node, group);
        g_array_unref(group->ranges);
    }
    return rule.reaches_out && groups->len == 1;
}

/* All that the rule says, as seen from A1, apart from its ranges. */
static void describe_rule(GString *out, const XmlNode *node, Address origin)
{
    g_autofree char *text = formula_seen_from(node->text, origin, (Address){1, 1});
    if (g_str_equal(node->name, "sqref"))
        return;
    g_string_append_printf(out, "<%s %s", node->name, text);
    for (int i = 0; i < node->attribute_count; i++) {
        const char *name = node->attributes[i].name;
        if (!g_str_equal(name, "sqref") && !g_str_equal(name, "id") &&
            !g_str_has_suffix(name, ":uid"))
            g_string_append_printf(out, " %s=%s", name, node->attributes[i].value);
    }
    XML_EACH (child, node, NULL)
        describe_rule(out, child, origin);
}

/* Undoes a split whose cause is gone. */
static bool rejoin(XmlNode *rule, XmlNode *next)
{
    g_autoptr(GArray) ranges = node_ranges(rule);
    g_autoptr(GArray) more = node_ranges(next);
    g_autoptr(GString) first = g_string_new(NULL);
    g_autoptr(GString) second = g_string_new(NULL);
    Address origin = ranges_origin(ranges);
    describe_rule(first, rule, origin);
    describe_rule(second, next, ranges_origin(more));
    guint count = g_array_append_vals(ranges, more->data, more->len)->len;
    ranges_join(ranges);
    if (!g_string_equal(first, second) || ranges->len == count)
        return false;
    rule_replace_ranges(rule, origin, ranges);
    remove_listed(next);
    return true;
}

void follow_rules(Rewriter *rewriter, Sheet *sheet)
{
    const Move *move = rewriter->data;
    rewriter->home = sheet;
    g_autoptr(GPtrArray) rules = rule_nodes(sheet);
    XmlNode *previous = NULL;
    EACH (XmlNode, rule, rules) {
        bool may_rejoin = follow_rule(rewriter, rule) && !move->fresh.first;
        if (!may_rejoin || !previous || previous->next != rule || !rejoin(previous, rule))
            previous = may_rejoin ? rule : NULL;
    }
}

void follow_shared_node(Rewriter *rewriter, XmlNode *node, Range cells)
{
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(Range));
    Rule rule = start_rule(rewriter, g_array_append_val(ranges, cells));
    if (!node || !take_piece(&rule, cells))
        return;
    Range after = rule.moves ? move_range(rule.move, cells) : cells;
    g_autofree char *text = follow_rule_text(&rule, node->text, range_corner(after));
    xml_set_text(node, text);
}
