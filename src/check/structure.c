/* Why Excel would repair a sheet: merges, columns, tables, validations, rules and links. */
#include "check/fault.h"

#include "base/text.h"
#include "book/conditional.h"
#include "book/drawing.h"
#include "book/layout.h"
#include "book/schema.h"
#include "book/table.h"
#include "book/validation.h"

#define MAX_HYPERLINKS 65530
#define MAX_PROMPT_TITLE 32
#define MAX_PROMPT 255

static int by_top(const void *a, const void *b)
{
    return ((const Range *)a)->top - ((const Range *)b)->top;
}

static void check_merges(Checker *checker, Sheet *sheet)
{
    g_autoptr(GArray) merges = g_array_new(false, false, sizeof(Range));
    XML_EACH (node, xml_child(sheet_xml(sheet), "mergeCells"), "mergeCell") {
        Range merge;
        if (range_parse(xml_get(node, "ref", ""), &merge, NULL))
            g_array_append_val(merges, merge);
        else
            fault_add(checker, CODE_CORRUPT, sheet, (Range){0},
                      "the merge '%s' is not a range; remove it", xml_get(node, "ref", ""));
    }
    if (merges->len < 2)
        return;
    g_array_sort(merges, by_top);
    g_autofree const Range **lowest = g_new0(const Range *, MAX_COLUMNS + 1);
    for (guint i = 0; i < merges->len; i++) {
        const Range *merge = &g_array_index(merges, Range, i), *other = NULL;
        for (int column = merge->left; column <= merge->right; column++) {
            if (lowest[column] && lowest[column]->bottom >= merge->top)
                other = lowest[column];
            if (!lowest[column] || lowest[column]->bottom < merge->bottom)
                lowest[column] = merge;
        }
        if (other)
            fault_add(checker, CODE_CORRUPT, sheet, *merge,
                      "this merge overlaps the merge %s; unmerge one", range_name(*other).text);
    }
}

static void check_columns(Checker *checker, Sheet *sheet)
{
    g_autofree bool *taken = g_new0(bool, MAX_COLUMNS + 1);
    XML_EACH (list, sheet_xml(sheet), "cols") {
        if (!list->first)
            fault_add(checker, CODE_CORRUPT, sheet, (Range){0}, "<cols> is empty; remove it");
        XML_EACH (node, list, "col") {
            int first = xml_get_int(node, "min", 0), last = xml_get_int(node, "max", 0);
            bool sound = first >= 1 && first <= last;
            for (int column = first; sound && column <= MIN(last, MAX_COLUMNS); column++) {
                sound = !taken[column];
                taken[column] = true;
            }
            if (!sound)
                fault_add(checker, CODE_CORRUPT, sheet, (Range){0},
                          "the settings of columns %d to %d overlap others, or are no span; set "
                          "each column's width once",
                          first, last);
        }
    }
}

static void check_order(Checker *checker, Sheet *sheet)
{
    g_auto(GStrv) order = g_strsplit(worksheet_order, " ", 0);
    const char *const *rest = (const char *const *)order;
    const char *previous = "";
    XML_EACH (node, sheet_xml(sheet), NULL) {
        if (!g_strv_contains((const char *const *)order, node->name))
            continue;
        while (*rest && !g_str_equal(*rest, node->name))
            rest++;
        if (!*rest) {
            fault_add(checker, CODE_CORRUPT, sheet, (Range){0},
                      "<%s> may not follow <%s> in %s; put the elements in the schema's order",
                      node->name, previous, sheet->part);
            return;
        }
        rest += !g_str_equal(*rest, "cols") && !g_str_equal(*rest, "conditionalFormatting");
        previous = node->name;
    }
}

/* Line ends are spelt in several ways. */
static char *heading_key(const char *text)
{
    GString *key = g_string_new(text);
    g_string_replace(key, "\r", "", 0);
    g_strdelimit(key->str, "\n\t", ' ');
    return g_string_free(key, false);
}

static void check_table_header(Checker *checker, const Table *table)
{
    g_autoptr(GHashTable) names = name_set_new();
    for (int i = 0; i < table->column_count; i++) {
        Address at = {table->range.top, table->range.left + i};
        const char *name = table->columns[i].name;
        Value heading = sheet_value(table->sheet, at);
        g_autofree char *text = value_to_string(heading);
        g_autofree char *shown = heading_key(text);
        g_autofree char *wanted = heading_key(name);
        if (!first_of_its_name(names, name))
            fault_add(checker, CODE_CORRUPT, table->sheet, range_of(at),
                      "the table %s has two columns named '%s'; rename one", table->name, name);
        else if (table->has_header &&
                 (heading.kind != VALUE_TEXT || !text_equal_nocase(shown, wanted)))
            fault_add(checker, CODE_CORRUPT, table->sheet, range_of(at),
                      "the table %s names this column '%s', so the cell must hold that, as text",
                      table->name, name);
    }
}

static void check_table(Checker *checker, const Table *table)
{
    Sheet *sheet = table->sheet;
    if (xml_count(xml_child(table->xml, "tableColumns"), "tableColumn") !=
        range_width(table->range))
        fault_add(checker, CODE_CORRUPT, sheet, table->range,
                  "the table %s lists more or fewer columns than its range has; make it anew",
                  table->name);
    else
        check_table_header(checker, table);
    if (range_height(table->range) <= table->has_header + table->has_totals)
        fault_add(checker, CODE_CORRUPT, sheet, table->range,
                  "the table %s has no data row; give it one, even an empty one", table->name);
    Range filter;
    if (range_parse(xml_get(xml_child(sheet_xml(sheet), "autoFilter"), "ref", ""), &filter, NULL) &&
        range_overlaps(filter, table->range))
        fault_add(checker, CODE_CORRUPT, sheet, filter,
                  "the sheet's filter overlaps the table %s, which has its own; remove the filter",
                  table->name);
    const GArray *merges = sheet_merges(sheet);
    for (guint i = 0; i < merges->len; i++)
        if (range_overlaps(g_array_index(merges, Range, i), table->range))
            fault_add(checker, CODE_CORRUPT, sheet, g_array_index(merges, Range, i),
                      "the table %s cannot hold merged cells; unmerge them", table->name);
}

void check_tables(Checker *checker, Sheet *sheet)
{
    const GArray *tables = book_tables(sheet->book);
    for (guint i = 0; i < tables->len; i++) {
        const Table *table = &g_array_index(tables, Table, i);
        if (table->sheet != sheet)
            continue;
        check_table(checker, table);
        for (guint j = 0; j < i; j++) {
            const Table *other = &g_array_index(tables, Table, j);
            if (other->sheet == sheet && range_overlaps(other->range, table->range))
                fault_add(checker, CODE_CORRUPT, sheet, table->range,
                          "the table %s overlaps the table %s; resize or remove one", table->name,
                          other->name);
        }
    }
}

static bool is_longer(const char *escaped, size_t most)
{
    if (strlen(escaped) <= most)
        return false;
    g_autofree char *text = xstring_decode(escaped);
    return text_utf16_length(text, strlen(text)) > most;
}

static void check_validation(Checker *checker, Sheet *sheet, const Validation *validation)
{
    Range cells = validation->range_count ? validation->ranges[0] : (Range){0};
    const char *first = validation->formulas[0];
    if (is_longer(validation->prompt_title, MAX_PROMPT_TITLE) ||
        is_longer(validation->error_title, MAX_PROMPT_TITLE) ||
        is_longer(validation->prompt, MAX_PROMPT) || is_longer(validation->error_text, MAX_PROMPT))
        fault_add(checker, CODE_CORRUPT, sheet, cells,
                  "a validation's title may have 32 characters and its message 255; shorten them");
    if (validation->kind == VALIDATE_LIST && first[0] == '"') {
        if (is_longer(first, MAX_INLINE_LIST + strlen("\"\"")))
            fault_add(checker, CODE_CORRUPT, sheet, cells,
                      "a dropdown's written-out list may have 255 characters; put the choices in "
                      "cells, and refer to those");
    } else if (validation->kind != VALIDATE_ANY) {
        check_syntax(checker, sheet, cells, "a validation", first);
        check_syntax(checker, sheet, cells, "a validation", validation->formulas[1]);
    }
}

static void check_rules(Checker *checker, Sheet *sheet)
{
    const GArray *validations = sheet_validations(sheet);
    for (guint i = 0; i < validations->len; i++)
        check_validation(checker, sheet, &g_array_index(validations, Validation, i));
    g_autoptr(GArray) rules = conditional_rules_read(sheet);
    for (guint i = 0; i < rules->len; i++) {
        const ConditionalRule *rule = &g_array_index(rules, ConditionalRule, i);
        Range cells = g_array_index(rule->ranges, Range, 0);
        if (rule->format_index >= 0 && !rule->format)
            fault_add(checker, CODE_CORRUPT, sheet, cells,
                      "a conditional format applies a style that does not exist; make it anew");
        if (rule->kind == CONDITION_UNKNOWN)
            fault_add(checker, CODE_CORRUPT, sheet, cells,
                      "a conditional format has the unknown type '%s'; make it anew", rule->type);
        for (int f = 0; f < 2; f++)
            check_syntax(checker, sheet, cells, "a conditional format", rule->formulas[f]);
    }
}

static void check_hyperlinks(Checker *checker, Sheet *sheet)
{
    const XmlNode *list = xml_child(sheet_xml(sheet), "hyperlinks");
    if (!list)
        return;
    if (xml_count(list, "hyperlink") > MAX_HYPERLINKS)
        fault_add(checker, CODE_CORRUPT, sheet, (Range){0},
                  "a sheet holds at most 65,530 links; write the rest as text");
    g_autoptr(GArray) links = package_links(sheet->book->package, sheet->part);
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < links->len; i++)
        g_hash_table_add(ids, (char *)g_array_index(links, Link, i).id);
    XML_EACH (node, list, "hyperlink") {
        const char *id = xml_get(node, "id", "");
        Range cells = {0};
        if (!range_parse(xml_get(node, "ref", ""), &cells, NULL) ||
            (*id && !g_hash_table_contains(ids, id)))
            fault_add(checker, CODE_CORRUPT, sheet, cells,
                      "a link has lost its cell or its address; set it anew");
    }
}

static void check_parts(Checker *checker, Sheet *sheet)
{
    static const char *const linking[] = {"drawing", "legacyDrawing", "legacyDrawingHF", "picture",
                                          NULL};
    check_links(checker, sheet, sheet->part);
    XML_EACH (node, sheet_xml(sheet), NULL)
        if (g_strv_contains(linking, node->name))
            check_link_id(checker, sheet, sheet->part, node);
    XML_EACH (node, xml_child(sheet_xml(sheet), "tableParts"), "tablePart")
        check_link_id(checker, sheet, sheet->part, node);
    const char *part = drawing_part(sheet);
    if (!part || checker->options.in_form)
        return;
    check_links(checker, sheet, part);
    g_autoptr(GArray) drawings = drawings_read(sheet);
    for (guint i = 0; i < drawings->len; i++) {
        const Drawing *drawing = &g_array_index(drawings, Drawing, i);
        if (drawing->kind == DRAWING_CHART && !drawing->part)
            fault_add(checker, CODE_CORRUPT, sheet, range_of(drawing->anchor.from.cell),
                      "the part of the chart '%s' is missing; remove the chart", drawing->name);
    }
}

void check_sheet_structure(Checker *checker, Sheet *sheet)
{
    check_parts(checker, sheet);
    if (!sheet->is_worksheet)
        return;
    check_order(checker, sheet);
    check_merges(checker, sheet);
    check_columns(checker, sheet);
    check_rules(checker, sheet);
    check_hyperlinks(checker, sheet);
}
