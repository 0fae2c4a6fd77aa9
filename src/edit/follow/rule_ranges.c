/* The cells that validations and conditional formats cover: reading, erasing and copying them. */
#include "book/conditional.h"
#include "book/validation.h"
#include "edit/follow/private.h"

GPtrArray *rule_nodes(const Sheet *sheet)
{
    GPtrArray *rules = conditional_nodes(sheet);
    g_ptr_array_extend_and_steal(rules, validation_nodes(sheet));
    return rules;
}

static GPtrArray *rule_nodes_in(const Sheet *sheet, Range range)
{
    GPtrArray *rules = conditional_nodes_in(sheet, range);
    g_ptr_array_extend_and_steal(rules, validation_nodes_in(sheet, range));
    return rules;
}

GPtrArray *rule_formulas(const XmlNode *rule)
{
    GPtrArray *formulas = g_ptr_array_new();
    XML_EACH_BELOW (node, rule, NULL)
        if (*node->text &&
            (g_str_equal(node->name, "f") || g_str_has_prefix(node->name, "formula")))
            g_ptr_array_add(formulas, node);
    return formulas;
}

static bool join(Range *a, Range b)
{
    Range both = range_union(*a, b);
    for (Axis axis = AXIS_ROWS; axis <= AXIS_COLUMNS; axis++) {
        Lines first = range_span(*a, axis), second = range_span(b, axis);
        if (range_equal(range_with_span(*a, axis, second), b) && first.first <= second.last + 1 &&
            second.first <= first.last + 1) {
            *a = both;
            return true;
        }
    }
    return false;
}

void ranges_join(GArray *ranges)
{
    for (guint i = ranges->len; i-- > 1;)
        for (guint k = i; k-- > (i > 16 ? i - 16 : 0);)
            if (join(&g_array_index(ranges, Range, k), g_array_index(ranges, Range, i))) {
                g_array_remove_index(ranges, i);
                break;
            }
}

void rule_set_ranges(XmlNode *rule, const GArray *ranges)
{
    g_autoptr(GArray) old = node_ranges(rule);
    if (old->len == ranges->len &&
        (!old->len || memcmp(old->data, ranges->data, old->len * sizeof(Range)) == 0))
        return;
    g_autofree char *list = range_list_name(ranges);
    if (!ranges->len)
        remove_listed(rule);
    else if (xml_child(rule, "sqref"))
        xml_set_text(xml_child(rule, "sqref"), list);
    else
        xml_set(rule, "sqref", list);
}

static bool shift_token(void *data, Token *token)
{
    const Address *by = data;
    Range before = token->reference.range;
    if (token->kind != TOKEN_REFERENCE)
        return false;
    token->reference.range = reference_moved(&token->reference, by->row, by->column);
    return !range_equal(before, token->reference.range);
}

char *formula_seen_from(const char *text, Address from, Address to)
{
    char *moved =
        formula_rewrite(text, shift_token, &(Address){to.row - from.row, to.column - from.column});
    return moved ? moved : g_strdup(text);
}

void rule_replace_ranges(XmlNode *rule, Address origin, const GArray *ranges)
{
    g_autoptr(GPtrArray) formulas = rule_formulas(rule);
    for (guint i = 0; ranges->len && i < formulas->len; i++) {
        g_autofree char *text =
            formula_seen_from(xml_text(formulas->pdata[i]), origin, ranges_origin(ranges));
        xml_set_text(formulas->pdata[i], text);
    }
    rule_set_ranges(rule, ranges);
}

XmlNode *rule_clone(XmlNode *parent, XmlNode *before, const XmlNode *rule)
{
    XmlNode *clone = xml_insert_copy(parent, before, rule);
    xml_set(clone, "uid", NULL);
    conditional_renew_ids(clone);
    recount(parent);
    return clone;
}

/* Erasing and copying */

static void erase_rules(Sheet *sheet, GPtrArray *(*list)(const Sheet *, Range), Range range)
{
    g_autoptr(GPtrArray) rules = list(sheet, range);
    for (guint i = 0; i < rules->len; i++) {
        g_autoptr(GArray) ranges = node_ranges(rules->pdata[i]);
        Address origin = ranges_origin(ranges);
        ranges_subtract(ranges, range);
        rule_replace_ranges(rules->pdata[i], origin, ranges);
    }
}

void erase_validations(Sheet *sheet, Range range)
{
    erase_rules(sheet, validation_nodes_in, range);
}

void erase_conditional_formats(Sheet *sheet, Range range)
{
    erase_rules(sheet, conditional_nodes_in, range);
}

/* Where the part of `source` lands as `source` is repeated over `target`. */
static void add_repeats(GArray *out, Range part, Range source, Range target)
{
    part = range_shifted(part, target.top - source.top, target.left - source.left);
    int height = range_height(source), width = range_width(source);
    if (range_height(part) == height) {
        part.bottom = target.bottom;
        height = MAX_ROWS;
    }
    if (range_width(part) == width) {
        part.right = target.right;
        width = MAX_COLUMNS;
    }
    for (int down = 0; part.top + down <= target.bottom; down += height)
        for (int right = 0; part.left + right <= target.right; right += width) {
            Range repeat = range_intersection(range_shifted(part, down, right), target);
            g_array_append_val(out, repeat);
        }
}

/* The list on `to` that corresponds to this one, made if need be. */
static XmlNode *counterpart(Sheet *to, const XmlNode *list)
{
    if (!list->parent)
        return sheet_xml(to);
    if (!list->parent->parent)
        return sheet_ensure(to, list->name);
    XmlNode *parent = counterpart(to, list->parent);
    XML_EACH (node, parent, list->name)
        if (g_strcmp0(xml_get(node, "uri", NULL), xml_get(list, "uri", NULL)) == 0)
            return node;
    XmlNode *copy = xml_insert_copy(parent, NULL, list);
    XML_EACH (child, copy, NULL)
        xml_remove(child);
    return copy;
}

static XmlNode *clone_rule_onto(Sheet *to, const XmlNode *rule)
{
    node_declare_prefixes(sheet_xml(to), rule);
    if (rule->parent->parent)
        return rule_clone(counterpart(to, rule->parent), NULL, rule);
    g_autofree char *placeholder = g_strdup_printf("<%s/>", rule->name);
    XmlNode *place = sheet_insert(to, placeholder);
    XmlNode *clone = rule_clone(place->parent, place, rule);
    xml_remove(place);
    return clone;
}

/* Where the part lands when only the rows that show are copied. */
static void add_closed_up(GArray *out, Range part, Range source, Range target,
                          const int *shown_above)
{
    Range landed = range_shifted(part, 0, target.left - source.left);
    landed.top = target.top + shown_above[part.top - source.top];
    landed.bottom = target.top + shown_above[part.bottom + 1 - source.top] - 1;
    if (!range_is_empty(landed))
        g_array_append_val(out, landed);
}

void copy_rules(Sheet *to, Range target, Sheet *from, Range source)
{
    copy_shown_rules(to, target, from, source, NULL);
}

void copy_shown_rules(Sheet *to, Range target, Sheet *from, Range source, const int *shown_above)
{
    g_autoptr(GPtrArray) rules = rule_nodes_in(from, source);
    g_autoptr(GPtrArray) replaced = rule_nodes_in(to, target);
    g_autoptr(GHashTable) is_replaced = g_hash_table_new(NULL, NULL);
    EACH (XmlNode, rule, replaced)
        g_hash_table_add(is_replaced, rule);
    g_autoptr(GHashTable) gains =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < rules->len; i++) {
        g_autoptr(GArray) ranges = node_ranges(rules->pdata[i]);
        g_autoptr(GArray) gained = g_array_new(false, false, sizeof(Range));
        EACH_ITEM (const Range, range, ranges) {
            Range part = range_intersection(*range, source);
            if (!range_is_empty(part) && shown_above)
                add_closed_up(gained, part, source, target, shown_above);
            else if (!range_is_empty(part))
                add_repeats(gained, part, source, target);
        }
        if (gained->len && to == from && g_hash_table_add(is_replaced, rules->pdata[i]))
            g_ptr_array_add(replaced, rules->pdata[i]);
        if (gained->len && to != from)
            rule_replace_ranges(clone_rule_onto(to, rules->pdata[i]), ranges_origin(ranges),
                                gained);
        else if (gained->len)
            g_hash_table_insert(gains, rules->pdata[i], g_steal_pointer(&gained));
    }
    for (guint i = 0; i < replaced->len; i++) {
        g_autoptr(GArray) ranges = node_ranges(replaced->pdata[i]);
        const GArray *gained = g_hash_table_lookup(gains, replaced->pdata[i]);
        Address origin = ranges_origin(ranges);
        ranges_subtract(ranges, target);
        if (gained)
            ranges_join(g_array_append_vals(ranges, gained->data, gained->len));
        rule_replace_ranges(replaced->pdata[i], origin, ranges);
    }
}
