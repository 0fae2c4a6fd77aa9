/* Why Excel would repair a sheet: merges, columns, tables, validations, rules and links. */
#include "check/fault.h"

#include "base/text.h"
#include "book/conditional.h"
#include "book/drawing.h"
#include "book/filter.h"
#include "book/hyperlink.h"
#include "book/layout.h"
#include "book/pivot.h"
#include "book/rule_formula.h"
#include "book/schema.h"
#include "book/table.h"
#include "book/validation.h"

#define MAX_PROMPT_TITLE 32
#define MAX_PROMPT 255

static int by_top(const void *a, const void *b)
{
    return ((const Range *)a)->top - ((const Range *)b)->top;
}

static void check_merges(Checker *checker, Sheet *sheet)
{
    if (sheet_has_unreadable_merge(sheet))
        fault_add(checker, CODE_CORRUPT, sheet, (Range){0}, "a merge is not a range; remove it");
    g_autoptr(GArray) merges = g_array_copy((GArray *)sheet_merges(sheet));
    if (merges->len < 2)
        return;
    g_array_sort(merges, by_top);
    g_autofree const Range **lowest = g_new0(const Range *, MAX_COLUMNS + 1);
    EACH_ITEM (Range, range, merges) {
        const Range *merge = range, *other = NULL;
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
        if (!strstr(worksheet_repeats, *rest))
            rest++;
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

static void check_table_column(Checker *checker, const Table *table, int index)
{
    Range cells = table_data(table);
    cells.left = cells.right = table->range.left + index;
    Range total = range_of((Address){table->range.bottom, cells.left});
    TotalAgreement agreement = table->has_totals ? table_compare_total(table, index) : TOTAL_AGREES;
    if (agreement != TOTAL_AGREES)
        fault_add(checker, agreement == TOTAL_IS_MISSING ? CODE_CORRUPT : CODE_INCONSISTENT_FORMULA,
                  table->sheet, total,
                  "the table %s declares another label or formula for this cell of its totals row; "
                  "set the cell anew",
                  table->name);
    if (table_formula_is_stale(table, index))
        fault_add(
            checker, CODE_INCONSISTENT_FORMULA, table->sheet, cells,
            "the table %s would give new rows another formula than these cells have; set them anew",
            table->name);
}

static void check_table(Checker *checker, const Table *table)
{
    Sheet *sheet = table->sheet;
    if (table->has_wrong_width)
        fault_add(checker, CODE_CORRUPT, sheet, table->range,
                  "the table %s lists more or fewer columns than its range has; make it anew",
                  table->name);
    else
        check_table_header(checker, table);
    if (range_height(table->range) <= table->has_header + table->has_totals)
        fault_add(checker, CODE_CORRUPT, sheet, table->range,
                  "the table %s has no data row; give it one, even an empty one", table->name);
    for (int i = 0; i < table->column_count; i++)
        check_table_column(checker, table, i);
    Range filter = filter_range(sheet_xml(sheet));
    if (range_overlaps(filter, table->range))
        fault_add(checker, CODE_CORRUPT, sheet, filter,
                  "the sheet's filter overlaps the table %s, which has its own; remove the filter",
                  table->name);
    EACH_ITEM (const Range, merge, sheet_merges(sheet))
        if (range_overlaps(*merge, table->range))
            fault_add(checker, CODE_CORRUPT, sheet, *merge,
                      "the table %s cannot hold merged cells; unmerge them", table->name);
}

void check_tables(Checker *checker, Sheet *sheet)
{
    EACH_TABLE (table, sheet) {
        check_table(checker, table);
        const Table *first = sheet_table_overlapping(sheet, table->range);
        if (first != table)
            fault_add(checker, CODE_CORRUPT, sheet, table->range,
                      "the table %s overlaps the table %s; resize or remove one", table->name,
                      first->name);
    }
}

static bool is_longer(const char *escaped, size_t most)
{
    if (strlen(escaped) <= most)
        return false;
    g_autofree char *text = xstring_decode(escaped);
    return text_utf16_length(text, strlen(text)) > most;
}

static void check_rule_formula(Checker *checker, Sheet *sheet, Range cells, const char *owner,
                               const char *text)
{
    check_syntax(checker, sheet, cells, owner, text);
    const char *problem = rule_formula_problem(sheet->book, text);
    if (problem)
        fault_add(checker, CODE_CORRUPT, sheet, cells, "Excel does not let %s hold %s", owner,
                  problem);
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
        check_rule_formula(checker, sheet, cells, "a validation", first);
        check_rule_formula(checker, sheet, cells, "a validation", validation->formulas[1]);
    }
}

static void check_rules(Checker *checker, Sheet *sheet)
{
    EACH_ITEM (Validation, validation, sheet_validations(sheet))
        check_validation(checker, sheet, validation);
    g_autoptr(GArray) rules = conditional_rules_read(sheet);
    EACH_ITEM (const ConditionalRule, rule, rules) {
        Range cells = g_array_index(rule->ranges, Range, 0);
        if (rule->format_index >= 0 && !rule->format)
            fault_add(checker, CODE_CORRUPT, sheet, cells,
                      "a conditional format applies a style that does not exist; make it anew");
        if (rule->kind == CONDITION_UNKNOWN)
            fault_add(checker, CODE_CORRUPT, sheet, cells,
                      "a conditional format has the unknown type '%s'; make it anew", rule->type);
        for (int f = 0; f < 2; f++)
            check_rule_formula(checker, sheet, cells, "a conditional format", rule->formulas[f]);
        XML_EACH_BELOW (threshold, rule->node, "cfvo")
            check_rule_formula(checker, sheet, cells, "a conditional format",
                               xml_get(threshold, "val", xml_text(threshold->first)));
    }
}

static void check_hyperlinks(Checker *checker, Sheet *sheet)
{
    g_autoptr(GArray) links = sheet_hyperlinks(sheet);
    if (links->len > MAX_HYPERLINKS)
        fault_add(checker, CODE_CORRUPT, sheet, (Range){0},
                  "a sheet holds at most 65,530 links; write the rest as text");
    EACH_ITEM (const Hyperlink, link, links)
        if (link->is_broken)
            fault_add(checker, CODE_CORRUPT, sheet, link->cells,
                      "a link has lost its cell or its address; set it anew");
}

static void check_parts(Checker *checker, Sheet *sheet)
{
    static const char *const linking[] = {"drawing", "legacyDrawing", "legacyDrawingHF", "picture",
                                          NULL};
    check_links(checker, sheet, sheet->part);
    XML_EACH (node, sheet_xml(sheet), NULL)
        if (g_strv_contains(linking, node->name))
            check_link_id(checker, sheet, sheet->part, node);
    XML_EACH (node, sheet_table_links(sheet), NULL)
        check_link_id(checker, sheet, sheet->part, node);
    g_autoptr(GArray) pivots = sheet_pivots(sheet);
    EACH_ITEM (const PivotTable, pivot, pivots)
        if (!pivot_is_listed(sheet->book, pivot))
            fault_add(
                checker, CODE_CORRUPT, sheet, pivot->range,
                "the pivot table %s has lost its cache; delete this sheet, or let Excel repair it",
                pivot->name);
    const char *part = drawing_part(sheet);
    if (!part || checker->options.in_form)
        return;
    check_links(checker, sheet, part);
    g_autoptr(GArray) drawings = drawings_read(sheet);
    EACH_ITEM (const Drawing, drawing, drawings)
        if (drawing->kind == DRAWING_CHART && !drawing->part)
            fault_add(checker, CODE_CORRUPT, sheet, range_of(drawing->anchor.from.cell),
                      "the part of the chart '%s' is missing; remove the chart", drawing->name);
}

void check_sheet_structure(Checker *checker, Sheet *sheet)
{
    check_parts(checker, sheet);
    if (!sheet->is_worksheet)
        return;
    check_order(checker, sheet);
    check_merges(checker, sheet);
    g_autofree char *columns = sheet_columns_problem(sheet);
    if (columns)
        fault_add(checker, CODE_CORRUPT, sheet, (Range){0}, "%s", columns);
    check_rules(checker, sheet);
    check_hyperlinks(checker, sheet);
}
