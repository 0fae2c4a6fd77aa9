#include "book/conditional.h"

#include "book/placed.h"
#include "book/style_table.h"
#include "package/xml_digest.h"

#define FORMATS_URI "{78C0D931-6437-407d-A8EE-F0AAD7539E65}"
#define RULE_ID_URI "{B025F937-C7B1-47D3-B67F-A62EFF666E3E}"

static const struct {
    const char *type;
    ConditionKind kind;
} kinds[] = {
    {"expression", CONDITION_FORMULA},         {"cellIs", CONDITION_CELL_IS},
    {"containsText", CONDITION_CONTAINS_TEXT}, {"notContainsText", CONDITION_LACKS_TEXT},
    {"beginsWith", CONDITION_BEGINS_WITH},     {"endsWith", CONDITION_ENDS_WITH},
    {"containsBlanks", CONDITION_BLANK},       {"notContainsBlanks", CONDITION_NOT_BLANK},
    {"containsErrors", CONDITION_ERROR},       {"notContainsErrors", CONDITION_NOT_ERROR},
    {"timePeriod", CONDITION_TIME_PERIOD},     {"duplicateValues", CONDITION_DUPLICATE},
    {"uniqueValues", CONDITION_UNIQUE},        {"top10", CONDITION_TOP},
    {"aboveAverage", CONDITION_AVERAGE},       {"colorScale", CONDITION_COLOR_SCALE},
    {"dataBar", CONDITION_DATA_BAR},           {"iconSet", CONDITION_ICON_SET},
};

typedef struct {
    Book *book;
    GArray *rules;
    GHashTable *bars; /* A data bar's id, to its place in `rules` plus one. */
} Reader;

static ConditionKind kind_of(const char *type)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (g_str_equal(kinds[i].type, type))
            return kinds[i].kind;
    return CONDITION_UNKNOWN;
}

static void add_rule(Reader *reader, XmlNode *node, GArray *ranges, Address origin)
{
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(reader->bars, xml_get(node, "id", "-")));
    if (known && xml_child(node, "dataBar")) {
        g_array_index(reader->rules, ConditionalRule, known - 1).extension = node;
        return;
    }
    ConditionalRule rule = {
        .type = xml_get(node, "type", ""),
        .ranges = g_array_ref(ranges),
        .origin = origin,
        .priority = xml_get_int(node, "priority", G_MAXINT),
        .stop_if_true = xml_get_flag(node, "stopIfTrue", false),
        .comparison = xml_get(node, "operator", "equal"),
        .node = node,
        .format_index = xml_get_int(node, "dxfId", -1),
        .format = xml_child(node, "dxf"),
    };
    rule.kind = kind_of(rule.type);
    if (!rule.format && rule.format_index >= 0)
        rule.format =
            style_table_entry(style_table(reader->book), LIST_DIFFERENTIALS, rule.format_index);
    int count = 0;
    XML_EACH (child, node, NULL)
        if (count < 2 && (g_str_equal(child->name, "formula") || g_str_equal(child->name, "f")))
            rule.formulas[count++] = child->text;
    g_array_append_val(reader->rules, rule);
    const XmlNode *id = xml_path(node, "extLst/ext/id");
    if (id)
        g_hash_table_insert(reader->bars, (char *)id->text, GUINT_TO_POINTER(reader->rules->len));
}

static void read_group(Reader *reader, const XmlNode *group)
{
    g_autoptr(GArray) ranges = node_ranges(group);
    Address origin = ranges_origin(ranges);
    if (ranges->len)
        XML_EACH (node, group, "cfRule")
            add_rule(reader, node, ranges, origin);
}

static void rule_clear(void *rule)
{
    g_array_unref(((ConditionalRule *)rule)->ranges);
}

static int by_priority(const void *first, const void *second)
{
    const ConditionalRule *a = first, *b = second;
    return (a->priority > b->priority) - (a->priority < b->priority);
}

GArray *conditional_rules_read(Sheet *sheet)
{
    g_autoptr(GHashTable) bars = g_hash_table_new(g_str_hash, g_str_equal);
    Reader reader = {sheet->book, g_array_new(false, false, sizeof(ConditionalRule)), .bars = bars};
    g_array_set_clear_func(reader.rules, rule_clear);
    const XmlNode *root = sheet_xml(sheet);
    XML_EACH (group, root, "conditionalFormatting")
        read_group(&reader, group);
    XML_EACH (extension, xml_child(root, "extLst"), "ext")
        XML_EACH (group, xml_child(extension, "conditionalFormattings"), "conditionalFormatting")
            read_group(&reader, group);
    g_array_sort(reader.rules, by_priority);
    return reader.rules;
}

bool conditional_rule_covers(const ConditionalRule *rule, Address at)
{
    EACH_ITEM (const Range, range, rule->ranges)
        if (range_contains(*range, at))
            return true;
    return false;
}

char *conditional_rule_describe(const ConditionalRule *rule)
{
    GString *out = g_string_new(rule->type);
    const char *text = xml_get(rule->node, "text", "");
    if (*text) {
        g_string_append_printf(out, " \"%s\"", text);
    } else if (rule->kind == CONDITION_CELL_IS || rule->kind == CONDITION_FORMULA) {
        if (rule->kind == CONDITION_CELL_IS)
            g_string_append_printf(out, " %s", rule->comparison);
        for (int i = 0; i < 2 && rule->formulas[i]; i++)
            g_string_append_printf(out, "%s%s", i ? " and " : " ", rule->formulas[i]);
    } else if (rule->kind == CONDITION_TIME_PERIOD) {
        g_string_append_printf(out, " %s", xml_get(rule->node, "timePeriod", ""));
    } else if (rule->kind == CONDITION_TOP) {
        g_string_printf(out, "%s %d%s",
                        xml_get_flag(rule->node, "bottom", false) ? "bottom" : "top",
                        xml_get_int(rule->node, "rank", 10),
                        xml_get_flag(rule->node, "percent", false) ? "%" : "");
    } else if (rule->kind == CONDITION_AVERAGE && !xml_get_flag(rule->node, "aboveAverage", true)) {
        g_string_assign(out, "belowAverage");
    }
    return g_string_free(out, false);
}

GPtrArray *conditional_nodes(const Sheet *sheet)
{
    return nodes_below(sheet_xml(sheet), "conditionalFormatting");
}

GPtrArray *conditional_nodes_in(const Sheet *sheet, Range range)
{
    static const PlacedKind kind = {.element = "conditionalFormatting", .ranges = node_ranges};
    return nodes_placed_in(sheet_xml(sheet), &kind, range);
}

void conditional_renew_ids(XmlNode *group)
{
    XML_EACH (part, group, "cfRule")
        if (xml_get(part, "priority", NULL) && xml_get(part, "id", NULL)) {
            g_autofree char *id = guid_new();
            xml_set(part, "id", id);
        }
}

/* Solid bars, true to scale and with negatives, need the second rule that Excel 2010 added. */
static void extend_bar(Sheet *sheet, XmlNode *node, Range range, int priority)
{
    g_autofree char *id =
        g_strdup_printf("{%08X-0000-4000-8000-%012X}", (unsigned)sheet->id, (unsigned)priority);
    xml_append(node,
               "<extLst><ext uri=\"" RULE_ID_URI "\" xmlns:x14=\"" X14_NAMESPACE
               "\"><x14:id>%s</x14:id></ext></extLst>",
               id);
    g_autoptr(GString) out = g_string_new(NULL);
    xml_printf(out,
               "<conditionalFormatting xmlns:xm=\"" XM_NAMESPACE
               "\"><cfRule type=\"dataBar\" id=\"%s\">"
               "<dataBar minLength=\"0\" maxLength=\"100\" gradient=\"0\">",
               id);
    XML_EACH (threshold, node->first, "cfvo") {
        if (xml_is(threshold, "type", "num"))
            xml_printf(out, "<cfvo type=\"num\"><xm:f>%s</xm:f></cfvo>",
                       xml_get(threshold, "val", ""));
        else
            xml_printf(out, "<cfvo type=\"%s\"/>",
                       xml_is(threshold, "type", "min") ? "autoMin" : "autoMax");
    }
    xml_printf(
        out,
        "<negativeFillColor rgb=\"FFF4B6B6\"/><axisColor rgb=\"FF808080\"/></dataBar></cfRule>"
        "<xm:sqref>%s</xm:sqref></conditionalFormatting>",
        range_name(range).text);
    xml_insert(extension_ensure(sheet, "conditionalFormattings", FORMATS_URI), NULL, out->str);
}

void sheet_add_conditional(Sheet *sheet, Range range, const char *attributes, const char *content)
{
    static const XmlSerial priorities = {.element = "cfRule", .attribute = "priority"};
    int priority = xml_next_serial(sheet_xml(sheet), &priorities);
    g_autofree char *markup =
        g_strdup_printf("<conditionalFormatting sqref=\"%s\"><cfRule%s "
                        "priority=\"%d\">%s</cfRule></conditionalFormatting>",
                        range_name(range).text, attributes, priority, content);
    XmlNode *group = sheet_insert(sheet, markup);
    if (xml_child(group->first, "dataBar"))
        extend_bar(sheet, group->first, range, priority);
}
